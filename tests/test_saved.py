import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdsplit
from tests.helpers import assert_same_report, mixed_frame, odd_names_frame

VERSION_1 = Path(__file__).parent / "formats" / "version_1.json"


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


def test_version_1_opens_whole():
    """The file is a report on the textbook's table, with a column of each other kind."""
    report = pdsplit.load(VERSION_1)
    assert report.table.loc["age", ["info_gain", "iv"]].tolist() == pytest.approx(
        [0.2467, 2.0358], abs=5e-5
    )
    assert (report.positive, report.rows, report.table.loc["id", "verdict"]) == (
        "yes",
        14,
        "identifier",
    )
    new = pd.DataFrame(
        {
            "age": ["Youth"],
            "paid": ["refused"],
            "since": [pd.Timestamp("2024-03-01", tz="Europe/Paris")],
        }
    )
    new[("wait", 1)] = pd.to_timedelta(["2 days"])
    labels = report.transform(new, to="bin", features=list(new)).iloc[0].tolist()
    assert labels == ["youth", "refused", "[2024-02-01, inf)", "(-inf, 3 days)"]


def test_version_2_opens_whole():
    """The file is the part where `site` is "a", of 48 weights of which half have no label."""
    report = pdsplit.load(VERSION_1.with_name("version_2") / "part.json")
    new = pd.DataFrame({"site": list("aab"), "weight": ["3 KG", "30 kg", "1 kg"], "y": None})
    assert report.transform(new, to="bin")["weight"].tolist()[:2] == ["(-inf, 12)", "[12, inf)"]
    assert report.stability(new)["psi"].item() == 0  # one row in each bin, once "b" is left out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "not valid JSON"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "Upgrade pdsplit"),
        (lambda text: text.replace('"rows": 14', '"rows": 15'), "damaged or was edited"),
        (lambda text: "[1, 2]", "not a pdsplit report"),
        (lambda text: "[" * 100_000, "not valid JSON"),
    ],
)
def test_a_bad_file_gets_a_clear_error(change, message, tmp_path):
    (tmp_path / "bad.json").write_text(change(VERSION_1.read_text("utf-8")), "utf-8")
    with pytest.raises(ValueError, match=message):
        pdsplit.load(tmp_path / "bad.json")


def test_reformatting_is_no_damage(tmp_path):
    (tmp_path / "tidy.json").write_text(json.dumps(json.loads(VERSION_1.read_bytes()), indent=8))
    assert_same_report(pdsplit.load(tmp_path / "tidy.json"), pdsplit.load(VERSION_1))


@given(st.floats(0, 1), st.integers(0, 20), st.binary(max_size=4))
def test_any_damage_is_refused_or_harmless(tmp_path_factory, where, length, junk):
    content, path = VERSION_1.read_bytes(), tmp_path_factory.getbasetemp() / "fuzzed.json"
    at = int(where * len(content))
    path.write_bytes(content[:at] + junk + content[at + length :])
    try:
        outcome = str(pdsplit.load(path))
    except ValueError as error:
        outcome = str(error)
    assert outcome == str(pdsplit.load(VERSION_1)) or "fuzzed.json" in outcome
