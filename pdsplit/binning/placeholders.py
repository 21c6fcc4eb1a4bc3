"""Numbers such as -999, which stand for something else than an amount."""

import math

from pdsplit.binning.spread import Spread

_NINES = {float(sign * (10**digits - 1)) for digits in range(1, 16) for sign in (1, -1)}
MOST_PLACEHOLDERS = 3
_OTHER_VALUES = 5  # needed before one value can be far from the rest
_FAR = 3  # times the others' whole range


def is_customary_code(value: float) -> bool:
    """Whether a number is one that people write for "unknown": -1, or all nines."""
    return value in _NINES or value == -1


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
            customary = numbers and is_customary_code(value)
            if customary and gap > 1 and abs(low(cell) - value) < 3:
                only_negative = not end and high(cell) < 0 <= low(cell + 1)
                if only_negative or (abs(value) > 9 and gap > _bulk(spread)):
                    return cells
    return []


def _bulk(spread: Spread) -> float:
    """The interquartile range, without the end cells."""
    inner = spread[1:-1]
    below = inner.rows.cumsum()
    first, third = below.searchsorted([below[-1] / 4, below[-1] * 3 / 4])
    return float(inner.high.item(third) - inner.low.item(first))
