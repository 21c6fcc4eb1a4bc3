"""See through the slips that give a two-class target more values than two."""

import math
from collections import defaultdict
from typing import Any, TypeAlias

import pandas as pd

from pdsplit.binning.placeholders import is_customary_code
from pdsplit.messages import listing, plural
from pdsplit.reading.cells import as_text
from pdsplit.reading.numbers import parse_number
from pdsplit.reading.spelling import NUMBER_BLANKS
from pdsplit.tally.column import Column

YES = {"yes", "y", "true", "t", "1", "1.0", "ja", "j", "wahr", "oui", "vrai", "si", "sí", "sim"}
NO = {"no", "n", "false", "f", "0", "0.0", "nein", "nee", "falsch", "non", "faux", "não"}
_MOST_VALUES, _MOST_STRAYS = 12, 3
_RARE = 1 / 30  # of all rows
_TYPOS = 5  # rows at most, and one in 500
_CLEAR_CLASS = 20  # rows, beside which a lone row is a stray and not a third class

# The slots of each class, its usual spelling first.
Classes: TypeAlias = list[list[int]]


def two_in_disguise(
    column: Column, slots: list[int], positive: Any
) -> tuple[Classes, list[str]] | None:
    """The two classes, if there are two, and notes on what was joined or left out."""
    if len(slots) > _MOST_VALUES:
        return None
    binned = column.require_bins()
    rows = dict(zip(slots, binned.tally.rows[slots].tolist(), strict=True))
    labels = {slot: binned.bins.label(slot) for slot in sorted(slots, key=lambda at: -rows[at])}
    spellings = _by_word(labels, rows, str(column.name).strip())
    flag = {"yes", "no"} <= spellings.keys()
    classes, strays = [], []
    for word, group in spellings.items():
        count = sum(rows[slot] for slot in group)
        if _is_stray(word, count, sum(rows.values()), flag):
            strays.append(group)
        elif len(word) <= 2 and not flag and rows[group[0]] < 0.75 * count:
            return None  # codes such as A and a, neither of them a slip
        else:
            classes.append(group)
    if len(classes) != 2 or len(strays) > _MOST_STRAYS:
        return None
    if strays and min(sum(rows[slot] for slot in group) for group in classes) < _CLEAR_CLASS:
        return None
    asked = as_text(positive).strip().casefold() if pd.api.types.is_scalar(positive) else None
    if positive is not None and asked not in [labels[group[0]].casefold() for group in classes]:
        return None  # an event that was asked for by name is no slip

    def named(group: list[int]) -> str:
        return listing([labels[slot] for slot in sorted(group)])

    classes.sort()
    notes = [f"has {named(group)} as one class" for group in classes if len(group) > 1]
    if left_out := [slot for group in strays for slot in group]:
        in_rows = plural(sum(rows[slot] for slot in left_out), "row")
        notes.append(f"has {named(left_out)} in {in_rows}, left out as no class")
    return classes, notes


def _by_word(labels: dict[int, str], rows: dict[int, float], name: str) -> dict[str, list[int]]:
    """The slots that spell each word. A repeated header is as good as a blank."""
    words = {slot: label.casefold().removesuffix(".") for slot, label in labels.items()}
    for slot, label in labels.items():
        if label == name and rows[slot] <= _RARE * sum(rows.values()):
            words[slot] = ""
    flag = not YES.isdisjoint(words.values()) and not NO.isdisjoint(words.values())
    plain = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no") if flag else {}
    spellings = defaultdict(list)
    for slot, word in words.items():
        spellings[plain.get(word, word)].append(slot)
    return spellings


def _is_stray(word: str, rows: float, all_rows: float, flag: bool) -> bool:
    """Whether a value is a lone row such as a total, or a gap, or beside yes and no a typo."""
    blank, number = word in NUMBER_BLANKS - {"none"}, parse_number(word, ".")
    if not flag:
        return rows == 1 or (blank and rows <= _RARE * all_rows)
    typo = math.isnan(number) and rows <= min(_TYPOS, all_rows / 500)
    code = abs(number) > 9 and is_customary_code(number) and rows <= all_rows / 10
    return word not in ("yes", "no") and (rows == 1 or blank or typo or code)
