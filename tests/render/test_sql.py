import numpy as np
import pandas as pd
import pytest

from pdsplit import datasets
from tests.helpers import mixed_frame, odd_names_frame, report_of

pytestmark = pytest.mark.filterwarnings("ignore:Values that fitting never saw")

TYPES = {"f": "double precision", "i": "bigint", "b": "boolean", "M": "timestamp", "m": "interval"}


def store(database, frame):
    """Load a frame as the table `it's "new"`. Half of the missing floats are NaN, and half NULL."""
    dialect, connection = database
    table, columns, cells = '"it\'s ""new"""', [], []
    for name, column in frame.assign(place=range(len(frame))).items():
        dtype = column.dtype.categories.dtype if column.dtype == "category" else column.dtype
        kind = (
            "real"
            if dtype == "float32"
            else "timestamptz"
            if getattr(dtype, "tz", None)
            else TYPES.get(dtype.kind, "text")
        )
        columns.append('"{}" {}'.format(str(name).replace('"', '""'), kind))
        values = [None if pd.isna(value) else value for value in column.tolist()]
        if dtype.kind == "f":
            values = [
                np.nan if value is None and row % 2 else value for row, value in enumerate(values)
            ]
        if dtype.kind in "Mm":
            values = [
                value and (str(value) if dtype.kind == "M" else value.to_pytimedelta())
                for value in values
            ]
        cells.append(values)
    connection.execute(f"DROP TABLE IF EXISTS {table}")
    connection.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
    marks = ", ".join(["%s" if dialect == "postgres" else "?"] * len(columns))
    cursor = connection if dialect == "duckdb" else connection.cursor()
    cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", list(zip(*cells, strict=True)))


def assert_sql_equals_transform(database, report, frame):
    dialect, connection = database
    store(database, frame)
    for to in ("bin", "woe"):
        expected = report.transform(frame, to, suspects=True)
        result = connection.execute(
            report.to_sql('it\'s "new"', dialect, to=to, suspects=True) + " ORDER BY place"
        )
        assert [column[0] for column in result.description] == list(map(str, expected))
        for name, found in zip(expected, zip(*result.fetchall(), strict=True), strict=True):
            wanted = expected[name].tolist()
            assert list(found) == (wanted if to == "bin" else pytest.approx(wanted, rel=1e-14)), (
                name
            )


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
    special = {"tenths32": [0.7], "day": ["2024-01-05"], "endless": [np.inf], "typed": [7]}
    report = fitted.split.report("y", method=method, special=special, bins={"tenths": [0.3, 0.7]})
    new.loc[:2, "text"] = ["RED", "mauve", None]
    new.loc[:2, "typed"] = ["declined", " 7.0", "1-2"]
    new.loc[0, ["single", "normal", "iso"]] = [np.nan, -np.inf, "soon"]
    for name in ("normal", "single", "offset", "when"):
        edges = report[name].edges
        new.loc[5 : 4 + len(edges), name] = pd.Series(edges, dtype=new[name].dtype).to_numpy()
    assert_sql_equals_transform(database, report, new)


def test_quotes_in_names_and_levels(database):
    assert_sql_equals_transform(database, odd_names_frame().split.report(), odd_names_frame())


def test_the_missing_bins_woe(database):
    frame = pd.DataFrame({"x": [5] * 4 + [np.nan] * 4, "y": [1, 0, 0, 0, 1, 1, 1, 0]})
    store(database, frame)
    rows = database[1].execute(frame.split.report().to_sql('it\'s "new"', database[0])).fetchall()
    assert [woe for (woe,) in rows[4:]] == pytest.approx([np.log(3)] * 4)


def test_durations(database):
    frame = pd.DataFrame(
        {"wait": pd.to_timedelta(np.arange(-50, 150) * 7, "h"), "y": np.arange(200) % 3 == 0}
    )
    if database[0] == "sqlite":
        with pytest.raises(ValueError, match='"wait" holds durations'):
            frame.split.report().to_sql("t", "sqlite")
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
    store(database, pd.DataFrame({"x": ["1.0", "2", None]}))
    rows = database[1].execute(report.to_sql('it\'s "new"', database[0], to="bin")).fetchall()
    assert rows == [("1",), ("2",), ("(missing)",)]
