"""Everything that is ever asked of the columns of one batch."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Floats, Values
from pdsplit.binning.assign import in_precision
from pdsplit.binning.bins import Bins, assign_later
from pdsplit.binning.histogram import Histogram, Histograms, histogram_of, histograms_of
from pdsplit.binning.levels import Levels
from pdsplit.binning.ranges import Ranges, RangeStack
from pdsplit.counting.rows import Rows
from pdsplit.counting.values import ValueCounts, ValueSample, count_values
from pdsplit.measures.sums import Sums
from pdsplit.reading.calendar import PARTS, parts_of
from pdsplit.reading.cells import distinct
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.points import Points, points_of, stack_of
from pdsplit.reading.scales import Scale
from pdsplit.reading.time_scales import DateScale


def values(columns: list[Values], rows: Rows) -> ValueCounts | ValueSample:
    """One column's distinct texts, with their sums."""
    return count_values(*distinct(rows.select(columns[0])), rows)


def levels(uncut: Levels, columns: list[Values], rows: Rows) -> ValueCounts | ValueSample:
    """The same for the texts that some bins read a column as, such as a date's weekday."""
    return count_values(*uncut.distinct(rows.select(columns[0])), rows)


def calendar_sums(scale: DateScale, columns: list[Values], rows: Rows) -> list[Sums]:
    """One column's sums by each part of its dates."""
    places = parts_of(points_of(rows.select(columns[0]), scale).numbers, scale, PARTS)
    return [
        rows.tabulate(own, len(names) + 1)
        for own, names in zip(places, PARTS.values(), strict=True)
    ]


def integers_at(points: Sequence[float], columns: list[Values], rows: Rows) -> tuple[int, ...]:
    """One column's integers that round to some points."""
    values = rows.select(columns[0])
    rounded = points_of(values, NumberScale()).numbers
    return tuple(map(int, pd.unique(values[np.isin(rounded, points)])))


def words(scale: Scale, columns: list[Values], rows: Rows) -> ValueCounts | ValueSample:
    """One column's texts that cannot be read on a scale, with their sums."""
    points = points_of(rows.select(columns[0]), scale)
    word = np.full(len(points.numbers), -1) if points.word is None else points.word
    return count_values(word, points.words, rows)


def histograms(uncut: Ranges, columns: list[Values], rows: Rows) -> Histograms:
    """Where each column's rows lie, apart from its special values."""
    return histograms_of(_ordinary(uncut, columns, rows), rows.repeats)


def windows(
    uncut: Ranges, bounds: Sequence[tuple[float, float]], columns: list[Values], rows: Rows
) -> list[Histogram]:
    """A closer look at one column's rows within each pair of inclusive bounds."""
    numbers, repeats = _ordinary(uncut, columns, rows)[0].astype(float, copy=False), rows.repeats
    insides = ((numbers >= low) & (numbers <= high) for low, high in bounds)
    return [
        histogram_of(numbers.compress(inside), None if repeats is None else repeats[inside])
        for inside in insides
    ]


def range_sums(bins: RangeStack, columns: list[Values], rows: Rows) -> list[Any]:
    """The stack of the columns' sums, the bin for unseen words included, and their checksums."""
    stack, texts = _points(bins.scale, columns, rows)
    sums = rows.tabulate(bins.assign(stack, texts), int(bins.missing.max()) + 2)
    checksums = np.add.reduce(stack.view(f"u{stack.itemsize}"), axis=1, dtype=np.uint64)
    checksums[list(texts)] = 0  # those may have been counted by value
    return [sums, checksums]


def level_sums(bins: Levels, columns: list[Values], rows: Rows) -> Sums:
    """One column's sums, the bin for unseen levels included."""
    return rows.tabulate(bins.assign(rows.select(columns[0])), bins.missing + 2)


def later_sums(name: Hashable, bins: Bins, columns: list[Values], rows: Rows) -> Sums:
    """One column's sums in bins that were made on other rows, the bin for the unseen included."""
    return rows.tabulate(assign_later(name, bins, rows.select(columns[0])).codes, bins.missing + 2)


def _points(scale: Scale, columns: list[Values], rows: Rows) -> tuple[Floats, dict[int, Points]]:
    return stack_of(columns if rows.kept is None else list(map(rows.select, columns)), scale)


def _ordinary(uncut: Ranges, columns: list[Values], rows: Rows) -> Floats:
    stack, _ = _points(uncut.scale, columns, rows)
    if not uncut.specials:
        return stack
    special = np.isin(stack, in_precision(np.array(uncut.specials), stack.dtype.type))
    return np.where(special, np.nan, stack)
