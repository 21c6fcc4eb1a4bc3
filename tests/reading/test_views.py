"""A column is read in another way when that says clearly more."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import pdsplit
from tests.helpers import report_of, row_of, rows_of


def moments(rng, rows):
    return pd.Timestamp("2023") + pd.to_timedelta(rng.integers(0, 365 * 86400, rows), "s")


@pytest.mark.parametrize("count", [3000, 6000])  # on either side of what a histogram lists
def test_postcodes_stored_as_integers(count, rng):
    codes = rng.choice(np.arange(10_000, 99_999), count, replace=False)
    which = rng.integers(0, count, 20 * count)
    y = rng.random(20 * count) < rng.choice([0.1, 0.6], count)[which]
    report = report_of(codes[which], y)
    assert (report["x"].view, report.select()) == ("levels", ["x"])
    assert report.table.loc["x", "iv"] == pytest.approx(row_of(pd.Categorical(which), y)["iv"])
    assert report.rebin("x", [50_000])["x"].view == "ranges"


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("view", ["hour", "weekday", "month"])
def test_a_part_of_a_date(rng, view, as_text, tmp_path):
    x = moments(rng, 6000) + pd.to_timedelta(rng.integers(0, 20, 6000) * 365 * 86400, "s")
    risky = {"hour": x.hour < 5, "weekday": x.day_of_week > 4, "month": x.month == 7}[view]
    y = rng.random(6000) < np.where(risky, 0.4, 0.05)
    frame = pd.DataFrame({"x": x.astype(str) if as_text else x, "y": y})
    report = frame.split.report()
    assert (report["x"].view, report.select()) == (view, ["x"])
    assert view in report.table.loc["x", "reason"]
    parts = getattr(x, view.replace("weekday", "day_of_week"))
    assert report["x"].table["rows"].tolist() == parts.value_counts().sort_index().tolist()
    assert frame.split.iv("x") == pytest.approx(report.table.loc["x", "iv"])
    frame.to_parquet(tmp_path / "rows.parquet")
    pdsplit.report(str(tmp_path / "rows.parquet")).to_json(tmp_path / "saved.json")
    loaded = pdsplit.load(tmp_path / "saved.json")
    pd.testing.assert_frame_equal(loaded.transform(frame), report.transform(frame))


def test_births_go_by_weekday(read):
    report = read("r/Births78")[:151].split.report("births", features=["date"])
    assert (report["date"].view, report.select()) == ("weekday", ["date"])


@pytest.mark.parametrize("pair", [("3.1", "3.10"), ("AaBb", "aabb"), ("10:00 EST", "10:00 PST")])
def test_texts_that_cleaning_would_merge(rng, pair):
    x = rng.choice(pair, 1000)
    report = report_of(x, rng.random(1000) < np.where(x == pair[0], 0.6, 0.1))
    assert (report.select(), set(report["x"].table.index)) == (["x"], set(pair))


@pytest.mark.parametrize("kind", ["whole numbers", "dates"])
def test_more_views_do_not_flatter_noise(rng, kind):
    def column():
        return rng.integers(0, 60, 1500) if kind == "whole numbers" else moments(rng, 1500)

    frame = pd.DataFrame({name: column() for name in range(600)})
    assert (frame.split.report(rng.random(1500) < 0.3).table["p_value"] < 0.05).mean() <= 0.07


@pytest.mark.parametrize(
    ("table", "target", "amounts"),
    [
        ("bank_marketing", "y", ["age", "balance", "campaign", "duration"]),
        ("telco_churn", "Churn", ["tenure", "MonthlyCharges"]),
        ("titanic", "Survived", ["Age", "Fare"]),
        ("hmeq", "BAD", ["LOAN", "CLNO", "YOJ"]),
    ],
)
def test_amounts_stay_ranges(read, table, target, amounts):
    report = read(table, sep=None, engine="python").split.report(target, features=amounts)
    assert {report[name].view for name in amounts} == {"ranges"}


def test_a_view_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="needs dates"):
        report_of(np.arange(50), view={"x": "hour"})


def test_one_cell_does_not_change_how_others_are_read(rng):
    x = [f"{value:.3f}" for value in rng.uniform(10, 20, 3000)]
    assert 10 < report_of([*x, "100"])["x"].edges[3] < 20


def test_decimals_are_numbers():
    x = [Decimal("1.250"), Decimal("2.375"), Decimal(120)] * 9
    assert list(rows_of(x)) == ["1.25", "2.375", "120"]


@pytest.mark.parametrize(
    "levels",
    [
        [f"{year}-{(year + 1) % 100:02}" for year in range(2006, 2016)],
        ["< 1 year", "2 years", "10+ years"],
        ["<1", "5", ">20"],
        ["under 18", "18-24", "25-64", "65+"],
    ],
)
def test_bands_are_listed_in_order(levels):
    assert list(rows_of(levels[::-1] * 6)) == levels


def test_three_letters_are_three_classes():
    assert report_of(np.arange(300), ["T", "F", "N"] * 100)["x"].counts.shape[1] == 3


def test_full_width_letters_and_digits():
    assert rows_of(["ＡＢＣ", "ABC", "ABC", "def"]) == {"ABC": 3, "def": 1}  # noqa: RUF001
    assert rows_of(["１２", "12", "7"]) == {"7": 1, "12": 2}  # noqa: RUF001


def test_a_lone_surrogate(tmp_path):
    report = report_of(pd.Series(["caf\udce9", "tea", "tea"] * 20, dtype=object))
    assert sorted(report["x"].table["rows"]) == [20, 40]
    report.to_json(tmp_path / "report.json")
    report.to_html(tmp_path / "report.html")


def test_notes_do_not_depend_on_the_order_of_rows():
    x = [*map("{} kg".format, range(40)), *map("{} g".format, range(30)), "a", "b", "?"] * 2
    assert report_of(x).notes == report_of(x[::-1]).notes


def test_float32_has_the_labels_of_float64(rng):
    x = rng.integers(0, 500, 3000) / 10
    assert rows_of(x.astype("float32")) == rows_of(x)


def test_entropy_of_fitted_bins_uses_the_default_target():
    frame = pd.DataFrame({"x": np.arange(200), "y": np.arange(200) >= 100})
    assert frame.split.entropy("x", method="split") == pytest.approx(1)
