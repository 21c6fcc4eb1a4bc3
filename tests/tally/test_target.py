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
