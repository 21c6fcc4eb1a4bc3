"""Buckets for any number of floats, with no sorting."""

import numpy as np

from pdsplit._utils.arrays import Codes, Floats

_BUCKET_BITS = 14
_OCTAVES = 24  # magnitudes this many doublings below the largest share the bucket around zero
_MANTISSA = 52


class Grid:
    """Buckets made of a float's leading bits, which keep its order and suit heavy tails."""

    def __init__(self, least: float, most: float) -> None:
        self.least, self.most = least, most
        nearest = 0.0 if least <= 0 <= most else min(abs(least), abs(most))
        bottom, top = np.array([nearest, max(abs(least), abs(most))]).view(np.int64).tolist()
        bottom = max(bottom, ((top >> _MANTISSA) - _OCTAVES) << _MANTISSA)
        self.shift = max((top - bottom).bit_length() - _BUCKET_BITS, 0)
        self.first = bottom >> self.shift
        self.nan = (top >> self.shift) + 1
        side = self.nan - self.first + 1
        self.zero = side if least < 0 else 0  # negative numbers mirror the buckets below this
        self.length = self.zero + side

    def buckets(self, numbers: Floats) -> Codes:
        """Each number's bucket. The outermost are for NaN."""
        bits = numbers.astype(float, copy=False).view(np.int64)
        # Most grids need only the upper half of a float, which is twice as quick to work on.
        leading: Codes = np.empty(len(bits), np.int32 if self.shift >= 32 else np.int64)
        np.right_shift(bits, self.shift, out=leading, casting="unsafe")
        buckets: Codes = leading & ((1 << (63 - self.shift)) - 1)
        buckets.clip(self.first, self.nan, out=buckets)
        buckets -= self.first
        if self.zero:
            leading >>= 8 * leading.itemsize - 1  # -1 for a negative number, and else 0
            buckets ^= leading
            buckets += self.zero
        return buckets

    def occupied(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """Given the rows in each bucket: the bounds and the rows of those that have any."""
        rows[-1] = 0  # NaN
        if self.zero:
            rows[self.zero] += rows[self.zero - 1]  # -0.0 belongs with 0.0
            rows[[0, self.zero - 1]] = 0
        occupied = (rows > 0).nonzero()[0]
        signed = occupied - self.zero
        bits = (np.maximum(signed, ~signed) + self.first) << self.shift
        inner, outer = bits.view(float), (bits + ((1 << self.shift) - 1)).view(float)
        negative, positive = signed.searchsorted([0, 1])  # the bucket at zero has both signs
        low = np.concatenate([-outer[:positive], inner[positive:]])
        high = np.concatenate([-inner[:negative], outer[negative:]])
        low[0], high[-1] = self.least, self.most
        return low, high, rows[occupied]
