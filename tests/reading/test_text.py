import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdsplit.reading.numbers import parse_number
from pdsplit.reading.time_scales import DateScale, DurationScale
from tests.helpers import assert_same_report, report_of, row_of, rows_of


def test_spaces_case_and_blanks():
    x = ["Rent", " rent", "Rent ", "OWN", "", " ", "?", "N/A", "null", "NaN", None, "None"]
    assert rows_of(x) == {"None": 1, "OWN": 1, "Rent": 3, "(missing)": 7}


def test_short_codes_keep_their_case_but_flags_do_not():
    assert rows_of(["a", "A", "b", "y", "Y", "a"]) == {"A": 1, "Y": 1, "a": 2, "b": 1, "y": 1}
    assert '"M" and "m" stay apart' in report_of(["M", "m", "F", "F"]).notes[0]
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
        "Rs. {:,.2f}".format,
        "usd {:.2f}".format,
        '="{:.2f}"'.format,
        "{:.2f} kg".format,
        lambda value: f"{value:,.2f}".replace(",", "\u2009").replace("-", "\u2013") + " Kč",
        lambda value: f"{value:.2f}°C".replace(".", ","),
        lambda value: f"{value:.2f}".encode(),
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
        ["GEN-01", "GEN-02", "SET-01", "OUT-13"],
        ["PHP101", "ARS101", "SAR300", "PHP102"],
        ["0", "02134", "01002", "10001"],
    ],
)
def test_codes_stay_text(x):
    assert row_of(x)[["kind", "bins"]].tolist() == ["category", 4]


def test_an_ambiguous_separator_is_named():
    assert '"1,200"' in report_of(["1,200", "3,400", "950", "12"]).notes[1]
    assert list(rows_of(["€1.200", "€950", "€12.500", "€5"])) == ["5", "950", "1200", "12500"]
    assert list(rows_of(["1.200", "950", "12.500"])) == ["950", "1200", "12500"]
    assert list(rows_of(["100", "100.125", "101.375"])) == ["100", "100.125", "101.375"]
    assert list(rows_of(["1.200", "2", "12.500"])) == ["1.2", "2", "12.5"]
    assert list(rows_of(["1,200", "3,5"])) == ["1.2", "3.5"]


@pytest.mark.parametrize(
    "layouts",
    [["%Y-%m-%d"], ["%d/%m/%Y"], ["%m/%d/%Y"], ["%d.%m.%y"], ["%b %d, %Y"],
     ["%d-%b-%y"], ["%Y/%m/%d %H:%M"],
     ["%Y-%m-%d", "%d/%m/%Y", "%d %B %Y", "%d/%m/%y"],
     ["%d. %m. %Y"], ["%Y-%b-%d"], ["%Y年%m月%d日"], ["%A, %d %B %Y"]],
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
    x = np.array([1, True, 1.0, "a", "b", True], object)
    assert rows_of(x) == {"1": 2, "a": 1, "b": 1, "True": 2}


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
    sizes = rows_of(["São Paulo", "Sa\u0303o  Paulo", "são\xa0paulo", "Rio"])
    assert list(sizes.values()) == [1, 3]


def test_curly_quotes_and_long_dashes():
    assert list(rows_of(["Master's", "Master\u2019s", "18-24", "18\u201324"]).values()) == [2, 2]


def test_durations_as_objects(rng):
    spans = pd.to_timedelta(rng.integers(-(10**6), 10**6, 300), "s")
    assert_same_report(report_of(pd.Series(spans.to_pytimedelta(), dtype=object)), report_of(spans))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("CHF 1100.-", 1100), ("€ 1.100,-", 1100), ("1,100.50-", -1100.5), ("$ -", 0),
        ("Rs. 1100/-", 1100), ("\u200e12", 12),
        ("$1.2K", 1200), ("£3M", 3e6), ("'12.5", 12.5), ("R 1 200", 1200), ("1200円", 1200),
    ],
)  # fmt: skip
def test_amounts_as_ledgers_write_them(text, value):
    assert parse_number(text, "," if "€" in text else ".") == value


@pytest.mark.parametrize("text", ["2-", "12B", "R12", "RM101", "5'10\"", "10+", "-", "1-2"])
def test_what_is_no_amount(text):
    assert np.isnan(parse_number(text, "."))


