"""Rare values whose outcome is so unlike their neighbours' that merging would hide it."""

import numpy as np
from scipy.special import xlogy

from pdsplit._utils.arrays import Floats, Mask, ratio

LEAST_ROWS = 5  # of a value that may stand out
_FAR = np.log(3)  # between the odds
_ROWS_OFF = 3  # from what the neighbours suggest; one or two events are an anecdote
_DOUBT = 0.001  # the chance of setting any value of a column aside by luck


def stand_out(rows: Floats, rare: Mask, reach: float | None) -> Mask:
    """Which of the `rare` bins differ, beyond chance, from their neighbours on both sides.

    `rows` are effective rows by bin and class. A side is the nearest `reach` rows or, with
    no reach because the bins have no order, all the others.
    """
    found = np.zeros(len(rows), bool)
    which = np.flatnonzero(rare)
    own, sides = rows[which], [rows.sum(axis=0) - rows[which]]
    if reach is not None:
        below = np.vstack([np.zeros(rows.shape[1]), rows.cumsum(axis=0)])
        total = below.sum(axis=1)
        first = (total.searchsorted(total[which] - reach, side="right") - 1).clip(0)
        last = total.searchsorted(total[which + 1] + reach).clip(max=len(rows))
        left, right = below[which] - below[first], below[last] - below[which + 1]
        # At an end of the column, the one side stands for both.
        sides = [np.where(a.any(axis=1)[:, None], a, b) for a, b in ((left, right), (right, left))]
    needed = np.log(len(which) * rows.shape[1] / _DOUBT)
    votes = sum(_direction(own, side, needed) for side in sides)
    found[which] = (np.abs(votes) == len(sides)).any(axis=1)
    return found


def _direction(own: Floats, side: Floats, needed: float) -> Floats:
    """For each class, 1 if it is far commoner here than on that side, -1 if far rarer, else 0."""
    pair = np.array([own, side])
    table = np.array([pair, (pair.sum(axis=-1, keepdims=True) - pair).clip(0)])
    expected = ratio(table.sum(axis=0) * table.sum(axis=1, keepdims=True), table.sum(axis=(0, 1)))
    evidence = xlogy(table, ratio(table, expected)).sum(axis=(0, 1))  # bounds -ln p
    log_odds = np.log((table[0] + 0.5) / (table[1] + 0.5))
    gap = log_odds[0] - log_odds[1]
    solid = (evidence > needed) & (np.abs(own - expected[0, 0]) >= _ROWS_OFF)
    return np.sign(gap) * (solid & (np.abs(gap) > _FAR))
