import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from pdsplit.analyses import interactions
from pdsplit.measures import synergy


def noise(rng, rows, numbers=25, levels=25):
    frame = pd.DataFrame(rng.normal(size=(rows, numbers))).add_prefix("n")
    return frame.join(
        pd.DataFrame(rng.choice(["one", "two", "three"], (rows, levels))).add_prefix("t")
    )


@pytest.mark.parametrize("kinds", ["nn", "tt", "nt"])
@pytest.mark.parametrize("rows", [400, 5000])
def test_an_xor_among_noise_ranks_first(kinds, rows, rng):
    x = rng.normal(size=(2, rows))
    y = (x[0] > 0) ^ (x[1] > 0) ^ (rng.random(rows) < 0.15)
    planted = {
        name: each if kind == "n" else np.where(each > 0, "high", "low")
        for name, kind, each in zip("pq", kinds, x, strict=True)
    }
    found = noise(rng, rows).assign(**planted).split.report(y).interactions(top=5)
    assert {*found.loc[0, ["a", "b"]]} == {"p", "q"}
    assert (found["q_value"] < 0.05).tolist() == [True, False, False, False, False]


@pytest.mark.parametrize("rows", [300, 3000, 60_000])
@pytest.mark.parametrize("target", ["common", "rare", "numeric", "weighted"])
def test_copies_and_effects_that_add_up_are_no_interaction(rows, target):
    runs, alarms = (4 if rows > 10_000 else 20), 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        frame = noise(rng, rows, 5, 3)
        frame = frame.assign(
            copy=frame["n0"] * 2,
            close=frame["n0"] + rng.normal(0, 0.5, rows),
            recoded=frame["t0"] + "!",
        )
        score = 1.5 * frame["n0"] + frame["n1"] + (frame["t0"] == "one") + rng.logistic(size=rows)
        y = score if target == "numeric" else score > (5 if target == "rare" else 0)
        weights = rng.lognormal(0, 0.7, rows) if target == "weighted" else None
        alarms += frame.split.report(y, weights=weights).interactions()["q_value"].min() < 0.05
    assert alarms <= runs / 10


@pytest.mark.parametrize("shape", [(3, 4), (3, 4, 5)])
def test_the_additive_fit_is_a_logistic_regression(shape, rng):
    codes = tuple(rng.integers(0, bins, 900) for bins in shape)
    y = rng.random(900) < 0.2 + 0.1 * codes[0] * (codes[-1] % 3)
    seen = np.zeros((*shape, 2, 1))
    np.add.at(seen, (*codes, y * 1, 0), 1)
    fitted = synergy.additive_fit(seen)[..., 0][codes]
    dummies = np.hstack([np.eye(bins)[own] for bins, own in zip(shape, codes, strict=True)])
    model = LogisticRegression(C=1e9, tol=1e-8).fit(dummies, y)
    expected = log_loss(y, model.predict_proba(dummies))
    assert log_loss(y, fitted[:, 1] / fitted.sum(axis=1)) == pytest.approx(expected)


def test_past_the_limit_it_says_what_was_left_out(monkeypatch, rng):
    monkeypatch.setattr(interactions, "MOST_FEATURES", 5)
    with pytest.warns(
        UserWarning, match="10 pairs among the first 5 .* 45 features left out.*features="
    ):
        assert len(noise(rng, 100).split.report(np.arange(100) % 2).interactions()) == 10


def test_one_feature_has_no_pairs(rng):
    assert noise(rng, 100, 1, 0).split.report(np.arange(100) % 2).interactions().empty


def test_a_pair_of_plain_levels_needs_no_allowance(read):
    titanic = read("titanic")
    cells = titanic["Sex"] + titanic["Pclass"].astype(str)

    def deviance(columns):
        dummies = pd.get_dummies(columns.astype(str))
        model = LogisticRegression(C=1e9, tol=1e-8).fit(dummies, titanic["Survived"])
        return 2 * log_loss(titanic["Survived"], model.predict_proba(dummies), normalize=False)

    statistic = deviance(titanic[["Sex", "Pclass"]]) - deviance(cells)
    report = titanic.split.report("Survived", features=["Sex", "Pclass"], unit=None)
    p_value = report.interactions()["p_value"].item()
    assert p_value == pytest.approx(np.exp(-28.8 / 2), rel=0.9)
    assert stats.chi2.isf(p_value, df=2) == pytest.approx(statistic, rel=0.1)
