import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdsplit
from pdsplit.verdicts import rules
from tests.formats.rows import every_kind
from tests.helpers import assert_same_report, mixed_frame, odd_names_frame

VERSION_2 = Path(__file__).parent / "formats" / "version_2"
SAVED = VERSION_2 / "weights.json"


def reloaded(report, folder):
    report.to_json(folder / "report.json")
    return pdsplit.load(folder / "report.json")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "optimal", "weights": np.linspace(1, 2, 400)},
        {"target": "normal"},
        {"target": "text"},
        {"target": "when"},
    ],
)
def test_a_loaded_report_is_like_the_original(options, tmp_path):
    frame = mixed_frame(400).assign(lists=[[1]] * 400, span=pd.to_timedelta(range(400), "h"))
    frame["zoned"] = frame["when"].dt.tz_localize("Asia/Kolkata")
    report = frame.split.report(**{"target": "y"} | options)
    loaded = reloaded(report, tmp_path)
    assert_same_report(loaded, report)
    assert (str(loaded), loaded.notes) == (str(report), report.notes)
    assert loaded.panel().detail.picture.svg == report.panel().detail.picture.svg
    assert loaded.to_sql("t", to="bin", suspects=True) == report.to_sql(
        "t", to="bin", suspects=True
    )
    pd.testing.assert_frame_equal(
        *(each.transform(frame, "bin", suspects=True) for each in (loaded, report))
    )
    with pytest.raises(ValueError, match="holds only counts"):
        loaded.rebin("gaps", 2)


def test_any_name_is_saved(tmp_path):
    frame = odd_names_frame()
    frame[pd.Timestamp("2024")] = frame[1.5] = frame[0]
    assert_same_report(reloaded(frame.split.report("y"), tmp_path), frame.split.report("y"))


def test_no_identifier_is_saved(tmp_path):
    reloaded(pdsplit.datasets.loans(300).split.report(), tmp_path)
    assert "L0000" not in (tmp_path / "report.json").read_text("utf-8")


def as_lists(table):
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return {"index": list(map(str, table.index)), "columns": list(map(str, table)), "data": cells}


def assert_shown_as(table, shown):
    found = as_lists(table[[name for name in table if str(name) in shown["columns"]]])
    assert (found["index"], found["columns"]) == (shown["index"], shown["columns"])
    for row, expected in zip(found["data"], shown["data"], strict=True):
        assert row == [
            pytest.approx(cell, rel=1e-12) if isinstance(cell, float) else cell for cell in expected
        ]


@pytest.mark.filterwarnings("ignore:Values that fitting never saw")
@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(
    "name", [path.name.split(".")[0] for path in sorted(VERSION_2.glob("*.shown.json"))]
)
def test_a_released_file_shows_what_it_did(name, saved_again, tmp_path, monkeypatch):
    """Each `.shown.json` has what release 0.1.0 gave. No later rule may change that."""
    monkeypatch.setattr(rules, "RULES", [("suspect", lambda feature: "A new rule."), *rules.RULES])
    shown = json.loads((VERSION_2 / f"{name}.shown.json").read_text("utf-8"))
    report = pdsplit.load(VERSION_2 / f"{name}.json")
    report = reloaded(report, tmp_path) if saved_again else report
    assert report.notes == shown["notes"]
    assert_shown_as(report.table, shown["table"])
    names = {str(name): name for name in report}
    for feature, bins in shown["bins"].items():
        assert_shown_as(report[names[feature]].table, bins)
    for to, expected in shown["transform"].items():
        assert_shown_as(report.transform(every_kind(400, 430), to, suspects=True), expected)


def test_a_level_may_be_named_like_a_tag(tmp_path):
    frame = pd.DataFrame({"x": ["float", None] * 5, "y": [0, 1] * 5})
    assert_same_report(reloaded(frame.split.report(), tmp_path), frame.split.report())


def test_version_2_opens_whole():
    """The file is the part where `site` is "a", of 48 weights of which half have no label."""
    report = pdsplit.load(VERSION_2 / "part.json")
    new = pd.DataFrame({"site": list("aab"), "weight": ["3 KG", "30 kg", "1 kg"], "y": None})
    assert report.transform(new, to="bin")["weight"].tolist()[:2] == ["(-inf, 12)", "[12, inf)"]
    assert report.stability(new)["psi"].item() == 0  # one row in each bin, once "b" is left out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "not valid JSON"),
        (lambda text: text.replace('"version": 2', '"version": 4'), "Upgrade pdsplit"),
        (lambda text: text.replace('"rows": 600', '"rows": 601'), "damaged or was edited"),
        (lambda text: "[1, 2]", "not a pdsplit report"),
        (lambda text: "[" * 100_000, "not valid JSON"),
    ],
)
def test_a_bad_file_gets_a_clear_error(change, message, tmp_path):
    (tmp_path / "bad.json").write_text(change(SAVED.read_text("utf-8")), "utf-8")
    with pytest.raises(ValueError, match=message):
        pdsplit.load(tmp_path / "bad.json")


def test_reformatting_is_no_damage(tmp_path):
    (tmp_path / "tidy.json").write_text(json.dumps(json.loads(SAVED.read_bytes()), indent=8))
    assert_same_report(pdsplit.load(tmp_path / "tidy.json"), pdsplit.load(SAVED))


@given(st.floats(0, 1), st.integers(0, 20), st.binary(max_size=4))
def test_any_damage_is_refused_or_harmless(tmp_path_factory, where, length, junk):
    content, path = SAVED.read_bytes(), tmp_path_factory.getbasetemp() / "fuzzed.json"
    at = int(where * len(content))
    path.write_bytes(content[:at] + junk + content[at + length :])
    try:
        outcome = str(pdsplit.load(path))
    except ValueError as error:
        outcome = str(error)
    assert outcome == str(pdsplit.load(SAVED)) or "fuzzed.json" in outcome
