"""Test a stack of tables against chance, using the order of their bins and classes.

Pearson's chi-squared spreads a steady effect over many degrees of freedom. So three nested parts
of it are tested beside the whole: a straight trend, a trend with a curve, and the bins' means.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc, ndtri

from pdsplit._utils.arrays import Codes, Floats, Mask, ratio
from pdsplit.measures.chance import ALPHA, chance_gain, log_ways
from pdsplit.measures.counts import HUGE, Counts
from pdsplit.measures.scores import chi2, entropy, info_gain

_WEIGHTS = np.array([0.56, 0.18, 0.12, 0.14])  # of the trend, the curve, the means and the whole
_RARE_CELL = 5  # expected rows below which a gamma curve's far tail is too thin


class Significance(NamedTuple):
    """For each table: its p-value, and shares of the target's entropy that it explains."""

    p_value: Floats
    signal: Floats  # on new rows: the best part's gain, less twice what chance gives it
    plain_signal: Floats  # the same if the rows were independent
    size: Floats  # that part's gain, less what chance gives it
    most: Floats  # the same for whichever part leaves most
    chance_gain: Floats  # of the whole table, in bits


class _Side(NamedTuple):
    """The contrasts that a part tests, among the bins or among the classes."""

    freedom: Floats
    # How far a few rows carry them: the variance of their leverage.
    unevenness: Floats

    @classmethod
    def whole(cls, sizes: Floats) -> "_Side":
        groups = (sizes > 0).sum(axis=-1)
        inverse_shares = sizes.sum(axis=-1) * ratio(sizes > 0, sizes).sum(axis=-1)
        return cls(groups - 1.0, inverse_shares - groups**2)

    @classmethod
    def along(cls, shares: Floats, *contrasts: Floats) -> "_Side":
        leverage = sum(contrast**2 for contrast in contrasts)
        freedom = (shares * leverage).sum(axis=-1).round()
        return cls(freedom, (shares * leverage**2).sum(axis=-1) - freedom**2)


class _Part(NamedTuple):
    statistic: Floats
    bins: _Side
    classes: _Side

    def tail(self, rows: Floats, design_effect: Floats | float = 1.0) -> Floats:
        """A gamma curve with the exact permutation mean and variance (Haldane, Dawson)."""
        n = np.maximum(rows, 4)
        sides = self.bins, self.classes
        uneven = [side.unevenness / (n - 2) for side in sides]
        even = [
            side.freedom * (n - side.freedom - 1) / (n - 1) - own
            for side, own in zip(sides, uneven, strict=True)
        ]
        mean = self.bins.freedom * self.classes.freedom * n / (n - 1)
        variance = 2 * n / (n - 3) * even[0] * even[1] + n**2 / (n - 1) * uneven[0] * uneven[1]
        # With a row per bin, every shuffle scores the same.
        varies = (variance > 1e-9 * mean) & (mean > 0) & (rows >= 4)
        rate = np.where(varies, ratio(mean, variance), 1.0)
        tail = gammaincc(np.where(varies, mean * rate, 1), self.statistic / design_effect * rate)
        return np.where(varies, tail, 1.0)

    def applies(self, rows: Floats) -> Mask:
        """Whether it has contrasts, and they rest on enough rows for the gamma curve."""
        freedom = self.bins.freedom * self.classes.freedom
        lopsided = self.bins.unevenness * self.classes.unevenness * _RARE_CELL > rows * freedom**2
        return (freedom > 0) & ~lopsided


def significance(
    counts: Counts, ordered_bins: Codes, ordered_classes: bool, design_effect: Floats
) -> Significance:
    """`ordered_bins` says how many of each table's first bins have an order."""
    rows = counts.effective
    whole = _whole(rows)
    parts = [*_parts(rows, whole, ordered_bins, ordered_classes), whole]
    applies = np.ones((len(parts), len(ordered_bins)), bool)
    tails = np.tile(_whole_tail(rows, whole, design_effect), (len(parts), 1))
    for place, part in reversed(list(enumerate(parts[:-1]))):
        # A part that does not apply leaves its weight to the next wider one.
        applies[place] = part.applies(rows.total / design_effect) & (part is not whole)
        own = part.tail(rows.total, design_effect) if applies[place].any() else 1.0
        tails[place] = np.where(applies[place], own, tails[place + 1])

    # Each part gets the share of the gain, and of chance's, that it has of chi-squared.
    by_chance, bits = chance_gain(counts), entropy(counts.class_shares)
    gains = ratio(np.array([part.statistic for part in parts]), whole.statistic) * info_gain(counts)
    gains = np.where(applies, gains, -np.inf)
    freedom = np.array([part.bins.freedom * part.classes.freedom for part in parts])
    chances = ratio(freedom, freedom[-1]) * by_chance
    net, on_new_rows = gains - chances, gains - 2 * chances

    def share_of_entropy(gain: Floats) -> Floats:
        return np.minimum(ratio(np.where(gain > 1e-9 * gains[-1], gain, 0), bits), 1)

    return Significance(
        p_value=combined(tails, _WEIGHTS[:, None]),
        signal=share_of_entropy((gains - 2 * chances * design_effect).max(axis=0)),
        plain_signal=share_of_entropy(on_new_rows.max(axis=0)),
        size=share_of_entropy(net[on_new_rows.argmax(axis=0), np.arange(len(bits))]),
        most=share_of_entropy(net.max(axis=0)),
        chance_gain=by_chance,
    )


