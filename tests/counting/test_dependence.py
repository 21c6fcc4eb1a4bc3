"""Rows that share a unit, form a series or were oversampled."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score

import pdsplit
from pdsplit import datasets
from pdsplit.sklearn import WoEEncoder
from tests.helpers import assert_same_report


def panel(rng, units=60, visits=8, noise=100):
    who = np.arange(units).repeat(visits)
    level, dose = rng.normal(size=units)[who], rng.normal(size=len(who))
    frame = pd.DataFrame(rng.normal(size=(units, noise))[who]).add_prefix("noise ")
    return frame.assign(
        who=np.char.add("w", who.astype(str)),
        visit=np.tile(np.arange(visits), units),
        dose=dose + 2 * rng.normal(size=units)[who],
        y=1.5 * level + 0.6 * dose + rng.normal(size=len(who)),
    )


def false_alarms(report):
    return (report.table["p_value"].filter(like="noise") < 0.05).mean()


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(("units", "visits"), [(20, 20), (200, 4), (6000, 20)])
def test_noise_per_unit_is_not_believed(units, visits, binary, rng):
    frame = panel(rng, units, visits)
    frame["y"] = frame["y"] > 0 if binary else frame["y"]
    report = frame.split.report("y")
    assert report.unit == ["who"]
    assert false_alarms(report) <= 0.1 < false_alarms(frame.split.report("y", unit=None))
    assert report.table.loc["dose", "p_value"] < 0.01
    assert report.table.loc["who", "verdict"] == "identifier"


def test_the_reason_counts_the_cases(rng):
    report = panel(rng).split.report("y")
    assert "one value per who, so there are 60 cases and not 480" in " ".join(
        report.table["reason"]
    )
    assert "unit: who" in str(report)
    assert any("share who" in note for note in report.notes)


def test_the_design_effect_is_kishs(rng):
    frame = panel(rng, visits=5).assign(y=np.arange(300) // 5 % 2)
    feature = frame.split.report("y").result.feature("noise 0")
    assert feature.design_effect == pytest.approx(5)  # 1 + (5 - 1) x 1 x 1


def test_every_source_and_order_finds_the_same(rng):
    frame = panel(rng, noise=3)
    report = frame.split.report("y")
    for other in (pa.table(frame), frame.sample(frac=1, random_state=0)):
        assert_same_report(pdsplit.report(other, "y"), report)
    for other in (
        frame.split.report("y", features="noise 0"),
        frame.set_index(["who", "visit"]).split.report("y"),
    ):
        assert other.unit == ["who"]
        assert other.table.loc["noise 0", "p_value"] == pytest.approx(
            report.table.loc["noise 0", "p_value"]
        )


def test_given_units_may_be_crossed_or_compound(rng):
    person, item = np.indices((40, 30)).reshape(2, -1)
    y = rng.normal(size=40)[person] + rng.normal(size=30)[item] + rng.normal(size=1200)
    noise = rng.normal(size=(40, 200))[person] + rng.normal(size=(30, 200))[item]
    frame = pd.DataFrame(noise).add_prefix("noise ").assign(a=person, b=item, y=y)
    assert false_alarms(frame.split.report("y", unit=["a", "b"])) <= 0.1
    frame = panel(rng).assign(site=np.arange(480) // 160, number=np.arange(480) // 8 % 20)
    assert false_alarms(frame.split.report("y", unit=["site", "number"])) <= 0.1


@pytest.mark.parametrize("memory", [0.5, 0.9, 1])
@pytest.mark.parametrize("rows", [80, 1000])
def test_series_are_not_linked_by_their_drift(memory, rows, rng):
    steps = rng.normal(size=(rows, 302))
    steps[:, 0] += steps[:, 1]
    series = pd.DataFrame(
        lfilter([1], [1, -memory], steps, axis=0), pd.date_range("2020", periods=rows)
    )
    frame = series.add_prefix("noise ").rename(columns={"noise 0": "y", "noise 1": "cause"})
    report = frame.split.report("y")
    assert (report.time, report.unit) == ("index", [])
    assert false_alarms(report) <= 0.1
    assert report.table.loc["cause", "p_value"] < 0.01


@pytest.mark.parametrize("kind", ["numbers", "levels"])
def test_oversampled_rows_are_no_more_evidence(kind, rng):
    cells = rng.normal(size=(1000, 200)) if kind == "numbers" else rng.integers(0, 4, (1000, 200))
    frame = pd.DataFrame(cells).add_prefix("noise ").assign(y=np.arange(1000) < 100)
    frame = frame.iloc[np.append(np.arange(1000), rng.integers(0, 100, 800))]
    assert false_alarms(frame.split.report("y")) <= 0.1


def test_ordinary_tables_have_no_unit_or_time(rng):
    days = rng.integers(0, 2000, 5000)
    frame = pd.DataFrame(
        {"joined": pd.Timestamp("2018") + pd.to_timedelta(days, "D"), "years": days // 50}
    )
    frame = frame.assign(band=days // 500, senior=days > 1500, y=days / 700 + rng.normal(size=5000))
    for report in (
        frame.split.report("y"),
        datasets.loans().split.report(),
        datasets.weather().split.report(),
    ):
        assert (report.unit, report.time) == ([], None)


def test_a_postcode_that_fixes_the_town_is_still_a_feature(rng):
    code = rng.integers(0, 100, 5000)
    places = pd.DataFrame({"postcode": code, "town": code * 7 % 20, "region": code * 7 % 4})
    frame = places.astype(str) + "x"
    report = frame.split.report(rng.normal(size=100)[code] + rng.normal(size=5000))
    assert report.table.loc["postcode", "verdict"] == "keep"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "woh"}, 'Did you mean "who"'),
        ({"time": "who"}, "dates or numbers"),
        ({"unit": "y"}, "is the target"),
    ],
)
def test_bad_arguments(options, message, rng):
    with pytest.raises(ValueError, match=message):
        panel(rng, noise=1).split.report("y", **options)


def test_the_unit_survives_saving_and_editing(rng, tmp_path):
    report = panel(rng, noise=3).split.report("y")
    report.to_json(tmp_path / "panel.json")
    edited = report.rebin("noise 0").rebin("who")
    for other in (
        pdsplit.load(tmp_path / "panel.json"),
        pickle.loads(pickle.dumps(report)),
        edited,
    ):
        assert other.unit == ["who"]
        assert_same_report(other, report)
    assert report.within("dose", report["dose"].table.index[0]).unit == ["who"]


def test_the_analyses_allow_for_units(rng):
    frame = panel(rng, 300, 8, 12)
    frame["y"] = frame["y"] > 0
    report = frame.assign(late=np.arange(2400) >= 1600).split.report("y")
    assert (report.interactions(None)["q_value"] < 0.05).sum() <= 1
    assert (report.stability(by="late")["verdict"] != "stable").sum() <= 1
    assert report.importance()["importance"].filter(like="noise").mean() < 0.01
    woe = WoEEncoder(method="quantile").fit_transform(frame.filter(regex="noise|who"), frame["y"])
    assert roc_auc_score(frame["y"], woe.sum(axis=1)) < 0.55


def test_an_amount_that_differs_among_a_persons_options_is_no_unit(rng):
    person, option = np.indices((200, 4)).reshape(2, -1)
    wait = np.where(option == 0, 0, option * 30 + 3 * rng.integers(0, 8, 800))
    liking = -wait / 30 + 2 * (wait % 2) + rng.gumbel(size=800)
    chosen = liking == liking.reshape(200, 4).max(axis=1)[person]
    features = pd.DataFrame({"traveller": person, "option": option.astype(str), "wait": wait})
    report = features.split.report(chosen)
    assert (report.unit, report.table.loc["wait", "verdict"]) == ([], "keep")
    woe = WoEEncoder().fit_transform(features[["traveller", "wait"]], chosen)
    assert roc_auc_score(chosen, woe[:, -1]) > 0.6


def test_a_few_ties_in_an_amount_make_no_unit(rng):
    area, length = rng.lognormal(size=(2, 1000))
    again = np.append(np.arange(1000), rng.integers(0, 1000, 100))
    frame = pd.DataFrame({"area": area[again], "length": length[again]})
    frame = frame.assign(weight=rng.normal(size=1100), y=rng.normal(size=1000)[again])
    assert frame.split.report("y").unit == []


def test_flags_made_from_a_number_do_not_make_it_a_unit(rng):
    years = rng.integers(0, 20, 3000)
    frame = pd.DataFrame({"years": years, "twelve": years == 12, "middle": years // 5 == 1})
    assert frame.split.report(3 * frame["twelve"] + rng.normal(size=3000)).unit == []


def test_the_reason_of_noise_names_the_unit(rng):
    table = panel(rng, units=400, noise=20).split.report("y").table
    noise = table[table["verdict"] == "noise"].filter(like="noise", axis=0)
    assert len(noise) > 5
    assert noise["reason"].str.contains("one value per who").all()


def daily_events(rng, jitter=3):
    """Five rows a day, with a target and noise that both wander."""
    day = np.arange(400).repeat(5)
    walks = pd.DataFrame(rng.normal(size=(400, 60)).cumsum(axis=0)[day]).add_prefix("noise ")
    frame = pd.DataFrame({"date": pd.Timestamp("2022") + pd.to_timedelta(day, "D")}).join(walks)
    level = rng.normal(size=400).cumsum() + jitter * rng.normal(size=400)
    return frame.assign(y=level[day] + rng.normal(size=2000))


@pytest.mark.parametrize("jitter", [0, 3])
def test_a_date_that_fixes_other_columns_is_still_the_time(jitter, rng):
    report = daily_events(rng, jitter).split.report("y")
    assert (report.time, report.unit) == ("date", [])
    assert false_alarms(report) <= 0.15


def test_text_in_parquet_is_read_as_in_pandas(rng, tmp_path):
    days = daily_events(rng).astype({"date": str})
    visits = panel(rng, noise=3)
    visits["who"] = visits["who"].radd("person ").mask(visits["visit"] > 3, lambda x: x.str.upper())
    for frame in (days, visits):
        frame.to_parquet(tmp_path / "rows.parquet")
        assert_same_report(pdsplit.report(tmp_path, "y"), frame.split.report("y"))


@pytest.mark.parametrize("binary", [False, True])
def test_a_few_huge_units_do_not_hide_what_the_many_show(binary, rng):
    who = np.arange(300).repeat(np.append([2000] * 3, rng.integers(1, 5, 297)))
    cause, level = rng.normal(size=(2, 300))
    frame = pd.DataFrame(rng.normal(size=(300, 300))[who]).add_prefix("noise ")
    y = (cause + level)[who]
    frame = frame.assign(who=who, cause=cause[who], y=y > 0 if binary else y)
    report = frame.split.report("y", unit="who")
    assert report.table.loc["cause", "q_value"] < 0.001
    assert false_alarms(report) <= 0.07


@pytest.mark.parametrize("target", ["amount", "rare event"])
@pytest.mark.parametrize("of_unit", [1, 0.5])
def test_noise_is_not_believed_when_units_differ_in_size(target, of_unit):
    alarms = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        who = np.arange(300).repeat(np.ceil(rng.lognormal(1, 2, 300)).astype(int))
        y = of_unit**0.5 * rng.normal(size=300)[who] + rng.normal(0, (1 - of_unit) ** 0.5, len(who))
        frame = pd.DataFrame(rng.normal(size=(300, 40))[who]).add_prefix("noise ").assign(who=who)
        report = frame.split.report(y if target == "amount" else y > 1.3, unit="who")
        alarms.append(false_alarms(report))
    assert np.mean(alarms) <= 0.07


@pytest.mark.parametrize("stores", [2, 5, 12])
def test_a_few_series_side_by_side(stores, rng):
    steps = rng.normal(size=(stores, 300, 102))
    steps[..., 0] += steps[..., 1] / 2
    frame = pd.DataFrame(steps.cumsum(axis=1).reshape(-1, 102)).add_prefix("noise ")
    frame = frame.rename(columns={"noise 0": "y", "noise 1": "cause"}).assign(
        store=np.arange(stores).repeat(300),
        date=np.tile(pd.date_range("2020", periods=300), stores),
    )
    report = frame.split.report("y")
    assert (report.unit, report.time) == (["store"], "date")
    assert false_alarms(report) <= 0.1
    assert report.table.loc["cause", "p_value"] < 0.001

    features, event = frame[["store", "date"]], frame["y"] + 30 * (frame["store"] == 0) > 15
    woe = WoEEncoder(unit="store", time="date", suspects=True).fit_transform(features, event)
    assert roc_auc_score(event, woe[:, 0]) > 0.6


def test_yearly_figures_joined_to_many_rows_are_a_series(rng):
    year = rng.integers(0, 40, 4000)
    walks = rng.normal(size=(40, 41)).cumsum(axis=0)[year]
    frame = pd.DataFrame(walks[:, 1:]).add_prefix("noise ").assign(year=1980 + year)
    report = frame.split.report(walks[:, 0] + rng.normal(0, 3, 4000))
    assert (report.unit, report.time) == ([], "year")
    assert false_alarms(report) <= 0.15


def test_a_few_patients_series_stay_whole_in_the_folds():
    patient = np.arange(10).repeat(100)
    frame = pd.DataFrame({"patient": patient, "height": 160.5 + patient})
    frame["date"] = np.tile(pd.date_range("2020", periods=100), 10)
    event = (patient % 2 == 1) ^ (np.arange(1000) % 10 == 0)
    encoder = WoEEncoder(method="quantile", unit="patient", time="date", suspects=True)
    woe = encoder.set_output(transform="pandas").fit_transform(frame, event)
    assert roc_auc_score(event, woe["height"]) < 0.6
