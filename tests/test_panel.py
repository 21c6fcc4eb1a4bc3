import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from pdsplit import datasets
from pdsplit._utils.progress import track
from pdsplit.panel.background import Background
from pdsplit.render import pages
from tests.helpers import assert_same_report, mixed_frame, odd_names_frame


@pytest.fixture(scope="module")
def report():
    return datasets.loans(1500).split.report("default")


def click(picture, row):
    picture.on_pick(picture.row_keys[row])


def finished(panel):
    if job := panel.analysis.background.job:
        job.join()
    panel.analysis.background.poll()
    return panel.analysis


def opened_on(report, name):
    panel = report.panel()
    click(panel.ranking.picture, list(report).index(name))
    return panel


def test_the_code_reproduces_every_edit(report):
    panel = opened_on(report, "issued")
    panel.detail.editor.entry.value = "2024-04-01, 1 Oct 2024"
    panel.ranking.find.value = "age"
    panel.detail.editor.method.value = "width"
    panel.detail.editor.count.value = 4
    panel.ranking.find.value = "purpose"
    panel.detail.editor.entry.value = "car | debt; study"
    click(panel.detail.picture, 0)
    panel.detail.editor.drill.click()
    panel.ranking.find.value = "amount"
    panel.detail.editor.method.value = "split"
    assert panel.code.count(".rebin(") == 5
    assert panel.report.rows < report.rows
    assert_same_report(eval(panel.code, {"report": report}), panel.report)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("40, 30", "must increase"),
        ("7,500", "Type 7500, or 7, 500"),
        ("inf", "Type edges"),
        (",", "Type edges"),
        ("<b>", "&lt;b&gt;"),
    ],
)
def test_a_bad_entry_changes_nothing(report, entry, message):
    panel = opened_on(report, "age")
    panel.detail.editor.entry.value = entry
    assert message in panel.detail.error.value
    assert panel.report is report


@pytest.fixture(scope="module", params=["age", "issued", "home"])
def editing(report, request):
    return opened_on(report, request.param)


@given(st.text("0123456789,;|.-e /:%$", max_size=14) | st.text(max_size=6))
def test_any_entry_is_applied_or_refused_in_place(report, editing, entry):
    before, unchanged = editing.report, entry == editing.detail.editor.entry.value
    editing.detail.editor.entry.value = entry
    assert unchanged or editing.report is before or not editing.detail.error.value
    assert_same_report(eval(editing.code, {"report": report}), editing.report)


def test_pages_and_filters(rng):
    frame = pd.DataFrame(rng.random((100, 45))).add_prefix("f")
    panel = frame.split.report(np.arange(100) % 2).panel()
    ranking = panel.ranking
    ranking.pager.forward.click()
    ranking.pager.forward.click()
    assert "41 to 45 of 45" in ranking.pager.position.value
    click(ranking.picture, 4)
    assert ranking.picked == panel.report.table.index[-1]
    ranking.find.value = "nothing"
    assert "No feature matches" in ranking.empty.value


@pytest.mark.parametrize("target", ["y", "text", "normal"])
def test_every_tab_of_every_feature_shows(target):
    frame = mixed_frame(300).assign(lists=[[1]] * 300, same=1)
    panel = frame.split.report(target, weights=np.linspace(1, 2, 300)).panel()
    for tab in ("Bins", "Table", "Working"):
        panel.detail.tab.value = tab
        for place, (name, verdict) in enumerate(panel.report.table["verdict"].items()):
            click(panel.ranking.picture, place)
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
    features = ["issued", "age", "home", "term"]
    panel = datasets.loans(600).split.report(target, features=features).panel()
    assert "analysis" not in vars(panel)
    for tab in ("Redundancy", "Interactions", "Stability", "Importance"):
        panel.tab.value = tab
        assert "home" in finished(panel).left.svg, panel.analysis.background.status.value
        assert bool(panel.analysis.right.svg) == (tab in ("Interactions", "Stability"))
        assert panel.analysis.result.chart().to_dict(validate=True)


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
    background.poll()
    assert (background.meter.value, background.button.description) == (0.25, "Stop")
    background.button.click()
    go_on.set()
    background.job.join()
    background.poll()
    assert (steps, results) == ([0, 1], [])


@pytest.mark.parametrize(
    ("entry", "edges"),
    [
        ("$1,200", [1200]),
        ("7,000", [7000]),
        ("5,000, 7,500", [5000, 7500]),
        ("10,20,50", [10, 20, 50]),
    ],
)
def test_edges_are_read_as_meant(report, entry, edges):
    panel = opened_on(report, "amount")
    panel.detail.editor.entry.value = entry
    assert panel.report["amount"].edges == edges


