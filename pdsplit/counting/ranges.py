"""The plan for a stack of features that hold numbers, dates or durations."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Ranges
from pdsplit.binning.edges import DEFAULT_BINS, quantile_edges, shown_bins
from pdsplit.binning.fitting import Fine, fine_ranges, fit_ranges
from pdsplit.binning.histogram import Histogram
from pdsplit.binning.placeholders import placeholder_buckets
from pdsplit.binning.recipe import Recipe
from pdsplit.counting.column import Column
from pdsplit.counting.keys import plan_keys
from pdsplit.counting.levels import check_special
from pdsplit.counting.passes import Plan, together
from pdsplit.counting.separation import plan_separation
from pdsplit.counting.survey import (
    Counted,
    Finder,
    Survey,
    plan_closer_look,
    plan_count,
    plan_exact_placeholders,
    plan_refined,
    plan_survey,
    plan_surveys,
)
from pdsplit.counting.views import plan_other_tables
from pdsplit.measures.sums import Sums, stacked

_NO_VIEWS: Mapping[str, Sums] = {}
_SPIKE_BINS = 100  # fitted methods resolve any value that holds half such a bin


def plan_ranges(
    names: Sequence[Hashable],
    uncut: Ranges,
    recipe: Recipe,
    dtypes: Mapping[Hashable, Any],
    views: bool,
) -> Plan[list[tuple[Column, Mapping[str, Sums]]]]:
    """Columns that are read for the first time, and so may have placeholders or be keys.

    With `views`, each comes with the tables of any other ways to read it.
    """

    def plan(survey: Survey) -> Plan[list[tuple[Column, Mapping[str, Sums]]]]:
        survey, columns, default = yield from _plan_columns(
            survey, recipe, placeholder_buckets, dtypes
        )
        looks = [plan_keys(survey), *([plan_other_tables(survey, default)] if views else [])]
        keys, *others = yield from together(cast(list[Plan[dict[int, Any]]], looks))
        for place, (key, counter) in keys.items():
            columns[place] = replace(columns[place], key=key, counter=counter)
        tables = others[0] if others else {}
        return [(column, tables.get(place, _NO_VIEWS)) for place, column in enumerate(columns)]

    surveys = yield from plan_surveys(names, uncut, recipe, dtypes)
    return list(chain(*(yield from together(map(plan, surveys)))))


def plan_known_ranges(
    names: Sequence[Hashable], uncut: Ranges, recipe: Recipe
) -> Plan[list[Column]]:
    """Columns that were read over more rows. `uncut` has what was found then."""
    survey = yield from plan_survey(names, uncut, recipe)
    _, columns, _ = yield from _plan_columns(survey, recipe, None, {})
    return columns


def _plan_columns(
    survey: Survey, recipe: Recipe, find: Finder | None, dtypes: Mapping[Hashable, Any]
) -> Plan[tuple[Survey, list[Column], Counted]]:
    """Look closer where the survey is too coarse, then cut and count."""
    names, scale = survey.names, survey.uncut.scale
    given = recipe.edge_points(names[0], scale)
    if dtypes:
        check_special(names[0], recipe, survey.uncut)
    usual, ten = shown_bins(survey.histograms), np.full(len(names), DEFAULT_BINS)
    wanted = usual if recipe.fitted or not recipe.bins else np.full(len(names), recipe.bins)
    survey = yield from plan_refined(survey, np.maximum(wanted, ten), find)
    survey = yield from plan_exact_placeholders(survey, dtypes)
    default_ranges = survey.cut(quantile_edges(survey.histograms, ten, scale))

    if given is None and recipe.fitted:
        shown, default = yield from _plan_fitted(survey, default_ranges, recipe)
    elif given is None and recipe.method.edges is quantile_edges and (wanted == ten).all():
        default = yield from plan_count(names, default_ranges)
        shown = default.binned
    else:
        # The bins asked for may be too coarse to show a leak, so the default ones are counted too.
        plans_of_both = (
            plan_count(names, each) for each in (_asked(survey, recipe, wanted), default_ranges)
        )
        asked, default = yield from together(plans_of_both)
        shown = asked.binned

    # Given edges count as fitted too under a fitted method: they may be its own, edited.
    tested: Iterable[Binned | None] = default.binned if recipe.fitted else repeat(None)
    if not (recipe.fitted or recipe.bins) and given is None and (usual < ten).any():
        # Few rows are shown in few bins, but those would lose a third of the evidence.
        tested = [
            own if few else None for own, few in zip(default.binned, usual < ten, strict=True)
        ]
    columns = list(
        map(
            Column,
            names,
            repeat(survey.uncut.kind),
            shown,
            default.checksums,
            tested,
            repeat(recipe.fitted),
        )
    )
    for place in survey.placeholders:
        columns[place] = columns[place].noted(survey.placeholder_note(place, "binned apart"))
    if recipe.fitted:
        columns = list(map(_with_note_on_outliers, columns, default_ranges))
    for place, share in (yield from plan_separation(survey, default)).items():
        columns[place] = replace(columns[place], separation=share)
    return survey, columns, default


def _asked(survey: Survey, recipe: Recipe, wanted: Codes) -> list[Ranges]:
    """The bins that the user gave, or asked of a method that ignores the target."""
    scale = survey.uncut.scale
    if (given := recipe.edge_points(survey.names[0], scale)) is not None:
        return [
            replace(survey.own(at), edges=tuple(given), bounds=own)
            for at, own in enumerate(survey.bounds())
        ]
    assert recipe.method.edges is not None
    return survey.cut(recipe.method.edges(survey.histograms, wanted, scale))


def _plan_fitted(
    survey: Survey, defaults: list[Ranges], recipe: Recipe
) -> Plan[tuple[list[Binned], Counted]]:
    """The fitted bins and the default ones, from one pass over fine bins."""
    histograms = yield from together(_plan_spikes(survey, at) for at in range(len(defaults)))
    bins, values = zip(*map(fine_ranges, defaults, histograms, repeat(recipe)), strict=True)
    counted = yield from plan_count(survey.names, bins)
    fitted, default = fit_ranges(
        list(map(Fine, defaults, histograms, counted.binned, values)), recipe
    )
    return fitted, Counted(default, stacked([each.sums for each in default]), counted.checksums)


def _plan_spikes(survey: Survey, place: int) -> Plan[Histogram]:
    name, histogram = survey.names[place], survey.histograms[place]
    if not histogram.exact and histogram.rows.max() * 2 * _SPIKE_BINS > histogram.rows.sum():
        histogram, _ = yield from plan_closer_look(name, survey.uncut, histogram, _SPIKE_BINS, None)
    return histogram


def _with_note_on_outliers(column: Column, default: Ranges) -> Column:
    fitted = column.require_bins().bins
    assert isinstance(fitted, Ranges)
    if not (points := [at for at in fitted.specials if at not in default.specials]):
        return column
    labels = ", ".join(map(fitted.scale.label, points))
    return column.noted(
        f"has {labels} binned apart, with an outcome far from that of values near by"
    )
