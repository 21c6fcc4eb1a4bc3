"""The best single cut, as in C4.5 and CART, and the order in which levels can be cut."""

import numpy as np

from pdsplit._utils.arrays import Codes, Floats
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import CRITERIA

EVERY_GROUPING = 12  # levels; up to here all two-way groupings are tried


def first_best(values: Floats) -> int:
    """The first of the highest values, whatever their last digits."""
    highest = float(values.max())
    return int((values >= highest - 1e-11 * abs(highest)).argmax())


def best_cut(cells: Floats, criterion: str) -> int:
    """How many of the ordered bins go below the best threshold."""
    return first_best(CRITERIA[criterion](Counts.of_cuts(cells))) + 1


def greedy_cuts(
    cells: Floats, count: int, criterion: str = "info_gain", least: float = 0
) -> list[int]:
    """The cuts of a tree grown best first to `count` of them, with leaves of `least` weight."""
    below = [0, *cells.sum(axis=1).cumsum().tolist()]

    def best_in(start: int, stop: int) -> list[tuple[float, int, int, int]]:
        if stop - start < 2 or below[stop] - below[start] < 2 * least:
            return []
        halves = Counts.of_cuts(cells[start:stop])
        gains = CRITERIA[criterion](halves) * halves.total * (halves.by_bin.min(axis=1) >= least)
        if not gains.any():
            return []
        return [(float(gains.max()), start + first_best(gains) + 1, start, stop)]

    cuts: list[int] = []
    offers = best_in(0, len(cells))
    while offers and len(cuts) < count:
        offers.sort()
        _, cut, start, stop = offers.pop()
        cuts.append(cut)
        if len(cuts) < count:
            offers += best_in(start, cut) + best_in(cut, stop)
    return sorted(cuts)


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
