"""What a column says about the target beyond the two that it is made from.

It may say what their separate effects cannot. Or it may say alone what takes both of them, as a
ratio does whose logarithm drives the odds. Then what it adds is its lead over the better one.

`cells` are [table, one source, other source, new column, class].
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from pdsplit._utils.arrays import Floats, ratio
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, entropy, info_gain
from pdsplit.measures.synergy import additive_fit

_NEARLY_ALL = 0.9  # of the sources' joint gain, for one column to stand for both


class Beyond(NamedTuple):
    """For each table of a stack: a chi-squared statistic that errs low, and its freedom."""

    chi2: Floats
    freedom: Floats

    @property
    def p_value(self) -> Floats:
        """The chance of so large a statistic, if the column adds nothing."""
        return np.where(self.freedom > 0, chdtrc(self.freedom.clip(1), self.chi2), 1)


def _class_shares(cells: Floats) -> Floats:
    """Each cell's class shares under a logistic model with an effect for each feature's bins."""
    fitted = np.moveaxis(additive_fit(np.ascontiguousarray(np.moveaxis(cells, 0, -1))), -1, 0)
    return ratio(fitted, fitted.sum(axis=-1, keepdims=True))


def _of_sources(cells: Floats) -> Floats:
    return _class_shares(cells.sum(axis=3))[:, :, :, None]


def beyond(cells: Floats) -> Beyond:
    """How far the new column's classes lie from what the sources lead one to expect."""
    shares = _of_sources(cells)
    expected = np.einsum("tabd,tabc->tdc", cells.sum(axis=-1), shares[:, :, :, 0])
    seen = cells.sum(axis=(1, 2))
    likelihood = 2 * xlogy(seen, ratio(seen, expected)).sum(axis=(1, 2))
    pearson = ratio((seen - expected) ** 2, expected).sum(axis=(1, 2))
    chi2 = np.maximum(np.minimum(likelihood, pearson), 2 * _lead(cells, shares))
    return Beyond(chi2, _freedom(seen))


def added_nats(cells: Floats) -> Floats:
    """The log likelihood that the new column adds to a model of its sources, less its freedom."""
    before, after = _of_sources(cells), _class_shares(cells)
    gain = (xlogy(cells, after) - xlogy(cells, before)).sum(axis=(1, 2, 3, 4))
    return np.maximum(gain, _lead(cells, before)) - _freedom(cells.sum(axis=(1, 2)))


def _freedom(seen: Floats) -> Floats:
    return (seen.any(axis=2).sum(axis=1) - 1) * (seen.any(axis=1).sum(axis=1) - 1)


def _lead(cells: Floats, of_sources: Floats) -> Floats:
    """The nats by which the new column beats its better source, if it can stand for both, or 0."""
    sides = [Counts(cells.sum(axis=others)) for others in ((2, 3), (1, 3), (1, 2))]
    first, second, made = (info_gain(side) * LN2 * side.total for side in sides)
    by_chance = [(side.bins - 1) * (cells.shape[-1] - 1) / 2 for side in sides]
    together = xlogy(cells.sum(axis=3, keepdims=True), of_sources).sum(axis=(1, 2, 3, 4))
    together += entropy(sides[0].class_shares) * LN2 * sides[0].total
    stands_in = made - by_chance[2] >= _NEARLY_ALL * (together - by_chance[0] - by_chance[1])
    return np.where(stands_in, made - np.maximum(first, second), 0).clip(0)
