"""Segue as a user installs it, run outside the checkout in a folder with its own `utils.py`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fake_openai import REPLY, FakeOpenAI
from talk import OPENING

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv"]

SCRIPT = """
import sys, utils, segue
from segue import Segue

assert utils.MINE and "site-packages" in segue.__file__
with Segue() as app:
    thread = app.thread(sys.argv[1])
    print(thread.approve().reply, [skill.name for skill in thread.skills() if skill.active])
    print(thread.run("research", "how volumes are encrypted").reply)
"""


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.mark.live
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_segue_does_its_main_job(way, tmp_path, docs):
    clone, environment, project = tmp_path / "a-checkout", tmp_path / "venv", tmp_path / "project"
    run("git", "clone", "-q", ROOT, clone)
    package = f"segue @ git+{clone.as_uri()}"
    if way == "wheel":
        run(*UV, "build", "-q", "--wheel", "--python", sys.executable, clone)
        (package,) = (clone / "dist").glob("*.whl")
    run(*UV, "venv", "-q", "--python", sys.executable, environment)
    run(
        *UV,
        "pip",
        "install",
        "-q",
        "--python",
        environment / "bin/python",
        "-c",
        ROOT / "constraints.txt",
        package,
    )
    project.mkdir()
    (project / "utils.py").write_text("MINE = True")
    (project / "main.py").write_text(SCRIPT)
    with FakeOpenAI() as fake:
        options = {"cwd": project, "env": {**os.environ, **fake.environment}}
        turn = json.loads(
            run(environment / "bin/segue", "send", OPENING, "--source", docs, "--json", **options)
        )
        printed = run(environment / "bin/python", "main.py", turn["thread_id"], **options)
    assert all(part in printed for part in (REPLY, "rag-systems", "AES-256"))
