"""The manual says what the product does."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fake_openai import REPLY

from segue import build_workflow
from segue.cli.slash import COMMANDS
from segue.utils.settings import Settings, variable_of

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEED_A_SERVER = {"server.md", "deployment.md"}  # Their examples run with the server's tests.


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page.name not in NEED_A_SERVER],
    ids=lambda p: p.name,
)
def test_the_python_examples_run(page, fake, docs, monkeypatch):
    monkeypatch.chdir(docs.parent)
    names = {}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), names)


def test_the_diagram_is_the_compiled_graph():
    drawn = build_workflow().get_graph().draw_mermaid(with_styles=False)
    assert blocks(ROOT / "docs/turn.md", "mermaid") == [drawn], f"Put this in docs/turn.md:\n{drawn}"


def test_every_setting_and_slash_command_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    names = [*map(variable_of, Settings.model_fields), *(f"`/{name}" for name in COMMANDS)]
    assert [name for name in names if name not in manual] == []


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_a_fourth_specialist_takes_three_places(tmp_path, fake):
    copy = tmp_path / "segue"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "tests", "training", "benchmarks", "build")
    )

    def edit(name, old, new):
        (copy / name).write_text((copy / name).read_text().replace(old, new, 1))

    edit("state/vocabulary.py", '"brief"]', '"brief", "estimate"]')
    edit("state/vocabulary.py", '    "brief": ', '    "estimate": "guess the effort",\n    "brief": ')
    (copy / "graphs/estimate.py").write_text(blocks(ROOT / "docs/contributing.md", "py")[0])
    edit("graphs/workflow.py", '"brief": build_brief', '"brief": build_brief, "estimate": build_estimate')
    edit("graphs/workflow.py", "from .critique", "from .estimate import build_estimate\nfrom .critique")
    chat = [sys.executable, "-c", "from segue.cli.main import main; main()"]
    lines = "Build a shop\napprove\n/estimate the checkout\n/artifacts"
    printed = subprocess.check_output(chat, input=lines, text=True, cwd=tmp_path)
    assert (printed.count(REPLY), "1. estimate: the checkout" in printed) == (2, True)
