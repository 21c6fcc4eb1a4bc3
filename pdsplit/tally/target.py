"""The target's classes, and which of them is the event. They are chosen once per report."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.messages import UnknownName, listing, quoted
from pdsplit.reading.cells import as_text, category_names
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Column

MOST_CLASSES = 1000
_YES = {
    *("true", "t", "yes", "y", "positive", "pos", "bad", "default", "defaulted"),
    *("churn", "churned", "fraud", "spam", "event", "ja", "oui", "si", "sí"),
}
_NO = {"false", "no", "negative", "neg"}


@dataclass(frozen=True)
class Target:
    """The classes. With two, the event is the second.

    `class_of` maps each slot of `bins` to its class, or to -1 for rows that are left out.
    `numeric` says that the classes are ranges of a number, whose mean is worth showing.
    """

    name: Hashable
    bins: Bins
    class_of: list[int]
    classes: list[Any]
    numeric: bool = False

    @property
    def binary(self) -> bool:
        """Whether there are two classes."""
        return len(self.classes) == 2

    @property
    def positive(self) -> Any:
        """The event class, or None with more than two."""
        return self.classes[1] if self.binary else None

    def require_binary(self, call: str) -> None:
        """Refuse a call that needs an event, if there are more than two classes."""
        if not self.binary:
            raise ValueError(
                f"{call} needs two classes, and {quoted(self.name)} has {len(self.classes)}. "
                f"Pick the event: positive={quoted(self.classes[0])}."
            )

    def __str__(self) -> str:
        return f"{self.name} = {self.positive}" if self.binary else str(self.name)


def choose_target(column: Column, dtype: Any, positive: Any) -> tuple[Target, list[str]]:
    """The target that a counted column makes, and notes on what was assumed."""
    name = quoted(column.name)
    if column.binned is None:
        assert column.flaw is not None
        raise ValueError(f"{name} cannot be the target. {column.flaw[1]}")
    bins, sizes = column.binned.bins, column.binned.tally.cells[:-1, 0]
    slots: list[int] = np.flatnonzero(sizes).tolist()
    if len(slots) > MOST_CLASSES:
        raise ValueError(
            f"The target {name} has {len(slots):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Group them, or name another column."
        )
    classes = _class_values(bins, slots, dtype)
    if not classes:
        raise ValueError(f"The target {name} has no values: every row is missing or has no weight.")

    notes = []
    class_of = np.full(bins.missing + 2, -1)
    class_of[slots] = range(len(slots))
    ranges = isinstance(bins, Intervals) and len(bins.lone) < bins.regular
    if ranges:
        notes.append(f"is cut into {len(classes)} classes of about equal rows")
    if positive is not None:
        event = _find_class(positive, classes, [bins.label(slot) for slot in slots], name)
    elif len(classes) == 2:
        event, why = _likely_event(classes, sizes[slots].tolist())
        if why:
            notes.append(
                f"has {quoted(classes[event])} as its event, {why}; positive= changes that"
            )
    if len(classes) > 1 and (positive is not None or len(classes) == 2):
        class_of[slots] = np.arange(len(slots)) == event
        other = classes[1 - event] if len(classes) == 2 else f"not {classes[event]}"
        classes = [other, classes[event]]
    numeric = ranges and column.kind == "number" and bins.missing == bins.regular
    return Target(column.name, bins, class_of.tolist(), classes, numeric), notes


def _class_values(bins: Bins, slots: list[int], dtype: Any) -> list[Any]:
    """Each class as the value that the user would type."""
    if isinstance(bins, Intervals):
        return [
            bins.scale.value(bins.lone[slot]) if slot in bins.lone else bins.label(slot)
            for slot in slots
        ]
    names = [bins.names[slot] for slot in slots]
    values: dict[str, Any] = {"False": False, "True": True}
    if isinstance(dtype, pd.CategoricalDtype):
        categories = dtype.categories.tolist()
        values = dict(zip(category_names(categories), categories, strict=True))
    elif isinstance(dtype, pd.StringDtype) or not set(names) <= set(values):
        return names
    return [values.get(name, name) for name in names]


def _find_class(positive: Any, classes: list[Any], labels: list[str], name: str) -> int:
    if pd.api.types.is_list_like(positive) and not isinstance(positive, tuple):
        raise TypeError(f"positive must be one class of {name}: {listing(classes, 20)}.")
    text = str(positive) if isinstance(positive, tuple) else as_text(positive)
    attempts: tuple[tuple[Any, list[Any]], ...] = (
        (text, labels),
        (text.strip().casefold(), [label.casefold() for label in labels]),
        (None if positive is pd.NA else positive, classes),
    )
    for wanted, choices in attempts:
        if wanted in choices:
            return choices.index(wanted)
    raise UnknownName(
        f"positive={quoted(positive)} is not a class of {name}. Choose from {listing(classes, 20)}."
    )


def _likely_event(classes: list[Any], sizes: list[float]) -> tuple[int, str | None]:
    """The event among two classes, and the reason if it is not plain from its name."""
    words = [str(value).strip().casefold() for value in classes]
    if set(words) in ({"0", "1"}, {"-1", "1"}):
        return words.index("1"), None
    yes, no = [word in _YES for word in words], [word in _NO for word in words]
    if yes[0] != yes[1]:
        return yes.index(True), None
    if no[0] != no[1]:
        return no.index(False), None
    if not math.isclose(sizes[0], sizes[1]):
        return int(sizes[1] < sizes[0]), "the rarer class"
    last = int(words[1] > words[0]) if isinstance(classes[0], str) else 1
    return last, "the last in sorted order"
