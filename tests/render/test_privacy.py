"""Nothing that leaves the process gives a person away."""

import json
import os
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from ipywidgets import Widget

import pdsplit
from pdsplit.sklearn import FeatureScreener, WoEEncoder
from tests.helpers import report_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def everything_shared(report, folder):
    """Every export, the pickle, and what a notebook would store, as one text."""
    report.to_json(folder / "a.json")
    report.to_html(folder / "a.html")
    report.to_excel(folder / "a.xlsx")
    with zipfile.ZipFile(folder / "a.xlsx") as book:
        parts = [book.read(name) for name in book.namelist()]
    parts += [(folder / name).read_bytes() for name in ("a.json", "a.html")]
    panel = report.panel()
    shown = [repr(report), report.to_sql("t", to="bin", suspects=True)]
    for name in report:
        shown += [repr(report[name]), report[name]._repr_html_(), str(report[name].explain())]
    shown.append(json.dumps(Widget.get_manager_state(), default=str))
    panel.close()
    return b"".join([*parts, pickle.dumps(report)]).decode(errors="replace") + "".join(shown)


@pytest.mark.parametrize("method", ["quantile", "optimal"])
@pytest.mark.parametrize("seed", range(4))
def test_planted_rare_values_are_nowhere(seed, method, tmp_path):
    rng = np.random.default_rng(seed)
    secrets = np.repeat(
        [f"secret{each}@mail.example" for each in range(150)], rng.integers(1, 5, 150)
    )
    x = rng.permutation([*secrets, *rng.choice(["north", "south", "east"], 700)])
    amounts = np.where(rng.random(len(x)) < 0.01, x, rng.integers(0, 300, len(x)).astype(str))
    frame = pd.DataFrame({"x": x, "exact": pd.Categorical(x), "among numbers": amounts})
    y = rng.random(len(x)) < np.where(np.char.startswith(x, "secret"), 0.6, 0.2)
    report = frame.split.report(y, method=method)
    assert "secret" not in everything_shared(report, tmp_path)
    for estimator in (WoEEncoder(), FeatureScreener()):
        assert b"secret" not in pickle.dumps(estimator.fit(frame, y))
    pd.testing.assert_frame_equal(
        pdsplit.load(tmp_path / "a.json").transform(frame), report.transform(frame)
    )


def test_rare_takes_unseen_levels_and_the_raw_measure_stays():
    x, y = ["common"] * 30 + [f"one {each}" for each in range(30)] * 2, [0] * 25 + [1] * 65
    report = report_of(x, y)
    assert report["x"].table["rows"].to_dict() == {"common": 30, "(rare)": 60}
    assert report.transform(pd.DataFrame({"x": ["new"]}), "bin", suspects=True)["x"][0] == "(rare)"
    # The split information of one level of a third, and 30 of 1/45 each.
    split = np.log2(3) / 3 + np.log2(45) * 2 / 3
    row = report.table.loc["x"]
    assert row["gain_ratio"] == pytest.approx(row["info_gain"] / split)


def test_no_mean_over_a_few_rows(rng, tmp_path):
    salary = np.append(rng.normal(50_000, 9000, 400).round(), 61_237)
    report = report_of(["clerk", "driver"] * 200 + ["director"], salary)
    assert np.isnan(report["x"].table.loc["director", "mean"])
    shared = everything_shared(report, tmp_path)
    assert "61237" not in shared
    assert "61,237" not in shared
    assert np.float64(61_237).tobytes() not in pickle.dumps(report)


def test_an_estimator_keeps_no_bins_of_what_it_dropped(rng):
    frame = pd.DataFrame({"x": rng.normal(size=500), "noise": rng.choice(["lilac", "teal"], 500)})
    screener = FeatureScreener(top=1).fit(frame, frame["x"] + rng.normal(size=500) > 0)
    assert b"lilac" not in pickle.dumps(screener)
    with pytest.raises(ValueError, match="dropped it"):
        screener.report_["noise"].table  # noqa: B018


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="pipe"):
        report_of(["a", "b"] * 5).to_json(pipe)
    assert pipe.is_fifo()


@pytest.mark.skipif(getattr(os, "geteuid", int)() == 0, reason="root may write any file")
def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "kept").write_text("kept")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        report_of(["a", "b"] * 5).to_json(path)
    assert path.read_text() == "kept"
