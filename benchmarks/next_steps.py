"""The shortlist beside LightGBM and mRMR, and the time of `derived`."""

import warnings

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from mrmr import mrmr_classif
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks import frames, public
from benchmarks.timing import best_times, compare, peak_bytes


def _for_a_model(features: pd.DataFrame) -> pd.DataFrame:
    def converted(column: pd.Series) -> pd.Series:
        numbers = pd.to_numeric(column, errors="coerce")
        return numbers if numbers.count() > 0.9 * column.count() else column.astype("category")

    return features.apply(converted).set_axis(range(features.shape[1]), axis=1).add_prefix("x")


def _model() -> LGBMClassifier:
    return LGBMClassifier(
        n_estimators=150, learning_rate=0.04, num_leaves=8, importance_type="gain", verbose=-1
    )


def _choices(raw: pd.DataFrame, x: pd.DataFrame, y: pd.Series) -> dict[str, list[str]]:
    report = raw.set_axis(x.columns, axis=1).split.report(y)
    gains = pd.Series(_model().fit(x, y).feature_importances_, x.columns)
    # mRMR takes numbers only, so it gets each level's event rate.
    rates = {name: y.groupby(x[name]).transform("mean") for name in x.select_dtypes("category")}
    numbers = x.assign(**rates)
    numbers = numbers.fillna(numbers.median())
    return {
        "shortlist": report.shortlist(5).index.tolist(),
        "ranking": list(report)[:5],
        "mRMR": mrmr_classif(numbers, y, 5, show_progress=False, n_jobs=1),
        "LightGBM": gains.nlargest(5).index.tolist(),
        "no top": report.shortlist().index.tolist(),
        "all": list(x),
    }


def shortlists() -> None:
    """Held-out AUC of LightGBM on each tool's five features, over five folds."""
    print("shortlists")
    found = {}
    for name, raw, y in public.with_events():
        x, folds = _for_a_model(raw), []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
            with warnings.catch_warnings(action="ignore"):
                choices = _choices(raw.iloc[train], x.iloc[train], y.iloc[train])
            scores = {}
            for tool, chosen in choices.items():
                model = _model().fit(x[chosen].iloc[train], y.iloc[train])
                risks = model.predict_proba(x[chosen].iloc[test])[:, 1]
                scores[tool] = roc_auc_score(y.iloc[test], risks)
            folds.append(scores | {"taken": len(choices["no top"]), "of": x.shape[1]})
        found[name] = pd.DataFrame(folds).mean()
    table = pd.DataFrame(found).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(4).to_string())


def next_steps() -> None:
    """The shortlist's time beside fitting LightGBM, and how both calls grow."""
    frame = frames.frame(100_000, 100)
    report, x, y = frame.split.report("y"), frame.drop(columns="y"), frame["y"]
    calls = {
        "shortlist": report.shortlist,
        "LightGBM": lambda: LGBMClassifier(verbose=-1).fit(x, y),
    }
    compare("100,000 rows, 100 features", calls)
    shapes = (10_000, 10), (100_000, 10), (10_000, 100)
    reports = {shape: frames.frame(*shape).split.report("y") for shape in shapes}
    for call in ("shortlist", "derived"):
        with warnings.catch_warnings(action="ignore"):
            calls = {str(shape): getattr(each, call) for shape, each in reports.items()}
            for shape, taken in best_times(calls, 1).items():
                peak = np.round(peak_bytes(calls[shape]) / 1e6)
                print(f"  {call} {shape:<16}{taken * 1000:>9,.0f} ms{peak:>7,.0f} MB")
