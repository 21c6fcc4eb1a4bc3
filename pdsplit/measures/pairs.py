"""What two features say about each other, and what they say about the target only together."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import chndtr, entr, gammaln, kl_div, xlogy

from pdsplit.arrays import Codes, Floats, Mask, ratio
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, info_gain

# Merging bins bends additive effects a little, and enough rows would prove any bend. So a
# pair must beat chance plus this share of its own gain.
_BENDING = 0.03
_FITTING_ROUNDS = 200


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

    This is the first Charlier term around a Poisson count. Unlike the exact sum in `chance`,
    it is quick enough for millions of cells.
    """
    grid, divergence, slope = _poisson_tables()
    place = ((np.log(np.maximum(mean, 1e-300)) - grid[0]) / (grid[1] - grid[0])).clip(
        0, len(grid) - 1.001
    )
    below = place.astype(int)
    at_mean = (
        table[below] + (place - below) * np.diff(table)[below] for table in (divergence, slope)
    )
    found: Floats = (next(at_mean) - (1 - dispersion) * next(at_mean)) * (mean > 0)
    return found


def redundancy(cells: Floats, down: Codes, across: Codes) -> Floats:
    """Linfoot's correlation beyond chance, over its maximum, for a grid of pair tables.

    `down` and `across` are the features' numbers of slots, the last of each being missing.
    """
    tops, lefts = down.cumsum() - down, across.cumsum() - across
    cells = cells.copy()
    last_rows, last_columns = tops + down - 1, lefts + across - 1

    def by_pair(values: Floats) -> Floats:
        return np.add.reduceat(np.add.reduceat(values, lefts, axis=1), tops)

    # Gaps that the two share are no redundancy, so those beyond what independent gaps would
    # give are left out. Leaving out all of them would make independent gaps look related.
    both_missing = np.ix_(last_rows, last_columns)
    shared_gaps, cells[both_missing] = cells[both_missing], 0
    only_first = np.add.reduceat(cells[last_rows], lefts, axis=1)
    only_second = np.add.reduceat(cells[:, last_columns], tops)
    neither = np.maximum(by_pair(cells) - only_first - only_second, 1e-9)
    cells[both_missing] = np.minimum(shared_gaps, only_first * only_second / neither)

    by_row, by_column = np.add.reduceat(cells, lefts, axis=1), np.add.reduceat(cells, tops)
    rows = np.add.reduceat(by_row, tops)
    row_shares = ratio(by_row, rows.repeat(down, axis=0))
    column_shares = ratio(by_column, rows.repeat(across, axis=1))
    first, second = (
        np.add.reduceat(entr(row_shares), tops),
        np.add.reduceat(entr(column_shares), lefts, axis=1),
    )
    together = ratio(by_pair(entr(cells)) + xlogy(rows, rows), rows)

    column_shares = column_shares.repeat(down, axis=0)
    mean = by_row.repeat(across, axis=1) * column_shares
    dispersion = (1 - row_shares).repeat(across, axis=1) * (1 - column_shares)
    luck = ratio(by_pair(chance_divergence(mean, dispersion)), rows)
    # The most is what the coarser feature would score with a copy of itself.
    freedom = (
        np.add.reduceat(by_row > 0, tops, dtype=int) - 1,
        np.add.reduceat(by_column > 0, lefts, axis=1, dtype=int) - 1,
    )
    own_luck = luck * ratio(np.minimum(*freedom).clip(0), np.maximum(*freedom).clip(0))
    net, most = first + second - together - luck, np.minimum(first, second) - own_luck
    # The square root would blow up chance's own scatter, so within that the answer is 0.
    real = (net > 2 * np.sqrt(ratio(luck.clip(0), rows))) | (net > most - 1e-9)
    real &= most > 1e-9
    strength = np.sqrt(ratio(*(-np.expm1(-2 * np.where(real, nats, 0)) for nats in (net, most))))
    only_gaps = (first + second < 1e-12) & (shared_gaps > 0) & (rows > 0)
    return np.where(only_gaps, 1.0, strength.round(12).clip(max=1))


class Synergy(NamedTuple):
    """For each pair: its gain in bits, the part that needs both, and that part's p-value."""

    gain: Floats
    synergy: Floats
    p_value: Floats


