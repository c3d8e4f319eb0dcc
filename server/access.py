"""Who may talk to the server: which hosts, which web origins, and with what token."""

import secrets
from collections.abc import Mapping
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..utils.settings import Settings
from .page_routes import is_page

STUDIO = "https://smith.langchain.com"
_STUDIO_ORIGINS = (STUDIO, "https://eu.smith.langchain.com")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(status: int, reason: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": reason}, status, headers)


def is_shown(token: bytes, headers: Mapping[str, str]) -> bool:
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    shown = (bearer.strip() if scheme.lower() == "bearer" else "", headers.get("x-api-key", ""))
    return any(secrets.compare_digest(each.encode("latin-1"), token) for each in shown)


class AccessGuard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.server_token.get_secret_value().encode() if settings.server_token else None
        self._origins = {*_STUDIO_ORIGINS, *(each.rstrip("/").lower() for each in settings.server_origins)}
        # CORS answers preflights, which carry no token, and lets an admitted origin read a refusal.
        self._with_cors = CORSMiddleware(
            self._check,
            allow_origins=self._origins,
            allow_methods=["*"],
            allow_headers=["*"],
            allow_credentials=True,
            allow_private_network=True,
            expose_headers=["content-location", "location", "x-pagination-next", "x-pagination-total"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._app if scope["type"] == "lifespan" else self._with_cors)(scope, receive, send)

    async def _check(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._objection(scope) or self._app)(scope, receive, send)

    def _objection(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        # CORS only hides the response: a foreign page could still start a run with a plain form post.
        if origin and origin not in {*self._origins, f"http://{host}", f"https://{host}"}:
            return refusal(403, "This web origin may not use the server. Add it to SEGUE_SERVER_ORIGINS.")
        if self._token:
            is_open = scope.get("method") in ("GET", "HEAD") and (
                scope["path"] == "/ok" or is_page(scope["path"])
            )
            if is_open or is_shown(self._token, headers):
                return None
            return refusal(401, "The token is missing or wrong. Send SEGUE_SERVER_TOKEN as a bearer token.")
        # Whatever started the server, the socket says which address was reached.
        if not is_loopback((scope.get("server") or [""])[0]):
            return refusal(403, "Beyond loopback the server needs a token. Set SEGUE_SERVER_TOKEN.")
        # A foreign site can point its own name at 127.0.0.1, and is then its own origin.
        if not is_loopback(host if host.endswith("]") else host.rsplit(":", 1)[0]):
            return refusal(403, "This Host is not the server's. Use 127.0.0.1, or set SEGUE_SERVER_TOKEN.")
        return None
