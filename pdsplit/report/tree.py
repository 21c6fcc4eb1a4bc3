"""A decision tree, as users hold it."""

from pdsplit.analyses.tree import Branch
from pdsplit.render import pages, tree

MOST_DEPTH = 50


class Node(Branch):
    """A node of a tree. It prints as indented rules, and draws in a notebook.

    `feature` is None at a leaf. `counts` has the rows of each class, `children` a node for
    each bin's label, and `score` the split's value under `criterion`.
    """

    def __repr__(self) -> str:
        return tree.tree_text(self)

    def _repr_html_(self) -> str:
        return pages.part("tree", self, tree.class_colours(self), file="tree.html")
