"""The report as a workbook. Every text is written as a string, so none becomes a formula."""

import io
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pdsplit._utils.checks import require_extra
from pdsplit._utils.progress import track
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


# A sheet's columns: each one's title and cells.
Columns: TypeAlias = list[tuple[Any, Any]]


def workbook(result: Result, check: Findings | None) -> bytes:
    """The ranking, every bin, its members, any `check` on other data, and the conventions."""
    binned = {feature.name: feature.binned for feature in result.ranked if feature.binned}
    labels = {name: np.array(each.shown_labels, object) for name, each in binned.items()}
    _require_room("Bins", sum(map(len, labels.values())))
    bins = {
        name: {"bin": labels[name], **bin_columns(each, result.target)}
        for name, each in binned.items()
    }
    held = (
        (name, label, own)
        for name, each in binned.items()
        for label, own in zip(labels[name], members(each), strict=True)
        if not each.bins.ordered or own != [label]  # a range's label says it all
    )
    notes = [*result.notes, *(check.notes if check else ())]
    about = [("summary", text.headline(result)), *(("note", note) for note in notes)]
    content = io.BytesIO()
    with _book(content) as book:
        _colour_ranking(book, _sheet(book, "Ranking", _by_feature(result.table)), len(result.table))
        _sheet(book, "Bins", _end_to_end(bins))
        _members_sheet(book, held)
        if check:
            tables = {name: history.beside() for name, history in check.details.items()}
            beside = {name: {"bin": each.index, **each} for name, each in tables.items()}
            _sheet(book, "Validation", _by_feature(check.table))
            _sheet(book, "Validation bins", _end_to_end(beside))
        _about_sheet(book, [*about, *conventions(result, check is not None).items()])
    return content.getvalue()


def card_workbook(card: Card) -> bytes:
    """A scorecard's points, its bins' members, and its scale."""
    table, content = card.table(), io.BytesIO()
    with _book(content) as book:
        _sheet(book, "Scorecard", _by_feature(table.set_index("feature")))
        _members_sheet(book, zip(table["feature"], table["bin"], card.members(), strict=True))
        _about_sheet(book, [*card.about().items(), *(("note", note) for note in card.notes)])
    return content.getvalue()


def _book(content: io.BytesIO) -> Any:
    return require_extra("xlsxwriter", "excel", "to_excel").Workbook(content, {"in_memory": True})


def _by_feature(table: pd.DataFrame) -> Columns:
    return [("feature", list(map(str, table.index))), *table.items()]


def _end_to_end(tables: Mapping[Any, Mapping[Any, Any]]) -> Columns:
    """The features' tables as one, each row under its feature's name."""
    names = [str(name) for name, table in tables.items() for _ in table["bin"]]
    titles = next(iter(tables.values()), {"bin": ()})
    parts = {title: [table[title] for table in tables.values()] or [[]] for title in titles}
    return [("feature", names), *((title, np.concatenate(parts[title])) for title in titles)]


def _members_sheet(book: Any, bins: Iterable[tuple[Any, str, list[str]]]) -> None:
    rows = [(str(name), label, member) for name, label, held in bins for member in held]
    _sheet(book, "Members", _from_rows(["feature", "bin", "holds"], rows))


def _about_sheet(book: Any, terms: list[tuple[str, str]]) -> None:
    _sheet(book, "About", _from_rows(["term", "meaning"], terms), widest=180)


def _from_rows(titles: list[str], rows: list[Any]) -> Columns:
    return [(title, [row[place] for row in rows]) for place, title in enumerate(titles)]


def _require_room(sheet: str, rows: int) -> None:
    if rows >= SHEET_ROWS:
        raise ValueError(
            f"{sheet} would have {rows:,} rows, more than a sheet holds. "
            "Leave out the features with most levels, with features=."
        )


def _sheet(book: Any, name: str, columns: Columns, widest: int = 90) -> Any:
    sheet, length = book.add_worksheet(name), len(columns[0][1])
    _require_room(name, length)
    cells = [np.asarray(values, object).tolist() for _, values in columns]
    for place, (title, _) in enumerate(columns):
        _head_column(book, sheet, place, str(title), cells[place], widest)
    for line, row in enumerate(track(zip(*cells, strict=True), length, f"Writing {name}"), 1):
        for place, cell in enumerate(row):
            if isinstance(cell, str):
                _write_text(sheet, line, place, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(line, place, cell)
            elif math.isfinite(cell):
                sheet.write_number(line, place, cell)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, length, len(columns) - 1)
    return sheet


def _head_column(book: Any, sheet: Any, place: int, title: str, cells: Any, widest: int) -> None:
    """Write a column's heading, and set the width and the format of its cells."""
    words = {cell for cell in cells if isinstance(cell, str)}
    width = max([10, text.width(title) + 4, *(text.width(word) + 3 for word in words)])
    style: dict[str, Any] = {
        "num_format": _NUMBER_FORMATS.get(title.removesuffix("_other"), "General")
    }
    heading = {"align": "right", "indent": 2}  # the filter's button is on the right
    if words:
        style, heading = {"indent": 1}, {"align": "left", "indent": 1}
    sheet.set_column(place, place, min(width, widest), book.add_format(style))
    _write_text(sheet, 0, place, title, book.add_format(_HEADING | heading))


def _write_text(sheet: Any, line: int, place: int, cell: str, *style: Any) -> None:
    if cell.startswith("<r>"):  # XlsxWriter 3.2 would take it for markup of its own
        sheet.write_rich_string(line, place, cell[0], cell[1], cell[2:], *style)
    else:
        sheet.write_string(line, place, cell, *style)


def _colour_ranking(book: Any, sheet: Any, length: int) -> None:
    bars = {"type": "data_bar", "bar_color": _pale(BLUE), "bar_solid": True}
    sheet.conditional_format(1, 2, length, 2, bars)
    for verdict, colour in VERDICT_COLOURS.items():
        rule = {"type": "cell", "criteria": "==", "value": f'"{verdict}"'}
        fill = book.add_format({"bg_color": _pale(colour)})
        sheet.conditional_format(1, 1, length, 1, rule | {"format": fill})


def _pale(colour: str) -> str:
    return "#" + bytes((part + 3 * 255) // 4 for part in bytes.fromhex(colour[1:])).hex()
