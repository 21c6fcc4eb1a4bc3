"""A feature's bins merged into a few groups, for tables that cross it with something else."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from pdsplit.arrays import Codes, Values
from pdsplit.binning.assign import code_type
from pdsplit.binning.edges import quantile_edges, shortest_decimal
from pdsplit.binning.spread import Spread
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Column

_CELL_ROWS = 6  # of the rarer class, wanted in a pair's average cell


@dataclass(frozen=True)
class Axis:
    """`group_of` gives each slot's group. The last group is for missing values."""

    name: Hashable
    bins: Bins
    group_of: Codes
    size: int

    def codes(self, values: Values) -> Codes:
        """Each row's group."""
        return self.group_of.take(self.bins.assign(values))

    def labels(self) -> list[str]:
        """Each group's label."""
        return [self._label(group) for group in range(self.size)]

    def _label(self, group: int) -> str:
        slots = np.flatnonzero(self.group_of[:-1] == group).tolist()
        if len(slots) == 1:
            return self.bins.labels[slots[0]]
        if isinstance(self.bins, Intervals) and slots[-1] < self.bins.regular:
            return self.bins.span(slots[0], slots[-1])
        return f"({len(slots):,} others)"


def axis_of(column: Column, ranges: int, levels: int) -> Axis:
    """The target-blind bins, as so many `ranges` of a number and so many `levels` at most."""
    binned = column.blind_bins()
    bins, rows = binned.bins, binned.tally.rows
    group_of = np.zeros(bins.missing + 2, int)
    first = groups = 0
    if isinstance(bins, Intervals):
        first, used = bins.regular, np.flatnonzero(rows[: bins.regular])
        places = used.astype(float)
        cuts = quantile_edges(Spread(places, places, rows[used]), ranges, shortest_decimal)
        group_of[:first] = np.searchsorted(cuts, np.arange(first), side="right")
        groups = len(cuts) + 1
    named = others = np.arange(first, bins.missing)
    if len(others) > (room := max(levels - groups, 1)):
        named = np.sort(others[(-rows[others]).argsort(kind="stable")[: room - 1]])
    group_of[others] = groups + len(named)
    group_of[named] = groups + np.arange(len(named))
    group_of[bins.missing :] = last = groups + min(len(others), room)
    return Axis(column.name, bins, group_of.astype(code_type(last + 1)), last + 1)


def coarse_axis(column: Column) -> Axis:
    """As few groups as leave some rows of the rarer class in each cell of a pair."""
    sizes = column.require_bins().tally.counts.effective.by_class
    rarer = sizes.min() if len(sizes) == 2 else sizes.mean()
    groups = int((rarer / _CELL_ROWS) ** 0.5)
    return axis_of(column, 4 if groups >= 4 else 2, min(max(groups, 4), 12))
