"""The fine bins that a fitted method merges. One pass counts them, for a stack of columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdsplit._utils.arrays import Floats, Mask, padded
from pdsplit.binning.assign import in_precision
from pdsplit.binning.edges import edges_between, single_values
from pdsplit.binning.histogram import Histogram, Histograms
from pdsplit.binning.ranges import Ranges, RangeStack
from pdsplit.binning.recipe import Recipe
from pdsplit.measures.sums import Sums
from pdsplit.reading.scales import Scale


class FineBins(NamedTuple):
    """A stack's fine bins. The arrays are [column, range], and end in NaN where one has fewer."""

    stack: RangeStack
    values: Floats  # of the ranges that hold only one, and else NaN
    starts: Floats  # the left edges
    listed: Mask  # by column: whether each of its values has a range

    @classmethod
    def of(cls, defaults: Sequence[Ranges], histograms: Histograms, recipe: Recipe) -> "FineBins":
        """A range for each value or, if they are many, hundreds that nest in the default bins."""
        stack = RangeStack.of(defaults)
        edges = padded([_edges(own, histograms[at], recipe) for at, own in enumerate(defaults)])
        values = single_values(histograms, edges, stack.scale)
        starts = np.column_stack([np.full(len(edges), -np.inf), edges])
        return cls(stack.with_edges(edges), values, starts, histograms.exact)

    def merged(self, sums: Sums, bins: Sequence[Ranges]) -> Sums:
        """The stack's sums in coarser bins."""
        fine, coarse = self.stack, RangeStack.of(bins)
        # A range or a special value goes where a point of it would.
        points = np.full_like(sums.rows[..., 0], np.nan)
        points[:, : self.starts.shape[1]] = np.fmax(self.values, self.starts)
        column, place = np.nonzero(~np.isnan(fine.specials))
        points[column, fine.regular[column] + place] = fine.specials[column, place]
        codes = coarse.assign(in_precision(points, fine.scale.precision), {})
        # Words and missing values keep their places from the end.
        from_end = (np.arange(points.shape[1]) - fine.missing[:, None]).clip(max=0)
        codes = np.where(np.isnan(points), coarse.missing[:, None] + from_end, codes)
        return sums.merged(codes, int(coarse.missing.max()) + 1)


def _edges(default: Ranges, histogram: Histogram, recipe: Recipe) -> Floats:
    if histogram.exact:
        return histogram.low[1:]
    wanted = recipe.method.fine_bins(histogram.rows.sum(), recipe)
    return np.union1d(_near_quantiles(histogram, wanted, default.scale), default.edges)


def _near_quantiles(histogram: Histogram, bins: int, scale: Scale) -> Floats:
    """Hundreds of edges near the quantiles, and on both sides of each heavy value."""
    low, high, rows = histogram.low, histogram.high, histogram.rows
    below = rows.cumsum()
    buckets = below.searchsorted(np.arange(bins) * below[-1] / bins)
    points = low[buckets[1:][buckets[1:] > buckets[:-1]]]
    points = points[np.isfinite(points)]
    edges = scale.round_near(points, np.gradient(points) / 4) if len(points) > 1 else points[:0]
    heavy = np.flatnonzero((low == high) & (rows * min(bins, 500) >= below[-1]) & (rows > 4))
    sides = np.append(heavy, heavy + 1)
    sides = sides[(sides > 0) & (sides < len(histogram))]
    return np.append(edges, edges_between(high[sides - 1], low[sides], scale))
