import pickle
import re

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy.stats import ks_2samp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import pdsplit
from tests.helpers import applicants, at_rates, report_of
from tests.render.engines import TABLE

pytestmark = pytest.mark.filterwarnings("ignore:Values that fitting never saw")


@pytest.fixture(scope="module")
def report():
    return applicants().split.report(method="optimal", min_events=20)


def test_points_by_hand():
    # Odds of 50 to 1 score 600, and odds of 12.5 to 1 are two halvings below.
    x, y = at_rates(["low", "high"], [1 / 51, 2 / 27], rows=51 * 27 * 100)
    points = report_of(x, y).scorecard().table.set_index("bin")["points"]
    assert points.to_dict() == pytest.approx({"low": 600, "high": 560}, abs=0.05)


def test_it_is_a_logistic_regression_on_the_woe(report):
    frame, card = applicants(), report.scorecard(["x", "town"], points=500, odds=10, pdo=40)
    model = LogisticRegression(tol=1e-10).fit(report.transform(frame), frame["y"])
    chance = model.predict_proba(report.transform(frame))[:, 1]
    assert card.probability(frame).to_numpy() == pytest.approx(chance, abs=1e-6)
    expected = 500 + 40 * np.log2((1 - chance) / chance / 10)
    assert card.score(frame).to_numpy() == pytest.approx(expected, abs=1e-3)


def test_sql_a_loaded_card_and_polars_give_the_same_scores(report, database, tmp_path):
    new, card = applicants(1, 200).replace("Ely", "Fife"), report.scorecard(["x", "town"])
    expected = card.score(new).tolist()
    card.to_json(tmp_path / "card.json")
    assert pdsplit.load(tmp_path / "card.json").score(new).tolist() == expected
    assert pickle.loads(pickle.dumps(card)).score(pl.from_pandas(new)).tolist() == expected
    database.store(new)
    names, rows = database.run(card.to_sql(TABLE, database.dialect, keep=["place"]))
    assert (names, [score for _, score in sorted(rows)]) == (["place", "score"], expected)


def test_performance(report):
    new, card = applicants(2), report.scorecard()
    found, score, event = card.performance(new), card.score(new), new["y"] == 1
    assert found.auc == pytest.approx(roc_auc_score(event, -score))
    assert found.ks == pytest.approx(ks_2samp(score[event], score[~event]).statistic)
    assert found.table[["rows", "events"]].sum().tolist() == [len(new), event.sum()]
    assert found.chart().to_dict()
    assert "AUC" in found._repr_html_()


def test_a_wrong_sign_is_named(rng):
    a = rng.normal(size=8000)
    b = a + rng.normal(size=8000) / 2
    frame = pd.DataFrame({"a": a, "b": b, "y": 2 * a - b + rng.normal(size=8000) > 0})
    with pytest.warns(UserWarning, match='"b" has the wrong sign'):
        frame.split.report().scorecard(["a", "b"])


def test_a_source_gives_the_card_of_pandas(report, tmp_path):
    applicants().to_parquet(tmp_path / "rows.parquet")
    on_disk = pdsplit.report(str(tmp_path / "rows.parquet"), method="optimal", min_events=20)
    pd.testing.assert_frame_equal(on_disk.scorecard().table, report.scorecard().table)


def test_exports_list_every_member(tmp_path):
    levels = [f"=state {each}" for each in range(12)]
    frame = pd.DataFrame(dict(zip("xy", at_rates(levels, [0.1] * 9 + [0.5] * 3), strict=True)))
    report = frame.split.report(bins={"x": [levels[:9]]})
    for each, options in ((report, {"other": frame}), (report.scorecard(), {})):
        each.to_html(tmp_path / "a.html", **options)
        each.to_excel(tmp_path / "a.xlsx", **options)
        book = openpyxl.load_workbook(tmp_path / "a.xlsx")
        assert sorted(cell.value for cell in book["Members"]["C"][1:]) == sorted(levels)
        assert all(level in (tmp_path / "a.html").read_text("utf-8") for level in levels)
        assert ("Validation bins" in book) == bool(options)


@pytest.mark.parametrize("scale", [{"odds": 0}, {"pdo": -20}, {"points": "600"}])
def test_a_bad_scale(report, scale):
    with pytest.raises(ValueError, match="must be a number"):
        report.scorecard(**scale)


def test_performance_names_the_classes_that_it_expects():
    days = pdsplit.datasets.weather()
    with pytest.raises(ValueError, match='No row has a play of "no", "yes"'):
        days.split.report().scorecard().performance(days.assign(play="perhaps"))


def test_a_named_leak_is_warned_of():
    report = pdsplit.datasets.loans(2000).split.report()
    with pytest.warns(UserWarning, match='likely leak: "recovery_fee"'):
        report.scorecard(["recovery_fee", "home"])


def test_a_card_shows_its_points_with_text_as_text():
    x, y = at_rates(["<low>", "high"], [1 / 51, 2 / 27], rows=51 * 27 * 100)
    card = report_of(x, y).scorecard()
    assert re.search(r"<low> .* 600", repr(card))
    assert "&lt;low&gt;" in card._repr_html_()
