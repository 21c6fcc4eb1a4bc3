"""The best partition of ordered bins with a given shape of trend, by dynamic programming.

A partition is a path through some boundaries, and each step of it is one bin. A trend only relates
a step to the one before, so the state is the last step, and the phase of the trend. The steps of a
whole stack of columns lie in one array, by the boundary at which they end and then by their rate.
A running maximum along that array is then the best earlier step with a lower rate.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, Mask, places_in_runs, ratio, running_totals
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts

# Each shape of trend: whether its last step rises, and the shapes that this step may extend.
SHAPES = {
    "up": (True, ("up",)),
    "down": (False, ("down",)),
    "peak": (False, ("up", "peak")),
    "valley": (True, ("down", "valley")),
}

# Values are whole numbers of a unit, so that an offset can keep boundaries apart with no rounding.
_UNITS = 1 << 37  # in a column's most valuable step
_APART = _UNITS << 10  # more than any path is worth
_NO_PATH = -_APART << 14  # less than any offset; a negative total is a path that does not exist
_MOST_TOTALS = 1 << 27


class Problem(NamedTuple):
    """Ordered bins [column, bin, class] to merge into at most `bins`. Empty ones come last."""

    cells: Floats
    outcome: Floats  # each bin's sum of what must trend: its events, or a numeric target
    events: Floats  # each bin's rows of the event
    whole: Counts  # the features' tables, with the bins that stay apart
    least_weight: Floats  # of a merged bin, by column
    least_events: int
    bins: int
    monotone: str | None  # with None, any step may follow any other, as if it rose

    def of_columns(self, columns: Codes) -> "Problem":
        """The same for some of the columns."""
        return self._replace(
            cells=self.cells[columns],
            outcome=self.outcome[columns],
            events=self.events[columns],
            whole=self.whole[columns],
            least_weight=self.least_weight[columns],
        )


class Steps:
    """Every allowed bin between two of a column's `tried` boundaries, which are called nodes.

    Step s runs from node `start[s]` to node `end[s]`. Those that end at node n begin at `first[n]`.
    Of those that end where s starts, the ones before `rank[s]` have a rate no higher than its own.
    """

    def __init__(self, problem: Problem, tried: Mask) -> None:
        self.column, self.boundary = tried.nonzero()
        counts = tried.sum(axis=1)
        _, self.place = places_in_runs(counts)
        self.last = counts.cumsum() - 1
        node = np.arange(len(self.place))[:, None]
        other = node - self.place[:, None] + np.arange(counts.max())
        other = np.minimum(other, self.last[self.column, None])

        cells, outcome, events = (
            running_totals(each)[tried] for each in (problem.cells, problem.outcome, problem.events)
        )
        weight = cells.sum(axis=1)
        between = weight[node] - weight.take(other)
        order = ratio(outcome[node] - outcome.take(other), between).argsort(axis=1, kind="stable")
        allowed = (other < node) & (between >= problem.least_weight[self.column, None])
        if problem.least_events:
            allowed &= events[node] - events.take(other) >= problem.least_events

        order = (order + node * other.shape[1]).ravel()
        arrives, rank = allowed.take(order), np.empty(other.shape, int)
        rank.ravel()[order] = arrives.cumsum()
        self.start, self.end = other.take(order[arrives]), order[arrives] // other.shape[1]
        self.first = np.append(0, allowed.sum(axis=1).cumsum())
        self.rank = self.first[self.start + 1]
        if problem.monotone:
            self.rank = rank[self.start, self.place[self.end]]
        self.value, self.unit = self._values(cells, problem.whole)

    def _values(self, cells: Floats, whole: Counts) -> tuple[Codes, Floats]:
        """Each step's part of the IV or the gain, in units; and each column's unit."""
        column = self.column[self.end]
        between = cells.T.take(self.end, axis=1) - cells.T.take(self.start, axis=1)
        bins = whole.with_bins(between.T[:, None], column)
        worth = (scores.bin_iv(bins) if bins.binary else scores.bin_gain(bins))[:, 0]
        unit = np.maximum.reduceat(worth, self.first[:-1][self.place == 0]) / _UNITS
        return (worth * ratio(1, unit)[column]).round().astype(int), unit

    def ending_at(self, nodes: Codes) -> Codes:
        """For each node, the steps that end there. The last repeats, to fill the row."""
        first, stop = self.first[nodes, None], self.first[nodes + 1, None]
        return np.minimum(first + np.arange((stop - first).max()), stop - 1)


class Paths:
    """The best paths through the `tried` boundaries, for some shapes. Each column must have one."""

    def __init__(self, problem: Problem, tried: Mask, shapes: Sequence[str]) -> None:
        self.steps = steps = Steps(problem, tried)
        self.width, self.shapes = tried.shape[1], list(shapes)
        self.bins = min(problem.bins, steps.place.max())
        if self.bins * len(shapes) * len(steps.start) > _MOST_TOTALS:
            raise ValueError(
                f'method="optimal" would need over 1 GB to search for {problem.bins} bins. '
                "Pass bins=100 or fewer, or a higher min_share."
            )
        # [cuts, shape, step]: the value of the best path that has so many cuts and ends so.
        self.totals = np.empty((self.bins, len(shapes), len(steps.start)), int)
        self.totals[0] = np.where(steps.place[steps.start] == 0, steps.value, -_APART)
        for place, shape in enumerate(shapes):
            self._extend(place, shape)

    def _extend(self, place: int, shape: str) -> None:
        """Fill in a shape's totals, one cut after another."""
        steps, (rises, extends) = self.steps, SHAPES[shape]
        turns_from = self.shapes.index(extends[0])
        forward, rank = (1, steps.rank) if rises else (-1, len(steps.rank) - steps.rank)
        offset = forward * _APART * steps.end
        gain = steps.value - forward * _APART * steps.start
        best = np.full(len(offset) + 1, _NO_PATH)
        offered = best[1:] if rises else best[:-1]
        for before, after in pairwise(self.totals):
            paths = before[place]
            if turns_from != place:
                paths = np.maximum(paths, before[turns_from])
            np.add(paths, offset, out=offered)
            np.add(np.maximum.accumulate(best[::forward]).take(rank), gain, out=after[place])

    def best(self, shape: str) -> Floats:
        """Each column's highest IV or gain with this shape."""
        finishing = self.totals[:, self.shapes.index(shape), self.steps.ending_at(self.steps.last)]
        return finishing.max(axis=(0, 2)) * self.steps.unit

    def cuts(self, shape: str, columns: Codes) -> Mask:
        """The inner boundaries of some columns' best paths. Of equal ones, that of fewest bins."""
        steps, place = self.steps, self.shapes.index(shape)
        turns_from = self.shapes.index(SHAPES[shape][1][0])
        rises = np.array([SHAPES[each][0] for each in self.shapes])
        offered = steps.ending_at(steps.last[columns])
        count, step = self._choose(self.totals[:, place, offered], offered)
        count[self.best(shape)[columns] <= 1e-14] = 0
        phase = np.full(len(columns), place)
        found = np.zeros((len(columns), self.width), bool)
        for cuts in reversed(range(count.max())):
            going = np.flatnonzero(count > cuts)
            node = steps.start[step[going]]
            found[going, steps.boundary[node]] = True
            offered = steps.ending_at(node)
            allowed = (offered < steps.rank[step[going], None]) == rises[phase[going], None]
            phases = np.array([np.full(len(going), turns_from), phase[going]])
            totals = np.where(allowed, self.totals[cuts][phases[..., None], offered], _NO_PATH)
            stays, step[going] = self._choose(totals, offered)
            phase[going[stays == 0]] = turns_from
        return found

    def _choose(self, totals: Codes, offered: Codes) -> tuple[Codes, Codes]:
        """From totals [option, column, step], each column's first best option, and its step."""
        by_column = totals.swapaxes(0, 1).reshape(len(offered), -1)
        # Each step of a path may be a unit off, from rounding.
        near_best = by_column >= by_column.max(axis=1, keepdims=True) - self.bins
        option, place = np.divmod(near_best.argmax(axis=1), offered.shape[1])
        return option, offered[np.arange(len(offered)), place]
