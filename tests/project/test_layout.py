"""The package's shape."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import segue

ROOT = Path(__file__).parents[2]
LAYERS = [
    {"cli", "server"},
    {"client"},
    {"graphs"},
    {"nodes"},
    {"detectors"},
    {"sources", "knowledge"},
    {"models"},
    {"utils"},
    {"state"},
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
MODULES = [path.relative_to(ROOT) for folder in DEPTH for path in (ROOT / folder).rglob("*.py")]


def imported_folders(module):
    for node in ast.walk(ast.parse((ROOT / module).read_text())):
        if isinstance(node, ast.ImportFrom):
            base = ["segue", *module.parts][: -node.level] if node.level else []
            targets = [
                [*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names
            ]
        else:
            targets = [alias.name.split(".") for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (target[1] for target in targets if target[0] == "segue" and len(target) > 1)


def test_imports_point_down_only():
    pairs = {(module, folder) for module in MODULES for folder in imported_folders(module)}
    assert (Path("cli/chat.py"), "client") in pairs
    assert [
        (str(module), folder) for module, folder in pairs if DEPTH.get(folder, -1) < DEPTH[module.parts[0]]
    ] == []


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {"segue", *(".".join(["segue", *module.parts[:-1]]) for module in MODULES)}


def test_every_export_exists():
    assert [getattr(segue, name).__name__ for name in segue.__all__] == segue.__all__


def test_help_imports_nothing_heavy():
    check = "import sys, segue.cli.main; print({'langchain_core', 'pydantic', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
