import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdsplit.reading.rounding import shortest_decimals
from tests.helpers import mixed_frame, report_of, row_of, rows_of, rows_under


def test_few_values_get_a_bin_each():
    x, y = [3] * 6 + [8] * 7, [0] * 6 + [1] * 7
    assert rows_of(x, y) == {"3": 6, "8": 7}
    assert row_of(x, y)["info_gain"] == pytest.approx(0.9957, abs=5e-5)


def test_a_value_that_fills_a_bin_has_its_own():
    x, y = [0] * 90 + list(range(11, 21)), [0] * 90 + [1] * 10
    assert rows_of(x, y)["0"] == 90
    assert row_of(x, y)["info_gain"] == pytest.approx(0.4690, abs=5e-5)


@pytest.mark.parametrize("rows", [1000, 50_000])
def test_the_other_rows_share_the_remaining_bins(rows, rng):
    sizes = rows_of(np.concatenate([np.full(rows, 0.37), rng.normal(size=rows)]))
    assert (sizes.pop("0.37"), len(sizes)) == (rows, 9)
    assert max(sizes.values()) < 0.14 * rows


@pytest.mark.parametrize(("rows", "bins"), [(11, 2), (100, 5), (199, 9), (200, 10)])
def test_small_data_gets_fewer_bins(rows, bins, rng):
    assert row_of(rng.random(rows))["bins"] == bins


@pytest.mark.parametrize("rows", [3000, 40_000])
@pytest.mark.parametrize("name", ["normal", "heavy", "offset", "single", "endless", "when"])
def test_an_edge_is_within_a_twentieth_of_a_bin_of_its_quantile(name, rows):
    below = np.cumsum(list(rows_of(mixed_frame(rows)[name]).values()))
    assert below == pytest.approx(np.arange(1, 11) * rows / 10, abs=rows / 200 + 1)


def test_edges_are_round(rng):
    assert report_of(np.arange(1000) + rng.random(1000), bins=4)["x"].edges == [250, 500, 750]


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_rounded_edge_stays_between_its_neighbours(pair):
    low, high = pair
    assert low < shortest_decimals(*np.array([[low], [high], [low / 2 + high / 2]])) <= high


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float32", "float32[pyarrow]"])
@pytest.mark.parametrize("bins", [[0.3, 0.7], None, 3])
def test_a_value_on_an_edge_is_where_its_label_says(dtype, bins):
    x = pd.Series(np.repeat(np.arange(1, 11) * 0.1, 5)).astype(dtype)
    plain = pd.Series(x.to_numpy(dtype.lower().removesuffix("[pyarrow]")))
    sizes = rows_of(x, bins=bins)
    assert sizes == {label: rows_under(label, plain) for label in sizes}
    assert len(sizes) == (10 if bins is None else 3)


def test_equal_widths_match_numpy(rng):
    x = rng.exponential(size=2000)
    assert list(rows_of(x, method="width", bins=6).values()) == np.histogram(x, 6)[0].tolist()
    assert report_of(np.arange(101), method="width", bins=4)["x"].edges == [25, 50, 75]


def test_infinities_are_in_the_outer_bins():
    assert rows_of([-np.inf, 1, 2, 3, np.inf, np.inf], bins=[2]) == {"(-inf, 2)": 2, "[2, inf)": 4}
    assert rows_of([1, 1, np.inf, np.inf]) == {"1": 2, "inf": 2}


@pytest.mark.parametrize("rows", [500, 30_000])
@pytest.mark.parametrize("code", [-999, -1, 99_999, 1e30])
def test_a_placeholder_has_its_own_bin(code, rows, rng):
    report = report_of(np.append(rng.uniform(20, 900, rows), [code] * 6))
    assert report["x"].table["rows"].iloc[-1] == 6
    assert float(report["x"].table.index[-1]) == code
    assert "placeholder" in report.notes[0]


def test_a_long_tail_is_no_placeholder(rng):
    assert report_of(np.append(rng.uniform(0, 260, 500), [512] * 3)).notes == []


def test_special_values_stand_apart():
    sizes = rows_of([1, 2, 3, 4, 7, 7, None, 9], special=[7, 55], bins=[3])
    assert sizes == {"(-inf, 3)": 2, "[3, inf)": 3, "7": 2, "(missing)": 1}
    assert rows_of(["?", "a", "b", ""], special={"x": ["?"]}) == {
        "a": 1,
        "b": 1,
        "?": 1,
        "(missing)": 1,
    }


def test_level_groups():
    assert rows_of(list("abcdab"), bins=[["a", "c"], "b"]) == {"a | c": 3, "b": 2, "d": 1}
    assert rows_of([1.0, 2.0, 3.0, 3.0], bins=[[1, 3], [2]]) == {"1 | 3": 3, "2": 1}


@pytest.mark.parametrize("rows", [900, 30_000])
def test_keys_are_identifiers_and_amounts_are_not(rows, rng):
    frame = pd.DataFrame(
        {
            "row": np.arange(rows),
            "sampled": rng.choice(rows * 5, rows, replace=False).astype(float),
            "account_no": rng.integers(10**9, 10**10, rows),
            "snowflake": 2**61 + np.arange(rows),
            "price_index": rng.lognormal(14, 1, rows).round().astype(int),
            "dense": rng.integers(0, rows * 6, rows),
            "fare": rng.random(rows),
            "paid": rng.integers(10**9, 10**10, rows),
        }
    )
    verdicts = frame.split.report(rng.random(rows) < 0.5).table["verdict"]
    assert set(verdicts.index[verdicts == "identifier"]) == set(frame.columns[:4])


@pytest.mark.parametrize("codes", [[-999, -998], [-9, -8, -7], [-999, 9999]])
def test_placeholders_do_not_hide_each_other(codes, rng):
    sizes = rows_of(np.append(rng.integers(0, 60, 1000), codes * 10))
    assert [sizes[str(code)] for code in codes] == [10] * len(codes)


def test_a_float32_whose_decimal_is_above_it():
    x = np.array([1, 0, 2, 1, -34164992, -np.inf], "float32")
    sizes = rows_of(x, bins=4)
    assert sizes == {label: rows_under(label, pd.Series(x)) for label in sizes}


def test_an_edge_past_the_largest_float32():
    assert list(rows_of(np.array([0, 3e38, np.inf, np.inf], "float32"), bins=2).values()) == [2, 2]


@given(st.integers(-(10**6), 10**6), st.integers(1, 5000), st.integers(-25, 25))
def test_no_edge_in_the_gap_is_shorter(start, width, power):
    low, high = (float(f"{each}e{power}") for each in (start, start + width))
    (edge,) = shortest_decimals(*np.array([[low], [high], [low / 2 + high / 2]])).tolist()
    inside = np.arange(start + 1, start + width + 1)
    step = max(10**digits for digits in range(7) if (inside % 10**digits == 0).any())
    assert edge in [float(f"{each}e{power}") for each in inside[inside % step == 0]]