def combined(p_values: Floats, weights: Floats) -> Floats:
    """Several p-values as one, however they depend on each other (Liu and Xie's Cauchy rule)."""
    # One near 1 would outvote strong evidence, as a trend's does beside a symmetric curve.
    cauchy = 1 / np.tan(np.pi * p_values.clip(1e-300, 0.9))
    p_value = np.arctan2(1, (weights * cauchy).sum(axis=0)) / np.pi
    return np.maximum(p_value, p_values.min(axis=0))


def p_value(counts: Counts) -> Floats:
    """The chance of so strong a whole table, with no use of order."""
    rows = counts.effective
    return _whole_tail(rows, _whole(rows), np.ones(len(rows.cells)))


def order_scores(shares: Floats, ordered: Mask | bool = True) -> tuple[Floats, Floats]:
    """A straight and a curved score for each group, uncorrelated and of variance 1.

    They are built on normal scores. A group that is not `ordered` scores 0.
    """
    shares = shares * ordered
    within = ratio(shares, shares.sum(axis=-1, keepdims=True))

    def standardised(scores: Floats) -> Floats:
        scores = (scores - (within * scores).sum(axis=-1, keepdims=True)) * (shares > 0)
        variance = (shares * scores**2).sum(axis=-1, keepdims=True)
        return ratio(scores * (variance > 1e-18), np.sqrt(variance))

    straight = standardised(ndtri((within.cumsum(axis=-1) - within / 2).clip(1e-15, 1 - 1e-15)))
    slope = (shares * straight**2 * straight).sum(axis=-1, keepdims=True)
    return straight, standardised(straight**2 - slope * straight)


def _whole(rows: Counts) -> _Part:
    return _Part(chi2(rows), _Side.whole(rows.by_bin), _Side.whole(rows.by_class))


def _parts(rows: Counts, whole: _Part, ordered_bins: Codes, ordered_classes: bool) -> list[_Part]:
    """The trend, the curve and the means. With no order of classes, the last is the whole."""
    if not (ordered_classes or ordered_bins.any()):
        no_contrast = whole._replace(bins=_Side(*np.zeros((2, len(ordered_bins)))))
        return [no_contrast, no_contrast, whole]
    residuals, means = rows.residuals, whole
    if ordered_classes and not rows.binary:
        scores, _ = order_scores(rows.class_shares)
        contrast = scores * np.sqrt(rows.class_shares)
        residuals = (residuals * contrast[:, None]).sum(axis=-1, keepdims=True)
        classes = _Side.along(rows.class_shares, scores)
        means = _Part((residuals**2).sum(axis=(1, 2)), whole.bins, classes)
    ordered = (np.arange(rows.cells.shape[1])[:, None] < ordered_bins).T
    straight, curved = order_scores(rows.bin_shares, ordered)
    trend, curve = (
        ((residuals * (scores * np.sqrt(rows.bin_shares))[..., None]).sum(axis=1) ** 2).sum(axis=-1)
        for scores in (straight, curved)
    )
    return [
        _Part(trend, _Side.along(rows.bin_shares, straight), means.classes),
        _Part(trend + curve, _Side.along(rows.bin_shares, straight, curved), means.classes),
        means,
    ]


def _whole_tail(rows: Counts, whole: _Part, design_effect: Floats) -> Floats:
    p = whole.tail(rows.total, design_effect)
    smallest_bin = np.where(rows.by_bin > 0, rows.by_bin, np.inf).min(axis=-1)
    sparse = smallest_bin * rows.class_shares.min(axis=-1) < _RARE_CELL * design_effect
    # Among millions of cells, no single one carries the statistic.
    if rows.cells[0].size <= HUGE and (doubtful := sparse & (p < 2 * ALPHA)).any():
        cases = rows.cells[doubtful] / design_effect[doubtful, None, None]
        p[doubtful] = np.maximum(p[doubtful], _rare_cell_tail(cases))
    return p


def _rare_cell_tail(cells: Floats) -> Floats:
    """A floor for the p-value of a table that owes its strength to a few rows in rare cells.

    It is the exact chance that a bin this small holds that many rows of the class, times
    the chance of the rest of the table.
    """
    counts, table = Counts(cells), np.arange(len(cells))
    strongest = counts.residuals.reshape(len(cells), -1).argmax(axis=1)
    where, which = np.divmod(strongest, cells.shape[-1])
    size, members = counts.by_bin[table, where, None], counts.by_class[table, which, None]
    rows, seen = counts.total[:, None], cells[table, where, which, None]
    # Past 50 rows in the cell, it is beyond doubt by either reckoning.
    rare = (size * members < _RARE_CELL * rows) & (seen <= 50)
    size = size * rare
    possible = np.arange(min(size.max() + 2, 100.0))
    log_odds = log_ways(possible, np.ceil(size), members.round(), rows.round())
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    tail = (odds * (possible >= seen.round())).sum(axis=1) / odds.sum(axis=1)
    rivals = ((counts.by_bin > 0) & (counts.by_bin <= size)).sum(axis=1)
    others = cells.copy()
    others[table, where] = 0
    rest = Counts(others)
    return np.minimum(tail * rivals, 1) * _whole(rest).tail(rest.total)
