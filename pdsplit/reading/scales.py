"""Ordered columns as points on a line. Numbers, dates and durations differ only here."""

import datetime as dt
import math
import numbers
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pdsplit.arrays import Floats, Values
from pdsplit.binning.edges import shortest_decimal
from pdsplit.reading.dates import (
    USUAL_PIVOT,
    looks_like_duration,
    microseconds,
    parse_dates,
    time_of_day,
)
from pdsplit.reading.numbers import parse_number, split_unit

EXACT_INTEGERS = 2**53
_FLOAT64 = np.dtype(float)
# Some engines have an endless date, which no calendar can print.
_CALENDAR = np.array(["0001-01-02", "9999-12-31"], "M8[us]").astype(float)
_CLOCK_STEPS = (86_400e6, 3_600e6, 60e6, 1e6)  # a day, an hour, a minute and a second


class Scale(ABC):
    """Maps one kind of value to floats and back."""

    form: ClassVar[str]

    @abstractmethod
    def points(self, values: Values) -> Floats:
        """A column of this scale's own form as floats, with NaN where missing."""

    @abstractmethod
    def parse(self, texts: list[str]) -> Floats:
        """Texts as floats, with NaN for those that are something else."""

    @abstractmethod
    def point(self, value: Any) -> float:
        """One value that the user gave as a float, or NaN if it is of another kind."""

    @abstractmethod
    def value(self, point: float) -> Any:
        """The value that a point stands for."""

    @abstractmethod
    def round(self, low: float, high: float, near: float) -> float:
        """The roundest point in (low, high]."""

    @property
    def precision(self) -> type[np.floating[Any]]:
        """The type in which the column is compared with an edge."""
        return np.float64

    def round_near(self, points: Floats, slack: Floats) -> Floats:
        """Round many points, each by no more than its slack."""
        spans = np.column_stack([points - slack, points + slack, points]).tolist()
        return np.array(
            [self.round(low, high, at) if low < high else at for low, high, at in spans]
        )

    def label(self, point: float) -> str:
        """A point, printed exactly."""
        return str(self.value(point))


