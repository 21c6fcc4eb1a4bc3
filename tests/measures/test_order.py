"""Effects along ordered bins and classes."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from pdsplit.measures import significance
from pdsplit.measures.counts import Counts
from tests.helpers import report_of, row_of


def test_the_trend_part_is_the_cochran_armitage_test():
    # Three equal bins have the scores -1, 0, 1, for which chi-squared is n times r squared.
    cells = np.array([[[30.0, 10], [24, 16], [15, 25]]])
    x, y = np.indices((3, 2)).reshape(2, -1).repeat(cells.ravel().astype(int), axis=1)
    rows = Counts(cells)
    trend, curve, _ = significance._parts(rows, significance._whole(rows), np.array([3]), False)
    assert trend.statistic == approx(120 * stats.pearsonr(x, y).statistic ** 2)
    assert curve.statistic == approx(stats.chi2_contingency(cells[0]).statistic)


@pytest.mark.parametrize("binary", [False, True])
def test_a_steady_effect_is_found_nearly_as_often_as_by_spearman(binary, rng):
    risk = rng.normal(size=200)
    frame = pd.DataFrame(rng.normal(size=(200, 400)) + 0.24 * risk[:, None])
    y = risk > 0 if binary else risk
    theirs = np.mean([stats.spearmanr(x, y).pvalue < 0.05 for _, x in frame.items()])
    assert (frame.split.report(y).table["p_value"] < 0.05).mean() > 0.85 * theirs


@pytest.mark.parametrize("rows", [30, 200])
@pytest.mark.parametrize("target", ["normal", "count", "rating"])
def test_noise_against_an_ordered_target(rows, target, rng):
    y = {
        "normal": rng.normal(size=rows),
        "count": rng.poisson(1.5, rows),
        "rating": rng.integers(1, 6, rows),
    }[target]
    table = pd.DataFrame(rng.normal(size=(rows, 1000))).split.report(y).table
    assert (table["p_value"] < 0.05).mean() <= 0.07
    assert rows < 200 or target != "normal" or (table["verdict"] == "unproven").sum() < 100


@pytest.mark.parametrize("rows", [1500, 100_000])
@pytest.mark.parametrize("binary", [False, True])
def test_the_trend_column(rows, binary, rng):
    z = rng.normal(size=rows)
    y = z + rng.normal(size=rows)
    side = rng.choice([-1, 1], rows)
    frame = pd.DataFrame({
        "up": np.exp(z), "down": -z, "valley": side * (z + 5), "peak": side * (5 - z),
        "flat, then up": np.where(z > 0.5, z + 9, rng.random(rows)),
        "levels": np.where(z > 0, "high", "low"), "noise": rng.random(rows),
        "zigzag": rng.integers(0, 4, rows) * 2 + (z > 0),
    })  # fmt: skip
    trends = frame.split.report(y > 0 if binary else y).table["trend"].dropna().to_dict()
    assert trends == {**{name: name for name in frame.columns[:4]}, "flat, then up": "up"}


def test_counts_ratings_and_short_floats_have_means(rng):
    x = np.repeat(["a", "b"], 500)
    counts = rng.geometric(np.where(x == "a", 0.6, 0.4)).clip(max=15)
    grades = pd.Categorical.from_codes(counts.clip(max=3) - 1, ["low", "mid", "high"], ordered=True)
    for y, values in ((counts, counts), (grades, counts.clip(max=3))):
        report = report_of(x, y)
        assert report["x"].table["mean"].tolist() == approx(
            [values[:500].mean(), values[500:].mean()]
        )
        assert report.table.loc["x", "reason"].startswith("The mean is")
    assert report_of(x, counts)["x"].counts.sum().min() >= 10  # the tail is one class
    short = np.arange(16) + rng.random(16)
    row = row_of(short + rng.normal(0, 2.5, 16), short)
    assert (row["verdict"], row["trend"]) == ("keep", "up")


def test_a_large_effect_in_few_rows_is_kept(rng):
    x = np.arange(3000) < 12
    assert row_of(x, rng.normal(size=3000) + 3 * x)["verdict"] == "keep"
    assert row_of(x, np.where(x, "c", rng.choice(list("abc"), 3000)))["verdict"] == "keep"


def test_the_reason_names_a_change_of_spread(rng):
    x = rng.choice(["calm", "wild"], 2000)
    reason = row_of(x, rng.normal(size=2000) * np.where(x == "wild", 3, 1))["reason"]
    assert re.match(r'The target\'s spread differs.* for "wild" and .* for "calm"', reason)


@pytest.mark.parametrize("name", ["rank", "price", "cost", "Menge"])
def test_a_rank_is_judged_whatever_its_name(name, rng):
    ranks = rng.permutation(200) + 1
    frame = pd.DataFrame({name: ranks, "y": ranks + rng.normal(0, 40, 200)})
    assert frame.split.report("y").table["verdict"].item() == "keep"
    unrelated = frame.split.report(rng.random(200), features=name)
    assert unrelated.table["verdict"].item() == "identifier"


@pytest.mark.parametrize("classes", [2, 3, 200])
def test_a_row_number_in_a_sorted_file_is_not_selected(classes):
    row = row_of(np.arange(200), np.arange(200) * classes // 200)
    assert row["verdict"] in ("identifier", "suspect")


def test_a_fee_that_is_a_share_of_the_target_is_a_leak(rng):
    price = rng.lognormal(12, 0.4, 3000)
    assert row_of(0.05 * price * rng.normal(1, 0.03, 3000), price)["verdict"] == "suspect"


@pytest.mark.parametrize("no", ["control", "healthy", "Normal", "benign"])
def test_the_healthy_are_not_the_event(no):
    assert report_of([1, 2, 3, 4], [no, "PD", "PD", "PD"]).positive == "PD"


@pytest.mark.parametrize(
    ("name", "target", "feature", "verdicts"),
    [
        ("r/attitude", "rating", "complaints", ["keep"]),
        ("r/Mroz", "lfp", "inc", ["keep", "weak"]),
        ("r/DoctorVisits", "visits", "freepoor", ["keep", "weak"]),
        ("r/CreditCard", "card", "share", ["suspect"]),
        ("r/lawsch85", "salary", "rank", ["keep"]),
        ("r/respiratory", "outcome", "id", ["identifier"]),
        ("ames", "Sale_Price", "Pool_QC", ["keep"]),
    ],
)
def test_real_tables(name, target, feature, verdicts, read):
    assert read(name).split.report(target).table.loc[feature, "verdict"] in verdicts
