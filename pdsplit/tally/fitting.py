"""Bins fitted to the target: merge fine, target-blind bins where a method says so."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pdsplit.arrays import Codes, Floats, Mask
from pdsplit.binning import split
from pdsplit.binning.assign import assign
from pdsplit.binning.edges import DEFAULT_BINS, fine_edges, lone_values
from pdsplit.binning.mdl import mdl_cuts
from pdsplit.binning.optimal import FEW_ROWS, Problem, optimal_cuts
from pdsplit.binning.outliers import stand_out
from pdsplit.binning.spread import EXACT_VALUES, Spread
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.tally import jobs
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Binned
from pdsplit.tally.jobs import Plan
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.sums import Tally

_FINE_BINS = 400  # for "optimal", on a column of too many values to list
_MANY_LEVELS = 20


def _optimal(ordered: Tally, whole: Counts, recipe: Recipe) -> list[int]:
    outcome, monotone = ordered.cells[:, -1], recipe.monotone
    sums = ordered.target_sums
    if not whole.binary and sums is not None and np.isfinite(sums).all():
        outcome = sums
    elif not whole.binary:
        if monotone in ("up", "down"):
            raise ValueError(
                f'monotone="{monotone}" needs two classes or a numeric target. '
                "Pick the event with positive=, or pass monotone=None."
            )
        monotone = None
    least = recipe.min_share * float(whole.total) * (1 - 1e-9)
    problem = Problem(ordered.cells, outcome, whole, recipe.bins or DEFAULT_BINS, least)
    return optimal_cuts(problem, monotone)


# From ordered bins and the feature's whole table, the places to cut: 2 is below the third bin.
CUTTERS: dict[str, Callable[[Tally, Counts, Recipe], list[int]]] = {
    "split": lambda ordered, _, recipe: split.greedy_cuts(ordered.cells, 1, recipe.criterion),
    "mdl": lambda ordered, _, __: mdl_cuts(ordered.counts),
    "optimal": _optimal,
}


def _cuts(ordered: Tally, whole: Counts, recipe: Recipe) -> list[int]:
    return CUTTERS[recipe.method](ordered, whole, recipe) if len(ordered) > 1 else []


def _set_aside(whole: Counts, single: Mask, recipe: Recipe, ordered: bool) -> Mask:
    """The single values that are too rare for `min_share`, and too telling to merge."""
    rare = single & (whole.bin_shares[: len(single)] < recipe.min_share)
    if recipe.method != "optimal" or not rare.any():
        return np.zeros(len(single), bool)
    rows = whole.effective
    reach = recipe.min_share * float(rows.total) if ordered else None
    return stand_out(rows.cells[: len(single)], rare, reach)


def plan_fitted(blind: Intervals, spread: Spread, recipe: Recipe) -> Plan[tuple[Binned, Binned]]:
    """The target-blind bins and the fitted ones, both from one pass over fine bins."""
    scale = blind.scale
    edges, values = _fine_bins(blind, spread, recipe)
    fine = yield from jobs.plan_count(replace(blind, edges=edges))

    whole = fine.tally.counts
    aside = _set_aside(whole, ~np.isnan(values), recipe, ordered=True)
    used = np.flatnonzero((whole.by_bin[: len(values)] > 0) & ~aside)
    cuts = np.array(_cuts(fine.tally[used], whole, recipe), int)
    if spread.exact:
        gaps = zip(values[used[cuts - 1]].tolist(), values[used[cuts]].tolist(), strict=True)
        chosen = [scale.round(low, high, low / 2 + high / 2) for low, high in gaps]
    else:
        chosen = [edges[slot - 1] for slot in used[cuts].tolist()]
    apart = values[aside].tolist()
    ordinary = spread[~np.isin(spread.low, apart)] if apart else spread
    specials = sorted([*blind.specials, *apart])
    lone = lone_values(ordinary, chosen, scale.precision)
    fitted = replace(blind, edges=chosen, lone=lone, specials=specials)

    # Any point of a fine bin tells which coarser bin it lies in.
    points = np.where(np.isnan(values), [-np.inf, *edges], values)
    points = np.append(points, blind.specials).astype(scale.precision)
    return _coarsened(fine, blind, points), _coarsened(fine, fitted, points)


def _fine_bins(blind: Intervals, spread: Spread, recipe: Recipe) -> tuple[list[float], Floats]:
    """The edges that a method may choose from, and each bin's one value, or NaN."""
    if spread.exact:
        return spread.low[1:].tolist(), spread.low if len(spread) else np.array([np.nan])
    scale, wanted = blind.scale, EXACT_VALUES
    if recipe.method == "optimal":
        usual = _FINE_BINS if spread.rows.sum() >= FEW_ROWS else 6 * _FINE_BINS
        wanted = max(usual, 4 * (recipe.bins or 0))
    edges = sorted({*fine_edges(spread, wanted, scale.round, scale.round_near), *blind.edges})
    lone = lone_values(spread, edges, scale.precision)
    values = np.full(len(edges) + 1, np.nan)
    values[list(lone)] = list(lone.values())
    return edges, values


def _coarsened(fine: Binned, bins: Intervals, points: Floats) -> Binned:
    slot_of = assign(points, bins.edges, bins.specials, bins.missing)
    slot_of = np.append(slot_of, np.arange(bins.first_word, bins.missing + 1))
    return Binned(bins, fine.tally.merged(slot_of, bins.missing + 1))


def fit_groups(blind: Binned, recipe: Recipe) -> Binned:
    """Group levels, by cutting them in the order of their rates."""
    if (levels := blind.bins.regular) < 2:
        return blind
    whole = blind.tally.counts
    aside = _set_aside(whole, np.ones(levels, bool), recipe, ordered=False)
    fitted = _grouped(blind, np.zeros_like(aside), recipe)
    if not aside.any() or aside.all():
        return fitted
    # Two rare levels may be better off together than with one of them set aside.
    others = _grouped(blind, aside, recipe)
    worth = scores.iv if whole.binary else scores.info_gain
    better = worth(others.tally.counts) >= worth(fitted.tally.counts) * (1 + 1e-9)
    return others if better else fitted


def _grouped(blind: Binned, aside: Mask, recipe: Recipe) -> Binned:
    bins, tally, levels = blind.bins, blind.tally, np.flatnonzero(~aside)
    if recipe.method == "split" and len(levels) <= split.EVERY_GROUPING:
        groups = split.best_grouping(tally.cells[levels], recipe.criterion)
    else:
        unit_of = _pooled(tally, levels) if recipe.method != "split" else np.arange(len(levels))
        units = tally[levels].merged(unit_of, int(unit_of.max()) + 1)
        order = split.level_order(units.cells)
        cuts = _cuts(units[order], tally.counts, replace(recipe, monotone=None))
        group_of = np.searchsorted(cuts, order.argsort()[unit_of], side="right")
        groups = [levels[group_of == group].tolist() for group in range(len(cuts) + 1)]
    apart = [*np.flatnonzero(aside).tolist(), *range(bins.regular, bins.missing)]
    return blind.regrouped(groups, apart)


def _pooled(tally: Tally, levels: Codes) -> Codes:
    """A unit for each level. Among many, those too rare to be placed by their rate share one."""
    rows = tally.rows
    rare = (rows[levels] < np.clip(rows.sum() / 100, 10, 30)) & (len(levels) > _MANY_LEVELS)
    return np.where(rare, np.count_nonzero(~rare), (~rare).cumsum() - 1)
