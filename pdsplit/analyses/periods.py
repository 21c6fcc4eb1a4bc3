"""Count features period by period."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Floats
from pdsplit.encoding import slots_of
from pdsplit.messages import quoted
from pdsplit.reading.scales import DateScale
from pdsplit.sources import Source
from pdsplit.study import Study
from pdsplit.tally import jobs
from pdsplit.tally.bins import Bins, Groups, Intervals
from pdsplit.tally.design import Batch, Design
from pdsplit.tally.recipe import Recipe

MOST_PERIODS = 60
_NUMBERED = re.compile(r"\D*([0-9]{4}\D+)?[0-9]+")
_CALENDAR_PERIODS = 18
_PERIOD_ROWS = 200  # wanted on average, as long as two periods remain


class Periods(NamedTuple):
    """A column whose first bins are the periods. `ordered` says that they follow each other."""

    name: Hashable
    bins: Bins
    labels: list[str]
    ordered: bool


def find_periods(study: Study, by: Any) -> Periods:
    """Dates go by the calendar. Any other column gets its usual bins, or a bin per value."""
    source = study.require_source("stability(by=)")
    name = source.column(by, "by")
    if name in set(study.design.reserved):
        raise ValueError(
            f"by={quoted(name)} is the target or the weights. Name a date or a period."
        )
    study = replace(study, design=replace(study.design, target=None, lenient=True), readings={})
    (column,) = study.count({name: Recipe(bins=MOST_PERIODS)})
    bins = column.require_bins().bins
    if isinstance(bins, Intervals) and isinstance(bins.scale, DateScale):
        plan = _plan_calendar(bins, bins.scale, study.rows)
        bins, labels = source.solve({name: plan}, study.design)[name]
    else:
        if isinstance(bins, Intervals) and bins.ranged:
            bins = study.count({name: Recipe()})[0].require_bins().bins
        labels = bins.labels[: bins.regular]
    if not 2 <= len(labels) <= MOST_PERIODS:
        raise ValueError(
            f"by={quoted(name)} must have 2 to {MOST_PERIODS} periods, and has {len(labels):,}. "
            "Name a column of dates, or of a few groups."
        )
    dtype = getattr(source.dtypes[name], "pyarrow_dtype", source.dtypes[name])
    ordered = not isinstance(bins, Groups) or bins.numbers or getattr(dtype, "ordered", False)
    # Labels such as 2024Q1 or "wave 2" differ only in their numbers, and are sorted by them.
    wordings = {re.sub("[0-9]+", "", each) for each in labels}
    numbered = len(wordings) == 1 and all(map(_NUMBERED.fullmatch, labels))
    return Periods(name, bins, labels, bool(ordered or numbered))


def _plan_calendar(
    bins: Intervals, scale: DateScale, rows: int
) -> jobs.Plan[tuple[Intervals, list[str]]]:
    """The shortest calendar unit that gives few enough periods."""
    spread = yield partial(jobs.survey_numbers, scale, bins.specials)
    if not len(spread):
        return bins, []
    # A few stray dates join the outer periods, so that they do not stretch the calendar.
    below = spread.rows.cumsum()
    first, last = below.searchsorted([below[-1] * 0.005, below[-1] * 0.995])
    start = scale.value(spread.low[first]).tz_localize(None)
    end = scale.value(spread.high[last]).tz_localize(None)
    most = min(max(rows // _PERIOD_ROWS, 4), _CALENDAR_PERIODS)
    for unit in ("min", "h", "D", "W", "M", "Q", "Y"):
        if (count := pd.Period(end, unit).ordinal - pd.Period(start, unit).ordinal + 1) <= most:
            break
    periods = pd.period_range(start, end, freq=unit)[:: -(-count // most)]
    edges = [scale.point(period.start_time) for period in periods[1:]]
    labels = [str(period.start_time.date() if unit == "W" else period) for period in periods]
    return replace(bins, edges=edges, lone={}), labels


def count_by_period(
    source: Source,
    design: Design,
    features: Sequence[tuple[Hashable, Bins]],
    periods: Periods | None,
) -> list[Floats]:
    """For each feature, the sums [layer, period, slot, class], `unseen` included."""
    names = [*(name for name, _ in features), *design.columns, *([periods.name] if periods else [])]
    tallies: list[Floats] = source.total(partial(_count_batch, design, features, periods), names)
    return tallies


def _count_batch(
    design: Design, features: Sequence[tuple[Hashable, Bins]], periods: Periods | None, batch: Batch
) -> list[Floats]:
    rows = design.rows(batch)
    count = 1
    period: Codes = np.zeros(len(rows.classes), np.int32)
    if periods:  # rows with no period go to an extra one, which is dropped
        count = len(periods.labels)
        period = periods.bins.assign(rows.select(batch[periods.name]))
        period = period.astype(np.int32).clip(max=count)
    tallies = []
    for name, bins in features:
        slots = bins.missing + 2
        cells = period * slots + slots_of(name, bins, rows.select(batch[name]))
        layers = rows.tabulate(cells, (count + 1) * slots).layers
        tallies.append(layers.reshape(len(layers), count + 1, slots, -1)[:, :count])
    return tallies
