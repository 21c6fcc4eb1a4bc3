from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from tests.helpers import mixed_frame, report_of, row_of


@pytest.mark.parametrize(("ours", "theirs"), [("info_gain", "entropy"), ("gini_gain", "gini")])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_a_depth_one_tree(ours, theirs, classes, weighted, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=1500).astype("float32")
    y = pd.qcut(x + rng.normal(size=1500), classes, labels=False)
    weights = rng.uniform(0.2, 3, 1500) if weighted else None
    stump = DecisionTreeClassifier(criterion=theirs, max_depth=1).fit(x[:, None], y, weights)
    table = report_of(x, y, method="split", criterion=ours, weights=weights)["x"].table
    assert table["rows"].tolist() == stump.tree_.n_node_samples[1:].tolist()


@pytest.mark.parametrize(("levels", "classes"), [(6, 3), (13, 2)])
def test_levels_get_the_best_of_all_groupings(levels, classes, rng):
    x = rng.integers(0, levels, 300)
    y = (x * 7 % 3 + rng.integers(0, 2, 300) * rng.integers(0, 3, 300)) % classes
    cells = pd.crosstab(x, y).to_numpy()
    sides = (
        cells[list(side)].sum(axis=0)
        for size in range(1, levels // 2 + 1)
        for side in combinations(range(levels), size)
    )
    tables = {tuple(side) for side in sides}
    best = max(
        mutual_info_score(None, None, contingency=np.array([side, cells.sum(axis=0) - side]))
        for side in tables
    )
    assert row_of(pd.Categorical(x), y, method="split")["info_gain"] == pytest.approx(
        best / np.log(2)
    )


@pytest.mark.parametrize("rows", [500, 20_000])
def test_the_evidence_stays_that_of_the_default_bins(rows):
    frame, evidence = mixed_frame(rows), ["signal", "p_value", "q_value", "verdict"]
    fitted, plain = frame.split.report(method="split").table, frame.split.report().table
    pd.testing.assert_frame_equal(fitted[evidence].sort_index(), plain[evidence].sort_index())
    assert fitted.loc["normal", "bins"] == 2
