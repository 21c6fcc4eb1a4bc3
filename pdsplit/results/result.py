"""What a report found. It is plain data: everything that shows or exports it reads these fields."""

from collections.abc import Collection, Hashable, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import listing, plural, quoted, unknown
from pdsplit._utils.names import TEXT, index_of
from pdsplit.binning.binned import Binned, discreet
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.counting.sample import Sample
from pdsplit.measures.scores import SCORES
from pdsplit.measures.trend import TRENDS
from pdsplit.verdicts.evidence import Scores, weigh
from pdsplit.verdicts.rules import TIERS, UNFIT, judge

_LEADING = [name for name, score in SCORES.items() if score.meaning]
_OTHERS = [name for name in SCORES if name not in _LEADING]
_DETAILS = ["p_value", "q_value", "kind", "bins", "missing", "reason", "trend"]
_COLUMNS = ["verdict", "signal", *_LEADING, *_DETAILS, *_OTHERS]
_TRENDS = pd.array(TRENDS, TEXT)


class FeatureResult(Struct, frozen=True, gc=False):
    """One feature. `binned` is None if it has no bins. Chance is judged on any `default`."""

    name: Hashable
    kind: str
    verdict: str
    reason: str
    binned: Binned | None = None
    default: Binned | None = None
    notes: tuple[str, ...] = ()
    fitted: bool = False
    design_effect: float = 1.0  # of its link with the target, if rows depend on each other
    own_effect: float = 1.0  # of its own distribution
    flat: bool = False  # whether it predicts, yet was left with a single bin

    @property
    def private(self) -> bool:
        """Whether its bins are single rows' values, which are never saved or shared."""
        return self.verdict == "identifier"

    @property
    def public(self) -> Binned | None:
        """Its bins, if it has any that may be shown or used again."""
        return None if self.private else self.binned

    @property
    def tested(self) -> Binned:
        """The bins that never saw the target, on which chance is judged."""
        return self.default or self.require_bins()

    def require_bins(self) -> Binned:
        """The bins, or an error that says why there are none."""
        if self.binned is not None:
            return self.binned
        why = self.reason if self.verdict in UNFIT else "The estimator that fitted it dropped it."
        raise ValueError(f"{quoted(self.name)} has no bins. {why}")

    def require_public(self) -> Binned:
        """The same, where an identifier's will not do."""
        if self.private:
            raise ValueError(f"{quoted(self.name)} is an identifier, so its bins mean nothing.")
        return self.require_bins()

    def shareable(self, with_bins: bool) -> "FeatureResult":
        """Without what could give a row away."""
        if self.private:
            return replace(self, binned=None, default=None, notes=())
        binned, default = (
            Binned(each.bins, each.sums.discreet()) if each and with_bins else None
            for each in (self.binned, self.default)
        )
        return replace(self, binned=binned, default=default)


class Result(Struct, frozen=True, dict=True):
    """The features in the source's order, their `scores` likewise, and their places by rank."""

    sample: Sample
    features: list[FeatureResult]
    scores: Scores
    ranking: list[int]

    @classmethod
    def of(cls, sample: Sample, columns: Sequence[Column]) -> "Result":
        """Score, judge and rank counted columns."""
        scores, evidence = weigh(columns, sample.target)
        features = list(map(_feature_result, columns, map(judge, evidence)))
        # Rounded, so that the last digits of a sum cannot reorder features that are equal.
        gain, signal = scores["info_gain"].round(12), scores["signal"].round(12)
        doubt = np.log(scores["p_value"] + 1e-300).round(7)
        return cls(sample, features, scores, ranking_of(features, -gain, doubt, -signal))

    @property
    def target(self) -> Target:
        """The classes."""
        return self.sample.target

    @cached_property
    def by_name(self) -> dict[Hashable, FeatureResult]:
        """Each feature, in the source's order."""
        return {feature.name: feature for feature in self.features}

    @cached_property
    def ranked(self) -> list[FeatureResult]:
        """Each feature, best first."""
        return list(map(self.features.__getitem__, self.ranking))

    def feature(self, name: Hashable) -> FeatureResult:
        """One feature, or an error that suggests a name."""
        if not isinstance(name, Hashable):
            raise TypeError("Pass one feature's name. For several, use report.table.loc[[...]].")
        if name not in self.by_name:
            raise unknown("feature", name, self.by_name)
        return self.by_name[name]

    def with_verdict(self, *verdicts: str) -> list[Hashable]:
        """The names of the features that got one of these, best first."""
        return [feature.name for feature in self.ranked if feature.verdict in verdicts]

    @property
    def notes(self) -> list[str]:
        """What was assumed while reading the data."""
        notes = [f"{each.name} {note}." for each in self.features for note in each.notes]
        if not self.with_verdict("suspect", "keep") and self.with_verdict("unproven"):
            notes.append(f"{self.too_few_rows}.")
        return [*self.sample.notes, *notes]

    @property
    def too_few_rows(self) -> str:
        """Why nothing may be kept."""
        rows, unproven = plural(self.sample.rows, "row"), listing(self.with_verdict("unproven"), 4)
        return f"With {rows}, chance could explain what is seen in {unproven}"

    def new_table(self) -> pd.DataFrame:
        """A row per feature, best first, in a frame of the caller's own."""
        order, ranked = np.array(self.ranking), self.ranked
        data: dict[str, Any] = {name: values[order] for name, values in self.scores.items()}
        data["bins"] = np.fmax(data["bins"], 0).astype(int)
        for key in ("verdict", "reason", "kind"):
            data[key] = pd.array(list(map(attrgetter(key), ranked)), TEXT)
        if "trend" in data:
            data["trend"] = _TRENDS.take(np.fmax(data["trend"], -1).astype(int), allow_fill=True)
        titles = tuple(key for key in _COLUMNS if key in data)
        names = index_of((feature.name for feature in ranked), "feature")
        table = pd.DataFrame(dict(enumerate(map(data.get, titles))), names, copy=False)
        table.columns = _titles(titles).copy()
        return table

    @cached_property
    def table(self) -> pd.DataFrame:
        """The same, shared by those who only read it."""
        return self.new_table()

    def row(self, name: Hashable) -> "pd.Series[Any]":
        """One feature's row of the table. Its name may be a tuple, which `loc` would misread."""
        return self.table.iloc[self.table.index.tolist().index(name)]

    def shareable(self, kept: Collection[Hashable] | None = None) -> "Result":
        """What may leave the process: no bins of an identifier, or of a feature not `kept`."""
        shared = [each.shareable(kept is None or each.name in kept) for each in self.features]
        return replace(self, features=shared)


_titles = cache(index_of)


def _feature_result(column: Column, judged: tuple[str, str]) -> FeatureResult:
    verdict, reason = judged
    flat = column.fitted and verdict in ("keep", "suspect") and len(column.require_bins().shown) < 2
    return FeatureResult(
        column.name,
        column.kind,
        verdict,
        reason,
        column.binned and column.shared_bins(),
        column.default and discreet(column.default),
        column.notes,
        column.fitted,
        column.allowance.design_effect,
        column.allowance.own_effect,
        flat,
    )


def ranking_of(features: Sequence[FeatureResult], *keys: Floats) -> list[int]:
    """The features' places: by tier of verdict, then by the last key, and so back to the first."""
    tiers = np.array([TIERS[feature.verdict] for feature in features], float)
    return np.lexsort((*keys, tiers)).tolist()
