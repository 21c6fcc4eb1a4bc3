"""Numbers that are not measurements: placeholders such as -999, and keys."""

import math
import re

import numpy as np

from pdsplit.binning.spread import EXACT_VALUES, Spread

_NINES = {float(sign * (10**digits - 1)) for digits in range(1, 16) for sign in (1, -1)}
MOST_PLACEHOLDERS = 3
_OTHER_VALUES = 5  # needed before one value can be far from the rest
_FAR = 3  # times the others' whole range

KEY_SHARE = 0.9  # distinct values per row
KEY_ROWS = 10
_KEY_WORDS = {"id", "key", "uuid", "guid", "index", "idx", "rowid", "pk", "phone", "ssn"}
_KEY_ENDINGS = {"no", "nr", "num", "number", "code", "ref"}


def placeholder_end(spread: Spread, numbers: bool) -> int | None:
    """The first or last cell, if it looks like a placeholder: repeated, and far from the rest."""
    last = len(spread) - 1
    if last < _OTHER_VALUES or (spread.rows[0] < 2 and spread.rows[last] < 2):
        return None
    low, high = spread.low.item, spread.high.item
    inner_range = high(last - 1) - low(1)
    for end, value, gap, next_gap in (
        (0, low(0), low(1) - high(0), low(2) - high(1)),
        (last, high(last), low(last) - high(last - 1), low(last - 1) - high(last - 2)),
    ):
        if spread.rows[end] < 2 or math.isinf(value):
            continue
        if gap > _FAR * inner_range:
            return end
        # The customary codes need less: to be the only negative value, or clear of the bulk.
        customary = numbers and (value in _NINES or value == -1) and gap > 1
        if customary and (
            value < 0 <= low(1) or (abs(value) > 9 and gap > max(_bulk(spread), next_gap))
        ):
            return end
    return None


def _bulk(spread: Spread) -> float:
    """The interquartile range, without the end cells."""
    inner = spread[1:-1]
    below = inner.rows.cumsum()
    first, third = below.searchsorted([below[-1] / 4, below[-1] * 3 / 4])
    return float(inner.high.item(third) - inner.low.item(first))


def may_be_key(spread: Spread) -> bool:
    """A cheap first test: whole numbers at both ends, with room for a value per row."""
    if not len(spread):
        return False
    least, most = spread.low.item(0), spread.high.item(-1)
    if not (least.is_integer() and most.is_integer()):
        return False
    rows = float(spread.rows.sum())
    room = len(spread) if spread.exact else most - least + 1
    return rows >= KEY_ROWS and room >= KEY_SHARE * rows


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
    if len(sample) < max(KEY_SHARE * rows, KEY_ROWS) or (sample.low % 1).any():
        return False
    room = sample.high.item(-1) - sample.low.item(0) + 1
    chance_repeats = rows + room * math.expm1(-rows / room)
    too_tidy = chance_repeats >= 10 and rows - len(sample) <= chance_repeats / 10
    return too_tidy or room == rows == len(sample) or _named_like_key(str(name))


def _named_like_key(name: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return bool(words) and (not _KEY_WORDS.isdisjoint(words) or words[-1] in _KEY_ENDINGS)
