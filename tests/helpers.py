import numpy as np
import pandas as pd

import pdsplit

ODD_NAMES = ["loan.amt", "q[1]", "城市", 0, ("a", "b"), "</script><b>", "=1+1", "it's", 'say "hi"']


def report_of(x, y=None, **options):
    """A report on one feature, `x`. By default the target alternates."""
    y = np.arange(len(x)) % 2 if y is None else y
    return pdsplit.report(pd.DataFrame({"x": x, "y": y}), "y", **options)


def rows_of(x, y=None, **options):
    """Each bin's label and number of rows."""
    return report_of(x, y, **options)["x"].table["rows"].to_dict()


def row_of(x, y=None, **options):
    """The feature's row of the ranking."""
    return report_of(x, y, **options).table.loc["x"]


def rows_under(label, column, parse=float):
    """How many rows of a column a label's filter picks."""
    if label == "(missing)":
        return column.isna().sum()
    if label[0] not in "[(":
        return (column == parse(label)).sum()
    left, right = label[1:-1].split(", ")
    above = column.notna() if left == "-inf" else column >= parse(left)
    return (above if right == "inf" else above & (column < parse(right))).sum()


def assert_same_report(one, other):
    pd.testing.assert_frame_equal(one.table, other.table, rtol=1e-7, atol=1e-10)
    assert (one.rows, one.positive) == (other.rows, other.positive)
    for name in one.table.index[~one.table["verdict"].isin(["identifier", "unusable"])]:
        pd.testing.assert_frame_equal(one[name].table, other[name].table, rtol=1e-7)


def mixed_frame(rows, seed=0):
    """Columns of every shape that the counting treats differently."""
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=rows)
    return pd.DataFrame(
        {
            "normal": normal,
            "heavy": rng.standard_cauchy(rows) ** 3,
            "zeros": np.where(rng.random(rows) < 0.7, 0, rng.exponential(size=rows)),
            "offset": 1e12 + rng.random(rows),
            "gaps": np.where(rng.random(rows) < 0.1, np.nan, normal + rng.normal(size=rows)),
            "coded": np.where(rng.random(rows) < 0.02, -999, rng.normal(50, 10, rows)),
            "endless": np.where(rng.random(rows) < 0.01, np.inf, rng.random(rows)),
            "single": rng.normal(100, 15, rows).astype("float32"),
            "small": rng.poisson(1, rows),
            "key": rng.permutation(rows),
            "when": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s"),
            "text": rng.choice(["red", "Red ", "GREEN", "green", "blue", "?"], rows),
            "typed": rng.choice([*map(str, range(40)), "refused", ""], rows),
            "flag": rng.random(rows) < 0.3,
            "y": (normal + rng.normal(size=rows) > 1).astype(int),
        }
    )


def odd_names_frame():
    """Names and levels that are markup, formulas or paths in some language."""
    levels = np.repeat(["</script><b>x", "=1+1", "it's", "$1 to $5 & more"], 50)
    y = np.tile(np.arange(50), 4) < np.repeat([5, 15, 30, 40], 50)
    frame = pd.DataFrame(dict(enumerate([levels] * len(ODD_NAMES) + [y])))
    frame.columns = pd.Index([*ODD_NAMES, "y"], tupleize_cols=False)
    return frame


def applicants(seed=0, rows=1500):
    """A number with gaps and a placeholder, a town, and an event that depends on both."""
    rng = np.random.default_rng(seed)
    x, town = rng.normal(size=rows), rng.integers(0, 6, rows)
    y = rng.random(rows) < 1 / (1 + np.exp(1.5 - x - town % 3 / 2))
    x = np.select([rng.random(rows) < 0.05, rng.random(rows) < 0.02], [np.nan, -999], x.round(2))
    towns = np.array(["Ayr", "Bath", "Cork", "Derry", "Ely", None], object)[town]
    return pd.DataFrame({"x": x, "town": towns, "y": y.astype(int)})


def at_rates(levels, rates, rows=200):
    """A feature and a target in which each level has exactly its event rate."""
    y = [place < rate * rows for rate in rates for place in range(rows)]
    return np.repeat(levels, rows), np.array(y)
