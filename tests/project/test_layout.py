"""The package's shape."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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


def imports(module):
    for node in ast.walk(ast.parse((ROOT / module).read_text())):
        if isinstance(node, ast.ImportFrom):
            base = ["segue", *module.parts][: -node.level] if node.level else []
            targets = [
                [*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names
            ]
        else:
            targets = [alias.name.split(".") for alias in node.names] if isinstance(node, ast.Import) else []
        yield from targets


def test_imports_point_down_only():
    pairs = {(module, name[1]) for module in MODULES for name in imports(module) if name[0] == "segue"}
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


def test_every_imported_library_is_a_declared_dependency():
    """The development environment has every extra, and so hides what a plain install would lack."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {Requirement(line).name for line in project["dependencies"]}
    needs_an_extra = [
        module for module in MODULES if module.parts[0] == "server" or "postgres" in module.name
    ]
    imported = {name[0] for module in set(MODULES) - set(needs_an_extra) for name in imports(module)}
    homes = packages_distributions()
    outside = imported - {"segue", *sys.stdlib_module_names, "pydantic_core", "typing_extensions"}
    assert [name for name in outside if not declared & set(map(canonicalize_name, homes[name]))] == []
