"""Find the column that orders a series: a time along which the target resembles itself."""

import math
import re
from collections.abc import Hashable, Sequence

import numpy as np

from pdsplit._utils.arrays import Codes, Floats
from pdsplit.counting.glimpse import Glimpse
from pdsplit.counting.keys import may_be_years, name_words
from pdsplit.counting.repeats import same_groups
from pdsplit.counting.units import Unit
from pdsplit.reading.identity import group_codes
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.time_scales import DateScale

_LEAST_TIMES = 12
_BLOCKS = 100
_SURE = 3.0  # standard errors
_SMOOTH = 6  # the degree of a curve that is still a plain effect of the date
_TIME_NAMES = re.compile("t|time|date|year|yr|quarter|month|week|day|period|step")


def find_time(glimpse: Glimpse, units: Sequence[Unit]) -> Hashable:
    """The clearest such column, or None."""
    evidence = {name: _evidence(glimpse, name, units) for name in glimpse.columns}
    best = max(evidence, key=evidence.__getitem__, default=None)
    return best if evidence and evidence[best] > _SURE else None


def apart_from(times: Floats, units: Sequence[Unit]) -> list[Unit]:
    """The units that are more than the times under another name, as a day's temperature is."""
    moments = group_codes(times)
    return [each for each in units if each.subject or not same_groups(each.codes, moments)]


def _evidence(glimpse: Glimpse, name: Hashable, units: Sequence[Unit]) -> float:
    """A z-score for a column's being the time, or 0 if it cannot be."""
    times, reader = glimpse.columns[name], glimpse.readers[name]
    named_so = any(map(_TIME_NAMES.fullmatch, name_words(name)))
    numbered = isinstance(reader, NumberScale) and (named_so or may_be_years(times))
    if not (numbered or isinstance(reader, DateScale)):
        return 0
    dated = np.isfinite(times)
    distinct, codes = np.unique(times[dated], return_inverse=True)
    others = (each.codes[dated] for each in apart_from(times, units))
    if len(distinct) < _LEAST_TIMES or any(_one_per_unit(codes, each) for each in others):
        return 0
    periods = any(_are_stretches(each.codes[dated], codes) for each in units if not each.subject)
    one_each = len(distinct) >= 0.9 * len(codes)
    one_series = (one_each or periods) and _evenly_spaced(distinct, glimpse.share)
    # Along the row numbers of a sorted file, the target changes only a few times.
    changes = np.count_nonzero(np.diff(glimpse.target[0, dated][codes.argsort()]))
    if numbered and not (one_series and changes >= _LEAST_TIMES):
        return 0
    return max(_persistence(own[dated], codes, one_series) for own in glimpse.target)


def _one_per_unit(times: Codes, units: Codes) -> bool:
    """Whether it is an attribute of the units, such as a date of birth."""
    return len(np.unique(units * len(times) + times)) <= 1.01 * len(np.unique(units))


def _are_stretches(units: Codes, times: Codes) -> bool:
    """Whether each unit is one stretch of time, as the rows with a month's interest rate are."""
    in_order = units[np.lexsort((units, times))]
    count, changes = len(np.unique(units)), np.count_nonzero(np.diff(in_order))
    return bool(count <= times.max() + 1 and changes < 1.1 * count)


def _evenly_spaced(times: Floats, share: float) -> bool:
    """Whether most steps are the shortest one, as far as a share of the rows can show that."""
    steps = np.diff(times)
    shortest = np.quantile(steps, 0.02 * share)
    return bool((steps < 1.15 * shortest).mean() > 0.6 * share)


def _persistence(target: Floats, times: Codes, one_series: bool) -> float:
    """A z-score for how far the target at one time resembles that just before.

    Among dated events, a smooth drift is only the date's effect, and so is taken out first.
    """
    scores = [0.0]
    for count in {int(times.max()) + 1, min(int(times.max()) + 1, _BLOCKS)}:
        blocks = times * count // (times.max() + 1)
        sizes = np.bincount(blocks)
        means, place = np.bincount(blocks, target) / sizes, np.linspace(-1, 1, count)
        curve = np.polynomial.Legendre.fit(place, means, 0 if one_series else _SMOOTH, w=sizes**0.5)
        left = (means - curve(place)) * sizes**0.5
        likeness = left[1:] @ left[:-1] / (left @ left + 1e-9)
        scores.append(math.atanh(likeness) * math.sqrt(count))
    return max(scores)
