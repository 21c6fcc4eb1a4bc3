import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from pdsplit import datasets
from tests.helpers import report_of, row_of


def test_fourteen_rows_prove_nothing():
    report = datasets.buy_computer().split.report()
    assert report.table["verdict"].tolist() == ["unproven", "unproven", "noise", "noise"]
    assert "too few rows" in report.table.loc["age", "reason"]
    with pytest.warns(UserWarning, match="14 rows"):
        assert report.select() == []
    assert report.select(lift=1.5) == ["age"]
    assert sorted(report.select(iv=0.10)) == ["age", "credit_rating", "income", "student"]


def test_an_id_has_the_highest_gain_and_ranks_last():
    frame = datasets.buy_computer().assign(id=list("abcdefghijklmn"))
    table = frame.split.report("buy_computer").table
    assert table.loc["id", "info_gain"] == pytest.approx(0.9403, abs=5e-5)
    assert (table.index[-1], table.loc["id", "verdict"]) == ("id", "identifier")


def test_a_relabelled_target_is_suspect(rng):
    y = rng.integers(0, 3, 500)
    assert row_of(np.array(["low", "mid", "high"])[y], y)["verdict"] == "suspect"


@pytest.mark.parametrize("rows", [2000, 30_000])
@pytest.mark.parametrize("rate", [0.3, 0.02])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_the_target_plus_noise_is_suspect(rows, rate, missing, rng):
    y = rng.random(rows) < rate
    x = np.where(rng.random(rows) < missing, np.nan, y + rng.normal(0, 0.05, rows))
    assert row_of(x, y)["verdict"] == "suspect"


@pytest.mark.parametrize("rate", [0.02, 0.3, 0.5, 0.8])
@pytest.mark.parametrize("blank", [np.nan, 0.0, None])
def test_a_column_filled_in_only_for_events_is_suspect(rate, blank, rng):
    y = rng.random(5000) < rate
    filled = rng.choice(list("abcdefgh"), 5000) if blank is None else rng.gamma(2, 100, 5000)
    assert row_of(np.where(y & (rng.random(5000) < 0.6), filled, blank), y)["verdict"] == "suspect"


def test_a_rare_strong_flag_is_kept(rng):
    x = np.arange(10_000) < 100
    assert row_of(x, rng.random(10_000) < np.where(x, 0.9, 0.092))["verdict"] == "keep"


def test_honest_strong_features_are_not_suspect():
    verdicts = load_breast_cancer(as_frame=True).frame.split.report("target").table["verdict"]
    assert set(verdicts) <= {"keep", "weak", "unproven", "noise"}


def test_the_traps_in_the_synthetic_loans():
    report = datasets.loans().split.report("default")
    expected = {"recovery_fee": "suspect", "credit_score": "keep", "purpose": "weak"}
    expected |= {"postcode": "noise", "region": "noise", "loan_id": "identifier"}
    assert report.table["verdict"][list(expected)].to_dict() == expected
    with pytest.warns(UserWarning, match='leak: "recovery_fee"'):
        assert report.select(top=1) == ["credit_score"]
    assert report.select(top=1, suspects=True) == ["recovery_fee"]
    assert "loan_id" not in report.select(iv=0.1, suspects=True)
    pd.testing.assert_frame_equal(datasets.loans(50, seed=3), datasets.loans(50, seed=3))


@pytest.mark.parametrize("rows", [60, 150, 5000, 20_000])
def test_a_copy_is_suspect_though_its_bins_cannot_show_it(rows, rng):
    classes, amounts = rng.integers(0, 15, rows), rng.normal(size=rows)
    assert row_of(classes, classes)["verdict"] == "suspect"
    assert row_of([f"class {each}" for each in classes], classes)["verdict"] == "suspect"
    assert row_of(np.exp(amounts), amounts)["verdict"] == "suspect"


def test_a_leak_spread_over_many_small_levels(rng):
    y = rng.random(5000) < 0.1
    reasons = np.char.add("reason ", rng.integers(0, 200, 5000).astype(str))
    x = np.where(y & (rng.random(5000) < 0.6), reasons, "none")
    assert row_of(x, y)["verdict"] == "suspect"


def test_a_key_that_repeats_is_still_an_identifier():
    loans = datasets.loans(600).assign(customerID=np.arange(600) * 7)
    verdicts = pd.concat([loans, loans]).split.report("default").table["verdict"]
    assert set(verdicts.index[verdicts == "identifier"]) == {"loan_id", "customerID"}


def test_a_leak_shows_through_a_small_third_class(rng):
    y = rng.choice(["stayed", "left", "unknown"], 5000, p=[0.7, 0.26, 0.04])
    fee = np.where((y == "left") & (rng.random(5000) < 0.6), rng.gamma(2, 50, 5000), np.nan)
    assert row_of(fee, y)["verdict"] == "suspect"
    assert row_of(np.where(y == "left", "gone", "here"), y)["verdict"] == "suspect"


