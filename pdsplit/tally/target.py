"""The target's classes, and which of them is the event. They are chosen once per report."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.messages import UnknownName, listing, plural, quoted
from pdsplit.reading.cells import as_text, category_names, form_of, holds_numbers
from pdsplit.reading.scales import NumberScale
from pdsplit.reading.spelling import NUMBER_BLANKS
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Binned, Column

MOST_CLASSES = 1000
_YES = {
    *("true", "t", "yes", "y", "positive", "pos", "bad", "default", "defaulted"),
    *("churn", "churned", "fraud", "spam", "event", "ja", "oui", "si", "sí"),
}
_SPELLINGS = ({"no", "n", "false", "f", "0"}, {"yes", "y", "true", "t", "1"})
_CLEAR_CLASS = 20  # rows, beside which a lone row is a stray and not a third class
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
    ranges = isinstance(bins, Intervals) and len(bins.lone) < bins.regular
    words = []
    if ranges:  # an amount's placeholders and stray words are no amounts
        words = [bins.label(slot) for slot in slots if slot >= getattr(bins, "first_word", 0)]
        slots = [slot for slot in slots if slot < bins.regular]
    if not slots:
        raise ValueError(
            f"The target {name} has no values: every row is missing or has a weight of zero."
        )
    groups, notes = [[slot] for slot in slots], list[str]()
    if not ranges and 2 < len(slots) <= 12 and form_of(dtype) != "category":
        plain = _two_classes_in_disguise(column.name, column.binned, slots)
        asked = as_text(positive).strip().casefold() if pd.api.types.is_scalar(positive) else None
        # An event that was asked for by name is no stray.
        if plain and (positive is None or asked in [bins.label(g[0]).casefold() for g in plain[0]]):
            groups, notes = plain
    class_of = np.full(bins.missing + 2, -1)
    for which, group in enumerate(groups):
        class_of[group] = which
    slots, sizes = (
        [group[0] for group in groups],
        np.array([sizes[group].sum() for group in groups]),
    )
    classes = _class_values(bins, slots, dtype)

    if ranges:
        notes.append(f"is cut into {len(classes)} classes of about equal rows")
    if words:
        notes.append(f"is no number in the rows with {listing(words, 4)}, which are left out")
    if positive is not None:
        event = _find_class(positive, classes, [bins.label(slot) for slot in slots], name)
    elif len(classes) == 2:
        event, why = _likely_event(classes, sizes.tolist())
        if why:
            notes.append(
                f"has {quoted(classes[event])} as its event, {why}; positive= changes that"
            )
    elif len(classes) > 2 and np.sort(sizes)[-2:].sum() >= 0.98 * sizes.sum():
        rare = [classes[which] for which in np.argsort(sizes)[:-2].tolist()]
        notes.append(
            f"has two main classes, and also {listing(rare, 4)}; for IV and lift, pass positive="
        )
    if len(classes) > 1 and (positive is not None or len(classes) == 2):
        class_of = np.where(class_of < 0, -1, class_of == event)
        other = classes[1 - event] if len(classes) == 2 else f"not {classes[event]}"
        classes = [other, classes[event]]
    numeric = ranges and column.kind == "number"
    return Target(column.name, bins, class_of.tolist(), classes, numeric), notes


def _two_classes_in_disguise(
    name: Hashable, binned: Binned, slots: list[int]
) -> tuple[list[list[int]], list[str]] | None:
    """The two groups of slots that a yes/no target is, once its slips are seen through.

    Slips are other spellings of yes and no, a repeated header, and a lone row such as a total.
    """
    rows = binned.tally.rows
    words = {slot: binned.bins.label(slot).casefold() for slot in slots}
    rare = [slot for slot in slots if rows[slot] <= rows.sum() / 30]
    header = {slot for slot in rare if binned.bins.label(slot) == str(name).strip()}
    proper = [
        slot for slot in slots if slot not in header and words[slot] not in NUMBER_BLANKS - {"none"}
    ]
    groups = [[slot for slot in proper if words[slot] in side] for side in _SPELLINGS]
    if not all(groups) or any(
        rows[slot] > 1 for slot in proper if slot not in groups[0] + groups[1]
    ):
        groups = [[slot] for slot in proper if rows[slot] > 1]
    strays = [slot for slot in slots if not any(slot in group for group in groups)]
    if len(groups) != 2 or len(strays) > 3:
        return None
    if strays and min(rows[group].sum() for group in groups) < _CLEAR_CLASS:
        return None

    def labels(some: list[int]) -> str:
        return listing([binned.bins.label(slot) for slot in some])

    groups = [sorted(group, key=lambda slot: -rows[slot]) for group in groups]
    notes = [f"has {labels(group)} as one class" for group in groups if len(group) > 1]
    if strays:
        notes.append(
            f"has {labels(strays)} in {plural(rows[strays].sum(), 'row')}, left out as no class"
        )
    return groups, notes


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
    elif holds_numbers(dtype):
        values = {name: NumberScale().value(float(name)) for name in names}
    elif dtype.type is str or not set(names) <= set(values):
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
