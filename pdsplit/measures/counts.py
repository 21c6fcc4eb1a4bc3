"""The table that every measure is a function of."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, ratio, slices

HUGE = 1 << 22  # cells, past which a temporary copy of a table costs too much memory


class Counts:
    """Rows by bin and class: one table, or a stack of them along leading axes.

    Empty bins change no measure, so tables of different lengths stack with zero padding.
    With two classes the event is the second. Under sampling weights `cells` sums the
    weights and `squares` sums their squares.
    """

    def __init__(self, cells: Floats, squares: Floats | None = None) -> None:
        self.cells = cells
        self.squares = squares
        self.measured: dict[object, Floats] = {}
        self.by_bin: Floats = cells.sum(axis=-1)
        self.by_class: Floats = cells.sum(axis=-2)
        self.total: Floats = self.by_bin.sum(axis=-1)

    def __getitem__(self, tables: Any) -> "Counts":
        return Counts(self.cells[tables], None if self.squares is None else self.squares[tables])

    def with_bins(self, cells: Floats, tables: Codes | None = None) -> "Counts":
        """Other bins of the same rows, which may overlap, to be judged by this table's totals.

        Of a stack, `tables` may say whose totals each of the new tables has.
        """
        other = Counts(cells)
        totals = self.by_class, self.total, self.row_weight
        other.by_class, other.total, other.row_weight = (
            each if tables is None else each.T.take(tables, axis=-1).T for each in totals
        )
        return other

    def of_each_bin(self, measure: Callable[["Counts"], Any]) -> Floats:
        """A measure that has a value for each bin. A huge table gives it a block at a time."""
        if self.cells.size <= HUGE:
            return np.asarray(measure(self))
        bins = self.cells.shape[-2]
        blocks = slices(bins, HUGE * bins // self.cells.size // 4 + 1)
        parts = [measure(self.with_bins(self.cells[..., block, :])) for block in blocks]
        return np.concatenate(parts, self.cells.ndim - 2)

    def discounted(self, design_effect: Floats | float) -> "Counts":
        """The same tables, of rows that depend on each other and so hold less evidence."""
        if np.all(design_effect == 1):
            return self
        squares = self.cells if self.squares is None else self.squares
        return Counts(self.cells, squares * np.asarray(design_effect)[..., None, None])

    @property
    def binary(self) -> bool:
        """Whether there are two classes."""
        return bool(self.cells.shape[-1] == 2)

    @cached_property
    def bins(self) -> Floats:
        """How many bins hold rows."""
        return (self.by_bin > 0).sum(axis=-1, dtype=float)

    @cached_property
    def bin_shares(self) -> Floats:
        """Each bin's share of all rows."""
        return ratio(self.by_bin, self.total[..., None])

    @cached_property
    def class_shares(self) -> Floats:
        """Each class's share of all rows."""
        return ratio(self.by_class, self.total[..., None])

    @cached_property
    def rates(self) -> Floats:
        """Each class's share of each bin."""
        return ratio(self.cells, self.by_bin[..., None])

    @cached_property
    def within_class(self) -> Floats:
        """Each bin's share of each class."""
        return ratio(self.cells, self.by_class[..., None, :])

    @cached_property
    def residuals(self) -> Floats:
        """Pearson's residuals: how far each cell is from independence."""
        expected = self.by_bin[..., None] * self.class_shares[..., None, :]
        return ratio(self.cells - expected, np.sqrt(expected))

    @cached_property
    def row_weight(self) -> Floats:
        """The weight of one effective row in each class (Kish)."""
        if self.squares is None:
            return np.sign(self.by_class)
        return ratio(self.squares.sum(axis=-2), self.by_class)

    @property
    def effective(self) -> "Counts":
        """The unweighted table that holds as much evidence as this one."""
        return self if self.squares is None else self._unweighted

    @cached_property
    def _unweighted(self) -> "Counts":
        # Dividing by a weight per class and a weight per bin keeps every odds ratio. The
        # bin's is set so that its log-odds keep their variance, which rare classes dominate.
        assert self.squares is not None
        class_weight = self.row_weight[..., None, :]
        influence = ratio(self.by_class > 0, self.class_shares**2)[..., None, :]
        bin_weight = ratio(
            (self.squares * influence).sum(axis=-1),
            (self.cells * class_weight * influence).sum(axis=-1),
        )
        return Counts(ratio(self.cells, bin_weight[..., None] * class_weight))
