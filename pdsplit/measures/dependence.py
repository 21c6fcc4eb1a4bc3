"""How much less evidence there is when rows share a unit, or follow each other in time.

Scores are arrays [score, row], centred. Chance makes a feature and the target agree more often, by
the design effect, when both of them resemble themselves across such rows.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.fft import irfft, rfft
from scipy.special import ndtri, stdtr

from pdsplit._utils.arrays import Codes, Floats, ratio

_LAGS = 1 / 4  # of a series' length
_TIME_BATCHES = 40
_SETTLING_ROUNDS = 5  # for crossed units
_SOME_VARIATION = 0.02  # of a feature's variance


class Grouping:
    """Rows in groups. In a `series` the groups are times, in order."""

    def __init__(self, codes: Codes, mass: Floats, squares: Floats, series: bool = False) -> None:
        self.codes, self.mass, self.squares, self.series = codes, mass, squares, series
        self.sizes = np.bincount(codes, mass)
        self.pairs = self._products(np.ones((1, len(codes))))[0].clip(min=0)

    def _sums(self, scores: Floats) -> Floats:
        return np.array([np.bincount(self.codes, own * self.mass) for own in scores], float)

    def _products(self, scores: Floats) -> Floats:
        """[score, lag]: the sum of products over pairs of rows so many groups apart."""
        sums = self._sums(scores)
        products: Floats = (sums**2).sum(axis=1, keepdims=True)
        if self.series:
            length = 1 << (3 * sums.shape[1] // 2).bit_length()
            lags = int(sums.shape[1] * _LAGS) + 1
            products = 2 * irfft(abs(rfft(sums, length)) ** 2, length)[:, :lags]
            products[:, 0] /= 2
        products[:, 0] -= scores**2 @ self.squares
        return products

    def likeness(self, scores: Floats) -> Floats:
        """[score, lag]: the correlation between such rows. At lag 0 it is the intraclass one."""
        variance = scores**2 @ self.squares / self.squares.sum()
        some = self.pairs > 1e-9 * self.squares.sum()
        most = variance[:, None] * self.pairs
        alike = ratio(self._products(scores) * some, most * some).clip(-1, 1)
        if some[0]:
            alike[:, 0] = np.maximum(alike[:, 0], self._least_likeness(scores))
        return alike

    def _least_likeness(self, scores: Floats) -> Floats:
        """The square of the share of variance between groups: 1 where each group has one value.

        Most pairs lie in the largest groups. If those few happen to be near the mean, their pairs
        show no likeness even then. Squaring keeps a share that is only noise from counting.
        """
        rows = self.mass.sum()
        groups = ratio(np.bincount(self.codes, self.squares), self.sizes).sum()
        within = (scores - self.means(scores)[:, self.codes]) ** 2 @ self.mass / (rows - groups)
        variance = scores**2 @ self.mass / rows
        return ratio(variance - within, variance).clip(0) ** 2

    def excess(self, feature: Floats, target: Floats) -> float:
        """The design effect less 1, from a feature's `likeness` and the target's."""
        return float(((feature * self.pairs) @ target.T).max(initial=0) / self.squares.sum())

    def means(self, scores: Floats) -> Floats:
        """[score, group]: each group's mean."""
        return ratio(self._sums(scores), self.sizes)


def centred(scores: Floats, mass: Floats) -> Floats:
    """Scores less their means."""
    means: Floats = np.average(scores, axis=1, weights=mass, keepdims=True)
    return scores - means


def rank_scores(values: Floats) -> Floats:
    """Normal scores of the values' ranks, where NaN scores 0."""
    scores, filled = np.zeros(len(values)), ~np.isnan(values)
    _, which, ties = np.unique(values[filled], return_inverse=True, return_counts=True)
    scores[filled] = ndtri((ties.cumsum() - ties / 2) / len(which))[which]
    return scores


def level_scores(codes: Codes, most: int) -> Floats:
    """Whether each row has each of the commonest few levels. Of two, one says it all."""
    sizes = np.bincount(codes)
    levels = (-sizes).argsort(kind="stable")[: min(most, max(np.count_nonzero(sizes) - 1, 1))]
    return np.equal(codes, levels[:, None]) * 1.0


def changes_of(scores: Floats, groupings: Sequence[Grouping]) -> Floats:
    """What is left within units or, in a series, the step from the time before."""
    first = groupings[0]
    if first.series:
        before, times = first.codes - 1, groupings[-1].codes
        starts = first.means(times[None] * 1.0)[0, before] > times - 0.5  # of each series
        return np.where(starts, 0, scores - first.means(scores)[:, before])
    for _ in range(1 if len(groupings) == 1 else _SETTLING_ROUNDS):
        for grouping in groupings:
            scores = scores - grouping.means(scores)[:, grouping.codes]
    return scores


def p_of_changes(feature: Floats, target_changes: Floats, groupings: Sequence[Grouping]) -> float:
    """The chance that a feature's changes follow the target's so well; NaN if it has none.

    Their products are summed by unit, or by stretch of time, and those sums get a t-test. That
    needs no model of how the rows depend on each other.
    """
    first, left = groupings[0], changes_of(feature, groupings)
    least = 0 if first.series else _SOME_VARIATION
    left = left[left**2 @ first.mass > least * (feature**2 @ first.mass) + 1e-9]
    batches = first.codes
    if first.series:
        time = groupings[-1]
        batches = time.codes * min(_TIME_BATCHES, len(time.sizes)) // len(time.sizes)
    products = (own * target * first.mass for own in left for target in target_changes)
    sums = np.array([np.bincount(batches, each) for each in products])
    if not len(sums) or sums.shape[1] < 3 or not abs(target_changes).max() > 1e-9:
        return math.nan
    freedom, spread = sums.shape[1] - 1, sums.std(axis=1) + 1e-12 * abs(sums).max()
    t = ratio(abs(sums.mean(axis=1)), spread) * math.sqrt(freedom)
    return min(2 * float(stdtr(freedom, -t.max())) * len(sums), 1.0)
