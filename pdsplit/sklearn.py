"""scikit-learn transformers that take raw frames. They need the `sklearn` extra."""

from collections.abc import Hashable, Mapping
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Floats, Mask
from pdsplit._utils.checks import require_extra
from pdsplit._utils.messages import plural, warn
from pdsplit.binning.binned import Binned
from pdsplit.counting.column import Column
from pdsplit.report.options import BinsOption, Monotone, judged_study
from pdsplit.report.report import Report
from pdsplit.report.selection import Selection, for_a_model
from pdsplit.report.transform import encode
from pdsplit.results.encoding import woe_encoding
from pdsplit.sources import FrameSource, as_pandas, is_arrow_like, source_of

require_extra("sklearn", "sklearn", "pdsplit.sklearn")

from sklearn import get_config  # noqa: E402
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin  # noqa: E402
from sklearn.feature_selection import SelectorMixin  # noqa: E402
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv  # noqa: E402
from sklearn.utils.metadata_routing import (  # noqa: E402
    MetadataRouter,
    MethodMapping,
    process_routing,
)
from sklearn.utils.validation import check_array, check_is_fitted, validate_data  # noqa: E402

_REPORT_OPTIONS = (
    "positive",
    "bins",
    "method",
    "monotone",
    "min_share",
    "min_events",
    "special",
    "view",
    "unit",
    "time",
)


