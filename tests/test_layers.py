"""The rules of the layout in docs/architecture.md."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pdsplit

PACKAGE = Path(pdsplit.__file__).parent


def name_of(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {
    name_of(path): ast.parse(path.read_text("utf-8")) for path in sorted(PACKAGE.rglob("*.py"))
}

# From the top down. A module may import only from its own layer and those after it.
LAYERS = """
    sklearn accessor api datasets panel report render analyses results verdicts sources counting
    binning measures reading _utils
""".split()  # noqa: SIM905
UPWARD = ("pdsplit.report.report", "pdsplit.panel")  # Report.panel()


def imports_of(module):
    """The modules of pdsplit that one imports anywhere, if only for a type."""
    found = set()
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in inner}
    return {name for name in found if name in MODULES and (module, name) != UPWARD}


def layer_of(module):
    return LAYERS.index(module.split(".")[1]) if "." in module else -1


@pytest.mark.parametrize("module", MODULES)
def test_imports_point_down(module):
    assert not [name for name in imports_of(module) if layer_of(name) < layer_of(module)]


def test_no_import_circle():
    order = TopologicalSorter({module: imports_of(module) for module in MODULES}).static_order()
    assert len(list(order)) == len(MODULES)


def test_few_modules_are_loose():
    assert len(list(PACKAGE.glob("*.py"))) <= 6


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


@pytest.mark.parametrize("module", MODULES)
def test_no_module_reads_anothers_private_names(module):
    nodes = list(ast.walk(MODULES[module]))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own |= {node.attr for node in attributes if ast.unparse(node.value) == "self"}
    read = {node.attr for node in attributes} - own
    read |= {node.name for node in nodes if isinstance(node, ast.alias)}
    of_libraries = {"_replace", "_get_column_array"}
    assert not set(filter(is_private, read)) - of_libraries


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.html")), ids=lambda path: path.name)
def test_no_template_reads_a_private_name(path):
    assert "._" not in path.read_text("utf-8")
