"""The keyless model: llama.cpp's OpenAI-compatible server, in this process, on loopback."""

import logging
import os
import secrets
import threading
from pathlib import Path
from typing import Any

from filelock import FileLock
from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from ..utils.errors import ModelError
from .endpoints import without_proxy_on_loopback
from .hub import fetch, size_of

log = logging.getLogger(__name__)

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CONTEXT_TOKENS = 4096

_servers: dict[str, tuple[Any, str]] = {}
_starting = threading.Lock()


def weights_path(model: str, cache_dir: Path) -> Path:
    if model.lower().endswith(".gguf"):
        return Path(model).expanduser()
    return cache_dir / "models" / f"{model.replace('/', '--')}.Q8_0.gguf"


def chat_model(model: str, cache_dir: Path) -> BaseChatModel:
    from langchain_openai import ChatOpenAI  # Takes seconds to import.

    with _starting:
        if model not in _servers:
            weights = _weights(model, cache_dir)
            log.warning(
                "Using the small embedded model %s: it is slow and often wrong. For better answers set "
                "OPENAI_API_KEY, or OPENAI_BASE_URL and SEGUE_MODEL=openai:NAME.",
                Path(model).name,
            )
            _servers[model] = _serve(weights)
    server, key = _servers[model]
    return ChatOpenAI(
        model="embedded",
        base_url=f"{server.listening_address}/v1",
        api_key=SecretStr(key),
        temperature=0.2,
        max_completion_tokens=512,
        # Reading a full prompt takes minutes on two cores.
        timeout=900,
        stream_chunk_timeout=900,
        max_retries=0,
        stream_usage=True,
        # Small models fall into loops; llama.cpp's DRY sampler penalises repeated phrases.
        extra_body={"dry_multiplier": 0.8, "dry_allowed_length": 6, "dry_penalty_last_n": 256},
        **without_proxy_on_loopback(server.listening_address),
    )


def _weights(model: str, cache_dir: Path) -> Path:
    path = weights_path(model, cache_dir)
    if path.is_file():
        return path
    if model.lower().endswith(".gguf"):
        raise ModelError(f"There is no model file at {path}. Check SEGUE_MODEL.")
    from .conversion import check_supported, convert

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.is_file():
            config = fetch(model, "config.json")
            check_supported(model, config)
            tokenizer, chat = fetch(model, "tokenizer.json"), fetch(model, "tokenizer_config.json")
            tensors = fetch(
                model,
                "model.safetensors",
                lambda: (
                    f"Downloading {model} ({size_of(model, 'model.safetensors')}) from huggingface.co, "
                    "once. If this is interrupted, run Segue again."
                ),
            )
            log.warning("Converting the model to %s, once. This takes about a minute.", path)
            # Published by rename, so an interrupted conversion is never taken for a model.
            partial = path.with_suffix(".partial")
            convert(config, tokenizer, chat, tensors, partial)
            partial.replace(path)
    return path


def _serve(weights: Path) -> tuple[Any, str]:
    # OpenMP threads spin while they wait for each other, which on a busy machine slows them tenfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    try:
        import xllamacpp
    except ImportError as error:
        raise ModelError(
            f"The embedded model cannot start ({error}). Install libgomp (libgomp1 on Debian and Ubuntu)."
        ) from error
    key = secrets.token_urlsafe()
    params: Any = xllamacpp.CommonParams()  # pyright: ignore[reportAttributeAccessIssue]
    params.model.path = str(weights)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = 1
    # A cancelled request is noticed between batches.
    params.n_batch = 64
    params.cache_ram_mib = 512
    params.verbosity = -1
    params.warmup = False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = min(8, os.cpu_count() or 1)
    try:
        return xllamacpp.Server(params), key  # pyright: ignore[reportAttributeAccessIssue]
    except RuntimeError as error:
        raise ModelError(f"Cannot load {weights} as a GGUF model. Delete it or check SEGUE_MODEL.") from error