class _OnReport(BaseEstimator):  # type: ignore[misc]
    """An estimator that fits a report, and keeps some of its features."""

    report_: Report
    support_: Mask

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """The input as a frame. After fitting, columns are matched by position."""
        frame, named = X, isinstance(X, pd.DataFrame) or is_arrow_like(X)
        if is_arrow_like(X):
            frame = as_pandas(X)
        elif not named:
            cells = np.array(X, object) if isinstance(X, list) else X  # keep numbers beside text
            checks = {"ensure_all_finite": False, "ensure_min_samples": 1 + reset}
            frame = pd.DataFrame(
                check_array(cells, dtype=None, **checks), copy=False
            ).infer_objects()
        validate_data(self, frame if named else X, reset=reset, skip_check_array=True)
        if reset:
            self._labels = frame.columns if named else pd.Index(self._names_in(None))
        return frame if frame.columns.equals(self._labels) else frame.set_axis(self._labels, axis=1)

    def _names_in(self, input_features: Any) -> Any:
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)

    def _fit_report(self, X: Any, y: Any, sample_weight: Any) -> Report:
        """The report, still with its source. `report_` holds counts only."""
        frame = self._frame(X, reset=True)
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        # As everywhere in scikit-learn, rows are matched by position and not by index.
        fits = isinstance(y, pd.Series) and len(y) == len(frame)
        target = y.set_axis(frame.index) if fits else np.asarray(y)
        options = {name: getattr(self, name) for name in _REPORT_OPTIONS if hasattr(self, name)}
        options["weights"] = None if sample_weight is None else np.asarray(sample_weight)
        report = Report.of(judged_study(frame, target, None, options))
        self._names = list(FrameSource(frame).dtypes)
        return report

    def _keep(self, report: Report, names: list[Hashable]) -> None:
        kept = set(names)
        self.report_ = Report(report.result.shareable(kept))
        self.support_ = np.array([name in kept for name in self._names])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class WoEEncoder(TransformerMixin, _OnReport):  # type: ignore[misc]
    """Replace each feature by its bin's weight of evidence.

    `fit_transform` cross-fits over `cv` folds, so that a model does not learn from its own
    labels; it therefore differs from `fit` and then `transform`. Identifiers, constants and
    unusable columns are dropped, and so are suspects unless `suspects=True`. With more than
    two classes there is a column per class. The other parameters are those of `report`.

    >>> from pdsplit.sklearn import WoEEncoder
    >>> days = datasets.weather()
    >>> WoEEncoder().fit(days[["weather"]], days["play"]).transform(days[["weather"]][:1]).round(4)
    array([[1.7636]])
    """

    def __init__(
        self,
        *,
        method: Any = "optimal",
        bins: BinsOption = None,
        monotone: Monotone = "auto",
        min_share: Any = None,
        min_events: Any = None,
        special: Any = None,
        positive: Any = None,
        view: Any = None,
        unit: Any = "auto",
        time: Any = "auto",
        suspects: bool = False,
        cv: Any = 5,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.bins = bins
        self.monotone = monotone
        self.min_share = min_share
        self.min_events = min_events
        self.special = special
        self.positive = positive
        self.view = view
        self.unit = unit
        self.time = time
        self.suspects = suspects
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Self:
        """Fit the bins on all rows. That needs no folds, and so none of their `params`."""
        self._fit(X, y, sample_weight)
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Report:
        report = self._fit_report(X, y, sample_weight)
        chosen = for_a_model(report.result, None, self.suspects, woe=True)
        self._kept = [each.name for each in chosen]
        self._keep(report, self._kept)
        return report

    def transform(self, X: Any) -> Floats:
        """Each row's WoE under the bins fitted on all rows."""
        check_is_fitted(self)
        source = FrameSource(self._frame(X, reset=False))
        return _woe(
            source, {name: self.report_.result.by_name[name].require_bins() for name in self._kept}
        )

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Floats:
        """Fit on all rows, and encode each fold by bins fitted on the others.

        `params` go to the splitter. Folds keep any `groups` whole, or else the report's units.
        """
        report = self._fit(X, y, sample_weight)
        study = report.study
        assert study is not None
        source, design = study.source, study.sample.design
        assert isinstance(source, FrameSource)
        rows = design.rows(source.values(design.columns))
        # A row with no target is in a class of its own.
        classes = np.full(len(source.frame), rows.class_count)
        classes[rows.select(np.arange(len(classes)))] = rows.classes
        recipes = {name: study.recipes[name] for name in self._kept}
        woe = np.zeros((len(classes), len(self.get_feature_names_out())))
        for train, test in self._folds(classes, study.units(), params) if recipes else ():
            fold = study.part(source.subset(train, [*recipes, *design.columns]))
            woe[test] = _woe(
                source.subset(test, recipes), _fitted_bins(fold.count(recipes)), quiet=True
            )
        return woe

    def get_metadata_routing(self) -> Any:
        """Send `groups`, and whatever else the splitter asks for, to it."""
        mapping = MethodMapping().add(caller="fit_transform", callee="split")
        mapping.add(caller="fit", callee="split")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(splitter=self.cv, method_mapping=mapping)

    def _folds(self, classes: Any, units: Any, params: dict[str, Any]) -> list[Any]:
        """Each fold's training rows and test rows."""
        if get_config()["enable_metadata_routing"]:
            params = dict(
                process_routing(self, "fit_transform", **params).splitter.get("split", {})
            )
        cv, groups = self.cv, params.pop("groups", units)
        if isinstance(cv, int | np.integer):
            rarest = np.unique(classes, return_counts=True)[1].min()
            splitter = StratifiedKFold if rarest >= cv else KFold
            cv = splitter(min(cv, len(classes)), shuffle=True, random_state=self.random_state)
            if groups is not None:
                count = min(self.cv, len(pd.unique(np.asarray(groups))))
                cv = GroupKFold(count, shuffle=True, random_state=self.random_state)
        elif groups is not units and not _by_group(cv):
            raise ValueError("cv ignores groups. Pass a number of folds, or cv=GroupKFold().")
        folds = list(
            check_cv(cv).split(classes, classes, groups if _by_group(cv) else None, **params)
        )
        if not folds:
            raise ValueError("cv gives no folds. A generator serves only once, so pass a list.")
        if max(np.max(rows, initial=0) for fold in folds for rows in fold) >= len(classes):
            raise ValueError(
                f"cv lists row numbers past the {len(classes):,} rows given, as happens inside "
                "cross_val_score. Pass a splitter, such as cv=GroupKFold() with groups."
            )
        if untested := len(classes) - len(np.unique(np.concatenate([test for _, test in folds]))):
            warn(f"cv puts {plural(untested, 'row')} in no test fold, so those get WoE 0.")
        return folds

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The kept features' names, each followed by a class if there are more than two."""
        check_is_fitted(self)
        names = self._names_in(input_features)[self.support_]
        target = self.report_.result.target
        if target.binary:
            return names
        return np.array([f"{name}_{each}" for name in names for each in target.classes], object)


def _fitted_bins(columns: Mapping[Hashable, Column]) -> dict[Hashable, Binned]:
    return {name: column.shared_bins() for name, column in columns.items()}


def _by_group(cv: Any) -> bool:
    """Whether a splitter asks for groups."""
    routing = getattr(cv, "get_metadata_routing", None)
    return routing is not None and bool(routing().consumes("split", ["groups"]))


def _woe(source: FrameSource, features: Mapping[Hashable, Binned], quiet: bool = False) -> Floats:
    outputs = encode(source, [woe_encoding(*each) for each in features.items()], quiet)
    return np.vstack([np.empty((0, len(source.frame))), *(each.T for each in outputs)]).T


class FeatureScreener(SelectorMixin, _OnReport):  # type: ignore[misc]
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
        wanted = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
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
