"""The binning methods. To add one to every call and to the panel, add it to `METHODS`."""

from dataclasses import replace

import numpy as np

from pdsplit.binning import split
from pdsplit.binning.edges import DEFAULT_BINS, quantile_edges, width_edges
from pdsplit.binning.mdl import mdl_cuts
from pdsplit.binning.optimal import FEW_ROWS, Problem, optimal_cuts
from pdsplit.binning.recipe import Method, Recipe
from pdsplit.measures.chance import ALPHA
from pdsplit.measures.counts import Counts
from pdsplit.measures.significance import p_value
from pdsplit.measures.sums import Sums

_FINE_BINS = 400


def _split_cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> list[int]:
    return split.greedy_cuts(ordered.cells, 1, recipe.criterion)


def _split_groups(levels: Sums, recipe: Recipe) -> list[list[int]] | None:
    few = len(levels.rows) <= split.EVERY_GROUPING
    return split.best_grouping(levels.cells, recipe.criterion) if few else None


def _mdl_cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> list[int]:
    return mdl_cuts(ordered.counts)


def _optimal_cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> list[int]:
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
    below = ordered.cells.sum(axis=1).cumsum()
    least = recipe.least_share * below[-1] * (1 - 1e-9)
    problem = Problem(ordered.cells, outcome, whole, recipe.bins or DEFAULT_BINS, least)
    if recipe.min_events:
        problem = replace(problem, events=ordered.rows[:, 1], least_events=recipe.min_events)
    if recipe.min_share is not None or (np.minimum(below, below[-1] - below) >= least).any():
        return optimal_cuts(problem, monotone)
    # Nearly all rows share one value, so all that the feature can say lies in a rare tail.
    cuts = optimal_cuts(replace(problem, bins=min(problem.bins, 2), least=0), monotone)
    sides = ordered.merged(np.searchsorted(cuts, np.arange(len(below)), "right"), 2)
    return cuts if p_value(sides[None].counts)[0] < ALPHA else []


def _optimal_fine_bins(rows: float, recipe: Recipe) -> int:
    return max(_FINE_BINS if rows >= FEW_ROWS else 6 * _FINE_BINS, 4 * (recipe.bins or 0))


METHODS = {
    method.name: method
    for method in (
        Method("quantile", ("bins",), edges=quantile_edges),
        Method("width", ("bins",), edges=width_edges),
        Method(
            "split", ("criterion",), cuts=_split_cuts, groups=_split_groups, pools_rare_levels=False
        ),
        Method("mdl", (), cuts=_mdl_cuts),
        Method(
            "optimal",
            ("bins", "monotone", "min_share", "min_events"),
            cuts=_optimal_cuts,
            fine_bins=_optimal_fine_bins,
        ),
    )
}
DEFAULT_RECIPE = Recipe(METHODS["quantile"])
