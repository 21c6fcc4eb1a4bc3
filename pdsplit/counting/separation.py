"""How well a number separates the classes. Ten bins can hide that, so likely columns get a pass."""

import math

import numpy as np
from msgspec.structs import replace

from pdsplit.binning.bins import Bins
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.split import tree_cuts
from pdsplit.counting.passes import Plan, together
from pdsplit.counting.survey import Counted, Survey, plan_count
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import entropy, info_gain

_MOST_CLASSES = 20  # to try a range for each
_LEAST_ROWS = 10  # outside the largest class; fewer are often separable by chance


def plan_separation(survey: Survey, default: Counted) -> Plan[dict[int, float]]:
    """By place: the share of the target's entropy that one range per class explains."""
    cells = np.asfortranarray(default.sums.cells)  # NumPy is slow along a short last axis
    if not 2 <= cells.shape[-1] <= _MOST_CLASSES:
        return {}
    ranges = np.array([each.bins.regular for each in default.binned])
    counts = Counts(cells * (np.arange(cells.shape[1])[:, None] < ranges).T[..., None])
    if counts.binary:
        gaps = abs((counts.within_class[..., 1] - counts.within_class[..., 0]).cumsum(axis=1))
        likely = gaps.max(axis=1) >= np.minimum(0.7, 0.9 - 1 / ranges) - 1e-12
        # Only the two bins beside the widest gap need every cut tried.
        first, stop = gaps.argmax(axis=1), gaps.argmax(axis=1) + 2
    else:
        most = np.minimum(entropy(counts.class_shares), entropy(counts.bin_shares))
        likely, first, stop = info_gain(counts) > most / 2, ranges * 0, ranges
    places = np.flatnonzero(likely & (ranges > 1)).tolist()
    plans = (
        _plan_every_cut(survey, at, default.binned[at].bins, first[at], stop[at]) for at in places
    )
    return dict(zip(places, (yield from together(plans)), strict=True))


def _plan_every_cut(survey: Survey, place: int, bins: Bins, first: int, stop: int) -> Plan[float]:
    assert isinstance(bins, Ranges)
    bounds, cuts = [-math.inf, *bins.edges, math.inf, math.inf], survey.histograms[place].low[1:]
    edges = np.union1d(cuts[(cuts >= bounds[first]) & (cuts <= bounds[stop])], bins.edges)
    fine = yield from plan_count([survey.names[place]], [replace(bins, edges=tuple(edges))])
    ordered = fine.sums[0, : len(edges) + 1]
    sizes = ordered.rows.sum(axis=0)
    if np.sort(sizes)[:-1].sum() < max(_LEAST_ROWS, 3 * len(sizes)):
        return 0.0
    best = np.flatnonzero(tree_cuts(ordered.cells[None], len(sizes) - 1, "info_gain"))
    counts = Counts(np.add.reduceat(ordered.cells, [0, *best]))
    return float(info_gain(counts) / entropy(counts.class_shares))
