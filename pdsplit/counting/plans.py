"""The plans for any features: which go together in a stack, and which passes they need."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from pdsplit._utils.messages import listing
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins, Levels, Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.column import Column
from pdsplit.counting.grouping import group_levels
from pdsplit.counting.levels import bin_levels, bin_new_levels, past_the_limit
from pdsplit.counting.passes import Found, Plan, Task, ask, in_stacks
from pdsplit.counting.ranges import plan_known_ranges, plan_ranges
from pdsplit.counting.text import no_levels_yet, plan_text, unreadable, written_note
from pdsplit.counting.values import ValueSample
from pdsplit.reading.cells import UnreadableError
from pdsplit.reading.scales import Scale, scale_of


def feature_tasks(
    recipes: Mapping[Hashable, Recipe], dtypes: Mapping[Hashable, Any], width: int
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
            yield from (Task([name], _plan_text_feature(name, dtypes, recipe)) for name in names)
    for (scale, _), every in ordered.items():
        for names in in_stacks([every], width):
            plan = plan_ranges(names, Ranges(scale), recipes[names[0]], dtypes)
            yield Task(names, _agreeing(names, plan))


def _agreeing(names: list[Hashable], plan: Plan[Found]) -> Plan[Found]:
    try:
        return (yield from plan)
    except UnreadableError as error:
        raise ValueError(f"The parts' schemas disagree: one of {listing(names)} {error}.") from None


def _plan_text_feature(
    name: Hashable, dtypes: Mapping[Hashable, Any], recipe: Recipe
) -> Plan[list[Column]]:
    try:
        text = yield from plan_text(name, dtypes[name], recipe)
    except UnreadableError as error:
        return [unreadable(name, error)]
    if not (uncut := text.uncut_ranges):
        return [bin_new_levels(name, text, recipe).noted(*text.remarks)]
    (column,) = yield from text.answering(name, plan_ranges([name], uncut, recipe, dtypes))
    note = written_note(uncut, column.require_bins().sums.sizes[-1])
    if (words := uncut.words.names) and not column.key:
        has = "has its" if len(words) == 1 else "each have their"
        note += f"; {listing(words, 4)} {has} own bin"
    return [replace(column, notes=(note, *column.notes, *text.remarks))]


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
        if isinstance(bins, Ranges) and not recipe.by_level:
            uncut[name] = replace(bins, edges=(), singles={})
        elif bins and not recipe.by_level and (scale := scale_of(dtypes[name])):
            uncut[name] = Ranges(scale)
        else:
            yield Task([name], _plan_known_levels(column, bins, dtypes[name], recipe))
    alike = defaultdict(list)
    for name, own in uncut.items():
        alike[own.scale, own.specials, id(own.words), id(recipes[name])].append(name)
    for names in in_stacks(alike.values(), width):
        yield Task(names, plan_known_ranges(names, uncut[names[0]], recipes[names[0]]))


def _plan_known_levels(
    known: Column, bins: Bins | None, dtype: Any, recipe: Recipe
) -> Plan[list[Column]]:
    if bins is None:
        return [replace(known, binned=None, default=None, notes=(), missing=math.nan)]
    values = (yield from ask([known.name], jobs.values)).seen()
    if isinstance(values, ValueSample):
        return [past_the_limit(known.name, values)]
    before = bins if isinstance(bins, Levels) else no_levels_yet(values, dtype, recipe)
    now, sums = group_levels(values, before)
    return [bin_levels(known.name, Binned(now, sums), recipe, before if before.names else now)]
