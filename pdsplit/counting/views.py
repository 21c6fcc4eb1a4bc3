"""Other ways to read a column. One replaces the usual only if it says clearly more."""

from collections.abc import Hashable, Mapping
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Mask
from pdsplit.binning.binned import Binned
from pdsplit.counting import jobs
from pdsplit.counting.keys import middle_window
from pdsplit.counting.passes import Plan, ask, together
from pdsplit.counting.survey import Counted, Survey, plan_count
from pdsplit.counting.values import ValueCounts
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import chi2
from pdsplit.measures.significance import significance
from pdsplit.measures.sums import Sums, in_stacks_by_size
from pdsplit.reading.calendar import PARTS
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.time_scales import DateScale

# Another view must add half as much signal again. Where both say little, it must add three times
# as much, or an amount such as an age would become levels for the sake of a few odd values.
_CLEARLY, _FAR, _LITTLE = 0.5, 3, 0.02
_DOUBT = 0.002  # the chance of preferring another view of noise
_PROMISING = 1.2  # times the chi-squared of chance or of the usual view, to be worth a closer look
_LEAST_CODES = 13  # values; ten ranges keep most of what fewer can say
_ROWS_PER_CODE = 3


# By column, for those that can be read in other ways too: the table of each view.
Views: TypeAlias = dict[Hashable, dict[str, Sums]]


def better_views(
    usual: Mapping[Hashable, Binned], views: Views, ordered_classes: bool
) -> dict[Hashable, str]:
    """For each column where another view's table beats the usual one: the best of those."""
    tables = [table for name in usual for table in (usual[name].sums, *views[name].values())]
    firsts = np.cumsum([0, *(len(views[name]) + 1 for name in usual)])
    ranked = np.zeros(len(tables), int)
    ranked[firsts[:-1]] = [each.bins.ranked for each in usual.values()]
    signal, p_value = np.empty((2, len(tables)))
    for places, sums in in_stacks_by_size(tables):
        found = significance(sums.counts, ranked[places], ordered_classes, np.ones(len(places)))
        signal[places], p_value[places] = found.signal, found.p_value
    better = {}
    for name, (first, stop) in zip(usual, pairwise(firsts.tolist()), strict=True):
        had, others = signal[first], slice(first + 1, stop)
        best = int(signal[others].argmax())
        needed = had + min(max(_LITTLE, _CLEARLY * had), _FAR * had)
        if signal[others][best] > needed and p_value[others][best] * len(views[name]) < _DOUBT:
            better[name] = list(views[name])[best]
    return better


def _promising(usual: Counts, others: Counts) -> Mask:
    """A quick look at stacks: whether other tables gain more than chance and the usual one."""
    return chi2(others) > np.maximum(_PROMISING * chi2(usual), 1.5 * (others.bins - 1))


def plan_other_tables(survey: Survey, default: Counted) -> Plan[dict[int, dict[str, Sums]]]:
    """By place, for the columns of a stack that have other views: the table of each."""
    scale, names = survey.uncut.scale, survey.names
    if isinstance(scale, DateScale):
        job = partial(jobs.calendar_sums, scale)
        found = yield from together(ask([name], job) for name in names)
        return {place: dict(zip(PARTS, own, strict=True)) for place, own in enumerate(found)}
    if not isinstance(scale, NumberScale):
        return {}
    histograms, values = survey.histograms, survey.histograms.buckets
    whole = (np.floor(histograms.ends) == histograms.ends).all(axis=0)
    repeat = (values >= _LEAST_CODES) & (histograms.totals >= _ROWS_PER_CODE * values)
    listed = np.flatnonzero(whole & repeat & histograms.exact).tolist()
    plans = [
        _plan_many_codes(survey, at) for at in np.flatnonzero(whole & ~histograms.exact).tolist()
    ]
    tables = yield from together([_plan_listed_codes(survey, default, listed), *plans])
    return {place: {"levels": sums} for some in tables for place, sums in some.items()}


def _plan_listed_codes(
    survey: Survey, default: Counted, places: list[int]
) -> Plan[dict[int, Sums]]:
    values = {place: survey.histograms[place].low for place in places}
    places = [place for place in places if (np.floor(values[place]) == values[place]).all()]
    if not places:
        return {}
    bins = [replace(survey.own(place), edges=tuple(values[place][1:].tolist())) for place in places]
    counted = yield from plan_count([survey.names[place] for place in places], bins)
    worth = _promising(default.sums[places].counts, counted.sums.counts)
    return {places[at]: counted.binned[at].sums for at in np.flatnonzero(worth).tolist()}


def _plan_many_codes(survey: Survey, place: int) -> Plan[dict[int, Sums]]:
    """Too many values to list: see whether those in the middle are whole and repeat, then count."""
    name = survey.names[place]
    job = partial(jobs.windows, survey.own(place), [middle_window(survey.histograms[place])])
    (middle,) = yield from ask([name], job)
    if (middle.low % 1).any() or middle.rows.sum() < _ROWS_PER_CODE * len(middle):
        return {}
    # Counting every value is slow, so first see whether those few differ more than by chance.
    few = replace(survey.own(place), edges=(*middle.low.tolist(), middle.high.item(-1) + 0.5))
    counts = (yield from plan_count([name], [few])).sums[0, 1 : few.regular - 1].counts
    if chi2(counts) < _PROMISING * (counts.bins - 1) * (np.count_nonzero(counts.by_class) - 1):
        return {}
    found = yield from ask([name], jobs.values)
    return {place: found.sums} if isinstance(found, ValueCounts) else {}
