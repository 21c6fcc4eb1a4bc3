"""Choose a target's classes and its event from its counted column, once for each report."""

import math
from typing import Any

import pandas as pd

from pdsplit.messages import UnknownName, listing, quoted
from pdsplit.reading.cells import as_text, category_names, form_of, holds_numbers
from pdsplit.reading.scales import NumberScale
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Column
from pdsplit.tally.slips import NO, YES, Classes, two_in_disguise
from pdsplit.tally.target import Target

MOST_CLASSES = 1000
_EVENTS = {
    *("true", "t", "yes", "y", "ja", "oui", "si", "sí"),
    *("positive", "pos", "event", "bad", "default", "defaulted", "delinquent", "charged off"),
    *("churn", "churned", "fraud", "spam"),
}
_NON_EVENTS = {"false", "no", "negative", "neg"}


def choose_target(column: Column, dtype: Any, positive: Any) -> tuple[Target, list[str]]:
    """The target that a counted column makes, and notes on what was assumed."""
    name = quoted(column.name)
    if column.binned is None:
        assert column.flaw is not None
        raise ValueError(f"{name} cannot be the target. {column.flaw[1]}")
    bins, weights = column.binned.bins, column.binned.tally.cells[:-1, 0].tolist()
    slots = [slot for slot, weight in enumerate(weights) if weight]
    if len(slots) > MOST_CLASSES:
        raise ValueError(
            f"The target {name} has {len(slots):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Group them, or name another column."
        )
    ranges = isinstance(bins, Intervals) and bins.ranged
    groups, notes = [[slot] for slot in slots], list[str]()
    if isinstance(bins, Intervals) and ranges:
        groups, notes = _ranges(bins, slots)
    elif len(slots) > 2 and form_of(dtype) != "category":
        groups, notes = two_in_disguise(column, slots, positive) or (groups, notes)
    if not groups:
        raise ValueError(
            f"The target {name} has no values: every row is missing or has a weight of zero."
        )

    class_of = [-1] * (bins.missing + 2)
    for which, group in enumerate(groups):
        for slot in group:
            class_of[slot] = which
    classes, event = _class_values(bins, [group[0] for group in groups], dtype), None
    if positive is not None:
        event = _find_class(positive, classes, [bins.label(group[0]) for group in groups], name)
    elif len(classes) == 2:
        event, why = _likely_event(classes, [sum(weights[at] for at in each) for each in groups])
        chosen = f"has {quoted(classes[event])} as its event, {why}; positive= changes that"
        notes += [chosen] if why else []
    elif len(classes) > 2 and not ranges:
        notes.append(f"has the classes {listing(classes, 5)}; for IV and lift, pass positive=")
    if event is not None and len(classes) > 1:
        class_of = [-1 if which < 0 else int(which == event) for which in class_of]
        other = classes[1 - event] if len(classes) == 2 else f"not {classes[event]}"
        classes = [other, classes[event]]
    return Target(column.name, bins, class_of, classes, ranges and column.kind == "number"), notes


def _ranges(bins: Intervals, slots: list[int]) -> tuple[Classes, list[str]]:
    """An amount's classes. Its placeholders and stray words are no amounts."""
    groups = [[slot] for slot in slots if slot < bins.regular]
    notes = [f"is cut at its quantiles into {len(groups)} classes"]
    if words := [bins.label(slot) for slot in slots if slot >= bins.first_word]:
        notes.append(f"is no number in the rows with {listing(words, 4)}, which are left out")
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
    for event in (0, 1):
        if words[event] in YES and words[1 - event] in {*NO, "-1"}:
            return event, None
    yes, no = [word in _EVENTS for word in words], [word in _NON_EVENTS for word in words]
    if yes[0] != yes[1]:
        return yes.index(True), None
    if no[0] != no[1]:
        return no.index(False), None
    if not math.isclose(sizes[0], sizes[1]):
        return int(sizes[1] < sizes[0]), "the rarer class"
    last = int(words[1] > words[0]) if isinstance(classes[0], str) else 1
    return last, "the last in sorted order"
