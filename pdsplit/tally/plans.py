"""The plan for any column: how to read it, and which passes it needs."""

import re
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pdsplit.binning.oddities import nearly_unique
from pdsplit.messages import listing, plural, quoted, unknown
from pdsplit.reading.cells import ORDERED, UnreadableError, as_text, form_of, holds_numbers
from pdsplit.reading.scales import Scale, scale_of
from pdsplit.reading.spelling import BLANKS, NUMBER_BLANKS, Spelling, spelling_of
from pdsplit.reading.text import MOST_STRAYS, Points, parse_texts, plainly_written, scale_in_text
from pdsplit.tally import jobs
from pdsplit.tally.bins import Groups, Intervals, group_levels
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.fitting import fit_groups
from pdsplit.tally.jobs import Plan
from pdsplit.tally.ordered import Role, plan_ordered
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.sums import MOST_CELLS, MOST_LEVELS, Levels, TooManyLevels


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
    bins, grouped = (read.blind or read.require_bins()).bins, recipe.groups and recipe.named
    if isinstance(bins, Intervals) and not grouped:
        recipe = replace(recipe, special=(*recipe.special, *map(bins.scale.value, bins.specials)))
        plan = plan_ordered(read.name, bins.scale, recipe, words=bins.words, role="again")
        return replace((yield from plan).with_bins(written=bins.written), notes=read.notes)
    if isinstance(bins, Intervals) or (form_of(dtype) in ORDERED and not grouped):
        return (yield from plan_column(read.name, dtype, recipe, "again"))
    levels = (yield jobs.survey_levels).seen()
    column = _bin_levels(read.name, levels, bins.spelling, recipe, "again", known=bins)
    return replace(column.with_bins(numbers=bins.numbers), notes=read.notes)


def _fit_levels(column: Column, recipe: Recipe) -> Column:
    blind = column.require_bins()
    assert isinstance(blind.bins, Groups)
    return replace(column, binned=fit_groups(blind.bins, blind.tally, recipe), blind=blind)


def _plan_text(name: Hashable, dtype: Any, recipe: Recipe, role: Role) -> Plan[Column]:
    form = form_of(dtype)
    levels: Levels | TooManyLevels = yield jobs.survey_levels
    if isinstance(levels, Levels):
        levels = levels.seen()
    readable = form == "text" and not (recipe.groups and recipe.named)
    scale, remark = scale_in_text(levels.texts) if readable else (None, None)

    if scale:
        plan = _plan_written_numbers(name, scale, recipe, role)
        column = (
            _follow_on_levels(plan, scale, levels)
            if isinstance(levels, Levels)
            else (yield from plan)
        )
        column = column.with_bins(
            written="plain" if plainly_written(levels.texts, scale) else "styled"
        )
    elif isinstance(levels, TooManyLevels):
        column = _past_the_limit(name, levels)
    else:
        kept = _kept_blanks(recipe)
        spelling = Spelling("exact") if form == "category" else spelling_of(levels.texts, kept)
        column = _bin_levels(name, levels, spelling, recipe, role)
        if holds_numbers(dtype):
            column = column.with_bins(numbers=True)
    if remark:
        column.notes.append(remark)
    return column


def _kept_blanks(recipe: Recipe) -> tuple[str, ...]:
    """The special values that would otherwise be read as missing."""
    words = {value.strip().casefold() for value in recipe.special if isinstance(value, str)}
    return tuple(sorted(words & (BLANKS | NUMBER_BLANKS)))


def _follow_on_levels(plan: Plan[Column], scale: Scale, levels: Levels) -> Column:
    """Answer a plan from the levels already counted, as if each were one heavy row."""
    parsed = parse_texts(levels.texts, scale)
    assert parsed.word is not None
    points = Points(np.append(parsed.numbers, np.nan), parsed.words, np.append(parsed.word, -1))
    return jobs.follow(plan, lambda job: job(points, levels))


def _plan_written_numbers(name: Hashable, scale: Scale, recipe: Recipe, role: Role) -> Plan[Column]:
    strays = yield partial(jobs.survey_words, scale)
    if not isinstance(strays, Levels) or len(strays.texts) > 10 * MOST_STRAYS:
        raise UnreadableError(f"mixes {scale.form}s with thousands of words")
    words, _ = group_levels(strays.seen(), Spelling("strays", _kept_blanks(recipe)))
    column = yield from plan_ordered(name, scale, recipe, words=words, role=role)

    assert column.binned is not None
    note = f"is text that holds {scale.form}s"
    if blanks := column.binned.tally.rows[-1]:
        note += f"; {plural(blanks, 'blank')} {'is' if blanks == 1 else 'are'} missing"
    if words.names and not column.flaw:
        has = "has its" if len(words.names) == 1 else "each have their"
        note += f"; {listing(words.names, 4)} {has} own bin"
    column.notes.insert(0, note)
    return column


