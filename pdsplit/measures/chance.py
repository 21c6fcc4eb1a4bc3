"""What a table would score if the target were shuffled. Nothing here is random."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln, kl_div, xlogy

from pdsplit._utils.arrays import Floats, ratio, slices
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, entropy, info_gain

ALPHA = 0.05
_WINDOW = np.arange(-20.0, 21.0)
_CHUNK = 20_000  # (bin size, class size) pairs summed at once


def chance_gain(counts: Counts) -> Floats:
    """The information gain that shuffling the target gives on average."""
    expected = _expected_gain(counts.effective)
    if counts.squares is None:
        return expected
    # Chance explains the same part of the weighted gain as of the effective table's.
    effective_gain = info_gain(counts.effective)
    return np.where(effective_gain > 0, info_gain(counts) * ratio(expected, effective_gain), 0.0)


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
    log_odds = log_ways(cell, size[..., None], members[..., None], rows[..., None])
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    terms = kl_div(np.maximum(cell, 0), np.maximum(mean, 1e-300)[..., None])
    return ratio((odds * terms).sum(axis=-1), odds.sum(axis=-1))


def log_ways(cell: Floats, size: Floats, members: Floats, rows: Floats) -> Floats:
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

    return (at_mean(divergence) - (1 - dispersion) * at_mean(slope)) * (mean > 0)


def q_value(p: Floats) -> Floats:
    """P-values adjusted for their number (Benjamini-Hochberg). NaN stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def net_share(counts: Counts) -> Floats:
    """The share of the target's entropy that a whole table explains beyond chance."""
    net = np.maximum(info_gain(counts) - chance_gain(counts), 0)
    return ratio(net, entropy(counts.class_shares))