def synergy(cells: Floats, squares: Floats | None = None) -> Synergy:
    """How far tables [pair, a, b, class] are from effects that add on the log-odds scale."""
    pairs, down, across, classes = cells.shape
    flat = (pairs, down * across, classes)
    counts = Counts(
        cells.reshape(flat), None if squares is None else squares.reshape(flat)
    ).effective
    # Pairs go last in memory, where NumPy's loops are quick.
    seen = np.ascontiguousarray(np.moveaxis(counts.cells.reshape(cells.shape), 0, -1))
    fitted = _additive_fit(seen)
    excess = kl_div(seen, fitted).sum(axis=(0, 1, 2))

    sizes = seen.sum(axis=2, keepdims=True)
    occupied = sizes[:, :, 0] > 0
    others = np.maximum((counts.by_class > 0).sum(axis=-1) - 1, 0)
    freedom = (occupied.sum(axis=(0, 1)) - _additive_rank(occupied)) * others
    of_all_cells = chance_divergence(fitted, 1 - ratio(fitted, sizes)).sum(axis=(0, 1, 2))
    # Cells of a few rows scatter more than chi-squared says.
    scale = np.maximum(
        ratio(2 * of_all_cells * (others > 0), occupied.sum(axis=(0, 1)) * others), 1
    )
    gain = info_gain(counts)
    allowed = _BENDING * gain * LN2 * counts.total
    net = np.where(freedom > 0, excess - scale * freedom / 2 - allowed, 0).clip(0)
    p_value = np.ones(pairs)
    some = net > 0
    p_value[some] = 1 - chndtr(2 * excess[some] / scale[some], freedom[some], 2 * allowed[some])
    return Synergy(gain, ratio(net, counts.total * LN2), p_value.clip(0))


def _additive_fit(seen: Floats) -> Floats:
    """The table [a, b, class, pair] with the same two-way margins and no more structure."""
    fitted = np.ones_like(seen)
    active = np.arange(seen.shape[-1])
    margins = {axis: seen.sum(axis=axis, keepdims=True) for axis in (2, 1, 0)}
    table = fitted.copy()
    for _ in range(_FITTING_ROUNDS // 4):
        for _ in range(4):  # iterative proportional fitting
            for axis, margin in margins.items():
                table *= ratio(margin, table.sum(axis=axis, keepdims=True))
        fitted[..., active] = table
        moving = (
            ratio((table.sum(axis=2, keepdims=True) - margins[2]) ** 2, margins[2]).sum(
                axis=(0, 1, 2)
            )
            > 1e-4
        )
        if not moving.any():
            break
        active, table = active[moving], table.compress(moving, axis=-1)
        margins = {axis: margin.compress(moving, axis=-1) for axis, margin in margins.items()}
    return fitted


def _additive_rank(occupied: Mask) -> Codes:
    """The main effects that the occupied cells [a, b, pair] can tell apart."""
    linked = np.moveaxis(occupied, -1, 0).astype(np.float32)
    # Two bins of `a` are in one group if a chain of occupied cells joins them.
    joined = linked @ linked.swapaxes(1, 2) > 0
    for _ in range(len(occupied).bit_length()):
        joined = joined.astype(np.float32) @ joined.astype(np.float32) > 0
    groups = ratio(joined.any(axis=2), joined.sum(axis=2)).sum(axis=1).round().astype(int)
    rank: Codes = occupied.any(axis=1).sum(axis=0) + occupied.any(axis=0).sum(axis=0) - groups
    return rank


def agreement(before: Counts, after: Counts) -> Floats:
    """A z-score for how far `after` follows the pattern of `before`. Negative is the opposite."""
    before, after = before.effective, after.effective
    pattern = ratio(
        before.rates - before.class_shares[..., None, :], before.class_shares[..., None, :]
    )
    pattern *= (before.by_bin / (before.by_bin + 20))[..., None]  # a few rows make no pattern
    for axis, shares in ((-2, after.bin_shares[..., None]), (-1, after.class_shares[..., None, :])):
        pattern = pattern - (pattern * shares).sum(axis=axis, keepdims=True)
    expected = after.by_bin[..., None] * after.class_shares[..., None, :]
    spread = np.sqrt((pattern**2 * expected).sum(axis=(-2, -1)))
    return np.where(spread > 1e-9, ratio((pattern * after.cells).sum(axis=(-2, -1)), spread), 0.0)
