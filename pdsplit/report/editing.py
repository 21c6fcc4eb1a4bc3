"""Change a report's bins or its rows, and keep the edits that were made before."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins
from pdsplit.binning.levels import Levels
from pdsplit.binning.merging import joined_as_before
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting.allowance import Allowance
from pdsplit.counting.column import Column
from pdsplit.measures.scores import SCORES
from pdsplit.reading.cells import as_text
from pdsplit.report.options import BinsOption, HasResult, as_tuple, judged_study, recipes
from pdsplit.results.result import Result
from pdsplit.sources.opening import open_study
from pdsplit.sources.study import Study


def rebinned(study: Study, name: Hashable, bins: BinsOption, options: Mapping[str, Any]) -> Study:
    """The study with one feature counted anew, as `Report.rebin` describes."""
    base, column = study.recipes[name], study.columns[name]
    old = column.binned.bins if column.binned else None
    changes = {**options}
    if bins is not None or not options or {"method", "view"} & set(options):
        changes["bins"] = bins
    if column.other_view:  # a view that the data chose stays, unless edges say otherwise
        base = replace(base, view=column.tested.bins.view)
    if base.fixed:
        base = _spelled_out(base, base.fixed, options.get("special"))
    for key, value in changes.items():
        changes[key] = value if isinstance(value, Mapping) else {name: value}
    recipe = recipes(study.source, [name], changes, base)[name]
    editing = old is not None and recipe.by_hand and not recipe.fixed
    if old and editing and column.fitted and "special" not in options:
        recipe = replace(recipe, special=(*recipe.special, *_set_apart(old, recipe)))
    study.check_unchanged([name])
    study = study.counted({name: recipe})
    if old and editing and old.joined:
        return study.edited(name, joined_as_before(study.columns[name].require_bins(), old))
    return study


def _spelled_out(recipe: Recipe, bins: Bins, special: Any) -> Recipe:
    """Fixed bins as the edges or groups that a user could have given."""
    if isinstance(bins, Ranges):
        return replace(recipe, fixed=None, edges=tuple(bins.edge_values()), named=True)
    apart = [[as_text(value)] for value in as_tuple(special)]
    groups = tuple(tuple(group) for group in bins.members() if group not in apart)
    return replace(recipe, fixed=None, groups=groups, named=True)


def _set_apart(bins: Bins, recipe: Recipe) -> list[Any]:
    """The values that had their own bins, other than those that the recipe now groups."""
    if isinstance(bins, Levels):
        grouped = {level for group in recipe.groups or () for level in group}
        return [level for level in bins.names[bins.regular :] if level not in grouped]
    return [] if recipe.by_level else list(map(bins.scale.value, bins.specials))


def refitted(report: HasResult, data: Any, target: Any) -> Study:
    """A report's bins on other rows. If it was on part of its own, it is on that part of these."""
    result = report.result
    design, positive = result.sample.design, result.target.positive
    options = {"weights": design.weights, "counts": design.counts, "unit": "auto", "time": "auto"}
    if result.target.events:  # the other rows may lack some
        present = open_study(data, target, options).sample.target.bins.labels
        positive = [each for each in positive if as_text(each) in present] or positive
    names = [each.name for each in result.features if each.public]
    study = judged_study(data, target, names, options | {"bins": report, "positive": positive})
    for each in design.within:
        (column,) = study.count({each.name: replace(DEFAULT_RECIPE, fixed=each.bins)}).values()
        binned = column.require_bins()
        code = binned.code_of(each.name, each.bins.labels[each.code])
        study = study.within(each.name, binned, code).counted(study.recipes)
    return study


def with_bins(result: Result, name: Hashable, binned: Binned) -> Result:
    """A saved result with one feature in other bins. With no rows, its verdict stays."""
    old, place = result.by_name[name], list(result.by_name).index(name)
    allowance = Allowance(design_effect=old.design_effect, own_effect=old.own_effect)
    column = Column(name, old.kind, old.tested, notes=old.notes, allowance=allowance)
    alone = Result.of(result.sample, [column.rebinned(binned)])
    (new,) = alone.features
    if new.verdict != old.verdict:
        new = replace(new, verdict=old.verdict, reason=old.reason)
    scores = dict(result.scores)
    for key in scores.keys() & {*SCORES, "bins"}:
        scores[key] = np.where(np.arange(len(scores[key])) == place, alone.scores[key], scores[key])
    features = [new if each is old else each for each in result.features]
    return replace(result, features=features, scores=scores)
