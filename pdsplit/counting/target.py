"""Count the target's values, or its quantiles."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from msgspec.structs import replace

from pdsplit.binning.binned import Binned
from pdsplit.binning.edges import quantile_edges
from pdsplit.binning.merging import merged
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.binning.placeholders import code_buckets
from pdsplit.binning.ranges import Ranges
from pdsplit.counting.column import Column
from pdsplit.counting.grouping import group_levels, spelling_notes
from pdsplit.counting.levels import past_the_limit
from pdsplit.counting.passes import Plan
from pdsplit.counting.survey import plan_count, plan_refined, plan_surveys
from pdsplit.counting.text import plan_text, unreadable, written_note
from pdsplit.counting.values import ValueSample
from pdsplit.reading.cells import UnreadableError
from pdsplit.reading.scales import scale_of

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


def with_pooled_tails(column: Column) -> Column:
    """A count's rare outermost values as one class, since a row or two make no class."""
    binned = column.binned
    if not binned or not binned.bins.ordered or binned.bins.ranged:
        return column
    sizes = binned.sums.sizes[: binned.bins.regular]
    if len(sizes) <= _QUANTILE_CLASSES:
        return column
    below_edges = sizes.cumsum()[:-1] / sizes.sum()
    lowest, highest = below_edges.searchsorted([_TAIL, 1 - _TAIL]).tolist()
    bottom, top = range(max(lowest, 1)), range(min(highest + 1, len(sizes) - 1), len(sizes))
    if bottom.stop >= top.start:
        return column
    return replace(column, binned=merged(merged(binned, top), bottom))
