import io

import numpy as np
import pandas as pd
import pytest

import pdsplit
from pdsplit import datasets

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


@pytest.mark.parametrize(
    ("content", "cure"),
    [
        ("Age, y;Fare, GBP;paid\n22,5;7,25;0\n38,0;71,3;1", 'sep=";"'),
        ("Report, March\nage;paid\n22;0\n38;1", 'header=1, sep=";"'),
        ('"age,paid"\n"22,0"\n"38,1"', "in quotes"),
        ("sex,age,paid\nf,22,0,\nm,38,1,", "index_col=False"),
    ],
)
def test_a_misread_file_gets_its_cure(content, cure):
    with pytest.raises(ValueError, match=cure):
        pd.read_csv(io.StringIO(content)).split.report("paid")


def test_a_frame_that_is_not_what_it_seems_gets_a_note():
    shifted = pd.read_csv(io.StringIO("sex,paid,class\nf,0,1,\nm,1,2,"))
    assert "index_col=False" in shifted.split.report("paid").notes[-1]
    summed = datasets.weather().value_counts().reset_index()
    assert 'counts="count"' in " ".join(summed.split.report("play").notes)
    assert summed.split.report("play", counts="count").notes == []


def test_an_option_of_another_method_is_not_ignored_in_silence():
    with pytest.raises(ValueError, match='monotone= has no effect on method="quantile"'):
        datasets.weather().split.report(monotone="up")


def test_row_numbers_do_not_hide_a_column_of_counts():
    summed = datasets.weather().value_counts().reset_index().reset_index()
    assert 'counts="count"' in " ".join(summed.split.report("play").notes)


def test_an_export_is_no_saved_report(tmp_path):
    datasets.weather().split.report().to_html(tmp_path / "report.html")
    with pytest.raises(ValueError, match="not a pdsplit report"):
        pdsplit.load(tmp_path / "report.html")
