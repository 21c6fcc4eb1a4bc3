"""The best cuts, as in C4.5 and CART, and the order in which levels can be cut."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, Mask, running_totals
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import CRITERIA

EVERY_GROUPING = 12  # levels; up to here all two-way groupings are tried


# Given some columns, and in each the start of a leaf, a cut and its stop: whether to keep the cut.
Test: TypeAlias = Callable[[Codes, Codes, Codes, Codes], Mask]


def first_best(values: Floats) -> Any:
    """The first of the highest values along the last axis, whatever their last digits."""
    highest = values.max(axis=-1, keepdims=True)
    return (values >= highest - 1e-11 * abs(highest)).argmax(axis=-1)


def tree_cuts(
    cells: Floats, most: int, criterion: str, least: Floats | float = 0, test: Test | None = None
) -> Mask:
    """For ordered bins [column, bin, class]: the boundaries where a best-first tree cuts.

    It stops at the `most` cuts, and each leaf has the `least` weight.
    """
    below = running_totals(cells)
    shape, boundary = below.shape[:2], np.arange(below.shape[1])
    least = np.broadcast_to(least, len(cells))
    start, stop = np.zeros(shape, int), np.full(shape, boundary[-1])  # of each boundary's leaf
    gains, cuts = np.zeros(shape), np.zeros(shape, bool)
    stale = np.ones(shape, bool)
    for _ in range(most):
        column, at = stale.nonzero()
        halves = halves_between(below, column, start[stale], at, stop[stale])
        allowed = halves.by_bin.min(axis=1) >= least[column]
        gains[stale] = CRITERIA[criterion](halves) * halves.total * allowed
        if not len(column := np.flatnonzero(gains.any(axis=1))):
            break
        at = first_best(gains[column])
        low, high = start[column, at], stop[column, at]
        stale[:] = False
        stale[column] = (low[:, None] < boundary) & (boundary < high[:, None])
        gains[stale] = 0
        if test:
            passed = test(column, low, at, high)
            stale[column[~passed]] = False
            column, at = column[passed], at[passed]
        cuts[column, at] = True
        cut = np.zeros((len(cells), 1), int)
        cut[column, 0] = at
        np.copyto(start, cut, where=stale & (boundary >= cut))
        np.copyto(stop, cut, where=stale & (boundary < cut))
    return cuts


def halves_between(below: Floats, column: Codes, start: Codes, cut: Codes, stop: Codes) -> Counts:
    """Tables of two bins, from running totals [column, boundary, class] and their boundaries."""
    # The tables go last in memory, where NumPy's loops are quick.
    by_class = below.reshape(-1, below.shape[-1]).T
    at_bounds = by_class.take(column * below.shape[1] + np.array([start, cut, stop]), axis=1)
    return Counts(np.diff(at_bounds, axis=1).T)


def best_grouping(cells: Floats, criterion: str) -> list[list[int]]:
    """The best of all two-way groupings of a few levels."""
    levels = np.arange(len(cells))
    apart = (np.arange(2, 2 ** len(cells), 2)[:, None] >> levels) & 1
    sides = np.stack([1 - apart, apart], axis=1)
    best = sides[first_best(CRITERIA[criterion](Counts(sides @ cells)))]
    return [levels[side > 0].tolist() for side in best]


def level_order(cells: Floats) -> Codes:
    """Levels by event rate; with more classes, along the main axis of their class shares."""
    counts = Counts(cells)
    position = counts.rates[:, -1]
    if not counts.binary:
        centred = counts.rates - counts.class_shares
        axis = np.linalg.eigh(centred.T @ (centred * counts.bin_shares[:, None]))[1][:, -1]
        position = centred @ (axis * np.sign(axis[np.abs(axis).round(9).argmax()]))
    return position.round(12).argsort(kind="stable")
