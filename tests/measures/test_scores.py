"""Expected values are from Han and Kamber, a hand calculation, or SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

import pdsplit
from pdsplit import datasets
from tests.helpers import assert_same_report, report_of, row_of

TEXTBOOK = {
    "age": (0.2467, 0.1564, 0.3429, 0.1163, 1.5556, 2.0358),
    "student": (0.1518, 0.1518, 0.3673, 0.0918, 1.3333, 0.9704),
    "credit_rating": (0.0481, 0.0488, 0.4286, 0.0306, 1.1667, 0.2930),
    "income": (0.0292, 0.0188, 0.4405, 0.0187, 1.1667, 0.1773),
}
COLUMNS = ["info_gain", "gain_ratio", "gini_split", "gini_gain", "lift", "iv"]


@pytest.mark.parametrize("feature", TEXTBOOK)
def test_buy_computer(feature):
    row = datasets.buy_computer().split.report().table.loc[feature, COLUMNS]
    assert row.tolist() == approx(TEXTBOOK[feature], abs=5e-5)


def test_weather():
    days = datasets.weather()
    row = days.split.report().table.loc["weather"]
    assert [days.split.entropy(), days.split.gini()] == approx([0.8813, 0.42], abs=5e-5)
    found = row[["info_gain", "split_info", "gain_ratio", "gini_split"]].tolist()
    assert found == approx([0.3249, 0.9341, 0.3478, 0.2352], abs=5e-5)
    four_rows = days.value_counts().reset_index()
    assert_same_report(four_rows.split.report(counts="count"), days.split.report())


@pytest.mark.parametrize(("events", "gini"), [(5, 0.50), (3, 0.42), (1, 0.18), (0, 0)])
def test_gini_of_two_classes(events, gini):
    assert pdsplit.gini(pd.DataFrame({"y": np.arange(10) < events})) == approx(gini)


def test_entropy_of_a_column():
    frame = pd.DataFrame({"x": list("aabccccddd")})
    assert frame.split.entropy("x") == approx(1.8464, abs=5e-5)
    assert datasets.buy_computer().split.entropy("age") == approx(1.5774, abs=5e-5)


def test_missing_values_have_a_woe():
    table = report_of([5] * 4 + [np.nan] * 4, [1, 0, 0, 0, 1, 1, 1, 0])["x"].table
    assert table.loc["(missing)", "woe"] == approx(np.log(3))


@pytest.mark.parametrize(("positive", "sign"), [(None, 1), (0, -1)])
def test_the_event_sets_the_sign_of_woe(positive, sign):
    frame = pd.DataFrame({"x": list("aaaabbbb"), "y": [1, 1, 1, 0, 1, 0, 0, 0]})
    assert frame.split.woe("x", positive=positive)["a"] == approx(sign * np.log(3))
    assert frame.split.iv("x", positive=positive) == approx(np.log(3))


def test_an_empty_cell_moves_no_other_bin():
    table = report_of([*"aaaabbbb", None], [1, 1, 1, 0, 1, 0, 0, 0, 0])["x"].table
    assert table["woe"].tolist() == approx([1.3218, -0.8755, -2.9957], abs=5e-5)
    assert table["empty_cell"].tolist() == [False, False, True]


def test_an_empty_cell_never_gives_the_wrong_sign():
    # One non-event in 5,000 is a smaller share than one event in 10.
    table = report_of(["rare"] + ["usual"] * 5009, [0] * 5000 + [1] * 10)["x"].table
    assert table.loc["rare", "woe"] == 0


@pytest.mark.parametrize("value", [3.5, np.nan, "same", None])
def test_a_constant_scores_exactly_nothing(value, rng):
    frame = pd.DataFrame({"x": value, "noise": rng.random(50_000), "y": np.arange(50_000) < 10})
    table = frame.split.report("y").table
    row = table.loc["x"]
    zeros = row[["signal", "info_gain", "gain_ratio", "gini_gain", "iv", "chi2"]].astype(float)
    assert not zeros.any()
    assert not np.signbit(zeros).any()
    assert (row["lift"], row["verdict"], table.index[-1]) == (1, "constant", "x")


def test_the_usual_measures_match_other_libraries(rng):
    x = rng.integers(0, 6, 800)
    y = rng.random(800) < np.array([0.1, 0.5, 0.2, 0.7, 0.3, 0.4])[x]
    row, cells = row_of(x, y), pd.crosstab(x, y)
    rate = pd.Series(y).groupby(x).transform("mean")
    assert row["info_gain"] == approx(metrics.mutual_info_score(x, y) / np.log(2))
    assert row["symmetric_uncertainty"] == approx(metrics.normalized_mutual_info_score(x, y))
    assert row["chi2"] == approx(stats.chi2_contingency(cells).statistic)
    assert row["cramers_v"] == approx(stats.contingency.association(cells))
    assert row["auc"] == approx(metrics.roc_auc_score(y, rate))
    assert row["ks"] == approx(stats.ks_2samp(rate[y], rate[~y]).statistic)
    first = report_of(x, y)["x"].table.iloc[0]
    interval = stats.binomtest(first["events"], first["rows"]).proportion_ci()
    assert (first["rate_low"], first["rate_high"]) == approx(interval)


def test_a_huge_table_is_scored_in_blocks_to_the_same_effect(rng, monkeypatch):
    x = rng.integers(0, 300, 5000)
    frame = pd.DataFrame({"x": x, "y": (x + rng.integers(0, 9, 5000)) % 12}).astype("category")
    whole = frame.split.report().table
    monkeypatch.setattr("pdsplit.measures.counts.HUGE", 500)
    pd.testing.assert_frame_equal(frame.split.report().table, whole)
