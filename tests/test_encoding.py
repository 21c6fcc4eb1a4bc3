import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets
from tests.helpers import ODD_NAMES, mixed_frame, odd_names_frame, report_of


@pytest.mark.parametrize("method", ["quantile", "optimal"])
@pytest.mark.parametrize("rows", [500, 20_000])
def test_transform_reproduces_the_bin_tables(method, rows):
    frame = mixed_frame(rows)
    report = frame.split.report(method=method, special={"small": [2]})
    labels, woe = report.transform(frame, to="bin"), report.transform(frame)
    assert labels.columns.tolist() == frame.columns.drop(["key", "y"]).tolist()
    for name in labels:
        table = report[name].table
        assert labels[name].value_counts()[table.index].tolist() == table["rows"].tolist()
        assert woe[name].tolist() == table["woe"][labels[name]].tolist()
    pd.testing.assert_frame_equal(report.transform(frame[7:8]), woe[7:8])


def test_the_index_is_kept_and_missing_has_its_woe():
    report = report_of([5] * 4 + [np.nan] * 4, [1, 0, 0, 0, 1, 1, 1, 0])
    woe = report.transform(pd.DataFrame({"x": [None, 5, 5, None]}, [9, 7, 7, 3]))["x"]
    assert woe.index.tolist() == [9, 7, 7, 3]
    assert woe.tolist() == pytest.approx(np.log([3, 1 / 3, 1 / 3, 3]))


def test_what_fitting_never_saw_gets_zero_and_one_warning():
    frame = pd.DataFrame({"x": ["abc", "b", None], "n": [1, 2, 3], "y": [1, 0, 0]})
    report = frame.split.report()
    with pytest.warns(UserWarning, match='WoE 0: 1 in "x", 2 in "n"') as caught:
        woe = report.transform(pd.DataFrame({"x": [" ABC", "z", None], "n": [None, None, 1]}))
    known = report["x"].table["woe"]
    assert woe["x"].tolist() == [known["abc"], 0, known["(missing)"]]
    assert woe["n"].tolist()[:2] == [0, 0]
    assert [each.filename for each in caught] == [__file__]


@pytest.fixture(scope="module")
def loans():
    return datasets.loans(2000).drop(columns="recovery_fee")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("age", lambda column: column.astype(str)),
        ("age", lambda column: column.astype("Float32")),
        ("issued", lambda column: column.dt.strftime("%d %b %Y")),
        ("issued", lambda column: column.dt.as_unit("s")),
        ("home", lambda column: column.astype("category")),
    ],
)
def test_another_type_that_can_be_read_changes_nothing(loans, name, change):
    report = loans.split.report()
    pd.testing.assert_frame_equal(
        report.transform(loans.assign(**{name: change(loans[name])})), report.transform(loans)
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("age", "old"),
        ("age", pd.Timestamp("2020")),
        ("issued", 5),
        ("home", 1.5),
        ("age", [[1]] * 2000),
        ("age", None),
    ],
)
def test_a_column_that_is_absent_or_changed_is_named(loans, name, cells):
    changed = loans.drop(columns=name) if cells is None else loans.assign(**{name: cells})
    with pytest.raises(ValueError, match=f'"{name}"'):
        loans.split.report().transform(changed)


def test_unfit_features_and_suspects_are_left_out():
    loans = datasets.loans(2000)
    report, named = loans.split.report(), ["recovery_fee", "loan_id", "age"]
    with pytest.warns(UserWarning, match="recovery_fee|loan_id"):
        assert list(report.transform(loans, features=named)) == ["age"]
    with pytest.warns(UserWarning, match="loan_id"):
        assert list(report.transform(loans, features=named, suspects=True)) == [
            "recovery_fee",
            "age",
        ]


def test_many_classes_have_bins_but_no_woe(loans):
    report = loans.split.report("region", features=["home"])
    assert report.transform(loans, to="bin")["home"].nunique() == 3
    with pytest.raises(ValueError, match="positive="):
        report.transform(loans)


def test_any_name_will_do():
    assert list(odd_names_frame().split.report().transform(odd_names_frame())) == ODD_NAMES


def test_flags_may_come_back_as_numbers():
    report = report_of([True, True, False, False, False], [1, 1, 0, 0, 1])
    assert report.transform(pd.DataFrame({"x": [1, 0]}), "bin")["x"].tolist() == ["True", "False"]
