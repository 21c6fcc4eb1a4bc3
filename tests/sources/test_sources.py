import datetime as dt

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import pdsplit
from pdsplit._utils import progress
from pdsplit.analyses import tree
from pdsplit.counting import values
from pdsplit.sources import arrow, parquet
from tests.helpers import assert_same_report
from tests.sources.parts import OPTIONS, assert_same


def in_duckdb(folder):
    connection = duckdb.connect()
    connection.sql("SET TimeZone = 'Asia/Kolkata'")
    grades = "CAST(grade AS ENUM('b', 'B', 'a')) AS grade"
    return connection.sql(f"SELECT * REPLACE ({grades}) FROM '{folder}/*.parquet'")


SOURCES = {
    "folder": lambda folder, whole: folder,
    "table": lambda folder, whole: whole,
    "dataset": lambda folder, whole: ds.dataset(folder),
    "polars": lambda folder, whole: pl.from_arrow(whole),
    "lazy": lambda folder, whole: pl.scan_parquet(folder),
    "duckdb": lambda folder, whole: in_duckdb(folder),
    "dask": lambda folder, whole: dd.from_pandas(whole.to_pandas(), npartitions=19),
}


@pytest.fixture(params=SOURCES)
def source(request, folder, whole, monkeypatch):
    monkeypatch.setattr(arrow, "BATCH_ROWS", 2500)
    return SOURCES[request.param](folder, whole)


@pytest.mark.parametrize("options", OPTIONS)
def test_the_report_is_that_of_pandas(source, frame, options):
    assert_same(pdsplit.report(source, **options), pdsplit.report(frame, **options))


def test_every_call_works(source, frame):
    features = ["normal", "gaps", "text", "typed", "when", "price"]
    report, expected = (pdsplit.report(each, "y", features=features) for each in (source, frame))
    assert_same_report(report.rebin("gaps", [0, 1]), expected.rebin("gaps", [0, 1]))
    assert_same_report(report.within("text", "blue"), expected.within("text", "blue"))
    for call in ("redundancy", "interactions", "importance"):
        pd.testing.assert_frame_equal(getattr(report, call)(), getattr(expected, call)())
    pd.testing.assert_frame_equal(report.stability(by="day"), expected.stability(by="day"))
    assert not expected.stability(source)["psi"].any()
    assert str(pdsplit.tree(source, "y", features=features)) == str(
        pdsplit.tree(frame, "y", features=features)
    )
    assert pdsplit.iv(source, "text", "y") == pytest.approx(frame.split.iv("text", "y"))
    assert "normal" in report.panel().ranking.picture.svg


def test_a_tree_says_when_it_samples(folder, monkeypatch):
    monkeypatch.setattr(tree, "SAMPLED_ROWS", 1000)
    root = pdsplit.tree(folder, "y", features=["normal"], depth=1)
    assert root.counts.sum() == pytest.approx(1000, abs=100)
    assert "seeded sample of about 1,000 of the 12,000 rows" in str(root)


def test_hive_partitions_and_a_saved_index(tmp_path):
    loans = pdsplit.datasets.loans(2000).set_index("loan_id")
    loans.to_parquet(tmp_path, partition_cols=["term", "default"])
    assert_same_report(
        pdsplit.report(tmp_path, "default"), pd.read_parquet(tmp_path).split.report("default")
    )


def test_parts_as_pandas_writes_them(tmp_path):
    parts = [
        pd.DataFrame({"n": [1, 2], "t": [None, None], "y": [0, 1]}),
        pd.DataFrame({"n": [1, 2], "t": [np.nan] * 2, "y": [0, 1]}),
        pd.DataFrame({"n": [2.5, None], "t": ["u", "v"], "y": [1, 1]}),
    ]
    for number, part in enumerate(parts):
        part.to_parquet(tmp_path / f"{number}.parquet")
    whole = pd.concat(part.astype({"t": object}) for part in parts)
    assert_same_report(pdsplit.report(tmp_path), whole.split.report())


