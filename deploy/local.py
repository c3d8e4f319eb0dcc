"""Runs Postgres, Redis and two Aegra instances on loopback, without Docker.

`start` prints their addresses and two users' tokens as shell exports. Aegra inherits the environment, so
set the model there. Data outlives `stop`: delete the state folder to start afresh.
"""

import argparse
import json
import os
import pwd
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SERVICES = ("postgres", "redis", "aegra-1", "aegra-2")
PACKAGES = ("python=3.12", "uv", "postgresql", "redis-server")
START_SECONDS = 180
AEGRA_SETTINGS = (ROOT / "deploy" / "aegra.env").read_text().splitlines()

# Postgres refuses to run as root, and the account that it gets instead cannot read root's home.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
AS_POSTGRES: dict[str, Any] = (
    {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": [], "cwd": "/"} if ACCOUNT else {}
)
CACHE = Path("/var/cache" if ACCOUNT else os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = CACHE / "segue-team" / "tools"
BIN = TOOLS / "bin"
# One for each checkout, since Segue is installed as a link to it.
VENV = TOOLS.parent / f"venv-{zlib.crc32(bytes(ROOT)):08x}"


def run(*command: str | Path, **options: Any) -> None:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}")


def install_tools() -> None:
    if not (TOOLS / "complete").exists():
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            sys.exit("Postgres, Redis and Python 3.12 come from conda-forge. Install micromamba first.")
        print(f"Installing {', '.join(PACKAGES)} into {TOOLS}", file=sys.stderr)
        run(conda, "create", "-y", "-p", TOOLS, "--override-channels", "-c", "conda-forge", *PACKAGES)
        (TOOLS / "complete").touch()


def install_aegra() -> None:
    requirements, record = ROOT / "deploy" / "requirements.txt", VENV / "installed"
    wanted = requirements.read_text() + (ROOT / "pyproject.toml").read_text()
    if not record.exists() or record.read_text() != wanted:
        print(f"Installing Aegra and Segue into {VENV}", file=sys.stderr)
        run(BIN / "uv", "venv", "--allow-existing", "--python", BIN / "python", VENV)
        run(BIN / "uv", "pip", "install", "--python", VENV, "-r", requirements, "-e", f"{ROOT}[postgres]")
        record.write_text(wanted)


def free_ports() -> dict[str, int]:
    with ExitStack() as held:
        servers = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in SERVICES}
        return {name: server.getsockname()[1] for name, server in servers.items()}


