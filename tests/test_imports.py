"""The shape of the code, read from its imports."""

import ast
from graphlib import TopologicalSorter

import pytest

from bench.rig.daemon import ROOT


def imports(package):
    """What each of its modules imports, at any depth of the file."""
    found = {}
    for file in (ROOT / package).rglob("*.py"):
        names = found[".".join(file.relative_to(ROOT).with_suffix("").parts)] = set()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.update((node.module, *(f"{node.module}.{alias.name}" for alias in node.names)))
    return found


def test_no_module_is_in_an_import_cycle():
    assert "edge.daemon.loop" in list(TopologicalSorter(imports("edge")).static_order())


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        *((f"edge/{core}", {"threading", "time", "socket"}) for core in ("gaze", "policy", "control")),
        ("edge", {"bench", "models", "tests"}),
        ("bench", {"tests"}),
    ],
)
def test_a_layer_keeps_to_its_own(package, forbidden):
    found = imports(package)
    assert found
    assert [
        (module, name) for module in found for name in found[module] if name.split(".")[0] in forbidden
    ] == []
