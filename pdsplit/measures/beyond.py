"""What a column says about the target beyond the two that it is made from.

It may say what their separate effects cannot. Or it may say alone what takes both of them, as a
ratio does whose logarithm drives the odds. Then what it adds is its lead over the better one.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from pdsplit._utils.arrays import Floats, ratio
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, entropy, info_gain

_ROUNDS = 60
_NEARLY_ALL = 0.9  # of the sources' joint gain, for one column to stand for both


class Beyond(NamedTuple):
    """For each table of a stack: a chi-squared statistic that errs low, and its freedom."""

    chi2: Floats
    freedom: Floats

    @property
    def p_value(self) -> Floats:
        """The chance of so large a statistic, if the column adds nothing."""
        return np.where(self.freedom > 0, chdtrc(self.freedom.clip(1), self.chi2), 1)


def _fitted(cells: Floats, axes: tuple[int, ...]) -> Floats:
    """Each cell's class shares under a logistic model with an effect for each of some axes.

    `cells` are [table, one source, other source, new column, class]. This is iterative scaling.
    """
    rows = cells.sum(axis=-1, keepdims=True)
    shares: Floats = np.ones(1)
    others = [tuple({1, 2, 3} - {axis}) for axis in axes]
    margins = [cells.sum(axis=each, keepdims=True) for each in others]
    for _ in range(_ROUNDS):
        for summed, margin in zip(others, margins, strict=True):
            shares = shares * ratio(margin, (rows * shares).sum(axis=summed, keepdims=True))
            shares = ratio(shares, shares.sum(axis=-1, keepdims=True))
    return shares


def _of_sources(cells: Floats) -> Floats:
    return _fitted(cells.sum(axis=3, keepdims=True), (1, 2))


def beyond(cells: Floats) -> Beyond:
    """How far the new column's classes lie from what the sources lead one to expect."""
    shares = _of_sources(cells)
    expected = np.einsum("tabd,tabc->tdc", cells.sum(axis=-1), shares[:, :, :, 0])
    seen = cells.sum(axis=(1, 2))
    likelihood = 2 * xlogy(seen, ratio(seen, expected)).sum(axis=(1, 2))
    pearson = ratio((seen - expected) ** 2, expected).sum(axis=(1, 2))
    freedom = (seen.any(axis=2).sum(axis=1) - 1) * (seen.any(axis=1).sum(axis=1) - 1)
    return Beyond(np.maximum(np.minimum(likelihood, pearson), 2 * _lead(cells, shares)), freedom)


def added_nats(cells: Floats) -> Floats:
    """The log likelihood that the new column adds to a model of its sources."""
    before, after = _of_sources(cells), _fitted(cells, (3, 1, 2))
    gain: Floats = (xlogy(cells, after) - xlogy(cells, before)).sum(axis=(1, 2, 3, 4))
    return np.maximum(gain, _lead(cells, before))


def _lead(cells: Floats, of_sources: Floats) -> Floats:
    """The nats by which the new column beats its better source, if it can stand for both, or 0."""
    sides = [Counts(cells.sum(axis=others)) for others in ((2, 3), (1, 3), (1, 2))]
    first, second, made = (info_gain(side) * LN2 * side.total for side in sides)
    by_chance = [(side.bins - 1) * (cells.shape[-1] - 1) / 2 for side in sides]
    together = xlogy(cells.sum(axis=3, keepdims=True), of_sources).sum(axis=(1, 2, 3, 4))
    together += entropy(sides[0].class_shares) * LN2 * sides[0].total
    stands_in = made - by_chance[2] >= _NEARLY_ALL * (together - by_chance[0] - by_chance[1])
    return np.where(stands_in, made - np.maximum(first, second), 0).clip(0)
