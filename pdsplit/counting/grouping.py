"""Gather a column's spellings into levels. Nothing here depends on row order."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from pdsplit._utils.messages import listing, quoted
from pdsplit.binning.levels import USUAL_SPACES, Levels, Order
from pdsplit.counting.values import ValueCounts
from pdsplit.measures.sums import Sums
from pdsplit.reading.bands import band_order
from pdsplit.reading.calendar import PARTS
from pdsplit.reading.dates import calendar_places

_DIGITS = re.compile("([0-9]{1,18})")
_NATURAL_ORDER = 1000  # levels; more are sorted as plain text


def group_levels(levels: ValueCounts, known: Levels) -> tuple[Levels, Sums]:
    """A bin per level, labelled by its commonest spelling, or as it is among the `known`.

    `known` also says how the column is spelled, and has no levels if it is new.
    """
    spelling = known.spelling
    exact = spelling.rule == "exact"
    texts = levels.texts if exact else list(map(str.strip, levels.texts))
    keys = spelling.keys(texts)
    name_of = _commonest(keys, texts, levels)
    if known.names:
        labels = [level for group in known.members() for level in group]
        known_names = zip(spelling.keys(labels), labels, strict=True)
        name_of |= {key: label for key, label in known_names if key in name_of}
    ordered, order, special = _in_order([key for key in name_of if key is not None], known)
    code_of = {key: code for code, key in enumerate([*ordered, None])}
    codes = [code_of[key] for key in (*keys, None)]
    # The labels come first, and then any other spellings.
    spellings = {name_of[key]: code for code, key in enumerate(ordered)}
    names = [name or "(blank)" for name in spellings]
    if len(ordered) < len(keys) or known.names:
        spellings |= sorted(zip(texts, codes, strict=False))
    spaces = "" if texts == levels.texts else _unusual_spaces(levels.texts)
    bins = Levels(spelling, names, spellings, special, known.numbers, spaces, order, known.calendar)
    return bins, levels.sums.merged(np.array(codes), len(code_of))


def _in_order(keys: list[str], known: Levels) -> tuple[list[str], Order, int]:
    """The levels' keys in order, what that order means, and how many at the end lie outside it."""
    exact = known.spelling.rule == "exact"
    if known.calendar:
        return sorted(keys, key=PARTS[known.calendar.part].index), known.order, 0
    if not exact and (bands := band_order(keys)):
        words = sorted(set(keys).difference(bands))  # such as "unknown"
        return bands + words, "ranked", len(words)
    if known.order != "ranked" and (places := calendar_places(keys)):
        return sorted(keys, key=places.__getitem__), "calendar", 0
    if exact:
        return keys, known.order, 0
    if known.numbers:
        return sorted(keys, key=float), known.order, 0
    numbered = len(keys) <= _NATURAL_ORDER and _DIGITS.search("".join(keys))
    return sorted(keys, key=_natural if numbered else None), known.order, 0


def spelling_notes(bins: Levels) -> Iterator[str]:
    """What was read as missing, and what as another spelling."""
    if len(bins.codes) <= len(bins.names):
        return
    others = {text: code for text, code in bins.codes.items() if text != bins.labels[code]}
    if blanks := [text for text, code in others.items() if code == bins.missing]:
        yield f"has {listing(blanks, 4)}, read as missing"
    if folded := [text for text, code in others.items() if code < bins.missing]:
        example = f"{quoted(folded[0])} counts as {quoted(bins.labels[others[folded[0]]])}"
        yield f"has spellings that differ only in case or spacing: {example}"


def _commonest(
    keys: list[str | None], texts: list[str], levels: ValueCounts
) -> dict[str | None, str]:
    """Each key's commonest spelling. Ties go by the alphabet."""
    if len(name_of := dict(zip(keys, texts, strict=True))) == len(keys):
        return name_of
    rows: Counter[tuple[str | None, str]] = Counter()
    for key, text, count in zip(keys, texts, levels.sums.sizes.tolist(), strict=False):
        rows[key, text] += count
    backwards = sorted(rows, key=lambda pair: pair[1], reverse=True)
    return dict(sorted(backwards, key=rows.__getitem__))  # the last of each key wins


def _natural(text: str) -> tuple[list[Any], str]:
    """A sort key that puts "band 2" before "band 10"."""
    parts: list[Any] = _DIGITS.split(text)
    for place in range(1, len(parts), 2):
        parts[place] = int(parts[place])
    return parts, text


def _unusual_spaces(texts: list[str]) -> str:
    padded = (text for text in texts if text != text.strip())
    spaces = {letter for text in padded for letter in text if letter.isspace()}
    return "".join(sorted(spaces.difference(USUAL_SPACES)))
