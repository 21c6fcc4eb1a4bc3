from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdsplit.reading.numbers import parse_number
from tests.helpers import assert_same_report, report_of, row_of, rows_of


def test_spaces_case_and_blanks():
    x = ["Rent", " rent", "Rent ", "OWN", "", " ", "?", "N/A", "null", "NaN", None, "None"]
    assert rows_of(x) == {"None": 1, "OWN": 1, "Rent": 3, "(missing)": 7}


def test_short_codes_keep_their_case_but_flags_do_not():
    assert rows_of(["a", "A", "b", "y", "Y", "a"]) == {"A": 1, "Y": 1, "a": 2, "b": 1, "y": 1}
    assert rows_of(["y", "Y", "Y", "n", "N", "N"]) == {"N": 3, "Y": 3}


def test_a_categorical_is_taken_as_it_is():
    x = pd.Categorical(
        ["b", "B ", "?", "b", None, "(missing)"], ["b", "unused", "B ", "?", "(missing)"]
    )
    assert list(rows_of(x).items()) == [
        ("b", 2),
        ("B ", 1),
        ("?", 1),
        ("(missing) (2)", 1),
        ("(missing)", 1),
    ]
    assert row_of(pd.Categorical(np.arange(2000) % 100))["bins"] == 100


@pytest.mark.parametrize("rows", [300, 12_000])
@pytest.mark.parametrize(
    "typed",
    [
        " {:.2f}".format,
        "{:.2f}%".format,
        "${:,.2f}".format,
        lambda value: f"{value:.2f}".replace(".", ","),
        lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
        lambda value: f"{value:,.2f}".replace(",", "\u202f"),
        lambda value: f"({-value:,.2f})" if value < 0 else f"{value:,.2f}",
        lambda value: f"$({-value:,.2f})" if value < 0 else f"SEK {value:,.2f}",
        lambda value: Decimal(f"{value:.2f}"),
    ],
)
def test_numbers_as_text_give_the_same_report(typed, rows, rng):
    x = rng.normal(1000, 2000, rows).round(2)
    y = rng.random(rows) < 0.3 + 0.2 * (x > 1000)
    assert_same_report(
        report_of([*map(typed, x), "n/a"], [*y, True]), report_of([*x, None], [*y, True])
    )


def test_a_stray_word_has_its_own_bin():
    report = report_of(["1", "2", "2", "Refused", "refused", "refused", "", "NA"])
    assert report["x"].table["rows"].to_dict() == {"1": 1, "2": 2, "refused": 3, "(missing)": 2}
    assert report.notes == [
        'x is text that holds numbers; 2 blanks are missing; "refused" has its own bin.'
    ]


@pytest.mark.parametrize(
    "x",
    [
        ["01", "1", "20", "300"],
        ["1.2.3", "1.45.10", "2.40.11", "3.50.12"],
        ["1_0", "2_0", "3_0", "4"],
    ],
)
def test_codes_stay_text(x):
    assert row_of(x)[["kind", "bins"]].tolist() == ["category", 4]


def test_an_ambiguous_separator_is_named():
    assert '"1,200"' in report_of(["1,200", "3,400", "950", "12"]).notes[1]
    assert list(rows_of(["€1.200", "€950", "€12.500", "€5"])) == ["5", "950", "1200", "12500"]
    assert list(rows_of(["1,200", "3,5"])) == ["1.2", "3.5"]


@pytest.mark.parametrize(
    "layouts",
    [["%Y-%m-%d"], ["%d/%m/%Y"], ["%m/%d/%Y"], ["%d.%m.%y"], ["%b %d, %Y"],
     ["%d-%b-%y"], ["%Y/%m/%d %H:%M"],
     ["%Y-%m-%d", "%d/%m/%Y", "%d %B %Y", "%d/%m/%y"]],
)  # fmt: skip
def test_dates_as_text_give_the_same_report(layouts, rng):
    days = pd.Timestamp("2023") + pd.to_timedelta(rng.integers(0, 700, 400), "D")
    typed = [day.strftime(layouts[row % len(layouts)]) for row, day in enumerate(days)]
    assert_same_report(report_of(typed), report_of(days))


def test_dates_in_doubt_are_not_guessed():
    report = report_of(["01/02/2024", "03/04/2024", "01/02/2024", "05/06/2024"])
    assert report.table.loc["x", "kind"] == "category"
    assert '"01/02/2024"' in report.notes[0]
    assert "dayfirst=True" in report.notes[0]


def test_true_is_not_one():
    assert rows_of(np.array([1, True, 1.0, "a", "b", True], object)) == {
        "1": 2,
        "a": 1,
        "b": 1,
        "True": 2,
    }


@given(st.text("0123456789.,-+eE$€%() '", max_size=12) | st.text(), st.sampled_from(".,"))
def test_any_text_is_a_number_or_nan(text, mark):
    assert isinstance(parse_number(text, mark), float)


@given(st.floats(allow_nan=False))
def test_a_printed_float_reads_back(value):
    assert parse_number(repr(value), ".") == value


def test_two_digit_years():
    births = ["25/03/68", "14/07/72", "30/01/45", "19/11/01"]
    assert list(rows_of(births)) == ["1945-01-30", "1968-03-25", "1972-07-14", "2001-11-19"]
    year_first = pd.date_range("2019", "2021").strftime("%y-%m-%d").tolist() * 2
    assert "unclear" in report_of(year_first).notes[0]


def test_spacing_and_accents():
    assert list(rows_of(["São Paulo", "Sa\u0303o  Paulo", "são\xa0paulo", "Rio"]).values()) == [
        1,
        3,
    ]


def test_durations_as_objects(rng):
    spans = pd.to_timedelta(rng.integers(-(10**6), 10**6, 300), "s")
    assert_same_report(report_of(pd.Series(spans.to_pytimedelta(), dtype=object)), report_of(spans))
