"""Numbers that are not measurements: placeholders such as -999, and keys."""

import math
import re

import numpy as np

from pdsplit.binning.spread import EXACT_VALUES, Spread

_NINES = {float(sign * (10**digits - 1)) for digits in range(1, 16) for sign in (1, -1)}
MOST_PLACEHOLDERS = 3
_OTHER_VALUES = 5  # needed before one value can be far from the rest
_FAR = 3  # times the others' whole range

KEY_ROWS = 10
_KEY_NAMES = {"index", "idx", "row", "rowid", "phone", "ssn"}
_KEY_ENDINGS = {"id", "key", "uuid", "guid", "pk", "no", "nr", "number"}


def placeholder_cells(spread: Spread, numbers: bool) -> list[int]:
    """The cells at one end that look like placeholders: repeated, and far from the rest."""
    last = len(spread) - 1
    if last < _OTHER_VALUES or (spread.rows[0] < 2 and spread.rows[last] < 2):
        return []
    low, high, rows = spread.low.item, spread.high.item, spread.rows.item
    for end, step in ((0, 1), (last, -1)):
        cells: list[int] = []
        for cell in range(end, end + step * min(MOST_PLACEHOLDERS, last + 1 - _OTHER_VALUES), step):
            value = high(end) if end else low(end)
            if rows(cell) < 2 or math.isinf(value):
                break
            cells.append(cell)
            gap = low(cell) - high(cell - 1) if end else low(cell + 1) - high(cell)
            # The far end is left out of the others' range, as it may be a placeholder too.
            others = high(cell - 1) - low(1) if end else high(last - 1) - low(cell + 1)
            if gap > _FAR * others:
                return cells
            # The customary codes need less: to be the only negative values, or clear of the bulk.
            customary = numbers and (value in _NINES or value == -1)
            if customary and gap > 1 and abs(low(cell) - value) < 3:
                only_negative = not end and high(cell) < 0 <= low(cell + 1)
                if only_negative or (abs(value) > 9 and gap > _bulk(spread)):
                    return cells
    return []


def nearly_unique(values: float, rows: float, name: object) -> bool:
    """Whether there are so many values per row that the column is a key.

    Keys do repeat, after a join or over periods, so it takes less with a thousand values or
    a name that says "id".
    """
    if values >= 0.9 * rows:
        return rows >= KEY_ROWS
    if values >= 1000 and values >= 0.8 * rows:
        return True
    return values >= 100 and values >= 0.2 * rows and _named_like_key(name)


def _bulk(spread: Spread) -> float:
    """The interquartile range, without the end cells."""
    inner = spread[1:-1]
    below = inner.rows.cumsum()
    first, third = below.searchsorted([below[-1] / 4, below[-1] * 3 / 4])
    return float(inner.high.item(third) - inner.low.item(first))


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
    return too_tidy or room == rows == len(sample) or _named_like_key(name)


def _named_like_key(name: object) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))]
    return bool(words) and (
        words[0] == "id" or words[-1] in _KEY_ENDINGS or " ".join(words) in _KEY_NAMES
    )
