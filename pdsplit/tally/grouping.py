"""Gather a column's spellings into levels. Nothing here depends on row order."""

import re
from collections import Counter
from typing import Any

import numpy as np

from pdsplit.reading.spelling import Spelling
from pdsplit.tally.bins import USUAL_SPACES, Groups
from pdsplit.tally.sums import Levels, Tally

_DIGITS = re.compile("([0-9]{1,18})")
_NATURAL_ORDER = 1000  # levels; more are sorted as plain text


def group_levels(
    levels: Levels, spelling: Spelling, known: Groups | None = None
) -> tuple[Groups, Tally]:
    """A bin per level, labelled by its commonest spelling, or as it is among the `known`."""
    exact = spelling.rule == "exact"
    texts = levels.texts if exact else list(map(str.strip, levels.texts))
    keys = spelling.keys(texts)
    name_of = _commonest(keys, texts, levels)
    if known:
        labels = [level for group in known.members() for level in group]
        known_names = zip(spelling.keys(labels), labels, strict=True)
        name_of |= {key: label for key, label in known_names if key in name_of}
    ordered = [key for key in name_of if key is not None]
    if not exact:
        numbered = len(ordered) <= _NATURAL_ORDER and _DIGITS.search("".join(ordered))
        ordered.sort(key=_natural if numbered else None)

    slot_of = {key: slot for slot, key in enumerate([*ordered, None])}
    slots = [slot_of[key] for key in (*keys, None)]
    spellings = {name_of[key]: slot for slot, key in enumerate(ordered)}
    names = [name or "(blank)" for name in spellings]
    if len(ordered) < len(keys) or known:  # the labels come first, and then the other spellings
        spellings |= sorted(zip(texts, slots, strict=False))
    spaces = "" if texts == levels.texts else _unusual_spaces(levels.texts)
    tally = levels.tally.merged(np.array(slots), len(slot_of))
    return Groups(spelling, names, spellings, spaces=spaces), tally


def _commonest(keys: list[str | None], texts: list[str], levels: Levels) -> dict[str | None, str]:
    """Each key's commonest spelling. Ties go by the alphabet."""
    if len(name_of := dict(zip(keys, texts, strict=True))) == len(keys):
        return name_of
    rows: Counter[tuple[str | None, str]] = Counter()
    for key, text, count in zip(keys, texts, levels.repeats.tolist(), strict=False):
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
