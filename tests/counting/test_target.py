import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets
from tests.helpers import assert_same_report, report_of


@pytest.mark.parametrize(
    ("y", "event"),
    [
        ([1, 1, 1, 0], 1),
        ([True, True, True, False], True),
        (["bad", "bad", "bad", "good"], "bad"),
        (["YES", "YES", "YES", "no"], "YES"),
        (["left", "left", "left", "No"], "left"),
        (["cat", "dog", "dog", "dog"], "cat"),
        (["b", "b", "a", "a"], "b"),
        ([1, 2, 2, 2], 1),
        (["J", "J", "J", "N"], "J"),
        (["J", "J", "J", "K"], "K"),
        (pd.Categorical([7, 7, 9, 7]), 9),
        (["1", "0", "1 ", "1"], 1),
    ],
)
def test_the_event(y, event):
    positive = report_of([1, 2, 3, 4], y).positive
    assert (positive, type(positive)) == (event, type(event))


def test_positive_is_matched_whole():
    y = ["paid", "unpaid", "paid", "paid"]
    assert report_of(list("aabb"), y, positive="paid")["x"].table["events"].tolist() == [1, 2]
    with pytest.raises(ValueError, match='"paid", "unpaid"'):
        report_of(list("aabb"), y, positive="pai")


def test_the_target_is_cleaned_like_text():
    report = report_of(list("aabbb"), ["Yes", "yes ", "NO", "", "NO"])
    assert (report.rows, report["x"].counts.columns.tolist()) == (4, ["NO", "Yes"])
    assert "y is missing in 1 row, left out." in report.notes


def test_many_classes():
    frame = pd.DataFrame({"x": list("aabbcc"), "species": ["setosa", "setosa", "b", "c", "b", "c"]})
    assert not {"iv", "lift", "ks", "auc"} & set(frame.split.report().table)
    with pytest.raises(ValueError, match=r'iv needs two classes, and "species" has 3.*positive='):
        frame.split.iv("x")
    counts = frame.split.report(positive="setosa")["x"].counts
    assert counts.to_dict("list") == {"not setosa": [0, 2, 2], "setosa": [2, 0, 0]}


def test_a_numeric_target(rng):
    x, y = rng.choice(list("ab"), 1000), rng.normal(size=1000)
    feature = report_of(x, y)["x"]
    assert feature.counts.sum().tolist() == pytest.approx([200] * 5, abs=20)
    assert feature.table["mean"].tolist() == pytest.approx([y[x == "a"].mean(), y[x == "b"].mean()])
    assert report_of(x, np.arange(1000) % 20)["x"].counts.shape == (2, 20)


def test_a_class_may_be_named_like_a_column_of_the_bin_table():
    table = report_of(list("aabb"), ["rows", "rate", "rows", "rows"])["x"].table
    assert table[["rows", "rows (2)", "rate"]].to_numpy().tolist() == [[2, 1, 0.5], [2, 2, 0]]


@pytest.mark.parametrize("form", [lambda y: y, lambda y: y.to_numpy(), list])
def test_a_target_passed_by_value(form):
    frame = datasets.buy_computer().set_axis([9, 7, 7, 3] * 3 + [1, 1])
    features = frame.drop(columns="buy_computer")
    assert_same_report(features.split.report(form(frame["buy_computer"])), frame.split.report())


def test_the_frames_own_column_is_not_scored_against_itself():
    frame = datasets.weather()
    assert frame.split.report(frame["play"]).table.index.tolist() == ["weather"]


def test_rows_without_a_target_need_no_weight():
    assert report_of(list("abab"), [0, 1, 1, None], weights=[1, 2, 3, None]).rows == 3


@pytest.mark.parametrize("stray", ["y", "NA", "Total"])
def test_a_stray_row_does_not_make_a_third_class(stray):
    frame = pd.DataFrame(
        {"x": list("ab") * 30 + ["a"], "y": ["paid", "late", "paid"] * 20 + [stray]}
    )
    report = frame.split.report("y")
    assert_same_report(report, frame[:-1].split.report("y"))
    assert f'y has "{stray}" in 1 row, left out as no class.' in report.notes


def test_other_spellings_of_yes_and_no():
    counts = report_of(list("aaabbb"), ["Yes", "Yes", "Y", "No", "No", "0"])["x"].counts
    assert counts.to_dict("list") == {"No": [0, 3], "Yes": [3, 0]}


def test_a_small_third_class_stays():
    report = report_of(np.arange(203) % 2, ["cat", "dog"] * 100 + ["eel"] * 3)
    assert (report.rows, report.positive) == (203, None)
    assert '"eel"' in report.notes[0]


def test_a_placeholder_in_a_numeric_target_is_left_out(rng):
    y = np.append(rng.normal(40, 5, 500), [-999] * 20)
    report = report_of(["a"] * 520, y)
    assert (report.rows, report["x"].table["mean"].item()) == (500, pytest.approx(y[:500].mean()))


def test_the_zeros_of_a_numeric_target_are_amounts(rng):
    x = rng.normal(size=2000)
    report = report_of(x, np.where(x > 0, rng.uniform(9000, 11_000, 2000), 0))
    assert report.rows == 2000
    assert report["x"].counts[0].sum() == (x <= 0).sum()


@pytest.mark.parametrize(
    ("no", "yes", "strays"),
    [
        (["<=50K", "<=50K."], [">50K", ">50K."], []),
        ([*"FFFFf"], [*"MMMMm"], []),
        (["nein", "n"], ["ja", "j"], []),
        (["No", "0.0"], ["Yes", "1.0"], []),
        ([0], [1], [-999] * 90),
        (["No"], ["Yes"], ["Yse"] * 2),
    ],
)
def test_two_classes_survive_slips(no, yes, strays):
    y = [*np.resize(no, 1400).tolist(), *np.resize(yes, 600).tolist(), *strays]
    counts = report_of(["a"] * len(y), y)["x"].counts
    assert counts.to_numpy().tolist() == [[1400, 600]]


@pytest.mark.parametrize(
    "y",
    [
        ["NA", "EU", "APAC"] * 100,
        ["A", "a", "B"] * 100,
        [0, 1, 99] * 100,
        [0, 1] * 1000 + [2, 2],
        ["yes", "no"] * 10_000 + ["maybe"] * 30,
    ],
)
def test_a_real_third_class_stays(y):
    assert report_of(["a"] * len(y), y)["x"].counts.shape == (1, 3)


def test_a_target_of_marks_and_blanks():
    with pytest.raises(ValueError, match=r"2 blanks.*fillna"):
        report_of([1, 2, 3, 4], ["x", None, "x", None])


def test_several_events_as_a_tuple():
    y = ["a", "b", "c", "c"] * 5
    assert report_of(np.arange(20), y, positive=("a", "b")).positive == ["a", "b"]


def test_numbers_that_may_be_codes_get_a_note():
    assert "only codes" in " ".join(report_of(np.arange(30) % 4, np.arange(30) % 3).notes)
