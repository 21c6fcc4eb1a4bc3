"""Fitted bins and WoE encoding, beside optbinning."""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from optbinning import BinningProcess, OptimalBinning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from benchmarks import frames
from benchmarks.timing import compare
from pdsplit.sklearn import WoEEncoder

LIMITS = {"max_n_bins": 10, "min_bin_size": 0.05}
TRENDS = {"up": "ascending", "down": "descending", None: None, "auto": "auto"}
DATA = {
    "german_credit": ("creditability", "bad"),
    "hmeq": ("BAD", 1),
    "telco_churn": ("Churn", "Yes"),
    "titanic": ("Survived", 1),
    "bank_marketing": ("y", "yes"),
}


def _process(features: pd.DataFrame, **limits: float) -> BinningProcess:
    levels = list(features.select_dtypes(exclude="number"))
    return BinningProcess(list(features), categorical_variables=levels, **limits)


def optimal() -> None:
    """The time to fit optimal bins, and to transform a million rows."""
    frame = frames.frame(100_000, 40, 10)
    features, y = frame.drop(columns="y"), frame["y"]
    process = _process(features, **LIMITS)
    fits = {
        "pdsplit": lambda: frame.split.report("y", method="optimal").table,
        "optbinning": lambda: process.fit(features, y),
    }
    compare('method="optimal": 100,000 rows, 50 features', fits)
    report = frame.split.report("y", method="optimal")
    reached = report.table["iv"].sum() / process.summary()["iv"].sum()
    print(f"  IV, ours over optbinning's: {reached:.2%}")
    new = frames.frame(1_000_000, 40, 10, seed=1).drop(columns="y")
    transforms = {
        "pdsplit": lambda: report.transform(new),
        "optbinning": lambda: process.transform(new),
    }
    compare("transform: 1,000,000 rows, 50 features", transforms)


def _public_data(names: list[str]) -> dict[str, tuple[pd.DataFrame, pd.DataFrame, pd.Series]]:
    """Each data set raw, then cleaned as optbinning needs it, and its target."""
    folder = os.environ.get("PDSPLIT_REFERENCE_DATA")
    if not folder:
        print("  skipped: PDSPLIT_REFERENCE_DATA does not name the public data sets' folder")
        return {}
    found = {}
    for name in names:
        raw = pd.read_csv(
            Path(folder) / f"{name}.csv", sep=";" if name == "bank_marketing" else ","
        )
        target, event = DATA[name]
        y = (raw.pop(target) == event).astype(int)
        clean = raw.drop(
            columns=["customerID", "PassengerId", "Name", "Ticket", "Cabin"], errors="ignore"
        )
        if "TotalCharges" in clean:
            clean["TotalCharges"] = pd.to_numeric(clean["TotalCharges"], errors="coerce")
        found[name] = raw, clean, y
    return found


def quality() -> None:
    """Our IV over optbinning's under the same limits: the total, and the worst feature."""
    print("quality: IV over optbinning's, in total (and for the worst feature)")
    for name, (_, features, y) in _public_data(list(DATA)).items():
        cells = []
        for ours, theirs in TRENDS.items():
            our_iv = features.split.report(y, method="optimal", monotone=ours).table["iv"]
            their_iv = pd.Series(
                {column: _their_iv(features[column], y, theirs) for column in features}
            )
            each = (our_iv / their_iv)[their_iv > 0.02]
            cells.append(f"{ours}: {our_iv.sum() / their_iv.sum():.1%} ({each.min():.1%})")
        print(f"  {name:<16}{'   '.join(cells)}")


def _their_iv(x: pd.Series, y: pd.Series, trend: str | None) -> float:
    numbers = x.dtype.kind in "iuf"
    binning = OptimalBinning(
        dtype="numerical" if numbers else "categorical",
        monotonic_trend=trend if numbers else "auto",
        **LIMITS,
    )
    table = binning.fit(x.to_numpy(), y).binning_table
    table.build()
    return table.iv


def auc() -> None:
    """Cross-validated AUC of WoE and a logistic regression, on the same 3 x 5 folds."""
    print("auc: pdsplit, with three random 500-level columns, and optbinning")
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    for name, (raw, clean, y) in _public_data(list(DATA)[:3]).items():
        codes = np.random.default_rng(0).integers(0, 500, (3, len(y))).astype(str)
        noisy = raw.assign(**{f"code{n}": np.char.add("c", each) for n, each in enumerate(codes)})
        found = []
        for encoder, features in (
            (WoEEncoder(), raw),
            (WoEEncoder(), noisy),
            (_process(clean), clean),
        ):
            model = make_pipeline(encoder, LogisticRegression(max_iter=1000))
            with warnings.catch_warnings(action="ignore"):
                found.append(
                    cross_val_score(model, features, y, cv=folds, scoring="roc_auc").mean()
                )
        print(f"  {name:<16}{'  '.join(f'{score:.4f}' for score in found)}")
