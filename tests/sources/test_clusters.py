"""A real Dask cluster of two worker processes, and real local Spark, both on loopback."""

import os
from functools import partial

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import pdsplit
from tests.helpers import assert_same_report
from tests.sources.parts import OPTIONS, assert_same


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("options", OPTIONS[:3])
def test_dask_gives_the_report_of_pandas(client, folder, frame, options):
    assert_same(
        pdsplit.report(dd.read_parquet(folder), **options), pdsplit.report(frame, **options)
    )


def test_dask_counts_on_the_workers(client, frame, monkeypatch):
    expected = frame.split.report("y", features=["gaps", "text"])
    monkeypatch.delattr("pdsplit.counting.design.Design.rows")  # here, but not in the workers
    assert_same_report(
        pdsplit.report(dd.from_pandas(frame, 3), "y", features=["gaps", "text"]), expected
    )


def test_a_worker_stopped_midway_changes_nothing(client, frame, tmp_path):
    data = frame[["normal", "text", "typed", "y"]]

    def part(number):
        with (tmp_path / "reads").open("a") as reads:
            print(number, file=reads)
        # The target takes two passes of twelve parts, so this is in the features' first.
        if (
            len((tmp_path / "reads").read_text().split()) > 30
            and not (tmp_path / "stopped").exists()
        ):
            (tmp_path / "stopped").touch()
            os._exit(1)
        return data[number * 1000 : (number + 1) * 1000]

    report = pdsplit.report(dd.from_map(part, range(12), meta=data[:0]), "y")
    assert (tmp_path / "stopped").exists()
    assert_same_report(report, data.split.report("y"))


@pytest.mark.parametrize("options", OPTIONS[:2])
def test_spark_gives_the_report_of_pandas(spark, folder, frame, options):
    source = spark.read.parquet(str(folder)).drop("grade").repartition(3)  # Spark has no categories
    assert_same_report(
        pdsplit.report(source, **options), pdsplit.report(frame.drop(columns="grade"), **options)
    )


def test_the_other_calls_on_spark(spark, folder, frame):
    source = spark.read.parquet(str(folder))
    report, expected = map(
        partial(pdsplit.report, target="flag", features=["gaps", "text", "small"]), (source, frame)
    )
    pd.testing.assert_frame_equal(report.interactions(), expected.interactions())
    assert report.importance().shape == (3, 3)
    source.createOrReplaceTempView("parts")
    in_sql = spark.sql(report.to_sql("parts", "spark")).toArrow().to_pandas()
    assert in_sql.sum().tolist() == pytest.approx(expected.transform(frame).sum().tolist())
    with pytest.raises(ValueError, match="negative"):
        pdsplit.report(source, "flag", features=["text"], weights="normal")


@pytest.mark.parametrize(("zone", "hour"), [("GMT+08:00", "08:00"), ("PST", "16:00")])
def test_spark_zones_that_python_lacks(spark, zone, hour):
    rows = spark.sql("SELECT TIMESTAMP_SECONDS(id * 86400) AS x, id < 30 AS y FROM RANGE(90)")
    before = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", zone)
    try:
        assert pdsplit.report(rows, "y", view="hour")["x"].table["rows"].to_dict() == {hour: 90}
    finally:
        spark.conf.set("spark.sql.session.timeZone", before)
