"""Text that holds numbers or dates. All the work is on distinct values, not on rows."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import filterfalse, islice

import numpy as np

from pdsplit.arrays import Codes, Floats, Values
from pdsplit.messages import quoted
from pdsplit.reading.cells import UnreadableError, distinct, form_of
from pdsplit.reading.dates import date_habits, looks_like_date, looks_like_duration
from pdsplit.reading.numbers import decimal_mark, parse_number, zero_padded
from pdsplit.reading.scales import DateScale, DurationScale, NumberScale, Scale, origin_for
from pdsplit.reading.spelling import Spelling

MOST_STRAYS = 1000
CASTABLE = {
    "number": "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?",
    "date": "[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,6})?)?)?",
}
_FEW_STRAYS = 10
_STRAYS = Spelling("strays")


@dataclass
class Points:
    """A column as floats. Where a cell was a word, `word` is its place in `words`, else -1."""

    numbers: Floats
    words: list[str] = field(default_factory=list)
    word: Codes | None = None


def points_of(values: Values, scale: Scale) -> Points:
    """Read a column on a scale, whether it is stored that way or as text."""
    if isinstance(values, Points):
        return values
    form = form_of(values.dtype)
    if form == scale.form:
        return Points(scale.points(values))
    if form == "flag" and scale.form == "number":
        return Points(scale.points(values))
    codes, texts = distinct(values)
    if texts and form not in ("text", "category"):
        raise UnreadableError(f"holds {form}s, where {scale.form}s are expected")
    parsed = parse_texts(texts, scale)
    assert parsed.word is not None
    return Points(
        np.append(parsed.numbers, np.nan)[codes], parsed.words, np.append(parsed.word, -1)[codes]
    )


def parse_texts(texts: list[str], scale: Scale) -> Points:
    """Read each text on a scale, and list those that cannot be."""
    numbers = scale.parse(texts)
    unread = np.flatnonzero(np.isnan(numbers))
    word = np.full(len(texts), -1)
    word[unread] = np.arange(len(unread))
    return Points(numbers, [texts[row] for row in unread.tolist()], word)


def scale_in_text(texts: list[str]) -> tuple[Scale | None, str | None]:
    """The scale that a text column is written on, if any, and a remark if that is in doubt."""
    if _mostly(texts, lambda text: not math.isnan(parse_number(text, "."))):
        if zero_padded(texts):
            return None, None
        mark, doubtful = decimal_mark(texts)
        return _number_scale(texts, mark), doubtful and (
            f"has values such as {quoted(doubtful)}, whose separator could mark thousands or "
            f"decimals; it was read as {parse_number(doubtful, mark):.15g}. If that is wrong, "
            "convert the column yourself, or pass decimal= and thousands= to read_csv"
        )
    if _mostly(texts, looks_like_date):
        return _date_scale(texts)
    if _mostly(texts, looks_like_duration):
        return DurationScale(), None
    return None, None


def _date_scale(texts: list[str]) -> tuple[Scale | None, str | None]:
    habits = date_habits(texts)
    if habits.doubtful:
        return None, (
            f"has dates such as {quoted(habits.doubtful)}, whose order of day, month and year is "
            "unclear, so each is scored as a level. To bin them in order, convert the column with "
            "pd.to_datetime(column, dayfirst=True), dayfirst=False or format="
        )
    scale = DateScale("UTC" if habits.zoned else None, habits.day_first, habits.pivot)
    # Version numbers such as 1.45.10 only look like dates.
    if np.isnan(scale.parse(sorted(texts)[:: max(len(texts) // 500, 1)])).mean() > 0.5:
        return None, None
    century = f"has two-digit years, read as {1900 + habits.pivot} to {1999 + habits.pivot}"
    return scale, century if habits.short_years else None


def plainly_written(texts: list[str], scale: Scale) -> bool:
    """Whether a database's plain cast reads every value as the scale does."""
    if scale.form not in CASTABLE or getattr(scale, "decimal_mark", ".") != ".":
        return False
    odd = filterfalse(re.compile(CASTABLE[scale.form]).fullmatch, map(str.strip, texts))
    others = list(islice(odd, 10 * MOST_STRAYS + 1))
    return len(others) <= 10 * MOST_STRAYS and bool(np.isnan(scale.parse(others)).all())


def _mostly(texts: list[str], readable: Callable[[str], bool]) -> bool:
    """Whether the texts that are not readable are few enough to be stray words."""
    allowed = min(max(_FEW_STRAYS, len(texts) // 20), MOST_STRAYS)
    unread = filterfalse(readable, texts)
    strays: set[str | None] = set()
    count = 0
    while words := list(islice(unread, allowed + 1)):
        count += len(words)
        strays.update(filter(None, _STRAYS.keys(words)))
        if len(strays) > allowed:
            return False
    return len(texts) - count > len(strays)


def _number_scale(texts: list[str], mark: str) -> NumberScale:
    long = [parse_number(text, mark) for text in texts if len(text) > 15]
    huge = [number for number in long if not math.isnan(number)]
    if 2 * len(huge) <= len(texts):
        return NumberScale(decimal_mark=mark)
    return NumberScale(origin=origin_for(min(huge), max(huge)), decimal_mark=mark)
