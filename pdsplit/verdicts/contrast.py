"""The clearest difference between two of a feature's bins, which most reasons give."""

from typing import Any

import numpy as np
from msgspec import Struct

from pdsplit._utils.arrays import ratio
from pdsplit._utils.messages import percent, quoted, told_by_digits
from pdsplit.binning.bins import Bins
from pdsplit.counting.design import Target
from pdsplit.measures.counts import Counts
from pdsplit.measures.sums import Sums

_STORY_ROWS = 20


class Contrast(Struct, frozen=True, gc=False):
    """Two bins' codes, and their shares of the class `which` or, if that is -1, their means."""

    high: int
    low: int
    which: int
    top: float
    bottom: float

    def sentence(self, bins: Bins, target: Target) -> str:
        """The difference in words, with no full stop."""
        if self.which < 0:
            subject, (top, bottom) = "The mean", told_by_digits(self.top, self.bottom)
        else:
            subject, top, bottom = "The event rate", percent(self.top), percent(self.bottom)
            if not target.binary:
                subject = f"The share of {quoted(target.classes[self.which])}"
        missing = bins.missing
        high = "when missing" if self.high == missing else bins.phrase(self.high)
        low = "when missing" if self.low == missing else bins.phrase(self.low)
        return f"{subject} is {top} {high} and {bottom} {low}"


def contrasts(sums: Sums, counts: Counts) -> list[Contrast]:
    """That of each table in a stack."""
    tables, rows = np.arange(len(counts.cells)), counts.effective
    which = (
        np.ones(len(tables), int) if counts.binary else rows.residuals.max(axis=1).argmax(axis=1)
    )
    values, eligible = counts.rates[tables, :, which], rows.by_bin > 0
    # Shrunk toward the overall rate, so that a bin of a few rows does not tell the story.
    merit = values - counts.class_shares[tables, which, None]
    merit *= rows.by_bin / (rows.by_bin + _STORY_ROWS)
    if (totals := sums.target_sums) is not None:
        has_means: Any = np.isfinite(totals).all(axis=1, keepdims=True)
        means, which = ratio(totals, counts.by_bin), np.where(has_means[:, 0], -1, which)
        second_largest = np.sort(counts.by_bin)[:, -2:][:, :1]
        usual = counts.by_bin >= np.minimum(counts.total[:, None] / 100, second_largest)
        values, merit = np.where(has_means, means, [values, merit])
        eligible &= usual | ~has_means
    high = np.where(eligible, merit, -np.inf).argmax(axis=1)
    low = np.where(eligible, merit, np.inf).argmin(axis=1)
    fields = high, low, which, values[tables, high], values[tables, low]
    return list(map(Contrast, *(each.tolist() for each in fields)))
