"""Find the range of every number in a stack of columns."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pdsplit._utils.arrays import BLOCK, Codes, Floats, code_type, slices, unbuffered
from pdsplit.binning.grid import Grid

_COMPARED_EDGES = 24  # up to here, comparing with every edge beats looking them up
_EDGES_IN_A_BUCKET = 4
_SHORT = 10_000  # rows, below which a table costs more to set up than it saves


def assign(stack: Floats, edges: Floats, specials: Floats, missing: Codes) -> Codes:
    """Each number's code: its range, or after those its special value, or `missing`.

    The first axis of each argument is the column, and `edges` and `specials` end in NaN where a
    column has fewer. Numbers are compared in their own precision, as in pandas.
    """
    edges, specials = (in_precision(each, stack.dtype.type) for each in (edges, specials))
    codes = np.empty(stack.shape, code_type(missing.max() + 2))
    ranges = (edges == edges).sum(axis=1, keepdims=True) + 1
    finders = []
    if edges.shape[1] > _COMPARED_EDGES:
        finders = [_finder(own[own == own], stack.shape[1]) for own in edges]
    for part in slices(stack.shape[1], BLOCK):
        block, out = stack[:, part], codes[:, part]
        if finders:
            out[:] = [find(numbers) for find, numbers in zip(finders, block, strict=True)]
        else:
            with unbuffered():
                reached = block >= edges.T[..., None]
            np.add.reduce(reached.view(np.uint8), dtype=out.dtype, out=out)
        for place, special in enumerate(specials.T):
            np.copyto(out, ranges + place, "unsafe", block == special[:, None])
        if np.count_nonzero(gaps := block != block):
            np.maximum(out, gaps.view(np.uint8) * missing[:, None].astype(out.dtype), out=out)
    return codes


def _finder(cuts: Floats, rows: int) -> Callable[[Floats], Codes]:
    """Count the edges at or below each number: by its bucket, and then a few steps."""
    search: Callable[[Floats], Any] = partial(cuts.searchsorted, side="right")
    if rows < _SHORT or not len(cuts) or not np.isfinite(cuts[[0, -1]]).all():
        return search
    grid = Grid(float(cuts[0]), float(cuts[-1]))
    in_bucket = np.bincount(grid.buckets(cuts), minlength=grid.length)
    if (steps := int(in_bucket.max())) > _EDGES_IN_A_BUCKET:
        return search
    below, ended = in_bucket.cumsum() - in_bucket, np.append(cuts, cuts.dtype.type(np.nan))
    if grid.zero:  # -0.0 is not below an edge at 0
        steps = max(steps, int(in_bucket[grid.zero - 1 : grid.zero + 1].sum()))

    def find(block: Floats) -> Codes:
        found: Codes = below.take(grid.buckets(block.clip(cuts[0], cuts[-1])))
        for _ in range(steps):
            found += block >= ended.take(found)
        return found

    return find


@np.errstate(over="ignore")
def in_precision(points: Floats, precision: type) -> Floats:
    """Points in a column's own type. Those past its range become infinite."""
    return points.astype(precision, copy=False)
