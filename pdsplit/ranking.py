"""The ranking: each feature's verdict, the reason for it, and its place."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit.measures import chance, verdicts
from pdsplit.measures.leaks import COPY, LEAK_SIGNAL
from pdsplit.messages import percent, quoted, told_by_digits
from pdsplit.reading.cells import TEXT, index_of
from pdsplit.scoring import Scores
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.target import Target

_COLUMNS = (
    *("verdict", "signal", "iv", "info_gain", "gain_ratio", "gini_gain", "lift"),
    *("p_value", "q_value", "kind", "bins", "missing", "reason"),
    *("split_info", "gini_split", "symmetric_uncertainty", "chi2", "cramers_v", "ks", "auc"),
)


class _Row(NamedTuple):
    """The scores of one feature that its verdict and reason rest on."""

    signal: float
    q_value: float
    big: float
    copy: float
    pure_leak: float
    bins: float
    blind_bins: float
    blind_gain: float
    chance_gain: float
    missing: float
    high_bin: float
    high_class: float
    low_bin: float


class Ranking(NamedTuple):
    """The ranking's columns, and its labels. A frame is made from them for each caller."""

    values: list[Any]
    names: pd.Index
    titles: pd.Index

    def frame(self) -> pd.DataFrame:
        """A new frame that shares nothing that can be changed."""
        columns = {place: values.copy() for place, values in enumerate(self.values)}
        frame = pd.DataFrame(columns, self.names.copy(), copy=False)
        frame.columns = self.titles.copy()
        return frame


def rank(columns: Sequence[Column], scores: Scores, target: Target) -> Ranking:
    """A row per feature, best first."""
    scores = scores | {"q_value": chance.q_value(scores["p_value"])}
    evidence = map(_Row._make, zip(*(scores[key].tolist() for key in _Row._fields), strict=True))
    judged = [_judge(column, row, target) for column, row in zip(columns, evidence, strict=True)]
    tier = np.array([verdicts.TIERS[verdict] for verdict, _ in judged], float)
    # Rounded, so that the last digits of a sum cannot reorder features that are equal.
    order = np.lexsort((-scores["info_gain"].round(12), -scores["signal"].round(12), tier))

    ranked = [(*judged[at], columns[at].kind, columns[at].name) for at in order.tolist()]
    *texts, names = zip(*ranked, strict=True)
    data: dict[str, Any] = {key: scores[key][order] for key in _COLUMNS if key in scores}
    data["bins"] = np.fmax(data["bins"], 0).astype(int)
    # Converted together, since each conversion to pandas' text has a high fixed cost.
    words, rows = pd.array(list(chain(*texts)), TEXT), len(names)
    for place, key in enumerate(("verdict", "reason", "kind")):
        data[key] = words[place * rows : (place + 1) * rows]
    titles = tuple(key for key in _COLUMNS if key in data)
    return Ranking([data[key] for key in titles], index_of(names, "feature"), _titles(titles))


_titles = cache(index_of)


def _judge(column: Column, row: _Row, target: Target) -> tuple[str, str]:
    if column.flaw:
        return column.flaw
    if row.blind_bins == 1:
        only = "is missing" if row.missing else "falls in one bin"
        return "constant", f"Every row {only}, so it says nothing about the target."

    leak = _leak(column, row, target)
    verdict = verdicts.verdict(row.q_value, bool(row.big), leak is not None)
    if verdict == "suspect":
        return verdict, f"{leak}, so check that it is known before the outcome."
    odds = f"q = {row.q_value:.2g}"
    if verdict == "noise":
        gains = f"{row.blind_gain:.2g} bits, where a shuffled target gives about"
        return verdict, f"It gains {gains} {row.chance_gain:.2g} ({odds})."
    if row.bins > 1:
        contrast = _contrast(column.require_bins(), row, target)
    else:
        contrast = f"Fitting left one bin, where the default bins have a signal of {row.signal:.2g}"
    if verdict == "unproven":
        return verdict, f"{contrast}, but there are too few rows to rule out chance ({odds})."
    return verdict, f"{contrast}." if verdict == "keep" else f"{contrast}: real, but small."


def _leak(column: Column, row: _Row, target: Target) -> str | None:
    if row.signal >= LEAK_SIGNAL:
        return f"It alone explains {percent(row.signal)} of the target's entropy"
    if row.copy >= COPY:
        what = "ranges of the target" if target.numeric else "the target's classes"
        return f"Its bins are {what} under other names"
    if column.threshold_leak:
        explained = percent(column.threshold_leak)
        return f"Cut into a range per class, it explains {explained} of the target's entropy"
    if row.pure_leak:
        return f"It singles out {percent(row.pure_leak)} of one class, almost without error"
    return None


def _contrast(binned: Binned, row: _Row, target: Target) -> str:
    """The clearest difference between two bins."""
    bins, cells = binned.bins, binned.tally.cells
    high, low, which = int(row.high_bin), int(row.low_bin), int(row.high_class)

    def where(slot: int) -> str:
        if slot == bins.missing:
            return "when missing"
        if not isinstance(bins, Intervals):
            return f"for {quoted(bins.label(slot))}"
        ranged = slot < bins.regular and slot not in bins.lone
        return f"{'in' if ranged else 'for'} {bins.label(slot)}"

    if (sums := binned.tally.target_sums) is not None and np.isfinite(sums).all():
        sizes = cells.sum(axis=1)
        usual = np.flatnonzero(sizes >= min(sizes.sum() / 100, np.sort(sizes)[-2]))
        means = sums[usual] / sizes[usual]
        high, low = usual[means.argmax()], usual[means.argmin()]
        top, bottom = told_by_digits(means.max(), means.min())
        return f"The mean is {top} {where(high)} and {bottom} {where(low)}"
    pair = cells[high].tolist(), cells[low].tolist()
    top, bottom = (percent(classes[which] / sum(classes)) for classes in pair)
    subject = "The event rate" if target.binary else f"The share of {quoted(target.classes[which])}"
    return f"{subject} is {top} {where(high)} and {bottom} {where(low)}"
