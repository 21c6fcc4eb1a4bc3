"""What two features say about each other, for a whole grid of pair tables at once."""

from typing import Any

import numpy as np
from scipy.special import entr, xlogy

from pdsplit._utils.arrays import Codes, Floats, Mask, ratio
from pdsplit.measures.chance import chance_divergence


class _Grid:
    """Sums over pair tables laid side by side, of `down` rows and `across` columns each."""

    def __init__(self, down: Codes, across: Codes) -> None:
        self.tops, self.lefts = down.cumsum() - down, across.cumsum() - across
        self.down, self.across = down, across

    def sum_down(self, values: Floats | Mask) -> Floats:
        return np.add.reduceat(values, self.tops, dtype=float)

    def sum_across(self, values: Floats | Mask) -> Floats:
        return np.add.reduceat(values, self.lefts, axis=1, dtype=float)

    def sum(self, values: Floats) -> Floats:
        return self.sum_down(self.sum_across(values))


def redundancy(cells: Floats, down: Codes, across: Codes, gaps: tuple[Mask, Mask]) -> Floats:
    """Linfoot's correlation beyond chance, over its maximum.

    `down` and `across` are the features' numbers of bins. `gaps` marks, along each side,
    the bins that stand for no value.
    """
    grid = _Grid(down, across)
    cells, overlap = _where_both_have_values(cells, gaps, grid)
    by_row, by_column = grid.sum_across(cells), grid.sum_down(cells)
    rows = grid.sum_down(by_row)
    row_shares = ratio(by_row, rows.repeat(down, axis=0))
    column_shares = ratio(by_column, rows.repeat(across, axis=1))
    first, second = grid.sum_down(entr(row_shares)), grid.sum_across(entr(column_shares))
    together = ratio(grid.sum(entr(cells)) + xlogy(rows, rows), rows)

    column_shares = column_shares.repeat(down, axis=0)
    mean = by_row.repeat(across, axis=1) * column_shares
    dispersion = (1 - row_shares).repeat(across, axis=1) * (1 - column_shares)
    by_chance = ratio(grid.sum(chance_divergence(mean, dispersion)), rows)
    freedom = grid.sum_down(by_row > 0) - 1, grid.sum_across(by_column > 0) - 1
    return _strength((first, second), together, by_chance, rows, freedom, overlap)


def sparse_redundancy(table: Any, gaps: tuple[Mask, Mask]) -> float:
    """The same for one SciPy sparse table, in time that goes by its filled cells."""
    down, across, cells = table.row, table.col, table.data
    filled, overlap = (~gaps[0][down], ~gaps[1][across]), np.full((), np.nan)
    if not (filled[0].all() or filled[1].all()):
        both = cells * (filled[0] & filled[1])
        cells, overlap = both, ratio(both.sum(), min(cells @ filled[0], cells @ filled[1]))
    rows = cells.sum()
    sides = [ratio(np.bincount(side, cells), rows) for side in (down, across)]
    # Levels of about one size give the same by chance, so each size is worked out once.
    (a, times_a), (b, times_b) = map(_distinct_shares, sides)
    a = a[:, None]
    by_chance = ratio(times_a @ chance_divergence(rows * a * b, (1 - a) * (1 - b)) @ times_b, rows)
    first, second = (entr(side).sum() for side in sides)
    freedom = times_a.sum() - 1, times_b.sum() - 1
    together = entr(ratio(cells, rows)).sum()
    return float(_strength((first, second), together, by_chance, rows, freedom, overlap))


def _distinct_shares(shares: Floats) -> tuple[Floats, Codes]:
    logs, times = np.unique(np.log(shares[shares > 0]).round(2), return_counts=True)
    return np.exp(logs), times


def _strength(
    entropies: tuple[Floats, Floats],
    together: Floats,
    by_chance: Floats,
    rows: Floats,
    freedom: tuple[Floats, Floats],
    overlap: Any,
) -> Floats:
    first, second = entropies
    # The most is what the coarser feature would score with a copy of itself.
    own_chance = by_chance * ratio(np.minimum(*freedom).clip(0), np.maximum(*freedom).clip(0))
    net, most = first + second - together - by_chance, np.minimum(first, second) - own_chance
    # The square root would blow up chance's own scatter, so within that the answer is 0.
    real = (net > 2 * np.sqrt(ratio(by_chance.clip(0), rows))) | (net > most - 1e-9)
    real &= most > 1e-9
    strength = np.sqrt(ratio(*(-np.expm1(-2 * np.where(real, nats, 0)) for nats in (net, most))))
    only_gaps = (first + second < 1e-12) & (overlap > 1 - 1e-9)
    return np.where(only_gaps, 1.0, (strength * np.sqrt(np.fmin(overlap, 1))).round(12).clip(max=1))


def _where_both_have_values(
    cells: Floats, gaps: tuple[Mask, Mask], grid: _Grid
) -> tuple[Floats, Floats]:
    """The tables without gaps, where both features have some; and how far their values overlap.

    Columns from one form share their gaps, or take turns in them, whatever their values are.
    """
    down, across = gaps[0][:, None], gaps[1]
    rows, first, second = grid.sum(cells), grid.sum(cells * ~down), grid.sum(cells * ~across)
    both_have_gaps = (first < rows * (1 - 1e-9)) & (second < rows * (1 - 1e-9))
    dropped = both_have_gaps.repeat(grid.down, axis=0).repeat(grid.across, axis=1) & (down | across)
    cells = cells * ~dropped
    overlap = ratio(grid.sum(cells), np.minimum(first, second))
    return cells, np.where(both_have_gaps, overlap, np.nan)
