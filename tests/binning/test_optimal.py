import math
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from tests.helpers import assert_same_report, mixed_frame, report_of, row_of, rows_of, rows_under


def iv_by_hand(cells):
    totals, value = cells.sum(axis=0), 0
    for others, events in cells / totals:
        others, events = (
            others or min(1 / totals[0], 0.01, events),
            events or min(1 / totals[1], 0.01, others),
        )
        value += (events - others) * math.log(events / others)
    return value


def brute_force(cells, bins, min_share, monotone, worth=iv_by_hand):
    best = 0
    for count in range(1, bins):
        for cuts in combinations(range(1, len(cells)), count):
            merged = np.add.reduceat(cells, [0, *cuts])
            steps = np.diff(merged[:, 1] / merged.sum(axis=1))
            trend = {"up": (steps > 0).all(), "down": (steps < 0).all(), None: True}[monotone]
            if trend and merged.sum(axis=1).min() >= min_share * cells.sum() - 1e-9:
                best = max(best, worth(merged))
    return best


def row_for(cells, **options):
    x, y = np.indices(cells.shape).reshape(2, -1)
    return row_of(x / 2, y, counts=cells.ravel(), method="optimal", **options)


def tables(classes):
    row = st.lists(st.integers(0, 4), min_size=classes, max_size=classes).filter(any)
    return (
        st.lists(row, min_size=2, max_size=8)
        .map(np.array)
        .filter(lambda cells: cells.sum(axis=0).min() > 1)
    )


@settings(max_examples=250)
@given(
    tables(2),
    st.integers(2, 6),
    st.sampled_from([0, 0.1, 0.25]),
    st.sampled_from(["up", "down", None]),
)
def test_it_equals_brute_force(cells, bins, min_share, monotone):
    found = row_for(cells, bins=bins, min_share=min_share, monotone=monotone)["iv"]
    assert found == pytest.approx(brute_force(cells, bins, min_share, monotone), abs=1e-12)


@given(tables(3), st.integers(2, 5))
def test_it_equals_brute_force_with_more_classes(cells, bins):
    best = brute_force(
        cells, bins, 0.1, None, lambda merged: mutual_info_score(None, None, contingency=merged)
    )
    assert row_for(cells, bins=bins, min_share=0.1)["info_gain"] == pytest.approx(
        best / math.log(2), abs=1e-12
    )


def turns(values):
    return sum(a * b < 0 for a, b in pairwise(np.diff(values)))


@pytest.mark.parametrize("rows", [3000, 40_000])
def test_auto_turns_only_where_that_is_clearly_better(rows, rng):
    x = rng.normal(size=rows)
    for log_odds, expected in ((x, 0), (-x, 0), (x**2 - 1, 1), (1 - x**2, 1)):
        y = rng.logistic(size=rows) < log_odds
        table = report_of(x, y, method="optimal")["x"].table
        assert turns(table["rate"]) == expected
        assert 5 <= len(table) <= 10
        assert table["share"].min() >= 0.05


def test_a_numeric_target_has_monotone_means(rng):
    x = rng.normal(size=2000)
    y = np.sin(2 * x) + x + rng.normal(size=2000)
    means = report_of(x, y, method="optimal", monotone="up")["x"].table["mean"]
    assert means.is_monotonic_increasing
    assert len(means) > 3
    with pytest.raises(ValueError, match="needs two classes or a numeric target"):
        report_of(x, np.resize(["a", "b", "c"], 2000), method="optimal", monotone="up")


@pytest.mark.parametrize("kind", ["flag", "number", "level", "spike"])
def test_a_rare_telling_value_is_set_aside(kind, rng):
    rare = np.arange(30_000) < 300
    x, label = {
        "flag": (rare, "True"),
        "number": (rare * 1, "1"),
        "level": (np.where(rare, "odd", rng.choice(["one", "two"], 30_000)), "odd"),
        "spike": (np.where(rare, 0.25, rng.normal(size=30_000)), "0.25"),
    }[kind]
    assert rows_of(x, rng.random(30_000) < np.where(rare, 0.9, 0.1), method="optimal")[label] == 300


def test_missing_and_special_values_are_outside_the_limits(rng):
    x = np.append(rng.random(1000), [np.nan] * 3 + [7] * 2)
    sizes = rows_of(x, method="optimal", special=[7], min_share=0.2)
    assert (sizes.pop("(missing)"), sizes.pop("7")) == (3, 2)
    assert min(sizes.values()) >= 201


def test_rare_levels_are_pooled(rng):
    x = pd.Categorical(rng.integers(0, 500, 1000))
    assert row_of(x, rng.random(1000) < 0.3, method="optimal")["iv"] == 0


@pytest.mark.parametrize("method", ["split", "mdl", "optimal"])
@pytest.mark.parametrize("rows", [400, 25_000])
def test_fitted_bins_keep_the_properties_of_any_bins(method, rows, rng):
    frame = mixed_frame(rows).assign(w=rng.uniform(1, 3, rows))
    report = frame.split.report("y", method=method, weights="w")
    shuffled = frame.sample(frac=1, random_state=0)
    assert_same_report(shuffled.split.report("y", method=method, weights="w"), report)
    scaled = frame.split.report("y", method=method, weights=frame.pop("w") * 1000)
    pd.testing.assert_frame_equal(scaled.table, report.table)
    for name in ("normal", "heavy", "zeros", "offset", "gaps", "single", "endless"):
        sizes = report[name].table["rows"].to_dict()
        assert sizes == {label: rows_under(label, frame[name]) for label in sizes}


@pytest.mark.parametrize("method", ["split", "mdl", "optimal"])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_column_gets_the_same_bins_among_others_as_alone(method, classes, rng):
    risk = rng.normal(size=400)
    shapes = (
        lambda x: x,
        np.abs,
        np.round,
        lambda x: -(x**2),
        lambda x: np.where(x > 1, np.nan, x),
    )
    columns = {at: shapes[at % 5](risk + rng.normal(0, at / 40, 400)) for at in range(70)}
    frame = pd.DataFrame(columns).assign(y=pd.qcut(risk**2 + risk + rng.normal(size=400), classes))
    together = frame.split.report("y", method=method, unit=None)
    for name in range(0, 70, 3):
        alone = frame.split.report("y", features=name, method=method, unit=None)
        pd.testing.assert_frame_equal(together[name].table, alone[name].table)


def test_a_search_that_would_take_gigabytes_is_refused(rng):
    x = rng.normal(size=3000)
    with pytest.raises(ValueError, match="bins=100 or fewer"):
        report_of(x, x + rng.normal(size=3000) > 0, method="optimal", bins=300, min_share=0)