class Stack:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o711)
        file = folder / "stack.json"
        if not file.exists():
            file.touch(0o600)
            tokens = ",".join(f"{user}:{secrets.token_urlsafe()}" for user in ("user1", "user2"))
            file.write_text(json.dumps([free_ports(), secrets.token_hex(16), tokens]))
        self.ports, self.password, self.tokens = json.loads(file.read_text())

    def postgres_url(self, database: str) -> str:
        return f"postgresql://segue:{self.password}@127.0.0.1:{self.ports['postgres']}/{database}"

    def exports(self) -> dict[str, str]:
        return {
            "TEAM_POSTGRES_URL": self.postgres_url("postgres"),
            "TEAM_URLS": ",".join(f"http://127.0.0.1:{self.ports[name]}" for name in SERVICES[2:]),
            "TEAM_TOKENS": os.environ.get("SEGUE_TOKENS", self.tokens),
        }

    def start(self, name: str) -> None:
        if self._pid(name):
            return
        port = str(self.ports[name])
        if name == "postgres":
            data = self._postgres_data()
            self._spawn(name, [BIN / name, "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""], AS_POSTGRES)
        elif name == "redis":
            config = self.folder / "redis.conf"
            config.touch(0o600)
            config.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {self.password}\nsave ""\n')
            self._spawn(name, [BIN / "redis-server", config], {"cwd": self.folder})
        else:
            environment = {
                "AEGRA_CONFIG": str(ROOT / "deploy" / "aegra.json"),
                "SEGUE_TOKENS": self.tokens,
                **dict(line.split("=", 1) for line in AEGRA_SETTINGS if line and not line.startswith("#")),
                **os.environ,
                "DATABASE_URL": self.postgres_url("postgres"),
                "REDIS_URL": f"redis://:{self.password}@127.0.0.1:{self.ports['redis']}/0",
            }
            server = [VENV / "bin" / "uvicorn", "aegra_api.main:app", "--host", "127.0.0.1"]
            self._spawn(name, [*server, "--port", port], {"cwd": self.folder, "env": environment})

    def stop(self, name: str) -> None:
        if pid := self._pid(name):
            # On SIGTERM Postgres would wait for its clients to leave.
            os.kill(pid, signal.SIGINT if name == "postgres" else signal.SIGTERM)
            deadline = time.monotonic() + 45
            while self._pid(name):
                if time.monotonic() > deadline:
                    os.kill(pid, signal.SIGKILL)
                time.sleep(0.1)

    def _postgres_data(self) -> Path:
        data = self.folder / "postgres"
        if not (data / "PG_VERSION").exists():
            data.mkdir(mode=0o700, exist_ok=True)
            secret = self.folder / "password"
            secret.touch(0o600)
            secret.write_text(self.password)
            for path in (data, secret) if ACCOUNT else ():
                shutil.chown(path, AS_POSTGRES["user"], AS_POSTGRES["group"])
            options = ("-U", "segue", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
            run(BIN / "initdb", "-D", data, "--pwfile", secret, *options, **AS_POSTGRES)
        return data

    def _spawn(self, name: str, command: list[Any], options: dict[str, Any]) -> None:
        log = self.folder / f"{name}.log"
        log.touch(0o600)
        with log.open("a") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(command, start_new_session=True, **streams, **options)
        (self.folder / f"{name}.pid").write_text(f"{process.pid}\n{started_at(process.pid)}")
        deadline = time.monotonic() + START_SECONDS
        while not self._answers(name):
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                sys.exit(f"{name} did not start. The end of {log}:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)

    def _answers(self, name: str) -> bool:
        port = self.ports[name]
        if name == "postgres":
            probe = [BIN / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
            return subprocess.run(probe).returncode == 0
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    def _pid(self, name: str) -> int | None:
        """The start time tells our process from a later one that was given its number."""
        file = self.folder / f"{name}.pid"
        pid, _, started = file.read_text().partition("\n") if file.exists() else ("", "", "")
        return int(pid) if started and started_at(int(pid)) == started else None


def started_at(pid: int) -> str:
    """Empty once the process has ended."""
    found = subprocess.run(["ps", "-o", "stat=,lstart=", "-p", str(pid)], capture_output=True, text=True)
    status, _, started = found.stdout.strip().partition(" ")
    return "" if status.startswith("Z") else started.strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("start", "stop"))
    parser.add_argument("services", nargs="*", help=f"any of {', '.join(SERVICES)}; all by default")
    parser.add_argument("--state", type=Path, default=TOOLS.parent / "state", help="holds data and logs")
    arguments = parser.parse_args()
    if unknown := set(arguments.services) - set(SERVICES):
        parser.error(f"unknown service {unknown.pop()!r}; choose from {', '.join(SERVICES)}")
    names = [name for name in SERVICES if name in (arguments.services or SERVICES)]
    stack = Stack(arguments.state.resolve())
    if arguments.action == "stop":
        for name in reversed(names):
            stack.stop(name)
        return
    install_tools()
    if names[-1].startswith("aegra"):
        install_aegra()
    # One at a time: Aegra's first start creates tables, and two such starts can collide.
    for name in names:
        stack.start(name)
    for variable, value in stack.exports().items():
        print(f"export {variable}={shlex.quote(value)}")


if __name__ == "__main__":
    main()
