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
        return parts_of(points_of(values, self.scale).numbers, self.scale, [self.part])[0], PARTS[
            self.part
        ]


def parts_of(points: Floats, scale: DateScale, parts: Iterable[Part]) -> list[Codes]:
    """For each of some parts, each point's place in it, or -1 for NaN."""
    dated = ~np.isnan(points)
    hours = scale.on_the_clock(np.where(dated, points, 0)).astype(np.int64) // _HOUR
    days, found = hours // 24, []
    for part in parts:
        if part == "month":  # NumPy's calendar is slow, so it is asked once for each day
            which, distinct = pd.factorize(days)
            places = (distinct.astype("M8[D]").astype("M8[M]").astype(int) % 12)[which]
        else:
            places = (
                hours - 24 * days if part == "hour" else (days + 3) % 7
            )  # 1970 began on a Thursday
        found.append(np.where(dated, places, -1))
    return found
