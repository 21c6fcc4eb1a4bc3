import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdsplit import datasets
from pdsplit._utils.progress import track
from pdsplit.panel.background import Background
from tests.helpers import assert_same_report, mixed_frame, odd_names_frame


@pytest.fixture(scope="module")
def report():
    return datasets.loans(1500).split.report("default")


def opened_on(report, name):
    panel = report.panel()
    panel.ranking.picture.picked = list(report).index(name)
    return panel


def test_the_code_reproduces_every_edit(report):
    panel = opened_on(report, "issued")
    panel.detail.entry.value = "2024-04-01, 1 Oct 2024"
    panel.ranking.find.value = "age"
    panel.detail.method.value = "width"
    panel.detail.count.value = 4
    panel.ranking.find.value = "purpose"
    panel.detail.entry.value = "car | debt; study"
    panel.detail.picture.picked = 0
    panel.detail.drill.click()
    panel.ranking.find.value = "amount"
    panel.detail.method.value = "split"
    assert panel.code.count(".rebin(") == 4
    assert panel.report.rows < report.rows
    assert_same_report(eval(panel.code, {"report": report}), panel.report)


@pytest.mark.parametrize(
    ("entry", "message"),
    [("40, 30", "must increase"), ("1,000", "1000 rather than 1,000"), ("<b>", "&lt;b&gt;")],
)
def test_a_bad_entry_changes_nothing(report, entry, message):
    panel = opened_on(report, "age")
    panel.detail.entry.value = entry
    assert message in panel.detail.error.value
    assert panel.report is report


@pytest.fixture(scope="module", params=["age", "issued", "home"])
def editing(report, request):
    return opened_on(report, request.param)


@given(st.text("0123456789,;|.-e /:%$", max_size=14) | st.text(max_size=6))
def test_any_entry_is_applied_or_refused_in_place(editing, entry):
    before, unchanged = editing.report, entry == editing.detail.entry.value
    editing.detail.entry.value = entry
    assert unchanged or (editing.report is before) == bool(editing.detail.error.value)


def test_pages_and_filters(rng):
    report = (
        pd.DataFrame(rng.random((100, 45))).add_prefix("f").split.report(np.arange(100) % 2).panel()
    )
    ranking = report.ranking
    ranking.forward.click()
    ranking.forward.click()
    assert "41 to 45 of 45" in ranking.position.value
    ranking.picture.picked = 4
    assert report.detail.name == report.report.table.index[-1]
    ranking.find.value = "nothing"
    assert "No feature matches" in ranking.position.value


@pytest.mark.parametrize("target", ["y", "text", "normal"])
def test_every_tab_of_every_feature_shows(target):
    frame = mixed_frame(300).assign(lists=[[1]] * 300, same=1)
    panel = frame.split.report(target, weights=np.linspace(1, 2, 300)).panel()
    for tab in ("Bins", "Table", "Working"):
        panel.detail.tab.value = tab
        for place, (name, verdict) in enumerate(panel.report.table["verdict"].items()):
            panel.ranking.picture.picked = place
            shown = panel.detail.picture.svg + panel.detail.sheet.value
            assert name in panel.detail.heading.value
            assert bool(shown) == (verdict not in ("identifier", "unusable"))


def test_names_stay_text():
    panel = opened_on(odd_names_frame().split.report(), "</script><b>")
    shown = [panel.ranking.picture.svg, panel.detail.picture.svg, panel.detail.heading.value]
    for tab in ("Table", "Working"):
        panel.detail.tab.value = tab
        shown.append(panel.detail.sheet.value)
    for html in shown:
        assert "&lt;/script&gt;" in html
        assert "</script>" not in html


def test_drilling_down_keeps_the_event_and_the_readings():
    frame = pd.DataFrame({"side": list("aaaaabbbbb"), "y": ["p", "p", "p", "p", "q", *"qqqqq"]})
    frame["code"] = ["1", "2", "3", "1", "2", "01", "x", "y", "z", "1"]
    below = frame.split.report("y").within("side", "a")
    assert (below.positive, below.rows, below.table.loc["code", "kind"]) == ("p", 5, "category")
    assert below["code"].counts["p"].to_dict() == {"1": 2, "2": 1, "3": 1}


def test_rebinning_within_a_bin_keeps_the_readings_too(report):
    young = report.rebin("age", [24]).within("age", "(-inf, 24)")
    assert young.rows < 100
    edited = young.rebin("loan_id", method="optimal").rebin("postcode", method="split")
    assert edited.table.loc["loan_id", "verdict"] == "identifier"
    assert edited.table.loc["postcode", "verdict"] != "identifier"
    assert young.rebin("late_payments", [[0, 1]])["late_payments"].table.index[0] == "0 | 1"
    assert young.rebin("term", special=[36])["term"].table.index.tolist() == ["60", "36"]


@pytest.mark.parametrize("target", ["default", "region", "amount"])
def test_each_analysis_draws_when_its_tab_is_opened(target):
    panel = (
        datasets.loans(600).split.report(target, features=["issued", "age", "home", "term"]).panel()
    )
    assert "analysis" not in vars(panel)
    for tab in ("Redundancy", "Interactions", "Stability", "Importance"):
        panel.tab.value = tab
        panel.analysis.background.thread.join()
        assert "home" in panel.analysis.left.svg, panel.analysis.background.status.value
        assert bool(panel.analysis.right.svg) == (tab in ("Interactions", "Stability"))
        assert panel.analysis._result.chart().to_dict(validate=True)


def test_long_work_shows_progress_and_can_be_stopped():
    reached, go_on, steps, results = threading.Event(), threading.Event(), [], []

    def work():
        for step in track(range(4), 4, "Counting"):
            steps.append(step)
            if step == 1:
                reached.set()
                go_on.wait()

    background = Background()
    background.start(work, results.append)
    reached.wait()
    assert (background.meter.value, background.button.description) == (0.25, "Stop")
    background.button.click()
    go_on.set()
    background.thread.join()
    assert (steps, results) == ([0, 1], [])


def test_a_slow_first_drawing_does_not_overwrite_a_click(monkeypatch):
    panel = datasets.loans().split.report().panel()
    view, drawing, clicked = panel.analysis, threading.Event(), threading.Event()
    draw = view.right.draw

    def slow(spec):
        if spec and threading.current_thread() is view.background.thread:
            drawing.set()
            clicked.wait(1)  # which the click can only end if it does not wait its turn
        draw(spec)

    monkeypatch.setattr(view.right, "draw", slow)
    monkeypatch.setattr("pdsplit.panel.background._WAIT", 0)
    panel.tab.value = "Stability"
    assert drawing.wait(60)
    view.left.picked = 1
    clicked.set()
    view.background.thread.join()
    assert "amount: WoE by bin" in view.right.svg
