"""The passes over a stack of ordered columns: find where their rows lie, and count them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, as_tuples
from pdsplit._utils.messages import quoted
from pdsplit.binning.binned import Binned
from pdsplit.binning.edges import by_column, crowded_buckets, single_values
from pdsplit.binning.histogram import Histogram, Histograms
from pdsplit.binning.placeholders import MOST_PLACEHOLDERS, may_have_placeholders
from pdsplit.binning.ranges import Ranges, RangeStack
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.passes import Plan, ask, together
from pdsplit.measures.sums import Sums
from pdsplit.reading.number_scale import EXACT_INTEGERS, NumberScale, origin_for

# Given a histogram, and whether it is of numbers: the buckets that look like placeholders.
Finder: TypeAlias = Callable[[Histogram, bool], list[int]]

_NO_SINGLES: dict[int, float] = {}


class Survey(Struct, frozen=True):
    """A stack's histograms. `uncut` has the columns' scale, special values and words."""

    names: Sequence[Hashable]
    uncut: Ranges
    histograms: Histograms
    placeholders: Mapping[int, list[float]] = {}  # by place in the stack

    def own(self, place: int) -> Ranges:
        """One column's bins before any cut, with its placeholders among the special values."""
        specials = sorted([*self.uncut.specials, *self.placeholders.get(place, ())])
        return replace(self.uncut, specials=tuple(specials))

    def of_columns(self, places: Codes) -> "Survey":
        """The survey of some of the columns."""
        if len(places) == len(self.names):
            return self
        old, found = places.tolist(), self.placeholders
        placeholders = {new: found[at] for new, at in enumerate(old) if at in found}
        names = [self.names[at] for at in old]
        return Survey(names, self.uncut, self.histograms.of_columns(places), placeholders)

    def cut(self, edges: Floats) -> list[Ranges]:
        """Each column's bins, from its row of `edges`."""
        uncut, values = self.uncut, single_values(self.histograms, edges, self.uncut.scale)
        column, code = np.nonzero(~np.isnan(values))
        singles = by_column(column, code, values[column, code])
        # By `map`, which for thousands of columns is twice as quick as a loop.
        bins = list(
            map(
                Ranges,
                repeat(uncut.scale),
                as_tuples(edges),
                map(singles.get, range(len(edges)), repeat(_NO_SINGLES)),
                repeat(uncut.specials),
                repeat(uncut.words),
                repeat(uncut.written),
                self._bounds(),
                self.histograms.doubles.tolist(),
            )
        )
        for place in self.placeholders:
            bins[place] = replace(bins[place], specials=self.own(place).specials)
        return bins

    @np.errstate(all="ignore")
    def _bounds(self) -> list[tuple[float, float] | None]:
        """Each column's extremes, rounded outward so that they give away no row's value."""
        low, high = self.histograms.ends
        step = 10 ** np.floor(np.log10((high - low) / 10))
        low, high = np.floor(low / step) * step, (np.floor(high / step) + 1) * step
        low = np.where(step > 0, np.fmax(low, -np.inf), -np.inf)
        high = np.where(step > 0, np.fmin(high, np.inf), np.inf)
        return list(zip(low.tolist(), high.tolist(), strict=True))

    def placeholder_note(self, place: int, fate: str) -> str:
        """What to tell the user of one column's placeholders."""
        labels = ", ".join(map(self.uncut.scale.label, self.placeholders[place]))
        return f"has {labels} far from its other values: a placeholder, {fate}"


def plan_surveys(
    names: Sequence[Hashable], uncut: Ranges, recipe: Recipe, dtypes: Mapping[Hashable, Any]
) -> Plan[list[Survey]]:
    """The stack's survey or, if a column of it has integers too big for floats, one for each."""
    survey = yield from plan_survey(names, uncut, recipe)
    histograms, origins = survey.histograms, {}
    for place in np.flatnonzero(abs(histograms.ends).max(axis=0) >= EXACT_INTEGERS).tolist():
        if dtypes[names[place]].kind in "iu":
            origins[names[place]] = origin_for(*histograms.ends[:, place])
    if not any(origins.values()):
        return [survey]
    bins = {name: Ranges(NumberScale(origin=origins.get(name, 0))) for name in names}
    return (yield from together(plan_survey([name], bins[name], recipe) for name in names))


