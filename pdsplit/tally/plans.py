"""The plan for any column: how to read it, and which passes it needs."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from pdsplit.messages import listing, plural, quoted
from pdsplit.reading.cells import ORDERED, UnreadableError, form_of, holds_numbers
from pdsplit.reading.points import parse_texts
from pdsplit.reading.scales import NumberScale, Scale, scale_of
from pdsplit.reading.spelling import BLANKS, NUMBER_BLANKS, Spelling, spelling_of
from pdsplit.reading.text import MOST_STRAYS, Reading, read_text
from pdsplit.tally import jobs
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Column
from pdsplit.tally.grouping import group_levels
from pdsplit.tally.jobs import Plan
from pdsplit.tally.levels import bin_levels, past_the_limit
from pdsplit.tally.ordered import Role, plan_ordered
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.sums import Levels, TooManyLevels


def plan_column(name: Hashable, dtype: Any, recipe: Recipe, role: Role = "feature") -> Plan[Column]:
    """Read, bin and count a column. One that cannot be read comes back as unusable."""
    form = form_of(dtype)
    try:
        if form == "other":
            raise UnreadableError(f"holds {dtype} cells")
        if form in ORDERED and not (recipe.groups and recipe.named):
            scale, integers = scale_of(dtype, form), dtype.kind in "iu"
            return (yield from plan_ordered(name, scale, recipe, integers=integers, role=role))
        return (yield from _plan_text(name, dtype, recipe, role))
    except jobs.DisagreeingPartsError:
        raise ValueError(
            f"The parts' schemas disagree: {quoted(name)} is {dtype}, but some part holds text."
        ) from None
    except UnreadableError as error:
        reason = f"It {error}, which cannot be binned; derive a number or a text column from it."
        return Column(name, "category", None, flaw=("unusable", reason))


def plan_again(read: Column, dtype: Any, recipe: Recipe) -> Plan[Column]:
    """Bin a column over some of its rows, reading it as it was read over all of them."""
    if read.flaw:
        return replace(read.without_keys(), missing=float("nan"))
    bins, grouped = read.blind_bins().bins, recipe.groups and recipe.named
    if isinstance(bins, Intervals) and not grouped:
        recipe = replace(recipe, special=(*recipe.special, *map(bins.scale.value, bins.specials)))
        plan = plan_ordered(read.name, bins.scale, recipe, words=bins.words, role="again")
        return replace((yield from plan).with_bins(written=bins.written), notes=read.notes)
    if isinstance(bins, Intervals) or (form_of(dtype) in ORDERED and not grouped):
        return (yield from plan_column(read.name, dtype, recipe, "again"))
    levels = (yield jobs.survey_levels).seen()
    column = bin_levels(read.name, levels, bins.spelling, recipe, "again", known=bins)
    return replace(column.with_bins(numbers=bins.numbers), notes=read.notes)


def _plan_text(name: Hashable, dtype: Any, recipe: Recipe, role: Role) -> Plan[Column]:
    form = form_of(dtype)
    levels: Levels | TooManyLevels = yield jobs.survey_levels
    if isinstance(levels, Levels):
        levels = levels.seen()
    readable = form == "text" and not (recipe.groups and recipe.named)
    scale, remarks, plain = read_text(levels.texts) if readable else Reading()

    if scale:
        plan = _plan_written_numbers(name, scale, recipe, role)
        if isinstance(levels, Levels):
            column = _follow_on_levels(plan, scale, levels)
        else:
            column = yield from plan
        column = column.with_bins(written="plain" if plain else "styled")
    elif isinstance(levels, TooManyLevels):
        column = past_the_limit(name, levels)
    else:
        kept = _kept_blanks(recipe)
        spelling = Spelling("exact") if form == "category" else spelling_of(levels.texts, kept)
        column = bin_levels(name, levels, spelling, recipe, role)
        if holds_numbers(dtype):
            column = column.with_bins(numbers=True)
    column.notes += remarks
    return column


def _kept_blanks(recipe: Recipe) -> tuple[str, ...]:
    """The special values that would otherwise be read as missing."""
    words = {value.strip().casefold() for value in recipe.special if isinstance(value, str)}
    return tuple(sorted(words & (BLANKS | NUMBER_BLANKS)))


def _follow_on_levels(plan: Plan[Column], scale: Scale, levels: Levels) -> Column:
    """Answer a plan from the levels already counted, as if each were one heavy row."""
    points = parse_texts(levels.texts, scale)
    return jobs.follow({0: plan}, lambda asked: {0: asked[0](points, levels)})[0]


def _plan_written_numbers(name: Hashable, scale: Scale, recipe: Recipe, role: Role) -> Plan[Column]:
    strays = yield partial(jobs.survey_words, scale)
    if not isinstance(strays, Levels) or len(strays.texts) > 10 * MOST_STRAYS:
        raise UnreadableError(f"mixes {scale.form}s with thousands of words")
    words, _ = group_levels(strays.seen(), Spelling("strays", _kept_blanks(recipe)))
    column = yield from plan_ordered(name, scale, recipe, words=words, role=role)

    note = f"is text that holds {scale.form}s"
    if isinstance(scale, NumberScale) and scale.unit:
        note += f" with the unit {quoted(scale.unit)}"
    if blanks := column.require_bins().tally.rows[-1]:
        note += f"; {plural(blanks, 'blank')} {'is' if blanks == 1 else 'are'} missing"
        if "none" in map(str.casefold, words.slots):
            note += ', counting "none"'
    if words.names and not column.flaw and role != "target":
        has = "has its" if len(words.names) == 1 else "each have their"
        note += f"; {listing(words.names, 4)} {has} own bin"
    column.notes.insert(0, note)
    return column