@pytest.mark.parametrize(
    "layout",
    [
        "%a %b %d %H:%M:%S %Y", "%Y-%m-%d %H:%M:%S,000", "%d%b%Y:%H:%M:%S", "%d-%b-%Y %I.%M.%S %p",
        "%m/%d/%Y %I:%M:%S\u202f%p", "%Y-%m-%d %H:%M:%S EST", "%B %d, %Y at %I:%M:%S %p",
    ],
)  # fmt: skip
def test_timestamps_as_programs_write_them(layout, rng):
    times = pd.Timestamp("2023") + pd.to_timedelta(rng.integers(0, 10**8, 400), "s")
    assert_same_report(report_of(times.strftime(layout)), report_of(times))


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("04/Mar/2024:10:11:12 +0530", "2024-03-04 04:41:12"),
        ("2024/03/04 10:11:12 PM GMT-3", "2024-03-05 01:11:12"),
        ("Mon Mar 04 2024 10:11:12 GMT+0100 (Central European Time)", "2024-03-04 09:11:12"),
        ("2024-03-04T10:11:12.5Z", "2024-03-04 10:11:12.500"),
    ],
)
def test_an_offset_is_taken_to_utc(text, utc):
    assert list(rows_of([text, text])) == [utc]


def test_months_in_other_spellings():
    months = ["Dec-11", "01/2012", "März 2012", "1 août 2012", "3 de octubre de 2012"]
    expected = ["2011-12-01", "2012-01-01", "2012-03-01", "2012-08-01", "2012-10-03"]
    assert [label[:7] for label in rows_of(months)] == [day[:7] for day in expected]


def test_times_of_day():
    assert list(rows_of(["9:30", "2:15 PM", "14:15", "12:05 am"]).items()) == [
        ("00:05:00", 1),
        ("09:30:00", 1),
        ("14:15:00", 2),
    ]
    assert "hours or minutes" in report_of(["59:30", "1:02:03", "58:10", "1:00:00"]).notes[0]


def test_a_few_quantities_keep_their_unit():
    assert rows_of([" 36 months", "60 months"] * 2) == {"36 months": 2, "60 months": 2}


@pytest.mark.parametrize(
    ("one", "other", "named"),
    [
        ("{} g", "{} kg", '"1 kg"'),
        ("${}", "€{}", '"$", "€"'),
        ("{}%", "0.{}", '"%" and no sign'),
    ],
)
def test_mixed_units_are_named(one, other, named):
    x = [*map(one.format, range(1, 60)), *map(other.format, range(1, 30))] * 2
    assert named in " ".join(report_of(x).notes)


def test_one_leading_zero_is_a_slip():
    assert row_of(["01", *map(str, range(72))] * 2)["kind"] == "number"
    assert row_of(["02134", *map(str, range(10001, 10072))] * 2)["kind"] == "category"


def test_a_letter_after_a_number_is_no_unit():
    routes = [f"{route}{kind}" for route in range(1, 15) for kind in ("", "X")]
    assert row_of(routes * 2)["bins"] == 28


def test_days_without_a_year_are_not_guessed():
    days = pd.date_range("2023", periods=365).strftime("%b-%d").tolist()
    assert "unclear" in report_of(days * 2).notes[0]


def test_bytes_are_text():
    report = report_of([b"red", b"RED", b"?", b"blue"], [b"yes", b"yes", b"yes", b"no"])
    assert (report.positive, report["x"].table["rows"].tolist()) == ("yes", [1, 2, 1])


def test_many_rows_that_share_their_objects(rng):
    cells = np.array([1, True, "a", "b", "A ", None, float("nan"), "word"], object)
    x = cells[rng.integers(0, len(cells), 30_000)]
    spelled = pd.Series([str(cell) for cell in x]).replace({"None": "nan"})
    assert rows_of(x) == rows_of(spelled)


@given(
    st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%b %d, %Y", "%d%b%Y", "%a, %d %B %Y"]),
    st.sampled_from(["", " %H:%M", "T%H:%M:%S.%f", ", %I:%M:%S %p"]),
)
def test_a_printed_date_reads_as_strptime_reads_it(moment, day, time):
    text = moment.strftime(day + time)
    scale = DateScale(day_first=True)
    assert scale.value(scale.point(text)) == dt.datetime.strptime(text, day + time)


@given(st.text("0129-/.:+, TZapmMarGT年月", max_size=24) | st.text())
def test_any_text_is_a_date_or_nan(text):
    assert isinstance(DateScale("UTC").point(text), float)
    assert DurationScale().parse([text]).shape == (1,)
