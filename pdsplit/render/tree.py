"""A tree as indented rules."""

from collections.abc import Iterator
from typing import Any

from pdsplit._utils.messages import amount, percent
from pdsplit.analyses.tree import Branch
from pdsplit.measures.scores import SCORES
from pdsplit.render.charts.marks import CLASS_COLOURS, GREY
from pdsplit.render.text import shorten

SHOWN_BRANCHES = 12


def branches(node: Branch) -> tuple[list[tuple[str, Branch]], int]:
    """The largest branches with their conditions, in bin order, and how many are left out."""
    by_size = sorted(node.children, key=lambda label: -node.children[label].counts.sum())
    shown = set(by_size[:SHOWN_BRANCHES])
    labels = (label for label in node.children if label in shown)
    listed = [(node.conditions[label], node.children[label]) for label in labels]
    return listed, len(by_size) - len(shown)


def outcome(node: Branch) -> str:
    """The commonest class, and how sure it is: `yes (4 of 4)`."""
    most, total = node.counts.max(), node.counts.sum()
    part = amount(most) if total < 100 else percent(most / total)
    return f"{shorten(node.counts.idxmax(), 40)} ({part} of {amount(total)})"


def class_colours(root: Branch) -> dict[Any, str]:
    """A colour for each of the largest classes. Of two, the event has the colour."""
    if len(root.counts) == 2:
        return dict(zip(root.counts.index, (GREY, CLASS_COLOURS[0]), strict=True))
    largest = root.counts.nlargest(len(CLASS_COLOURS)).index
    in_order = (name for name in root.counts.index if name in largest)
    return dict(zip(in_order, CLASS_COLOURS, strict=False))


def tree_text(root: Branch) -> str:
    """What `print(tree)` shows."""
    title = f"{root.counts.index.name}, by {SCORES[root.criterion].title}: {outcome(root)}"
    return "\n".join([title, *_lines(root, ""), *root.notes])


def _lines(node: Branch, indent: str) -> Iterator[str]:
    listed, left_out = branches(node)
    for condition, child in listed:
        rule = f"{indent}{shorten(node.feature, 40)} {shorten(condition, 60)}"
        yield rule if child.children else f"{rule}: {outcome(child)}"
        yield from _lines(child, f"{indent}|   ")
    if left_out:
        yield f"{indent}… and {left_out:,} smaller branches in .children"
