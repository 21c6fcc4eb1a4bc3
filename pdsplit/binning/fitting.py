"""Bins fitted to the target: merge fine ranges, or group levels, where a method says so."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import BLOCK, Codes, Floats, Mask, as_tuples, slices, spread_out
from pdsplit.binning import split
from pdsplit.binning.binned import FEW_LEVELS, Binned
from pdsplit.binning.edges import by_column, edges_between
from pdsplit.binning.fine import FineBins
from pdsplit.binning.levels import Levels
from pdsplit.binning.outliers import LEAST_ROWS, stand_out
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.measures.sums import Sums


def fit_ranges(
    defaults: Sequence[Ranges], fine: FineBins, sums: Sums, recipe: Recipe
) -> list[Ranges]:
    """A stack's fitted bins, from the sums of its fine ones."""
    aside, cuts = np.zeros((2, *fine.values.shape), bool)
    filled = (sums.sizes[:, : aside.shape[1]] > 0) & ~np.isnan(fine.starts)
    for part in slices(len(defaults), BLOCK // sums.rows[0].size + 1):
        whole = sums[part].counts
        aside[part] = _set_aside(whole, ~np.isnan(fine.values[part]), filled[part], recipe)
        cuts[part] = _cuts_among(sums[part], filled[part] & ~aside[part], whole, recipe)

    # From here on, the ranges that count lie end to end, column after column.
    used = filled & ~aside
    column, values, cut = used.nonzero()[0], fine.values[used], cuts[used]
    edges, in_gap = fine.starts[cuts], np.flatnonzero(cut & fine.listed[column])
    edges[fine.listed[column[cut]]] = edges_between(
        values[in_gap - 1], values[in_gap], fine.stack.scale
    )
    opens = np.append(cut | (np.diff(column, prepend=-1) > 0), True)
    alone = opens[:-1] & opens[1:] & ~np.isnan(values)
    singles = by_column(column[alone], cuts.cumsum(axis=1)[used][alone], values[alone])

    cut_at = as_tuples(spread_out(edges, cuts.sum(axis=1)))
    fitted = [
        replace(default, edges=cut_at[place], singles=singles.get(place, {}))
        for place, default in enumerate(defaults)
    ]
    for place in np.flatnonzero(aside.any(axis=1)).tolist():
        specials = sorted([*fitted[place].specials, *fine.values[place, aside[place]].tolist()])
        fitted[place] = replace(fitted[place], specials=tuple(specials))
    return fitted


def _cuts_among(sums: Sums, used: Mask, whole: Counts, recipe: Recipe) -> Mask:
    """For a stack: whether the method cuts below each bin, when it sees only those `used`."""
    cuts, lengths = np.zeros_like(used), used.sum(axis=1)
    if lengths.max() < 2:
        return cuts
    packed = np.arange(lengths.max()) < lengths[:, None]

    def side_by_side(table: Floats) -> Floats:
        together = np.zeros((*packed.shape, table.shape[-1]))
        together[packed] = table[:, : used.shape[1]][used]
        return together

    assert recipe.method.cuts is not None
    cuts[used] = recipe.method.cuts(sums.map(side_by_side), whole, recipe)[:, :-1][packed]
    return cuts


def _groups_of(ordered: Sums, whole: Sums, recipe: Recipe) -> Codes:
    """For one table: the group that the method puts each of its ordered bins in."""
    used = np.ones((1, len(ordered.rows)), bool)
    return np.cumsum(_cuts_among(ordered[None], used, whole[None].counts, recipe))


def _set_aside(whole: Counts, single: Mask, ranges: Mask | None, recipe: Recipe) -> Mask:
    """For a stack: the single values that are too rare for `min_share`, and too telling to merge.

    They are compared with their neighbours among the `ranges`, or else with all other levels.
    """
    aside, bins = np.zeros_like(single), single.shape[1]
    if "min_share" not in recipe.method.takes or recipe.limited:
        return aside
    rows = whole.effective
    rare = single & (whole.bin_shares[:, :bins] < recipe.least_share)
    rare &= rows.by_bin[:, :bins] >= LEAST_ROWS
    for place in np.flatnonzero(rare.any(axis=1)).tolist():
        cells, reach = rows.cells[place, :bins], None
        if ranges is not None:
            cells, reach = cells * ranges[place, :, None], recipe.least_share * rows.total[place]
        aside[place] = stand_out(cells, rare[place], reach)
    return aside


def fit_levels(default: Binned, recipe: Recipe) -> Binned:
    """Group levels, by cutting them in their own order or else in that of their rates."""
    if (levels := default.bins.regular) < 2:
        return default
    if default.bins.ranked:
        groups = _members(
            np.arange(levels), _groups_of(default.sums[:levels], default.sums, recipe)
        )
        return default.regrouped(groups, range(levels, default.bins.missing))
    whole = default.sums[None].counts
    (aside,) = _set_aside(whole, np.ones((1, levels), bool), None, recipe)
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
        pool_of: Codes = np.arange(len(levels))
        if recipe.method.pools_rare_levels:
            pool_of = _pooled(default, levels)
        pools = sums[levels].merged(pool_of, int(pool_of.max()) + 1)
        order = split.level_order(pools.cells)
        group_of = _groups_of(pools[order], sums, replace(recipe, monotone=None))
        groups = _members(levels, group_of[order.argsort()[pool_of]])
    special = [*np.flatnonzero(aside).tolist(), *range(bins.regular, bins.missing)]
    return default.regrouped(groups[::-1] if recipe.monotone == "down" else groups, special)


def _members(levels: Codes, group_of: Codes) -> list[list[int]]:
    return [levels[group_of == group].tolist() for group in range(group_of.max() + 1)]


def _pooled(each_level: Binned, levels: Codes) -> Codes:
    """A pool for each level. Among many, those too rare to be placed by their rate share one."""
    bins, rows = cast(Levels, each_level.bins), each_level.sums.sizes
    rare = rows[levels] < np.clip(rows.sum() / 100, 10, 30)
    rare = (rare | (levels == bins.unknown)) & (bins.rare or len(levels) > FEW_LEVELS)
    return np.where(rare, np.count_nonzero(~rare), (~rare).cumsum() - 1)
