"""What is summed for each bin and class. Sums of batches add up to those of the whole source."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import attrgetter, getitem
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from pdsplit._utils.arrays import Codes, Floats, places_in_runs, ratio
from pdsplit.measures.counts import HUGE, Counts

PRIVATE_ROWS = 5  # under which a level is not named, nor a mean given
_STACK_CELLS = 1 << 16  # so that a stack's temporaries stay in cache


class Sums(Struct, frozen=True, gc=False):
    """Tables [bin, class], or stacks of them along leading axes.

    Under sampling weights, `weights` and `squares` sum the weights and their squares. With a
    numeric target, `amounts` sums its weighted values.
    """

    rows: Floats
    weights: Floats | None = None
    squares: Floats | None = None
    amounts: Floats | None = None

    @classmethod
    def combine(cls, join: Callable[[Any], Floats], parts: Sequence["Sums"]) -> "Sums":
        """Each table joined from those of several parts."""
        kept = [name for name, table in asdict(parts[0]).items() if table is not None]
        return cls(**{name: join(list(map(attrgetter(name), parts))) for name in kept})

    def map(self, change: Callable[[Floats], Floats]) -> "Sums":
        """The same change made to each table."""
        tables: Any = (None if table is None else change(table) for table in astuple(self))
        return Sums(*tables)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums.combine(lambda tables: np.add(*tables), [self, other])

    def __getitem__(self, index: Any) -> "Sums":
        return self.map(lambda table: table[index])

    @property
    def sizes(self) -> Floats:
        """Rows by bin."""
        return np.einsum("...c->...", self.rows)  # quicker than sum on a short axis

    @property
    def cells(self) -> Floats:
        """What the measures use: weight by bin and class, or else rows."""
        return self.rows if self.weights is None else self.weights

    @property
    def counts(self) -> Counts:
        """The table, ready for any measure."""
        return Counts(self.cells, self.squares)

    @property
    def target_sums(self) -> Floats | None:
        """A numeric target's weighted sum by bin."""
        return None if self.amounts is None else self.amounts.sum(axis=-1)

    @property
    def means(self) -> Floats | None:
        """A numeric target's mean by bin. Over a few rows it would give them away, so it is NaN."""
        if (totals := self.target_sums) is None:
            return None
        return np.where(self.sizes < PRIVATE_ROWS, np.nan, ratio(totals, self.cells.sum(axis=-1)))

    def discreet(self) -> "Sums":
        """With only what `means` needs of a numeric target: each bin's sum, in its first cell."""
        if (totals := self.target_sums) is None:
            return self
        amounts = np.zeros_like(self.rows)
        amounts[..., 0] = np.where((self.sizes > 0) & (self.sizes < PRIVATE_ROWS), np.nan, totals)
        return replace(self, amounts=amounts)

    def merged(self, new_code: Codes, bins: int) -> "Sums":
        """Each bin added into the one that `new_code` gives it, which may differ by table."""
        if self.rows.size > HUGE and np.array_equal(new_code, np.arange(bins)):
            return self
        stack = self.rows.shape[:-2]
        tables = math.prod(stack)
        places = (new_code + bins * np.arange(tables).reshape(*stack, 1)).ravel()

        def merge(table: Floats) -> Floats:
            added = np.empty((table.shape[-1], tables * bins))
            for which in range(len(added)):
                added[which] = np.bincount(places, table[..., which].ravel(), tables * bins)
            return added.T.reshape(*stack, bins, -1)

        return self.map(merge)

    def split(self, bins: int) -> "Sums":
        """One long table as a stack of tables of so many bins."""
        return self.map(lambda table: table.reshape(-1, bins, table.shape[-1]))

    def unstacked(self, lengths: Sequence[int]) -> list["Sums"]:
        """A stack's tables, each cut to its own number of bins."""
        tables = (
            repeat(None) if stack is None else map(getitem, stack, map(slice, lengths))
            for stack in astuple(self)
        )
        return list(map(Sums, *tables))


def stacked(parts: Sequence[Sums]) -> Sums:
    """Several tables as one stack, filled out with empty bins."""
    if len(parts) == 1 and parts[0].rows.size > HUGE:
        return parts[0][None]
    lengths = np.array([len(part.rows) for part in parts])
    table, code = places_in_runs(lengths)

    def stack(tables: list[Floats]) -> Floats:
        cells, width = np.concatenate(tables), lengths.max()
        # The longer axis goes innermost in memory, because NumPy is slow along a short one.
        if len(parts) > width:
            whole = np.zeros((cells.shape[1], width, len(parts))).T
        else:
            whole = np.zeros((cells.shape[1], len(parts), width)).transpose(1, 2, 0)
        whole[table, code] = cells
        return whole

    return Sums.combine(stack, parts)


def similar_sizes(tables: Mapping[int, Sums]) -> list[list[int]]:
    """The keys of tables to stack together. The longest come first, so padding wastes little."""
    size = {key: table.rows.size for key, table in tables.items()}
    longest_first, start, stacks = sorted(size, key=size.__getitem__, reverse=True), 0, []
    while start < len(size):
        stacks.append(longest_first[start : start + _STACK_CELLS // size[longest_first[start]] + 1])
        start += len(stacks[-1])
    return stacks


def in_stacks_by_size(tables: Sequence[Sums]) -> Iterator[tuple[list[int], Sums]]:
    """Such stacks, each with its tables' places."""
    for places in similar_sizes(dict(enumerate(tables))):
        yield places, stacked([tables[place] for place in places])