def test_any_levels_can_be_grouped():
    levels = ["a; b", "a", "b | c", 'say "hi"']
    panel = pd.DataFrame({"x": levels * 30, "y": [0, 1, 1] * 40}).split.report().panel()
    panel.detail.editor.entry.value = '"a; b" | "b | c"'
    assert ["a; b", "b | c"] in panel.report["x"].groups
    assert panel.detail.editor.entry.value == '"a; b" | "b | c"'


def test_merge_split_and_undo(report):
    panel = opened_on(report, "age")
    editor, edges = panel.detail.editor, report["age"].edges
    click(panel.detail.picture, 0)
    click(panel.detail.picture, 1)
    editor.merge.click()
    assert panel.report["age"].edges == edges[1:]
    click(panel.detail.picture, 0)
    editor.split.click()
    assert len(panel.report["age"].edges) == len(edges)
    editor.undo.click()
    editor.undo.click()
    assert (panel.report, panel.code) == (report, "report")


def test_an_edit_inside_a_bin_is_there_on_return(report):
    def drill():
        click(panel.detail.picture, 0)
        panel.detail.editor.drill.click()
        panel.detail.editor.drill.click()  # a double click

    panel = opened_on(report, "home")
    drill()
    panel.ranking.find.value = "age"
    panel.detail.editor.entry.value = "40"
    panel.crumbs.children[0].click()
    assert panel.report is report
    drill()
    assert panel.report["age"].edges == [40]
    assert panel.code.count("within") == 1
    assert not panel.detail.error.value


def test_other_data_and_the_code_of_an_analysis(report):
    other = datasets.loans(1500, seed=1)
    panel = report.panel(other=other)
    panel.ranking.find.value = "age"
    panel.detail.editor.entry.value = "40"
    panel.detail.tab.value = "Validation"
    assert "the other data" in panel.detail.picture.svg
    panel.tab.value = "Stability"
    code = panel.session.state.code(".stability(other)")
    assert pages.part("code", code) in finished(panel).notes.value
    assert panel.analysis.result.equals(eval(code, {"report": report, "other": other}))


class UsingThePanel(RuleBasedStateMachine):
    first = datasets.loans(400).split.report(
        "default", features=["age", "home", "issued", "credit_score", "term"]
    )

    def __init__(self):
        super().__init__()
        self.panel = self.first.panel()
        self.editor = self.panel.detail.editor

    @rule(side=st.sampled_from(["ranking", "detail", "detail"]), row=st.integers(0, 11))
    def pick(self, side, row):
        if (picture := getattr(self.panel, side).picture).row_keys:
            click(picture, row % len(picture.row_keys))

    @rule(find=st.sampled_from(["", "e", "age", "zzz"]), verdict=st.integers(0, 3))
    def filter(self, find, verdict):
        ranking = self.panel.ranking
        ranking.find.value = find
        ranking.verdict.index = verdict % len(ranking.verdict.options)

    @rule(entry=st.sampled_from(["30, 45", "2024-06-01", "Own | Rent", "", "7,500"]))
    def type(self, entry):
        self.editor.entry.value = entry

    @rule(name=st.sampled_from(["method", "view", "trend"]), choice=st.integers(0, 4))
    def choose(self, name, choice):
        if (dropdown := getattr(self.editor, name)).layout.display != "none":
            dropdown.index = choice % len(dropdown.options)

    @rule(
        name=st.sampled_from(["merge", "split", "drill", "undo"]), rows=st.sets(st.integers(0, 2))
    )
    def press(self, name, rows):
        for row in rows:
            self.pick("detail", row)
        if (button := getattr(self.editor, name)).layout.display != "none":
            button.click()

    @rule()
    def go_up(self):
        if self.panel.session.state.trail:
            self.panel.crumbs.children[0].click()

    @invariant()
    def everything_agrees_with_the_report(self):
        panel, report = self.panel, self.panel.report
        assert_same_report(eval(panel.code, {"report": self.first}), report)
        assert f"{report.rows:,} rows" in panel.summary.value
        table, state = report.table, panel.session.state
        for name, verdict in table["verdict"].items():
            listed = state.find in name and state.verdict in ("", verdict)
            assert (f'aria-label="{name}: {verdict}' in panel.ranking.picture.svg) == listed
        name = panel.ranking.picked
        assert f"<b>{name}</b>" in panel.detail.heading.value
        assert f"IV {table.loc[name, 'iv']:.3f}" in panel.detail.heading.value
        if table.loc[name, "verdict"] != "identifier":
            assert len(panel.detail.picture.row_keys) == min(len(report[name].table), 31)


TestUsingThePanel = UsingThePanel.TestCase
TestUsingThePanel.settings = settings(max_examples=25, stateful_step_count=15, derandomize=True)
