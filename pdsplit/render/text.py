"""Results as plain text, and the formatted cells that the HTML tables share."""

import math
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pdsplit._utils.messages import amount, percent, plural
from pdsplit.measures.scores import SCORES, Score, info_gain
from pdsplit.results.card import Card
from pdsplit.results.result import Result
from pdsplit.verdicts.rules import TIERS

_SIGNAL = Score(
    info_gain,
    "signal",
    "The share of the target's entropy that a feature can be expected to explain on new rows: "
    "its gain, less twice what a shuffled target would give. Features are ranked by it.",
)
SHOWN_ROWS = 30
SHOWN_NOTES = 12
_LINE = 100


class Cells(NamedTuple):
    """A table of strings, whose first `words` columns are text and the rest numbers."""

    header: list[str]
    rows: list[list[str]]
    words: int
    left_out: int = 0


def width(text: str) -> int:
    """The columns that a text takes in a terminal."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(unicodedata.combining(letter) > 0 for letter in text)


def shorten(name: object, most: int) -> str:
    """A name on one line of `most` columns. The middle goes: names often differ at the end."""
    if not (text := str(name)).isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    kept = min(len(text), most)
    short = text
    while width(short) > most:
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return short


def number(value: float, places: int = 3) -> str:
    """A score with fixed places, and a dash for none."""
    return "-" if math.isnan(value) else f"{round(value, places) + 0.0:,.{places}f}"


def share(value: float) -> str:
    """A share in a table's column."""
    if math.isnan(value):
        return "-"
    return percent(value) if 0 < value < 0.001 else f"{value:.1%}"


def named_rows(table: pd.DataFrame) -> Iterator[tuple[Any, dict[Any, Any]]]:
    """Each row's name, and its cells by column."""
    return zip(table.index, table.to_dict("records"), strict=True)


def headline(result: Result) -> str:
    """What was measured: `Churn = Yes · 7,043 rows · 26.5% events`."""
    sample = result.sample
    sizes = sample.class_sizes
    classes = f"{sum(map(bool, sizes))} classes"
    if sample.target.binary:
        classes = f"{share(sizes[1] / sum(sizes))} events"
    weighted = "" if sample.design.weights is None else f" · weighted by {sample.design.weights}"
    parts = [str(sample.target), plural(sample.rows, "row"), classes + weighted]
    if dependence := sample.dependence:
        parts += [f"unit: {' and '.join(map(str, names))}" for names in dependence.units]
        parts += [] if dependence.time is None else [f"time: {dependence.time}"]
    return " · ".join(parts)


def verdict_counts(result: Result) -> dict[str, int]:
    """How many features got each verdict, in ranking order."""
    found = Counter(feature.verdict for feature in result.features)
    return {verdict: found[verdict] for verdict in TIERS if found[verdict]}


def ranked_measures(result: Result) -> dict[str, Score]:
    """The measures that a ranking can be ordered by."""
    measures = {"signal": _SIGNAL, **SCORES}.items()
    return {name: score for name, score in measures if score.meaning and name in result.scores}


def ranking_cells(result: Result, most: int | None = SHOWN_ROWS) -> Cells:
    """The ranking's main columns."""
    table, measures = result.table, ranked_measures(result)
    shown = table.iloc[:most]
    rows = [
        [str(name), row["verdict"], *(number(row[key]) for key in measures), f"{row['bins']:,}"]
        for name, row in named_rows(shown)
    ]
    return Cells(["feature", "verdict", *measures, "bins"], rows, 2, len(table) - len(shown))


def bin_cells(table: pd.DataFrame, most: int | None = 2 * SHOWN_ROWS) -> Cells:
    """A bin table. With two classes or a mean, the class counts would only repeat the rest."""
    formats: dict[Any, Any] = {"rows": "{:,}".format, "weight": amount, "share": share}
    if "woe" in table:
        formats |= {"events": amount, "rate": share, "lift": lambda lift: number(lift, 2)}
        formats |= {"woe": number, "iv": number}
    elif "mean" in table:
        formats["mean"] = amount
    else:
        formats |= {name: amount for name in table.columns if name not in formats}
    formats = {name: style for name, style in formats.items() if name in table}
    # A long table keeps its largest bins, in their order.
    shown = table.iloc[sorted((-table["rows"].to_numpy()).argsort(kind="stable")[:most])]
    columns = {name: list(map(style, shown[name].tolist())) for name, style in formats.items()}
    for row, empty in enumerate(shown.get("empty_cell", ())):
        if empty:
            columns["woe"][row] = f"*{columns['woe'][row]}"
    rows = [list(row) for row in zip(shown.index, *columns.values(), strict=True)]
    return Cells(["bin", *map(str, columns)], rows, 1, len(table) - len(shown))


def aligned(cells: Cells) -> str:
    """A table in columns."""
    lines = [[shorten(cell, 36) for cell in row] for row in (cells.header, *cells.rows)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]

    def padded(place: int, cell: str) -> str:
        space = " " * (widths[place] - width(cell))
        return cell + space if place < cells.words else space + cell

    text = ["  ".join(padded(*each) for each in enumerate(line)).rstrip() for line in lines]
    if cells.left_out:
        text.append(f"… and {cells.left_out:,} more in .table")
    return "\n".join(text)


def first_notes(notes: Sequence[str], most: int = SHOWN_NOTES) -> list[str]:
    """As many notes as a screen has room for."""
    if len(notes) <= most:
        return list(notes)
    return [*notes[: most - 1], f"… and {len(notes) - most + 1:,} more in .notes"]


def report_text(result: Result) -> str:
    """What `print(result)` shows."""
    verdicts = " · ".join(f"{count:,} {name}" for name, count in verdict_counts(result).items())
    notes = first_notes(result.notes)
    wrapped = "\n".join(textwrap.fill(note, _LINE, subsequent_indent="  ") for note in notes)
    parts = f"{headline(result)}\n{verdicts}", aligned(ranking_cells(result)), wrapped
    return "\n\n".join(filter(None, parts))


def card_headline(card: Card) -> str:
    """What a scorecard predicts, and its scale."""
    return f"Scorecard for {card.sample.target} · {card.scaling}"


def card_cells(table: pd.DataFrame) -> Cells:
    """A scorecard's table."""
    rows = [
        [str(name), label, number(woe), number(coefficient), number(points, 1)]
        for name, label, woe, coefficient, points in table.itertuples(index=False)
    ]
    return Cells(list(table.columns), rows, 2)


def beside_cells(table: pd.DataFrame, most: int) -> Cells:
    """A feature's bins in the report's data and in the other."""
    styles: dict[str, Any] = {"share": share, "rate": share, "woe": number, "psi": number}
    names = [name for name in table.columns if name.removesuffix("_other") in styles]
    columns = (map(styles[name.removesuffix("_other")], table[name].iloc[:most]) for name in names)
    rows = [list(row) for row in zip(table.index[:most], *columns, strict=True)]
    header = [name.replace("_other", ", other") for name in names]
    return Cells(["bin", *header], rows, 1, len(table) - len(rows))
