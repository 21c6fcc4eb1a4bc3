"""The best way to merge ordered bins, by dynamic programming.

A partition is a path through the boundaries 0..n, and a step from i to j is one bin. A trend
only relates a step to the one before, so the state is the last step, and the phase of the trend.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, ratio
from pdsplit.binning.split import first_best, greedy_cuts
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts

# Each shape of trend: whether its last step rises, and the shapes that this step may extend.
_SHAPES: dict[str, tuple[bool | None, tuple[str, ...]]] = {
    "up": (True, ("up",)),
    "down": (False, ("down",)),
    "peak": (False, ("up", "peak")),
    "valley": (True, ("down", "valley")),
    "any": (None, ("any",)),
}
_TURN_CHI2, _TURN_GAIN = 8, 1.05  # what a peak or a valley must add to be clearly better
FEW_ROWS = 20_000
_CLOSER_LOOKS = 3
_BOUNDARIES = 58  # with the usual min_share, three steps of this grid make a bin


@dataclass(frozen=True)
class Problem:
    """Ordered bins to merge into at most `bins`, each of at least `least` weight.

    `outcome` is each bin's sum of what must trend: its events, or a numeric target. `whole`
    is the feature's table, with the bins that stay apart.
    """

    cells: Floats
    outcome: Floats
    whole: Counts
    bins: int
    least: float
    events: Floats | None = None  # each bin's rows of the event, if a bin needs `least_events`
    least_events: int = 0


def optimal_cuts(problem: Problem, monotone: str | None) -> list[int]:
    """The cuts with the highest IV, or gain with more than two classes.

    This is exact with few boundaries. With more it is exact over evenly spread ones and some
    likely ones: the steps of isotonic fits or, with few rows, where single rows decide the
    best cuts, those of a greedy tree and then ever closer ones around the cuts found.
    """
    below = np.append(0, problem.cells.sum(axis=1).cumsum())
    last = len(problem.cells)
    few_rows = problem.whole.effective.total < FEW_ROWS
    room = max(_BOUNDARIES, 2 * problem.bins)
    isotonic = monotone and not few_rows and last > room
    even = max(room // 4, 2 * problem.bins) if isotonic else room
    tried = _spread_over(below, even, problem.least)
    if len(tried) <= last and few_rows:
        greedy = greedy_cuts(problem.cells, 2 * problem.bins, "gini_gain", problem.least)
        tried = _union(tried.tolist(), greedy)
    elif isotonic:
        tried = _union(tried.tolist(), _isotonic_steps(problem).tolist())
    shapes = ["up", "down", "peak", "valley"] if monotone == "auto" else [monotone or "any"]
    paths = _Paths(problem, tried, shapes)
    shape = _choose_shape(paths.best, problem.whole) if monotone == "auto" else shapes[0]
    cuts = paths.cuts(shape)

    for _ in range(_CLOSER_LOOKS if few_rows and len(tried) <= last else 0):
        at = tried.searchsorted(cuts)
        reach = list(zip(tried[at - 1].tolist(), tried[at + 1].tolist(), strict=True))
        steps = [-((low - high) // max(3 * room // (2 * len(cuts)), 5)) for low, high in reach]
        nearby = (
            range(low, high + 1, step) for (low, high), step in zip(reach, steps, strict=True)
        )
        tried = _union([0, last], cuts, *nearby)
        cuts = _Paths(problem, tried, _SHAPES[shape][1]).cuts(shape)
        if max(steps, default=1) == 1:
            break
    return cuts


def _spread_over(below: Floats, room: int, least: float) -> Codes:
    """Every boundary if there is room, else some at equal rows, and the first and last allowed."""
    if len(below) <= room + 1:
        return np.arange(len(below))
    total, last = below.item(-1), len(below) - 1
    even = below.searchsorted(np.arange(1, room - 1) * (total * (1 - 1e-9) / (room - 1)))
    lowest, past_highest = below.searchsorted([least, total - least]).tolist()
    return _union(even.tolist(), [0, min(lowest, last), max(past_highest - 1, 0), last])


def _union(*boundaries: Iterable[int]) -> Codes:
    return np.array(sorted(set().union(*boundaries)))


def _isotonic_steps(problem: Problem) -> Codes:
    """Where the best rising and falling fits step: with no other limit, the best monotone cuts."""
    from scipy.optimize import isotonic_regression  # slow to import

    sizes = problem.cells.sum(axis=1)
    fits = (
        isotonic_regression(problem.outcome / sizes, weights=sizes, increasing=up)
        for up in (True, False)
    )
    steps = np.concatenate([fit.blocks for fit in fits])
    below = np.append(0, sizes.cumsum())[steps]
    allowed: Codes = steps[np.minimum(below, sizes.sum() - below) >= problem.least]
    return allowed[:: len(allowed) // max(_BOUNDARIES, 2 * problem.bins) + 1]


def _choose_shape(best: dict[str, float], whole: Counts) -> str:
    straight = "up" if best["up"] >= best["down"] * (1 - 1e-11) else "down"
    turned = "peak" if best["peak"] >= best["valley"] * (1 - 1e-11) else "valley"
    if best[turned] <= _TURN_GAIN * best[straight]:
        return straight
    rows = whole.effective
    # Times this, a small IV or gain is a chi-squared statistic.
    scale = rows.total * (rows.class_shares.prod() if whole.binary else 2 * scores.LN2)
    needed = _TURN_CHI2 * (len(rows.by_class) - 1)
    return turned if (best[turned] - best[straight]) * scale > needed else straight


@cache
def _pairs(count: int) -> tuple[Any, Any]:
    return np.triu_indices(count, 1)


class _Paths:
    """The best paths through some boundaries, for some shapes.

    Arrays are indexed [place, j]: the step that ends at boundary j and starts at
    `order[place, j]`. Places are sorted by the step's rate, so a running maximum down the
    places is the best earlier step with a lower rate.
    """

    def __init__(self, problem: Problem, boundaries: Codes, shapes: Sequence[str]) -> None:
        self.boundaries = boundaries
        count = len(boundaries)
        value, rate = _steps(problem, boundaries)
        self.order = order = rate.argsort(axis=0, kind="stable")
        ends = np.arange(count)
        self.place = np.empty_like(order)
        self.place[order, ends] = ends[:, None]
        value = value[order, ends]
        # Where the step (i, j) stands among those that meet at its start, i.
        at_start = self.place[ends, order] * count + order

        first = np.where(order == 0, value, -np.inf)
        self.states = [dict.fromkeys(shapes, first)]
        most = problem.bins
        if problem.least:
            most = min(most, int(problem.cells.sum() / problem.least))
        for _ in range(min(most, count - 1) - 1):
            state = {shape: self._earlier(shape).take(at_start) + value for shape in shapes}
            self.states.append(state)
        self.totals = {
            shape: np.array([state[shape][:, -1] for state in self.states]) for shape in shapes
        }
        self.best = {shape: max(float(self.totals[shape].max()), 0.0) for shape in shapes}

    def _earlier(self, shape: str) -> Floats:
        """For a next step at each place, the best path so far that it may follow."""
        rises, extends = _SHAPES[shape]
        state = self.states[-1]
        paths = state[shape] if len(extends) == 1 else np.maximum(*(state[e] for e in extends))
        if rises is None:
            return np.broadcast_to(paths.max(axis=0), paths.shape)
        return np.maximum.accumulate(paths) if rises else np.maximum.accumulate(paths[::-1])[::-1]

    def cuts(self, shape: str) -> list[int]:
        """The best path's inner boundaries. Of equal paths, the one with fewest bins."""
        totals = self.totals[shape]
        if self.best[shape] <= 1e-14:
            return []
        steps, place = divmod(first_best(totals.ravel()), totals.shape[1])
        cuts, end = [], len(self.boundaries) - 1
        for state in reversed(self.states[:steps]):
            start = self.order[place, end]
            cuts.append(int(self.boundaries[start]))
            rises, extends = _SHAPES[shape]
            own = self.place[end, start]
            allowed = slice(None) if rises is None else slice(own) if rises else slice(own, None)
            paths = np.array([state[each][allowed, start] for each in extends])
            which, place = divmod(first_best(paths.ravel()), paths.shape[1])
            shape, place, end = extends[which], place + (allowed.start or 0), start
        return cuts[::-1]


def _steps(problem: Problem, boundaries: Codes) -> tuple[Floats, Floats]:
    """The value of each step [i, j], or -inf where it is not allowed, and its rate."""
    count = len(boundaries)
    sums = np.zeros((problem.cells.shape[1] + 1, count))
    pieces = np.add.reduceat(np.vstack([problem.cells.T, problem.outcome]), boundaries[:-1], axis=1)
    pieces.cumsum(axis=1, out=sums[:, 1:])
    starts, stops = _pairs(count)
    between = sums.take(stops, axis=1) - sums.take(starts, axis=1)
    bins = problem.whole.with_bins(between[:-1].T)
    worth = scores.bin_iv(bins) if bins.binary else scores.bin_gain(bins)
    value, rate = np.full((count, count), -np.inf), np.zeros((count, count))
    allowed = bins.by_bin >= problem.least
    if problem.events is not None:
        events = np.append(0, problem.events.cumsum())[boundaries]
        allowed &= events[stops] - events[starts] >= problem.least_events
    value[starts, stops] = np.where(allowed, worth, -np.inf)
    rate[starts, stops] = rate[stops, starts] = ratio(between[-1], bins.by_bin)
    return value, rate
