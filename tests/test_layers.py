"""The shape of the library, as docs/library.md lists it."""

import ast
import graphlib
from pathlib import Path

import unbraid

ROOT = Path(unbraid.__file__).parent
LAYERS = [
    ["__main__"],
    ["cli"],
    ["runner"],
    ["report"],
    ["pipeline"],
    ["settings"],
    ["definitions", "syntax"],
    ["metrics"],
    ["corpora"],
    ["runtime"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
    if path != ROOT / "__init__.py"
}


def imported(path):
    """The modules that a file imports, also inside its functions."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("unbraid."):
            module = node.module.removeprefix("unbraid.")
            inner = (f"{module}.{each.name}" for each in node.names)
            yield from (name if name in FILES else module for name in inner)


GRAPH = {name: set(imported(path)) for name, path in FILES.items()}


def test_imports_point_down_and_the_strands_do_not_meet():
    tops = {(a.split(".")[0], b.split(".")[0], a, b) for a in GRAPH for b in GRAPH[a]}
    assert [(a, b) for x, y, a, b in tops if x != y and DEPTH[x] >= DEPTH[y]] == []


def test_there_is_no_circle():
    assert set(graphlib.TopologicalSorter(GRAPH).static_order()) == set(FILES)
