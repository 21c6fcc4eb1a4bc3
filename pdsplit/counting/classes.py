"""Choose the classes of a counted target, and its event."""

from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.messages import listing, quoted
from pdsplit.binning.bins import Bins
from pdsplit.binning.ranges import Ranges
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.reading.cells import category_names, cells_of, form_of, holds_numbers
from pdsplit.reading.event import find_class, likely_event
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.two_classes import Classes, two_in_disguise

MOST_CLASSES = 1000


def choose_target(column: Column, dtype: Any, positive: Any) -> tuple[Target, list[str]]:
    """The target that a counted column makes, and notes on what was assumed."""
    groups, notes = _classes(column, dtype, positive)
    bins, sums = column.require_bins().bins, column.require_bins().sums
    class_of = [-1] * (bins.missing + 2)
    for which, group in enumerate(groups):
        for code in group:
            class_of[code] = which
    codes = [group[0] for group in groups]
    classes = _class_values(bins, codes, dtype)
    numeric = column.kind == "number" and bins.ranged
    target = Target(column.name, bins, class_of, classes, numeric)

    if positive is not None:
        return _against_the_rest(target, _named_events(target, codes, positive)), notes
    if len(classes) == 2:
        event, why = likely_event(classes, [sums.cells[group].sum() for group in groups])
        if why:
            notes.append(
                f"has {quoted(classes[event])} as its event, {why}; positive= changes that"
            )
        return _against_the_rest(target, [event]), notes
    if len(classes) == 1:
        return target, notes
    if max(codes) >= bins.ranked:
        notes.append(f"has the classes {listing(classes, 5)}; for IV and lift, pass positive=")
        return target, notes
    if bins.ordered:
        if column.kind == "number" and not bins.ranged:
            notes.append("is read as ordered numbers. If they are only codes, make it a category")
        return replace(target, numeric=column.kind == "number", ordered=True), notes
    values = np.arange(1.0, bins.missing + 1)
    if holds_numbers(dtype):
        values = np.array(classes, float)
    else:
        notes.append(f"has ordered classes, whose means count {quoted(classes[0])} as 1, and so on")
    return replace(target, numeric=True, ordered=True, values=tuple(values.tolist())), notes


def _classes(column: Column, dtype: Any, positive: Any) -> tuple[Classes, list[str]]:
    """The codes that make up each class, and notes on any that were joined or left out."""
    name = quoted(column.name)
    if column.binned is None:
        raise ValueError(f"{name} cannot be the target. {column.key or column.problem}")
    bins, sums = column.binned.bins, column.binned.sums
    codes = np.flatnonzero(sums.cells[:-1, 0]).tolist()
    if len(codes) > MOST_CLASSES:
        raise ValueError(
            f"The target {name} has {len(codes):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Group them, or name another column."
        )
    groups, notes = [[code] for code in codes], list[str]()
    if bins.ranged:
        groups, notes = _ranges(bins, codes)
    elif len(codes) > 2 and form_of(dtype) != "category":
        labels = {code: bins.label(code) for code in codes}
        rows = dict(zip(codes, sums.sizes[codes].tolist(), strict=True))
        groups, notes = two_in_disguise(column.name, labels, rows, positive) or (groups, notes)
    if not groups:
        raise ValueError(
            f"The target {name} has no values: every row is missing or has a weight of zero."
        )
    return groups, notes


def _named_events(target: Target, codes: list[int], positive: Any) -> list[int]:
    """The classes that `positive` names. A tuple may be one class's name."""
    name, labels = quoted(target.name), list(map(target.bins.label, codes))
    one_name = isinstance(positive, tuple) and str(positive) in labels
    if one_name or not pd.api.types.is_list_like(positive):
        return [find_class(positive, target.classes, labels, name)]
    events = sorted({find_class(each, target.classes, labels, name) for each in positive})
    if not 0 < len(events) < len(target.classes):
        raise ValueError(f"positive must hold some of the classes of {name}, and not all.")
    return events


def _against_the_rest(target: Target, events: list[int]) -> Target:
    """Two classes, of which the second is these."""
    classes = target.classes
    if len(classes) == 1:
        return target
    class_of = [-1 if which < 0 else int(which in events) for which in target.class_of]
    if len(events) > 1:
        several = tuple(classes[which] for which in events)
        label = " or ".join(map(str, several))
        return replace(target, class_of=class_of, classes=[f"not ({label})", label], events=several)
    event = classes[events[0]]
    other = classes[1 - events[0]] if len(classes) == 2 else f"not {event}"
    return replace(target, class_of=class_of, classes=[other, event])


def _ranges(bins: Bins, codes: list[int]) -> tuple[Classes, list[str]]:
    """An amount's classes. Its placeholders and words are no amounts."""
    groups = [[code] for code in codes if code < bins.regular]
    labels = ", ".join(bins.label(code) for (code,) in groups)
    notes = [f"is cut into {len(groups)} ordered classes: {labels}"]
    if words := [bins.label(code) for code in codes if code >= bins.first_level]:
        notes.append(f"is no number in the rows with {listing(words, 4)}, which are left out")
    return groups, notes


def _class_values(bins: Bins, codes: list[int], dtype: Any) -> list[Any]:
    """Each class as the value that the user would type."""
    if isinstance(bins, Ranges):
        return [
            bins.scale.value(bins.singles[code]) if code in bins.singles else bins.label(code)
            for code in codes
        ]
    names = [bins.names[code] for code in codes]
    values: dict[str, Any] = {"False": False, "True": True}
    if isinstance(dtype, pd.CategoricalDtype):
        categories = cells_of(dtype.categories)
        values = dict(zip(category_names(categories), categories, strict=True))
    elif holds_numbers(dtype):
        values = {name: NumberScale().value(float(name)) for name in names}
    elif dtype.type is str or not set(names) <= set(values):
        return names
    return [values.get(name, name) for name in names]
