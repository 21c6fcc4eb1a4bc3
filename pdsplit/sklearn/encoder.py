"""The encoder, which cross-fits its bins."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import plural, warn
from pdsplit._utils.progress import track
from pdsplit.binning.binned import Binned
from pdsplit.report.options import BinsOption, Monotone
from pdsplit.report.report import Report
from pdsplit.report.selection import for_a_model
from pdsplit.report.transform import encode
from pdsplit.results.encoding import woe_encoding
from pdsplit.sklearn.base import OnReport
from pdsplit.sources.frame import FrameSource


class WoEEncoder(TransformerMixin, OnReport):  # type: ignore[misc]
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
        features = self.report_.result.by_name
        return _woe(source, {name: features[name].require_bins() for name in self._kept})

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, **params: Any) -> Floats:
        """Fit on all rows, and encode each fold by bins fitted on the others.

        `params` go to the splitter. Folds keep any `groups` whole, or else the report's units.
        """
        report = self._fit(X, y, sample_weight)
        study = report.study
        assert study is not None
        source, design = study.in_memory, study.sample.design
        rows = design.rows(source.values(design.columns))
        # A row with no target is in a class of its own.
        classes = np.full(len(source.frame), rows.class_count)
        classes[rows.select(np.arange(len(classes)))] = rows.classes
        recipes = {name: study.recipes[name] for name in self._kept}
        woe = np.zeros((len(classes), len(self.get_feature_names_out())))
        folds = self._folds(classes, study.units(), params) if recipes else []
        for train, test in track(folds, len(folds), "Cross-fitting"):
            fold = study.part(source.subset(train, [*recipes, *design.columns]))
            bins = {name: column.shared_bins() for name, column in fold.count(recipes).items()}
            woe[test] = _woe(source.subset(test, recipes), bins, quiet=True)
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
            routed = process_routing(self, "fit_transform", **params)
            params = dict(routed.splitter.get("split", {}))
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
        groups = groups if _by_group(cv) else None
        folds = list(check_cv(cv).split(classes, classes, groups, **params))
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


def _by_group(cv: Any) -> bool:
    """Whether a splitter asks for groups."""
    routing = getattr(cv, "get_metadata_routing", None)
    return routing is not None and bool(routing().consumes("split", ["groups"]))


def _woe(source: FrameSource, features: Mapping[Hashable, Binned], quiet: bool = False) -> Floats:
    outputs = encode(source, [woe_encoding(*each) for each in features.items()], quiet)
    return np.vstack([np.empty((0, len(source.frame))), *(each.T for each in outputs)]).T
