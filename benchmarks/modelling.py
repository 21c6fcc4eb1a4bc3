"""Fitted bins and WoE encoding, beside optbinning."""

import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from optbinning import BinningProcess, OptimalBinning, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from benchmarks import frames, public
from benchmarks.timing import compare
from pdsplit.sklearn import WoEEncoder

LIMITS = {"max_n_bins": 10, "min_bin_size": 0.05}
TRENDS = {"up": "ascending", "down": "descending", None: None, "auto": "auto"}


def _process(features: pd.DataFrame, **limits: float) -> BinningProcess:
    levels = list(features.select_dtypes(exclude="number"))
    return BinningProcess(list(features), categorical_variables=levels, **limits)


def optimal() -> None:
    """The time to fit optimal bins, and to transform a million rows."""
    for hard in (False, True):
        _optimal(hard)


def _optimal(hard: bool) -> None:
    frame = frames.frame(100_000, 40, 10, hard=hard)
    features, y = frame.drop(columns="y"), frame["y"]
    process = _process(features, **LIMITS)
    fits = {
        "pdsplit": lambda: frame.split.report("y", method="optimal").table,
        "optbinning": lambda: process.fit(features, y),
    }
    compare(f'method="optimal": 100,000 rows, 50 features{", harder mix" * hard}', fits)
    report = frame.split.report("y", method="optimal")
    reached = report.table["iv"].sum() / process.summary()["iv"].sum()
    print(f"  IV, ours over optbinning's: {reached:.2%}")
    new = frames.frame(1_000_000, 40, 10, seed=1, hard=hard).drop(columns="y")
    transforms = {
        "pdsplit": lambda: report.transform(new),
        "optbinning": lambda: process.transform(new),
    }
    compare("transform: 1,000,000 rows, 50 features", transforms)


def _public_data() -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, pd.Series]]:
    """Each data set's name, its features raw and as optbinning needs them, and its events."""
    for name, raw, y in public.with_events():
        clean = raw.drop(columns=["Ticket", "Cabin"], errors="ignore")
        if "TotalCharges" in clean:
            clean["TotalCharges"] = pd.to_numeric(clean["TotalCharges"], errors="coerce")
        yield name, raw, clean, y


def quality() -> None:
    """Our IV over optbinning's under the same limits: the total, and the worst feature."""
    print("quality: IV over optbinning's, in total (and for the worst feature)")
    for name, _, features, y in islice(_public_data(), 5):
        cells = []
        for ours, theirs in TRENDS.items():
            our_iv = features.split.report(
                y, method="optimal", monotone=ours, min_share=0.05
            ).table["iv"]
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
    """Cross-validated AUC of WoE and a logistic regression, on the same five folds."""
    print("auc: pdsplit, with three random 500-level columns, and optbinning")
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=1, random_state=0)
    for name, raw, clean, y in _public_data():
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


def points() -> None:
    """The widest gap between our scores and optbinning's, given the same edges."""
    print("points")
    for name, _, clean, y in islice(_public_data(), 2):
        report = clean.select_dtypes("number").split.report(y, method="optimal", min_share=0.05)
        names = report.select()
        edges = {
            each: {"user_splits": report[each].edges, "monotonic_trend": None} for each in names
        }
        for each in edges.values():
            each["user_splits_fixed"] = [True] * len(each["user_splits"])
        scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
        process = BinningProcess(names, binning_fit_params=edges)
        theirs = Scorecard(process, LogisticRegression(tol=1e-10), "pdo_odds", scaling)
        theirs.fit(clean[names], y, metric_missing="empirical")
        gaps = report.scorecard(names).score(clean) - theirs.score(clean[names])
        print(f"  {name:<16}{gaps.abs().max():.4f} points, over {len(names)} features")
