"""The two loops that touch every row: find its bin, and count it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from pdsplit.arrays import Codes, Floats
from pdsplit.binning.spread import BLOCK, Grid

_COMPARED_EDGES = 24  # up to here, comparing with every edge beats looking them up
_EDGES_IN_A_CELL = 4
_SHORT = 10_000  # rows, below which a table costs more to set up than it saves


def code_type(slots: int) -> type[np.integer]:
    """The narrowest integer that numbers so many slots."""
    return np.uint8 if slots <= 1 << 8 else np.uint16 if slots <= 1 << 16 else np.int64


def assign(numbers: Floats, edges: Sequence[float], specials: Sequence[float], nan: int) -> Codes:
    """Each number's slot: its interval, or after those its special value, or `nan`.

    Comparisons are made in the column's own precision, as `column >= edge` is in pandas.
    """
    cuts = in_precision(edges, numbers.dtype.type)
    apart = in_precision(specials, numbers.dtype.type) if specials else ()
    codes = np.empty(len(numbers), code_type(nan + 2))
    find = _finder(cuts, len(numbers)) if len(cuts) > _COMPARED_EDGES else None
    for start in range(0, len(numbers), BLOCK):
        block, out = numbers[start : start + BLOCK], codes[start : start + BLOCK]
        if find is None:
            np.add.reduce((block >= cuts[:, None]).view(np.uint8), dtype=out.dtype, out=out)
        else:
            out[:] = find(block)
        for slot, special in enumerate(apart, len(cuts) + 1):
            np.putmask(out, block == special, slot)
        if np.count_nonzero(missing := block != block):
            np.maximum(out, missing.view(np.uint8) * out.dtype.type(nan), out=out)
    return codes


def _finder(cuts: Floats, rows: int) -> Callable[[Floats], Codes]:
    """Count the edges at or below each number: by its histogram cell, and then a few steps."""
    search: Callable[[Floats], Any] = partial(cuts.searchsorted, side="right")
    if rows < _SHORT or not np.isfinite(cuts[[0, -1]]).all():
        return search
    grid = Grid(float(cuts[0]), float(cuts[-1]))
    in_cell = np.bincount(grid.cells(cuts), minlength=grid.length)
    if (steps := int(in_cell.max())) > _EDGES_IN_A_CELL:
        return search
    below, padded = in_cell.cumsum() - in_cell, np.append(cuts, cuts.dtype.type(np.nan))
    if grid.zero:  # -0.0 is not below an edge at 0
        steps = max(steps, int(in_cell[grid.zero - 1 : grid.zero + 1].sum()))

    def find(block: Floats) -> Codes:
        found: Codes = below.take(grid.cells(block.clip(cuts[0], cuts[-1])))
        for _ in range(steps):
            found += block >= padded.take(found)
        return found

    return find


def in_precision(points: Sequence[float], precision: type) -> Floats:
    """Points as an array of a column's own type. Those past its range become infinite."""
    if precision is np.float64:
        return np.array(points, float)
    with np.errstate(over="ignore"):
        return np.array(points, precision)


def count_cells(cells: Codes, length: int, weights: Floats | None) -> Floats:
    """How many rows, or how much weight, each cell holds."""
    if len(cells) < _SHORT or length > BLOCK // 4:
        return np.bincount(cells, weights, length).astype(float, copy=False)
    if weights is None and cells.dtype == np.uint8:
        # Read as pairs, bytes take half the steps. The pair table's margins are the counts.
        even = len(cells) & ~1
        pairs = count_cells(cells[:even].view(np.uint16), length * 256, None).reshape(-1, 256)
        odd_one = np.bincount(cells[even:], minlength=length)
        return pairs.sum(axis=0)[:length] + pairs.sum(axis=1) + odd_one  # type: ignore[no-any-return]
    total = np.zeros(length)
    for start in range(0, len(cells), BLOCK):
        block = slice(start, start + BLOCK)
        total += np.bincount(cells[block], None if weights is None else weights[block], length)
    return total
