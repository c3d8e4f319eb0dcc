"""Serves the web page's static files."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

PAGE = "/app/"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Revalidated on each load, so that an upgrade never mixes old and new scripts.
    "Cache-Control": "no-cache",
}


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


async def _to_page(_request: Request) -> Response:
    return RedirectResponse(PAGE)


def is_page(path: str) -> bool:
    return path in ("/", "/app") or path.startswith(PAGE)


def page_routes() -> list[BaseRoute]:
    files = _PageFiles(directory=Path(__file__).with_name("page"), html=True, check_dir=False)
    redirects = [Route(path, _to_page, include_in_schema=False) for path in ("/", "/app")]
    return [*redirects, Mount("/app", files)]
