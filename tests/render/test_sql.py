import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets
from tests.helpers import mixed_frame, odd_names_frame, report_of
from tests.render.engines import TABLE, assert_sql_equals_transform

pytestmark = pytest.mark.filterwarnings("ignore:Values that fitting never saw")


def wider(rows, seed):
    frame, rng = mixed_frame(rows, seed), np.random.default_rng(seed)
    days = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 40, rows), "D")
    return frame.drop(columns="key").assign(
        tenths=rng.integers(1, 11, rows) * 0.1,
        tenths32=(rng.integers(1, 11, rows) * 0.1).astype("float32"),
        day=days.where(rng.random(rows) < 0.9),
        zoned=days.tz_localize("America/New_York"),
        iso=np.where(
            rng.random(rows) < 0.1,
            rng.choice(["unknown", "0000-00-00"], rows),
            days.strftime("%Y-%m-%d"),
        ),
        huge=2**60 + rng.integers(0, 4, rows),
        codes=rng.choice(["a", "A", " b", "n/a"], rows),
        city=rng.choice(["Zürich", "ZÜRICH", "城市\u3000", "back\\slash", "\tO'Hare "], rows),
        graded=pd.Categorical(rng.choice([1.0, 2.0, 2.5, np.nan], rows)),
        exact=pd.Categorical(rng.choice(["b", "b ", "?", None], rows)),
    )


@pytest.mark.parametrize("method", ["quantile", "optimal"])
def test_every_kind_of_column(database, method):
    fitted, new = wider(300, 0), wider(120, 1)
    if database.dialect == "mysql":  # it has no zones, and no infinity
        fitted, new = (each.drop(columns="zoned").assign(endless=0.5) for each in (fitted, new))
    special = {"tenths32": [0.7], "day": ["2024-01-05"], "endless": [np.inf], "typed": [7]}
    report = fitted.split.report("y", method=method, special=special, bins={"tenths": [0.3, 0.7]})
    new.loc[:2, "text"] = ["RED", "mauve", None]
    new.loc[:2, "typed"] = ["declined", " 7.0", "1-2"]
    new.loc[0, ["single", "normal", "iso"]] = [
        np.nan,
        -1e300 if database.dialect == "mysql" else -np.inf,
        "soon",
    ]
    for name in ("normal", "single", "offset", "when"):
        edges = report[name].edges
        new.loc[5 : 4 + len(edges), name] = pd.Series(edges, dtype=new[name].dtype).to_numpy()
    assert_sql_equals_transform(database, report, new)


def test_quotes_in_names_and_levels(database):
    assert_sql_equals_transform(database, odd_names_frame().split.report(), odd_names_frame())


def test_the_missing_bins_woe(database):
    frame = pd.DataFrame({"x": [5] * 4 + [np.nan] * 4, "y": [1, 0, 0, 0, 1, 1, 1, 0]})
    database.store(frame)
    rows = database.run(frame.split.report().to_sql(TABLE, database.dialect))[1]
    assert [woe for (woe,) in rows[4:]] == pytest.approx([np.log(3)] * 4)


def test_durations(database):
    frame = pd.DataFrame(
        {"wait": pd.to_timedelta(np.arange(-50, 150) * 7, "h"), "y": np.arange(200) % 3 == 0}
    )
    if database.dialect in ("sqlite", "mysql"):
        with pytest.raises(ValueError, match='"wait" holds durations'):
            frame.split.report().to_sql("t", database.dialect)
    else:
        assert_sql_equals_transform(database, frame.split.report(), frame)


def test_real_data(database, read):
    frame = read("telco_churn")
    assert_sql_equals_transform(database, frame.split.report(method="optimal"), frame[400:1000])


@pytest.mark.parametrize("x", [["$1", "$2"], ["1,5", "2,5"], ["13/01/2024", "14/01/2024"]])
def test_text_that_no_plain_cast_reads_is_refused(x):
    with pytest.raises(ValueError, match='"x" is text that a plain SQL cast'):
        report_of(x).to_sql("t")


def test_tables_and_dialects():
    report = datasets.weather().split.report()
    assert report.to_sql("risk.days", "PostgreSQL").endswith('FROM "risk"."days"')
    assert report.to_sql(("a.b",), "spark").endswith("FROM `a.b`")
    with pytest.raises(ValueError, match='Did you mean "duckdb"'):
        report.to_sql("days", "duck")


