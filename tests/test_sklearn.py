import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from pdsplit import datasets
from pdsplit.sklearn import FeatureScreener, WoEEncoder


@pytest.fixture(scope="module")
def loans():
    frame = datasets.loans(2000).drop(columns="recovery_fee")
    return frame, frame.pop("default")


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([WoEEncoder(), FeatureScreener()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_transform_is_the_reports(loans):
    X, y = loans
    encoder = WoEEncoder().set_output(transform="pandas").fit(X, y)
    pd.testing.assert_frame_equal(
        encoder.transform(X), X.split.report(y, method="optimal").transform(X)
    )
    copy = pickle.loads(pickle.dumps(encoder))
    pd.testing.assert_frame_equal(copy.transform(X), encoder.transform(X))
    assert b"L000" not in pickle.dumps(encoder)


def test_each_fold_is_encoded_by_the_others(loans):
    X, y = loans[0][["age", "home", "debt_ratio"]], loans[1]
    fold = np.arange(len(y)) % 2
    woe = WoEEncoder(cv=PredefinedSplit(fold)).fit_transform(X, y)
    expected = WoEEncoder().fit(X[fold == 1], y[fold == 1]).transform(X[fold == 0])
    assert woe[fold == 0] == pytest.approx(expected)


def test_a_model_does_not_learn_from_its_own_labels(rng):
    X = pd.DataFrame({"code": pd.Categorical(rng.integers(0, 300, 3000))})
    y = rng.random(3000) < 0.5
    encoder = WoEEncoder(method="quantile")
    assert roc_auc_score(y, encoder.fit_transform(X, y)[:, 0]) == pytest.approx(0.5, abs=0.04)
    assert roc_auc_score(y, encoder.transform(X)[:, 0]) > 0.65


def test_every_fold_keeps_the_event(rng):
    X = pd.DataFrame({"x": ["a"] * 101 + ["b"] * 100})
    y = np.where(np.arange(201) % 10 == 0, X["x"][::-1], X["x"])
    woe = WoEEncoder().fit_transform(X, y)[:, 0]
    assert len(set(np.sign(woe[:101]))) == 1


def test_arrays_weights_and_many_classes(loans):
    X, y = loans[0][["age", "home"]], loans[0]["region"]
    weights = np.linspace(1, 2, len(y))
    encoder = WoEEncoder(method="quantile").fit(X.to_numpy(), y.to_numpy(), sample_weight=weights)
    assert encoder.get_feature_names_out().tolist()[:2] == ["x0_east", "x0_north"]
    north = X.split.report(y, positive="north", weights=weights).transform(X)
    assert encoder.transform(X.to_numpy())[:, [1, 5]] == pytest.approx(north.to_numpy())


def test_the_screener_keeps_what_select_keeps(loans):
    X, y = loans
    screener = FeatureScreener().fit(X, y)
    assert set(screener.get_feature_names_out()) == set(X.split.report(y).select())
    pd.testing.assert_frame_equal(screener.transform(X), X[screener.get_feature_names_out()])
    assert clone(screener).set_params(top=1).fit(X, y).get_feature_names_out() == ["credit_score"]


def test_grid_search_on_a_raw_frame(loans):
    model = make_pipeline(FeatureScreener(), WoEEncoder(), LogisticRegression())
    search = GridSearchCV(
        model, {"featurescreener__top": [1, None]}, scoring="roc_auc", cv=3, error_score="raise"
    )
    assert search.fit(*loans).best_params_ == {"featurescreener__top": None}


@pytest.mark.filterwarnings("ignore:Values that fitting never saw")
def test_random_postcodes_cost_nothing_on_real_data(read, rng):
    X = read("german_credit")
    y = X.pop("creditability") == "bad"
    noisy = X.assign(
        **{name: np.char.add("c", rng.integers(0, 500, 1000).astype(str)) for name in "abc"}
    )
    model = make_pipeline(WoEEncoder(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    plain, with_noise = (
        cross_val_score(model, each, y, cv=folds, scoring="roc_auc").mean() for each in (X, noisy)
    )
    assert plain > 0.77
    assert plain - with_noise < 0.005


def test_folds_are_rows_of_x_and_none_sees_its_own_labels(loans):
    X, y = loans[0][["home"]], loans[1].mask(np.arange(2000) < 5)
    first, second = np.arange(1000), np.arange(1000, 2000)
    with pytest.warns(UserWarning, match="1,000 rows in no test fold"):
        woe = WoEEncoder(cv=[(first, second)]).fit_transform(X, y)
    assert not woe[first].any()
    assert woe[second] == pytest.approx(WoEEncoder().fit(X[:1000], y[:1000]).transform(X[1000:]))


def test_a_fold_with_no_events_says_nothing(loans):
    woe = WoEEncoder().fit_transform(loans[0][["home"]], np.arange(2000) == 3)
    assert woe[3] == 0


def test_a_polars_frame_keeps_its_types(rng):
    days = pl.Series("day", np.datetime64("2020", "us") + np.arange(400) * np.timedelta64(1, "D"))
    X = pl.DataFrame([days, pl.Series("noise", rng.normal(size=400))])
    y = rng.random(400) < np.linspace(0.1, 0.9, 400)
    finer = X.with_columns(pl.col("day").dt.cast_time_unit("ns"))
    expected = WoEEncoder().fit(X.to_pandas(), y).transform(X.to_pandas())
    np.testing.assert_allclose(WoEEncoder().fit(X, y).transform(finer), expected)
    assert FeatureScreener().fit_transform(X, y).equals(X.select("day"))


def test_no_folds_at_all(loans):
    with pytest.raises(ValueError, match="no folds"):
        WoEEncoder(cv=[]).fit_transform(loans[0][["home"]], loans[1])
