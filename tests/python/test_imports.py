"""The package's modules import each other in one direction only."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import keylink

PACKAGE = Path(keylink.__file__).parent


def imports_by_module():
    """Imports inside functions count too."""
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in files}
    graph = {}
    for name, path in files.items():
        imported = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                relative = "." * node.level + (node.module or "")
                base = importlib.util.resolve_name(relative, name.rpartition(".")[0])
                members = (f"{base}.{alias.name}" for alias in node.names)
                imported |= {member if member in modules else base for member in members}
        graph[name.removesuffix(".__init__")] = imported
    return graph


def test_no_imports_form_a_circle():
    graph = imports_by_module()
    order = list(graphlib.TopologicalSorter(graph).static_order())  # raises for a circle
    assert order.index("keylink._numba.llvm") < order.index("keylink._table")
