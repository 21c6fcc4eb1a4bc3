"""Bins fitted to the target: count fine bins, then merge them where a method says so."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, Mask, padded
from pdsplit.binning import split
from pdsplit.binning.assign import in_precision
from pdsplit.binning.binned import FEW_LEVELS, Binned
from pdsplit.binning.bins import Levels, Ranges, RangeStack
from pdsplit.binning.edges import single_values
from pdsplit.binning.histogram import Histogram, Histograms
from pdsplit.binning.outliers import stand_out
from pdsplit.binning.recipe import Recipe
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.measures.sums import Sums
from pdsplit.reading.scales import Scale


def fine_ranges(default: Ranges, histogram: Histogram, recipe: Recipe) -> tuple[Ranges, Floats]:
    """The bins that a method may merge, and each one's single value, or NaN."""
    if histogram.exact:
        values = histogram.low if len(histogram) else np.array([np.nan])
        return replace(default, edges=tuple(values[1:].tolist())), values
    wanted = recipe.method.fine_bins(histogram.rows.sum(), recipe)
    edges = np.union1d(_fine_edges(histogram, wanted, default.scale), default.edges)
    singles = _singles(histogram, edges, default.scale)
    values = np.full(len(edges) + 1, np.nan)
    values[list(singles)] = list(singles.values())
    return replace(default, edges=tuple(edges.tolist())), values


def _fine_edges(histogram: Histogram, bins: int, scale: Scale) -> Floats:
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
    return np.append(edges, _between(high[sides - 1], low[sides], scale))


def _between(low: Floats, high: Floats, scale: Scale) -> Floats:
    return scale.round(low, high, scale.midway(low, high)) if len(low) else low


def _singles(histogram: Histogram, edges: Floats, scale: Scale) -> dict[int, float]:
    return single_values(Histograms.of([histogram]), edges[None], scale).get(0, {})


class Fine(NamedTuple):
    """A column to fit: its default bins, its histogram, and what `fine_ranges` gave, counted."""

    default: Ranges
    histogram: Histogram
    binned: Binned
    values: Floats


def fit_ranges(columns: Sequence[Fine], recipe: Recipe) -> tuple[list[Binned], list[Binned]]:
    """A stack's fitted bins and its default ones, both from the sums of its fine bins."""
    scale = columns[0].default.scale
    points, asides, gaps = zip(*(_fit(each, recipe) for each in columns), strict=True)
    low, high = np.hstack(gaps)
    wide = low < high
    high[wide] = _between(low[wide], high[wide], scale)
    edges = np.split(high, np.cumsum([each.shape[1] for each in gaps])[:-1])
    ordinary = [
        each.histogram[~np.isin(each.histogram.low, aside)] if aside else each.histogram
        for each, aside in zip(columns, asides, strict=True)
    ]
    singles = single_values(Histograms.of(ordinary), padded(edges), scale)
    fitted = [
        replace(
            each.default,
            edges=tuple(edges[place].tolist()),
            singles=singles.get(place, {}),
            specials=tuple(sorted([*each.default.specials, *asides[place]])),
        )
        for place, each in enumerate(columns)
    ]

    def coarsened(bins: Sequence[Ranges]) -> Iterator[Binned]:
        stack = RangeStack(bins).assign(in_precision(padded(points), scale.precision), {})
        for each, own, codes in zip(columns, bins, stack, strict=True):
            codes = np.append(
                codes[: each.binned.bins.first_level], range(own.first_level, own.missing + 1)
            )
            yield Binned(own, each.binned.sums.merged(codes, own.missing + 1))

    return list(coarsened(fitted)), list(coarsened([each.default for each in columns]))


def _fit(column: Fine, recipe: Recipe) -> tuple[Floats, list[float], Floats]:
    """A point in each fine bin, the values to set aside, and the bounds of each edge to be."""
    fine, values = cast(Ranges, column.binned.bins), column.values
    whole, single = column.binned.sums.counts, values == values
    points = np.where(single, values, (-np.inf, *fine.edges))
    aside = _set_aside(whole, single, recipe, ordered=True)
    used = np.flatnonzero((whole.by_bin[: len(values)] > 0) & ~aside)
    cuts = np.array(_cuts(column.binned.sums[used], whole, recipe), int)
    if column.histogram.exact:
        gaps = values[used[[cuts - 1, cuts]]]
    else:
        gaps = np.array([np.take(fine.edges, used[cuts] - 1)] * 2, float)
    return np.append(points, fine.specials), values[aside].tolist(), gaps


def _cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> list[int]:
    assert recipe.method.cuts is not None
    return recipe.method.cuts(ordered, whole, recipe) if len(ordered.rows) > 1 else []


def _set_aside(whole: Counts, single: Mask, recipe: Recipe, ordered: bool) -> Mask:
    """The single values that are too rare for `min_share`, and too telling to merge."""
    if "min_share" not in recipe.method.takes or recipe.limited:
        return np.zeros(len(single), bool)
    rare = single & (whole.bin_shares[: len(single)] < recipe.least_share)
    rows = whole.effective
    reach = recipe.least_share * float(rows.total) if ordered else None
    return stand_out(rows.cells[: len(single)], rare, reach)


def fit_levels(default: Binned, recipe: Recipe) -> Binned:
    """Group levels, by cutting them in their own order or else in that of their rates."""
    if (levels := default.bins.regular) < 2:
        return default
    whole = default.sums.counts
    if default.bins.ranked:
        runs = np.split(np.arange(levels), _cuts(default.sums[:levels], whole, recipe))
        return default.regrouped(
            [run.tolist() for run in runs], range(levels, default.bins.missing)
        )
    aside = _set_aside(whole, np.ones(levels, bool), recipe, ordered=False)
    fitted = _grouped(default, np.zeros_like(aside), recipe)
    if not aside.any() or aside.all():
        return fitted
    # Two rare levels may be better off together than with one of them set aside.
    others = _grouped(default, aside, recipe)
    worth = scores.iv if whole.binary else scores.info_gain
    better = worth(others.sums.counts) >= worth(fitted.sums.counts) * (1 + 1e-9)
    return others if better else fitted


def _grouped(default: Binned, aside: Mask, recipe: Recipe) -> Binned:
    bins, sums, levels = default.bins, default.sums, np.flatnonzero(~aside)
    if (groups := recipe.method.groups(sums[levels], recipe)) is not None:
        groups = [levels[group].tolist() for group in groups]
    else:
        pool_of = (
            _pooled(default, levels) if recipe.method.pools_rare_levels else np.arange(len(levels))
        )
        pools = sums[levels].merged(pool_of, int(pool_of.max()) + 1)
        order = split.level_order(pools.cells)
        cuts = _cuts(pools[order], sums.counts, replace(recipe, monotone=None))
        group_of = np.searchsorted(cuts, order.argsort()[pool_of], side="right")
        groups = [levels[group_of == group].tolist() for group in range(len(cuts) + 1)]
    special = [*np.flatnonzero(aside).tolist(), *range(bins.regular, bins.missing)]
    return default.regrouped(groups[::-1] if recipe.monotone == "down" else groups, special)


def _pooled(each_level: Binned, levels: Codes) -> Codes:
    """A pool for each level. Among many, those too rare to be placed by their rate share one."""
    bins, rows = cast(Levels, each_level.bins), each_level.sums.sizes
    rare = rows[levels] < np.clip(rows.sum() / 100, 10, 30)
    rare = (rare | (levels == bins.unknown)) & (bins.rare or len(levels) > FEW_LEVELS)
    return np.where(rare, np.count_nonzero(~rare), (~rare).cumsum() - 1)
