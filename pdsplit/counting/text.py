"""The first pass over a column of text or categories, and what it turns out to hold."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.messages import plural, quoted
from pdsplit.binning.bins import Levels, Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.column import Column
from pdsplit.counting.grouping import group_levels
from pdsplit.counting.passes import Found, Plan, answer, ask, follow
from pdsplit.counting.rows import Rows
from pdsplit.counting.values import ValueCounts, ValueSample
from pdsplit.reading.cells import UnreadableError, form_of, holds_numbers
from pdsplit.reading.points import parse_texts
from pdsplit.reading.spelling import NUMBER_BLANKS, Spelling, spelling_of
from pdsplit.reading.text import MOST_WORDS, Reading, read_text


class Text(Struct, frozen=True):
    """A column's values. If they are numbers or dates, it has `uncut_ranges` too."""

    values: ValueCounts | ValueSample
    uncut_levels: Levels
    uncut_ranges: Ranges | None
    remarks: tuple[str, ...]

    def answering(self, name: Hashable, plan: Plan[Found]) -> Plan[Found]:
        """Follow a plan for its numbers on the counted values, with no more passes if possible."""
        if isinstance(self.values, ValueSample):
            return (yield from plan)
        assert self.uncut_ranges is not None
        rows, of_row = Rows.of_cells(self.values.sums)
        points = parse_texts(self.values.texts, self.uncut_ranges.scale).take(of_row)
        return follow(plan, lambda requests: answer(requests, {name: points}, rows))


def plan_text(name: Hashable, dtype: Any, recipe: Recipe) -> Plan[Text]:
    """Count a column's distinct values, and see how they are written."""
    if (form := form_of(dtype)) == "other":
        raise UnreadableError(f"holds {dtype} cells")
    values = (yield from ask([name], jobs.values)).seen()
    levels = no_levels_yet(values, dtype, recipe)
    readable = form == "text" and not recipe.by_level
    scale, remarks, plain = read_text(values.texts) if readable else Reading()
    if not scale:
        return Text(values, levels, None, remarks)
    ranges = Ranges(scale, written="plain" if plain else "styled")
    text = Text(values, levels, ranges, remarks)
    found = yield from text.answering(name, ask([name], partial(jobs.words, scale)))
    if not isinstance(found, ValueCounts) or len(found.texts) > 10 * MOST_WORDS:
        raise UnreadableError(f"mixes {scale.form}s with thousands of words")
    spelling = Spelling("among numbers", _kept_blanks(recipe))
    words, _ = group_levels(found.seen(), Levels(spelling, [], {}))
    return replace(text, uncut_ranges=replace(ranges, words=words))


def no_levels_yet(values: ValueCounts | ValueSample, dtype: Any, recipe: Recipe) -> Levels:
    """Empty bins that say how a column's levels are spelled."""
    exact = form_of(dtype) == "category"
    spelling = Spelling("exact") if exact else spelling_of(values.texts, _kept_blanks(recipe))
    ranked = getattr(getattr(dtype, "pyarrow_dtype", dtype), "ordered", False)
    return Levels(
        spelling, [], {}, numbers=holds_numbers(dtype), order="ranked" if ranked else None
    )


def _kept_blanks(recipe: Recipe) -> tuple[str, ...]:
    """The special values that would otherwise be read as missing."""
    words = {value.strip().casefold() for value in recipe.special if isinstance(value, str)}
    return tuple(sorted(words & NUMBER_BLANKS))


def written_note(uncut: Ranges, blanks: float) -> str:
    """What to tell the user of text that was read as numbers or dates."""
    note = f"is text that holds {uncut.scale.form}s"
    if unit := getattr(uncut.scale, "unit", ""):
        note += f" with the unit {quoted(unit)}"
    if blanks:
        note += f"; {plural(blanks, 'blank')} {'is' if blanks == 1 else 'are'} missing"
        if "none" in map(str.casefold, uncut.words.codes):
            note += ', counting "none"'
    return note


def unreadable(name: Hashable, error: UnreadableError) -> Column:
    """A column whose cells cannot be binned."""
    problem = f"It {error}, which cannot be binned; derive a number or a text column from it."
    return Column(name, "category", None, problem=problem)