def plan_survey(names: Sequence[Hashable], uncut: Ranges, recipe: Recipe) -> Plan[Survey]:
    """The first pass."""
    specials = sorted(recipe.special_points(uncut.scale).union(uncut.specials))
    uncut = replace(uncut, specials=tuple(specials))
    return Survey(names, uncut, (yield from ask(names, partial(jobs.histograms, uncut))))


def plan_refined(survey: Survey, bins: Codes, find: Finder | None) -> Plan[Survey]:
    """The survey without the placeholders that `find` sees, and fine enough for so many bins."""
    histograms = survey.histograms
    doubtful = ~histograms.exact | (may_have_placeholders(histograms) if find else False)
    places = np.flatnonzero(doubtful).tolist()
    before = [histograms[place] for place in places]
    after = yield from together(
        plan_closer_look(survey.names[place], survey.uncut, histogram, int(bins[place]), find)
        for place, histogram in zip(places, before, strict=True)
    )
    looked = zip(places, before, after, strict=True)
    changed = {place: new for place, old, (new, _) in looked if new is not old}
    placeholders = {place: found for place, (_, found) in zip(places, after, strict=True) if found}
    return Survey(survey.names, survey.uncut, histograms.replaced(changed), placeholders)


def plan_closer_look(
    name: Hashable, uncut: Ranges, histogram: Histogram, bins: int, find: Finder | None
) -> Plan[tuple[Histogram, list[float]]]:
    """Take out one column's placeholders, and refine the buckets that hold too many rows."""
    placeholders: list[float] = []
    while True:
        ends = []
        if find and len(placeholders) < MOST_PLACEHOLDERS:
            ends = find(histogram, uncut.scale.form == "number")
        if ends and (histogram.low[ends] == histogram.high[ends]).all():
            placeholders += histogram.low[ends].tolist()
            histogram = histogram[: -len(ends)] if ends[0] else histogram[len(ends) :]
            continue
        crowded = [] if histogram.exact or not len(histogram) else crowded_buckets(histogram, bins)
        if not (buckets := sorted({*ends, *crowded})):
            return histogram, placeholders
        bounds = [(histogram.low.item(at), histogram.high.item(at)) for at in buckets]
        parts = yield from ask([name], partial(jobs.windows, uncut, bounds))
        histogram = histogram.refined(buckets, parts)


def plan_exact_placeholders(survey: Survey, dtypes: Mapping[Hashable, Any]) -> Plan[Survey]:
    """The survey, whose scale knows the digits of any placeholder that a float would round."""
    huge = {
        survey.names[place]: points
        for place, points in survey.placeholders.items()
        if max(map(abs, points)) >= EXACT_INTEGERS and dtypes[survey.names[place]].kind in "iu"
    }
    found = yield from together(ask([name], partial(jobs.integers_at, huge[name])) for name in huge)
    if not found:
        return survey
    scale = replace(survey.uncut.scale, exact=tuple(sorted(set(chain(*found)))))
    return replace(survey, uncut=replace(survey.uncut, scale=scale))


class Counted(NamedTuple):
    """A stack's tables, one by one and all together, and a checksum of each column's values."""

    binned: list[Binned]
    sums: Sums
    checksums: list[int]

    @classmethod
    def of(cls, bins: Sequence[Ranges], sums: Sums, checksums: Codes) -> "Counted":
        """From the stack of the bins' sums."""
        tables = sums.unstacked([own.missing + 1 for own in bins])
        return cls(list(map(Binned, bins, tables)), sums, checksums.tolist())


def plan_count(names: Sequence[Hashable], bins: Sequence[Ranges]) -> Plan[Counted]:
    """The pass that counts rows in ranges."""
    return Counted.of(bins, *(yield from plan_sums(names, RangeStack.of(bins))))


def plan_sums(names: Sequence[Hashable], stack: RangeStack) -> Plan[tuple[Sums, Codes]]:
    """The same, as the stack's sums and its checksums."""
    sums, checksums = yield from ask(names, partial(jobs.range_sums, stack))
    unseen = sums.rows[np.arange(len(names)), stack.missing + 1].any(axis=1)
    if unseen.any():
        raise ValueError(
            f"The parts' schemas disagree: {quoted(names[unseen.argmax()])} holds "
            f"{stack.scale.form}s, but some part holds other text."
        )
    return sums, checksums
