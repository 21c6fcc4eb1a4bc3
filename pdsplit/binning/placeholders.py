"""Numbers such as -999, which stand for something else than an amount."""

import math

import numpy as np

from pdsplit._utils.arrays import Mask
from pdsplit.binning.histogram import Histogram, Histograms
from pdsplit.reading.numbers import is_customary_code

MOST_PLACEHOLDERS = 3
_OTHER_VALUES = 5  # needed before one value can be far from the rest
_SCALE_VALUES = 11  # needed before -1 is more than the next step down a scale
_FAR = 3  # times the others' whole range


def may_have_placeholders(histograms: Histograms) -> Mask:
    """The columns that end in a repeated value that is far out, or may be a customary code."""
    low, high = histograms.low, histograms.high
    first, last = histograms.starts[:-1], histograms.starts[1:] - 1
    if not len(low):
        return histograms.buckets > 2
    inward = np.arange(MOST_PLACEHOLDERS + 1)[:, None]
    bottom, top = low.take(first + inward, mode="clip"), high.take(last - inward, mode="clip")
    ends = np.array([first, last])
    repeated = histograms.below.take(ends + 1, mode="clip") - histograms.below[ends] >= 2
    with np.errstate(all="ignore"):
        widths = np.array([bottom[-1] - bottom[0], top[0] - top[-1]])
        far = ~(widths <= _FAR * (top[-1] - bottom[-1]))
    coded = np.array([bottom[0], top[0]])
    coded = ((coded < 0) | (coded > 9)) & (coded == coded.round())
    return (histograms.buckets > 2) & (repeated & (far | coded)).any(axis=0)


def placeholder_buckets(histogram: Histogram, numbers: bool) -> list[int]:
    """The buckets at one end that look like placeholders: repeated, and far from the rest."""
    if lowest := _placeholders_below(histogram, numbers, sign=1):
        return list(range(lowest))
    mirrored = Histogram(-histogram.high[::-1], -histogram.low[::-1], histogram.rows[::-1])
    highest = _placeholders_below(mirrored, numbers, sign=-1)
    return [len(histogram) - 1 - place for place in range(highest)]


def _placeholders_below(histogram: Histogram, numbers: bool, sign: int) -> int:
    """How many of the first buckets are placeholders. The values are the column's times `sign`."""
    low, high, last = histogram.low.item, histogram.high.item, len(histogram) - 1
    for bucket in range(min(MOST_PLACEHOLDERS, last - 1)):
        if histogram.rows[bucket] < 2 or math.isinf(low(0)):
            break
        gap, enough = low(bucket + 1) - high(bucket), last - bucket >= _OTHER_VALUES
        # The far end is left out of the others' range, as it may be a placeholder too.
        if enough and gap > _FAR * (high(last - 1) - low(bucket + 1)):
            return bucket + 1
        # The customary codes need less: to be the only negative values, or clear of the bulk.
        value = sign * low(0)
        if numbers and is_customary_code(value) and low(bucket) - low(0) < 3:
            only_negative = sign > 0 and high(bucket) < 0 <= low(bucket + 1)
            if only_negative and (gap > 1 or last >= _SCALE_VALUES):
                return bucket + 1
            if enough and not -9 < value <= 9 and gap > max(_bulk(histogram), 1):
                return bucket + 1
    return 0


def _bulk(histogram: Histogram) -> float:
    """The interquartile range, without the end buckets."""
    inner = histogram[1:-1]
    below = inner.rows.cumsum()
    first, third = below.searchsorted([below[-1] / 4, below[-1] * 3 / 4])
    return float(inner.high.item(third) - inner.low.item(first))


def code_buckets(histogram: Histogram, numbers: bool) -> list[int]:
    """Those of them that are customary codes. A target's far value, such as 0, is an amount."""
    buckets = placeholder_buckets(histogram, numbers)
    single = (histogram.low[buckets] == histogram.high[buckets]).all()
    if buckets and single and not is_customary_code(histogram.low[buckets[0]]):
        return []
    return buckets
