"""Ordered columns as points on a line. Numbers, dates and durations differ only in their scale.

Every scale has these methods. A point is a float, and NaN stands for "none".

points      a column of the scale's own form as points
parse       texts as points
point       one value that the user gave as a point
value       the value that a point stands for
label       a point, printed exactly
midway      the middle of each gap
round       the roundest point in each (low, high]
round_near  points rounded by no more than their slack, which is quicker

Its `precision` is the type in which a column is compared with an edge.
"""

from typing import Any, TypeAlias

from pdsplit.reading.cells import form_of
from pdsplit.reading.number_scale import NumberScale, is_float32
from pdsplit.reading.time_scales import DateScale, DurationScale, zone_name

Scale: TypeAlias = NumberScale | DateScale | DurationScale

_NUMBERS, _FLOAT32 = NumberScale(), NumberScale(float32=True)


def scale_of(dtype: Any) -> Scale | None:
    """The scale for a column, if its dtype is ordered."""
    form = form_of(dtype)
    if form == "number":
        return _FLOAT32 if is_float32(dtype) else _NUMBERS
    if form == "date":
        zone = getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)
        return DateScale(None if zone is None else zone_name(zone))
    return DurationScale() if form == "duration" else None
