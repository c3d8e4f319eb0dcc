"""What `aegra.json` names. Aegra loads graphs by file path, where a package's relative imports fail."""

from fastapi import FastAPI, Request
from starlette.responses import Response

from segue.server.access import refusal
from segue.server.page_routes import page_routes
from segue.server.team.entry import middleware, segue, segue_chat

__all__ = ["app", "segue", "segue_chat"]

app = FastAPI(routes=page_routes(), middleware=middleware, openapi_url=None)


@app.exception_handler(ConnectionError)
async def _unreachable(_request: Request, _error: ConnectionError) -> Response:
    """Aegra would say only that something unexpected happened."""
    return refusal(503, "The server cannot reach its database. Stored threads are safe: retry shortly.")
