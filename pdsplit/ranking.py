"""The ranking: each feature's verdict, the reason for it, and its place."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit.measures import chance, verdicts
from pdsplit.measures.leaks import COPY, LEAK_SIGNAL
from pdsplit.messages import amount, percent, quoted
from pdsplit.reading.cells import index_of
from pdsplit.scoring import Scores
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.target import Target

_COLUMNS = (
    *("verdict", "signal", "iv", "info_gain", "gain_ratio", "gini_gain", "lift"),
    *("p_value", "q_value", "kind", "bins", "missing", "reason"),
    *("split_info", "gini_split", "symmetric_uncertainty", "chi2", "cramers_v", "ks", "auc"),
)


class Ranking(NamedTuple):
    """The ranking's columns and index. A frame is made from them for each caller."""

    columns: dict[str, Any]
    names: pd.Index

    def frame(self) -> pd.DataFrame:
        """A new frame that shares nothing that can be changed."""
        copies = {name: values.copy() for name, values in self.columns.items()}
        return pd.DataFrame(copies, self.names.copy(), copy=False)


def rank(columns: Sequence[Column], scores: Scores, target: Target) -> Ranking:
    """A row per feature, best first."""
    scores = scores | {"q_value": chance.q_value(scores["p_value"])}
    by_feature = zip(*(values.tolist() for values in scores.values()), strict=True)
    judged = [
        _judge(column, dict(zip(scores, row, strict=True)), target)
        for column, row in zip(columns, by_feature, strict=True)
    ]
    verdict, reason = np.array(judged, object).T
    tier = np.array([verdicts.TIERS[each] for each in verdict], float)
    # Rounded, so that the last digits of a sum cannot reorder features that are equal.
    order = np.lexsort((-scores["info_gain"].round(12), -scores["signal"].round(12), tier))

    data: dict[str, Any] = scores | {"verdict": verdict, "reason": reason}
    data["kind"] = np.array([column.kind for column in columns], object)
    data["bins"] = np.nan_to_num(scores["bins"]).astype(int)
    index = index_of((columns[place].name for place in order.tolist()), "feature")
    return Ranking({name: data[name][order] for name in _COLUMNS if name in data}, index)


def _judge(column: Column, row: dict[str, float], target: Target) -> tuple[str, str]:
    if column.flaw:
        return column.flaw
    assert column.binned is not None
    if row["blind_bins"] == 1:
        only = "is missing" if row["missing"] else "falls in one bin"
        return "constant", f"Every row {only}, so it says nothing about the target."

    leak = _leak(column, row)
    verdict = verdicts.verdict(row["q_value"], bool(row["big"]), leak is not None)
    if verdict == "suspect":
        return verdict, f"{leak}, so check that it is known before the outcome."
    odds = f"q = {row['q_value']:.2g}"
    if verdict == "noise":
        gains = f"{row['blind_gain']:.2g} bits, where a shuffled target gives about"
        return verdict, f"It gains {gains} {row['chance_gain']:.2g} ({odds})."
    contrast = f"Fitting left one bin, where the default bins have a signal of {row['signal']:.2g}"
    if row["bins"] > 1:
        contrast = _contrast(column.binned, row, target)
    if verdict == "unproven":
        return verdict, f"{contrast}, but there are too few rows to rule out chance ({odds})."
    return verdict, f"{contrast}." if verdict == "keep" else f"{contrast}: real, but small."


def _leak(column: Column, row: dict[str, float]) -> str | None:
    if row["signal"] >= LEAK_SIGNAL:
        return f"It alone explains {percent(row['signal'])} of the target's entropy"
    if row["copy"] >= COPY:
        return "Its bins are the target's classes under other names"
    if column.threshold_leak:
        explained = percent(column.threshold_leak)
        return f"Cut into a range per class, it explains {explained} of the target's entropy"
    if row["pure_leak"]:
        return f"It singles out {percent(row['pure_leak'])} of one class, almost without error"
    return None


def _contrast(binned: Binned, row: dict[str, float], target: Target) -> str:
    """The clearest difference between two bins."""
    bins, cells = binned.bins, binned.tally.cells
    high, low, which = int(row["high_bin"]), int(row["low_bin"]), int(row["high_class"])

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
        top = f"{amount(means.max())} {where(usual[means.argmax()])}"
        return f"The mean is {top} and {amount(means.min())} {where(usual[means.argmin()])}"
    top, bottom = (percent(cells[slot, which] / cells[slot].sum()) for slot in (high, low))
    subject = "The event rate" if target.binary else f"The share of {quoted(target.classes[which])}"
    return f"{subject} is {top} {where(high)} and {bottom} {where(low)}"
