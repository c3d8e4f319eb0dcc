"""Starts LangGraph's development server in this process, from the package's own `langgraph.json`."""

import asyncio
import json
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ..utils.errors import InvalidInput, SegueError
from ..utils.settings import Settings
from ..utils.storage import open_database

CONCURRENT_RUNS = 10

_QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "ORT_DISABLE_TELEMETRY": "1",
}


def serve(
    settings: Settings, host: str, port: int, sources: Sequence[str], on_ready: Callable[[str], None]
) -> None:
    """Runs until it is stopped. `on_ready` is given the server's URL."""
    if not find_spec("langgraph_runtime_inmem"):
        raise SegueError("The server is not installed. Install Segue with its extra: segue[server].")
    from .access import is_loopback

    if not (is_loopback(host) or settings.server_token):
        raise InvalidInput(f"Other machines could reach {host!r}. Set SEGUE_SERVER_TOKEN to a long secret.")
    port = _free_port(host, port)
    asyncio.run(_check_database(settings))

    os.environ.update(_QUIET)
    from ..sources.library import resolve_sources
    from . import process

    settings.sources = resolve_sources([*settings.sources, *sources])
    folder = Path.cwd()

    @contextmanager
    def while_serving() -> Iterator[None]:
        with chdir(folder):
            on_ready(_url(host, port))
            yield

    process.configure(settings, while_serving)
    if not os.environ.get("SEGUE_DEBUG"):
        # The server logs each request, and a traceback for a failure that Segue reports in one line.
        os.environ["LOG_LEVEL"] = "CRITICAL"
        logging.disable(logging.INFO)
    # The server raises the signal again once it has stopped, which would skip the clean-up below.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # It writes a folder of its own wherever it starts and stops, even with persistence off.
    with TemporaryDirectory(prefix="segue-") as scratch, chdir(scratch):
        _run(host, port)


def _run(host: str, port: int) -> None:
    from langgraph_api.cli import run_server

    config = json.loads((Path(__file__).parents[1] / "langgraph.json").read_text())
    run_server(
        host,
        port,
        **{key: config[key] for key in ("graphs", "checkpointer", "store", "http")},
        n_jobs_per_worker=CONCURRENT_RUNS,
        disable_persistence=True,
        allow_blocking=True,
        # A page that is following a run would otherwise hold up Ctrl-C.
        timeout_graceful_shutdown=2,
    )


def _free_port(host: str, port: int) -> int:
    """The server would silently move to another port, and a saved link would then reach something else."""
    try:
        with socket.create_server((host, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such IPv4 address"
        raise SegueError(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port."
        ) from None


async def _check_database(settings: Settings) -> None:
    """Here a failure is one line. Inside the server it is a traceback."""
    async with open_database(settings):
        pass


def _url(host: str, port: int) -> str:
    return f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
