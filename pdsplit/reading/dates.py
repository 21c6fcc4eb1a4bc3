"""Dates and times as people type them.

pandas' parser guesses afresh for each cell, so it reads one column in two orders, and it invents
whatever part a cell lacks. Here the column decides once, and a date needs a year and a month.
"""

import datetime as dt
import math
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from pdsplit._utils.arrays import Floats

USUAL_PIVOT = 69  # the first two-digit year that is read as 19xx, as in POSIX

# In English, German, Dutch, French, Spanish, Italian and Portuguese.
MONTH_NAMES = (
    "january januar januari janvier enero gennaio janeiro jänner",
    "february februar februari février febrero febbraio fevereiro",
    "march märz mrz maart mrt mars marzo março",
    "april avril abril aprile",
    "may mai mei mayo maggio maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august augustus août agosto",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_MONTH = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {name[:length]: day for day, name in enumerate(DAY_NAMES) for length in (3, 4, 5, None)}
_WEEKDAYS = [name[:3] for name in DAY_NAMES]
_WEEKDAY = rf"(?:(?:{'|'.join(_WEEKDAYS)})[a-z]*,?\s+)?"
_FIRST_LETTERS = {name[:3] for name in (*_MONTHS, *_WEEKDAYS)}
_DATES = (
    rf"(?P<year>[0-9]{{4}})(?P<mark>[-/.]) ?(?P<month>[0-9]{{1,2}})(?P=mark) ?{_DAY}",
    rf"(?P<first>[0-9]{{1,2}})(?P<mark>[-/.]) ?(?P<second>[0-9]{{1,2}})(?P=mark) ?{_YEAR}",
    r"(?P<year>[0-9]{4})[年년] ?(?P<month>[0-9]{1,2})[月월](?: ?(?P<day>[0-9]{1,2})[日일])?",
    r"(?P<year>[0-9]{4})[-/](?P<month>[0-9]{2})",
    r"(?P<month>[0-9]{2})[-/](?P<year>[0-9]{4})",
    rf"{_DAY}[- /]?(?:de )?{_MONTH}[- /,]*(?:de )?{_YEAR}",
    rf"{_MONTH}[- /]+{_DAY}[- /,]+{_YEAR}",
    rf"{_MONTH}[- /,]+(?P<year>[0-9]{{4}})",
    r"(?P<name>jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)-(?P<year>[0-9]{2})",
    rf"(?P<year>[0-9]{{4}})[- /]{_MONTH}(?:[- /]{_DAY})?",
)
_LAYOUTS = [re.compile(_WEEKDAY + date) for date in _DATES]
_COLON = r"(?::|\.(?=[0-9.]+\s*[ap]m))"
_CLOCK = (
    rf"(?P<hour>[0-9]{{1,2}}){_COLON}(?P<minute>[0-9]{{2}})"
    rf"(?:{_COLON}(?P<second>[0-9]{{2}}(?:[.,][0-9]+)?))?(?:\s*(?P<half>[ap])\.?m\.?)?"
)
# Names such as CST stand for several zones, so such a time is taken as the clock shows it.
_ZONE = (
    r"(?:\s*(?P<utc>z|utc|gmt)\b)?(?:\s*(?P<sign>[-+])(?P<hours>[0-9]{1,2}):?(?P<minutes>[0-9]{2})?)?"
    r"(?:\s+(?:(?-i:[A-Z]{1,4}T)\b|\([a-z ]+\)))?"
)
_TIME = re.compile(rf"(?:T|(?: at)?[\s,:]\s?){_CLOCK}{_ZONE}", re.IGNORECASE)
_TIME_OF_DAY = re.compile(_CLOCK, re.IGNORECASE)
_DURATION = re.compile(r"(?:-?\d+ days?,? \+?)?\d+:\d\d:\d\d(?:\.\d+)?|-?\d+ days?")
_LONGEST = 80  # characters
_EPOCH, _MICROSECOND = dt.datetime(1970, 1, 1), dt.timedelta(microseconds=1)
_MINUTE = 60_000_000


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    """A text without its time, and the time. That can come before the year."""
    if len(text) > _LONGEST or not (time := _TIME.search(text)):
        return text, None
    return text[: time.start()] + text[time.end() :], time


def _fields(day: str) -> dict[str, str]:
    """The named parts of a date that has no time, or none."""
    text = day.strip().lower()
    for layout in _LAYOUTS:
        if match := layout.fullmatch(text):
            fields = match.groupdict()
            if "name" not in fields or fields["name"] in _MONTHS:
                return fields
    return {}


def may_begin_date(word: str) -> bool:
    """Whether a word is a month or a day of the week."""
    return word[:3].lower() in _FIRST_LETTERS


def looks_like_date(text: str) -> bool:
    """Whether a text has a year and a month."""
    return bool(_fields(_split(text)[0]))


def looks_like_duration(text: str) -> bool:
    """Whether a text is a length of time as Python prints it, or a time of day."""
    return bool(_DURATION.fullmatch(text.strip()) or _TIME_OF_DAY.fullmatch(text.strip()))


def has_zone(text: str) -> bool:
    """Whether a date says how far it is from UTC."""
    time = _split(text)[1]
    return time is not None and not math.isnan(_offset(time))


def needs_habits(text: str) -> bool:
    """Whether a date's order or century is for its column to settle."""
    fields = _fields(_split(text)[0])
    return "first" in fields or len(fields.get("year", "")) == 2


class Habits(NamedTuple):
    """How a column's dates are written. `doubtful` is an example, if their order is unclear."""

    day_first: bool | None = None
    pivot: int | None = None  # if there are two-digit years
    doubtful: str | None = None
    witnesses: int = 0  # the dates that show the order


def date_habits(texts: Iterable[str]) -> Habits:
    """What the dates, taken together, say about how to read each one."""
    days = {day.strip(): _fields(day) for day in {_split(text)[0] for text in texts}}
    pairs = {
        day: (int(at["first"]), int(at["second"])) for day, at in days.items() if "first" in at
    }
    valid = {day: pair for day, pair in pairs.items() if 1 <= min(pair) <= 12 and max(pair) <= 31}
    day_first = sum(a > 12 or ("." in day and b <= 12) for day, (a, b) in valid.items())
    month_first = sum(b > 12 for _, b in valid.values())
    unclear = bool(day_first) == bool(month_first)
    doubtful = [day for day, (a, b) in valid.items() if unclear and a != b and max(a, b) <= 12]

    years = sorted({int(at["year"]) for at in days.values() if len(at.get("year", "")) == 2})
    # In 24-03-15 or Mar-15 the last field may be the day: then it runs over a month's days.
    firsts = {first for first, _ in pairs.values()}
    firsts |= {int(at["day"]) for at in days.values() if at.get("day")}
    could_be_days = years and not month_first and 1 <= years[0] <= years[-1] <= 31
    too_many = len(years) > (max(len(firsts), 12) if firsts else 25)
    if could_be_days and (too_many or max(firsts, default=0) > 31):
        return Habits(doubtful=min(day for day in days if days[day]))
    pivot = _pivot(years) if years else None
    order = None if unclear else bool(day_first)
    return Habits(order, pivot, min(doubtful, default=None), day_first + month_first)


def _pivot(years: list[int]) -> int:
    """Turn the century where the column has its widest gap, so that 68 stays before 72."""
    after_gap = years[int(np.diff([years[-1] - 100, *years]).argmax())]
    return after_gap if 20 < after_gap < USUAL_PIVOT <= years[-1] else USUAL_PIVOT


def parse_dates(texts: list[str], day_first: bool, pivot: int) -> tuple[Floats, Floats]:
    """Each text's clock in microseconds since 1970, and its offset from UTC. Either may be NaN."""
    start_of = cache(partial(_start_of_day, day_first=day_first, pivot=pivot))
    clocks, offsets = np.full((2, len(texts)), np.nan)
    for row, text in enumerate(texts):
        if moment := _plain_iso(text):  # a short cut
            clocks[row] = (moment - _EPOCH) // _MICROSECOND
            continue
        day, time = _split(text)
        clocks[row] = start_of(day)
        if time:
            clocks[row] += _since_midnight(time) if int(time["hour"]) <= 24 else math.nan
            offsets[row] = _offset(time)
    return clocks, offsets


def _plain_iso(text: str) -> dt.datetime | None:
    try:
        moment = dt.datetime.fromisoformat(text) if text[4:8:3] == "--" else None
    except ValueError:
        return None
    return None if moment is None or moment.tzinfo else moment


def _start_of_day(text: str, day_first: bool, pivot: int) -> float:
    if not (fields := _fields(text)):
        return math.nan
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year += 1900 if year >= pivot else 2000
    if "first" in fields:
        month, day = int(fields["first"]), int(fields["second"])
        if month > 12 or (day_first and day <= 12):
            month, day = day, month
    else:
        month = _MONTHS[fields["name"]] if "name" in fields else int(fields["month"])
        day = int(fields.get("day") or 1)
        if not fields.get("day") and not 1900 <= year < 2100:  # 1234-05 is a part number
            return math.nan
    try:
        return (dt.datetime(year, month, day) - _EPOCH) // _MICROSECOND
    except ValueError:
        return math.nan


def _since_midnight(time: re.Match[str]) -> float:
    hour, minute = int(time["hour"]), int(time["minute"])
    second = float(time["second"].replace(",", ".")) if time["second"] else 0
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] in "pP")
    if minute > 59 or second >= 61:
        return math.nan
    return (hour * 60 + minute) * _MINUTE + math.floor(second * 1e6 + 1e-4)


def _offset(time: re.Match[str]) -> float:
    if not time["sign"]:
        return 0.0 if time["utc"] else math.nan
    minutes = int(time["hours"]) * 60 + int(time["minutes"] or 0)
    return minutes * (_MINUTE if time["sign"] == "+" else -_MINUTE)


def time_of_day(text: str) -> float:
    """The microseconds since midnight of a text such as `14:30` or `2:30 PM`, or NaN."""
    time = _TIME_OF_DAY.fullmatch(text.strip())
    return _since_midnight(time) if time else math.nan


def calendar_places(levels: list[str]) -> dict[str, int] | None:
    """Each level's place in the year or the week, if they are all months or all days."""
    for place_of in (_MONTHS, _DAYS):
        if 2 < len(levels) <= 24 and all(level.lower().rstrip(".") in place_of for level in levels):
            return {level: place_of[level.lower().rstrip(".")] for level in levels}
    return None
