"""A target of two classes can have more values: other spellings, typos, a total row."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import chain
from typing import Any, TypeAlias

import pandas as pd

from pdsplit._utils.messages import listing, plural
from pdsplit.reading.cells import as_text
from pdsplit.reading.numbers import is_customary_code, parse_number
from pdsplit.reading.spelling import NUMBER_BLANKS

YES = {"yes", "y", "true", "t", "1", "1.0", "ja", "j", "wahr", "oui", "vrai", "si", "sí", "sim"}
NO = {"no", "n", "false", "f", "0", "0.0", "nein", "nee", "falsch", "non", "faux", "não"}
_MOST_VALUES, _MOST_ERRORS = 12, 3
_RARE = 1 / 30  # of all rows
_TYPOS = 5  # rows at most, and one in 500
_CLEAR_CLASS = 20  # rows, beside which a single row is an error and not a third class

# For each class, the codes of its values, the usual spelling first.
Classes: TypeAlias = list[list[int]]


def two_in_disguise(
    name: Hashable, labels: dict[int, str], rows: dict[int, float], positive: Any
) -> tuple[Classes, list[str]] | None:
    """The two classes, if there are two, and notes on what was joined or left out.

    `labels` and `rows` are by the code of each value.
    """
    if len(labels) > _MOST_VALUES:
        return None
    labels = {code: labels[code] for code in sorted(labels, key=lambda code: -rows[code])}
    spellings = _by_word(labels, rows, str(name).strip())
    flag = {"yes", "no"} <= spellings.keys()
    classes, errors = [], []
    for word, group in spellings.items():
        count = sum(rows[code] for code in group)
        if _is_error(word, count, sum(rows.values()), flag):
            errors.append(group)
        elif len(word) <= 2 and not flag and rows[group[0]] < 0.75 * count:
            return None  # codes such as A and a, neither of them a typo
        else:
            classes.append(group)
    letters = [
        {labels[code].casefold() for code in group if rows[code] > _RARE * sum(rows.values())}
        for group in classes
    ]
    if sorted(map(len, letters)) == [1, 2] and all(len(each) == 1 for each in chain(*letters)):
        return None  # T, F and N: two habits of writing yes and no would give four
    if len(classes) != 2 or len(errors) > _MOST_ERRORS:
        return None
    if errors and min(sum(rows[code] for code in group) for group in classes) < _CLEAR_CLASS:
        return None
    asked = as_text(positive).strip().casefold() if pd.api.types.is_scalar(positive) else None
    if positive is not None and asked not in [labels[group[0]].casefold() for group in classes]:
        return None  # an event that was asked for by name is no typo

    def named(group: list[int]) -> str:
        return listing([labels[code] for code in sorted(group)])

    classes.sort()
    notes = [f"has {named(group)} as one class" for group in classes if len(group) > 1]
    if left_out := [code for group in errors for code in group]:
        in_rows = plural(sum(rows[code] for code in left_out), "row")
        notes.append(f"has {named(left_out)} in {in_rows}, left out as no class")
    return classes, notes


def plain_word(label: str) -> str:
    """One spelling for all that mean the same class."""
    word = label.strip().casefold().removesuffix(".")
    return "yes" if word in YES else "no" if word in NO else word


def _by_word(labels: dict[int, str], rows: dict[int, float], name: str) -> dict[str, list[int]]:
    """The codes that spell each word. A repeated header is as good as a blank."""
    words = {code: label.casefold().removesuffix(".") for code, label in labels.items()}
    for code, label in labels.items():
        if label == name and rows[code] <= _RARE * sum(rows.values()):
            words[code] = ""
    flag = not YES.isdisjoint(words.values()) and not NO.isdisjoint(words.values())
    plain = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no") if flag else {}
    spellings = defaultdict(list)
    for code, word in words.items():
        spellings[plain.get(word, word)].append(code)
    return spellings


def _is_error(word: str, rows: float, all_rows: float, flag: bool) -> bool:
    """Whether a value is a single row such as a total, or a gap, or beside yes and no a typo."""
    blank, number = word in NUMBER_BLANKS - {"none"}, parse_number(word, ".")
    if not flag:
        return rows == 1 or (blank and rows <= _RARE * all_rows)
    typo = math.isnan(number) and rows <= min(_TYPOS, all_rows / 500)
    unknown = abs(number) > 9 and is_customary_code(number) and rows <= all_rows / 10
    return word not in ("yes", "no") and (rows == 1 or blank or typo or unknown)
