from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics.cluster._expected_mutual_info_fast import expected_mutual_information

from pdsplit.measures import chance, significance
from pdsplit.measures.counts import Counts
from tests.helpers import row_of

NOISE = {
    "numbers": lambda rng, shape: rng.normal(size=shape),
    "5 levels": lambda rng, shape: rng.choice(list("abcde"), shape),
    "500 levels": lambda rng, shape: rng.choice([f"L{code}" for code in range(500)], shape),
    "rare flags": lambda rng, shape: rng.random(shape) < 0.01,
}


@pytest.mark.parametrize("rows", [14, 300, 20_000])
@pytest.mark.parametrize("shape", [(2, 2), (10, 2), (40, 5)])
def test_expected_gain_is_that_of_adjusted_mutual_information(rows, shape, rng):
    cells = rng.multinomial(rows, rng.dirichlet(np.ones(np.prod(shape)))).reshape(shape)
    occupied = cells[cells.any(axis=1)][:, cells.any(axis=0)]
    expected = expected_mutual_information(occupied, rows) / np.log(2)
    assert chance.chance_gain(Counts(cells.astype(float))) == approx(expected, rel=1e-6)


def test_the_gamma_curve_has_the_moments_of_every_shuffle():
    x = np.repeat([0, 1, 2], [2, 4, 6])

    def table(events):
        return pd.crosstab(x, np.isin(np.arange(12), events)).to_numpy(float)

    statistics = [
        stats.chi2_contingency(table(each)).statistic for each in combinations(range(12), 3)
    ]
    mean, variance = np.mean(statistics), np.var(statistics)
    expected = stats.gamma.sf(statistics[0], mean**2 / variance, scale=variance / mean)
    assert significance._whole(Counts(table((0, 1, 2)))).tail(np.array(12.0)) == approx(expected)


def test_a_rare_flag_against_a_rare_event_gets_the_exact_tail():
    x, y = np.arange(1000) < 5, np.isin(np.arange(1000), [0, 1, *range(100, 118)])
    assert row_of(x, y)["p_value"] == approx(stats.fisher_exact(pd.crosstab(x, y)).pvalue)


def test_q_values_are_benjamini_hochberg(rng):
    p = rng.random(50) ** 3
    assert chance.q_value(np.append(p, np.nan))[:-1] == approx(stats.false_discovery_control(p))


@pytest.mark.parametrize("kind", NOISE)
@pytest.mark.parametrize("rows", [200, 1000, 5000])
def test_noise_is_rarely_significant(kind, rows, rng):
    p = [
        pd.DataFrame(NOISE[kind](rng, (rows, 300)))
        .split.report(rng.random(rows) < rate)
        .table["p_value"]
        for rate in (0.5, 0.2, 0.05)
    ]
    assert (pd.concat(p) < 0.05).mean() <= 0.07


def test_rare_flags_are_rarely_kept_against_a_rare_event(rng):
    reports = (
        pd.DataFrame(rng.random((1000, 30)) < 0.005).split.report(np.arange(1000) < 20)
        for _ in range(100)
    )
    assert sum((report.table["verdict"] == "keep").any() for report in reports) <= 7


@pytest.mark.parametrize("follows", ["class", "feature", "both", "neither"])
def test_weights_do_not_make_noise_significant(follows, rng):
    significant = 0
    for _ in range(200):
        x, y = rng.random(1000) < 0.1, rng.random(1000) < 0.3
        weight = {
            "class": np.where(y, 1, 20),
            "feature": np.where(x, 30, 1),
            "both": np.where(y, 1, 20) * np.where(x, 30, 1),
            "neither": rng.lognormal(0, 1, 1000),
        }[follows]
        significant += row_of(x, y, weights=weight)["p_value"] < 0.05
    assert significant <= 18  # a true 5% passes this 99 times in 100


def test_weights_that_follow_the_class_keep_the_evidence(rng):
    x = rng.integers(0, 4, 600)
    y = rng.random(600) < 0.2 + 0.05 * x
    plain, weighted = row_of(x, y), row_of(x, y, weights=np.where(y, 1, 20))
    assert weighted[["p_value", "iv"]].tolist() == approx(plain[["p_value", "iv"]].tolist())
