"""The guards, in process, in front of an application that echoes what reaches it."""

import socket

import httpx
import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route

from segue.server.access import STUDIO, AccessGuard
from segue.server.launch import serve
from segue.server.page_routes import page_routes
from segue.server.request_guard import MAX_BODY_BYTES, RequestGuard
from segue.utils.errors import InvalidInput
from segue.utils.settings import load_settings


async def echo(request):
    return Response(await request.body())


def client(**settings):
    app = Starlette(
        routes=[*page_routes(), Route("/{path:path}", echo, methods=["GET", "POST", "PUT", "DELETE"])],
        middleware=[Middleware(AccessGuard, load_settings(**settings)), Middleware(RequestGuard)],
    )
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1:2024")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:2024"}, 200),
        ({"Host": "[::1]:2024"}, 200),
        ({"Origin": "http://127.0.0.1:2024"}, 200),
        ({"Origin": STUDIO}, 200),
        ({"Origin": "http://localhost:3000"}, 200),
        ({"Origin": "http://localhost:4000"}, 403),
        ({"Origin": f"{STUDIO}.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example:2024", "Origin": "http://other.example:2024"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
    ],
)
async def test_hosts_and_origins(headers, status):
    response = await client(server_origins="http://localhost:3000/").post("/threads", headers=headers)
    assert response.status_code == status


async def test_only_an_admitted_origin_passes_a_preflight_and_it_needs_no_token():
    for origin, allowed in ((STUDIO, STUDIO), ("https://other.example", None)):
        asks = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        response = await client(server_token="secret").options("/threads", headers=asks)
        assert response.headers.get("Access-Control-Allow-Origin") == allowed


async def test_a_token_guards_everything_but_the_page_and_the_health_check():
    guarded = client(server_token="secret")
    for headers, status in (
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"x-api-key": "é".encode()}, 401),
        ({"Authorization": "bearer secret"}, 200),
        ({"x-api-key": "secret"}, 200),
    ):
        assert (await guarded.get("/threads/1", headers=headers)).status_code == status
    for path in ("/", "/app", "/app/", "/ok"):
        assert (await guarded.get(path, follow_redirects=True)).status_code == 200
    assert (await guarded.get("/app/%2e%2e/access.py")).status_code == 404


async def test_beyond_loopback_a_token_is_demanded(monkeypatch):
    """Loopback stands in for another address. The port is taken, so that nothing can start here."""
    monkeypatch.setattr("segue.server.access.is_loopback", lambda host: host == "localhost")
    response = await client().get("/threads/1", headers={"Host": "localhost"})
    assert (response.status_code, "SEGUE_SERVER_TOKEN" in response.text) == (403, True)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InvalidInput, match="SERVER_TOKEN"):
        serve(load_settings(), *taken.getsockname(), [], print)


async def test_the_page_can_load_only_from_its_own_server():
    policy = (await client().get("/app/")).headers["Content-Security-Policy"]
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'self'", "'none'"}


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/runs", {"webhook": "/threads"}, 403),
        ("POST", "/runs/batch", [{"webhook": "/threads"}], 403),
        ("POST", "/runs", {"multitask_strategy": "rollback"}, 422),
        ("POST", "/runs/cancel?action=rollback", {}, 422),
        ("PUT", "/store/items", {}, 403),
        ("DELETE", "/store/items", None, 403),
        ("POST", "/store/items/search", {}, 200),
        ("POST", "/deploy", {}, 403),
        ("POST", "/internal/truncate", {}, 403),
    ],
)
async def test_closed_parts_of_the_api(method, path, body, status):
    assert (await client().request(method, path, json=body)).status_code == status


async def test_reserved_keys_are_dropped_and_content_is_left_alone():
    reserved = {"langgraph_auth_user_id": "alice", "__pregel_resuming": True}
    content = {"input": {"messages": [{"webhook": "é", **reserved}]}}
    sent = {**content, "config": {"configurable": reserved}, "context": {**reserved, "web": True}}
    arrived = (await client().post("/runs", json=sent)).json()
    assert arrived == {**content, "config": {"configurable": {}}, "context": {"web": True}}


async def test_unreadable_bodies_are_refused():
    for body, status in ((b"{", 422), (b"[" * 50_000, 422), (b" " * (MAX_BODY_BYTES + 1), 413)):
        assert (await client().post("/runs", content=body)).status_code == status
