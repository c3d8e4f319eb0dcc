import os

import pytest
from documents import BACKUPS, ENCRYPTION
from fake_openai import FakeOpenAI
from hypothesis import settings
from scripted import ScriptedModel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own user folder and working folder, no key, no web and no tracing."""
    for name in list(os.environ):
        if name.startswith(("SEGUE_", "AGENT_", "OPENAI_", "TAVILY_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SEGUE_HOME", str(folder / "home"))
    monkeypatch.setenv("SEGUE_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("SEGUE_SEARCH", "off")
    monkeypatch.setenv("SEGUE_DETECTORS", "local")
    # A test that forgets its model fails at once, instead of downloading the embedded one.
    monkeypatch.setenv("SEGUE_MODEL", "embedded:no-model-in-tests.gguf")
    return folder / "home"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.live)])
def backend(request, home, monkeypatch):
    if request.param == "sqlite":
        yield request.param
        return
    from postgres_server import fresh_database

    with fresh_database() as url:
        monkeypatch.setenv("SEGUE_DATABASE_URL", url)
        yield request.param


@pytest.fixture
def model():
    return ScriptedModel(default="An answer.")


@pytest.fixture
def fake(monkeypatch):
    with FakeOpenAI() as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "encryption.md").write_text(ENCRYPTION)
    (folder / "backups.md").write_text(BACKUPS)
    return folder
