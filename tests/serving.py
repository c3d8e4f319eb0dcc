"""Starts the real server on a free loopback port, against the fake model.

with serving(tmp_path, "--source", docs) as server:
    server.cli("send", "Build a RAG system")  # The same database.
    ...  # server.url, server.page, server.fake; server.restart() kills it and starts it again
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from fake_openai import FakeOpenAI

SEGUE = str(Path(sys.executable).with_name("segue"))
_OURS = ("SEGUE_", "AGENT_", "OPENAI_", "TAVILY_", "LANGSMITH_", "LANGCHAIN_", "LANGGRAPH_")


class Server:
    def __init__(self, folder, fake, command, environment):
        self.fake, self.home, self.log = fake, folder / "home", folder / "server.log"
        self.cwd = folder / "work"
        self.cwd.mkdir(parents=True, exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.page = f"{self.url}/app/"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(_OURS)},
            **fake.environment,
            "SEGUE_HOME": str(self.home),
            "SEGUE_CACHE_DIR": str(folder / "cache"),
            "SEGUE_SEARCH": "off",
            "SEGUE_DETECTORS": "local",
            "LANGGRAPH_CLI_NO_ANALYTICS": "1",
            "ORT_DISABLE_TELEMETRY": "1",
            "TMPDIR": str(folder),
            **environment,
        }
        self._command = [*map(str, command), "--no-browser", "--port", str(self.port)]
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.cwd, env=self.environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 180
        with httpx.Client(trust_env=False) as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    client.get(f"{self.url}/ok").raise_for_status()
                    return
                time.sleep(0.1)
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(20)
        finally:
            self.kill()

    def restart(self):
        self.kill()
        self.start()

    def cli(self, *arguments):
        """Runs `segue` on the server's database, and returns what it printed."""
        command = [SEGUE, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.cwd, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout


@contextmanager
def serving(folder, *arguments, command=(SEGUE, "serve"), **environment):
    """`arguments` follow the command, and keywords are environment variables."""
    with FakeOpenAI() as fake:
        server = Server(Path(folder), fake, [*command, *arguments], environment)
        try:
            server.start()
            yield server
        finally:
            server.stop()
