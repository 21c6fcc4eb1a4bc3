"""Numbers as points on a line. `scales.py` says what each method does."""

import math
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from msgspec import Struct

from pdsplit._utils.arrays import Floats, Values
from pdsplit.reading.numbers import parse_number, split_unit
from pdsplit.reading.rounding import midway, shortest_decimals

EXACT_INTEGERS = 2**53
_FLOAT64 = np.dtype(float)


class NumberScale(Struct, frozen=True, tag="number"):
    """Numbers. Integers too big for a float are measured from an `origin` near them.

    As text they may end in a `unit`, such as "kg". `symbols` lists the signs that they had,
    such as "$" or "%", with spaces between. `exact` has placeholders that no float holds.
    """

    form: ClassVar[str] = "number"
    float32: bool = False
    origin: int = 0
    decimal_mark: str = "."
    unit: str = ""
    symbols: str = ""
    exact: tuple[int, ...] = ()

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
            return values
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
        if isinstance(value, Integral):
            return float(int(value) - self.origin)
        return float(value) - self.origin if isinstance(value, Real | Decimal) else math.nan

    def value(self, point: float) -> float:
        if self.float32:
            point = float(_as_typed(point))
        if point.is_integer() and abs(point) < 2**64:
            rounded_to_it = (each for each in self.exact if float(each) == point)
            return next(rounded_to_it, int(point) + self.origin)
        return point + self.origin

    def label(self, point: float) -> str:
        plain = not (self.float32 or self.origin or point.is_integer())  # a short cut
        return str(point if plain else self.value(point))

    def midway(self, low: Floats, high: Floats) -> Floats:
        return midway(_as_typed(low), _as_typed(high)) if self.float32 else midway(low, high)

    def round(self, low: Floats, high: Floats, near: Floats) -> Floats:
        if self.float32:
            typed = _as_typed(np.array([low, high]))
            low, high = np.where(typed[0] < typed[1], typed, [low, high])
        return shortest_decimals(low, high, near)

    def round_near(self, points: Floats, slack: Floats) -> Floats:
        if not 1e-20 < slack.min() <= slack.max() < 1e20:  # past here, powers of ten are inexact
            return self.round(points - slack, points + slack, points)
        digits = -np.floor(np.log10(2 * slack))
        up, down = 10 ** digits.clip(min=0), 10 ** (-digits).clip(min=0)
        return (points * up / down).round() * down / up + 0.0


def origin_for(least: float, most: float) -> int:
    """A round integer from which a range of huge integers can be measured exactly, or 0."""
    if max(-least, most) < EXACT_INTEGERS or not most - least < EXACT_INTEGERS / 2:
        return 0
    return int(least) // 10**15 * 10**15


def is_float32(dtype: Any) -> bool:
    """Whether pandas compares a column of this dtype with a number in single precision."""
    return bool(dtype.kind == "f" and getattr(dtype, "subtype", dtype).itemsize <= 4)


@np.errstate(over="ignore")
def _as_typed(points: Any) -> Floats:
    """The decimals that float32s were rounded from: 0.7, not 0.699999988."""
    typed = np.asarray(points, np.float32).astype(str).astype(float)
    return np.where(np.abs(points) < 3e38, typed, points)
