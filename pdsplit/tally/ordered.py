"""The plan for a column of numbers, dates or durations."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from pdsplit.binning import oddities
from pdsplit.binning.edges import BLIND_METHODS, crowded_cells, default_bins, lone_values
from pdsplit.binning.spread import Spread
from pdsplit.measures import leaks
from pdsplit.messages import listing, quoted
from pdsplit.reading.scales import NumberScale, Scale, origin_for
from pdsplit.tally import jobs
from pdsplit.tally.bins import NO_WORDS, Groups, Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.jobs import Plan
from pdsplit.tally.recipe import Recipe

MOST_TARGET_VALUES = 20
TARGET_CLASSES = 5


def plan_ordered(
    name: Hashable,
    scale: Scale,
    recipe: Recipe,
    *,
    integers: bool = False,
    words: Groups = NO_WORDS,
    as_target: bool = False,
) -> Plan[Column]:
    """Survey the column, look closer where the survey is too coarse, then count."""
    specials = _special_points(scale, recipe)
    spread: Spread = yield partial(jobs.survey_numbers, scale, specials)
    if integers and len(spread) and (origin := origin_for(spread.low[0], spread.high[-1])):
        return (
            yield from plan_ordered(name, NumberScale(origin=origin), recipe, as_target=as_target)
        )

    if as_target:
        wanted = MOST_TARGET_VALUES if len(spread) <= MOST_TARGET_VALUES else TARGET_CLASSES
    else:
        wanted = recipe.bins or default_bins(spread)
    spread, placeholders = yield from _settle(spread, scale, specials, wanted, not as_target)

    edges = _given_edges(name, scale, recipe)
    lone = {}
    if edges is None:
        edges = BLIND_METHODS[recipe.method](spread, wanted, scale.round)
        lone = lone_values(spread, edges)
    bins = Intervals(scale, edges, lone, sorted([*specials, *placeholders]), words)
    binned = yield from count(bins)

    column = Column(name, "number" if scale.form == "number" else "date", binned)
    if placeholders:
        labels = ", ".join(scale.label(point) for point in placeholders)
        column.notes.append(f"has {labels} far from its other values: a placeholder, binned apart")
    if as_target:
        return column
    if scale.form == "number" and oddities.may_be_key(spread):
        sample = spread
        if not spread.exact:
            window = [oddities.middle_window(spread)]
            (sample,) = yield partial(jobs.survey_windows, scale, specials, window)
        if oddities.is_key(sample, name):
            column.flaw = "identifier", "Whole numbers, nearly one per row: a row number or a key."
            return column
    column.threshold_leak = yield from _threshold_leak(bins, binned, spread)
    return column


def count(bins: Intervals) -> Plan[Binned]:
    """The pass that counts rows in bins."""
    tally = yield partial(jobs.count, bins)
    return Binned(bins, tally[:-1])


def _settle(
    spread: Spread, scale: Scale, specials: list[float], bins: int, find_placeholders: bool
) -> Plan[tuple[Spread, list[float]]]:
    """Take out placeholders, and refine the cells that hold too many rows."""
    placeholders: list[float] = []
    while True:
        end = (
            oddities.placeholder_end(spread, scale.form == "number") if find_placeholders else None
        )
        if end is not None and spread.low[end] == spread.high[end]:
            placeholders.append(spread.low.item(end))
            find_placeholders = len(placeholders) < oddities.MOST_PLACEHOLDERS
            spread = spread[:-1] if end else spread[1:]
            continue
        cells = [] if spread.exact or not len(spread) else crowded_cells(spread, bins)
        if end is not None:
            cells = sorted({end, *cells})
        if not cells:
            return spread, placeholders
        windows = [(spread.low.item(cell), spread.high.item(cell)) for cell in cells]
        parts = yield partial(jobs.survey_windows, scale, specials, windows)
        spread = spread.refined(cells, parts)


def _threshold_leak(bins: Intervals, binned: Binned, spread: Spread) -> Plan[float]:
    """Ten bins can hide a leak, so where they nearly separate the classes, try every cut."""
    cells = binned.tally.cells[: bins.regular]
    edge = leaks.separating_edge(cells) if cells.shape[1] == 2 and bins.edges else None
    if edge is None:
        return 0.0
    bounds = [-math.inf, *bins.edges, math.inf, math.inf]
    cuts = spread.low[1:]
    nearby = cuts[(cuts >= bounds[edge]) & (cuts <= bounds[edge + 2])]
    fine = yield from count(replace(bins, edges=np.union1d(nearby, bins.edges).tolist()))
    ordered = fine.tally[: fine.bins.regular]
    return leaks.threshold_leak(ordered.cells, ordered.layers[0])


def _special_points(scale: Scale, recipe: Recipe) -> list[float]:
    """The special values that lie on this scale. Others are words, or meant for other columns."""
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
