"""What a table would score if the target were shuffled. Nothing here is random."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincc, gammaln, kl_div, xlogy

from pdsplit._utils.arrays import Floats, ratio, slices
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, chi2, entropy, info_gain

ALPHA = 0.05
_WINDOW = np.arange(-20.0, 21.0)
_CHUNK = 20_000  # (bin size, class size) pairs summed at once
_RARE_CELL = 5  # expected rows below which a gamma curve's far tail is too thin


def chance_gain(counts: Counts) -> Floats:
    """The information gain that shuffling the target gives on average."""
    expected = _expected_gain(counts.effective)
    if counts.squares is None:
        return expected
    # Chance explains the same part of the weighted gain as of the effective table's.
    effective_gain = info_gain(counts.effective)
    return np.where(effective_gain > 0, info_gain(counts) * ratio(expected, effective_gain), 0.0)


def signal(counts: Counts, by_chance: Floats) -> Floats:
    """The share of the target's entropy that a table explains beyond its `chance_gain`."""
    gain = info_gain(counts)
    net_gain = np.where(gain - by_chance > 1e-9 * gain, gain - by_chance, 0.0)
    return np.minimum(ratio(net_gain, entropy(counts.class_shares)), 1.0)


def _expected_gain(counts: Counts) -> Floats:
    """The hypergeometric sum of adjusted mutual information, once per distinct bin size."""
    sizes = np.where(counts.by_bin > 0, np.maximum(counts.by_bin.round(), 1), 0.0)
    sizes = sizes.reshape(-1, sizes.shape[-1])
    rows = sizes.sum(axis=-1)
    classes = (counts.class_shares.reshape(len(sizes), -1) * rows[:, None]).round()

    # Without weights all the tables of a report have the same class totals, and share sums.
    alike = (classes == classes[0]).all()
    stride = rows.max() + 1
    keys = sizes if alike else sizes + np.arange(len(sizes))[:, None] * stride
    inverse, distinct = pd.factorize(keys.ravel())
    table, size = np.divmod(distinct, stride)
    table = table.astype(int)

    nats = np.empty(len(size))
    step = max(1, _CHUNK // classes.shape[1])
    for part in slices(len(size), step):
        owner = table[part]
        nats[part] = _expected_nats(size[part, None], classes[owner], rows[owner, None]).sum(-1)
    bits = ratio(nats[inverse].reshape(sizes.shape).sum(axis=-1), rows) / LN2
    return bits.reshape(counts.total.shape)


def _expected_nats(size: Floats, members: Floats, rows: Floats) -> Floats:
    """The mean of n ln(n / mean n) for a cell of n rows, given its bin's and class's sizes."""
    share = ratio(members, rows)
    mean = size * share
    spread = np.sqrt(mean * (1 - share) * ratio(rows - size, rows))
    # The terms are smooth, so sampling thrice per standard deviation is exact to 1e-7.
    cell = mean.round()[..., None] + np.maximum(np.ceil(spread / 3), 1)[..., None] * _WINDOW
    log_odds = _log_ways(cell, size[..., None], members[..., None], rows[..., None])
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    terms = kl_div(np.maximum(cell, 0), np.maximum(mean, 1e-300)[..., None])
    return ratio((odds * terms).sum(axis=-1), odds.sum(axis=-1))


def _log_ways(cell: Floats, size: Floats, members: Floats, rows: Floats) -> Floats:
    """The hypergeometric log-probability, up to a constant; -inf where a cell is impossible."""
    corners = (cell, size - cell, members - cell, rows - size - members + cell)
    if (most := int(rows.max())) > cell.size:
        return -sum(gammaln(np.maximum(corner + 1, 0)) for corner in corners)  # type: ignore[return-value]
    # With few rows, a table of every log-factorial is quicker. Its two ends are out of range.
    table = gammaln(np.arange(most + 3.0))
    table[-1] = np.inf
    return -sum(table.take(corner.astype(int) + 1, mode="clip") for corner in corners)  # type: ignore[return-value]


@cache
def _poisson_tables() -> tuple[Floats, Floats, Floats]:
    """By the log of its mean: a Poisson count's mean divergence, and its slope in the variance."""
    log_mean, count = np.linspace(-25, 5, 601)[:, None], np.arange(300.0)
    mean = np.exp(log_mean)
    chance = np.exp(count * log_mean - mean - gammaln(count + 1))
    curvature = np.diff(xlogy(count, count), 2)
    slope = mean[:, 0] / 2 * (chance[:, :-2] @ curvature)
    return log_mean[:, 0], (chance * kl_div(count, mean)).sum(axis=1), slope


def chance_divergence(mean: Floats, dispersion: Floats) -> Floats:
    """The mean of n ln(n / mean) for a count whose variance is `dispersion` times its mean.

    This is the first Charlier term around a Poisson count. Unlike the exact sum, it
    is quick enough for millions of cells.
    """
    grid, divergence, slope = _poisson_tables()
    place = (np.log(np.maximum(mean, 1e-300)) - grid[0]) / (grid[1] - grid[0])
    place = place.clip(0, len(grid) - 1.001)
    below = place.astype(int)

    def at_mean(table: Floats) -> Any:
        return table[below] + (place - below) * np.diff(table)[below]

    found: Floats = (at_mean(divergence) - (1 - dispersion) * at_mean(slope)) * (mean > 0)
    return found


def p_value(counts: Counts) -> Floats:
    """The chance of so strong a table if the target were shuffled, for a stack of tables."""
    effective = counts.effective
    p = _gamma_tail(effective)
    smallest_bin = np.where(effective.by_bin > 0, effective.by_bin, np.inf).min(axis=-1)
    sparse = smallest_bin * effective.class_shares.min(axis=-1) < _RARE_CELL
    if (doubtful := sparse & (p < 2 * ALPHA)).any():
        p[doubtful] = np.maximum(p[doubtful], _rare_cell_tail(effective.cells[doubtful]))
    return p


def _gamma_tail(counts: Counts) -> Floats:
    """A gamma curve with the exact permutation mean and variance of chi2 (Haldane, Dawson)."""
    n = np.maximum(counts.total, 4)

    def margin(sizes: Floats) -> tuple[Floats, Floats, Floats]:
        groups = (sizes > 0).sum(axis=-1)
        unevenness = (n * ratio(sizes > 0, sizes).sum(axis=-1) - groups**2) / (n - 2)
        return groups - 1, unevenness, (groups - 1) * (n - groups) / (n - 1) - unevenness

    bin_freedom, bin_uneven, bin_even = margin(counts.by_bin)
    class_freedom, class_uneven, class_even = margin(counts.by_class)
    mean = bin_freedom * class_freedom * n / (n - 1)
    variance = 2 * n / (n - 3) * bin_even * class_even + n**2 / (n - 1) * bin_uneven * class_uneven
    # With a row per bin, every shuffle scores the same.
    varies = (variance > 1e-9 * mean) & (mean > 0) & (counts.total >= 4)
    rate = np.where(varies, ratio(mean, variance), 1.0)
    return np.where(varies, gammaincc(np.where(varies, mean * rate, 1), chi2(counts) * rate), 1.0)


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
    log_odds = _log_ways(possible, np.ceil(size), members.round(), rows.round())
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    tail = (odds * (possible >= seen.round())).sum(axis=1) / odds.sum(axis=1)
    rivals = ((counts.by_bin > 0) & (counts.by_bin <= size)).sum(axis=1)
    rest = cells.copy()
    rest[table, where] = 0
    floor: Floats = np.minimum(tail * rivals, 1) * _gamma_tail(Counts(rest))
    return floor


def q_value(p: Floats) -> Floats:
    """P-values adjusted for their number (Benjamini-Hochberg). NaN stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
