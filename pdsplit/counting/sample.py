"""The rows that are measured, and how they depend on each other."""

from collections.abc import Hashable
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats
from pdsplit.binning.binned import Binned
from pdsplit.counting.design import Batch, Design, Filter, Target
from pdsplit.reading.identity import Reader, identities, joint_identities

LEAST_UNITS = 15  # for their means to say much


class Dependence(Struct, frozen=True):
    """How rows depend on each other: the columns of each kind of unit, and that of time.

    Units are `crossed` if, like persons and items, neither lies within the other.
    """

    units: tuple[tuple[Hashable, ...], ...] = ()
    time: Hashable = None
    crossed: bool = False
    count: float = 1.0  # about how many there are of the first kind of unit
    readers: tuple[Reader, ...] = ()  # one for each of `columns`
    subjects: bool = False  # whether some unit is one subject over again, such as a patient

    @property
    def side_by_side(self) -> bool:
        """Whether the units are so few that each counts as a series of its own, over the time."""
        return self.time is not None and len(self.units) == 1 and self.count < LEAST_UNITS

    @property
    def unit_columns(self) -> list[Hashable]:
        """The columns that say whom a row is about."""
        return list(dict.fromkeys(chain(*self.units)))

    @property
    def columns(self) -> list[Hashable]:
        """Those, and then the time."""
        return self.unit_columns if self.time is None else [*self.unit_columns, self.time]

    def identify(self, batch: Batch) -> list[Floats]:
        """Each row's unit of each kind, as a hash from 0 to 1, and then its time."""
        read = {
            name: identities(batch[name], reader)
            for name, reader in zip(self.columns, self.readers, strict=True)
        }
        units = [joint_identities([read[name] for name in names]) for names in self.units]
        return units + [read[name] for name in self.columns[len(self.unit_columns) :]]


class Sample(Struct, frozen=True):
    """The rows that a design measures. `class_sizes` are weighted, and `rows` is not.

    `unlabelled` is the share of the source's rows that have no class, and so are not measured.
    """

    design: Design
    rows: int
    class_sizes: list[float]
    notes: tuple[str, ...] = ()
    unlabelled: float = 0.0
    dependence: Dependence | None = None

    @property
    def target(self) -> Target:
        """The classes."""
        assert self.design.target is not None
        return self.design.target

    @property
    def class_shares(self) -> Floats:
        """Each class's share of the weight."""
        return np.divide(self.class_sizes, sum(self.class_sizes))

    def within(self, name: Hashable, binned: Binned, code: int) -> "Sample":
        """Those of the rows that are in one bin."""
        filters = (*self.design.within, Filter(name, binned.bins, code))
        return replace(
            self,
            design=replace(self.design, within=filters),
            rows=int(binned.sums.sizes[code]),
            class_sizes=binned.sums.cells[code].tolist(),
            notes=(*self.notes, f"Only the rows where {name} is {binned.bins.labels[code]} count."),
        )
