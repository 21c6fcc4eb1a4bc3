import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from pdsplit import datasets
from pdsplit.analyses import redundancy
from pdsplit.measures import chance
from pdsplit.sklearn import FeatureScreener
from pdsplit.sources import frame as frame_source
from tests.helpers import mixed_frame


def redundancy_of(a, b, **options):
    report = pd.DataFrame({"a": a, "b": b}).split.report(np.arange(len(a)) % 2, **options)
    return report.redundancy().loc["a", "b"]


def named(codes):
    return np.char.add("level ", np.asarray(codes).astype(str))


@pytest.mark.parametrize("rows", [1500, 30_000])
def test_planted_structure(rows, rng):
    x, other = rng.normal(size=(2, rows))
    few, many = rng.integers(0, 6, rows), rng.integers(0, 500, rows)
    assert redundancy_of(x, x) == 1
    assert redundancy_of(few, named(few * 5 % 6)) == 1
    assert redundancy_of(named(many), named(rng.permutation(500)[many])) == 1
    assert redundancy_of(x, -np.exp(x)) > 0.99
    assert redundancy_of(x, named(x > 0)) > 0.97
    assert redundancy_of(x, 0.8 * x + 0.6 * other) == pytest.approx(0.8, abs=0.05)
    for a, b in ((x, other), (x, named(few)), (named(many), named(rng.permutation(many)))):
        assert redundancy_of(a, b) < 0.15


def test_shared_gaps_are_no_redundancy(rng):
    x, other = np.where(rng.random(5000) < 0.4, np.nan, rng.normal(size=(2, 5000)))
    assert redundancy_of(x, other) < 0.1
    assert redundancy_of(x * 0, other * 0) == 1  # the gaps are all that either has


def test_it_is_linfoots_formula(rng):
    a = rng.integers(0, 4, 200_000)
    b = np.where(rng.random(200_000) < 0.5, a % 3, rng.integers(0, 3, 200_000))
    expected = (
        np.expm1(-2 * mutual_info_score(a, b)) / np.expm1(-2 * mutual_info_score(b, b))
    ) ** 0.5
    assert redundancy_of(a, b) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("size", "members", "rows"), [(2, 3, 1000), (20, 30, 300), (100, 100, 1000), (9e4, 3e5, 1e6)]
)
def test_the_quick_chance_term_is_near_the_exact_one(size, members, rows):
    exact = chance._expected_nats(*np.array([[size], [members], [rows]], float))
    quick = chance.chance_divergence(
        np.array([size * members / rows]), (1 - size / rows) * (1 - members / rows)
    )
    assert quick == pytest.approx(exact, rel=0.01)


def test_passes_batches_and_counts_change_nothing(monkeypatch, rng):
    frame, repeats = mixed_frame(900), rng.integers(1, 3, 900)
    expected = (
        frame.loc[frame.index.repeat(repeats)]
        .split.report(features=frame.columns.drop("key"), unit=None, time=None)
        .redundancy()
    )
    monkeypatch.setattr(redundancy, "_PASS_CELLS", 3000)
    monkeypatch.setattr(redundancy, "_STEP_CELLS", 1)
    monkeypatch.setattr(frame_source, "BATCH_ROWS", 250)
    found = frame.drop(columns="key").split.report(counts=repeats).redundancy()
    pd.testing.assert_frame_equal(found, expected, atol=1e-6)
    assert (found.to_numpy() == found.to_numpy().T).all()


def test_select_skips_repeats_and_says_which():
    loans = datasets.loans().drop(columns="recovery_fee")
    report = loans.split.report()
    first, second = (name for name in report.select() if "debt" in name)
    chosen = report.select(max_redundancy=0.7, top=3)
    assert (chosen, chosen.displaced) == (["credit_score", first, "late_payments"], {second: first})
    screener = FeatureScreener(max_redundancy=0.7).fit(
        loans.drop(columns="default"), loans["default"]
    )
    assert screener.displaced_ == {second: first}
    assert second not in screener.get_feature_names_out()


@pytest.mark.parametrize("call", ["redundancy", "interactions", "importance"])
def test_an_analysis_needs_its_source_unchanged(call):
    loans = datasets.loans(300)
    report = loans.split.report()
    with pytest.raises(ValueError, match="holds only counts"):
        getattr(pickle.loads(pickle.dumps(report)), call)()
    loans["age"] += 1
    with pytest.raises(ValueError, match="has changed"):
        getattr(report, call)()


@pytest.mark.parametrize("missing", [0.3, 0.9])
def test_independent_gaps_are_no_redundancy(missing, rng):
    x, other = np.where(rng.random((2, 5000)) < missing, np.nan, rng.normal(size=(2, 5000)))
    assert redundancy_of(x, other) < 0.15


def test_a_near_id_does_not_displace_what_it_contains(read):
    report = read("titanic").split.report("Survived", features=["Ticket", "Pclass"])
    assert "Pclass" in report.select(max_redundancy=0.7)


@pytest.mark.parametrize("values", ["normal", "ratings"])
@pytest.mark.parametrize("pattern", ["placeholder", "turns", "nested"])
def test_no_pattern_of_gaps_is_redundancy(values, pattern, rng):
    a, b = rng.normal(size=(2, 5000)) if values == "normal" else rng.integers(1, 5, (2, 5000))
    u = rng.random(5000)
    gap, first, second = {
        "placeholder": (-9, u < 0.06, u < 0.06),
        "turns": (np.nan, u < 0.45, u > 0.55),
        "nested": (np.nan, u < 0.3, u < 0.6),
    }[pattern]
    assert redundancy_of(np.where(first, gap, a), np.where(second, gap, b)) < 0.15


def test_the_finer_column_is_no_repeat(rng):
    lines = rng.choice(["none", "one", "several"], 3000)
    frame = pd.DataFrame({"phone": lines != "none", "lines": lines})
    report = frame.split.report(rng.random(3000) < np.where(frame["phone"], 0.6, 0.2))
    assert "lines" in report.select(max_redundancy=0.7)


def test_many_levels_score_as_they_do_in_a_full_table(rng, monkeypatch):
    code = rng.integers(0, 300, 6000)
    near = np.where(rng.random(6000) < 0.5, code, rng.integers(0, 300, 6000))
    columns = {
        "code": code,
        "few": code // 50,
        "copy": 299 - code,
        "near": near,
        "other": rng.permutation(code),
    }
    frame = (
        pd.DataFrame(columns).astype("category").mask(rng.random((6000, 5)) < [0.1, 0, 0, 0.1, 0])
    )
    report = frame.split.report(rng.random(6000) < 0.5)
    sparse = report.redundancy()
    monkeypatch.setattr("pdsplit.analyses.redundancy._DENSE", 1000)
    assert sparse.to_numpy() == pytest.approx(report.redundancy().to_numpy(), abs=1e-3)


def test_a_few_features_out_of_thousands(rng):
    y = np.arange(120) % 2
    values = np.repeat(rng.normal(size=(120, 1300)) + 2 * y[:, None], 2, axis=1)
    chosen = pd.DataFrame(values).split.report(y).select(top=10, max_redundancy=0.95)
    assert len({name // 2 for name in chosen}) == 10