def test_one_long_row_group_is_streamed(whole, frame, tmp_path, monkeypatch):
    pq.write_table(whole, tmp_path / "one.parquet")
    monkeypatch.setattr(arrow, "BATCH_ROWS", 2000)
    assert_same(pdsplit.report(str(tmp_path / "one.parquet"), "y"), frame.split.report("y"))


def test_odd_types_in_duckdb():
    query = "SELECT INTERVAL (i % 3) DAY AS wait, [i] AS list, NULL AS nothing, i % 2 AS y"
    query += " FROM range(60) t(i)"
    report = pdsplit.report(duckdb.connect().sql(query))
    assert report.table["verdict"][["list", "nothing"]].tolist() == ["unusable", "constant"]
    assert report["wait"].edges == [dt.timedelta(1), dt.timedelta(2)]


def test_only_the_columns_needed_are_read_in_few_passes(folder, monkeypatch):
    passes, read = [], parquet.ParquetSource._sum

    def spy(self, job, columns, meter):
        passes.append(columns)
        return read(self, job, columns, meter)

    monkeypatch.setattr(parquet.ParquetSource, "_sum", spy)
    pdsplit.report(folder, "flag", features=["gaps", "text"], unit=None, time=None)
    assert passes == [["flag"], ["flag", "gaps", "text"], ["flag", "gaps"]]
    passes.clear()
    pdsplit.report(folder, "flag", features=["gaps", "text"])
    assert len(passes) == 3  # the search for units and time takes no pass of its own


def test_progress_names_the_pass_and_counts_batches(folder):
    heard = []
    token = progress.listener.set(lambda *step: heard.append(step))
    pdsplit.report(folder, "flag", features=["gaps"])
    progress.listener.reset(token)
    assert heard[-1] == ("Pass 2, 1 column", 5, 5)


def test_an_id_is_recognised_from_a_bounded_sample(folder, monkeypatch):
    monkeypatch.setattr(values, "MOST_LEVELS", 2000)
    monkeypatch.setattr(values, "_SAMPLED_LEVELS", 1000)
    row = pdsplit.report(folder, "y", features=["name"]).table.loc["name"]
    assert (row["verdict"], row["bins"]) == ("identifier", 0)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"x": ["a", "b"], "y": [0, 1]}, 'schemas disagree: "x" is (large_)?string in .*1.parquet'),
        ({"z": [1, 2], "y": [0, 1]}, "schemas disagree.*1.parquet"),
        (None, "1.parquet could not be read"),
    ],
)
def test_a_bad_part_is_named(second, message, tmp_path):
    pq.write_table(pa.table({"x": [1, 2], "y": [0, 1]}), tmp_path / "0.parquet")
    (tmp_path / "1.parquet").write_bytes((tmp_path / "0.parquet").read_bytes()[:-20])
    if second:
        pq.write_table(pa.table(second), tmp_path / "1.parquet")
    with pytest.raises(ValueError, match=message):
        pdsplit.report(tmp_path, "y")
    with pytest.raises(ValueError, match=r"schemas disagree|could not be read"):
        pdsplit.report(ds.dataset(tmp_path), "y")


def test_damage_inside_a_file(tmp_path, rng):
    path = tmp_path / "data.parquet"
    pq.write_table(
        pa.table({"x": rng.random(5000), "y": rng.random(5000) < 0.5}),
        path,
        write_page_checksum=True,
    )
    content = path.read_bytes()
    path.write_bytes(content[:2000] + bytes(100) + content[2100:])
    with pytest.raises(ValueError, match=r"data\.parquet could not be read"):
        pdsplit.report(path, "y")


def test_dask_parts_that_disagree():
    parts = [pd.DataFrame({"x": x, "y": [0, 1]}) for x in ([1, 2], ["a", "b"])]
    with pytest.raises(ValueError, match='schemas disagree: "x"'):
        pdsplit.report(
            dd.from_map(
                lambda number: parts[number], [0, 1], meta=parts[0][:0], enforce_metadata=False
            ),
            "y",
        )


