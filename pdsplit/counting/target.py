"""Read the target: count its values, then choose its classes and its event."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.messages import listing, quoted
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins, Ranges
from pdsplit.binning.edges import quantile_edges
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.binning.placeholders import code_buckets
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.counting.grouping import group_levels, spelling_notes
from pdsplit.counting.levels import past_the_limit
from pdsplit.counting.passes import Plan
from pdsplit.counting.survey import plan_count, plan_refined, plan_surveys
from pdsplit.counting.text import plan_text, unreadable, written_note
from pdsplit.counting.values import ValueSample
from pdsplit.reading.cells import UnreadableError, category_names, cells_of, form_of, holds_numbers
from pdsplit.reading.event import find_class, likely_event
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.scales import scale_of
from pdsplit.reading.two_classes import Classes, two_in_disguise

MOST_CLASSES = 1000
MOST_TARGET_VALUES = 20  # of a number, that are each a class
_QUANTILE_CLASSES = 5
_TAIL = 0.02  # of the rows, up to which a count's outermost values are one class


def plan_target(name: Hashable, dtype: Any) -> Plan[Column]:
    """Count a target's values or, if they are many numbers, its quantiles."""
    if scale := scale_of(dtype):
        return (yield from _plan_ordered(name, dtype, Ranges(scale)))
    try:
        text = yield from plan_text(name, dtype, DEFAULT_RECIPE)
    except UnreadableError as error:
        return unreadable(name, error)
    if uncut := text.uncut_ranges:
        column = yield from text.answering(name, _plan_ordered(name, dtype, uncut))
        note = written_note(uncut, column.require_bins().sums.sizes[-1])
        return replace(column, notes=(note, *column.notes, *text.remarks))
    if isinstance(text.values, ValueSample):
        return past_the_limit(name, text.values)
    bins, sums = group_levels(text.values, text.uncut_levels)
    return Column(name, bins.kind, Binned(bins, sums), notes=(*spelling_notes(bins), *text.remarks))


def _plan_ordered(name: Hashable, dtype: Any, uncut: Ranges) -> Plan[Column]:
    (survey,) = yield from plan_surveys([name], uncut, DEFAULT_RECIPE, {name: dtype})
    bins = np.array([MOST_TARGET_VALUES])
    values, rows = survey.histograms.buckets[0], survey.histograms.totals[0]
    if values > MOST_TARGET_VALUES or (values > _QUANTILE_CLASSES and 2 * values > rows):
        bins = np.array([_QUANTILE_CLASSES])
        survey = yield from plan_refined(survey, bins, code_buckets)
    ranges = survey.cut(quantile_edges(survey.histograms, bins, survey.uncut.scale))
    (binned,) = (yield from plan_count([name], ranges)).binned
    notes = (survey.placeholder_note(at, "whose rows are left out") for at in survey.placeholders)
    return Column(name, uncut.kind, binned, notes=tuple(notes))


def choose_target(column: Column, dtype: Any, positive: Any) -> tuple[Target, list[str]]:
    """The target that a counted column makes, and notes on what was assumed."""
    name = quoted(column.name)
    if column.binned is None:
        raise ValueError(f"{name} cannot be the target. {column.key or column.problem}")
    bins, weights = column.binned.bins, column.binned.sums.cells[:-1, 0].tolist()
    codes = [code for code, weight in enumerate(weights) if weight]
    if len(codes) > MOST_CLASSES:
        raise ValueError(
            f"The target {name} has {len(codes):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Group them, or name another column."
        )
    ranges = bins.ranged
    groups, notes = [[code] for code in codes], list[str]()
    if ranges:
        groups, notes = _ranges(bins, codes)
    elif len(codes) > 2 and form_of(dtype) != "category":
        labels = {code: bins.label(code) for code in codes}
        rows = dict(zip(codes, column.binned.sums.sizes[codes].tolist(), strict=True))
        groups, notes = two_in_disguise(column.name, labels, rows, positive) or (groups, notes)
    if not groups:
        raise ValueError(
            f"The target {name} has no values: every row is missing or has a weight of zero."
        )

    class_of = [-1] * (bins.missing + 2)
    for which, group in enumerate(groups):
        for code in group:
            class_of[code] = which
    classes, events = _class_values(bins, [group[0] for group in groups], dtype), list[int]()
    ordered = (
        len(groups) > 2 and positive is None and all(group[0] < bins.ranked for group in groups)
    )
    if positive is not None:
        listed = pd.api.types.is_list_like(positive) and not isinstance(positive, tuple)
        names = [bins.label(group[0]) for group in groups]
        asked = positive if listed else [positive]
        events = sorted({find_class(each, classes, names, name) for each in asked})
        if listed and not 0 < len(events) < len(classes):
            raise ValueError(f"positive must hold some of the classes of {name}, and not all.")
    elif len(classes) == 2:
        event, why = likely_event(classes, [sum(weights[at] for at in each) for each in groups])
        events = [event]
        chosen = f"has {quoted(classes[event])} as its event, {why}; positive= changes that"
        notes += [chosen] if why else []
    elif len(classes) > 2 and not ordered:
        notes.append(f"has the classes {listing(classes, 5)}; for IV and lift, pass positive=")
    several = tuple(classes[which] for which in events) if len(events) > 1 else ()
    if events and len(classes) > 1:
        class_of = [-1 if which < 0 else int(which in events) for which in class_of]
        label = " or ".join(map(str, several)) if several else classes[events[0]]
        other = f"not ({label})" if several else f"not {label}"
        classes = [classes[1 - events[0]] if len(classes) == 2 else other, label]
    numeric = column.kind == "number" and (ranges or ordered)
    if not ordered or bins.ordered:
        return Target(column.name, bins, class_of, classes, numeric, ordered, events=several), notes
    values = np.arange(1.0, bins.missing + 1)
    if holds_numbers(dtype):
        values = np.array(classes, float)
    else:
        notes.append(f"has ordered classes, whose means count {quoted(classes[0])} as 1, and so on")
    return Target(column.name, bins, class_of, classes, True, True, tuple(values.tolist())), notes


def with_pooled_tails(column: Column) -> Column:
    """A count's rare outermost values as one class, since a row or two make no class."""
    binned = column.binned
    if (
        not binned
        or not isinstance(bins := binned.bins, Ranges)
        or bins.ranged
        or bins.regular <= _QUANTILE_CLASSES
    ):
        return column
    sizes = binned.sums.sizes[: bins.regular]
    shares = sizes.cumsum()[:-1] / sizes.sum()  # below each edge
    first, last = (
        max(shares.searchsorted(_TAIL) - 1, 0),
        min(shares.searchsorted(1 - _TAIL), len(shares) - 1),
    )
    if last - first < 1 or last - first == len(shares) - 1:
        return column
    top = last - first + 1
    new_code = np.append(
        (np.arange(bins.regular) - first).clip(0, top),
        np.arange(bins.missing + 1 - bins.regular) + top + 1,
    )
    alone = np.bincount(new_code)[new_code] == 1
    singles = {int(new_code[code]): value for code, value in bins.singles.items() if alone[code]}
    pooled = replace(bins, edges=bins.edges[first : last + 1], singles=singles)
    return replace(column, binned=Binned(pooled, binned.sums.merged(new_code, pooled.missing + 1)))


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
