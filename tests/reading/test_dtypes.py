import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pdsplit.counting import values as value_counts
from tests.helpers import assert_same_report, mixed_frame, report_of, row_of, rows_of, rows_under


def arrow(values, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array(values, kind, from_pandas=False))


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_every_backend_gives_the_same_report(backend):
    frame = mixed_frame(600).drop(columns="endless")
    assert_same_report(
        frame.convert_dtypes(dtype_backend=backend).split.report(), frame.split.report()
    )


@pytest.mark.parametrize(
    "x",
    [
        arrow([0.0, -0.0, 1.0, np.nan, None]),
        arrow([Decimal(0), Decimal(0), Decimal(1), None, None]),
        pd.array([0, 0, 1, None, None], "UInt8"),
        pd.arrays.SparseArray([0, 0, 1, np.nan, np.nan]),
        np.array([0, 0, 1, np.nan, np.nan], "float16"),
        np.array([0, "0", 1.0, None, pd.NA], object),
        pd.arrays.ArrowExtensionArray(
            pa.DictionaryArray.from_arrays([0, 0, 2, None, None], ["0", "unused", "1"])
        ),
    ],
)
def test_zeros_and_nulls_in_any_dtype(x):
    assert rows_of(x) == {"0": 2, "1": 1, "(missing)": 2}


def test_narrow_category_codes_do_not_wrap():
    x = pd.Categorical(np.arange(12_700) % 127)
    assert set(rows_of(x, np.arange(12_700) % 19).values()) == {100}


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "int64[pyarrow]", "str"])
def test_huge_integers_keep_their_digits(dtype):
    x = pd.Series([2**60 + 1, 2**60 + 2, 2**60 + 2, 2**60 + 3]).astype(dtype)
    assert rows_of(x) == {str(2**60 + 1): 1, str(2**60 + 2): 2, str(2**60 + 3): 1}


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin", dt.timezone(dt.timedelta(hours=5.5))])
def test_dates_in_any_unit_and_zone(unit, zone):
    moments = pd.date_range("2024-01-01", periods=3000, freq="5h", tz=zone)
    x = pd.Series([*moments, pd.NaT]).dt.as_unit(unit)
    sizes = rows_of(x, view="ranges")
    assert sizes == {label: rows_under(label, x, str) for label in sizes}
    assert [len(label) for label in sizes][1:-2] == [len("[2024-03-01, 2024-05-01)")] * 8


@pytest.mark.parametrize(
    "convert",
    [lambda days: days.to_period("D"), lambda days: days.date, lambda days: arrow(days.date)],
)
def test_other_kinds_of_date(convert):
    days = pd.DatetimeIndex(["2024-01-05", "2024-03-01", "2024-03-01", "1850-07-09"])
    assert rows_of(convert(days)) == {"1850-07-09": 1, "2024-01-05": 1, "2024-03-01": 2}


def test_durations():
    x = pd.to_timedelta([1, 30, 60, 80, None], "h")
    sizes = rows_of(x, bins=["12h", pd.Timedelta(days=3)])
    assert sizes == {
        "(-inf, 12:00:00)": 1,
        "[12:00:00, 3 days)": 2,
        "[3 days, inf)": 1,
        "(missing)": 1,
    }
    assert row_of(pd.to_timedelta([100, 200, 300, 300], "ns"))["bins"] == 3


@pytest.mark.parametrize(
    "x",
    [
        [[1], [2], [3], [4]],
        ["a", {"b": 1}, None, "c"],
        [1j, 2j, 3j, 4j],
        arrow([[1], [2], [], None]),
        [np.ones(2)] * 4,
    ],
)
def test_one_odd_column_does_not_abort_the_report(x):
    frame = pd.DataFrame({"x": x, "fine": [1, 1, 2, 2], "y": [0, 0, 1, 1]})
    table = frame.split.report().table
    assert (table.loc["x", "verdict"], table.loc["fine", "info_gain"]) == ("unusable", 1)
    assert np.isnan(table.loc["x", "info_gain"])


def test_past_the_limit_of_levels(monkeypatch, rng):
    monkeypatch.setattr(value_counts, "MOST_LEVELS", 1000)
    amounts = rng.random(6000).round(6)
    frame = pd.DataFrame({"key": [f"k{row}" for row in range(6000)], "typed": amounts.astype(str)})
    frame["many"] = [f"k{row % 2000}" for row in range(6000)]
    report = frame.split.report(amounts > 0.5)
    assert report.table["verdict"].to_dict() == {
        "typed": "suspect",
        "key": "identifier",
        "many": "unusable",
    }
    assert report["typed"].edges == report_of(amounts)["x"].edges
