"""The plan for a stack of features that hold numbers, dates or durations."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes
from pdsplit.binning.binned import Binned
from pdsplit.binning.edges import DEFAULT_BINS, quantile_edges, shown_bins
from pdsplit.binning.fine import FineBins
from pdsplit.binning.fitting import fit_ranges
from pdsplit.binning.histogram import Histogram
from pdsplit.binning.placeholders import placeholder_buckets
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting.column import Column
from pdsplit.counting.keys import plan_keys
from pdsplit.counting.levels import check_special
from pdsplit.counting.passes import Plan, together
from pdsplit.counting.separation import plan_separation
from pdsplit.counting.survey import (
    Counted,
    Survey,
    plan_closer_look,
    plan_count,
    plan_exact_placeholders,
    plan_refined,
    plan_sums,
    plan_survey,
    plan_surveys,
)
from pdsplit.counting.views import Views, plan_other_tables

_SPIKE_BINS = 100  # fitted methods resolve any value that holds half such a bin


def plan_ranges(
    names: Sequence[Hashable],
    uncut: Ranges,
    recipe: Recipe,
    dtypes: Mapping[Hashable, Any],
    with_views: bool,
) -> Plan[tuple[list[Column], Views]]:
    """Columns that are read for the first time, and so may have placeholders or be keys."""
    views: Views = {}

    def plan(survey: Survey) -> Plan[list[Column]]:
        check_special(survey.names[0], recipe, survey.uncut)
        wanted = _wanted_bins(survey, recipe)
        survey = yield from plan_refined(survey, wanted.clip(DEFAULT_BINS), placeholder_buckets)
        survey = yield from plan_exact_placeholders(survey, dtypes)
        columns, default = yield from _plan_columns(survey, recipe, wanted)
        looks: list[Plan[Any]] = [plan_keys(survey)]
        if with_views:
            looks.append(plan_other_tables(survey, default))
        keys, *others = yield from together(looks)
        for place, (key, counter) in keys.items():
            columns[place] = replace(columns[place], key=key, counter=counter)
        views.update((survey.names[at], own) for found in others for at, own in found.items())
        return columns

    surveys = yield from plan_surveys(names, uncut, recipe, dtypes)
    stacks = yield from together(map(plan, surveys))
    return list(chain(*stacks)), views


def plan_known_ranges(
    names: Sequence[Hashable], uncut: Ranges, recipe: Recipe
) -> Plan[list[Column]]:
    """Columns that were read over more rows. `uncut` has what was found then."""
    survey = yield from plan_survey(names, uncut, recipe)
    wanted = _wanted_bins(survey, recipe)
    survey = yield from plan_refined(survey, wanted.clip(DEFAULT_BINS), None)
    columns, _ = yield from _plan_columns(survey, recipe, wanted)
    return columns


def _wanted_bins(survey: Survey, recipe: Recipe) -> Codes:
    if recipe.bins and not recipe.fitted:
        return np.full(len(survey.names), recipe.bins)
    return shown_bins(survey.histograms)


def _plan_columns(
    survey: Survey, recipe: Recipe, wanted: Codes
) -> Plan[tuple[list[Column], Counted]]:
    """Cut and count. The default bins are always counted too, as others could hide a leak."""
    names, scale = survey.names, survey.uncut.scale
    given = recipe.edge_points(names[0], scale)
    ten = np.full(len(names), DEFAULT_BINS)
    defaults = survey.cut(quantile_edges(survey.histograms, ten, scale))
    if given is None and recipe.fitted:
        default, shown = yield from _plan_fitted(survey, defaults, recipe)
    else:
        plans: list[Plan[Any]] = [plan_count(names, defaults), _plan_asked(survey, recipe, wanted)]
        default, shown = yield from together(plans)

    columns = list(map(Column, names, repeat(survey.uncut.kind), default.binned, default.checksums))
    # Few rows are shown in few bins, but those would lose a third of the evidence.
    few_rows = (wanted < DEFAULT_BINS) & (given is None and not recipe.bins)
    for place, binned in shown.items():
        # Given edges count as fitted too under a fitted method: they may be its own, edited.
        tested = default.binned[place] if recipe.fitted or few_rows[place] else None
        columns[place] = replace(
            columns[place], binned=binned, default=tested, fitted=recipe.fitted
        )
    for place in survey.placeholders:
        columns[place] = columns[place].noted(survey.placeholder_note(place, "binned apart"))
    if recipe.fitted:
        columns = list(map(_with_note_on_outliers, columns, defaults))
    for place, share in (yield from plan_separation(survey, default)).items():
        columns[place] = replace(columns[place], separation=share)
    return columns, default


def _plan_asked(survey: Survey, recipe: Recipe, wanted: Codes) -> Plan[dict[int, Binned]]:
    """By place, where they are not the default ones: the bins given, or made without the target."""
    scale, cut = survey.uncut.scale, recipe.method.edges
    given = recipe.edge_points(survey.names[0], scale)
    places = np.flatnonzero((wanted != DEFAULT_BINS) | (given is not None or cut != quantile_edges))
    if not len(places):
        return {}
    survey = survey.of_columns(places)
    if given is None:
        assert cut is not None
        bins = survey.cut(cut(survey.histograms, wanted[places], scale))
    else:
        whole = survey.cut(np.empty((len(places), 0)))
        bins = [replace(each, edges=tuple(given), singles={}) for each in whole]
    counted = yield from plan_count(survey.names, bins)
    return dict(zip(places.tolist(), counted.binned, strict=True))


def _plan_fitted(
    survey: Survey, defaults: list[Ranges], recipe: Recipe
) -> Plan[tuple[Counted, dict[int, Binned]]]:
    """The default bins and the fitted ones, from one pass over fine bins."""
    coarse = np.flatnonzero(~survey.histograms.exact).tolist()
    refined = yield from together(_plan_spikes(survey, place) for place in coarse)
    histograms = survey.histograms.replaced(dict(zip(coarse, refined, strict=True)))
    fine = FineBins.of(defaults, histograms, recipe)
    sums, checksums = yield from plan_sums(survey.names, fine.stack)
    default, fitted = (
        Counted.of(bins, fine.merged(sums, bins), checksums)
        for bins in (defaults, fit_ranges(defaults, fine, sums, recipe))
    )
    return default, dict(enumerate(fitted.binned))


def _plan_spikes(survey: Survey, place: int) -> Plan[Histogram]:
    name, histogram = survey.names[place], survey.histograms[place]
    if histogram.rows.max() * 2 * _SPIKE_BINS > histogram.rows.sum():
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