def test_a_leak_shows_however_its_gaps_are_spelled(rng):
    y = rng.random(3000) < 0.2
    reasons = np.char.add("reason ", rng.integers(0, 199, 3000).astype(str))
    x = np.where(y & (rng.random(3000) < 0.6), reasons, rng.choice(["-", "none", ""], 3000))
    assert row_of(x, y)["verdict"] == "suspect"


def test_bands_of_a_numeric_target_are_a_leak(rng):
    y = rng.lognormal(size=2000)
    assert row_of(pd.qcut(y, 4), y)["verdict"] == "suspect"
    assert row_of(pd.qcut(np.log(y) + rng.normal(0, 0.3, 2000), 4), y)["verdict"] == "keep"
    business = rng.random(2000) < 0.5
    assert row_of(business, rng.normal(400 + 1600 * business, 80))["verdict"] == "keep"


@pytest.mark.parametrize("options", [{"bins": [30]}, {"bins": 2}, {"method": "width", "bins": 3}])
def test_coarse_bins_do_not_hide_a_leak(options, rng):
    y = rng.random(5000) < 0.05
    days_late = np.where(y, rng.integers(90, 400, 5000), rng.integers(0, 90, 5000))
    assert row_of(days_late, y, **options)["verdict"] == "suspect"


def test_fitted_groups_passed_back_are_still_noise(rng):
    x = np.char.add("zone", rng.integers(0, 60, 2000).astype(str))
    fitted = report_of(x, rng.random(2000) < 0.2, method="optimal")
    again = fitted.rebin("x", fitted["x"].groups)
    assert again.table["p_value"].item() == fitted.table["p_value"].item() > 0.05


@pytest.mark.parametrize(
    ("name", "values", "is_key"),
    [
        ("customer_id", np.arange(3000) // 12, True),
        ("CUSTOMERID", np.arange(3000) * 7919 + 10**7, True),
        ("Order #", np.arange(3000) * 7919, True),
        ("disorder_id", np.arange(3000) // 12, False),
        ("order_number", np.arange(3000) // 12, False),
        ("store_id", np.arange(3000) // 12, False),
        ("platelet_number", np.arange(3000) * 7919 % 10**6, False),
        ("year", np.arange(1960, 2024), False),
        ("hours", np.arange(1, 13), False),
    ],
)
def test_what_a_name_says(name, values, is_key):
    table = pd.DataFrame({name: values}).split.report(np.arange(len(values)) % 2).table
    assert (table["verdict"].item() == "identifier") == is_key


def test_row_numbers_in_a_file_sorted_by_site_are_no_feature(rng):
    rates = np.tile([0.2, 0.6], 5).repeat(200)
    assert row_of(np.arange(2000), rng.random(2000) < rates)["verdict"] == "identifier"
    rising = np.linspace(0.2, 0.6, 2000)
    assert row_of(np.arange(2000), rng.random(2000) < rising)["verdict"] == "keep"


def test_names_that_seldom_repeat_are_not_kept(rng):
    model = np.append(np.arange(300), rng.integers(0, 300, 150))
    row = row_of(
        np.char.add("model ", model.astype(str)),
        rng.normal(size=300)[model] + rng.normal(0, 0.4, 450),
    )
    assert (row["verdict"], row["signal"]) == ("weak", 0)
    assert "too rare to use" in row["reason"]


def test_a_single_row_does_not_give_the_reason():
    x = np.repeat([12, 60, 72], [200, 2000, 1])
    y = np.concatenate([np.arange(200) < 30, np.arange(2000) < 600, [True]])
    assert row_of(x, y)["reason"].startswith("The event rate is 30% for 60 and 15% for 12")


def test_the_reason_names_the_class_that_differs_in_most_rows():
    cells = {("rear", "coupe"): 5, ("rear", "van"): 10, ("rear", "car"): 5}
    cells |= {("four", "van"): 90, ("four", "car"): 30, ("front", "van"): 5, ("front", "car"): 115}
    x, y = np.repeat(list(cells), list(cells.values()), axis=0).T
    assert '"coupe"' not in row_of(x, y)["reason"]


def test_the_reason_finds_the_extreme_means_among_many_levels(rng):
    shops = np.repeat([f"shop {each}" for each in range(300)], [3000] * 2 + [70] * 98 + [5] * 200)
    y = rng.normal(size=len(shops)) + 0.5 * (shops == "shop 0") + 3 * (shops == "shop 7")
    y -= 3 * (shops == "shop 9")
    assert re.search('"shop 7" and .* "shop 9"', row_of(shops, y)["reason"])


def test_the_reason_says_when_it_speaks_of_other_bins():
    row = row_of(np.arange(60) / 7, np.arange(60) % 2)
    assert (row["bins"], row["reason"][:19]) == (3, "In 10 bins it gains")
