"""The clearest difference between two of a feature's bins, which most reasons give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.special import kl_div

from pdsplit._utils.arrays import Codes, Floats, Mask, ratio
from pdsplit._utils.messages import percent, quoted, told_by_digits
from pdsplit.binning.binned import FEW_LEVELS
from pdsplit.binning.bins import Bins
from pdsplit.counting.design import Target
from pdsplit.measures.counts import Counts
from pdsplit.measures.significance import order_scores
from pdsplit.measures.sums import PRIVATE_ROWS, Sums

_STORY_ROWS = 20
_USUAL_SHARE = 0.01  # of the rows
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


class _Outcome(NamedTuple):
    """What is compared in each table of a stack: `which`, and by bin its values and their merit."""

    which: Codes
    values: Floats
    merit: Floats
    eligible: Mask


def contrasts(sums: Sums, counts: Counts, ordered_classes: bool) -> list[Contrast | None]:
    """That of each table in a stack, if it has two bins that may be named."""
    public = sums.sizes >= PRIVATE_ROWS
    # A handful of rows tells the story only in a small table.
    few_levels = (counts.bins <= FEW_LEVELS)[:, None]
    usual = (counts.bin_shares >= _USUAL_SHARE) | (counts.bins <= 2)[:, None]
    eligible = public | (few_levels & usual & (counts.by_bin > 0))
    which, by_means = _what_differs(counts, ordered_classes)
    outcome = _shares(counts, which, eligible)
    if (totals := sums.target_sums) is not None:
        by_means &= np.isfinite(totals).all(axis=1) & (public.sum(axis=1) > 1)
        choices = zip(_means(totals, counts, public), outcome, strict=True)
        chosen = (np.where(by_means, mean.T, share.T).T for mean, share in choices)
        outcome = _Outcome(*chosen)

    tables, (which, values, merit, eligible) = np.arange(len(which)), outcome
    high = np.where(eligible, merit, -np.inf).argmax(axis=1)
    low = np.where(eligible, merit, np.inf).argmin(axis=1)
    fields = high, low, which, values[tables, high], values[tables, low]
    found: list[Contrast | None] = list(map(Contrast, *(each.tolist() for each in fields)))
    for place in np.flatnonzero(eligible.sum(axis=1) < 2).tolist():
        found[place] = None
    return found


def _what_differs(counts: Counts, ordered_classes: bool) -> tuple[Codes, Mask]:
    """For each table: the class that differs most, or `_SPREAD`; and whether means will do."""
    rows, which = counts.effective, np.ones(len(counts.cells), int)
    if not counts.binary:
        which = rows.of_each_bin(_excess).max(axis=1).argmax(axis=1)
    if not ordered_classes:
        return which, np.ones(len(which), bool)
    of_means, of_spread, of_class = _strengths(rows, which)
    by_means = np.maximum(of_spread, of_class) < 2 * of_means + 2 * rows.bins + 6
    return np.where(~by_means & (of_spread >= of_class), _SPREAD, which), by_means


def _excess(bins: Counts) -> Floats:
    """By class, the most evidence (in nats) that any one of some bins has too many of it."""
    expected = bins.by_bin[..., None] * bins.class_shares[:, None]
    return kl_div(np.maximum(bins.cells, expected), expected).max(axis=1, keepdims=True)


def _shares(counts: Counts, which: Codes, eligible: Mask) -> _Outcome:
    """Each bin's share of a class, or of the two outer ones."""
    tables, spread = np.arange(len(which)), which == _SPREAD
    members = counts.cells[tables, :, which]
    members[spread] = counts.cells[spread, :, 0] + counts.cells[spread, :, -1]
    values, overall = ratio(members, counts.by_bin), ratio(members.sum(axis=1), counts.total)
    # Shrunk toward the overall rate, so that a large bin wins over a slightly more extreme one.
    rows = counts.effective.by_bin
    merit = (values - overall[:, None]) * rows / (rows + _STORY_ROWS)
    return _Outcome(which, values, merit, eligible)


def _means(totals: Floats, counts: Counts, public: Mask) -> _Outcome:
    means = ratio(totals, counts.by_bin)
    second_largest = np.sort(counts.by_bin * public)[:, -2:][:, :1]
    average = np.maximum(counts.total / counts.bins, _STORY_ROWS)  # the lower bar, with many levels
    enough = np.minimum(counts.total * _USUAL_SHARE, average)
    usual = counts.by_bin >= np.minimum(enough[:, None], second_largest)
    return _Outcome(np.full(len(means), MEAN), means, means, usual & public)


def _strengths(rows: Counts, which: Codes) -> Iterator[Floats]:
    """Chi-squared between the bins: of the mean, of the two outer classes, and of one class."""
    shares, place = rows.class_shares, np.arange(rows.cells.shape[-1])
    outer, own = np.isin(place, place[[0, -1]]), place == which[:, None]
    for scores in (order_scores(shares)[0], outer, own):
        centred = scores - (shares * scores).sum(axis=-1, keepdims=True)
        between = (rows.by_bin * (rows.rates * centred[:, None]).sum(axis=-1) ** 2).sum(axis=-1)
        yield ratio(between, (shares * centred**2).sum(axis=-1))
