"""Bins fitted to the target: merge fine, target-blind bins where a method says so."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pdsplit.binning import split
from pdsplit.binning.edges import edges_before, lone_values, quantile_edges
from pdsplit.binning.spread import EXACT_VALUES, Spread
from pdsplit.tally import jobs
from pdsplit.tally.bins import Groups, Intervals
from pdsplit.tally.column import Binned
from pdsplit.tally.jobs import Plan
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.sums import Tally

# From a tally of ordered bins, the places to cut: 2 is a cut below the third bin.
CUTTERS: dict[str, Callable[[Tally, Recipe], list[int]]] = {
    "split": lambda tally, recipe: [split.best_cut(tally.cells, recipe.criterion)],
}


def plan_fitted(blind: Intervals, spread: Spread, recipe: Recipe) -> Plan[tuple[Binned, Binned]]:
    """The target-blind bins and the fitted ones, both from one pass over fine bins."""
    if spread.exact:
        fine_edges = spread.low[1:].tolist()
    else:
        fine_edges = quantile_edges(spread, EXACT_VALUES, blind.scale.round)
        fine_edges = sorted({*fine_edges, *blind.edges})
    fine = yield from jobs.plan_count(replace(blind, edges=fine_edges))

    used = np.flatnonzero(fine.tally.rows[: len(fine_edges) + 1])
    cuts = used[CUTTERS[recipe.method](fine.tally[used], recipe)].tolist() if len(used) > 1 else []
    if spread.exact:
        edges = edges_before(spread, cuts, blind.scale.round)
        blind_cuts = spread.low.astype(blind.scale.precision).searchsorted(
            np.array(blind.edges, blind.scale.precision)
        )
    else:
        edges = [fine_edges[cut - 1] for cut in cuts]
        blind_cuts = np.searchsorted(fine_edges, blind.edges) + 1
    fitted = replace(blind, edges=edges, lone=lone_values(spread, edges))
    return _coarsened(fine, blind, blind_cuts.tolist()), _coarsened(fine, fitted, cuts)


def _coarsened(fine: Binned, bins: Intervals, cuts: list[int]) -> Binned:
    ordered = np.searchsorted(cuts, np.arange(fine.bins.regular), side="right")
    slot_of = np.concatenate([ordered, np.arange(bins.regular, bins.missing + 1)])
    return Binned(bins, fine.tally.merged(slot_of, bins.missing + 1))


def fit_groups(bins: Groups, tally: Tally, recipe: Recipe) -> Binned:
    """Group levels, by cutting them in the order of their rates."""
    levels = tally[: bins.regular]
    if len(levels) < 2:
        return Binned(bins, tally)
    if recipe.method == "split" and len(levels) <= split.EVERY_GROUPING:
        groups = split.best_grouping(levels.cells, recipe.criterion)
    else:
        order = split.level_order(levels.cells)
        cuts = CUTTERS[recipe.method](levels[order], recipe)
        groups = [sorted(order[a:b].tolist()) for a, b in pairwise([0, *cuts, len(order)])]
    fitted, slot_of = bins.merged(groups, range(bins.regular, bins.missing))
    return Binned(fitted, tally.merged(slot_of, fitted.missing + 1))