def test_a_stream_that_can_be_read_once(whole):
    with pytest.raises(TypeError, match="read only once"):
        pdsplit.report(whole.to_reader(), "y")
    with pytest.raises(ValueError, match=r"read only once|no rows"):
        pdsplit.report(duckdb.connect().from_arrow(whole.select(["gaps", "y"]).to_reader()), "y")


def test_a_file_that_has_changed(tmp_path):
    pdsplit.datasets.weather().to_parquet(tmp_path / "days.parquet")
    report = pdsplit.report(tmp_path / "days.parquet")
    pdsplit.datasets.weather()[:50].to_parquet(tmp_path / "days.parquet")
    with pytest.raises(ValueError, match="has changed"):
        report.rebin("weather")


def test_a_csv_path_is_shown_the_way(tmp_path):
    with pytest.raises(ValueError, match=r"duckdb\.read_csv\('loans\.csv'\)"):
        pdsplit.report("loans.csv", "y")
    pdsplit.datasets.weather().to_csv(path := tmp_path / "days.csv", index=False)
    for source in (duckdb.connect().read_csv(str(path)), ds.dataset(path, format="csv")):
        assert pdsplit.info_gain(source, "weather") == pytest.approx(0.3249, abs=5e-5)


@pytest.mark.parametrize("to", ["woe", "bin"])
@pytest.mark.parametrize(
    "kind",
    [
        lambda table: table,
        lambda table: table.to_batches()[0],
        pl.from_arrow,
        lambda table: pl.from_arrow(table).lazy(),
    ],
)
def test_transform_returns_the_callers_kind(kind, to, whole, frame):
    report, data = frame.split.report("y"), kind(whole.combine_chunks())
    found = report.transform(data, to)
    assert type(found) is type(data)
    found = (found.collect() if isinstance(found, pl.LazyFrame) else found).to_pandas()
    assert np.array_equal(found, report.transform(frame, to))


def test_transform_sends_an_engine_to_sql(folder, frame):
    with pytest.raises(TypeError, match="to_sql"):
        frame.split.report("y").transform(in_duckdb(folder))


def test_pandas_own_types_in_arrow(tmp_path):
    k = np.arange(90) % 3
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2020-01", periods=3, freq="M")[k],
            "span": pd.interval_range(0, 3)[k],
            "y": k > 0,
        }
    )
    frame.to_parquet(tmp_path / "own.parquet")
    assert_same_report(pdsplit.report(tmp_path), frame.split.report())
    frame.insert(0, "cut", pd.cut(k, 2))
    assert_same_report(pdsplit.report(pa.table(frame)), frame.split.report())


def test_odd_types_in_polars_and_arrow():
    k = np.arange(90) % 3
    frame = pl.DataFrame(
        {
            "wide": pl.Series(k).cast(pl.Int128),
            "object": pl.Series(list(k), dtype=pl.Object),
            "y": k > 0,
        }
    )
    assert pdsplit.report(frame).table["bins"].to_dict() == {"wide": 3, "object": 0}
    uuids = pa.array([bytes([each] * 16) for each in k], pa.uuid())
    assert pdsplit.report(pa.table({"uuid": uuids, "y": k > 0})).table.loc["uuid", "bins"] == 3


@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_an_endless_date(kind):
    days = f"CASE WHEN i < 9 THEN 'infinity' ELSE DATE '2020-01-01' + i::INT END::{kind}"
    report = pdsplit.report(
        duckdb.connect().sql(f"SELECT {days} AS x, i % 2 AS y FROM range(99) t(i)")
    )
    assert report["x"].table.loc["9999-12-31", "rows"] == 9


def test_a_query_that_samples_is_refused():
    connection = duckdb.connect()
    connection.register("loans", pdsplit.datasets.loans(5000)[["age", "home", "default"]])
    # Two samples can have as many events by chance, but not every one of so many passes.
    with pytest.raises(ValueError, match="random sample"):
        [pdsplit.report(connection.sql("FROM loans USING SAMPLE 2000")) for _ in range(5)]
