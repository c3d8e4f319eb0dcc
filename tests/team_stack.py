"""A stack of its own from `deploy/local.py`, so that a test or benchmark may kill and restart its parts."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

DEPLOY = Path(__file__).parents[1] / "deploy"
_OURS = ("SEGUE_", "AGENT_", "OPENAI_", "TAVILY_", "LANGSMITH_", "LANGCHAIN_", "OTEL_")


class Stack:
    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(_OURS)},
            "SEGUE_HOME": str(folder / "home"),
            "SEGUE_CACHE_DIR": str(folder / "cache"),
            "SEGUE_SEARCH": "off",
            "SEGUE_DETECTORS": "local",
            "ORT_DISABLE_TELEMETRY": "1",
            **environment,
        }

    def start(self, *services, **environment):
        printed = self._script("start", services, environment)
        exported = dict(word.split("=", 1) for word in shlex.split(printed)[1::2])
        self.postgres_url = exported["TEAM_POSTGRES_URL"]
        self.urls = exported["TEAM_URLS"].split(",")
        self.tokens = dict(pair.split(":") for pair in exported["TEAM_TOKENS"].split(","))

    def stop(self, *services):
        self._script("stop", services, {})

    def pid(self, service):
        return int((self.folder / f"{service}.pid").read_text().split()[0])

    def kill(self, service):
        os.kill(self.pid(service), signal.SIGKILL)

    def log(self, service):
        return (self.folder / f"{service}.log").read_text()

    def _script(self, action, services, environment):
        command = [sys.executable, DEPLOY / "local.py", action, *services, "--state", self.folder]
        done = subprocess.run(
            command, env={**self.environment, **environment}, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout


@contextmanager
def team_stack(*services, **environment):
    # Not under pytest's folder, which the account that Postgres gets from root cannot enter.
    with TemporaryDirectory(prefix="segue-team-") as folder:
        stack = Stack(Path(folder), environment)
        try:
            stack.start(*services)
            yield stack
        finally:
            stack.stop()
