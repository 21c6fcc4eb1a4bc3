"""The clearest difference between two of a feature's bins, which most reasons give."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from pdsplit._utils.arrays import Codes, Floats, ratio
from pdsplit._utils.messages import percent, quoted, told_by_digits
from pdsplit.binning.binned import FEW_LEVELS
from pdsplit.binning.bins import Bins
from pdsplit.counting.design import Target
from pdsplit.measures.counts import Counts
from pdsplit.measures.significance import order_scores
from pdsplit.measures.sums import PRIVATE_ROWS, Sums

_STORY_ROWS = 20
MEAN, _SPREAD = -1, -2


class Contrast(Struct, frozen=True, gc=False):
    """Two bins' codes, and their shares of the class `which`, or else their means or spreads."""

    high: int
    low: int
    which: int
    top: float
    bottom: float

    def sentence(self, bins: Bins, target: Target) -> str:
        """The difference in words, with no full stop."""
        if self.which == MEAN:
            subject, (top, bottom) = "The mean", told_by_digits(self.top, self.bottom)
        else:
            subject, top, bottom = "The event rate", percent(self.top), percent(self.bottom)
            if self.which == _SPREAD:
                subject = "The target's spread differs: the share in its lowest or highest class"
            elif not target.binary:
                subject = f"The share of {quoted(target.classes[self.which])}"
        missing = bins.missing
        high = "when missing" if self.high == missing else bins.phrase(self.high)
        low = "when missing" if self.low == missing else bins.phrase(self.low)
        return f"{subject} is {top} {high} and {bottom} {low}"


def contrasts(sums: Sums, counts: Counts, ordered_classes: bool) -> list[Contrast | None]:
    """That of each table in a stack, if it has two bins that may be named."""
    tables, rows = np.arange(len(counts.cells)), counts.effective
    which = np.ones(len(tables), int)
    if not counts.binary:
        which = (
            rows.of_each_bin(lambda bins: bins.residuals.max(axis=1, keepdims=True))
            .max(axis=1)
            .argmax(axis=1)
        )
    values, eligible = ratio(counts.cells[tables, :, which], counts.by_bin), rows.by_bin > 0
    public = sums.sizes >= PRIVATE_ROWS
    eligible &= public | (counts.bins <= FEW_LEVELS)[:, None]
    overall, by_means = counts.class_shares[tables, which], np.ones(len(tables), bool)
    if ordered_classes:  # means give way to what differs far more
        of_means, of_spread, of_class = _strengths(rows, which)
        by_means = np.maximum(of_spread, of_class) < 2 * of_means + 2 * rows.bins + 6
        spread = ~by_means & (of_spread >= of_class)
        values = np.where(spread[:, None], counts.rates[..., [0, -1]].sum(axis=-1), values)
        overall = np.where(spread, counts.class_shares[:, [0, -1]].sum(axis=-1), overall)
        which = np.where(spread, _SPREAD, which)
    # Shrunk toward the overall rate, so that a bin of a few rows does not tell the story.
    merit = values - overall[:, None]
    merit *= rows.by_bin / (rows.by_bin + _STORY_ROWS)
    if (totals := sums.target_sums) is not None:
        has_means: Any = np.isfinite(totals).all(axis=1, keepdims=True) & by_means[:, None]
        has_means &= public.sum(axis=1, keepdims=True) > 1
        means, which = ratio(totals, counts.by_bin), np.where(has_means[:, 0], MEAN, which)
        second_largest = np.sort(counts.by_bin * public)[:, -2:][:, :1]
        usual = counts.by_bin >= np.minimum(counts.total[:, None] / 100, second_largest)
        values, merit = np.where(has_means, means, [values, merit])
        eligible &= (usual & public) | ~has_means
    high = np.where(eligible, merit, -np.inf).argmax(axis=1)
    low = np.where(eligible, merit, np.inf).argmin(axis=1)
    fields = high, low, which, values[tables, high], values[tables, low]
    found: list[Contrast | None] = list(map(Contrast, *(each.tolist() for each in fields)))
    for place in np.flatnonzero(eligible.sum(axis=1) < 2).tolist():
        found[place] = None
    return found


def _strengths(rows: Counts, which: Codes) -> Iterator[Floats]:
    """Chi-squared between the bins: of the mean, of the two outer classes, and of one class."""
    shares, place = rows.class_shares, np.arange(rows.cells.shape[-1])
    for scores in (
        order_scores(shares)[0],
        np.isin(place, place[[0, -1]]),
        place == which[:, None],
    ):
        centred = scores - (shares * scores).sum(axis=-1, keepdims=True)
        between = (rows.by_bin * (rows.rates * centred[:, None]).sum(axis=-1) ** 2).sum(axis=-1)
        yield ratio(between, (shares * centred**2).sum(axis=-1))
