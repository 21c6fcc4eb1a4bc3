"""What the estimators share: taking their input, and fitting a report on it."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils.validation import check_array, validate_data

from pdsplit._utils.arrays import Mask
from pdsplit.report.options import Options, judged_study
from pdsplit.report.report import Report
from pdsplit.sources import as_pandas, is_arrow_like
from pdsplit.sources.frame import FrameSource

_REPORT_OPTIONS = {*Options.__annotations__, "unit", "time"}


class OnReport(BaseEstimator):  # type: ignore[misc]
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
            cells = check_array(cells, dtype=None, **checks)
            frame = pd.DataFrame(cells, copy=False).infer_objects()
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
