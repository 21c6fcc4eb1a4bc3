"""Bins obey the limits given, and edits add up."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import pdsplit
from pdsplit.sklearn import WoEEncoder
from tests.helpers import applicants, at_rates, report_of, rows_of
from tests.render.engines import Sql, assert_sql_equals_transform

pytestmark = pytest.mark.filterwarnings("ignore:Values that fitting never saw")


@settings(max_examples=60, derandomize=True)
@given(
    st.integers(0, 99),
    st.integers(2, 8),
    st.sampled_from([0.01, 0.05, 0.2]),
    st.sampled_from([1, 10, 40]),
    st.sampled_from(["up", "down"]),
)
def test_optimal_bins_meet_every_limit(seed, bins, min_share, min_events, monotone):
    frame = applicants(seed)
    limits = {"bins": bins, "min_share": min_share, "min_events": min_events, "monotone": monotone}
    report = frame.split.report(method="optimal", **limits)
    for name, governed in (("x", frame["x"] > -999), ("town", frame["town"].notna())):
        regular = len(report[name].groups) or len(report[name].edges) + 1
        table = report[name].table
        assert table["rows"].sum() == len(frame)
        assert table["events"].min() >= min_events
        assert regular <= bins
        assert table["rows"][:regular].min() >= min_share * governed.sum() - 1e-6
        steps = np.diff(table["rate"][:regular]) * (1 if monotone == "up" else -1)
        assert (steps >= -1e-12).all()


@settings(max_examples=40, derandomize=True)
@given(st.data(), st.sampled_from(["quantile", "optimal"]))
def test_after_any_edits_the_table_transform_and_sql_agree(tmp_path_factory, data, method):
    frame = applicants(rows=300)
    report = frame.split.report(method=method)
    for _ in range(data.draw(st.integers(1, 5))):
        name = data.draw(st.sampled_from(["x", "town"]))
        labels = report[name].table.index.tolist()
        step = data.draw(st.sampled_from(["merge", "merge", "rebin", "refit"]))
        if step == "refit":
            frame = applicants(data.draw(st.integers(1, 9)), 300).replace("Ely", "Fife")
            report = report.refit(frame)
        elif step == "rebin":
            report = report.rebin(name, [-1, 0.5] if name == "x" else [["Ayr", "Cork"]])
        elif len(labels) > 3 and "," not in labels[-1]:  # the last bin is no range
            first = data.draw(st.integers(0, len(labels) - 2))
            second = data.draw(st.sampled_from([first + 1, -1]))
            report = report.merge(name, [labels[first], labels[second]])
    report.to_json(path := tmp_path_factory.getbasetemp() / "edited.json")
    for each in (report, pdsplit.load(path)):
        for name, labels in each.transform(frame, "bin").items():
            table = report[name].table
            events = frame["y"].groupby(labels, observed=False).sum()
            assert events[table.index].tolist() == table["events"].tolist()
            assert table["rows"].sum() == len(frame)
    with duckdb.connect() as connection:
        assert_sql_equals_transform(Sql("duckdb", connection), report, frame)


def test_merging_the_missing_bin_by_hand():
    x, y = [1] * 4 + [2] * 4 + [np.nan] * 2, [0, 0, 0, 1, 1, 1, 1, 0, 0, 0]
    before = report_of(x, y)
    for report in (before, pickle.loads(pickle.dumps(before))):
        after = report.merge("x", ["(missing)", 1])
        assert after["x"].table["rows"].to_dict() == {"1 | (missing)": 6, "2": 4}
        assert after["x"].table["woe"].tolist() == pytest.approx(np.log([(1 / 4) / (5 / 6), 4.5]))
        assert after.table.loc["x", "iv"] == pytest.approx(7 / 12 * np.log(15))
        assert after.table.loc["x", ["missing", "p_value"]].equals(
            before.table.loc["x", ["missing", "p_value"]]
        )


def test_edits_survive_other_edits_parts_and_estimators():
    frame = applicants()
    report = frame.split.report(bins={"x": [-1, 0, 1]}).merge("x", ["(missing)", "(-inf, -1)"])
    report = report.merge("town", ["Ayr", "Ely"]).merge("town", ["Ayr | Ely", "Bath"])
    assert ["Ayr", "Bath", "Ely"] in report["town"].groups
    assert report.rebin("x", [-0.5, 1])["x"].table.index[0] == "(-inf, -0.5) | (missing)"
    assert report.within("town", "Cork")["x"].table.index[0] == "(-inf, -1) | (missing)"
    encoder = WoEEncoder(bins=report).fit(frame[["x", "town"]], frame["y"])
    assert encoder.transform(frame[["x", "town"]]) == pytest.approx(
        report.transform(frame).to_numpy()
    )
    assert encoder.fit_transform(frame[["x", "town"]], frame["y"]).shape == (1500, 2)


def test_refit_counts_the_same_bins_on_other_rows():
    report, new = applicants().split.report(method="optimal"), applicants(1)
    edges = [-np.inf, *report["x"].edges, np.inf]
    expected = pd.cut(new["x"][new["x"] > -999], edges, right=False).value_counts(sort=False)
    for refitted in (pickle.loads(pickle.dumps(report)).refit(new), new.split.report(bins=report)):
        assert refitted["x"].table["rows"].tolist()[:-2] == expected.tolist()
        assert refitted["town"].groups == report["town"].groups


def test_a_rare_tail_gets_a_bin():
    x, y = np.repeat([0, 1, 2], [2920, 50, 30]), np.zeros(3000, bool)
    y[:150] = y[2920:2929] = y[2970:2975] = True
    assert list(rows_of(x, y, method="optimal").values()) == [2920, 80]


def test_no_selected_feature_is_a_constant(read):
    frame = read("r/Caravan")
    report = frame.split.report("Purchase", method="optimal")
    assert report.transform(frame, features=report.select()).nunique().min() > 1


def test_what_a_trend_flattens_is_left_out():
    report = report_of(*at_rates([1, 2, 3], [0.1, 0.3, 0.5]), method="optimal", monotone="down")
    with pytest.warns(UserWarning, match="single bin"):
        assert report.transform(pd.DataFrame({"x": [1]})).shape == (1, 0)


def test_rare_bands_join_their_neighbours(rng):
    band = np.append([0, 0, 1, 1, 2], rng.integers(3, 38, 4000))
    x = [f"{640 + 5 * each}-{644 + 5 * each}" for each in band]
    y = (rng.random(len(band)) < 0.5 - band / 100) | (band < 3)
    groups = report_of(x, y, method="optimal")["x"].groups
    assert len(groups) <= 10
    assert [level for group in groups for level in group] == sorted(set(x))


def test_only_neighbours_of_an_ordered_categorical_merge():
    x, y = at_rates(list("ABCDE"), [0.05, 0.25, 0.1, 0.4, 0.25])
    report = report_of(pd.Categorical(x, ordered=True), y, method="optimal", monotone="up")
    assert report["x"].groups == [["A"], ["B", "C"], ["D", "E"]]


def test_a_number_of_bins_holds_for_levels():
    x, y = np.repeat(["one", "two", "rare"], [500, 480, 20]), np.zeros(1000, bool)
    y[:50] = y[500:600] = y[980:] = True
    assert len(rows_of(x, y, method="optimal", bins=2)) == 2


def test_values_set_apart(read):
    frame = read("hmeq")
    forced = frame.split.report("BAD", method="optimal", monotone={"LOAN": "down"})
    assert forced["LOAN"].table["rate"].is_monotonic_decreasing
    report = frame.split.report("BAD", method="optimal")
    edited = report.rebin("LOAN", [report["LOAN"].edges[0] + 100, *report["LOAN"].edges[1:]])
    assert "15000" in report["LOAN"].table.index
    assert "15000" in edited["LOAN"].table.index


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.rebin("x", [0]).rebin("x", monotone="up"), "bins that are given"),
        (lambda r: r.rebin("x", special=[[1, 2]]), "merge"),
        (lambda r: r.rebin("town", special=["Bth"]), 'Did you mean "Bath"'),
        (lambda r: r.rebin("x", special=["refused"]), "refused"),
        (lambda r: r.rebin("town", 3, method="quantile"), 'method="optimal"'),
        (lambda r: r.rebin("x", 3, method="mdl"), "no effect"),
        (lambda r: r.rebin("x", method="width", min_events=5), "no effect"),
        (lambda r: r.rebin("x", [-1, 1]).merge("x", ["(-inf, -1)", "[1, inf)"]), "neighbouring"),
        (lambda r: r.merge("x", ["(missing)"]), "two or more"),
        (lambda r: r.merge("x", ["(missing)", "(mising)"]), "Did you mean"),
    ],
)
def test_an_argument_takes_effect_or_raises(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(applicants().split.report(method="optimal"))


def test_options_by_feature_and_several_events():
    frame = applicants().assign(status=lambda f: f["y"] * (1 + f.index % 2)).drop(columns="y")
    report = frame.split.report(
        "status", positive=[1, 2], method={"x": "optimal"}, min_share={"x": 0.3}
    )
    expected = applicants().split.report().rebin("x", method="optimal", min_share=0.3)
    assert report.positive == [1, 2] == report.refit(frame).positive
    assert report.table["iv"].tolist() == pytest.approx(expected.table["iv"].tolist())


def test_stability_says_whether_the_woe_held(rng):
    def rows():
        return applicants(rng.integers(99), 3000).assign(
            noise=pd.Categorical(rng.integers(0, 50, 3000))
        )

    train, valid = rows(), rows()
    report = train.split.report("y", method="optimal")
    check = report.stability(valid)
    assert check["verdict"].to_dict() == {"noise": "faded", "x": "stable", "town": "stable"}
    for column, side in (("auc", train), ("auc_other", valid)):
        for name, woe in report.transform(side).items():
            assert check.loc[name, column] == pytest.approx(roc_auc_score(side["y"], woe))
    bins = check.bins("town")
    assert bins["psi"].sum() == pytest.approx(check.loc["town", "psi"])
    assert bins.loc["(missing)", "rate_other"] == pytest.approx(
        valid["y"][valid["town"].isna()].mean()
    )


def test_groups_reach_the_folds():
    frame = applicants(rows=400)
    x, y, groups = frame[["x"]], frame["y"], np.arange(400) // 8
    folds = list(GroupKFold(4).split(x, y, groups))
    expected = WoEEncoder(cv=folds).fit_transform(x, y)
    assert WoEEncoder(cv=GroupKFold(4)).fit_transform(x, y, groups=groups) == pytest.approx(
        expected
    )
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(WoEEncoder(cv=GroupKFold(4)), LogisticRegression())
        scores = cross_val_score(model, x, y, cv=GroupKFold(2), params={"groups": groups})
    assert np.isfinite(scores).all()
    with pytest.raises(ValueError, match="ignores groups"):
        WoEEncoder(cv=KFold()).fit_transform(x, y, groups=groups)
    with pytest.raises(ValueError, match="Pass a splitter"):
        WoEEncoder(cv=folds).fit_transform(x[:200], y[:200])


def test_a_part_keeps_its_filter_on_other_rows():
    new, part = applicants(1), applicants().split.report().within("town", "Ayr")
    rows = (new["town"] == "Ayr").sum()
    assert part.refit(new).rows == rows
    assert part.scorecard(["x"]).performance(new).table["rows"].sum() == rows


def test_refit_on_rows_that_lack_one_of_the_events():
    frame = applicants().assign(y=lambda f: f["y"] * (1 + f.index % 2))
    refitted = frame.split.report(positive=[1, 2]).refit(frame[frame["y"] < 2])
    assert refitted["x"].table["events"].sum() == (frame["y"] == 1).sum()


def test_a_special_level_after_a_merge():
    merged = applicants().split.report().merge("town", ["Ayr", "Ely"])
    labels = merged.rebin("town", special=["Bath"])["town"].table.index
    assert labels.tolist() == ["Ayr | Ely", "Cork", "Derry", "Bath", "(missing)"]


@pytest.mark.parametrize(
    "option", [{"special": [0]}, {"view": {"x": "levels"}}, {"method": {"x": "mdl"}}]
)
def test_another_reports_bins_take_no_other_options(option):
    with pytest.raises(ValueError, match="another report's bins"):
        applicants().split.report(bins=applicants().split.report(), **option)


def test_an_unseen_bin_keeps_its_name_when_merged():
    old = pd.DataFrame({"x": ["red", "blue"] * 10, "y": [0, 1, 1, 1] * 5})
    new = old.assign(x=["red", "blue", "green", "green"] * 5)
    merged = old.split.report("y").refit(new).merge("x", ["red", "(unseen)"])
    assert merged["x"].table["rows"].to_dict() == {"blue": 5, "red | (unseen)": 15}
