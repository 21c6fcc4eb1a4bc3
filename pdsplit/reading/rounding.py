"""Edges that are as short to read as the gaps between values allow."""

import numpy as np

from pdsplit._utils.arrays import Codes, Floats

_EXACT_POWERS = np.array([float(10**digits) for digits in range(23)])
_LARGEST = np.finfo(float).max


@np.errstate(all="ignore")  # infinities and overflows are dealt with where they arise
def shortest_decimals(low: Floats, high: Floats, near: Floats) -> Floats:
    """In each (low, high], the number with the fewest digits; of several, the nearest to `near`.

    >>> import numpy as np
    >>> shortest_decimals(*np.array([[0.291, 1210], [0.312, 1480], [0.295, 1390]])).tolist()
    [0.3, 1400.0]
    """
    edges = high.copy()
    if (endless := high - low == np.inf).any():
        edges[endless & (low < 0) & (high >= 0)] = 0
        up_to_infinity = endless & (low >= 0)
        high = np.where(up_to_infinity, np.minimum(2 * low + 1, _LARGEST), high)
        near = np.where(up_to_infinity, low, near)
    width = high - low
    pending = np.flatnonzero((width > 1e-307) & (width < 1e307))
    digits, centre = -np.floor(np.log10(width)).astype(int), low + width / 2
    # A step above the width has at most one multiple inside, and the next step has some. A gap
    # of 0.1 can measure 0.0999..., with the coarser multiple at its very end.
    for point, coarser in ((centre, 1), (high, 1), (near, 0), (centre, 0), (high, 0)):
        rounded = _rounded(point[pending], digits[pending] - coarser)
        inside = (low[pending] < rounded) & (rounded <= high[pending])
        edges[pending[inside]] = rounded[inside] + 0.0  # never -0.0
        if not len(pending := pending[~inside]):
            break
    return edges


def _rounded(numbers: Floats, digits: Codes) -> Floats:
    """What Python's `round` gives for each. Scaling is too inexact only where it lands on a tie."""
    up, down = _EXACT_POWERS.take([digits, -digits], mode="clip")
    scaled = numbers * up / down
    whole = np.rint(scaled)
    rounded: Floats = whole * down / up
    sure = (abs(scaled - whole) < 0.5) & (abs(scaled) < 2**52) & (abs(digits) < len(_EXACT_POWERS))
    if not sure.all():
        rounded[~sure] = list(map(round, numbers[~sure].tolist(), digits[~sure].tolist()))
    return rounded


@np.errstate(invalid="ignore")
def midway(low: Floats, high: Floats) -> Floats:
    """The middle of each gap, without overflow."""
    return low / 2 + high / 2
