"""The reranker's published weights as an 8-bit ONNX graph, built with no need for torch."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ..utils.errors import ModelError

LAYERS = 6
HEADS = 12
RUNTIME_OPERATORS = "com.microsoft"
# Seven bits: with eight, the sums of products overflow on processors that have AVX2 but not VNNI.
WEIGHT_RANGE = 63


def write_graph(path: Path, target: Path) -> None:
    """A BERT classifier from `tokens` and `segments`, each of shape (1, length), to one logit.

    Its weights go in a file beside it, which ONNX Runtime maps instead of reading: that saves 100 MB.
    """
    try:
        bert = _Bert(load_file(path))
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{path.resolve()} is damaged. Delete it, and it is downloaded again.") from error
    hidden = bert.embed("tokens", "segments")
    for layer in range(LAYERS):
        hidden = bert.layer(f"bert.encoder.layer.{layer}", hidden, last=layer == LAYERS - 1)
    logit = bert.dense("classifier", bert.node("Tanh", bert.dense("bert.pooler.dense", hidden)))
    graph = helper.make_graph(
        bert.nodes,
        "reranker",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("tokens", "segments")],
        [helper.make_tensor_value_info(logit, TensorProto.FLOAT, [1, 1, 1])],
        bert.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_OPERATORS, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=8)
    save_model(model, target, save_as_external_data=True, location="weights")


class _Bert:
    """Each method adds nodes to the graph and returns the name of their result."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name])

    def embed(self, tokens: str, segments: str) -> str:
        table = "bert.embeddings.{}_embeddings.weight".format
        words = self.node("Gather", self.weight(table("word")), tokens)
        kinds = self.node("Gather", self.weight(table("token_type")), segments)
        length = self.node("Shape", tokens, start=1)
        positions = self.node("Slice", self.weight(table("position")), self.constant([0]), length)
        return self.add_and_norm("bert.embeddings", self.node("Add", words, kinds), positions)

    def layer(self, name: str, hidden: str, *, last: bool) -> str:
        keys, values = (self.dense(f"{name}.attention.self.{part}", hidden) for part in ("key", "value"))
        if last:  # The classifier reads the first token only.
            hidden = self.node("Gather", hidden, self.constant([0]), axis=1)
        queries = self.dense(f"{name}.attention.self.query", hidden)
        mixed = self.node(
            "MultiHeadAttention", queries, keys, values, domain=RUNTIME_OPERATORS, num_heads=HEADS
        )
        attended = self.dense(f"{name}.attention.output.dense", mixed)
        hidden = self.add_and_norm(f"{name}.attention.output", attended, hidden)
        wide = self.node("Gelu", self.dense(f"{name}.intermediate.dense", hidden), domain=RUNTIME_OPERATORS)
        return self.add_and_norm(f"{name}.output", self.dense(f"{name}.output.dense", wide), hidden)

    def dense(self, name: str, value: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scale = np.abs(matrix).max(axis=0) / np.float32(WEIGHT_RANGE)
        rounded = self.constant(np.rint(matrix / scale).astype(np.int8))
        inputs = value, rounded, self.constant(scale), "", self.weight(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_OPERATORS)

    def add_and_norm(self, name: str, value: str, other: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", self.node("Add", value, other), scale, bias, epsilon=1e-12)
