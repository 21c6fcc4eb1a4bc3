"""Where the rows of number columns lie. Histograms of batches add up exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import BLOCK, Codes, Floats, Mask, count_cells, places_in_runs, slices
from pdsplit.binning.assign import in_precision
from pdsplit.binning.grid import Grid

EXACT_VALUES = 4096
_FEW_COLUMNS = 100  # that are quicker to search one by one


@dataclass(slots=True)
class Histogram:
    """Ordered buckets, each with inclusive bounds and its number of rows.

    Up to 4,096 distinct values each have a bucket. Past that, the buckets are those of a `Grid`,
    as fine as the column's range allows. Either way the result depends on the values alone,
    never on their order or batching.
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

    def __getitem__(self, buckets: slice | Mask) -> "Histogram":
        low = self.low[buckets]
        return Histogram(low, low if self.exact else self.high[buckets], self.rows[buckets])

    def __add__(self, other: "Histogram") -> "Histogram":
        both = _joined([self, other])
        if both.exact:
            return histogram_of(both.low, both.rows)
        # Grids nest, so any point of a bucket stands for it. The highest value fixes the grid.
        highest = both.high[np.isfinite(both.high)].max()
        return _by_leading_bits(np.append(both.low, highest), np.append(both.rows, 0))

    def refined(self, buckets: Sequence[int], parts: Sequence["Histogram"]) -> "Histogram":
        """Replace some buckets, given in order, by the summaries of their own rows."""
        pieces, start = [], 0
        for bucket, part in zip(buckets, parts, strict=True):
            pieces += [self[start:bucket], part]
            start = bucket + 1
        return _joined([*pieces, self[start:]])


@dataclass(slots=True)
class Histograms:
    """The histograms of a stack of columns, end to end.

    Column c has the buckets from `starts[c]` up to `starts[c + 1]`. `below` has the rows under
    each bucket, counted on through the whole stack, so that one search serves every column.
    """

    low: Floats
    high: Floats
    below: Floats
    starts: Codes
    exact: Mask

    @classmethod
    def of(cls, columns: Sequence[Histogram]) -> "Histograms":
        """A stack of these."""
        whole, exact = _joined(columns), np.array([column.exact for column in columns])
        starts, below = np.cumsum([0, *map(len, columns)]), np.zeros(len(whole) + 1)
        whole.rows.cumsum(out=below[1:])
        return cls(whole.low, whole.high, below, starts, exact)

    def __len__(self) -> int:
        return len(self.exact)

    def __getitem__(self, column: int) -> Histogram:
        start, stop = self.starts.item(column), self.starts.item(column + 1)
        low, rows = self.low[start:stop], self.below[start + 1 : stop + 1] - self.below[start:stop]
        return Histogram(low, low if self.exact[column] else self.high[start:stop], rows)

    def __add__(self, other: "Histograms") -> "Histograms":
        return Histograms.of([self[column] + other[column] for column in range(len(self))])

    def of_columns(self, columns: Codes) -> "Histograms":
        """A stack of some of the columns."""
        lengths = self.buckets[columns]
        run, place = places_in_runs(lengths)
        taken = self.starts[columns][run] + place
        low = self.low[taken]
        high = low if self.high is self.low else self.high[taken]
        below = np.append(0, (self.below[taken + 1] - self.below[taken]).cumsum())
        return Histograms(low, high, below, np.append(0, lengths.cumsum()), self.exact[columns])

    def replaced(self, columns: Mapping[int, Histogram]) -> "Histograms":
        """The stack with other histograms for some of its columns."""
        if not columns:
            return self
        return Histograms.of(
            [columns[at] if at in columns else self[at] for at in range(len(self))]
        )

    @property
    def buckets(self) -> Codes:
        """How many buckets each column has."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def totals(self) -> Floats:
        """How many rows each column has."""
        return self.below[self.starts[1:]] - self.below[self.starts[:-1]]

    @property
    def ends(self) -> Floats:
        """The columns' lowest values, and their highest. An empty column has NaN."""
        ends, filled = np.full((2, len(self)), np.nan), self.buckets > 0
        ends[:, filled] = self.low[self.starts[:-1][filled]], self.high[self.starts[1:][filled] - 1]
        return ends

    @property
    def doubles(self) -> Mask:
        """Whether each column has values that no float32 holds. Its ends mostly settle that."""
        ends = self.ends
        found = (in_precision(ends, np.float32) != ends).any(axis=0)
        rest = self.of_columns(np.flatnonzero(~found))
        wider = np.flatnonzero(in_precision(rest.low, np.float32) != rest.low)
        found[~found] = np.diff(wider.searchsorted(rest.starts)) > 0
        return found

    def first_reaching(self, points: Floats) -> Codes:
        """For points [column, any], the column's first bucket that is not wholly below each."""
        if len(points) < _FEW_COLUMNS:
            spans = zip(pairwise(self.starts.tolist()), points, strict=True)
            return np.array(
                [low + self.high[low:end].searchsorted(own) for (low, end), own in spans]
            )
        found, stop = self.starts[:-1, None] + np.zeros(points.shape, int), self.starts[1:, None]
        for power in reversed(range(int(self.buckets.max()).bit_length())):  # a binary search
            further = np.minimum(found + (1 << power), stop)
            found = np.where(self.high.take(further - 1) >= points, found, further)
        return found


