"""Dates as people type them. pandas does the parsing; this decides what to hand it."""

import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from pdsplit.arrays import Floats

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d{2})"
_TIME = (
    r"(?:(?:T|,? +)\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?(?: ?[ap]m)?"
    r"(?P<zone> ?(?:z|utc|gmt|[-+]\d{2}(?::?\d{2})?))?)?"
)
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:"
    r"\d{4}(?P<dash>[-/.])\d{1,2}(?P=dash)\d{1,2}|(?:19|20)\d{2}[-/](?:0[1-9]|1[0-2])"
    rf"|{_MONTH}[- /,]+\d{{4}}"
    r"|(?:(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})(?P=mark)"
    rf"|{_DAY}[- /]?{_MONTH}[- /,]*|{_MONTH}[- /]{_DAY}[- /,]+)(?P<year>{_YEAR})"
    rf"){_TIME}",
    re.IGNORECASE | re.ASCII,
)
_DURATION = re.compile(r"(?:-?\d+ days?,? \+?)?\d+:[0-5]\d:[0-5]\d(?:\.\d+)?|-?\d+ days?")
USUAL_PIVOT = 69  # the first two-digit year that is read as 19xx, as in POSIX
_FORMATS_TRIED = 8


def looks_like_date(text: str) -> bool:
    """Whether a text has a year and a month, so that parsing it invents nothing."""
    return _DATE.fullmatch(text.strip()) is not None


def looks_like_duration(text: str) -> bool:
    """Whether a text is a length of time, or a time of day, as Python prints them."""
    return _DURATION.fullmatch(text.strip()) is not None


class Habits(NamedTuple):
    """How a column's dates are written. `doubtful` is an example, if their order is unclear."""

    day_first: bool
    zoned: bool
    pivot: int
    short_years: bool
    doubtful: str | None


def date_habits(texts: Iterable[str]) -> Habits:
    """What the dates, taken together, say about how to read each one."""
    matches = list(filter(None, map(_DATE.fullmatch, map(str.strip, texts))))
    digits = [(int(m["first"]), int(m["second"]), m) for m in matches if m["first"]]
    day_first = any(a > 12 or (m["mark"] == "." and b <= 12) for a, b, m in digits)
    month_first = any(b > 12 for _, b, _ in digits)
    unclear = day_first == month_first
    doubtful = [m[0] for a, b, m in digits if unclear and a != b and max(a, b) <= 12]

    years = sorted({int(m["year"]) for m in matches if len(m["year"] or "") == 2})
    # In 24-03-15 the year may come first: then the last field runs over a month's days.
    firsts = {a for a, _, _ in digits}
    could_be_days = firsts and years and not month_first and 1 <= years[0] <= years[-1] <= 31
    if could_be_days and (max(firsts) > 31 or len(years) > max(len(firsts), 12)):
        doubtful = [m[0] for _, _, m in digits]
    zoned = any(m["zone"] for m in matches)
    return Habits(day_first, zoned, _pivot(years), bool(years), min(doubtful, default=None))


def _pivot(years: list[int]) -> int:
    """Turn the century where the column has its widest gap, so that 68 stays before 72."""
    if not years:
        return USUAL_PIVOT
    after_gap = max(zip([years[-1] - 100, *years], years, strict=False), key=lambda y: y[1] - y[0])[
        1
    ]
    return after_gap if after_gap < USUAL_PIVOT <= years[-1] and after_gap > 20 else USUAL_PIVOT


def parse_dates(texts: list[str], day_first: bool, pivot: int) -> Floats:
    """Microseconds since 1970, or NaN. A time with a zone is taken to UTC."""
    points = np.full(len(texts), np.nan)
    # Only all-digit dates that end in the year can be read in two orders.
    dates: dict[bool, dict[int, str]] = {False: {}, True: {}}
    for row, match in enumerate(map(_DATE.fullmatch, map(str.strip, texts))):
        if match:
            text, year = match[0], match["year"]
            if year and len(year) == 2:
                at = match.start("year")
                text = f"{text[:at]}{19 if int(year) >= pivot else 20}{text[at:]}"
            dates[bool(match["first"])][row] = text
    for either_order, by_row in dates.items():
        spelled = np.array(list(by_row.values()), dtype=object)
        points[list(by_row)] = _parse(spelled, day_first and either_order)
    return points


def _parse(dates: "np.ndarray", day_first: bool) -> Floats:
    """Try whole formats, which is quick, before parsing what is left one by one."""
    points = np.full(len(dates), np.nan)
    left = np.arange(len(dates))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas' advice to pass a format
        for attempt in range(_FORMATS_TRIED + 1):
            if not len(left):
                break
            guess = guess_datetime_format(dates[left[0]], dayfirst=day_first) or "mixed"
            swapped = guess.startswith("%m" if day_first else "%d") and "%m" in guess
            layout = "mixed" if swapped or attempt == _FORMATS_TRIED else guess
            parsed = pd.to_datetime(
                dates[left], format=layout, dayfirst=day_first, errors="coerce", utc=True
            )
            points[left] = microseconds(parsed.tz_localize(None).to_numpy())
            left = left[np.isnan(points[left]) & (layout != "mixed")]
    return points


def microseconds(times: "np.ndarray") -> Floats:
    """NumPy dates or durations of any unit as floats, with NaN for NaT."""
    ticks = times.view(np.int64)
    unit = np.datetime_data(times.dtype)[0]
    if unit == "ns":
        points = (ticks // 1000).astype(float) if times.dtype.kind == "M" else ticks / 1000
    else:
        points = ticks * float(np.timedelta64(1, unit) / np.timedelta64(1, "us"))  # type: ignore[call-overload]
    points[np.isnat(times)] = np.nan
    return points
