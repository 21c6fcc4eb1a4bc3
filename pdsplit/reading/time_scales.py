"""Dates and durations as points on a line. `scales.py` says what each method does."""

import datetime as dt
import math
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from msgspec import Struct

from pdsplit._utils.arrays import Floats, Values
from pdsplit.reading.dates import USUAL_PIVOT, looks_like_duration, parse_dates, time_of_day
from pdsplit.reading.numbers import parse_number
from pdsplit.reading.rounding import midway, shortest_decimals

# Some engines have an endless date, which no calendar can print.
CALENDAR = np.array(["0001-01-02", "9999-12-31"], "M8[us]").astype(float)
_CLOCK_STEPS = (1e6, 60e6, 3_600e6, 86_400e6)  # a second, a minute, an hour and a day


class _TimeScale(Struct, frozen=True):
    """Points are microseconds, and round ones are whole in the largest unit of time."""

    precision: ClassVar = np.float64

    def round(self, low: Floats, high: Floats, near: Floats) -> Floats:
        edges = shortest_decimals(low, high, near)
        for step in _CLOCK_STEPS:
            first, last = low // step + 1, high // step
            edges = np.where(first <= last, np.rint(near / step).clip(first, last) * step, edges)
        return edges

    def midway(self, low: Floats, high: Floats) -> Floats:
        return midway(low, high)

    def round_near(self, points: Floats, slack: Floats) -> Floats:
        return self.round(points - slack, points + slack, points)


class DateScale(_TimeScale, frozen=True, tag="date"):
    """Instants, as microseconds since 1970. Edges are round on the clock of the column's zone."""

    form: ClassVar[str] = "date"
    zone: str | None = None
    day_first: bool | None = None  # of text, if that showed it
    pivot: int = USUAL_PIVOT

    def points(self, values: Values) -> Floats:
        if isinstance(values.dtype, pd.PeriodDtype):
            values = values.to_timestamp()
        if isinstance(values.dtype, pd.ArrowDtype):
            values = values.__arrow_array__().to_pandas(date_as_object=False)
        times = pd.DatetimeIndex(values)
        if times.tz is None and self.zone:
            earlier = np.ones(len(times), bool)
            times = times.tz_localize(self.zone, ambiguous=earlier, nonexistent="shift_forward")
        if times.tz is not None:
            times = times.tz_convert(None) if self.zone else times.tz_localize(None)
        return _microseconds(times.to_numpy()).clip(*CALENDAR)

    def parse(self, texts: list[str]) -> Floats:
        clocks, offsets = parse_dates(texts, bool(self.day_first), self.pivot)
        if not self.zone:
            return clocks
        return np.where(np.isnan(offsets), self.points(clocks.astype("M8[us]")), clocks - offsets)

    def point(self, value: Any) -> float:
        if isinstance(value, str):
            return float(self.parse([value]).item())
        if not isinstance(value, dt.date | np.datetime64):
            return math.nan
        return float(self.points(pd.DatetimeIndex([pd.Timestamp(value)])).item())

    def value(self, point: float) -> pd.Timestamp:
        time = pd.Timestamp(np.datetime64(int(point), "us"))
        return time.tz_localize("UTC").tz_convert(self.zone) if self.zone else time

    def round(self, low: Floats, high: Floats, near: Floats) -> Floats:
        offset = self._offsets(near)
        edges: Floats = np.ceil(super().round(low + offset, high + offset, near + offset)) - offset
        clock = (near + offset).astype("M8[us]")
        for unit, later in (("M", 1), ("M", 0), ("Y", 1), ("Y", 0)):  # the last that fits wins
            start = clock.astype(f"M8[{unit}]") + np.timedelta64(later, unit)  # type: ignore[call-overload]
            begins = start.astype("M8[us]").astype(float)
            begins -= self._offsets(begins - offset)
            edges = np.where((low < begins) & (begins <= high), begins, edges)
        return edges

    def on_the_clock(self, points: Floats) -> Floats:
        """Points as the zone's clock shows them."""
        return points + self._offsets(points) if self.zone else points

    def _offsets(self, points: Floats) -> Floats:
        """How far the zone's clock is ahead of UTC at each point."""
        if not self.zone:
            return np.zeros_like(points)
        utc = pd.DatetimeIndex(points.clip(CALENDAR[0], CALENDAR[1] - 86_400e6).astype("M8[us]"))
        clock = utc.tz_localize("UTC").tz_convert(self.zone).tz_localize(None)
        return _microseconds((clock - utc).to_numpy())

    def label(self, point: float) -> str:
        clock = np.datetime64(int(point + self._offsets(np.array([point])).item()), "us")
        return str(np.datetime_as_string(clock, unit="auto")).replace("T", " ")


class DurationScale(_TimeScale, frozen=True, tag="duration"):
    """Lengths of time, in microseconds."""

    form: ClassVar[str] = "duration"

    def points(self, values: Values) -> Floats:
        if isinstance(values.dtype, pd.ArrowDtype):
            values = values.__arrow_array__().to_pandas()
        return _microseconds(pd.TimedeltaIndex(values).to_numpy())

    def parse(self, texts: list[str]) -> Floats:
        points = np.array(list(map(time_of_day, texts)), float)
        left = [at for at in np.flatnonzero(np.isnan(points)) if looks_like_duration(texts[at])]
        points[left] = _lengths([texts[at] for at in left])
        return points

    def point(self, value: Any) -> float:
        if not isinstance(value, str | dt.timedelta | np.timedelta64):
            return math.nan
        # A bare number has no unit, and pandas would take it for nanoseconds.
        if not math.isnan(parse_number(text := str(value), ".")):
            return math.nan
        clock = time_of_day(text)
        return float(_lengths([text]).item()) if math.isnan(clock) else clock

    def value(self, point: float) -> pd.Timedelta:
        if point.is_integer():
            return pd.Timedelta(np.timedelta64(int(point), "us"))
        return pd.Timedelta(round(point * 1000), "ns")

    def label(self, point: float) -> str:
        if point < 0:
            return f"-{self.label(-point)}"
        text = str(self.value(point)).removesuffix(" 00:00:00")
        return text.removeprefix("0 days ")


def _lengths(texts: list[str]) -> Floats:
    return _microseconds(pd.to_timedelta(texts, errors="coerce").to_numpy())


def zone_name(zone: Any) -> str:
    """A name that pandas turns back into this zone."""
    if isinstance(zone, str):
        return zone
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if path := getattr(zone, "_filename", None):  # dateutil has no public name for it
        return f"dateutil/{path.rpartition('zoneinfo/')[2]}"
    return str(dt.timezone(zone.utcoffset(dt.datetime(2000, 1, 1))))


def _microseconds(times: "np.ndarray") -> Floats:
    """NumPy dates or durations of any unit as floats, with NaN for NaT."""
    ticks = times.view(np.int64)
    unit = np.datetime_data(times.dtype)[0]
    if unit == "ns":
        points = (ticks // 1000).astype(float) if times.dtype.kind == "M" else ticks / 1000
    else:
        points = ticks * float(np.timedelta64(1, unit) / np.timedelta64(1, "us"))  # type: ignore[call-overload]
    points[np.isnat(times)] = np.nan
    return points
