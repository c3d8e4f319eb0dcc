"""Segue: a thinking partner for a software project that lasts days."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .client.async_client import AsyncSegue
    from .client.async_thread import AsyncThread
    from .client.sync_client import Segue, Thread
    from .client.turn import Event, Token, Turn
    from .graphs.workflow import build_workflow
    from .utils.errors import InvalidInput, ModelError, SegueError, ThreadBusy, ThreadNotFound
    from .utils.storage import aopen_checkpointer, open_checkpointer
    from .utils.thread_manager import ThreadManager

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "AsyncSegue",
    "AsyncThread",
    "Event",
    "InvalidInput",
    "ModelError",
    "Segue",
    "SegueError",
    "Thread",
    "ThreadBusy",
    "ThreadManager",
    "ThreadNotFound",
    "Token",
    "Turn",
    "aopen_checkpointer",
    "build_workflow",
    "open_checkpointer",
]

# Loaded on first use: importing LangGraph takes over a second, which `segue --help` must not pay.
_HOMES = {
    "AsyncSegue": ".client.async_client",
    "AsyncThread": ".client.async_thread",
    "Event": ".client.turn",
    "InvalidInput": ".utils.errors",
    "ModelError": ".utils.errors",
    "Segue": ".client.sync_client",
    "SegueError": ".utils.errors",
    "Thread": ".client.sync_client",
    "ThreadBusy": ".utils.errors",
    "ThreadManager": ".utils.thread_manager",
    "ThreadNotFound": ".utils.errors",
    "Token": ".client.turn",
    "Turn": ".client.turn",
    "aopen_checkpointer": ".utils.storage",
    "build_workflow": ".graphs.workflow",
    "open_checkpointer": ".utils.storage",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
