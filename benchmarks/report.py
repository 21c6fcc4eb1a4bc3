"""The whole report, beside peers that compute IV alone."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl

import pdsplit
from benchmarks import frames, peers
from benchmarks.timing import best_times, compare, peak_bytes


def _table(frame: pd.DataFrame, **options: object) -> pd.DataFrame:
    return pdsplit.report(frame, "y", **options).table


def _beside_peers(title: str, frame: pd.DataFrame) -> None:
    calls = {
        "pdsplit": lambda: frame.split.report("y").table,
        "fastbinning": partial(peers.with_fastbinning, frame),
        "polars-ds": partial(peers.with_polars_ds, pl.from_pandas(frame)),
        "pandas": partial(peers.with_pandas, frame),
    }
    compare(f"{title}: {len(frame):,} rows, {frame.shape[1] - 1:,} features", calls)
    size = frame.memory_usage(deep=True).sum()
    extra = peak_bytes(calls["pdsplit"])
    print(f"  extra memory {extra / 1e6:,.1f} MB, {extra / size:.0%} of the frame")


def tall() -> None:
    """Many rows."""
    _beside_peers("tall", frames.frame(1_000_000, 40, 10))


def wide() -> None:
    """Many columns."""
    _beside_peers("wide", frames.frame(2000, 2000))


def small() -> None:
    """All call overhead."""
    _beside_peers("small", frames.frame(1000, 16, 4))


def kinds() -> None:
    """Ten columns of one kind, relative to normal floats."""
    rng, rows = np.random.default_rng(1), 1_000_000
    y = (rng.random(rows) < 0.2).astype(int)
    print(f"kinds: {rows:,} rows, 10 features")
    plain = None
    for kind, make in frames.COLUMN_KINDS.items():
        frame = pd.DataFrame({place: make(rng, rows) for place in range(10)}).assign(y=y)
        taken = best_times({kind: partial(_table, frame)}, 0.7)[kind]
        plain = plain or taken
        print(f"  {kind:<34}{taken * 1000:>11,.1f} ms  {taken / plain:>6.1f}x")
