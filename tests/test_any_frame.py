"""Whatever the frame, a report comes back or a documented error does, with no stray warning."""

import datetime as dt
import re
import warnings

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import pdsplit
from tests.render.engines import Sql, assert_sql_equals_transform

DAYS = st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2250, 1, 1))
SPANS = st.timedeltas(dt.timedelta(-90_000), dt.timedelta(90_000))
ODD_TEXT = (
    "| |?|Yes|yes |no|1|1,5|$2|1e999|-0|007|2024-02-30|1 Jan 24|9:00:00|(missing)|2:30 pm|13/01/24"
    "|12%|1.200|$ -|True|2024-03-01T10:00+01:00"
)
TYPED = (
    st.sampled_from(ODD_TEXT.split("|"))
    | st.integers(0, 99).map("{} kg".format)
    | st.text("0129.,-/:% ", max_size=10)
)
CELLS = {
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "float16": st.floats(width=16),
    "int64": st.integers(-(2**63), 2**63 - 1),
    "uint64": st.integers(0, 2**64 - 1),
    "int8": st.integers(-3, 30),
    "Int64": st.none() | st.integers(-1000, 10**17),
    "Float64": st.none() | st.floats(-5, 5),
    "double[pyarrow]": st.none() | st.floats(),
    "boolean": st.none() | st.booleans(),
    "string": st.none() | TYPED | st.text(max_size=3) | st.floats().map(repr),
    "string[pyarrow]": st.none() | TYPED | DAYS.map(str),
    "category": st.none() | st.integers(0, 3) | TYPED,
    "datetime64[ns]": st.none() | DAYS,
    "datetime64[us, Europe/London]": st.none()
    | st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2100, 1, 1), timezones=st.just(dt.UTC)),
    "timedelta64[ns]": st.none() | SPANS,
    "object": st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | TYPED
    | st.dates()
    | SPANS
    | st.decimals(allow_nan=False)
    | st.binary(max_size=2)
    | st.lists(st.none(), max_size=1),
}
REFUSALS = "has one class|has no values|cannot be the target"


@st.composite
def frames(draw):
    """Columns that repeat a few drawn cells, so that ties, heavy values and strays all occur."""
    rows = draw(st.sampled_from([1, 2, 3, 7, 40, 250]))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    columns = {}
    for name in "aby":
        dtype = draw(st.sampled_from(list(CELLS)))
        cells = pd.Series(draw(st.lists(CELLS[dtype], min_size=1, max_size=30)), dtype=dtype)
        columns[name] = cells.take(rng.integers(0, len(cells), rows)).reset_index(drop=True)
    if draw(st.integers(0, 3)):
        columns["y"] = rng.integers(0, 2, rows)
    return pd.DataFrame(columns), draw(st.sampled_from([None, rng.lognormal(size=rows)]))


@settings(max_examples=250, suppress_health_check=list(HealthCheck))
@given(frames(), st.sampled_from(["quantile", "width", "split", "mdl", "optimal"]))
def test_any_frame(tmp_path_factory, drawn, method):
    frame, weights = drawn
    with warnings.catch_warnings(action="error"):
        try:
            report = frame.split.report("y", method=method, weights=weights)
        except ValueError as error:
            if re.search(REFUSALS, str(error)):
                return
            raise
        table = report.table
        counted = table[table["verdict"] != "unusable"]
        assert np.isfinite(counted.select_dtypes("number")).all(axis=None)
        assert counted[["signal", "p_value", "q_value"]].stack().between(0, 1).all()
        for name in counted.index:
            assert report[name].table["rows"].sum() == report.rows
            assert report[name].table.index.is_unique
            assert str(report[name].explain())
        assert np.isfinite(report.redundancy()).all(axis=None)
        assert report.interactions()["q_value"].between(0, 1).all()
        if weights is None:
            assert not report.stability(frame)["psi"].round(9).any()

    report.to_json(path := tmp_path_factory.getbasetemp() / "any.json")
    assert str(pdsplit.load(path)) == str(report)
    if report.rows == len(frame):
        for name, labels in pdsplit.load(path).transform(frame, "bin", suspects=True).items():
            sizes = report[name].table["rows"]
            assert labels.value_counts()[sizes.index].tolist() == sizes.tolist()


@pytest.mark.parametrize("extreme", [1e308, 5e-324, np.inf])
@pytest.mark.parametrize("method", ["quantile", "width", "optimal"])
def test_extreme_numbers_in_a_long_column(extreme, method, rng):
    x = np.append(rng.normal(size=30_000), [extreme, -extreme] * 3)
    frame = pd.DataFrame({"x": x, "tiny": x * 1e-300, "y": x + rng.normal(size=len(x)) > 0})
    report = frame.split.report("y", method=method)
    assert report["x"].table["rows"].sum() == report["tiny"].table["rows"].sum() == len(x)


STORABLE = ["float64", "float32", "int64", "int8", "Int64", "boolean", "string", "datetime64[ns]"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=60, suppress_health_check=list(HealthCheck), derandomize=True)
@given(st.data(), st.sampled_from(STORABLE), st.sampled_from(["quantile", "optimal"]))
def test_transform_a_loaded_report_and_sql_agree(tmp_path_factory, data, dtype, method):
    rng = np.random.default_rng(0)
    cells = pd.Series(data.draw(st.lists(CELLS[dtype], min_size=2, max_size=30)), dtype=dtype)
    frame = pd.DataFrame({"x": cells.array.take(rng.integers(0, len(cells), 120))})
    report = frame.assign(y=rng.random(120) < 0.4).split.report("y", method=method)
    assume(report.table.loc["x", "verdict"] not in ("identifier", "constant", "unusable"))
    report.to_json(path := tmp_path_factory.getbasetemp() / "agree.json")
    pd.testing.assert_frame_equal(
        pdsplit.load(path).transform(frame, suspects=True), report.transform(frame, suspects=True)
    )
    assume(getattr(report.result.features[0].binned.bins, "written", None) != "styled")
    with duckdb.connect() as connection:
        assert_sql_equals_transform(Sql("duckdb", connection), report, frame)
