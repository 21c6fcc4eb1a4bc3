"""Which rows count, in which class, and with what weight."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, Mask, Values, code_type
from pdsplit._utils.messages import quoted
from pdsplit.binning.bins import Bins
from pdsplit.binning.ranges import Ranges
from pdsplit.counting.rows import Rows
from pdsplit.reading.cells import UnreadableError
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.points import points_of

Batch: TypeAlias = Mapping[Hashable, Values]


class Target(Struct, frozen=True):
    """The classes. With two, the event is the second.

    `class_of` maps each code of `bins` to its class, or to -1 for rows that are left out.
    `ordered` says that they follow each other, and `numeric` that they have means. Those are of
    the `values` of its levels, if it has levels.
    """

    name: Hashable
    bins: Bins
    class_of: list[int]
    classes: list[Hashable]
    numeric: bool = False
    ordered: bool = False
    values: tuple[float, ...] = ()
    events: tuple[Hashable, ...] = ()  # the values that make up the event, if they are several

    @property
    def binary(self) -> bool:
        """Whether there are two classes."""
        return len(self.classes) == 2

    @property
    def positive(self) -> Any:
        """The event class or a list of them, or None with more than two classes."""
        if self.events:
            return list(self.events)
        return self.classes[1] if self.binary else None

    def outcomes(self, cells: Values) -> tuple[Codes, Floats | None]:
        """Each row's class, which is one past the last if it has none; and any numeric value."""
        none = len(self.classes)
        class_of = [none if which < 0 else which for which in self.class_of]
        codes = self.bins.assign(cells)
        classes = np.array(class_of, code_type(none + 1)).take(codes)
        if self.values:
            return classes, np.array(self.values).take(codes, mode="clip")
        if self.numeric and isinstance(self.bins, Ranges):
            origin = float(getattr(self.bins.scale, "origin", 0))
            return classes, points_of(cells, self.bins.scale).numbers + origin
        return classes, None

    def require_binary(self, call: str) -> None:
        """Refuse a call that needs an event, if there are more than two classes."""
        if not self.binary:
            raise ValueError(
                f"{call} needs two classes, and {quoted(self.name)} has {len(self.classes)}. "
                f"Pick the event: positive={quoted(self.classes[0])}."
            )

    def __str__(self) -> str:
        return f"{self.name} = {self.classes[1]}" if self.binary else str(self.name)


class Filter(Struct, frozen=True):
    """Keeps the rows in one bin of a column."""

    name: Hashable
    bins: Bins
    code: int


class Design(Struct, frozen=True):
    """The target, and the columns of weights and counts. With no target, all rows are one class.

    `lenient` lets a bad weight pass while the target is being read, because until then it
    is not known which rows are left out anyway. `unlabelled` keeps the rows with no class, as
    one more class.
    """

    target: Target | None = None
    weights: Hashable = None
    counts: Hashable = None
    lenient: bool = False
    within: tuple[Filter, ...] = ()
    unlabelled: bool = False

    @property
    def reserved(self) -> list[Hashable]:
        """The columns that cannot be features."""
        target = [self.target.name] if self.target else []
        return target + [name for name in (self.weights, self.counts) if name is not None]

    @property
    def columns(self) -> list[Hashable]:
        """The columns that `rows` reads."""
        return self.reserved + [each.name for each in self.within]

    def rows(self, batch: Batch) -> Rows:
        """Classify and weigh a batch's rows, once for all its columns."""
        length = len(next(iter(batch.values())))
        classes: Codes = np.zeros(length, np.uint8)
        class_count, amounts = 1, None
        if target := self.target:
            classes, amounts = target.outcomes(batch[target.name])
            class_count = len(target.classes)
        kept, labelled = np.ones(length, bool), classes < class_count
        for each in self.within:
            kept &= each.bins.assign(batch[each.name]) == each.code
        repeats = self._amounts(batch, "counts", self.counts, kept & labelled)
        weights = self._amounts(batch, "weights", self.weights, kept & labelled)
        if target and self.unlabelled:
            class_count += 1
        else:
            kept &= labelled

        mass, squares = repeats, None
        if weights is not None:
            mass = weights if repeats is None else weights * repeats
            weights, squares = mass, mass.clip(max=1e120) * weights.clip(max=1e120)  # refused later
        if mass is not None:
            kept &= mass > 0
            amounts = None if amounts is None else np.where(kept, amounts, 0) * mass
        masses = repeats, weights, squares, amounts
        if kept.all():
            return Rows(classes, class_count, *masses)
        of_kept: Any = (None if each is None else each[kept] for each in masses)
        return replace(Rows(classes[kept], class_count, *of_kept), kept=kept)

    def draw(self, batch: Batch, share: float, seed: int) -> Codes:
        """The places of a random share of a batch's rows, once for each row that they stand for."""
        rows = self.rows(batch)
        places = rows.select(np.arange(len(next(iter(batch.values())))))
        repeats = np.ones(len(places), int) if rows.repeats is None else rows.repeats.astype(int)
        return places.repeat(np.random.default_rng(seed).binomial(repeats, min(share, 1)))

    def _amounts(self, batch: Batch, option: str, name: Hashable, checked: Mask) -> Floats | None:
        if name is None:
            return None
        values = batch[name]
        try:
            amounts = points_of(values, NumberScale()).numbers.astype(float)
        except UnreadableError as error:
            raise ValueError(f"{option}={quoted(name)} {error}.") from None
        faults = {"missing or not a number": np.isnan(amounts), "negative": amounts < 0}
        faults["infinite"] = np.isinf(amounts)
        if option == "counts":
            faults["a fraction (for those, use weights=)"] = np.floor(amounts) < amounts
        for fault, rows in faults.items():
            if not self.lenient and (rows & checked).any():
                raise ValueError(
                    f"{option}={quoted(name)} has a value that is {fault}. "
                    "Correct those rows or drop them."
                )
            amounts[rows] = 1
        return amounts
