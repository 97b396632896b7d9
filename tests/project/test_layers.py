"""Imports point one way, so that each part can be read after those below it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import outspace

ROOT = Path(outspace.__file__).parent
# From the bottom up. A part may import those on earlier lines.
LAYERS = """
    limits errors spans _core
    options metrics
    support
    tokenization network explanation
    annotation
    formats
    features
    search vision
    prediction
    components
    storage training
    frontends
    tagger chunker labeler grid parser problem review
    pipelines
    distillation
    integrations
    cli
    __main__
"""
HEIGHTS = {part: n for n, line in enumerate(LAYERS.split("\n")) for part in line.split()}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in ROOT.rglob("*.py")
    if path.name != "__init__.py"
}


def imported_by(module):
    """Those inside functions count too."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return {name.removeprefix("outspace.") for name in names if name.startswith("outspace.")} & {
        *MODULES
    }


@pytest.mark.parametrize("part", sorted({module.split(".")[0] for module in MODULES}))
def test_a_part_imports_only_what_lies_below_it(part):
    modules = [module for module in MODULES if module.split(".")[0] == part]
    used = {name.split(".")[0] for module in modules for name in imported_by(module)} - {part}
    limit = HEIGHTS[part] + (HEIGHTS[part] == 1)  # The first line's parts may use each other.
    assert not {other for other in used if HEIGHTS[other] >= limit}


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)
