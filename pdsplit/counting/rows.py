"""The counting kernel: add a batch's rows into tables, for a stack of columns at once."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from pdsplit._utils.arrays import Codes, Floats, Mask, Values, code_type, count_cells
from pdsplit.measures.sums import Sums


class Rows(Struct, frozen=True):
    """What each of a batch's rows brings to any column's `Sums`, and which rows are `kept`."""

    classes: Codes
    class_count: int
    repeats: Floats | None = None  # how many rows it stands for, if not one
    weights: Floats | None = None
    squares: Floats | None = None
    amounts: Floats | None = None
    kept: Mask | None = None

    @classmethod
    def of_cells(cls, sums: Sums) -> tuple["Rows", Codes]:
        """A table's cells as rows, each standing for all those in it; and the bin of each."""
        codes, classes = sums.rows.nonzero()
        count = sums.rows.shape[1]
        return cls(classes.astype(code_type(count)), count, *astuple(sums[codes, classes])), codes

    @property
    def mass(self) -> Floats | None:
        """What the measures count for each row, if not one."""
        return self.repeats if self.weights is None else self.weights

    def classes_by_size(self, most: int) -> Codes:
        """Each row's class by its rank in size. Those from the `most`-th on are one."""
        sizes = np.bincount(self.classes, minlength=self.class_count)
        return np.minimum((-sizes).argsort(kind="stable").argsort(), most - 1)[self.classes]

    def select(self, values: Values) -> Values:
        """A column of the batch, without the rows that are left out."""
        return values if self.kept is None else values[self.kept]

    def tabulate(self, codes: Codes, bins: int) -> Sums:
        """Sum by bin and class, for one column's codes or a stack's. -1 is the last bin."""
        # Signed codes move up a bin, which is cheaper than looking for the -1.
        shift, columns = int(codes.dtype.kind == "i"), math.prod(codes.shape[:-1])
        size = (bins + shift) * self.class_count
        cells = codes.astype(code_type(size * columns + 1))
        if shift:
            cells += 1
        cells *= self.class_count
        cells += self.classes
        if columns > 1:
            cells += np.arange(0, size * columns, size, dtype=cells.dtype)[:, None]

        def table(masses: Floats | None) -> Floats:
            if masses is not None and columns > 1:
                masses = np.tile(masses, columns)
            sums = count_cells(cells.ravel(), size * columns, masses)
            sums = sums.reshape(*codes.shape[:-1], bins + shift, self.class_count)
            if shift:
                sums[..., -1, :] += sums[..., 0, :]
            return sums[..., shift:, :]

        others = (self.weights, self.squares, self.amounts)
        tables = (None if masses is None else table(masses) for masses in others)
        return Sums(table(self.repeats), *tables)
