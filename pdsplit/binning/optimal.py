"""The merging of ordered bins with the highest IV, or gain with more than two classes.

It is exact with few boundaries. With more it is exact over evenly spread ones and some likely
ones. Those are the steps of isotonic fits or, with few rows, where single rows decide the best
cuts, those of a greedy tree and then ever closer ones around the cuts found.
"""

import math

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, Mask, running_totals, slices
from pdsplit._utils.threads import in_threads
from pdsplit.binning.paths import SHAPES, Paths, Problem
from pdsplit.binning.split import tree_cuts
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts

FEW_ROWS = 20_000
_TURN_CHI2, _TURN_GAIN = 8, 1.05  # what a peak or a valley must add to be clearly better
_CLOSER_LOOKS = 3
_BOUNDARIES = 58  # with the usual min_share, three steps of this grid make a bin
_STATES = 1 << 21  # of the columns that are searched together


def optimal_cuts(problem: Problem) -> Mask:
    """For each column and boundary, whether to cut there."""
    sizes = problem.cells.sum(axis=2)
    cuts = np.zeros((len(sizes), sizes.shape[1] + 1), bool)
    enough = problem.events.sum(axis=1) >= problem.least_events
    columns = np.flatnonzero((np.count_nonzero(sizes, axis=1) > 1) & enough)
    together = _STATES // (_room(problem) ** 2 * max(problem.bins, 10)) + 1
    groups = [columns[part] for part in slices(len(columns), together)]
    found = in_threads(_search, list(map(problem.of_columns, groups)))
    for group, own in zip(groups, found, strict=True):
        cuts[group] = own
    return cuts


def _room(problem: Problem) -> int:
    """How many boundaries a search can afford."""
    return max(_BOUNDARIES, 2 * problem.bins)


def _search(problem: Problem) -> Mask:
    monotone, few_rows = problem.monotone, problem.whole.effective.total < FEW_ROWS
    tried = _likely_boundaries(problem, few_rows)
    shapes = list(SHAPES) if monotone == "auto" else [monotone or "up"]
    paths = Paths(problem, tried, shapes)
    chosen = np.full(len(tried), shapes[0])
    if monotone == "auto":
        chosen = _clearest_shapes(paths, problem.whole)
    cuts = np.zeros_like(tried)
    some_untried = tried.sum(axis=1) <= np.count_nonzero(problem.cells.sum(axis=2), axis=1)
    for shape in set(chosen.tolist()):
        columns = np.flatnonzero(chosen == shape)
        cuts[columns] = paths.cuts(shape, columns)
        _look_closer(problem, shape, tried, cuts, columns[(few_rows & some_untried)[columns]])
    return cuts


def _likely_boundaries(problem: Problem, few_rows: Mask) -> Mask:
    sizes, room = problem.cells.sum(axis=2), _room(problem)
    lengths = np.count_nonzero(sizes, axis=1)
    isotonic = ~few_rows & (lengths > room) & bool(problem.monotone)
    even = np.where(isotonic, max(room // 4, 2 * problem.bins), room)
    tried = _spread_over(running_totals(sizes), lengths, even, problem.least_weight)
    if len(greedy := np.flatnonzero(few_rows & (lengths > room))):
        cells, least = problem.cells[greedy], problem.least_weight[greedy]
        tried[greedy] |= tree_cuts(cells, 2 * problem.bins, "gini_gain", least)
    for column in np.flatnonzero(isotonic).tolist():
        filled = column, slice(lengths[column])
        steps = _isotonic_steps(
            problem.outcome[filled], sizes[filled], problem.least_weight[column]
        )
        tried[column, steps[:: len(steps) // room + 1]] = True
    return tried


def _spread_over(below: Floats, lengths: Codes, room: Codes, least: Floats) -> Mask:
    """Every boundary if there is room, else some at equal rows, and the first and last allowed."""
    boundary, total = np.arange(below.shape[1]), below[:, -1]
    step = total * (1 - 1e-9) / (room - 1)
    passed = np.minimum(np.floor(below / step[:, None]), room[:, None] - 2)
    tried = (np.diff(passed, prepend=-1) > 0) | (lengths <= room)[:, None]
    lowest = (below < least[:, None]).sum(axis=1)
    highest = (below < (total - least)[:, None]).sum(axis=1) - 1
    tried[np.arange(len(tried)), np.clip([lowest, highest, lengths], 0, lengths)] = True
    return tried & (boundary <= lengths[:, None])


def _isotonic_steps(outcome: Floats, sizes: Floats, least: float) -> Codes:
    """Where the best rising and falling fits step: with no other limit, the best monotone cuts."""
    from scipy.optimize import isotonic_regression  # slow to import

    rates = outcome / sizes
    fits = (isotonic_regression(rates, weights=sizes, increasing=up) for up in (True, False))
    steps = np.concatenate([fit.blocks for fit in fits])
    below = np.append(0, sizes.cumsum())[steps]
    return steps[np.minimum(below, sizes.sum() - below) >= least]


def _clearest_shapes(paths: Paths, whole: Counts) -> "np.ndarray":
    """Each column's better direction, unless a turn is clearly better than that."""
    up, down, peak, valley = map(paths.best, SHAPES)
    straight, turned = np.maximum(up, down), np.maximum(peak, valley)
    rows = whole.effective
    # Times this, a small IV or gain is a chi-squared statistic.
    scale = rows.total * (rows.class_shares.prod(axis=1) if whole.binary else 2 * scores.LN2)
    needed = _TURN_CHI2 * (rows.cells.shape[-1] - 1)
    turns = (turned > _TURN_GAIN * straight) & ((turned - straight) * scale > needed)
    return np.where(
        turns,
        np.where(peak >= valley * (1 - 1e-10), "peak", "valley"),
        np.where(up >= down * (1 - 1e-10), "up", "down"),
    )


def _look_closer(problem: Problem, shape: str, tried: Mask, cuts: Mask, columns: Codes) -> None:
    """Move some columns' cuts to the best boundaries between those that were tried around them."""
    for _ in range(_CLOSER_LOOKS):
        if not len(columns):
            return
        coarse = [_narrow(tried[each], cuts[each], _room(problem)) for each in columns.tolist()]
        paths = Paths(problem.of_columns(columns), tried[columns], SHAPES[shape][1])
        cuts[columns] = paths.cuts(shape, np.arange(len(columns)))
        columns = columns[coarse]


def _narrow(tried: Mask, cuts: Mask, room: int) -> bool:
    """Make one column's `tried` the boundaries near its cuts. It says whether it skips any."""
    before = np.flatnonzero(tried)
    places = np.flatnonzero(cuts[before]).tolist()
    tried[1 : before[-1]] = cuts[1 : before[-1]]
    skips = False
    for place in places:
        low, high = before.item(place - 1), before.item(place + 1)
        step = math.ceil((high - low) / max(3 * room // (2 * len(places)), 5))
        tried[low : high + 1 : step] = True
        skips |= step > 1
    return skips
