"""The plans for any features: which go together in a stack, and which passes they need."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from pdsplit._utils.messages import listing
from pdsplit.binning.binned import Binned
from pdsplit.binning.levels import Levels
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.counting.grouping import group_levels
from pdsplit.counting.levels import bin_levels, bin_new_levels
from pdsplit.counting.passes import Found, Plan, Task, ask, in_stacks, together
from pdsplit.counting.ranges import plan_known_ranges, plan_ranges
from pdsplit.counting.text import plan_text, unreadable, written_note
from pdsplit.counting.views import Views, better_views
from pdsplit.reading.cells import UnreadableError
from pdsplit.reading.scales import Scale, scale_of


def feature_tasks(
    recipes: Mapping[Hashable, Recipe],
    dtypes: Mapping[Hashable, Any],
    target: Target | None,
    width: int,
) -> Iterator[Task]:
    """Read, bin and count columns. Ordered ones of one scale and recipe go `width` at a time."""
    alike: dict[tuple[int, int], list[Hashable]] = defaultdict(list)
    for name, recipe in recipes.items():  # by identity, which is quick for thousands of columns
        alike[id(dtypes[name]), id(recipe)].append(name)
    ordered: dict[tuple[Scale, int], list[Hashable]] = defaultdict(list)
    for names in alike.values():
        recipe = recipes[names[0]]
        if not recipe.by_level and (scale := scale_of(dtypes[names[0]])):
            ordered[scale, id(recipe)] += names
        else:
            for name in names:
                yield Task([name], _plan_text_feature(name, dtypes, recipe, target))
    for (scale, _), every in ordered.items():
        for names in in_stacks([every], width):
            plan = _plan_stack(names, Ranges(scale), recipes[names[0]], dtypes, target)
            yield Task(names, _agreeing(names, plan))


def _agreeing(names: list[Hashable], plan: Plan[Found]) -> Plan[Found]:
    try:
        return (yield from plan)
    except UnreadableError as error:
        raise ValueError(f"The parts' schemas disagree: one of {listing(names)} {error}.") from None


def _plan_stack(
    names: list[Hashable],
    uncut: Ranges,
    recipe: Recipe,
    dtypes: Mapping[Hashable, Any],
    target: Target | None,
) -> Plan[list[Column]]:
    with_views = recipe.open_to_views and bool(target)
    columns, views = yield from plan_ranges(names, uncut, recipe, dtypes, with_views)
    return (yield from _plan_best_views(columns, views, dtypes, recipe, target))


def _plan_best_views(
    columns: list[Column],
    views: Views,
    dtypes: Mapping[Hashable, Any],
    recipe: Recipe,
    target: Target | None,
) -> Plan[list[Column]]:
    """The columns, each counted anew in another view if that says clearly more."""
    open_to_it = {each.name: each.tested for each in columns if each.name in views and each.usable}
    if not (open_to_it and target):
        return columns
    better = better_views(open_to_it, views, target.ordered)
    found = yield from together(
        _plan_text_feature(name, dtypes, replace(recipe, view=view), target)
        for name, view in better.items()
    )
    chosen = {}
    for (name, view), (column,) in zip(better.items(), found, strict=True):
        how = "as levels" if view == "levels" else f"by {view}"
        note = f"is read {how}, which says clearly more than the usual way; view= changes that"
        if column.usable:
            chosen[name] = replace(column, views_tried=len(views[name]) + 1).noted(note)
    return [chosen.get(column.name, column) for column in columns]


def _plan_text_feature(
    name: Hashable, dtypes: Mapping[Hashable, Any], recipe: Recipe, target: Target | None
) -> Plan[list[Column]]:
    """A column of text, or one that is to be read as levels whatever it holds."""
    try:
        text = yield from plan_text(name, dtypes[name], recipe)
    except UnreadableError as error:
        return [unreadable(name, error)]
    with_views = recipe.open_to_views and bool(target)
    views: Views = {}
    if uncut := text.uncut_ranges:
        plan = plan_ranges([name], uncut, recipe, dtypes, with_views)
        (column,), views = yield from text.answering(name, plan)
        note = written_note(uncut, column.require_bins().sums.sizes[-1])
        if (words := uncut.words.names) and not column.key:
            has = "has its" if len(words) == 1 else "each have their"
            note += f"; {listing(words, 4)} {has} own bin"
        column = replace(column, notes=(note, *column.notes, *text.remarks))
    else:
        column = bin_new_levels(name, text, recipe).noted(*text.remarks)
        column = replace(column, other_view=recipe.view not in (None, "cleaned"))
    if with_views and column.usable and (typed := text.as_typed(column.tested.bins)):
        views.setdefault(name, {})["levels"] = typed
    (best,) = yield from _plan_best_views([column], views, dtypes, recipe, target)
    return [best if best is column else best.noted(*text.remarks)]


def known_tasks(
    recipes: Mapping[Hashable, Recipe],
    dtypes: Mapping[Hashable, Any],
    known: Mapping[Hashable, Column],
    width: int,
) -> Iterator[Task]:
    """Bin and count columns over some rows, reading them as they were read over all rows."""
    uncut: dict[Hashable, Ranges] = {}
    for name, recipe in recipes.items():
        column = known[name]
        bins = column.tested.bins if column.usable else None
        if bins and _asks_for_another_view(recipe, column):
            yield from feature_tasks({name: recipe}, dtypes, None, 1)
        elif isinstance(bins, Ranges):
            uncut[name] = replace(bins, edges=(), singles={})
        else:
            yield Task([name], _plan_known_levels(column, bins, recipe))
    alike = defaultdict(list)
    for name, own in uncut.items():
        alike[own.scale, own.specials, id(own.words), id(recipes[name])].append(name)
    for names in in_stacks(alike.values(), width):
        yield Task(names, plan_known_ranges(names, uncut[names[0]], recipes[names[0]]))


def _asks_for_another_view(recipe: Recipe, column: Column) -> bool:
    bins = column.tested.bins
    if recipe.view not in (None, bins.view):
        return True
    return recipe.by_level if bins.ordered else bool(column.other_view and recipe.edges)


def _plan_known_levels(known: Column, bins: Levels | None, recipe: Recipe) -> Plan[list[Column]]:
    if bins is None:
        return [replace(known, binned=None, default=None, notes=(), missing=math.nan)]
    values = (yield from ask([known.name], partial(jobs.levels, bins))).seen()
    return [bin_levels(known.name, Binned(*group_levels(values, bins)), recipe, bins)]
