"""Data that is not in pandas. The Parquet benchmark needs 8 GB in the temporary folder."""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import pdsplit
from benchmarks import frames
from benchmarks.timing import compare


def with_pdsplit(folder: str) -> object:
    """The whole report."""
    return pdsplit.report(folder, "y").table


def with_duckdb(folder: str) -> object:
    """Approximate deciles in one query, then every column's counts by class in another."""
    import duckdb

    table = duckdb.connect().read_parquet(f"{folder}/*.parquet")
    numbers = [name for name in table.columns if name.startswith("n")]
    levels = np.linspace(0.1, 0.9, 9).round(1).tolist()
    edges = table.aggregate(", ".join(f"approx_quantile({name}, {levels})" for name in numbers))
    counts = [
        f"histogram({name}, {deciles}::DOUBLE[])"
        for name, deciles in zip(numbers, edges.fetchall()[0], strict=True)
    ]
    counts += [f"histogram({name})" for name in table.columns if name.startswith("t")]
    return table.aggregate(", ".join(counts), "y").fetchall()


def _alone(call: str, folder: Path, runs: int = 2) -> tuple[float, float]:
    """The best seconds and the highest peak memory in MB, each run in a new process."""
    command = [sys.executable, "-m", "benchmarks.sources", call, str(folder)]
    found = np.array([json.loads(subprocess.check_output(command)) for _ in range(runs)])
    return found[:, 0].min(), found[:, 1].max()


def parquet() -> None:
    """Fifty features in files of a million rows, at two sizes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, written = Path(scratch), 0
        for millions in (2, 20):
            for seed in range(written, millions):
                part = frames.frame(1_000_000, 40, 10, seed)
                part.to_parquet(folder / f"{seed:02d}.parquet")
            written = millions
            ours, memory = _alone("with_pdsplit", folder)
            theirs, _ = _alone("with_duckdb", folder)
            print(f"parquet: {millions},000,000 rows, 50 features")
            print(f"  pdsplit {ours:.1f} s in {memory:,.0f} MB")
            print(f"  DuckDB SQL {theirs:.1f} s, {theirs / ours:.1f}x")


def identifier() -> None:
    """A hundred million IDs, as integers and as text."""
    for kind in (pa.int64(), pa.string()):
        with tempfile.TemporaryDirectory() as scratch:
            for part in range(100):
                keys = np.arange(part, 100_000_000, 100)
                table = pa.table({"key": pa.array(keys).cast(kind), "y": keys % 7 == 0})
                if kind == pa.string():
                    table = table.set_column(0, "key", pa.compute.utf8_lpad(table["key"], 10, "K"))
                pq.write_table(table, Path(scratch) / f"{part:03d}.parquet")
            seconds, memory = _alone("identify", Path(scratch), runs=1)
            print(f"identifier: 100,000,000 of {kind}, {seconds:.0f} s in {memory:,.0f} MB")


def identify(folder: str) -> None:
    """The report, which must recognise the key."""
    assert with_pdsplit(folder).loc["key", "verdict"] == "identifier"


def engines() -> None:
    """The tall frame, through each local source."""
    import dask.dataframe as dd
    import duckdb
    import polars as pl
    import pyarrow.dataset as ds

    from tests.sources.parts import local_spark

    frame = frames.frame(1_000_000, 40, 10)
    with tempfile.TemporaryDirectory() as scratch, local_spark(scratch) as spark:
        frame.to_parquet(path := f"{scratch}/tall.parquet", row_group_size=250_000)
        sources = {
            "pandas": frame,
            "Arrow table": pa.table(frame),
            "Polars frame": pl.from_pandas(frame),
            "Dask frame, in memory": dd.from_pandas(frame, 4),
            "Parquet path": path,
            "Arrow dataset on Parquet": ds.dataset(path),
            "Polars scan of Parquet": pl.scan_parquet(path),
            "DuckDB on Parquet": duckdb.connect().read_parquet(path),
            "Spark on Parquet": spark.read.parquet(path),
        }
        calls = {name: partial(with_pdsplit, each) for name, each in sources.items()}
        compare("engines: 1,000,000 rows, 50 features", calls)


if __name__ == "__main__":
    import pyarrow.dataset  # imports are not timed

    began = time.perf_counter()
    globals()[sys.argv[1]](sys.argv[2])
    seconds = time.perf_counter() - began
    # Unlike getrusage, this is not inherited from the process that started us.
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line
    )
    print(json.dumps([seconds, int(peak.split()[1]) / 1000]))
