"""A number column's summary: where its rows lie. Summaries of batches add up exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Floats, Mask

EXACT_VALUES = 4096
BLOCK = 1 << 18  # rows worked on at once: in cache, yet long enough for threads not to queue
_CELL_BITS = 14
_OCTAVES = 24  # magnitudes this many doublings below the largest share the cell around zero
_MANTISSA = 52


@dataclass(slots=True)
class Spread:
    """Ordered cells, each with inclusive bounds and its number of rows.

    Up to 4,096 distinct values each have a cell. Past that, the cells are a histogram of the
    floats' leading bits, as fine as the column's range allows. Either way the result depends
    on the values alone, never on their order or batching.
    """

    low: Floats
    high: Floats
    rows: Floats

    @property
    def exact(self) -> bool:
        """Whether this lists every distinct value."""
        return self.low is self.high

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, cells: slice | Mask) -> "Spread":
        low = self.low[cells]
        return Spread(low, low if self.exact else self.high[cells], self.rows[cells])

    def __add__(self, other: "Spread") -> "Spread":
        both = _joined([self, other])
        if both.exact:
            return spread_of(both.low, both.rows)
        # Grids nest, so any point of a cell stands for it. The highest value fixes the grid.
        highest = both.high[np.isfinite(both.high)].max()
        return _histogram(np.append(both.low, highest), np.append(both.rows, 0))

    def refined(self, cells: Sequence[int], parts: Sequence["Spread"]) -> "Spread":
        """Replace some cells, given in order, by the summaries of their own rows."""
        pieces, start = [], 0
        for cell, part in zip(cells, parts, strict=True):
            pieces += [self[start:cell], part]
            start = cell + 1
        return _joined([*pieces, self[start:]])


def spread_of(numbers: Floats, repeats: Floats | None = None) -> Spread:
    """Summarise numbers, each standing for `repeats` rows. NaN is left out."""
    if len(numbers) <= 2 * EXACT_VALUES and repeats is None:
        values, rows = _sorted_values(numbers)
    elif _plainly_many(numbers):
        return _histogram(numbers, repeats)
    else:
        values, rows = _hashed_values(numbers, repeats)
    return Spread(values, values, rows) if len(values) <= EXACT_VALUES else _histogram(values, rows)


def _sorted_values(numbers: Floats) -> tuple[Floats, Floats]:
    ordered = numbers.astype(float)
    ordered.sort()
    if len(ordered) and ordered[-1] != ordered[-1]:
        ordered = ordered[: ordered.searchsorted(np.nan)]
    changes = ordered[1:] != ordered[:-1]
    if np.count_nonzero(changes) == len(changes):
        return ordered, np.ones(len(ordered))
    bounds = np.concatenate(([0], changes.nonzero()[0] + 1, [len(ordered)]))
    return ordered[bounds[:-1]], (bounds[1:] - bounds[:-1]).astype(float)


def _hashed_values(numbers: Floats, repeats: Floats | None) -> tuple[Floats, Floats]:
    codes, values = pd.factorize(numbers)
    codes += 1  # NaN was -1
    rows = np.bincount(codes, repeats)[1:].astype(float)
    order = values.argsort()
    return values[order].astype(float), rows[order]


def _plainly_many(numbers: Floats) -> bool:
    """Whether a sample already has too many values, which saves hashing every row."""
    if len(_sorted_values(numbers[:: max(len(numbers) // 5000, 1)])[0]) > EXACT_VALUES:
        return True
    return len(pd.unique(numbers[:: max(len(numbers) // 60_000, 1)])) > EXACT_VALUES + 1


def _histogram(numbers: Floats, repeats: Floats | None) -> Spread:
    least, most = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if np.isinf(least) or np.isinf(most):
        below, finite, above = (
            (numbers[part], None if repeats is None else repeats[part])
            for part in (numbers == -np.inf, np.isfinite(numbers), numbers == np.inf)
        )
        return _joined([spread_of(*below), _histogram(*finite), spread_of(*above)])

    grid = Grid(least, most)
    rows = np.zeros(grid.length)
    for start in range(0, len(numbers), BLOCK):
        block = slice(start, start + BLOCK)
        weights = None if repeats is None else repeats[block]
        rows += np.bincount(grid.cells(numbers[block]), weights, minlength=grid.length)
    return grid.spread(rows)


class Grid:
    """Cells made of a float's leading bits, which keep its order and suit heavy tails."""

    def __init__(self, least: float, most: float) -> None:
        self.least, self.most = least, most
        nearest = 0.0 if least <= 0 <= most else min(abs(least), abs(most))
        bottom, top = np.array([nearest, max(abs(least), abs(most))]).view(np.int64).tolist()
        bottom = max(bottom, ((top >> _MANTISSA) - _OCTAVES) << _MANTISSA)
        self.shift = max((top - bottom).bit_length() - _CELL_BITS, 0)
        self.first = bottom >> self.shift
        self.nan = (top >> self.shift) + 1
        side = self.nan - self.first + 1
        self.zero = side if least < 0 else 0  # negative numbers mirror the cells below this
        self.length = self.zero + side

    def cells(self, numbers: Floats) -> Codes:
        """Each number's cell. The outermost are for NaN."""
        numbers = numbers.astype(float, copy=False)
        cells = np.abs(numbers).view(np.int64)
        cells >>= self.shift
        cells.clip(self.first, self.nan, out=cells)
        cells -= self.first
        if self.zero:
            cells ^= numbers.view(np.int64) >> 63
            cells += self.zero
        return cells

    def spread(self, rows: Floats) -> Spread:
        """The summary that has so many rows in each cell."""
        rows[-1] = 0  # NaN
        if self.zero:
            rows[self.zero] += rows[self.zero - 1]  # -0.0 belongs with 0.0
            rows[[0, self.zero - 1]] = 0
        occupied = (rows > 0).nonzero()[0]
        signed = occupied - self.zero
        bits = (np.maximum(signed, ~signed) + self.first) << self.shift
        inner, outer = bits.view(float), (bits + ((1 << self.shift) - 1)).view(float)
        low = np.where(signed > 0, inner, -outer)
        high = np.where(signed < 0, -inner, outer)
        low[0], high[-1] = self.least, self.most
        return Spread(low, high, rows[occupied])


def _joined(parts: Sequence[Spread]) -> Spread:
    low = np.concatenate([part.low for part in parts])
    exact = all(part.exact for part in parts)
    high = low if exact else np.concatenate([part.high for part in parts])
    return Spread(low, high, np.concatenate([part.rows for part in parts]))
