"""The plan for a column of numbers, dates or durations."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Literal, TypeAlias

from pdsplit.binning.edges import BLIND_METHODS, crowded_cells, default_bins, lone_values
from pdsplit.binning.placeholders import MOST_PLACEHOLDERS, is_customary_code, placeholder_cells
from pdsplit.binning.spread import Spread
from pdsplit.messages import listing, quoted
from pdsplit.reading.scales import NumberScale, Scale, origin_for
from pdsplit.tally import jobs
from pdsplit.tally.bins import NO_WORDS, Groups, Intervals
from pdsplit.tally.column import Column
from pdsplit.tally.fitting import plan_fitted
from pdsplit.tally.jobs import Plan
from pdsplit.tally.probes import plan_key_flaw, plan_threshold_leak
from pdsplit.tally.recipe import Recipe

MOST_TARGET_VALUES = 20
TARGET_CLASSES = 5
_SPIKE_BINS = 100  # fitted methods resolve any value that holds half such a bin

# A column is read as a feature, as the target, or again, over some of the rows. Read again, it
# is known to be no key, and its placeholders come among the recipe's special values.
Role: TypeAlias = Literal["feature", "target", "again"]


def plan_ordered(
    name: Hashable,
    scale: Scale,
    recipe: Recipe,
    *,
    integers: bool = False,
    words: Groups = NO_WORDS,
    role: Role = "feature",
) -> Plan[Column]:
    """Survey the column, look closer where the survey is too coarse, then count."""
    specials = _special_points(scale, recipe)
    spread: Spread = yield partial(jobs.survey_numbers, scale, specials)
    if integers and len(spread) and (origin := origin_for(spread.low[0], spread.high[-1])):
        return (yield from plan_ordered(name, NumberScale(origin=origin), recipe, role=role))

    given = _given_edges(name, scale, recipe)
    if role == "target":
        usual = MOST_TARGET_VALUES if len(spread) <= MOST_TARGET_VALUES else TARGET_CLASSES
    else:
        usual = default_bins(spread)
    wanted = usual if recipe.fitted else recipe.bins or usual
    look_as = "again" if role == "target" and usual != TARGET_CLASSES else role
    spread, placeholders = yield from _settle(spread, scale, specials, max(wanted, usual), look_as)
    unbinned = Intervals(scale, [], {}, sorted([*specials, *placeholders]), words)
    default = _cut(unbinned, spread, "quantile", usual)

    column = Column(name, "number" if scale.form == "number" else "date", None)
    if given is None and recipe.fitted:
        finer = spread
        if spread.rows.max(initial=0) * 2 * _SPIKE_BINS > spread.rows.sum():
            finer, _ = yield from _settle(spread, scale, specials, _SPIKE_BINS, "again")
        probe, column.binned = yield from plan_fitted(default, finer, recipe)
    elif given is None and (recipe.method, wanted) == ("quantile", usual):
        probe = column.binned = yield from jobs.plan_count(default)
    else:
        # The bins asked for may be too coarse to show a leak, so the default ones are counted too.
        asked = replace(unbinned, edges=given or [])
        if given is None:
            asked = _cut(unbinned, spread, recipe.method, wanted)
        column.binned = yield from jobs.plan_count(asked)
        probe = yield from jobs.plan_count(default)
    if recipe.fitted:  # with given edges too, which may be the fitted ones, edited
        column.blind = probe

    column.notes += _notes(column, default, placeholders, role)
    if role == "feature" and scale.form == "number":
        column.flaw = yield from plan_key_flaw(name, default, spread)
    if role != "target" and not column.flaw:
        column.threshold_leak = yield from plan_threshold_leak(probe, spread)
    return column


def _cut(bins: Intervals, spread: Spread, method: str, count: int) -> Intervals:
    edges = BLIND_METHODS[method](spread, count, bins.scale.round)
    lone = lone_values(spread, edges, bins.scale.precision)
    return Intervals(bins.scale, edges, lone, bins.specials, bins.words)


def _notes(column: Column, default: Intervals, placeholders: list[float], role: Role) -> list[str]:
    notes, label, bins = [], default.scale.label, column.require_bins().bins
    if placeholders:
        labels = ", ".join(map(label, placeholders))
        fate = "whose rows are left out" if role == "target" else "binned apart"
        notes.append(f"has {labels} far from its other values: a placeholder, {fate}")
    if isinstance(bins, Intervals) and len(bins.specials) > len(default.specials):
        labels = ", ".join(label(at) for at in bins.specials if at not in default.specials)
        notes.append(f"has {labels} binned apart, with an outcome far from that of values near by")
    return notes


def _settle(
    spread: Spread, scale: Scale, specials: list[float], bins: int, role: Role
) -> Plan[tuple[Spread, list[float]]]:
    """Take out placeholders, and refine the cells that hold too many rows."""
    placeholders: list[float] = []
    while True:
        look = role != "again" and len(placeholders) < MOST_PLACEHOLDERS
        ends = placeholder_cells(spread, scale.form == "number") if look else []
        if ends and (spread.low[ends] == spread.high[ends]).all():
            values = spread.low[ends].tolist()
            # A target's rows would be lost, so there a far value such as 0 stays an amount.
            if role != "target" or is_customary_code(values[0]):
                placeholders += values
                spread = spread[: -len(ends)] if ends[0] else spread[len(ends) :]
                continue
            ends = []
        crowded = [] if spread.exact or not len(spread) else crowded_cells(spread, bins)
        if not ends and not crowded:
            return spread, placeholders
        cells = sorted({*ends, *crowded})
        windows = [(spread.low.item(cell), spread.high.item(cell)) for cell in cells]
        parts = yield partial(jobs.survey_windows, scale, specials, windows)
        spread = spread.refined(cells, parts)


def _special_points(scale: Scale, recipe: Recipe) -> list[float]:
    """The special values that lie on this scale. Others are words, or meant for other columns."""
    if not recipe.special:
        return []
    points = (scale.point(value) for value in recipe.special)
    return sorted({point for point in points if not math.isnan(point)})


def _given_edges(name: Hashable, scale: Scale, recipe: Recipe) -> list[float] | None:
    if recipe.edges is None:
        return None
    # The outer bins are always open, so edges in the style of pd.cut need no infinities.
    given = [edge for edge in recipe.edges if not (isinstance(edge, float) and math.isinf(edge))]
    points = [scale.point(edge) for edge in given]
    wrong = [edge for edge, point in zip(given, points, strict=True) if math.isnan(point)]
    if wrong and not recipe.named and len(wrong) == len(given):
        return None
    if wrong:
        raise ValueError(
            f"The edges of {quoted(name)} must be {scale.form}s, not {listing(wrong)}."
        )
    if any(left >= right for left, right in pairwise(points)):
        raise ValueError(
            f"The edges of {quoted(name)} must increase, but are {listing(given, 12)}."
        )
    return points
