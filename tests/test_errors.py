import io

import numpy as np
import pandas as pd
import pytest

import pdsplit

FRAME = pd.DataFrame({"age": [20, 30, 40, 50], "city": list("abab"), "Churn": [0, 1, 1, 0]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "chrun"}, 'No column "chrun". Did you mean "Churn"?'),
        ({"target": "zzz"}, 'Choose from "age", "city", "Churn"'),
        ({"features": ["agee"]}, 'Did you mean "age"'),
        ({"features": []}, "no feature to score"),
        ({"bins": {"agee": 3}}, 'Did you mean "age"'),
        ({"bins": 0}, "from 1 to 1,000"),
        ({"bins": 1001}, "from 1 to 1,000"),
        ({"bins": 2.5}, "a whole number"),
        ({"bins": [30, 20]}, "must increase"),
        ({"bins": {"age": ["young"]}}, "must be numbers"),
        ({"bins": {"city": [1, 2]}}, "holds levels"),
        ({"bins": {"city": [["a"], ["a", "b"]]}}, "in two bins"),
        ({"bins": {"city": [["a", "zz"]]}}, '"zz"'),
        ({"method": "quantiles"}, 'one of "quantile", "width"'),
        ({"weights": [1, -1, 1, 1]}, "negative"),
        ({"weights": [1, None, 1, 1]}, "missing"),
        ({"weights": [1, np.inf, 1, 1]}, "infinite"),
        ({"weights": [0, 0, 0, 0], "target": "Churn"}, "weight of zero"),
        ({"weights": "city"}, "not a number"),
        ({"counts": [1, 1.5, 1, 1]}, "use weights="),
        ({"target": [1, 1, 1, 1]}, "has one class, 1"),
        ({"target": [None] * 4}, "has no values"),
        ({"target": [1, 0]}, "the frame has 4 rows"),
        ({"target": pd.Series([0, 1, 0, 1], [3, 2, 1, 0])}, "index differs"),
        ({"target": FRAME[["Churn"]]}, "must be a column's name"),
    ],
)
def test_a_bad_argument_says_what_to_do(options, message):
    with pytest.raises((ValueError, TypeError)) as error:
        FRAME.split.report(**options)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME.iloc[:0], "no rows"),
        (pd.DataFrame(), "no columns"),
        (FRAME.set_axis(["age", "Churn", "Churn"], axis=1), "Several columns are named"),
        (pd.DataFrame({"x": 1, "Churn": [f"c{row}" for row in range(1001)]}), "limit is 1,000"),
        (pd.read_csv(io.StringIO(FRAME.to_csv(sep=";"))), 'one column, whose name holds ";"'),
        (pd.read_csv(io.StringIO("Q3 export,,\n" + FRAME.to_csv(index=False))), "header=1"),
        (pd.read_csv(io.StringIO("Q3 export\n" + FRAME.to_csv(index=False))), "header=1"),
        ([1, 2], "not a list"),
    ],
)
def test_a_bad_frame_names_the_cause(frame, message):
    with pytest.raises((ValueError, TypeError)) as error:
        pdsplit.report(frame, "Churn")
    assert message in str(error.value)


def test_a_last_column_of_many_values_is_not_taken_for_the_target():
    with pytest.raises(ValueError, match="Name the target"):
        pd.DataFrame({"x": 1, "amount": range(21)}).split.report()


def test_a_mistyped_option():
    with pytest.raises(TypeError, match='Did you mean "weights"'):
        FRAME.split.iv("age", weight="age")
