import math
import pickle

import numpy as np
import pandas as pd
import pytest

import pdsplit
from pdsplit import datasets

EXPECTED = {
    "steady": "stable",
    "idle": "stable",
    "grown": "stable",
    "shifted": "shifted",
    "faded": "faded",
    "reversed": "reversed",
}


def year(rng, rows, levels, changes=True):
    """Features whose story changes in the last quarter."""
    day = rng.integers(0, 366, rows)
    late = (day >= 274) & changes
    frame = pd.DataFrame(rng.normal(size=(rows, 6)), columns=list(EXPECTED))
    frame["shifted"] += 0.8 * late
    score = (
        frame["steady"]
        + frame["faded"] * ~late
        + frame["reversed"] * np.where(late, -1, 1)
        + frame["grown"] * (0.3 + late)
    )
    frame["y"] = score + rng.logistic(size=rows) > 1 + day / 366  # the base rate drifts too
    if levels:
        bands = np.digitize(frame[list(EXPECTED)], [-0.5, 0.5])
        frame[list(EXPECTED)] = np.array(["low", "middle", "high"])[bands]
    return frame.assign(day=pd.Timestamp("2024") + pd.to_timedelta(day, "D"), late=day >= 274)


@pytest.mark.parametrize("levels", [False, True])
@pytest.mark.parametrize("method", ["quantile", "optimal"])
def test_planted_changes_are_found(levels, method, rng):
    frame = year(rng, 20_000, levels)
    options = {"features": list(EXPECTED), "method": method}
    by_month = frame.split.report("y", **options).stability(by="day")
    assert by_month["verdict"].to_dict() == EXPECTED
    assert by_month.loc["reversed", "reason"] == "Its effect runs the other way from 2024-10 on."
    before = frame[~frame["late"]].split.report("y", **options)
    assert before.stability(frame[frame["late"]])["verdict"].to_dict() == EXPECTED


def test_a_reversal_at_psi_zero():
    before = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 100, "y": [1] * 70 + [0] * 100 + [1] * 30})
    report = pickle.loads(pickle.dumps(before.split.report()))
    found = report.stability(before.assign(y=1 - before["y"]))
    assert found.loc["x", ["psi", "verdict"]].tolist() == [0, "reversed"]


def test_psi_by_hand():
    before = pd.DataFrame({"x": ["a"] * 50 + ["b"] * 30 + [None] * 20, "y": [0, 1] * 50})
    after = pd.DataFrame({"x": ["a"] * 20 + ["b"] * 60 + [None] * 120})
    by_hand = (0.1 - 0.5) * math.log(0.1 / 0.5) + (0.6 - 0.2) * math.log(0.6 / 0.2)
    for unlabelled in (after, after.assign(y=np.nan)):
        found = before.split.report().stability(unlabelled)
        assert found.columns.tolist() == ["psi", "verdict", "reason"]
        assert found.loc["x", "psi"] == pytest.approx(by_hand)
    both = pd.concat([before.assign(month=1), after.assign(month=2, y=[0, 1] * 100)])
    assert both.split.report("y").stability(by="month").loc["x", "psi"] == pytest.approx(by_hand)


