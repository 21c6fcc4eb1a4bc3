"""Bin a column of levels, once they are counted."""

import re
from collections.abc import Hashable
from typing import Any

from pdsplit.binning.keys import key_reason, nearly_unique
from pdsplit.messages import listing, quoted, unknown
from pdsplit.reading.cells import as_text
from pdsplit.reading.spelling import Spelling
from pdsplit.tally.bins import Groups
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.fitting import fit_groups
from pdsplit.tally.grouping import group_levels
from pdsplit.tally.ordered import Role
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.sums import MOST_CELLS, MOST_LEVELS, Levels, TooManyLevels

_CLEANED_KEYS = 50_000
_LIKE_A_NUMBER = re.compile(r"\W{0,3}[0-9]+(?:[.,:/-][0-9]| )")


def past_the_limit(name: Hashable, levels: TooManyLevels) -> Column:
    """A column with too many levels to count."""
    filled, nulls = levels.filled.rows.tolist()
    about = f"About {min(float(f'{levels.estimate:.2g}'), filled):,.0f} levels"
    if nearly_unique(levels.estimate, filled, name):
        flaw = "identifier", f"{about} in {filled:,.0f} rows: a key or free text."
    else:
        limits = f"{MOST_LEVELS:,} levels or {MOST_CELLS:,} levels times classes"
        flaw = "unusable", f"{about}, past the limit of {limits}; group them first."
    return Column(name, "category", None, nulls / (filled + nulls), flaw)


def bin_levels(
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
    filled = float(levels.repeats[:-1].sum())
    plain = len(levels.texts) > _CLEANED_KEYS and not (recipe.groups or recipe.special)
    if plain and role != "again" and (flaw := _key_flaw(name, levels.texts, filled)):
        # Cleaning and sorting so many keys would take seconds, and nothing is ever mapped by them.
        as_they_are = Binned(Groups(Spelling("exact"), levels.texts, {}), levels.tally)
        return Column(name, "category", as_they_are, flaw=flaw)

    bins, tally = group_levels(levels, spelling, known)
    column = Column(name, "category", Binned(bins, tally))
    if len(bins.slots) > len(bins.names):
        filled = tally.rows[:-1].sum()
    if role != "again" and (flaw := _key_flaw(name, bins.names, filled)):
        column.flaw = flaw
    elif len(bins.slots) > len(bins.names) or spelling.rule == "codes":
        column.notes += _spelling_notes(bins, role)
    if recipe.groups or recipe.special:
        each_level = column.require_bins()
        groups, apart = _given_groups(name, bins, recipe, known or bins)
        column.binned = each_level.regrouped(groups, apart)
        if recipe.fitted and recipe.groups:  # which may well be the fitted ones, edited
            column.blind = each_level
    if recipe.fitted and not recipe.groups and not column.flaw:
        column.blind, column.binned = column.binned, fit_groups(column.require_bins(), recipe)
    return column


def _key_flaw(name: Hashable, names: list[str], filled: float) -> tuple[str, str] | None:
    if not nearly_unique(len(names), filled, name):
        return None
    reason = key_reason(len(names), filled)
    if all(map(_LIKE_A_NUMBER.match, names[:: len(names) // 10 + 1])):
        reason += " If they are amounts or dates, convert the column first."
    return "identifier", reason


def _spelling_notes(bins: Groups, role: Role) -> list[str]:
    notes = []
    others = {text: slot for text, slot in bins.slots.items() if text != bins.labels[slot]}
    if blanks := [text for text, slot in others.items() if slot == bins.missing]:
        notes.append(f"has {listing(blanks, 4)}, read as missing")
    if folded := [text for text, slot in others.items() if slot < bins.missing]:
        example = f"{quoted(folded[0])} counts as {quoted(bins.labels[others[folded[0]]])}"
        notes.append(f"has spellings that differ only in case or spacing: {example}")
    codes = bins.names if bins.spelling.rule == "codes" and role != "target" else ()
    if twin := next(
        (code for code in codes if code.upper() != code and code.upper() in bins.slots), None
    ):
        both = f"{quoted(twin.upper())} and {quoted(twin)}"
        notes.append(f"has short codes, so {both} stay apart. If they are one, use .str.upper()")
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
