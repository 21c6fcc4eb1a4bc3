"""How each peer computes IV for every column of a pandas frame."""

import shutil
import subprocess
import tempfile

import fastbinning
import numpy as np
import pandas as pd
import polars as pl
import polars_ds

_PRAZNIK = """
given <- commandArgs(TRUE)
rows <- as.integer(given[2])
x <- as.data.frame(matrix(readBin(given[1], "double", file.size(given[1]) / 8), rows))
y <- factor(x[[1]])
x <- x[-1]
cat(min(replicate(5, system.time(praznik::miScores(x, y))[["elapsed"]])))
"""


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def with_fastbinning(frame: pd.DataFrame) -> object:
    """One fit per column."""
    y = frame["y"].to_numpy(np.int32)
    return [
        fastbinning.NumericalBinning(10, 0.05, 1.0).fit(x.to_numpy(float), y)
        if _is_number(x)
        else fastbinning.CategoricalBinning(10, 0.05, 1.0).fit(x.factorize()[0].astype(np.int32), y)
        for _, x in frame.drop(columns="y").items()
    ]


def with_polars_ds(frame: pl.DataFrame) -> object:
    """One query. The frame is converted beforehand, and its gaps, which abort this, are filled."""
    return frame.select(
        (
            polars_ds.info_value(name, "y", n_bins=10)
            if dtype.is_numeric()
            else polars_ds.info_value_discrete(name, "y")
        ).alias(name)
        for name, dtype in frame.drop("y").schema.items()
    )


def with_pandas(frame: pd.DataFrame) -> object:
    """`qcut` and `groupby`."""
    y, values = frame["y"], []
    for _, x in frame.drop(columns="y").items():
        bins = pd.qcut(x, 10, labels=False, duplicates="drop") if _is_number(x) else x
        groups = y.groupby(bins, dropna=False)
        events = groups.sum().to_numpy() + 0.5
        others = groups.size().to_numpy() - events + 1
        events, others = events / events.sum(), others / others.sum()
        values.append(((events - others) * np.log(events / others)).sum())
    return values


def without_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    """The features as the tools for numbers need them: text as codes, and 0 for a gap."""
    features = frame.drop(columns="y")
    codes = {
        name: features[name].factorize()[0] for name in features.select_dtypes(exclude="number")
    }
    return features.assign(**codes).fillna(0).astype(float)


def praznik_time(numbers: pd.DataFrame, y: pd.Series) -> str:
    """The best of five runs of R's `miScores`, timed in R once it has the data."""
    if not shutil.which("Rscript"):
        return "not run: there is no Rscript"
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([y.to_numpy(float), numbers.to_numpy().T]).tofile(file.name)
        command = ["Rscript", "-e", _PRAZNIK.strip().replace("\n", "; "), file.name, str(len(y))]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    return "not run: R lacks it" if run.returncode else f"{float(run.stdout) * 1000:>11,.1f} ms"
