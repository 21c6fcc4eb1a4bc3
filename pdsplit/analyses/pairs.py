"""Count every pair of many features at once."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pdsplit._utils.arrays import Codes, Floats, code_type, count_cells
from pdsplit._utils.progress import track
from pdsplit.analyses.axes import Axis
from pdsplit.counting.design import Batch, Design

_JOINT_CELLS = 1 << 15  # of one table counted, so that it stays in cache


class _Bundle:
    """Several features as one code, so that one count serves several pairs."""

    def __init__(self, axes: Sequence[Axis], codes: dict[Hashable, Codes], start: int) -> None:
        sizes = [axis.size for axis in axes]
        self.size, self.groups = int(np.prod(sizes)), slice(start, start + sum(sizes))
        self.codes = np.zeros(len(codes[axes[0].name]), code_type(self.size + 1))
        for axis in axes:
            self.codes *= axis.size
            self.codes += codes[axis.name]
        # For each of the features' groups, which joint codes lie in it.
        places = np.unravel_index(np.arange(self.size), sizes)
        members = [np.arange(size)[:, None] == at for size, at in zip(sizes, places, strict=True)]
        self.members = np.vstack(members).astype(float) if len(axes) > 1 else None

    def unbundled(self, joint: Floats) -> Floats:
        """A table whose first axis is joint codes, with the features' groups there instead."""
        return joint if self.members is None else self.members @ joint


def _bundles(axes: Sequence[Axis], codes: dict[Hashable, Codes], most: float) -> list[_Bundle]:
    bundles, start, packed, size = [], 0, list[Axis](), 1
    for axis in (*axes, None):
        if packed and (axis is None or size * axis.size > most):
            bundles.append(_Bundle(packed, codes, start))
            start, packed, size = bundles[-1].groups.stop, [], 1
        if axis:
            packed.append(axis)
            size *= axis.size
    return bundles


def count_pairs(
    design: Design, down: Sequence[Axis], more: Sequence[Axis], by_class: bool, batch: Batch
) -> Floats:
    """The grid [layer, class, groups of `down`, groups of `down` and `more`] of pair tables.

    Only the pairs above the diagonal are sure to be filled in. The layers are weights and, if
    there are any, their squares.
    """
    rows = design.rows(batch)
    masses = [rows.mass] if rows.squares is None else [rows.mass, rows.squares]
    classes = rows.class_count if by_class else 1
    codes = {axis.name: axis.codes(rows.select(batch[axis.name])) for axis in (*down, *more)}
    most = (min(_JOINT_CELLS, len(rows.classes)) / classes) ** 0.5
    left = _bundles(down, codes, most)
    right = [*left, *_bundles(more, codes, most)]
    height = left[-1].groups.stop
    grid = np.zeros((len(masses), classes, height, height + sum(axis.size for axis in more)))

    for place, first in track(enumerate(left), len(left), "Counting pairs"):
        outer = first.codes.astype(np.intp) * classes + (rows.classes if by_class else 0)
        scaled: dict[int, Codes] = {}
        for other, second in enumerate(right[place:], place):
            if second is first and first.members is None:
                continue
            length = first.size * classes * second.size
            if second.size not in scaled:
                scaled[second.size] = (outer * second.size).astype(code_type(length + 1))
            cells = scaled[second.size] + second.codes
            shift = height if other >= len(left) else 0
            across = slice(second.groups.start + shift, second.groups.stop + shift)
            for layer, mass in zip(grid, masses, strict=True):
                joint = first.unbundled(count_cells(cells, length, mass).reshape(first.size, -1))
                tables = second.unbundled(joint.reshape(-1, second.size).T)
                layer[:, first.groups, across] = tables.reshape(len(tables), -1, classes).T
    return grid


def count_sparse_pairs(
    design: Design, one: Axis, others: Sequence[Axis], batch: Batch
) -> list[Any]:
    """One feature's table with each of some others, where most cells are empty."""
    rows = design.rows(batch)
    mass = np.ones(len(rows.classes)) if rows.mass is None else rows.mass
    down, *across = (axis.codes(rows.select(batch[axis.name])) for axis in (one, *others))
    return [
        csr_array((mass, (down, codes)), (one.size, axis.size))
        for axis, codes in zip(others, across, strict=True)
    ]
