"""What a column says about the target beyond the separate effects of two others."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from pdsplit._utils.arrays import Floats, ratio

_ROUNDS = 60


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
    shares = _of_sources(cells)[:, :, :, 0]
    expected = np.einsum("tabd,tabc->tdc", cells.sum(axis=-1), shares)
    seen = cells.sum(axis=(1, 2))
    likelihood = 2 * xlogy(seen, ratio(seen, expected)).sum(axis=(1, 2))
    pearson = ratio((seen - expected) ** 2, expected).sum(axis=(1, 2))
    freedom = (seen.any(axis=2).sum(axis=1) - 1) * (seen.any(axis=1).sum(axis=1) - 1)
    return Beyond(np.minimum(likelihood, pearson).clip(0), freedom)


def added_nats(cells: Floats) -> Floats:
    """The log likelihood that the new column adds to a model of its sources."""
    before, after = _of_sources(cells), _fitted(cells, (3, 1, 2))
    gain: Floats = (xlogy(cells, after) - xlogy(cells, before)).sum(axis=(1, 2, 3, 4))
    return gain