def _past_the_limit(name: Hashable, levels: TooManyLevels) -> Column:
    filled, nulls = levels.filled.rows.tolist()
    about = f"About {float(f'{levels.estimate:.2g}'):,.0f} levels"
    if nearly_unique(levels.estimate, filled, name):
        flaw = "identifier", f"{about} in {filled:,.0f} rows: a key or free text."
    else:
        limits = f"{MOST_LEVELS:,} levels or {MOST_CELLS:,} levels times classes"
        flaw = "unusable", f"{about}, past the limit of {limits}; group them first."
    return Column(name, "category", None, nulls / (filled + nulls), flaw)


def _bin_levels(
    name: Hashable,
    levels: Levels,
    spelling: Spelling,
    recipe: Recipe,
    role: Role,
    known: Groups | None = None,
) -> Column:
    """A bin per level, or per group. `known` are the bins over all rows, if these are only some."""
    if recipe.edges is not None and recipe.named:
        raise ValueError(
            f"{quoted(name)} holds levels, so its bins are groups of them, such as "
            f"[[{listing(sorted(levels.texts)[:2])}], ...], and not edges."
        )
    bins, tally = group_levels(levels, spelling, known)
    column = Column(name, "category", Binned(bins, tally))
    filled = float(tally.layers[0, :-1].sum())
    if role != "again" and nearly_unique(len(bins.names), filled, name):
        reason = f"{len(bins.names):,} different values in {filled:,.0f} rows: a key or free text."
        if all(
            re.match(r"\W{0,3}[0-9]+[.,:/ -]", text)
            for text in bins.names[:: len(bins.names) // 10 + 1]
        ):
            reason += " If they are amounts or dates, convert the column first."
        column.flaw = "identifier", reason
    elif len(bins.slots) > len(bins.names):
        column.notes += _spelling_notes(bins)
    if recipe.groups or recipe.special:
        bins, slot_of = bins.merged(*_given_groups(name, bins, recipe, known or bins))
        column.binned = Binned(bins, tally.merged(slot_of, bins.missing + 1))
    fitted = recipe.fitted and not recipe.groups and not column.flaw
    return _fit_levels(column, recipe) if fitted else column


def _spelling_notes(bins: Groups) -> list[str]:
    notes = []
    others = {text: slot for text, slot in bins.slots.items() if text != bins.labels[slot]}
    if blanks := [text for text, slot in others.items() if slot == bins.missing]:
        notes.append(f"has {listing(blanks, 4)}, read as missing")
    if folded := [text for text, slot in others.items() if slot < bins.missing]:
        example = f"{quoted(folded[0])} counts as {quoted(bins.labels[others[folded[0]]])}"
        notes.append(f"has spellings that differ only in case or spacing: {example}")
    return notes


def _given_groups(
    name: Hashable, bins: Groups, recipe: Recipe, known: Groups
) -> tuple[list[list[int]], list[int]]:
    """The user's groups as slots, a bin for each level they left out, and the special slots."""

    def slots_of(values: tuple[Any, ...]) -> list[int]:
        return bins.slots_of([as_text(value) for value in values]).tolist()[:-1]  # type: ignore[no-any-return]

    apart = sorted({slot for slot in slots_of(recipe.special) if slot < bins.missing})
    placed, groups = set(apart), []
    for given in recipe.groups or ():
        group = []
        for level, slot in zip(given, slots_of(given), strict=True):
            if slot == bins.missing:
                raise ValueError(f"Missing values keep their own bin: leave {quoted(level)} out.")
            if recipe.named and known.slots_of([as_text(level)])[0] > known.missing:
                raise unknown(f"level of {quoted(name)} is", level, bins.names)
            if slot in placed:
                raise ValueError(f"{quoted(level)} is in two bins of {quoted(name)}: keep one.")
            if slot < bins.missing:
                placed.add(slot)
                group.append(slot)
        if group:
            groups.append(group)
    return groups + [[slot] for slot in range(bins.missing) if slot not in placed], apart
