"""How each peer computes IV for every column of a pandas frame."""

import fastbinning
import numpy as np
import pandas as pd
import polars as pl
import polars_ds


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
    """One query. The frame is converted to Polars before the clock starts."""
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
