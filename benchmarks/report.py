"""The whole report, beside peers that compute IV alone."""

import tempfile
import warnings
from functools import partial
from timeit import timeit

import numpy as np
import pandas as pd
import polars as pl
from sklearn.feature_selection import f_classif

import pdsplit
from benchmarks import frames, peers
from benchmarks.timing import best_times, compare, peak_bytes
from pdsplit.binning.methods import METHODS
from pdsplit.render.charts import drawing
from pdsplit.sklearn import FeatureScreener, WoEEncoder


def _table(frame: pd.DataFrame, **options: object) -> pd.DataFrame:
    return pdsplit.report(frame, "y", **options).table


def _beside_peers(title: str, frame: pd.DataFrame) -> None:
    numbers = peers.without_gaps(frame)
    calls = {
        "pdsplit": lambda: frame.split.report("y").table,
        "fastbinning": partial(peers.with_fastbinning, frame),
        "polars-ds": partial(peers.with_polars_ds, pl.from_pandas(frame).fill_null(0)),
        "pandas": partial(peers.with_pandas, frame),
        "f_classif": partial(f_classif, numbers, frame["y"]),
    }
    compare(f"{title}: {len(frame):,} rows, {frame.shape[1] - 1:,} features", calls)
    print(f"  {'praznik':<34}{peers.praznik_time(numbers, frame['y'])}")
    size = frame.memory_usage(deep=True).sum()
    extra = peak_bytes(calls["pdsplit"])
    print(f"  extra memory {extra / 1e6:,.1f} MB, {extra / size:.0%} of the frame")


def tall() -> None:
    """Many rows."""
    _beside_peers("tall", frames.frame(1_000_000, 40, 10))
    _beside_peers("tall, harder mix", frames.frame(1_000_000, 40, 10, hard=True))


def wide() -> None:
    """Many columns."""
    _beside_peers("wide", frames.frame(2000, 2000))
    _beside_peers("wide, harder mix", frames.frame(2000, 2000, hard=True))


def small() -> None:
    """All call overhead."""
    _beside_peers("small", frames.frame(1000, 16, 4))


def very_wide() -> None:
    """Far more columns than rows, as in gene expression data."""
    for hard in (False, True):
        frame = frames.frame(200, 20_000, hard=hard)
        x, y = peers.without_gaps(frame), frame["y"]
        calls = {"pdsplit": partial(_table, frame), "f_classif": partial(f_classif, x, y)}
        compare(f"very wide{', harder mix' * hard}: 200 rows, 20,000 features", calls)
        print(f"  {'praznik':<34}{peers.praznik_time(x, y)}")


def wide_calls() -> None:
    """The calls whose time goes by the number of columns, on 200 rows."""
    some, many = frames.frame(200, 500, hard=True), frames.frame(200, 5000, hard=True)
    of_some, of_many = some.split.report("y"), many.split.report("y")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        calls = {
            "500 columns: to_html": lambda: of_some.to_html(f"{folder}/a.html"),
            "500 columns: WoEEncoder": lambda: WoEEncoder().fit_transform(
                some.iloc[:, :-1], some["y"]
            ),
            "5,000 columns: tree": lambda: many.split.tree("y"),
            "5,000 columns: stability": lambda: of_many.stability(many[::-1]),
            "5,000 columns: to_excel": lambda: of_many.to_excel(f"{folder}/a.xlsx"),
        }
        for name, call in calls.items():
            print(f"  {name:<34}{timeit(call, number=1) * 1000:>11,.0f} ms")


def kinds() -> None:
    """Ten columns of one kind, relative to normal floats."""
    rng = np.random.default_rng(1)
    for rows in (1000, 1_000_000):
        y = (rng.random(rows) < 0.2).astype(int)
        calls = {
            kind: partial(
                _table, pd.DataFrame({at: make(rng, rows) for at in range(10)}).assign(y=y)
            )
            for kind, make in frames.COLUMN_KINDS.items()
        }
        compare(f"kinds: {rows:,} rows, 10 features", calls, seconds=0.5)


def options() -> None:
    """The small and the tall frame under each option and kind of target, relative to plain."""
    _options_on(frames.frame(1000, 16, 4))
    _options_on(frames.frame(1_000_000, 40, 10))