@pytest.mark.parametrize("rows", [400, 5000])
@pytest.mark.parametrize("how", ["day", "late", "other", "weighted", "classes"])
def test_steady_data_is_rarely_called_unstable(rows, how):
    alarms = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame, other = (year(rng, rows, seed % 2, changes=False) for _ in range(2))
        frame["code"], other["code"] = (
            pd.Categorical(rng.integers(0, 100, rows)) for _ in range(2)
        )
        y = frame["y"] * rng.integers(1, 3, rows) if how == "classes" else "y"
        weights = rng.lognormal(0, 0.7, rows) if how == "weighted" else None
        report = frame.split.report(y, features=[*EXPECTED, "code"], weights=weights)
        found = (
            report.stability(other)
            if how == "other"
            else report.stability(by="late" if how == "late" else "day")
        )
        alarms += (found["verdict"] != "stable").any()
    assert alarms <= 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "Pass other data"), ({"by": "isued"}, 'Did you mean "issued"'),
     ({"by": "postcode"}, "2 to 60 periods"), ({"by": "default"}, "is the target"),
     ({"other": "issued"}, 'by="issued"'),
     ({"other": datasets.weather()}, "No column")],
)  # fmt: skip
def test_bad_arguments(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        datasets.loans(500).split.report().stability(**arguments)


def test_quarters_written_as_text_are_in_order(rng):
    quarter, x = np.arange(4000) // 500, rng.normal(size=4000)
    frame = pd.DataFrame({"x": x, "t": [f"{2023 + each // 4}Q{each % 4 + 1}" for each in quarter]})
    grown = frame.split.report(1.5 * x * (quarter >= 2) > rng.logistic(size=4000))
    assert grown.stability(by="t").loc["x", "verdict"] == "stable"


def test_rows_without_a_label_count_for_the_shift(rng):
    x = rng.normal(size=6000)
    frame = pd.DataFrame(
        {"x": x, "month": np.arange(6000) // 1000, "y": x + rng.normal(size=6000) > 1}
    )
    recent = frame.assign(x=x + 3 * (frame["month"] > 3), y=frame["y"].where(frame["month"] <= 3))
    by_month = recent.split.report("y").stability(by="month").loc["x"]
    assert by_month["verdict"] == "shifted"
    assert by_month["iv_min"] > 1

    report = frame.split.report("y", features="x")
    unlabelled = report.stability(recent.drop(columns="y"))["psi"].item()
    assert report.stability(recent)["psi"].item() == pytest.approx(unlabelled)
    assert recent.split.report("y", features="x").stability(recent)["psi"].item() == 0


def test_a_saved_part_keeps_its_filter(tmp_path):
    frame = datasets.loans(3000)
    part = frame.split.report().within("home", "Rent")
    part.to_json(tmp_path / "part.json")
    assert pdsplit.load(tmp_path / "part.json").stability(frame)["psi"].max() == 0


@pytest.mark.parametrize("tiny", ["jan", "dec"])
def test_a_tiny_period_hides_nothing(tiny, rng):
    month = np.append(np.repeat(["aug", "feb", "may"], 1000), [tiny] * 6)
    x = rng.normal(size=3006) + 0.6 * (month == "aug") + 3 * (month == tiny)
    report = pd.DataFrame({"x": x, "month": month}).split.report(np.arange(3006) % 2)
    assert report.stability(by="month").loc["x", "verdict"] == "shifted"
    assert report["month"].table.index.drop(tiny).tolist() == ["feb", "may", "aug"]


@pytest.mark.parametrize(("x", "new"), [([10, 20, 30], 99), (range(100), -999), (range(100), 9999)])
def test_values_where_fitting_saw_none(x, new):
    frame = pd.DataFrame({"x": np.resize(x, 3000), "y": np.arange(3000) % 7 == 0})
    report = frame.split.report("y")
    later = frame.assign(x=frame["x"].mask(frame.index % 13 == 0, new))
    assert report.stability(later)["verdict"].item() == "shifted"
    with pytest.warns(UserWarning, match='231 in "x"'):
        report.transform(later)


def test_what_is_odd_in_other_data_is_noted(rng):
    frame = pd.DataFrame(
        {"x": rng.normal(size=2000), "y": np.where(np.arange(2000) % 10, "No", "Yes")}
    )
    report = frame.split.report("y")
    with pytest.warns(UserWarning, match="event rate is 20% in the other data, and was 10%"):
        report.stability(frame.assign(y=np.where(np.arange(2000) % 5, "No", "Yes")))
    for spelled in ({"No": 0, "Yes": 1}, {"No": "n", "Yes": "TRUE"}):
        retyped = frame.assign(y=frame["y"].map(spelled))
        pd.testing.assert_frame_equal(report.stability(retyped), report.stability(frame))
    with pytest.warns(UserWarning, match='no "by": 500 rows'):
        report.stability(by=np.resize([1, 2, 3, np.nan], 2000))
