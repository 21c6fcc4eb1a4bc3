"""The selector."""

from itertools import compress
from typing import Any, Self

import pandas as pd
from sklearn import get_config
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from pdsplit._utils.arrays import Mask
from pdsplit.report.options import BinsOption
from pdsplit.report.selection import Selection, for_a_model
from pdsplit.sklearn.base import OnReport
from pdsplit.sources import is_arrow_like, source_of


class FeatureScreener(SelectorMixin, OnReport):  # type: ignore[misc]
    """Keep the columns that `Report.select` keeps, unchanged.

    `iv`, `lift`, `top`, `max_redundancy` and `suspects` go to `select`, and the other parameters
    to `report`. `displaced_` maps each feature skipped as redundant to the one it repeats.
    With `shortlist=True` it keeps those of `Report.shortlist` instead.

    >>> from pdsplit.sklearn import FeatureScreener
    >>> days = datasets.weather().assign(day=range(100))
    >>> FeatureScreener().fit_transform(days[["day", "weather"]], days["play"]).columns.tolist()
    ['weather']
    """

    def __init__(
        self,
        *,
        iv: float | None = None,
        lift: float | None = None,
        top: int | None = None,
        max_redundancy: float | None = None,
        shortlist: bool = False,
        suspects: bool = False,
        method: str = "quantile",
        bins: BinsOption = None,
        special: Any = None,
        positive: Any = None,
        view: Any = None,
        unit: Any = "auto",
        time: Any = "auto",
    ) -> None:
        self.iv = iv
        self.lift = lift
        self.top = top
        self.max_redundancy = max_redundancy
        self.shortlist = shortlist
        self.suspects = suspects
        self.method = method
        self.bins = bins
        self.special = special
        self.positive = positive
        self.view = view
        self.unit = unit
        self.time = time

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Rank the columns, and choose."""
        report = self._fit_report(X, y, sample_weight)
        rules = ("iv", "lift", "top", "max_redundancy", "suspects")
        if not self.shortlist:
            chosen = report.select(**{name: getattr(self, name) for name in rules})
        elif self.iv is None and self.lift is None and self.max_redundancy is None:
            fit = {each.name for each in for_a_model(report.result, None, self.suspects, woe=False)}
            ranked = [name for name in report if name in fit]
            chosen = Selection(report.shortlist(self.top, features=ranked).index)
        else:
            raise ValueError("shortlist=True takes the place of iv, lift and max_redundancy.")
        self._keep(report, chosen)
        self.displaced_ = chosen.displaced
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns. A frame stays a frame, with its dtypes."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        if isinstance(X, pd.DataFrame):
            return X.iloc[:, self.support_]
        own_config = getattr(self, "_sklearn_output_config", {})
        wanted = own_config.get("transform", get_config()["transform_output"])
        if wanted == "pandas":  # scikit-learn would convert by way of one array of objects
            return frame.iloc[:, self.support_]
        if is_arrow_like(X):
            return X.select(list(compress(source_of(X).dtypes, self.support_)))
        return frame.iloc[:, self.support_].to_numpy(getattr(X, "dtype", None))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
