import ast
from pathlib import Path

import pytest

import pdsplit

PACKAGE = Path(pdsplit.__file__).parent

# From the top down. A module may import only what comes after it.
ORDER = """
    __init__ sklearn accessor api single results saved trees panel analyses encoding feature measure
    render ranking scoring study options sources tally reading binning measures datasets messages
    progress arrays
""".split()  # noqa: SIM905


def imported(node):
    """The parts of pdsplit that some code imports when it runs."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom) and node.module == "pdsplit":
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module.startswith("pdsplit."):
        yield node.module.split(".")[1]
    for child in ast.iter_child_nodes(node):
        yield from imported(child)


@pytest.mark.parametrize(
    "path", sorted(str(path.relative_to(PACKAGE)) for path in PACKAGE.rglob("*.py"))
)
def test_imports_point_down(path):
    layer = ORDER.index(Path(path).parts[0].removesuffix(".py"))
    assert set(imported(ast.parse((PACKAGE / path).read_text("utf-8")))) <= set(ORDER[layer:])