def histograms_of(stack: Floats, repeats: Floats | None) -> Histograms:
    """Summarise each row of a stack. Short ones are sorted together."""
    if stack.shape[1] <= EXACT_VALUES and repeats is None:
        return _by_sorting(stack)
    return Histograms.of([histogram_of(numbers, repeats) for numbers in stack])


def histogram_of(numbers: Floats, repeats: Floats | None = None) -> Histogram:
    """Summarise numbers, each standing for `repeats` rows. NaN is left out."""
    if len(numbers) <= 2 * EXACT_VALUES and repeats is None:
        listed = _by_sorting(numbers[None])[0]
    elif _plainly_many(numbers):
        return _by_leading_bits(numbers, repeats)
    else:
        listed = _by_hashing(numbers, repeats)
    return listed if len(listed) <= EXACT_VALUES else _by_leading_bits(listed.low, listed.rows)


def _by_sorting(stack: Floats) -> Histograms:
    ordered = np.sort(stack, axis=1).astype(float, copy=False)
    values, first_rows = ordered.ravel(), np.arange(len(stack) + 1) * stack.shape[1]
    if np.isnan(ordered[:, -1:]).any():
        filled = ordered == ordered
        values, first_rows = ordered[filled], np.append(0, filled.sum(axis=1).cumsum())
    new = np.empty(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=new[1:-1])
    new[first_rows] = True
    exact = np.ones(len(stack), bool)
    if new.all():
        return Histograms(values, values, np.arange(len(new), dtype=float), first_rows, exact)
    below = new.nonzero()[0]
    values = values.take(below[:-1])
    return Histograms(values, values, below.astype(float), below.searchsorted(first_rows), exact)


def _by_hashing(numbers: Floats, repeats: Floats | None) -> Histogram:
    if repeats is None and (counted := _by_counting(numbers)):
        return counted
    codes, values = pd.factorize(numbers)
    codes += 1  # NaN was -1
    rows = np.bincount(codes, repeats)[1:].astype(float)
    order = values.argsort()
    values = values[order].astype(float)
    return Histogram(values, values, rows[order])


@np.errstate(invalid="ignore")
def _by_counting(numbers: Floats) -> Histogram | None:
    """The quick way for whole numbers from 0 to 254, such as counts and flags."""
    rows = np.zeros(256)
    for part in slices(len(numbers), 4 * BLOCK):
        block = np.fmin(numbers[part], 255)  # NaN too
        if not ((small := block.astype(np.uint8)) == block).all():
            return None
        rows += count_cells(small, 256, None)
    if rows[255] and np.fmax.reduce(numbers) >= 255:
        return None
    values = np.flatnonzero(rows[:255]).astype(float)
    return Histogram(values, values, rows[:255][rows[:255] > 0])


def _plainly_many(numbers: Floats) -> bool:
    """Whether a sample already has too many values, which saves hashing every row."""
    for size in (5000, 20_000, 80_000):
        values = len(_by_sorting(numbers[None, :: max(len(numbers) // size, 1)]).low)
        if not size / 50 < values <= EXACT_VALUES:
            break
    return values > EXACT_VALUES


def _by_leading_bits(numbers: Floats, repeats: Floats | None) -> Histogram:
    least, most = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if np.isinf(least) or np.isinf(most):
        below, finite, above = (
            (numbers[part], None if repeats is None else repeats[part])
            for part in (numbers == -np.inf, np.isfinite(numbers), numbers == np.inf)
        )
        return _joined([histogram_of(*below), _by_leading_bits(*finite), histogram_of(*above)])

    grid = Grid(least, most)
    rows = np.zeros(grid.length)
    for block in slices(len(numbers), BLOCK):
        weights = None if repeats is None else repeats[block]
        rows += count_cells(grid.buckets(numbers[block]), grid.length, weights)
    return Histogram(*grid.occupied(rows))


def _joined(parts: Sequence[Histogram]) -> Histogram:
    if len(parts) == 1:
        return parts[0]
    low = np.concatenate([part.low for part in parts])
    exact = all(part.exact for part in parts)
    high = low if exact else np.concatenate([part.high for part in parts])
    return Histogram(low, high, np.concatenate([part.rows for part in parts]))
