"""Edges chosen without looking at the target, for a stack of columns.

Edges are an array [column, edge], which ends in NaN where a column has fewer.
"""

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, padded, places_in_runs, spread_out
from pdsplit.binning.assign import in_precision
from pdsplit.binning.histogram import Histogram, Histograms
from pdsplit.reading.scales import Scale

DEFAULT_BINS = 10
_ROWS_PER_BIN = 20
_SLACK = 1 / 20  # of a bin, that an edge may move to become rounder


def shown_bins(histograms: Histograms) -> Codes:
    """Ten bins, or fewer for a column of many values and few rows."""
    room = (histograms.totals // _ROWS_PER_BIN).clip(2, DEFAULT_BINS).astype(int)
    return np.where(histograms.buckets > DEFAULT_BINS, room, DEFAULT_BINS)


def quantile_edges(histograms: Histograms, bins: Codes, scale: Scale) -> Floats:
    """At most `bins` bins of about equal rows, where a value that fills a bin has its own."""
    # A column is cut around its heavy buckets into runs, which then share the remaining bins.
    starts, few = histograms.starts, histograms.buckets <= bins
    heavy = heavy_buckets(histograms, np.where(few, 0, bins))
    column, place = places_in_runs(histograms.buckets * few)
    bounds = np.unique(np.concatenate([starts, heavy, heavy + 1, starts[column] + place]))
    parts = _shared_bins(histograms, bounds, bins)
    gaps = _equal_rows(histograms.below, bounds, parts)
    if len(between_runs := bounds[starts[starts.searchsorted(bounds)] != bounds] - 1):
        gaps = np.hstack([gaps, [between_runs] * 3])
        gaps = gaps[:, gaps[1].argsort()]

    first, best, last = gaps
    low, high = histograms.low, histograms.high
    edges = scale.round(high[first], low[last + 1], scale.midway(high[best], low[best + 1]))
    return spread_out(edges, np.diff(best.searchsorted(starts)))


def heavy_buckets(histograms: Histograms, bins: Codes) -> Codes:
    """The buckets that alone fill a bin, once heavier ones have taken theirs."""
    column, bucket, rows = _heaviest_first(histograms, bins)
    _, rank = places_in_runs(np.bincount(column))
    is_bound = np.zeros(len(histograms.below), bool)
    is_bound[histograms.starts] = True
    rows_left, bins_left, runs = histograms.totals, bins.copy(), np.ones(len(bins), int)
    heavy = np.zeros(len(bucket), bool)
    for turn in range(min(bins.max(), rank.max(initial=-1) + 1)):
        offered = np.flatnonzero(rank == turn)
        own, at = column[offered], bucket[offered]
        fills = rows[offered] * bins_left[own] >= rows_left[own].clip(1)
        # It splits its run in up to three, and each run needs a bin.
        new_runs = 2 - is_bound[at] - is_bound[at + 1]
        taken = fills & (runs[own] + new_runs <= bins[own])
        own, at, offered = own[taken], at[taken], offered[taken]
        heavy[offered] = is_bound[at] = is_bound[at + 1] = True
        runs[own] += new_runs[taken]
        rows_left[own] -= rows[offered]
        bins_left[own] -= 1
    return bucket[heavy]


def _heaviest_first(histograms: Histograms, bins: Codes) -> tuple[Codes, Codes, Floats]:
    """The column, place and rows of each bucket that might fill a bin."""
    buckets, totals = histograms.buckets, histograms.totals
    most = totals - buckets + 1  # that a bucket could hold, as every other has a row
    if not (possible := most * bins >= totals).any():
        return buckets[:0], buckets[:0], totals[:0]
    least = np.where(possible, (buckets - bins) / bins.clip(1), np.inf)
    rows = np.diff(histograms.below)
    bucket = np.flatnonzero(rows >= least.repeat(buckets))
    column = histograms.starts.searchsorted(bucket, side="right") - 1
    order = np.lexsort((-rows[bucket], column))
    return column[order], bucket[order], rows[bucket[order]]


def _shared_bins(histograms: Histograms, bounds: Codes, bins: Codes) -> Codes:
    """The bins of each run. Each spare one goes to the run whose bins are fullest (D'Hondt)."""
    column = histograms.starts.searchsorted(bounds[:-1], side="right") - 1
    spare = bins - np.bincount(column, minlength=len(bins))
    wanted = np.minimum(np.diff(bounds) - 1, spare[column])
    if (np.bincount(column, wanted, len(bins)) <= spare).all():
        return np.asarray(wanted + 1)
    run, held = places_in_runs(wanted)
    fullness = np.diff(histograms.below[bounds])[run] / (held + 1)
    queue = run[np.lexsort((-fullness, column[run]))]
    _, turn = places_in_runs(np.bincount(column[queue]))
    return np.bincount(queue[turn < spare[column[queue]]], minlength=len(column)) + 1


def _equal_rows(below: Floats, bounds: Codes, parts: Codes) -> Codes:
    """Where to cut each run into `parts`: each edge's lowest, best and highest gap.

    Gap i lies above bucket i.
    """
    run, step = places_in_runs(parts - 1)
    start, stop = bounds[run], bounds[run + 1]
    base = below[start]
    size, step = (below[stop] - base) / parts[run], step + 1
    # Rows are whole, so rounding up moves no gap, and lets `base` be added exactly.
    wanted = np.ceil((step + np.array([[-_SLACK], [0], [_SLACK]])) * size) + base
    untied = below[-1] == len(below) - 1  # a row in each bucket, so there is nothing to search
    first, best, past = wanted.astype(int) - 1 if untied else below[1:].searchsorted(wanted)
    nearer_below = (best > start) & (below[best] + below[best + 1] - 2 * base >= 2 * step * size)
    best = best - (nearer_below | (best > stop - 2))
    last = np.maximum(past - 1, best)
    taken = np.maximum.accumulate(np.append(-1, last))[:-1]  # by the edges before
    first = np.where(first <= taken, taken + 1, np.minimum(first, best))
    return np.array([first, best, last])[:, best > taken]


def width_edges(histograms: Histograms, bins: Codes, scale: Scale) -> Floats:
    """Bins of equal width, with edges rounded only as far as that moves no row to speak of."""
    found = [row[row == row] for row in quantile_edges(histograms, bins, scale)]
    for column in np.flatnonzero(histograms.buckets > bins).tolist():
        histogram = histograms[column]
        if len(finite := histogram[np.isfinite(histogram.low)]) > 1:
            found[column] = np.unique(_equal_widths(finite, int(bins[column]), scale))
    return padded(found)


@np.errstate(over="ignore")
def _equal_widths(finite: Histogram, bins: int, scale: Scale) -> Floats:
    least, most = finite.low.item(0), finite.high.item(-1)
    width, share = most / bins - least / bins, np.arange(1, bins) / bins
    ideal = np.minimum(least * (1 - share) + most * share, most)
    ideal = np.where(width > abs(ideal) * 1e-12, [float(f"{at:.15g}") for at in ideal], ideal)
    bucket = finite.high.searchsorted(ideal).clip(1, len(finite) - 1)
    low, high = finite.high[bucket - 1], finite.low[bucket]
    in_gap = (low < ideal) & (ideal <= high)
    slack = np.where(in_gap, width * _SLACK, width / 1000)
    low = np.maximum(np.where(in_gap, low, least), ideal - slack)
    high = np.minimum(np.where(in_gap, high, most), ideal + slack)
    return np.where(low < high, scale.round(low, high, ideal), ideal)


def crowded_buckets(histogram: Histogram, bins: int) -> list[int]:
    """The buckets of several values that hold too many rows to place edges by."""
    several = histogram.low < histogram.high
    shared, heavy = histogram.rows.sum(), np.zeros(0, int)
    if histogram.rows.max() * bins >= shared:
        heavy = heavy_buckets(Histograms.of([histogram]), np.array([bins]))
        heavy = heavy[~several[heavy]]
        shared -= histogram.rows[heavy].sum()
    # Many bins settle for coarser buckets, because each refinement scans the column.
    most = max(shared / max(bins - len(heavy), 1) * 2 * _SLACK, shared / max(2 * bins, 100), 1)
    crowded: list[int] = (several & (histogram.rows > most)).nonzero()[0].tolist()
    return crowded


def edges_between(low: Floats, high: Floats, scale: Scale) -> Floats:
    """The roundest edge in each gap between two values."""
    return scale.round(low, high, scale.midway(low, high)) if len(low) else low


def single_values(histograms: Histograms, edges: Floats, scale: Scale) -> Floats:
    """For each column and range: its value, if it holds only one, and else NaN."""
    low, high, starts = histograms.low, histograms.high, histograms.starts
    ends = np.column_stack([in_precision(edges, scale.precision), np.full(len(edges), np.nan)])
    stops = histograms.first_reaching(ends)
    column, code = np.nonzero(np.diff(stops, prepend=starts[:-1, None]) == 1)
    stop = stops[column, code]
    alone = (stop == starts[column + 1]) | (low.take(stop, mode="clip") >= ends[column, code])
    alone &= low[stop - 1] == high[stop - 1]
    values = np.full(ends.shape, np.nan)
    values[column[alone], code[alone]] = low[stop[alone] - 1]
    return values


def by_column(columns: Codes, codes: Codes, values: Floats) -> dict[int, dict[int, float]]:
    """For each column that has any, its values by code."""
    found: dict[int, dict[int, float]] = {}
    for column, code, value in zip(columns.tolist(), codes.tolist(), values.tolist(), strict=True):
        found.setdefault(column, {})[code] = value
    return found
