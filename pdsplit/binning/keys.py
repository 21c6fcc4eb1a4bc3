"""Whether a column is a key: a row number, or an ID."""

import math
import re

import numpy as np

from pdsplit.binning.spread import EXACT_VALUES, Spread

KEY_ROWS = 10
_KEY_NAMES = {"index", "idx", "row", "rowid", "phone", "ssn"}
_KEY_ENDINGS = {"id", "key", "uuid", "guid", "pk"}
# Those whom a row is about. A store's or a product's ID is a fair feature, and theirs is not.
_SUBJECTS = (
    "customer|cust|client|user|member|subscriber|account|acct|patient|person|employee|student"
    "|applicant|application|borrower|loan|policy|contract|order|invoice|transaction|case|row|phone"
)
_SUBJECT_ID = re.compile(rf"(?:.* )?(?:{_SUBJECTS}) ?(?:id|key|uuid)|id (?:{_SUBJECTS})")
_SUBJECT_NUMBER = re.compile(rf"(?:.* )?(?:{_SUBJECTS}) ?(?:no|nr|num|number|#)")  # or a count
_MEASURE = re.compile("(?:year|age|hour|score|temperature|height|weight|size|price|amount)s?")


def nearly_unique(values: float, rows: float, name: object) -> bool:
    """Whether there are so many values per row that the column is a key.

    Keys do repeat, after a join or over periods, so it takes less with a thousand values, and
    less again with a name that says "id".
    """
    if values >= 0.9 * rows:
        return rows >= KEY_ROWS
    if values < 100:
        return False
    if values >= 1000 and values >= 0.8 * rows:
        return True
    subject = _SUBJECT_ID.fullmatch(" ".join(_words(name)))
    return bool(subject) or (values >= 0.2 * rows and _named_like_key(name))


def may_be_key(spread: Spread, name: object) -> bool:
    """A cheap first test: whole numbers at both ends, with room for enough values."""
    if not len(spread):
        return False
    least, most = spread.low.item(0), spread.high.item(-1)
    if not (least.is_integer() and most.is_integer()):
        return False
    room = len(spread) if spread.exact else most - least + 1
    return nearly_unique(room, float(spread.rows.sum()), name)


def middle_window(spread: Spread) -> tuple[float, float]:
    """Bounds around the median that hold few enough rows to list their values, if any do."""
    below = spread.rows.cumsum()
    first, last = below.searchsorted(below[-1] / 2 + np.array([-1, 1]) * EXACT_VALUES / 4)
    if last - first > 1:
        first, last = first + 1, last - 1
    return spread.low.item(first), spread.high.item(last if last - first > 1 else first)


def is_key(sample: Spread, name: object) -> bool:
    """Whether neighbouring values of a column are keys rather than measured amounts.

    Amounts repeat by chance when they are close together, and keys never do. Where the
    values are too sparse to tell, the column's name decides.
    """
    rows = float(sample.rows.sum())
    if not nearly_unique(len(sample), rows, name) or (sample.low % 1).any():
        return False
    room = sample.high.item(-1) - sample.low.item(0) + 1
    chance_repeats = rows + room * math.expm1(-rows / room)
    too_tidy = chance_repeats >= 10 and rows - len(sample) <= chance_repeats / 10
    if _named_like_key(name):
        return True
    counts_up = too_tidy or room == rows == len(sample)
    return counts_up and not any(map(_MEASURE.fullmatch, _words(name)))


def key_reason(values: float, rows: float) -> str:
    """Why a column with so many values is an identifier."""
    counted = f"{values:,.0f} different values in {rows:,.0f} rows"
    if nearly_unique(values, rows, None):
        return f"{counted}: a key or free text."
    return f"{counted}, and its name says that it is a key. To score it, rename it."


def _words(name: object) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", str(name))]


def _named_like_key(name: object) -> bool:
    words = _words(name) or [""]
    if words[0] == "id" or words[-1] in _KEY_ENDINGS or (spaced := " ".join(words)) in _KEY_NAMES:
        return True
    return bool(_SUBJECT_ID.fullmatch(spaced) or _SUBJECT_NUMBER.fullmatch(spaced))
