"""Before the development server answers about threads, tells it what other programs did to them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from langgraph_api.graph import GRAPHS, SYSTEM_ASSISTANT_IDS
from langgraph_api.validation import ThreadSearchRequest
from langgraph_runtime_inmem.database import connect
from langgraph_runtime_inmem.ops import Threads
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..client import housekeeping
from ..client.engine import Engine
from ..client.runner import Runner
from ..state.listing import DEFAULT_SESSION_TYPE
from ..utils.errors import SegueError, ThreadBusy
from ..utils.thread_index import EVERYTHING
from .access import refusal
from .request_guard import with_body
from .thread_rows import ThreadRows

_ROUTE = re.compile(r"/threads(?:/([^/]+)(/.*)?)?")


class SharedThreads:
    def __init__(self, app: ASGIApp, opened: Callable[[], tuple[Engine, ThreadRows]]) -> None:
        self._app, self._opened = app, opened

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (scope["type"] == "http" and (route := _ROUTE.fullmatch(scope["path"]))):
            return await self._app(scope, receive, send)
        method, name, rest = scope["method"], route[1], route[2]
        if method == "DELETE" and (rest or "").startswith("/runs/"):
            reason = "A run's steps are part of its thread's transcript. Fork or delete the thread instead."
            return await refusal(422, reason)(scope, receive, send)
        try:
            with self._opened()[0].database.explaining():
                if method == "POST" and not rest:
                    payload = json.loads(await Request(scope, receive).body() or "null")
                    await self._prepare(method, name, rest, payload)
                    scope, receive = with_body(scope, receive, payload)
                else:
                    await self._prepare(method, name, rest, None)
            if (method, rest) == ("POST", "/copy") and (source := _canonical(name)):
                return await self._copy(source, scope, receive, send)
        except SegueError as error:
            return await refusal(409 if isinstance(error, ThreadBusy) else 500, str(error))(
                scope, receive, send
            )
        return await self._app(scope, receive, send)

    async def _prepare(self, method: str, name: str | None, rest: str | None, payload: Any) -> None:
        """A malformed request is left for the server to refuse."""
        rows, body = self._opened()[1], payload if isinstance(payload, dict) else {}
        if name in ("search", "count"):
            await self._before_search(body, returns_rows=name == "search")
        elif name == "prune":
            named = body.get("thread_ids") if body.get("strategy", "delete") == "delete" else None
            ids = [_canonical(each) for each in named] if isinstance(named, list) else []
            for thread_id in filter(None, ids) if all(ids) else ():
                await self._delete(thread_id)
        elif thread_id := _canonical(name or body.get("thread_id")):
            await (self._delete if method == "DELETE" and not rest else rows.load_one)(thread_id)

    async def _before_search(self, query: dict[str, Any], returns_rows: bool) -> None:
        rows = self._opened()[1]
        await rows.list_all()
        if not ThreadSearchRequest.is_valid(query):
            return
        # Both graphs serve every thread, so a UI that asks for its own graph's threads gets them all.
        for key, ours in (("graph_id", list(GRAPHS)), ("assistant_id", list(SYSTEM_ASSISTANT_IDS))):
            if (query.get("metadata") or {}).get(key) in ours:
                del query["metadata"][key]
        selected = set(query.get("select") or ["values"])
        if query.get("values"):
            await rows.load(await _matches({"limit": EVERYTHING}))
        elif returns_rows and (query.get("extract") or selected & {"values", "interrupts"}):
            await rows.load(await _matches(query))

    async def _delete(self, thread_id: str) -> None:
        """As the CLI does it: under the lock, with the indexes, and leaving no trace in the file."""
        engine, rows = self._opened()
        await rows.load_one(thread_id)
        if await engine.index.exists(thread_id):
            await housekeeping.delete(Runner(engine, thread_id, DEFAULT_SESSION_TYPE))

    async def _copy(self, source: str, scope: Scope, receive: Receive, send: Send) -> None:
        """The response waits until the copy has given up its name, which belongs to one thread."""
        engine, held = self._opened()[0], list[Message]()

        async def hold(message: Message) -> None:
            held.append(message)

        async with engine.writing(source):
            await self._app(scope, receive, hold)
        if held[0]["status"] == 200:
            created = json.loads(b"".join(message.get("body", b"") for message in held))
            copy = Runner(engine, created["thread_id"], DEFAULT_SESSION_TYPE)
            if (await copy.load()).values.get("profile", {}).get("name"):
                with suppress(ThreadBusy):  # An unfinished turn is worth more than a unique name.
                    await copy.amend(lambda state: {"profile": {**state["profile"], "name": None}})
        for message in held:
            await send(message)


async def _matches(query: dict[str, Any]) -> list[str]:
    filters = {key: query.get(key) for key in ("ids", "metadata", "status", "sort_by", "sort_order")}
    window = {"limit": int(query.get("limit") or 10), "offset": int(query.get("offset") or 0)}
    options: dict[str, Any] = {**filters, **window, "values": None, "select": ["thread_id"]}
    with suppress(HTTPException):
        async with connect() as connection:
            found, _ = await Threads.search(connection, **options)  # pyright: ignore[reportArgumentType]
            return [str(row["thread_id"]) async for row in found]
    return []


def _canonical(thread_id: Any) -> str | None:
    try:
        return str(UUID(str(thread_id)))
    except ValueError:
        return None
