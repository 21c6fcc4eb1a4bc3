import json

import numpy as np
import pandas as pd
import pytest

from tests.helpers import report_of, rows_of


def test_a_clean_step_is_cut_and_noise_is_not(rng):
    x = np.arange(200) + 0.5
    assert list(rows_of(x, (x > 60) & (x < 150), method="mdl").values()) == [60, 90, 50]
    row = report_of(x, rng.random(200) < 0.5, method="mdl").table.loc["x"]
    assert (row["bins"], row["verdict"]) == (1, "noise")


def test_counts_equal_repeated_rows(rng):
    x, repeats = rng.normal(size=300), rng.integers(1, 9, 300)
    y = x + rng.normal(size=300) > 0
    assert rows_of(x, y, method="mdl", counts=repeats) == rows_of(
        x.repeat(repeats), y.repeat(repeats), method="mdl"
    )


def test_the_groups_of_rows_are_wekas(read, reference_data):
    expected = json.loads((reference_data / "weka/mdl_cuts.json").read_text())["fayyad_irani"]
    assert sum(map(len, expected.values())) == 72
    for name, cuts in expected.items():
        frame = read(f"weka/{name}")
        report = frame.split.report(method="mdl")
        for feature in cuts:
            x = frame[feature].dropna()
            sizes = report[feature].table["rows"].drop("(missing)", errors="ignore")
            in_weka = np.bincount(np.searchsorted(cuts[feature], x))
            assert sizes.tolist() == in_weka.tolist(), (name, feature)


@pytest.mark.parametrize("method", ["mdl", "optimal"])
def test_dates_and_levels(method, rng):
    day = rng.integers(0, 100, 2000)
    y = rng.random(2000) < np.where(day < 31, 0.02, 0.9)
    frame = pd.DataFrame({"when": pd.Timestamp("2024") + pd.to_timedelta(day, "D")})
    frame["level"] = np.where(day < 31, rng.choice(["a", "c"], 2000), rng.choice(["b", "d"], 2000))
    report = frame.split.report(y, method=method, bins=2 if method == "optimal" else None)
    assert report["when"].edges == [pd.Timestamp("2024-02-01")]
    assert report["level"].groups == [["a", "c"], ["b", "d"]]
