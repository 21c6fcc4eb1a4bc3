"""Files and frames as other tools write them."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import pdsplit
from pdsplit.sklearn import FeatureScreener, WoEEncoder
from tests.helpers import assert_same_report


@pytest.fixture
def rows(rng):
    x = rng.normal(size=400)
    return pd.DataFrame({"x": x, "y": (x + rng.normal(size=400) > 0).astype(int)})


@pytest.mark.parametrize(
    ("log", "way_in"),
    [("_delta_log/0.json", "DeltaTable"), ("metadata/v1.metadata.json", "scan_iceberg")],
)
def test_a_table_format_names_its_way_in(rows, tmp_path, log, way_in):
    rows.to_parquet(tmp_path / "part.parquet")
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).write_text("{}")
    with pytest.raises(ValueError, match=way_in):
        pdsplit.report(str(tmp_path), "y")


def test_a_dataset_whose_files_lack_the_partition_column(rows, tmp_path):
    rows = rows.assign(part=["a", "b"] * 200)
    rows.to_parquet(tmp_path, partition_cols=["part"])
    dataset = ds.dataset(tmp_path, partitioning="hive")
    assert_same_report(pdsplit.report(dataset, "y"), rows.split.report("y"))


@pytest.mark.parametrize(
    ("saved", "asked"),
    [("run=7/a.parquet", None), ("t.csv.parquet", None), ("parts/a.parquet", "parts/*.parquet")],
)
def test_paths(rows, tmp_path, saved, asked):
    (tmp_path / saved).parent.mkdir(exist_ok=True)
    rows.to_parquet(tmp_path / saved)
    assert_same_report(pdsplit.report(str(tmp_path / (asked or saved))), rows.split.report())


@pytest.mark.parametrize("int96", [True, False])
def test_the_end_of_time(tmp_path, int96):
    def write(name, day, unit):
        table = pa.table({"x": pa.array([day] * 30, pa.timestamp(unit)), "y": np.arange(30) % 2})
        pq.write_table(table, tmp_path / name, use_deprecated_int96_timestamps=int96)

    write("a.parquet", dt.datetime(2024, 1, 1), "ns")
    write("b.parquet", dt.datetime(9999, 12, 31), "us")
    assert pdsplit.report(str(tmp_path))["x"].table.index.tolist() == ["2024-01-01", "9999-12-31"]


def test_polars_int128(rows):
    rows = rows.assign(x=(rows["x"] * 100).astype(int))
    wide = pl.from_pandas(rows).with_columns(pl.col("x").cast(pl.Int128))
    expected = rows.split.report().transform(rows)["x"].tolist()
    assert rows.split.report().transform(wide)["x"].to_list() == expected
    assert WoEEncoder().fit_transform(wide.select("x"), rows["y"]).shape == (400, 1)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_the_screener_gives_pandas_with_its_dtypes(rows, convert):
    features = convert(rows[["x"]].assign(word=np.where(rows["x"] > 0, "high", "low")))
    found = FeatureScreener().set_output(transform="pandas").fit_transform(features, rows["y"])
    assert pd.api.types.is_float_dtype(found["x"])
    assert list(found) == ["x", "word"]