def test_number_categories_stored_as_text(database):
    report = report_of(pd.Categorical([1.0, 2.0, 2.0, np.nan]))
    database.store(pd.DataFrame({"x": ["1.0", "2", None]}))
    rows = database.run(report.to_sql(TABLE, database.dialect, to="bin"))[1]
    assert rows == [("1",), ("2",), ("(missing)",)]


def test_values_at_the_ends_of_their_types(database, rng):
    y = rng.random(400) < 0.3
    odd = rng.random(400) < np.where(y, 0.3, 0.03)
    days = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 900, 400), "D"))
    frame = pd.DataFrame(
        {
            "end_of_time": days.dt.as_unit("us").mask(odd, pd.Timestamp("9999-12-31 23:59:59")),
            "latest": days.dt.as_unit("ns").mask(odd, pd.Timestamp.max),
            "largest": np.where(odd, 2**63 - 1, rng.integers(0, 999, 400)),
            "nines": np.where(odd, 9999999999999999, rng.integers(0, 999, 400)),
            "y": y,
        }
    )
    report = frame.split.report()
    assert report["largest"].table.loc[str(2**63 - 1), "rows"] == odd.sum()
    assert report["nines"].table.loc["9999999999999999", "rows"] == odd.sum()
    assert_sql_equals_transform(database, report, frame)


def test_a_float32_table_after_fitting_on_float64(database, rng):
    tenths = rng.integers(1, 31, 600) / 10
    few = pd.Categorical((tenths % 0.5).round(1).astype("float32"))
    frame = pd.DataFrame({"x": tenths, "few": few, "y": rng.random(600) < tenths / 4})
    report, single = frame.split.report(), frame.astype({"x": "float32"})
    pd.testing.assert_frame_equal(report.transform(single), report.transform(frame))
    assert_sql_equals_transform(database, report, single)


def test_levels_that_an_engine_could_confuse(database, rng):
    levels = ["a", "A", "Pena", "Peña", "${amount}", "50%", "a ", "\\n", "\U0001d49c"]
    frame = pd.DataFrame(
        {
            "exact": pd.Categorical(rng.choice(levels, 300)),
            "text": rng.choice([*levels[2:6], "\u3000Pena", "Pena\xa0"], 300),
            "y": rng.random(300) < 0.4,
        }
    )
    assert_sql_equals_transform(database, frame.split.report(), frame)


def test_views_and_rare_levels(database, rng):
    def rows():
        moments = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 3 * 10**7, 300), "s")
        return pd.DataFrame(
            dict.fromkeys(("hour", "weekday", "month"), moments)
            | {
                "code": rng.integers(0, 30, 300),
                "version": rng.choice(["3.1", "3.10", "3.2"], 300),
                "town": [f"town {each}" for each in rng.zipf(1.5, 300)],
                "y": rng.random(300) < 0.4,
            }
        )

    view = {part: part for part in ("hour", "weekday", "month")}
    report = rows().split.report(view=view | {"code": "levels", "version": "levels"})
    assert "(rare)" in report["town"].table.index
    assert_sql_equals_transform(database, report, rows())


def test_levels_are_grouped_by_output():
    levels = np.repeat([f"level {each}" for each in range(1000)], 6)
    query = report_of(levels, np.arange(6000) % 6 < np.arange(6000) // 6 % 3).to_sql("t")
    assert query.count("WHEN") == 4  # missing, and 0, 1 or 2 events in 6 rows


def test_an_untested_dialect_gets_numbers_only():
    assert "[x] < " in report_of(np.arange(100.0) / 3).to_sql("t", "tsql")
    with pytest.raises(ValueError, match='"x" holds text'):
        report_of(["a", "b", "b"] * 9).to_sql("t", "tsql")


@pytest.mark.parametrize("bins", [None, [0.7, 2.1]])
def test_doubles_that_were_once_float32(bins, database, rng):
    tenths = (rng.integers(0, 31, 600) / 10).astype("float32").astype(float)
    frame = pd.DataFrame({"x": tenths, "y": rng.random(600) < tenths / 4})
    assert_sql_equals_transform(database, frame.split.report(bins=bins), frame)