def _options_on(frame: pd.DataFrame) -> None:
    rng, rows = np.random.default_rng(2), len(frame)
    keys = pd.Series(rng.permutation(rows)).astype("str").radd("customer ")
    typed = pd.Series(rng.gamma(2, 500, rows).round(2)).astype("str").radd("$")
    times = pd.Series(pd.to_datetime(rng.integers(0, 2000, rows), unit="D"))
    targets = {
        "20 classes": rng.integers(0, 20, rows),
        "a numeric target": frame["n0"] + rng.normal(size=rows),
        "a tenth of the target missing": frame["y"].mask(frame["n1"] > 1.28),
    }
    extras = {
        "an ID": keys,
        "amounts as text": typed,
        "dates as text": times.dt.strftime("%d/%m/%Y"),
    }
    calls = {
        "plain": partial(_table, frame),
        "weights": partial(_table, frame, weights=rng.lognormal(size=rows)),
        "counts": partial(_table, frame, counts=rng.integers(1, 5, rows)),
        "special values": partial(_table, frame, special=[0, -1]),
        "bins=100": partial(_table, frame, bins=100),
        **{f'method="{each}"': partial(_table, frame, method=each) for each in list(METHODS)[1:]},
        **{name: partial(_table, frame.assign(y=y)) for name, y in targets.items()},
        **{f"plus {name}": partial(_table, frame.assign(x=x)) for name, x in extras.items()},
    }
    compare(f"options: {rows:,} rows, {frame.shape[1] - 1} features", calls, seconds=1)


def scaling() -> None:
    """Time and peak memory at ten times the rows, columns, levels or classes."""
    rng = np.random.default_rng(3)
    base = frames.frame(200_000, 20)
    grown = {
        "rows, from 200,000": lambda by: frames.frame(200_000 * by, 20),
        "columns, from 200": lambda by: frames.frame(5000, 200 * by),
        "levels, from 5,000": lambda by: base[["y"]].assign(
            x=frames.words(rng, len(base), 5000 * by)
        ),
        "classes, from 100": lambda by: base.assign(y=frames.words(rng, len(base), 100 * by)),
    }
    print("scaling: ten times the")
    for what, make in grown.items():
        calls = {by: partial(_table, make(by)) for by in (1, 10)}
        times, memory = best_times(calls, 0.5), {by: peak_bytes(calls[by]) for by in calls}
        print(f"  {what:<24}time {times[10] / times[1]:.1f}x, memory {memory[10] / memory[1]:.1f}x")


def calls() -> None:
    """Every other public call, on a small and on a large table of raw loans."""
    for rows in (1000, 200_000):
        _calls_on(pdsplit.datasets.loans(rows).drop(columns=["loan_id", "recovery_fee"]))


def _calls_on(loans: pd.DataFrame) -> None:
    report, (x, y) = loans.split.report(), (loans.drop(columns="default"), loans["default"])
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        report.to_json(saved := f"{folder}/report.json")
        timed = {
            "report": lambda: loans.split.report().table,
            "iv": partial(loans.split.iv, "age"),
            "explain": lambda: str(loans.split.explain("age")),
            "tree": loans.split.tree,
            "rebin": partial(report.rebin, "age", 5),
            "within": partial(report.within, "home", "Rent"),
            "transform": partial(report.transform, loans),
            "stability": partial(report.stability, by="issued"),
            "importance": report.importance,
            "chart": lambda: report.chart().to_dict(),
            "to_html": lambda: (drawing._drawn.cache_clear(), report.to_html(f"{folder}/r.html")),
            "to_excel": partial(report.to_excel, f"{folder}/report.xlsx"),
            "to_json": partial(report.to_json, saved),
            "load": partial(pdsplit.load, saved),
            "to_sql": partial(report.to_sql, "loans", features=list(x.drop(columns="income"))),
            "FeatureScreener.fit": partial(FeatureScreener().fit, x, y),
            "WoEEncoder.fit_transform": partial(WoEEncoder().fit_transform, x, y),
        }
        compare(f"calls: {len(loans):,} loans, 15 features", timed, seconds=0.2)
