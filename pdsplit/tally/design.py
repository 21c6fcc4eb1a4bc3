"""Which rows count, in which class, and with what weight."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pdsplit.arrays import Codes, Floats, Mask, Values
from pdsplit.binning.assign import code_type
from pdsplit.messages import quoted
from pdsplit.reading.cells import UnreadableError
from pdsplit.reading.points import points_of
from pdsplit.reading.scales import NumberScale
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.sums import Rows
from pdsplit.tally.target import Target

Batch: TypeAlias = Mapping[Hashable, Values]


@dataclass(frozen=True)
class Design:
    """The target, and the columns of weights and counts. With no target, all rows are one class.

    `lenient` lets a bad weight pass while the target is being read, because until then it
    is not known which rows are left out anyway. `within` keeps only the rows in one slot of
    each of some columns. `unlabelled` keeps the rows with no class, as one more class.
    """

    target: Target | None = None
    weights: Hashable | None = None
    counts: Hashable | None = None
    lenient: bool = False
    within: tuple[tuple[Hashable, Bins, int], ...] = ()
    unlabelled: bool = False

    @property
    def reserved(self) -> list[Hashable]:
        """The columns that cannot be features."""
        target = [self.target.name] if self.target else []
        return target + [name for name in (self.weights, self.counts) if name is not None]

    @property
    def columns(self) -> list[Hashable]:
        """The columns that `rows` reads."""
        return self.reserved + [name for name, _, _ in self.within]

    def rows(self, batch: Batch) -> Rows:
        """Classify and weigh a batch's rows, once for all its columns."""
        length = len(next(iter(batch.values())))
        kept = labelled = np.ones(length, bool)
        classes, class_count, amounts = np.zeros(length, np.uint8), 1, None
        if target := self.target:
            class_count = len(target.classes)
            class_of = [which % (class_count + 1) for which in target.class_of]
            slots = target.bins.assign(batch[target.name])
            classes = np.array(class_of, code_type(class_count + 1)).take(slots)
            labelled = classes < class_count
            if self.unlabelled:
                class_count += 1
            else:
                kept = labelled
            if target.numeric and isinstance(target.bins, Intervals):
                scale = target.bins.scale
                amounts = points_of(batch[target.name], scale).numbers + float(scale.value(0.0))
        for name, bins, slot in self.within:
            kept &= bins.assign(batch[name]) == slot

        checked = kept & labelled
        repeats = self._amounts(batch, "counts", self.counts, checked)
        weights = self._amounts(batch, "weights", self.weights, checked)
        masses, mass = [repeats], repeats
        if weights is not None:
            mass = weights if repeats is None else weights * repeats
            masses += [mass, mass.clip(max=1e120) * weights.clip(max=1e120)]  # refused later
        if mass is not None:
            kept &= mass > 0
        if amounts is not None:
            masses.append(amounts if mass is None else np.where(kept, amounts, 0) * mass)
        if np.count_nonzero(kept) == length:
            return Rows(classes, class_count, masses)
        return Rows(classes[kept], class_count, [m if m is None else m[kept] for m in masses], kept)

    def draw(self, batch: Batch, share: float, seed: int) -> Codes:
        """The places of a random share of a batch's rows, once for each row that they stand for."""
        rows = self.rows(batch)
        places = rows.select(np.arange(len(next(iter(batch.values())))))
        repeats = np.ones(len(places), int) if rows.repeats is None else rows.repeats.astype(int)
        drawn: Codes = places.repeat(np.random.default_rng(seed).binomial(repeats, min(share, 1)))
        return drawn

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
