"""The binning methods. To add one to every call and to the panel, add it to `METHODS`."""

import numpy as np

from pdsplit._utils.arrays import Floats, Mask
from pdsplit.binning import split
from pdsplit.binning.edges import DEFAULT_BINS, quantile_edges, width_edges
from pdsplit.binning.mdl import mdl_cuts
from pdsplit.binning.optimal import FEW_ROWS, optimal_cuts
from pdsplit.binning.paths import Problem
from pdsplit.binning.recipe import Method, Recipe
from pdsplit.measures.chance import ALPHA
from pdsplit.measures.counts import Counts
from pdsplit.measures.significance import p_value
from pdsplit.measures.sums import Sums

_FINE_BINS = 400


def _split_cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> Mask:
    return split.tree_cuts(ordered.cells, 1, recipe.criterion)


def _split_groups(levels: Sums, recipe: Recipe) -> list[list[int]] | None:
    few = len(levels.rows) <= split.EVERY_GROUPING
    return split.best_grouping(levels.cells, recipe.criterion) if few else None


def _mdl_cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> Mask:
    return mdl_cuts(ordered.counts)


def _optimal_cuts(ordered: Sums, whole: Counts, recipe: Recipe) -> Mask:
    outcome, monotone = _what_trends(ordered, recipe.monotone)
    below = ordered.cells.sum(axis=2).cumsum(axis=1)
    least = recipe.least_share * below[:, -1] * (1 - 1e-9)
    bins = min(recipe.bins or DEFAULT_BINS, int((1 + 1e-9) / (recipe.least_share or 1e-9)))
    events, least_events = ordered.rows[..., -1], recipe.min_events or 0
    problem = Problem(ordered.cells, outcome, events, whole, least, least_events, bins, monotone)
    cuts = optimal_cuts(problem)
    # Where nearly all rows share one value, all that the feature can say lies in a rare tail.
    lopsided = np.flatnonzero(np.minimum(below, below[:, -1:] - below).max(axis=1) < least)
    if recipe.min_share is None and len(lopsided):
        problem = problem._replace(bins=min(bins, 2), least_weight=np.zeros_like(least))
        tails = optimal_cuts(problem.of_columns(lopsided))
        sides = ordered[lopsided].merged(tails[:, :-1].cumsum(axis=1), 2)
        cuts[lopsided] = tails & (p_value(sides.counts) < ALPHA)[:, None]
    return cuts


def _what_trends(ordered: Sums, monotone: str | None) -> tuple[Floats, str | None]:
    """Each bin's events, or its sum of a numeric target; and the trend that these can have."""
    if ordered.rows.shape[-1] == 2:
        return ordered.cells[..., 1], monotone
    totals = ordered.target_sums
    if totals is not None and np.isfinite(totals).all():
        return totals, monotone
    if monotone in ("up", "down"):
        raise ValueError(
            f'monotone="{monotone}" needs two classes or a numeric target. '
            "Pick the event with positive=, or pass monotone=None."
        )
    return ordered.cells[..., -1], None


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
