"""A date's place in the day, the week or the year."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from msgspec import Struct

from pdsplit._utils.arrays import Codes, Floats, Values
from pdsplit.reading.dates import DAY_NAMES, MONTH_NAMES
from pdsplit.reading.points import points_of
from pdsplit.reading.time_scales import DateScale

Part: TypeAlias = Literal["hour", "weekday", "month"]

PARTS: dict[Part, list[str]] = {
    "hour": [f"{hour:02d}:00" for hour in range(24)],
    "weekday": [name.title() for name in DAY_NAMES],
    "month": [names.split()[0].title() for names in MONTH_NAMES],
}
_HOUR = 3_600_000_000


class Calendar(Struct, frozen=True):
    """Reads dates as one part of them, on the clock of their own zone."""

    part: Part
    scale: DateScale
    written: Literal["plain", "styled"] | None = None

    def distinct(self, values: Values) -> tuple[Codes, list[str]]:
        """The part's levels, and each row's place among them, or -1 if it has no date."""
        (places,) = parts_of(points_of(values, self.scale).numbers, self.scale, [self.part])
        return places, PARTS[self.part]


def parts_of(points: Floats, scale: DateScale, parts: Iterable[Part]) -> list[Codes]:
    """For each of some parts, each point's place in it, or -1 for NaN."""
    undated = np.isnan(points)
    hours = scale.on_the_clock(np.where(undated, 0, points)).astype(np.int64) // _HOUR
    # NumPy's calendar is slow, so each distinct hour is placed once.
    row_hour, distinct = _distinct_hours(hours)
    places = {
        "hour": distinct % 24,
        "weekday": (distinct // 24 + 3) % 7,  # 1970 began on a Thursday
        "month": distinct.astype("M8[h]").astype("M8[M]").astype(int) % 12,
    }
    row_hour[undated] = -1
    return [np.append(places[part], -1).astype(np.int8).take(row_hour) for part in parts]


def _distinct_hours(hours: Codes) -> tuple[Codes, Codes]:
    """Each row's place in a list of hours: all from the first to the last, if those are few."""
    if not len(hours) or np.ptp(hours) > len(hours):
        return pd.factorize(hours)
    return hours - hours.min(), np.arange(hours.min(), hours.max() + 1)
