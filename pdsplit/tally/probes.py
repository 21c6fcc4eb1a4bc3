"""Closer looks at a number that may be a key or a leak. Most columns need neither pass."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from pdsplit.binning import keys
from pdsplit.binning.split import greedy_cuts
from pdsplit.binning.spread import Spread
from pdsplit.measures import leaks
from pdsplit.tally import jobs
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Binned
from pdsplit.tally.jobs import Plan

_MOST_CLASSES = 20  # to try a range for each


def plan_key_flaw(name: Hashable, bins: Intervals, spread: Spread) -> Plan[tuple[str, str] | None]:
    """The verdict and its reason, if the numbers are keys."""
    if not keys.may_be_key(spread, name):
        return None
    if not spread.exact:
        window = [keys.middle_window(spread)]
        (spread,) = yield partial(jobs.survey_windows, bins.scale, bins.specials, window)
    if not keys.is_key(spread, name):
        return None
    reason = "Many whole numbers, and its name says that it is a key. To score it, rename it."
    if keys.nearly_unique(len(spread), float(spread.rows.sum()), None):
        reason = "Whole numbers, nearly one per row: a row number or a key."
    return "identifier", reason


def plan_threshold_leak(binned: Binned, spread: Spread) -> Plan[float]:
    """Ten bins can hide a leak, so where they nearly separate the classes, try every cut."""
    bins = binned.bins
    assert isinstance(bins, Intervals)
    cells = binned.tally.cells[: bins.regular]
    if not bins.edges or not 2 <= cells.shape[1] <= _MOST_CLASSES:
        return 0.0
    cuts = spread.low[1:]
    if cells.shape[1] == 2:
        if (edge := leaks.separating_edge(cells)) is None:
            return 0.0
        bounds = [-math.inf, *bins.edges, math.inf, math.inf]
        cuts = cuts[(cuts >= bounds[edge]) & (cuts <= bounds[edge + 2])]
    elif not leaks.nearly_separated(cells):
        return 0.0
    fine = yield from jobs.plan_count(replace(bins, edges=np.union1d(cuts, bins.edges).tolist()))
    ordered = fine.tally[: fine.bins.regular]
    cuts_made = greedy_cuts(ordered.cells, cells.shape[1] - 1)
    return leaks.threshold_leak(np.add.reduceat(ordered.cells, [0, *cuts_made]), ordered.layers[0])
