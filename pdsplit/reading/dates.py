"""Dates as people type them. pandas does the parsing; this decides what to hand it."""

import re
import warnings
from collections.abc import Iterable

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
    r"(?P<iso>\d{4}(?P<dash>[-/.])\d{1,2}(?P=dash)\d{1,2}|(?:19|20)\d{2}[-/](?:0[1-9]|1[0-2]))"
    rf"|(?P<first>\d{{1,2}})(?P<mark>[-/.])(?P<second>\d{{1,2}})(?P=mark)(?P<year>{_YEAR})"
    rf"|{_DAY}[- /]?{_MONTH}[- /,]*{_YEAR}|{_MONTH}[- /]{_DAY}[- /,]+{_YEAR}|{_MONTH}[- /,]+\d{{4}}"
    rf"){_TIME}",
    re.IGNORECASE | re.ASCII,
)
_FORMATS_TRIED = 8


def looks_like_date(text: str) -> bool:
    """Whether a text has a year and a month, so that parsing it invents nothing."""
    return _DATE.fullmatch(text.strip()) is not None


def date_habits(texts: Iterable[str]) -> tuple[bool, bool, str | None]:
    """Whether days come first, whether zones are given, and an example if the order is unclear."""
    day_first = month_first = zoned = False
    doubtful = []
    for match in filter(None, map(_DATE.fullmatch, map(str.strip, texts))):
        zoned |= bool(match["zone"])
        if match["first"]:
            first, second = int(match["first"]), int(match["second"])
            day_first |= first > 12 or (match["mark"] == "." and second <= 12)
            month_first |= second > 12
            if first != second and max(first, second) <= 12:
                doubtful.append(match[0])
    return day_first, zoned, min(doubtful, default=None) if day_first == month_first else None


def parse_dates(texts: list[str], day_first: bool) -> Floats:
    """Microseconds since 1970, or NaN. A time with a zone is taken to UTC."""
    points = np.full(len(texts), np.nan)
    matches = [_DATE.fullmatch(text.strip()) for text in texts]
    # Only all-digit dates that end in the year can be read in two orders.
    for either_order in (False, True):
        rows = [
            row
            for row, match in enumerate(matches)
            if match and bool(match["first"]) == either_order
        ]
        dates = np.array([texts[row].strip() for row in rows], dtype=object)
        points[rows] = _parse(dates, day_first and either_order)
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
