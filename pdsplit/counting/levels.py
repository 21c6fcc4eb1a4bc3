"""Bin a feature of levels, once they are counted."""

import math
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import Any, cast

from msgspec.structs import replace

from pdsplit._utils.messages import listing, quoted, two_digits, unknown
from pdsplit.binning.binned import Binned, discreet, private_levels
from pdsplit.binning.bins import Bins
from pdsplit.binning.codes import RARE
from pdsplit.binning.fitting import fit_levels
from pdsplit.binning.levels import Levels
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.counting.column import Column
from pdsplit.counting.grouping import group_levels, spelling_notes
from pdsplit.counting.keys import is_key, text_key
from pdsplit.counting.text import Text
from pdsplit.counting.values import MOST_CELLS, MOST_LEVELS, ValueSample
from pdsplit.reading.cells import as_text
from pdsplit.reading.spelling import Spelling

_CLEANED_KEYS = 50_000


def past_the_limit(name: Hashable, sample: ValueSample) -> Column:
    """A column with too many levels to count."""
    filled, nulls = sample.filled.sizes.tolist()
    about = f"About {min(two_digits(sample.estimate), filled):,.0f} levels"
    column = Column(name, "category", None, missing=nulls / (filled + nulls))
    if is_key(sample.estimate, filled, name):
        return replace(column, key=f"{about} in {filled:,.0f} rows: a key, or text for derived().")
    limits = f"{MOST_LEVELS:,} levels or {MOST_CELLS:,} levels times classes"
    return replace(column, problem=f"{about}, past the limit of {limits}; group them first.")


def bin_new_levels(name: Hashable, text: Text, recipe: Recipe) -> Column:
    """A column that is read for the first time, and so may be a key."""
    values = text.values
    if isinstance(values, ValueSample):
        return past_the_limit(name, values)
    plain = len(values.texts) > _CLEANED_KEYS and not (recipe.groups or recipe.special)
    if plain and (key := text_key(name, values.texts, values.sums.sizes[:-1].sum())):
        # Cleaning and sorting so many keys would take seconds, and nothing is ever mapped by them.
        as_they_are = Binned(Levels(Spelling("exact"), values.texts, {}), values.sums)
        return Column(name, "category", as_they_are, key=key)

    bins, sums = group_levels(values, text.uncut_levels)
    each_level = Binned(bins, sums)
    named = cast(Levels, discreet(each_level).bins)
    if not bins.calendar and (key := text_key(name, bins.names, sums.sizes[:-1].sum())):
        unfitted = replace(recipe, method=DEFAULT_RECIPE.method)
        return replace(bin_levels(name, each_level, unfitted, bins), key=key)
    notes = [*spelling_notes(named), *([] if recipe.view else _case_notes(named))]
    return bin_levels(name, each_level, recipe, bins).noted(*notes)


def bin_levels(name: Hashable, each_level: Binned, recipe: Recipe, known: Levels) -> Column:
    """A bin per level, or per group. `known` are the levels over all rows."""
    if recipe.edges is not None and recipe.named:
        raise ValueError(
            f"{quoted(name)} holds levels, so its bins are groups of them, such as "
            f"[[{listing(known.names[:2])}], ...], and not edges."
        )
    bins, kind = each_level.bins, each_level.bins.kind
    assert isinstance(bins, Levels)
    if recipe.named and not recipe.fitted and (recipe.bins or math.inf) < known.regular:
        raise ValueError(
            f"{quoted(name)} holds levels, and each is a bin. To group them into {recipe.bins}, "
            'pass method="optimal" too.'
        )
    check_special(name, recipe, known)
    if not (recipe.groups or recipe.special or recipe.fitted):
        return Column(name, kind, each_level)
    # A group is named by its levels, so private ones are pooled first, unless asked for by name.
    private = private_levels(each_level)
    asked = bins.codes_of(list(map(as_text, chain(recipe.special, *recipe.groups or ()))))
    private[asked[asked < bins.regular]] = False
    binned = each_level.pooled(private)
    if recipe.groups or recipe.special:
        assert isinstance(binned.bins, Levels)
        binned = binned.regrouped(*_given_groups(name, binned.bins, recipe, known))
    if not recipe.fitted:
        return Column(name, kind, binned)
    # Given groups may well be the fitted ones, edited.
    fitted = binned if recipe.groups else fit_levels(binned, recipe)
    column = Column(name, kind, fitted, default=each_level, fitted=True)
    if apart := set(_special_labels(fitted)).difference(_special_labels(binned)):
        column = column.noted(f"has {listing(sorted(apart))} binned apart: rare, but telling")
    return column


def _special_labels(binned: Binned) -> list[str]:
    return binned.bins.labels[binned.bins.regular : -1]


def check_special(name: Hashable, recipe: Recipe, bins: Bins) -> None:
    """Refuse a special value that was given for this very column, and that it cannot hold."""
    levels = bins if isinstance(bins, Levels) else bins.words
    for value in recipe.special if recipe.special_named else ():
        on_scale = isinstance(bins, Ranges) and not math.isnan(bins.scale.point(value))
        if not on_scale and levels.codes_of([as_text(value)])[0] > levels.missing:
            raise unknown(f"value of {quoted(name)} is", value, levels.names)


def _case_notes(bins: Levels) -> Iterator[str]:
    for code in bins.names if bins.spelling.rule == "codes" else ():
        if code.upper() != code and code.upper() in bins.codes:
            both = f"{quoted(code.upper())} and {quoted(code)}"
            yield f"has short codes, so {both} stay apart. If they are one, use .str.upper()"
            return


def _given_groups(
    name: Hashable, bins: Levels, recipe: Recipe, known: Levels
) -> tuple[list[list[int]], list[int]]:
    """The user's groups as codes, a bin for each level they left out, and the special codes."""

    def codes_of(values: tuple[Any, ...]) -> list[int]:
        return bins.codes_of([as_text(value) for value in values]).tolist()[:-1]

    asked = set(codes_of(recipe.special)) - {bins.missing, bins.unknown}
    grouped = set(codes_of(tuple(chain(*recipe.groups or ()))))
    special = sorted(asked | (set(range(bins.regular, bins.missing)) - grouped))
    placed, groups = set(special), []
    for given in recipe.groups or ():
        group = []
        for level, code in zip(given, codes_of(given), strict=True):
            if code == bins.missing:
                raise ValueError(f"Leave {quoted(level)} out, and then merge its bin with merge().")
            unseen = level != RARE and known.codes_of([as_text(level)])[0] > known.missing
            if recipe.named and unseen:
                raise unknown(f"level of {quoted(name)} is", level, bins.names)
            if unseen or (bins.rare and level != RARE and code == bins.unknown):
                continue
            if code in placed:
                raise ValueError(f"{quoted(level)} is in two bins of {quoted(name)}: keep one.")
            if code < bins.missing:
                placed.add(code)
                group.append(code)
        if group:
            groups.append(group)
    return groups + [[code] for code in range(bins.missing) if code not in placed], special
