"""Edges chosen without looking at the target: equal rows, or equal widths."""

import heapq
import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from pdsplit.arrays import Floats
from pdsplit.binning.assign import in_precision
from pdsplit.binning.spread import Spread

# Given (low, high, near): the roundest point above `low` and not above `high`.
Rounder = Callable[[float, float, float], float]

DEFAULT_BINS = 10
_ROWS_PER_BIN = 20
_SLACK = 1 / 20  # of a bin, that an edge may move to become rounder


def default_bins(spread: Spread) -> int:
    """Ten bins, or fewer for a column of many values and few rows."""
    if not DEFAULT_BINS < len(spread) < DEFAULT_BINS * _ROWS_PER_BIN:
        return DEFAULT_BINS
    return min(max(int(spread.rows.sum()) // _ROWS_PER_BIN, 2), DEFAULT_BINS)


def shortest_decimal(low: float, high: float, near: float) -> float:
    """The number in (low, high] with the fewest digits; of several, the nearest to `near`.

    >>> shortest_decimal(0.291, 0.312, 0.295), shortest_decimal(1210, 1480, 1390)
    (0.3, 1400)
    """
    width = high - low
    if not 1e-307 < width < 1e307:
        return _beside_infinity(low, high) if width == math.inf else high
    # A step above the interval's width has at most one multiple inside, and the next has some.
    digits, centre = -math.floor(math.log10(width)), low + width / 2
    if low < (edge := round(centre, digits - 1)) <= high:
        return edge + 0  # never -0.0
    # A gap of 0.1 can measure 0.0999..., with the coarser multiple at its very end.
    if width * 10.0**digits > 9.9 and round(high, digits - 1) == high:
        return high + 0
    for point in (near, centre, high):
        if low < (edge := round(point, digits)) <= high:
            return edge + 0
    return high


def _beside_infinity(low: float, high: float) -> float:
    if low < 0 <= high:
        return 0.0
    if high < math.inf:
        return high
    above = min(2 * low + 1, float(np.finfo(float).max))
    return shortest_decimal(low, above, low) if above > low else high


def edges_before(spread: Spread, cells: list[int], rounder: Rounder) -> list[float]:
    """Round edges in the gaps just below the given cells."""
    gaps = ((spread.high.item(cell - 1), spread.low.item(cell)) for cell in cells)
    return [rounder(low, high, low / 2 + high / 2) for low, high in gaps]


def quantile_edges(spread: Spread, bins: int, rounder: Rounder) -> list[float]:
    """At most `bins` bins of about equal rows, where a value that fills a bin has its own."""
    if len(spread) <= bins:
        return edges_before(spread, list(range(1, len(spread))), rounder)
    if not (heavy := _heavy_cells(spread.rows, bins)):
        return _equal_rows(spread, bins, rounder)
    runs = _runs(spread.rows, heavy, bins)
    edges = edges_before(spread, [start for start, _, _ in runs[1:]], rounder)
    for start, stop, parts in runs:
        if parts > 1:
            edges += _equal_rows(spread[start:stop], parts, rounder)
    return sorted(edges)


def _equal_rows(spread: Spread, bins: int, rounder: Rounder) -> list[float]:
    # Gap i lies above cell i and has below[i] rows under it.
    below = np.add.accumulate(spread.rows)
    size, last = below.item(-1) / bins, len(below) - 2
    found = below.searchsorted(_windows(bins) * size).tolist()
    low, high, rows = spread.low.item, spread.high.item, below.item
    edges, taken = [], -1
    for step, (first, gap, stop) in enumerate(found, 1):
        if gap > last or (gap and rows(gap - 1) + rows(gap) >= 2 * step * size):
            gap -= 1
        if gap > taken:
            if not taken < first <= gap:
                first = taken + 1 if first <= taken else gap
            taken = stop - 1 if stop > gap else gap
            edges.append(rounder(high(first), low(taken + 1), high(gap) / 2 + low(gap + 1) / 2))
    return edges


@cache
def _windows(bins: int) -> Floats:
    """For each edge, in bins: the lowest place that it may take, its ideal, and the highest."""
    places: Floats = np.arange(1, bins)[:, None] + np.array([-_SLACK, 0, _SLACK])
    return places


def _heavy_cells(rows: Floats, bins: int) -> list[int]:
    """The cells that alone fill a bin, once heavier ones have taken theirs."""
    most = rows.item(rows.argmax())  # on short arrays, a fraction of the cost of max()
    if most * bins < len(rows) or most * bins < (left := float(rows.sum())):
        return []
    # Ties go to the lower cell, whatever the partition routine does with them.
    least = np.sort(rows)[-min(bins, len(rows))]
    candidates = (rows >= least).nonzero()[0]
    heavy: list[int] = []
    bounds = {0, len(rows)}
    for cell in candidates[(-rows[candidates]).argsort(kind="stable")][:bins].tolist():
        if rows[cell] * (bins - len(heavy)) < left:
            break
        if len(bounds | {cell, cell + 1}) - 1 <= bins:
            bounds |= {cell, cell + 1}
            heavy.append(cell)
            left -= rows[cell]
    return heavy


def _runs(rows: Floats, heavy: list[int], bins: int) -> list[tuple[int, int, int]]:
    """Cut the cells around the heavy ones, as (start, stop, bins to share)."""
    runs = list(pairwise(sorted({0, len(rows), *heavy, *(cell + 1 for cell in heavy)})))
    totals = np.add.reduceat(rows, [start for start, _ in runs]).tolist()
    parts = [1] * len(runs)
    fullest = [(-totals[run], run) for run, (start, stop) in enumerate(runs) if stop - start > 1]
    heapq.heapify(fullest)
    for _ in range(bins - len(runs)):
        _, run = heapq.heappop(fullest)
        parts[run] += 1
        if parts[run] < runs[run][1] - runs[run][0]:
            heapq.heappush(fullest, (-totals[run] / parts[run], run))
    return [(start, stop, count) for (start, stop), count in zip(runs, parts, strict=True)]


def fine_edges(
    spread: Spread, bins: int, rounder: Rounder, round_near: Callable[[Floats, Floats], Floats]
) -> list[float]:
    """Hundreds of edges at about equal rows, and on both sides of each heavy value.

    They are for a fitted method to choose from, so they need only be near their quantiles.
    """
    below = spread.rows.cumsum()
    cells = below.searchsorted(np.arange(bins) * below[-1] / bins)
    points = spread.low[cells[1:][cells[1:] > cells[:-1]]]
    points = points[np.isfinite(points)]
    edges = round_near(points, np.gradient(points) / 4).tolist() if len(points) > 1 else []
    single = spread.low == spread.high
    heavy = np.flatnonzero(single & (spread.rows * min(bins, 500) >= below[-1]) & (spread.rows > 4))
    sides = np.append(heavy, heavy + 1)
    inner = sides[(sides > 0) & (sides < len(spread))]
    return edges + edges_before(spread, inner.tolist(), rounder)


def crowded_cells(spread: Spread, bins: int) -> list[int]:
    """The histogram cells that hold too many rows to place edges by."""
    several = spread.low < spread.high
    heavy = [cell for cell in _heavy_cells(spread.rows, bins) if not several[cell]]
    shared = spread.rows.sum() - spread.rows[heavy].sum()
    # Many bins settle for coarser cells, because each refinement scans the column.
    most = max(shared / max(bins - len(heavy), 1) * 2 * _SLACK, shared / max(2 * bins, 100), 1)
    crowded: list[int] = (several & (spread.rows > most)).nonzero()[0].tolist()
    return crowded


def width_edges(spread: Spread, bins: int, rounder: Rounder) -> list[float]:
    """Bins of equal width, with edges rounded only as far as that moves no row to speak of."""
    finite = spread[np.isfinite(spread.low)]
    if len(spread) <= bins or len(finite) < 2:
        return quantile_edges(spread, bins, rounder)
    least, most = finite.low.item(0), finite.high.item(-1)
    width = most / bins - least / bins
    edges = set()
    for step in range(1, bins):
        ideal = min(least * (1 - step / bins) + most * (step / bins), most)
        ideal = float(f"{ideal:.15g}") if width > abs(ideal) * 1e-12 else ideal
        cell = min(max(int(finite.high.searchsorted(ideal)), 1), len(finite) - 1)
        low, high = finite.high.item(cell - 1), finite.low.item(cell)
        slack = width * _SLACK
        if not low < ideal <= high:
            low, high, slack = least, most, width / 1000
        low, high = max(low, ideal - slack), min(high, ideal + slack)
        edges.add(rounder(low, high, ideal) if low < high else ideal)
    return sorted(edges)


def lone_values(spread: Spread, cuts: list[float], precision: type) -> dict[int, float]:
    """The bins that hold a single value, with that value."""
    edges = in_precision(cuts, precision)  # as they are when rows are counted
    stops, cells = spread.high.searchsorted(edges).tolist(), len(spread)
    return {
        index: spread.low.item(start)
        for index, (start, stop) in enumerate(pairwise([0, *stops, cells]))
        if stop - start == 1
        and spread.low[start] == spread.high[start]
        and (stop == cells or spread.low[stop] >= edges[index])
    }


BLIND_METHODS = {"quantile": quantile_edges, "width": width_edges}
