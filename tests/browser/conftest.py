"""The real server on the fake model, and headless Chromium."""

import os
import shutil

import pytest
from browsing import DOCUMENTS
from playwright.sync_api import expect, sync_playwright
from serving import serving

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    documents = tmp_path_factory.mktemp("documents")
    for name, text in DOCUMENTS.items():
        (documents / name).write_text(text)
    with serving(tmp_path_factory.mktemp("server"), "--source", documents) as server:
        yield server


@pytest.fixture
def server(shared_server):
    yield shared_server
    shared_server.fake.script.clear()
    shared_server.fake.token_latency = 0
    shared_server.fake.release()


# Not for the whole session: Playwright's event loop would be in the way of later async tests.
@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "Put chromium on PATH, or set CHROMIUM to the browser's path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the content security policy, or a foreign request."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield page
    assert not faults
