"""Closes the parts of the standard API that would act outside a thread, or as somebody else."""

import json
import re
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .access import refusal

MAX_BODY_BYTES = 16 * 2**20

_DEVELOPER_ROUTES = re.compile(r"/(deploy|internal)(/|$)")
_RESERVED = ("__", "langgraph_auth")
_CONTENT = ("input", "values", "command", "supersteps")
"""The graph vets these itself."""
_NO_ROLLBACK = "A run's steps are stored as they finish and cannot be rolled back. Use `interrupt`."


class _Refused(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.response: Response = refusal(status, reason)


class RequestGuard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            # Its messages would pass unread. The same commands and events are served over HTTP.
            return await send({"type": "websocket.close", "code": 1008})
        if scope["type"] == "http":
            request = Request(scope, receive)
            try:
                _check_route(request)
                if request.method in ("POST", "PUT", "PATCH"):
                    scope, receive = with_body(scope, receive, _cleaned(await _payload(request)))
            except _Refused as refused:
                return await refused.response(scope, receive, send)
            except ClientDisconnect:
                return None
        return await self._app(scope, receive, send)


def with_body(scope: Scope, receive: Receive, payload: Any) -> tuple[Scope, Receive]:
    """The same request again, after its body has been read."""
    # Half an emoji is valid JSON, but no database takes it.
    body = b"" if payload is None else json.dumps(payload, ensure_ascii=False).encode(errors="replace")
    unread: list[Message] = [{"type": "http.request", "body": body}]
    headers = [pair for pair in scope["headers"] if pair[0] not in (b"content-length", b"transfer-encoding")]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return {**scope, "headers": [*headers, (b"content-length", b"%d" % len(body))]}, replay


def _check_route(request: Request) -> None:
    path = request.scope["path"]
    if _DEVELOPER_ROUTES.match(path):
        raise _Refused(403, "This server does not deploy or wipe itself. Use the `langgraph` command.")
    if path.startswith("/store/") and request.method in ("PUT", "DELETE"):
        raise _Refused(403, "The Store holds Segue's indexes and is read-only here. Edit a thread instead.")
    if "rollback" in request.query_params.getlist("action"):
        raise _Refused(422, _NO_ROLLBACK)


async def _payload(request: Request) -> Any:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise _Refused(413, f"The request is over {MAX_BODY_BYTES // 2**20} MB. Send less at once.")
    try:
        return json.loads(body) if body else None
    except (ValueError, RecursionError):
        raise _Refused(422, "The request's body is not valid JSON.") from None


def _cleaned(value: Any, depth: int = 0) -> Any:
    """The server copies `config`, `context` and `checkpoint` to where LangGraph keeps its own keys."""
    if depth > 32:
        raise _Refused(422, "The request is nested too deeply. Flatten its config and metadata.")
    if isinstance(value, list):
        return [_cleaned(each, depth + 1) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("webhook"):
        raise _Refused(403, "This server calls no webhook. Join the run or its stream instead.")
    if value.get("multitask_strategy") == "rollback":
        raise _Refused(422, _NO_ROLLBACK)
    return {
        key: each if key in _CONTENT else _cleaned(each, depth + 1)
        for key, each in value.items()
        if not key.startswith(_RESERVED)
    }
