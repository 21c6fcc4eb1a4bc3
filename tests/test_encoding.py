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
        woe = report.transform(loans, features=named, suspects=True)
    assert list(woe) == ["recovery_fee", "age"]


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


@pytest.mark.parametrize("fitted_as", [None, "%Y-%m-%d", "%m/%d/%Y"])
@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%d.%m.%y", "%m/%d/%Y", "%d %b %Y"])
def test_later_dates_in_another_spelling(fitted_as, layout):
    days = pd.date_range("2023", periods=365)
    report = report_of(days.strftime(fitted_as) if fitted_as else days, days.month > 6)
    later = report.transform(pd.DataFrame({"x": days.strftime(layout)}), to="bin", suspects=True)
    clean = report.transform(pd.DataFrame({"x": days}), to="bin", suspects=True)
    pd.testing.assert_frame_equal(later, clean)


def test_a_later_date_that_could_go_both_ways():
    days, later = pd.date_range("2023", periods=365), pd.DataFrame({"x": ["01/12/2023"]})
    with pytest.raises(ValueError, match="order of day and month"):
        report_of(days).transform(later)
    report = report_of(days.strftime("%d/%m/%Y"), bins=["2023-06-01"])
    assert report.transform(later, to="bin")["x"].item() == "[2023-06-01, inf)"


def test_later_text_is_on_the_clock_of_the_fitted_zone():
    hours = pd.date_range("2023", periods=48, freq="h", tz="Asia/Tokyo")
    later = pd.DataFrame({"x": ["2023-01-01 23:00", "2023-01-01 23:00+00:00"]})
    labels = report_of(hours, bins=["2023-01-02"]).transform(later, to="bin")["x"]
    assert labels.tolist() == ["(-inf, 2023-01-02)", "[2023-01-02, inf)"]


@pytest.mark.parametrize(
    ("fitted", "later", "high"),
    [
        ([1.5, 4000.0], ["34,5", "34,125"], [False, False]),
        (["1,5", "4.000,50"], ["$4,500"], [True]),
        (["1,5", "4.000,50"], ["4,500"], [False]),
        (["1,5", "4.000,50"], ["4,500", "4,500.25", "1.5", "2.25"], [True, True, False, False]),
        (["$1,200", "$3,50", "$5.000,50"], ["$1,200"], [False]),
        (
            ["1,000", "2,000", "1,5 kg"],
            ["2,000", "1,5 kg", "2,5 kg", "3,5 kg"],
            [True, *[False] * 3],
        ),
        (["1,5", "4.000,50"], pd.Series([12.345, 250.0], dtype=object), [False, False]),
    ],
)
@pytest.mark.filterwarnings("ignore:Values that fitting never saw")
def test_later_numbers_in_another_spelling(fitted, later, high):
    labels = report_of(fitted * 2, bins=[1000]).transform(pd.DataFrame({"x": later}), to="bin")
    assert (labels["x"] == "[1000, inf)").tolist() == high


def test_percents_and_shares_are_not_mixed_up():
    shares = np.linspace(0.1, 0.6, 100).round(3)
    percents = [f"{share:.1%}" for share in shares]
    for fitted, later, cause in ((shares, percents, "percents"), (percents, shares, "shares")):
        with pytest.raises(ValueError, match=cause):
            report_of(fitted).transform(pd.DataFrame({"x": later}))
    report = report_of(percents)
    same = (report.transform(pd.DataFrame({"x": x})) for x in (percents, (100 * shares).round(1)))
    pd.testing.assert_frame_equal(*same)


def test_flags_with_gaps_after_fitting_on_ones_and_zeros():
    labels = report_of([0, 1, 1, None]).transform(pd.DataFrame({"x": [True, None]}), to="bin")
    assert labels["x"].tolist() == ["1", "(missing)"]


@pytest.mark.parametrize(
    ("fitted", "edge", "later"),
    [
        (["1,000", "25,000", "12.50", "13.75"], 1000, ["25,000", "3,5"]),
        (["02/11/2024", "25/03/2024"], "2024-06-01", ["02/11/2024", "01/13/2024"]),
    ],
)
def test_one_odd_cell_does_not_change_how_the_others_are_read(fitted, edge, later):
    report = report_of(fitted * 2, bins=[edge])
    with pytest.warns(UserWarning, match="separator|another order"):
        labels = report.transform(pd.DataFrame({"x": later}), to="bin")["x"]
    assert labels[0] == f"[{edge}, inf)"
