"""The first pass over a column of text or categories, and what it turns out to hold."""

import re
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.messages import plural, quoted
from pdsplit.binning.binned import Binned, private_levels
from pdsplit.binning.bins import Bins
from pdsplit.binning.levels import Levels, Order
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting import jobs
from pdsplit.counting.column import Column
from pdsplit.counting.grouping import group_levels
from pdsplit.counting.passes import Found, Plan, answer, ask, follow
from pdsplit.counting.rows import Rows
from pdsplit.counting.values import ValueCounts, ValueSample
from pdsplit.measures.sums import Sums
from pdsplit.reading.calendar import PARTS, Calendar
from pdsplit.reading.cells import UnreadableError, form_of, holds_numbers
from pdsplit.reading.points import parse_texts
from pdsplit.reading.scales import scale_of
from pdsplit.reading.spelling import NUMBER_BLANKS, Spelling, narrowed, spelling_of
from pdsplit.reading.text import CASTABLE, MOST_WORDS, Reading, read_text
from pdsplit.reading.time_scales import DateScale


class Text(Struct, frozen=True):
    """A column's values. If they are numbers or dates, it has `uncut_ranges` too."""

    values: ValueCounts | ValueSample
    uncut_levels: Levels
    uncut_ranges: Ranges | None
    remarks: tuple[str, ...]

    def as_typed(self, usual: Bins) -> Sums | None:
        """The table of the texts as they were typed, if the usual reading merges some of them."""
        values = self.values
        if isinstance(values, ValueSample) or self.uncut_levels.spelling.rule == "exact":
            return None
        if isinstance(usual, Levels) and len(usual.codes) <= len(usual.names):
            return None
        if 2 * len(values.texts) > values.sums.rows.sum():
            return None  # most of them could not be told from chance
        keys = Spelling("codes", self.uncut_levels.spelling.kept).keys(values.texts)
        codes, typed = pd.factorize(np.array([*keys, None], object))
        read = usual.missing
        if isinstance(usual, Ranges):
            points = usual.scale.parse(narrowed(typed.tolist()))
            read = len(np.unique(points, equal_nan=False))
        bins = len(typed) + 1
        return values.sums.merged(codes % bins, bins) if read < len(typed) else None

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
    if recipe.view in PARTS and isinstance(dated := scale_of(dtype), DateScale):
        return (yield from _plan_calendar(name, Calendar(recipe.view, dated)))
    values = (yield from ask([name], jobs.values)).seen()
    levels = no_levels_yet(values, dtype, recipe)
    readable = form == "text" and (not recipe.by_level or recipe.view in PARTS)
    scale, remarks, plain = read_text(values.texts) if readable else Reading()
    if recipe.view in PARTS and isinstance(scale, DateScale):
        calendar = Calendar(recipe.view, scale, "plain" if plain else "styled")
        return (yield from _plan_calendar(name, calendar))
    if recipe.view in PARTS or (recipe.view == "ranges" and not scale):
        needed = "numbers or dates" if recipe.view == "ranges" else "dates"
        raise ValueError(
            f"view={quoted(recipe.view)} needs {needed}, and {quoted(name)} holds none."
        )
    if not scale:
        return Text(values, levels, None, remarks)
    ranges = Ranges(scale, written="plain" if plain else "styled")
    text = Text(values, levels, ranges, remarks)
    found = yield from text.answering(name, ask([name], partial(jobs.words, scale)))
    if not isinstance(found, ValueCounts) or len(found.texts) > 10 * MOST_WORDS:
        raise UnreadableError(f"mixes {scale.form}s with thousands of words")
    spelling = Spelling("among numbers", _kept_blanks(recipe))
    each_word = Binned(*group_levels(found.seen(), Levels(spelling, [], {})))
    # A word such as 0000-00-00 keeps its name, because SQL must know not to cast it.
    castable = [re.fullmatch(CASTABLE["date"], word) for word in each_word.bins.labels]
    private = private_levels(each_word, len(values.texts))
    private &= ~np.array(castable[: len(private)], bool)
    return replace(text, uncut_ranges=replace(ranges, words=each_word.pooled(private).bins))


def _plan_calendar(name: Hashable, calendar: Calendar) -> Plan[Text]:
    uncut = Levels(Spelling("exact"), [], {}, order="calendar", calendar=calendar)
    return Text((yield from ask([name], partial(jobs.levels, uncut))).seen(), uncut, None, ())


def no_levels_yet(values: ValueCounts | ValueSample, dtype: Any, recipe: Recipe) -> Levels:
    """Empty bins that say how a column's levels are spelled."""
    exact = form_of(dtype) == "category"
    spelling = Spelling("exact") if exact else spelling_of(values.texts, _kept_blanks(recipe))
    if recipe.view == "levels" and not exact:
        spelling = replace(spelling, rule="codes")
    ranked = getattr(getattr(dtype, "pyarrow_dtype", dtype), "ordered", False)
    order: Order = "ranked" if ranked else None
    return Levels(spelling, [], {}, numbers=holds_numbers(dtype), order=order)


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
    if re.search("list|tuple|set|array", str(error)):
        problem = f"It {error}, which cannot be binned. For their items, see derived()."
    return Column(name, "category", None, problem=problem)
