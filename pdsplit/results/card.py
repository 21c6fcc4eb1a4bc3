"""A scorecard as plain data: the bins of its features, and what each bin is worth."""

import math
from functools import cached_property
from numbers import Real

import pandas as pd
from msgspec import Struct

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import quoted
from pdsplit.binning.merging import members
from pdsplit.counting.sample import Sample
from pdsplit.results.encoding import Encoding, woe_encoding
from pdsplit.results.result import FeatureResult


class Scaling(Struct, frozen=True):
    """A row scores `points` at `odds` non-events to an event, and `pdo` more doubles the odds."""

    points: float
    odds: float
    pdo: float

    def __post_init__(self) -> None:
        for name, least in (("points", -math.inf), ("odds", 0), ("pdo", 0)):
            value = getattr(self, name)
            if not (isinstance(value, Real) and least < float(value) < math.inf):
                kind = "a number above 0" if least == 0 else "a number"
                raise ValueError(f"{name} must be {kind}, not {quoted(value)}.")

    @property
    def factor(self) -> float:
        """The points for one unit of log odds."""
        return self.pdo / math.log(2)

    @property
    def offset(self) -> float:
        """The score at even odds."""
        return self.points - self.factor * math.log(self.odds)

    def __str__(self) -> str:
        odds = f"{self.points:g} points at {self.odds:g} non-events to 1 event"
        return f"{odds}, and {self.pdo:g} more doubles that"


class Card(Struct, frozen=True, dict=True):
    """The log odds of the event are `intercept` plus each feature's WoE times its coefficient."""

    sample: Sample
    features: list[FeatureResult]
    coefficients: list[float]
    intercept: float
    scaling: Scaling
    notes: list[str]

    @cached_property
    def woes(self) -> list[Encoding]:
        """Each feature's WoE by code."""
        return [woe_encoding(each.name, each.require_bins()) for each in self.features]

    @cached_property
    def points(self) -> list[Encoding]:
        """Each feature's points by code. They share the intercept equally."""
        scaling = self.scaling
        base = (scaling.offset - scaling.factor * self.intercept) / len(self.features)

        def worth(woe: Floats, coefficient: float) -> Floats:
            return base - scaling.factor * coefficient * woe

        return [
            Encoding(each.name, each.bins, worth(each.outputs, coefficient), each.unseen)
            for each, coefficient in zip(self.woes, self.coefficients, strict=True)
        ]

    def table(self) -> pd.DataFrame:
        """A row per bin of each feature."""
        rows = []
        for place, feature in enumerate(self.features):
            woe, points, binned = self.woes[place], self.points[place], feature.require_bins()
            for code, label in zip(binned.shown, binned.shown_labels, strict=True):
                numbers = woe.outputs[code], self.coefficients[place], points.outputs[code]
                rows.append((feature.name, label, *numbers))
        return pd.DataFrame(rows, columns=["feature", "bin", "woe", "coefficient", "points"])

    def members(self) -> list[list[str]]:
        """What each row of the table holds."""
        return [held for feature in self.features for held in members(feature.require_bins())]

    def about(self) -> dict[str, str]:
        """What a reader needs, beside the table, to score a row."""
        return {
            "event": str(self.sample.target),
            "scale": f"{self.scaling}.",
            "score": "The sum of a row's points. A higher score means a less likely event.",
            "other values": f"A value in no bin gets {self.points[0].outputs[-1]:.4f} points.",
            "intercept": f"{self.intercept:.6f}, shared equally among the features' points.",
        }
