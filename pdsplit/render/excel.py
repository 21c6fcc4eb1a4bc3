"""The report as a workbook. Every text is written as a string, so none becomes a formula."""

import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pdsplit._utils.checks import require_extra
from pdsplit.analyses.findings import Findings
from pdsplit.binning.merging import members
from pdsplit.measures.scores import SCORES
from pdsplit.render import text
from pdsplit.render.charts.marks import BLUE, VERDICT_COLOURS
from pdsplit.render.conventions import conventions
from pdsplit.results.card import Card
from pdsplit.results.result import Result
from pdsplit.results.tables import bin_columns

SHEET_ROWS = 1_048_576
_HEADING = {"bold": True, "bottom": 1, "bg_color": "#eef3f8"}
_NUMBER_FORMATS = {
    **dict.fromkeys(("rows", "bins", "events", "weight"), "#,##0"),
    **dict.fromkeys(("share", "missing", "rate", "rate_low", "rate_high"), "0.0%"),
    **dict.fromkeys(("p_value", "q_value"), "[<0.001]0.0E+00;0.000"),
    **dict.fromkeys(("signal", "woe", "psi", "iv_min", "iv_max", "coefficient", *SCORES), "0.0000"),
    **dict.fromkeys(("lift", "chi2", "mean", "points"), "#,##0.00"),
}


def workbook(result: Result, check: Findings | None) -> bytes:
    """The ranking, every bin, its members, any `check` on other data, and the conventions."""
    xlsxwriter = require_extra("xlsxwriter", "excel", "to_excel")
    binned = {feature.name: feature.binned for feature in result.ranked if feature.binned}
    if (length := sum(len(each.shown) for each in binned.values())) >= SHEET_ROWS:
        raise ValueError(
            f"The bin tables have {length:,} rows, more than a sheet holds. "
            "Leave out the features with most levels, with features=."
        )
    tables = {name: bin_columns(each, result.target) for name, each in binned.items()}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        ranking = result.table
        rows = ([str(name), *cells] for name, *cells in ranking.itertuples())
        _colour_ranking(book, _sheet(book, "Ranking", ["feature", *ranking], rows), len(ranking))

        header = ["feature", "bin", *next(iter(tables.values()), ())]
        labels = {
            name: np.array(each.bins.labels, object)[each.shown] for name, each in binned.items()
        }
        rows = (
            [str(name), *cells]
            for name, columns in tables.items()
            for cells in zip(
                labels[name], *(each.tolist() for each in columns.values()), strict=True
            )
        )
        _sheet(book, "Bins", header, rows)

        held = (
            (name, label, own)
            for name in tables
            for label, own in zip(labels[name], members(binned[name]), strict=True)
            if not binned[name].bins.ordered or own != [label]  # a range's label says it all
        )
        _members_sheet(book, held)
        if check:
            _validation_sheets(book, check)
        notes = [*result.notes, *(check.notes if check else ())]
        about = [["summary", text.headline(result)], *(["note", note] for note in notes)]
        _sheet(
            book,
            "About",
            ["term", "meaning"],
            [*about, *conventions(result, check is not None).items()],
            180,
        )
    return content.getvalue()


def card_workbook(card: Card) -> bytes:
    """A scorecard's points, its bins' members, and its scale."""
    xlsxwriter = require_extra("xlsxwriter", "excel", "to_excel")
    table, content = card.table(), io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        rows = ([str(name), *cells] for name, *cells in table.itertuples(index=False))
        _sheet(book, "Scorecard", list(table), rows)
        _members_sheet(book, zip(table["feature"], table["bin"], card.members(), strict=True))
        about = [*card.about().items(), *(("note", note) for note in card.notes)]
        _sheet(book, "About", ["term", "meaning"], about, 180)
    return content.getvalue()


def _members_sheet(book: Any, bins: Iterable[tuple[Any, str, list[str]]]) -> None:
    rows = ([str(name), label, member] for name, label, held in bins for member in held)
    _sheet(book, "Members", ["feature", "bin", "holds"], rows)


def _validation_sheets(book: Any, check: Findings) -> None:
    rows = ([str(name), *cells] for name, *cells in check.table.itertuples())
    _sheet(book, "Validation", ["feature", *check.table], rows)
    tables = {name: history.beside() for name, history in check.details.items()}
    rows = ([str(name), *cells] for name in tables for cells in tables[name].itertuples())
    _sheet(book, "Validation bins", ["feature", "bin", *next(iter(tables.values()), ())], rows)


def _sheet(
    book: Any, name: str, header: Sequence[Any], rows: Iterable[Sequence[Any]], widest: int = 90
) -> Any:
    sheet = book.add_worksheet(name)
    words = book.add_format({"indent": 1})
    formats = (
        _NUMBER_FORMATS.get(str(title).removesuffix("_other"), "General") for title in header
    )
    styles = [book.add_format({"num_format": each}) for each in formats]
    widths = [max(text.width(str(title)) + 4, 10) for title in header]
    line, sides = 0, ["right"] * len(header)
    for line, row in enumerate(rows, 1):
        if line == SHEET_ROWS:
            raise ValueError(f"{name} has more rows than a sheet holds. Choose fewer features=.")
        for place, cell in enumerate(row):
            if isinstance(cell, str):
                sheet.write_string(line, place, cell, words)
                sides[place] = "left"
                widths[place] = max(widths[place], text.width(cell) + 3)
            elif isinstance(cell, bool):
                sheet.write_boolean(line, place, cell)
            elif math.isfinite(cell):
                sheet.write_number(line, place, cell, styles[place])
    for place, (title, side) in enumerate(zip(header, sides, strict=True)):
        indent = 1 if side == "left" else 2  # the filter's button is on the right
        heading = {**_HEADING, "align": side, "indent": indent}
        sheet.write_string(0, place, str(title), book.add_format(heading))
        sheet.set_column(place, place, min(widths[place], widest))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, line, len(header) - 1)
    return sheet


def _colour_ranking(book: Any, sheet: Any, length: int) -> None:
    bars = {"type": "data_bar", "bar_color": _pale(BLUE), "bar_solid": True}
    sheet.conditional_format(1, 2, length, 2, bars)
    for verdict, colour in VERDICT_COLOURS.items():
        rule = {"type": "cell", "criteria": "==", "value": f'"{verdict}"'}
        fill = book.add_format({"bg_color": _pale(colour)})
        sheet.conditional_format(1, 1, length, 1, rule | {"format": fill})


def _pale(colour: str) -> str:
    return "#" + bytes((part + 3 * 255) // 4 for part in bytes.fromhex(colour[1:])).hex()