@dataclass(frozen=True)
class NumberScale(Scale):
    """Numbers. Integers too big for a float are measured from an `origin` near them.

    As text they may end in a `unit`, such as "kg". `symbols` lists the signs that they had,
    such as "$" or "%", with spaces between.
    """

    form: ClassVar[str] = "number"
    float32: bool = False
    origin: int = 0
    decimal_mark: str = "."
    unit: str = ""
    symbols: str = ""

    @property
    def precision(self) -> type[np.floating[Any]]:
        return np.float32 if self.float32 else np.float64

    def points(self, values: Values) -> Floats:
        if self.origin and values.dtype.kind in "iu":
            # Take the origin off the billions, so that nothing overflows or is rounded.
            whole: Values = pd.array(values).to_numpy(f"{values.dtype.kind}8", na_value=0)
            billions, rest = np.divmod(whole, 10**9)
            near = (billions.astype(float) - self.origin // 10**9) * 1e9 + rest
            return np.where(pd.isna(values), np.nan, near)
        if values.dtype is _FLOAT64 and values.flags.c_contiguous and not self.origin:
            return values  # type: ignore[no-any-return]
        if getattr(values.dtype, "type", None) is Decimal:
            # By way of text, since Arrow's own cast can miss the nearest float.
            values = values.__arrow_array__().cast("string").cast("float64").to_numpy()
        dtype = np.float32 if is_float32(values.dtype) else np.float64
        if isinstance(values, np.ndarray):
            points: Floats = np.ascontiguousarray(values, dtype)
        else:
            points = values.to_numpy(dtype, na_value=np.nan)
        return points - self.origin if self.origin else points

    def parse(self, texts: list[str]) -> Floats:
        if self.origin or self.unit:
            return np.array([self.point(text) for text in texts], float)
        return np.array([parse_number(text, self.decimal_mark) for text in texts], float)

    def point(self, value: Any) -> float:
        if isinstance(value, str):
            number, unit = split_unit(value)
            value = number if unit == self.unit else value
            whole = len(value) < 64 and value.strip().removeprefix("-").isdecimal()
            value = int(value) if whole else parse_number(value, self.decimal_mark)
        if isinstance(value, numbers.Integral):
            return float(int(value) - self.origin)
        return float(value) - self.origin if isinstance(value, numbers.Real | Decimal) else math.nan

    def value(self, point: float) -> float:
        if self.float32:
            point = _as_typed(point)
        if point.is_integer() and abs(point) < 2**64:
            return int(point) + self.origin
        return point + self.origin

    def round(self, low: float, high: float, near: float) -> float:
        if self.float32 and (typed := (_as_typed(low), _as_typed(high)))[0] < typed[1]:
            low, high = typed
        return shortest_decimal(low, high, near)

    def round_near(self, points: Floats, slack: Floats) -> Floats:
        if not 1e-20 < slack.min() <= slack.max() < 1e20:  # past here, powers of ten are inexact
            return super().round_near(points, slack)
        digits = -np.floor(np.log10(2 * slack))
        up, down = 10 ** digits.clip(min=0), 10 ** (-digits).clip(min=0)
        rounded: Floats = (points * up / down).round() * down / up + 0.0
        return rounded


def origin_for(least: float, most: float) -> int:
    """A round integer from which a range of huge integers can be measured exactly, or 0."""
    if max(-least, most) < EXACT_INTEGERS or not most - least < EXACT_INTEGERS / 2:
        return 0
    return int(least) // 10**15 * 10**15


def is_float32(dtype: Any) -> bool:
    """Whether pandas compares a column of this dtype with a number in single precision."""
    return bool(dtype.kind == "f" and getattr(dtype, "subtype", dtype).itemsize <= 4)


def _as_typed(point: float) -> float:
    """The decimal that a float32 was rounded from: 0.7, not 0.699999988."""
    return float(str(np.float32(point))) if abs(point) < 3e38 else point


@dataclass(frozen=True)
class DateScale(Scale):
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
        points: Floats = microseconds(times.to_numpy()).clip(*_CALENDAR)
        return points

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

    def round(self, low: float, high: float, near: float) -> float:
        offset = self._offset(near)
        clock = np.datetime64(int(near + offset), "us")
        for unit in ("Y", "M"):
            start = clock.astype(f"M8[{unit}]")
            around = np.array([start, start + np.timedelta64(1, unit)]).astype("M8[us]")
            for begins in around.astype(float).tolist():
                if low < (point := begins - self._offset(begins - offset)) <= high:
                    return float(point)
        return math.ceil(_round_clock(low + offset, high + offset, near + offset)) - offset

    def _offset(self, point: float) -> float:
        offset = self.value(point).utcoffset() if self.zone else None
        return offset.total_seconds() * 1e6 if offset else 0.0

    def label(self, point: float) -> str:
        clock = np.datetime64(int(point + self._offset(point)), "us")
        return str(np.datetime_as_string(clock, unit="auto")).replace("T", " ")


@dataclass(frozen=True)
class DurationScale(Scale):
    """Lengths of time, in microseconds."""

    form: ClassVar[str] = "duration"

    def points(self, values: Values) -> Floats:
        if isinstance(values.dtype, pd.ArrowDtype):
            values = values.__arrow_array__().to_pandas()
        return microseconds(pd.TimedeltaIndex(values).to_numpy())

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

    def round(self, low: float, high: float, near: float) -> float:
        return _round_clock(low, high, near)

    def label(self, point: float) -> str:
        if point < 0:
            return f"-{self.label(-point)}"
        text = str(self.value(point)).removesuffix(" 00:00:00")
        return text.removeprefix("0 days ")


def _lengths(texts: list[str]) -> Floats:
    return microseconds(pd.to_timedelta(texts, errors="coerce").to_numpy())


def _round_clock(low: float, high: float, near: float) -> float:
    """The point in (low, high] that is whole in the largest unit of time."""
    for step in _CLOCK_STEPS:
        first, last = low // step + 1, high // step
        if first <= last:
            return min(max(round(near / step), first), last) * step
    return shortest_decimal(low, high, near)


def scale_of(dtype: Any, form: str) -> Scale:
    """The scale for a column whose dtype is ordered."""
    if form == "number":
        return _FLOAT32 if is_float32(dtype) else _NUMBERS
    if form == "duration":
        return DurationScale()
    zone = getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)
    return DateScale(None if zone is None else _zone_name(zone))


def _zone_name(zone: Any) -> str:
    """A name that pandas turns back into this zone."""
    if isinstance(zone, str):
        return zone
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if path := getattr(zone, "_filename", None):  # dateutil has no public name for it
        return f"dateutil/{path.rpartition('zoneinfo/')[2]}"
    return str(dt.timezone(zone.utcoffset(dt.datetime(2000, 1, 1))))


_NUMBERS, _FLOAT32 = NumberScale(), NumberScale(float32=True)
