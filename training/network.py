"""MiniLM's forward pass, written so that several short texts can share one row without padding."""

import warnings
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from segue.models.encoder import MAX_TOKENS

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384
LAYERS = 6
ATTENTION_HEADS = 12
DROPOUT = 0.1


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()
        parts = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        self.project = _linear(weights, *parts)
        self.merge = _linear(weights, f"{prefix}.attention.output.dense")
        self.first_norm = _norm(weights, f"{prefix}.attention.output.LayerNorm")
        self.widen = _linear(weights, f"{prefix}.intermediate.dense")
        self.narrow = _linear(weights, f"{prefix}.output.dense")
        self.second_norm = _norm(weights, f"{prefix}.output.LayerNorm")

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        rows = states.shape[0]
        split = self.project(states).reshape(rows, -1, 3, ATTENTION_HEADS, WIDTH // ATTENTION_HEADS)
        query, key, value = split.permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(query, key, value, mask)
        attended = self.merge(attended.transpose(1, 2).reshape(rows, -1, WIDTH))
        states = self.first_norm(states + attended)
        mixed = self.narrow(functional.gelu(self.widen(states)))
        return self.second_norm(states + mixed)


class Network(nn.Module):
    """Word embeddings stay frozen, so words that training never saw keep their place beside those it did."""

    def __init__(self) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(BASE, "model.safetensors"))
        places = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        self.words = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])
        self.places = nn.Embedding.from_pretrained(
            places + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self.norm = _norm(weights, "embeddings.LayerNorm").requires_grad_(False)
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{depth}") for depth in range(LAYERS))

    def forward(self, ids: Tensor, places: Tensor | None = None, mask: Tensor | None = None) -> Tensor:
        places = torch.arange(ids.shape[1]) if places is None else places
        states = functional.dropout(self.norm(self.words(ids) + self.places(places)), DROPOUT, self.training)
        for layer in self.layers:
            states = layer(states, mask)
        return states

    def embed(self, packs: list[list[list[int]]]) -> Tensor:
        """A unit vector for each text of each pack, in order. A text attends only to itself."""
        ids, places = torch.zeros(2, len(packs), MAX_TOKENS, dtype=torch.long)
        owners = torch.full_like(ids, -1)
        count = 0
        for row, pack in enumerate(packs):
            start = 0
            for text in pack:
                span = slice(start, start + len(text))
                ids[row, span], places[row, span] = torch.tensor(text), torch.arange(len(text))
                owners[row, span] = count
                start, count = span.stop, count + 1
        states = self(ids, places, (owners[:, :, None] == owners[:, None, :])[:, None])
        membership = (torch.arange(count)[:, None] == owners.flatten()).float()
        return functional.normalize(membership @ states.flatten(0, 1))

    def export(self, target: Path, scratch: Path) -> None:
        exact = scratch / "float.onnx"
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                self.eval(),
                (torch.ones(1, 8, dtype=torch.long),),
                exact,
                input_names=["input_ids"],
                output_names=["states"],
                dynamic_axes={"input_ids": {1: "tokens"}, "states": {1: "tokens"}},
                opset_version=17,
                dynamo=False,
            )
        # Seven-bit weights, because eight can overflow on x86 processors that lack VNNI.
        quantize_dynamic(exact, target, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)


def _linear(weights: dict[str, Tensor], *names: str) -> nn.Linear:
    stacked = {part: torch.cat([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")}
    linear = nn.Linear(*reversed(stacked["weight"].shape))
    linear.load_state_dict(stacked)
    return linear


def _norm(weights: dict[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, eps=1e-12)
    norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm
