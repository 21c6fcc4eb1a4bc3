"""Settle how a study's rows depend on each other, as `unit=` and `time=` say."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.messages import quoted
from pdsplit._utils.names import as_names
from pdsplit.binning.recipe import Recipe
from pdsplit.counting.column import Column
from pdsplit.counting.glimpse import Glimpse, at_the_ends, glimpse_of, glimpse_tasks
from pdsplit.counting.repeats import Repeats
from pdsplit.counting.sample import Dependence, Sample
from pdsplit.counting.series import apart_from, find_time
from pdsplit.counting.units import Unit, are_crossed, find_units, given_units, side_by_side
from pdsplit.measures.significance import significance
from pdsplit.reading.cells import form_of
from pdsplit.reading.spelling import Spelling
from pdsplit.sources.study import Study

_ALLOWED = "the verdicts allow for that."


def counted_with_dependence(
    study: Study, recipes: Mapping[Hashable, Recipe], unit: Any, time: Any
) -> Study:
    """Count the features, and look for units and time in the same passes."""
    source, sample = study.source, study.sample
    auto_unit, auto_time = (isinstance(each, str) and each == "auto" for each in (unit, time))
    from_index = source.index_columns()
    given = [] if auto_unit or unit is None else as_names(unit, source.dtypes)
    unit_names = [_column(study, name, "unit") for name in given]
    time = None if auto_time or time is None else _column(study, time, "time")
    # Under `counts`, rows are combinations of values, which would all look like keys.
    searching = (auto_unit or auto_time) and sample.design.counts is None
    given = unit_names if time is None else [*unit_names, time]
    if not (searching or given):
        return study.counted(recipes)

    reserved = set(sample.design.reserved)
    names = at_the_ends([name for name in (*from_index, *source.dtypes) if name not in reserved])
    names = [name for name in names if form_of(source.dtypes[name]) != "other"]
    names = [*names, *given] if searching or unit_names else given
    tasks = glimpse_tasks(sample, {name: source.dtypes[name] for name in names})
    columns, found = study.count_beside(recipes, tasks)
    glimpse = glimpse_of(sample, found)
    _check_given(glimpse, given, time)
    units = given_units(glimpse, unit_names) if unit_names else []
    repeats = Repeats(glimpse) if searching and auto_unit else None
    if repeats:
        units = find_units(repeats)
    if searching and auto_time:
        time = find_time(glimpse, units)
    if repeats and time is not None:
        units = apart_from(glimpse.columns[time], units) or side_by_side(repeats, time)
    units = [each for each in units if each.names != (time,)]
    for unit in units:
        if unit.subject and (name := unit.names[-1]) in columns:
            seen = "It says whom a row is about, and the same ones come again: a key."
            columns[name] = replace(columns[name], key=columns[name].key or seen)
    if units or time is not None:
        sample = _with_dependence(sample, glimpse, units, time)
    study = replace(study, sample=sample).with_columns(recipes, columns)
    doubtful = [
        name
        for name, column in study.columns.items()
        if column.views_tried > 1 and not _view_holds(column, sample)
    ]
    usual = {name: replace(recipes[name], view="cleaned") for name in doubtful}
    return study.counted(usual) if usual else study


def _check_given(glimpse: Glimpse, names: list[Hashable], time: Hashable) -> None:
    for name in names:
        if name not in glimpse.columns:
            raise ValueError(
                f"{quoted(name)} cannot be the unit or the time: its cells cannot be compared."
            )
    if time is not None and isinstance(glimpse.readers[time], Spelling):
        raise ValueError(f"time={quoted(time)} must hold dates or numbers. Convert it first.")


def _view_holds(column: Column, sample: Sample) -> bool:
    """Levels that only stand for units looked telling, before the units were known."""
    if (effect := column.allowance.design_effect) == 1:
        return True
    counts = column.tested.sums[None].counts
    found = significance(counts, np.zeros(1, int), sample.target.ordered, np.array([effect]))
    return bool(found.signal[0] > 0 and found.p_value[0] < 0.001)


def _column(study: Study, given: Any, role: str) -> Hashable:
    name = study.source.column(given, role)
    if name in set(study.sample.design.reserved):
        raise ValueError(
            f"{role}={quoted(name)} is the target or the weights. Name another column."
        )
    return name


def _with_dependence(sample: Sample, glimpse: Glimpse, units: list[Unit], time: Hashable) -> Sample:
    notes, count = [], 1.0
    for unit in reversed(units):
        sizes = np.bincount(unit.codes)
        # The mean size of a row's unit, from the pairs that a share of the rows shows.
        size = 1 + sizes @ (sizes - 1) / sizes.sum() / glimpse.share
        count = len(sizes) if glimpse.share == 1 else sample.rows / size
        whom = " and ".join(map(str, unit.names))
        notes.append(f"Rows that share {whom} are not separate cases; {_ALLOWED} unit= changes it.")
    if time is not None:
        notes.append(f"Rows form a series by {time}; {_ALLOWED} time= changes it.")
    kinds = tuple(unit.names for unit in units)
    dependence = Dependence(kinds, time, are_crossed(units), float(count))
    readers = tuple(glimpse.readers[name] for name in dependence.columns)
    dependence = replace(dependence, readers=readers, subjects=any(each.subject for each in units))
    return replace(sample, notes=(*sample.notes, *notes), dependence=dependence)
