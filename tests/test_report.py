import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets
from tests.helpers import ODD_NAMES, assert_same_report, odd_names_frame, row_of


def test_a_measure_is_a_float_that_says_what_it_measured():
    gain = datasets.buy_computer().split.info_gain("age")
    assert repr(gain) == repr(float(gain))
    assert "0.2467</b> bits: information gain of age about buy_computer" in gain._repr_html_()
    assert "about buy_computer = yes" in datasets.buy_computer().split.iv("age")._repr_html_()
    assert pickle.loads(pickle.dumps(gain)).caption == gain.caption


def test_a_column_named_split_wins():
    frame = datasets.weather()
    assert frame.split.entropy() > 0
    frame["split"] = ["train"] * 70 + ["test"] * 30
    assert len(frame[frame.split != "test"]) == 70
    frame.split = "all"
    assert frame["split"].unique().tolist() == ["all"]
    del frame["split"]
    assert "report" in dir(frame.split)


def test_importing_loads_no_drawing_library():
    heavy = "{*'altair ipywidgets vl_convert sklearn jinja2 polars dask'.split()} & {*sys.modules}"
    code = f"import sys, pdsplit; str(pdsplit.datasets.weather().split.report()); print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_repeated_names_are_both_scored():
    frame = datasets.buy_computer().set_axis(["age", "income", "age", "age (2)", "y"], axis=1)
    gains = frame.split.report().table["info_gain"].round(4).to_dict()
    assert gains == {"age": 0.2467, "age (3)": 0.1518, "age (2)": 0.0481, "income": 0.0292}


def test_any_name_will_do():
    frame = odd_names_frame()
    report = frame.split.report()
    assert report.select() == ODD_NAMES
    for name in ODD_NAMES:
        assert report[name].name == name
        assert frame.split.iv(name) == pytest.approx(report.table["iv"].iloc[0])
        assert str(name) in str(report)


def test_print_is_a_tidy_table():
    lines = str(datasets.weather().split.report("play")).splitlines()
    assert lines[:2] == ["play = yes · 100 rows · 30.0% events", "1 keep"]
    assert lines[4].split()[:2] == ["weather", "keep"]
    assert len(lines[3]) == len(lines[4])


def test_results_cannot_be_changed():
    report = datasets.weather().split.report()
    table = report.table
    table["iv"] = 0
    report.notes.clear()
    assert report.table["iv"].all()
    assert report.notes
    with pytest.raises(AttributeError):
        report.rows = 3


def test_rebin_is_a_new_report_equal_to_a_fresh_one():
    loans = datasets.loans(2000)
    report = loans.split.report()
    before = report.table
    edited = report.rebin("amount", [5000, 20_000]).rebin("region", [["north", "south"]])
    fresh = loans.split.report(bins={"amount": [5000, 20_000], "region": [["north", "south"]]})
    assert_same_report(edited, fresh)
    pd.testing.assert_frame_equal(report.table, before)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.__setitem__("amount", frame["amount"] + 0.5),
        lambda frame: frame.__setitem__("default", np.roll(frame["default"], 1)),
        lambda frame: frame.loc.__setitem__(len(frame), frame.iloc[0]),
        lambda frame: frame.pop("amount"),
    ],
)
def test_rebin_refuses_a_source_that_has_changed(change):
    loans = datasets.loans(500)
    report = loans.split.report()
    change(loans)
    with pytest.raises(ValueError, match="has changed"):
        report.rebin("amount", 3)


def test_a_pickle_holds_counts_and_no_rows():
    report = datasets.loans(2000).split.report()
    saved = pickle.dumps(report)
    assert b"L000" not in saved
    assert_same_report(pickle.loads(saved), report)
    with pytest.raises(ValueError, match="holds only counts"):
        pickle.loads(saved).rebin("amount", 3)


@pytest.mark.parametrize("name", [None, np.nan, pd.NA])
def test_a_column_with_no_name(name):
    frame = datasets.weather().set_axis(pd.Index([name, 2.0], dtype=object), axis=1)
    assert frame.split.report()[name].counts.to_numpy().tolist() == [[60, 5], [10, 25]]
    assert repr(frame.split.report().select()) == repr([name])


def test_rebin_keeps_what_it_is_not_told():
    report = datasets.loans(2000).split.report().rebin("age", [30, 50]).rebin("age", special=[40])
    assert report["age"].table.index.tolist() == ["(-inf, 30)", "[30, 50)", "[50, inf)", "40"]
    shared = datasets.loans(500).split.report(bins=[10, 20]).rebin("channel", special=["online"])
    assert shared["channel"].table.index.tolist() == ["branch", "online"]
    assert len(copy.deepcopy(report).rebin("age", method="split")["age"].edges) == 1


def test_a_reason_has_the_digits_that_it_needs(rng):
    x = np.repeat(["north", "south"], 500)
    y = np.where(x == "north", 42.05, 42.01) + np.tile(np.linspace(-0.03, 0.03, 500), 2)
    assert row_of(x, y)["reason"] == 'The mean is 42.05 for "north" and 42.01 for "south".'


def test_the_readmes_example_runs_and_ends_in_a_report():
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    *lines, last = readme.split("```python")[1].split("```")[0].strip().splitlines()
    exec("\n".join(lines), names := {})
    assert "credit_score" in eval(last, names).panel().ranking.picture.svg
