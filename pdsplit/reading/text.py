"""Whether a text column holds numbers or dates, and how they are written.

The work is on shapes: "$1,234.50" and "$7,815.90" are both "$9,999.90". So a million amounts
take no more judging than a few hundred.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.messages import listing, plural, quoted
from pdsplit.reading import dates
from pdsplit.reading.bands import are_bands
from pdsplit.reading.number_scale import NumberScale, origin_for
from pdsplit.reading.numbers import decimal_mark, parse_number, split_unit, symbols_of, zero_padded
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import Spelling, narrowed
from pdsplit.reading.time_scales import DateScale, DurationScale

MOST_WORDS = 1000
CASTABLE = {
    "number": "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?",
    "date": "[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,6})?)?)?",
}
_FEW_WORDS = 10
_FEW_LEVELS = 10  # so few quantities get a bin each anyway, and are clearer with their unit
_MOST_BANDS = 60
_FIRST_LOOK = 2 * MOST_WORDS
_AMONG_NUMBERS = Spelling("among numbers")
_SHAPE = str.maketrans("12345678", "9" * 8)
_LONG_WORD = re.compile(r"(?!(?i:infinity))[^\W\d_]{4}")  # which begins no number
_WORTH_PARSING = re.compile(r"[-09]|(?i:inf)")
_NUMBER, _DATE, _DURATION = "(number)", "(date)", "(duration)"  # any other kind is a unit


class Reading(NamedTuple):
    """A text column's scale, or None for levels; remarks on it; and whether a cast reads it."""

    scale: Scale | None = None
    remarks: tuple[str, ...] = ()
    plain: bool = False


def shapes_of(texts: list[str]) -> Counter[str]:
    """How many of the texts have each shape."""
    return Counter("\0".join(texts).translate(_SHAPE).split("\0"))


def example_of(texts: list[str], shapes: Collection[str]) -> str:
    """A text of one of these shapes, which does not depend on row order."""
    wanted = set(shapes)
    return min((text.strip() for text in texts if text.translate(_SHAPE) in wanted), default="")


def _kind(shape: str) -> str | None:
    word = _LONG_WORD.match(shape) and not dates.may_begin_date(shape)
    if word or not _WORTH_PARSING.search(shape):
        return None
    if not math.isnan(parse_number(shape, ".")):
        return _NUMBER
    number, unit = split_unit(shape)
    if unit not in ("", "th", "day", "am", "pm") and not math.isnan(parse_number(number, ".")):
        return unit
    if dates.looks_like_date(shape):
        return _DATE
    return _DURATION if dates.looks_like_duration(shape) else None


