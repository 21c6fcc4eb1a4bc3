"""Count features period by period."""

import math
import re
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.messages import quoted
from pdsplit.binning.bins import Bins, assign_later
from pdsplit.binning.levels import Levels
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.design import Batch, Design
from pdsplit.counting.passes import Plan, Task, ask
from pdsplit.measures.sums import Sums
from pdsplit.reading.time_scales import DateScale
from pdsplit.sources import Source
from pdsplit.sources.study import Study

MOST_PERIODS = 60
_NUMBERED = re.compile(r"\D*([0-9]{4}\D+)?[0-9]+")
_UNITS = ("min", "h", "D", "W", "M", "Q", "Y")
_CALENDAR_PERIODS = 18
_PERIOD_ROWS = 200  # wanted on average, as long as two periods remain


NamedBins: TypeAlias = Sequence[tuple[Hashable, Bins]]


class Periods(NamedTuple):
    """A column whose first bins are the periods. `ordered` says that they follow each other."""

    name: Hashable
    bins: Bins
    labels: list[str]
    ordered: bool


def find_periods(study: Study, by: Any) -> Periods:
    """Dates go by the calendar. Any other column gets its usual bins, or a bin per value."""
    source, sample = study.source, study.sample
    name = source.column(by, "by")
    if name in set(sample.design.reserved):
        raise ValueError(
            f"by={quoted(name)} is the target or the weights. Name a date or a period."
        )
    design = replace(sample.design, target=None, lenient=True)

    def bins_of(recipe: Recipe) -> Bins:
        every_row = Study(source, replace(sample, design=design))
        return every_row.count({name: recipe})[name].require_bins().bins

    bins = bins_of(replace(DEFAULT_RECIPE, bins=MOST_PERIODS))
    recipe = study.recipes.get(name, DEFAULT_RECIPE)
    if recipe.named and (recipe.bins or recipe.by_hand):  # the user has binned this very column
        bins = study.columns[name].require_bins().bins
        labels = bins.labels[: bins.regular]
    elif isinstance(bins, Ranges) and isinstance(bins.scale, DateScale):
        plan = _plan_calendar(name, bins, bins.scale, sample.rows)
        ((bins, labels),) = source.solve([Task([name], plan)], design)
    else:
        bins = bins_of(DEFAULT_RECIPE) if bins.ranged else bins
        labels = bins.labels[: bins.regular]
    if not 2 <= len(labels) <= MOST_PERIODS:
        raise ValueError(
            f"by={quoted(name)} must have 2 to {MOST_PERIODS} periods, and has {len(labels):,}. "
            "Name a column of dates, or of a few groups."
        )
    ordered = not isinstance(bins, Levels) or bins.numbers or bins.order
    # Labels such as 2024Q1 or "wave 2" differ only in their numbers, and are sorted by them.
    wordings = {re.sub("[0-9]+", "", each) for each in labels}
    numbered = len(wordings) == 1 and all(map(_NUMBERED.fullmatch, labels))
    return Periods(name, bins, labels, bool(ordered or numbered))


def _plan_calendar(
    name: Hashable, bins: Ranges, scale: DateScale, rows: int
) -> Plan[tuple[Ranges, list[str]]]:
    """The shortest calendar unit that gives few enough periods."""
    histogram = (yield from ask([name], partial(jobs.histograms, bins)))[0]
    if not len(histogram):
        return bins, []
    # A few stray dates join the outer periods, so that they do not stretch the calendar.
    below = histogram.rows.cumsum()
    first, last = below.searchsorted([below[-1] * 0.005, below[-1] * 0.995])
    start = scale.value(histogram.low[first]).tz_localize(None)
    end = scale.value(histogram.high[last]).tz_localize(None)
    most = min(max(rows // _PERIOD_ROWS, 4), _CALENDAR_PERIODS)
    # Dates that stand for months or days are not split into weeks or hours.
    moments = [scale.value(point) for point in histogram.low[:MOST_PERIODS]]
    days = histogram.exact and all(each == each.normalize() for each in moments)
    months = days and all(each.day == 1 for each in moments)
    shortest = "M" if months else "D" if days else "min"
    for unit in _UNITS[_UNITS.index(shortest) :]:
        if (count := pd.Period(end, unit).ordinal - pd.Period(start, unit).ordinal + 1) <= most:
            break
    periods = pd.period_range(start, end, freq=unit)[:: math.ceil(count / most)]
    edges = [scale.point(period.start_time) for period in periods[1:]]
    labels = [str(period.start_time.date() if unit == "W" else period) for period in periods]
    return replace(bins, edges=tuple(edges), singles={}), labels


def count_by_period(
    source: Source, design: Design, periods: Periods, features: NamedBins
) -> list[Sums]:
    """For each feature, the sums [period, bin, class], the bin for the unseen included.

    That bin also takes numbers beyond or between those of fitting.
    """
    names = [*(name for name, _ in features), *design.columns, periods.name]
    return source.total(partial(_count_batch, design, periods, features), names)


def _count_batch(design: Design, periods: Periods, features: NamedBins, batch: Batch) -> list[Sums]:
    rows, count = replace(design.rows(batch), amounts=None), len(periods.labels)
    # Rows with no period go to an extra one, which is dropped.
    period = periods.bins.assign(rows.select(batch[periods.name])).astype(np.int32).clip(max=count)
    tables = []
    for name, bins in features:
        size = bins.missing + 2
        codes, novel = assign_later(name, bins, rows.select(batch[name]))
        codes[novel] = size - 1
        tables.append(rows.tabulate(period * size + codes, (count + 1) * size).split(size)[:count])
    return tables