def read_text(texts: list[str]) -> Reading:
    """How to read a column with these distinct texts."""
    spread_over = texts[:: len(texts) // _FIRST_LOOK] if len(texts) > _FIRST_LOOK else None
    if spread_over and not any(map(_kind, shapes_of(spread_over))):
        return Reading()
    if texts != (plain := narrowed(texts)):
        return read_text(plain)._replace(plain=False)
    if len(texts) <= _MOST_BANDS and are_bands(texts):
        return Reading()
    shapes = shapes_of(texts)
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for shape, count in shapes.items():
        if kind := _kind(shape):
            kinds[kind][shape] = count
    if not kinds:
        return Reading()

    kind = max(sorted(kinds), key=lambda each: kinds[each].total())
    unit = "" if kind in (_NUMBER, _DATE, _DURATION) else kind
    readable = kinds[kind] + kinds[_NUMBER] if unit else kinds[kind]
    others = shapes - readable
    allowed = min(max(_FEW_WORDS, len(texts) // 20), MOST_WORDS, readable.total() - 1)
    if _count_words(others) > allowed:
        quantities = sum(map(Counter.total, kinds.values()))
        mostly = len(texts) >= 4 * _FEW_LEVELS and 2 * quantities >= len(texts)
        return _mixed(texts, readable, others) if mostly else Reading()
    if unit and readable.total() <= _FEW_LEVELS:
        return Reading()
    if kind in (_DATE, _DURATION):
        scale, remarks, _ = (_as_dates if kind == _DATE else _as_durations)(texts, readable)
        if scale and _mostly_unread(texts, scale):
            return Reading()
    else:
        scale, remarks, _ = _as_numbers(texts, readable, unit)
    return Reading(scale, remarks, scale is not None and _castable(readable, scale))


def _mixed(texts: list[str], readable: Counter[str], others: Counter[str]) -> Reading:
    """Levels, and a remark on the quantities among them."""
    why = (
        f"has values such as {quoted(example_of(texts, readable))}, and "
        f"{plural(_count_words(others), 'other')} written differently"
    )
    # A word could be somebody's name, so only another kind of quantity is quoted.
    odd = example_of(texts, list(filter(_kind, others)))
    return _levels(f"{why}, such as {quoted(odd)}" if odd else why)


def _mostly_unread(texts: list[str], scale: Scale) -> bool:
    """Version numbers such as 1.45.10 only look like dates."""
    sample = sorted(texts if len(texts) <= 50_000 else texts[:: len(texts) // 5000])
    return np.isnan(scale.parse(sample[:: len(sample) // 100 + 1])).mean() > 0.5


def _count_words(shapes: Counter[str]) -> int:
    """Spellings of one word count once, but a shape with digits stands for many."""
    most = Counter[str | None]()
    for key, count in zip(_AMONG_NUMBERS.keys(shapes), shapes.values(), strict=True):
        most[key] = max(most[key], count)
    return most.total() - most[None]


def _levels(why: str, cure: str = "If they are amounts or dates, convert the column") -> Reading:
    return Reading(None, (f"{why}, so each is scored as a level. {cure}",))


def _castable(shapes: Collection[str], scale: Scale) -> bool:
    """Whether a database's plain cast reads every value as the scale does."""
    if scale.form not in CASTABLE or getattr(scale, "decimal_mark", ".") != ".":
        return False
    return all(re.fullmatch(CASTABLE[scale.form], shape.strip()) for shape in shapes)


def _as_numbers(texts: list[str], shapes: Counter[str], unit: str) -> Reading:
    if zero_padded(shapes):
        return Reading()
    mark, doubtful = decimal_mark(shapes)
    remarks = [separator_doubt(example_of(texts, doubtful), mark)] if doubtful else []
    symbols = symbols_of(shapes)
    if len(symbols - {""}) > 1 or {"", "%"} <= symbols:
        named = listing(sorted(symbols - {""})) + (" and no sign" if "" in symbols else "")
        remarks.append(
            f"has numbers with {named}, which are compared as they are written. "
            "If their units differ, convert the column"
        )
    scale = NumberScale(decimal_mark=mark, unit=unit, symbols=" ".join(sorted(symbols)))
    if 2 * sum(count for shape, count in shapes.items() if len(shape) > 15) > len(texts):
        points = scale.parse([text for text in texts if len(text) > 15])
        origin = origin_for(float(np.nanmin(points)), float(np.nanmax(points)))
        scale = replace(scale, origin=origin)
    return Reading(scale, tuple(remarks))


def separator_doubt(example: str, mark: str) -> str:
    """The remark on a number that could be read in two ways."""
    read = parse_number(split_unit(example)[0], mark)
    return (
        f"has values such as {quoted(example)}, whose separator could mark thousands or "
        f"decimals; it was read as {read:.15g}. If that is wrong, convert the column "
        "yourself, or pass decimal= and thousands= to read_csv"
    )


def _as_dates(texts: list[str], shapes: Counter[str]) -> Reading:
    day_first, pivot, doubtful, _ = habits_of(texts, shapes)
    if doubtful:
        return _levels(
            f"has dates such as {quoted(doubtful)}, whose order of day, month and year is unclear",
            "To bin them in order, convert the column with "
            "pd.to_datetime(column, dayfirst=True), dayfirst=False or format=",
        )
    zone = "UTC" if any(map(dates.has_zone, shapes)) else None
    if pivot is None:
        return Reading(DateScale(zone, day_first))
    century = f"has two-digit years, read as {1900 + pivot} to {1999 + pivot}"
    return Reading(DateScale(zone, day_first, pivot), (century,))


def habits_of(texts: list[str], shapes: Counter[str]) -> dates.Habits:
    """The dates' habits, with no look at each one if their shapes leave nothing open."""
    return dates.date_habits(texts) if any(map(dates.needs_habits, shapes)) else dates.Habits()


def _as_durations(texts: list[str], shapes: Counter[str]) -> Reading:
    short = [shape for shape in shapes if shape.count(":") == 1]
    if not short:
        return Reading(DurationScale())
    such_as = f"has times such as {quoted(example_of(texts, short))}"
    if any(shape.count(":") == 2 for shape in shapes):
        cure = "To bin them in order, write them all as hh:mm:ss"
        return _levels(f"{such_as}, which could be hours or minutes", cure)
    return Reading(DurationScale(), (f"{such_as}, read as hours and minutes",))
