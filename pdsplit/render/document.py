"""The pages that `to_html` writes. They have no scripts, and their bars are drawn in the cells."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.progress import track
from pdsplit.analyses.findings import Findings
from pdsplit.binning.binned import Binned
from pdsplit.binning.merging import members
from pdsplit.counting.design import Target
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.render import pages, text
from pdsplit.render.conventions import conventions
from pdsplit.render.outcomes import Dots, bins_in_order, class_colours, dots_of
from pdsplit.results.card import Card
from pdsplit.results.result import Result

_MOST_BINS = 200
_ADVICE = re.compile(r"[;.] [^;.]*\b(positive|view|special|unit|time|counts)=[^;.]*")


class Sheet(NamedTuple):
    """One feature's table. Each of the `rows` has its cells' texts, and its bars in percent."""

    kind: str  # what is shown of the target: its "event rate", its "mean" or its "classes"
    rows: list[dict[str, Any]]
    overall: dict[str, Any]
    key: list[tuple[Any, str]]


def document(result: Result, check: Findings | None) -> str:
    """The whole report, and any `check` of it on other data."""
    checked = dict(text.named_rows(check.table)) if check else {}
    features: list[dict[str, Any]] = []
    rows = zip(result.ranked, result.table.to_dict("records"), strict=True)
    for feature, row in track(rows, len(result.ranked), "Writing features"):
        name, binned = feature.name, feature.binned
        history = check.details.get(name) if check else None
        features.append(
            {
                "name": name,
                "row": row,
                "notes": list(map(_for_a_reader, feature.notes)),
                "sheet": binned and _sheet(binned, result.target),
                "check": checked.get(name),
                "beside": history and text.beside_cells(history.beside(), _MOST_BINS),
            }
        )
    signals = [each["row"]["signal"] for each in features if each["row"]["verdict"] != "identifier"]
    longest = np.nanmax([1e-3, *signals])
    notes = [*map(_for_a_reader, result.sample.notes), *(check.notes if check else ())]
    terms = conventions(result, checked=check is not None)
    return pages.part("document", result, features, longest, notes, terms, file="document.html")


def _for_a_reader(note: str) -> str:
    """A note without its advice on what to pass in Python."""
    return _ADVICE.sub("", note)


def _sheet(binned: Binned, target: Target) -> Sheet:
    labels, codes, sums = bins_in_order(binned, _MOST_BINS)
    counts, held = sums.counts, dict(zip(binned.shown.tolist(), members(binned), strict=True))
    sizes, shares = sums.sizes.tolist(), counts.bin_shares.tolist()
    rows: list[dict[str, Any]] = [
        {
            "label": label,
            "holds": _unless_plain(label, [each for code in own for each in held[code]]),
            "special": own[0] >= binned.bins.regular,
            "rows": f"{size:,.0f}",
            "share": text.share(share),
            "size": 100 * share / max(shares),
        }
        for label, own, size, share in zip(labels, codes, sizes, shares, strict=True)
    ]
    if not (dots := dots_of(sums)):
        return Sheet("classes", rows, {}, _add_class_mix(rows, counts, target))
    for row, *places in zip(rows, dots.values, dots.low, dots.high, strict=True):
        row |= _dot(dots, places)
    if target.binary:
        _add_evidence(rows, counts, [len(own) == 1 for own in codes])
    return Sheet(dots.title, rows, _dot(dots, [dots.overall] * 3), [])


def _add_evidence(rows: list[dict[str, Any]], counts: Counts, single_bins: list[bool]) -> None:
    found = scores.woe(counts), scores.bin_iv(counts), scores.has_empty_cell(counts)
    for row, single, woe, iv, empty in zip(rows, single_bins, *found, strict=True):
        row |= {"woe": "-", "iv": "-"}
        if row["size"] and single:
            row |= {"woe": ("*" if empty else "") + text.number(woe), "iv": text.number(iv)}


def _add_class_mix(rows: list[dict[str, Any]], counts: Counts, target: Target) -> list[Any]:
    """It returns the legend."""
    key, shares = class_colours(counts, target)
    for row, parts, rates in zip(rows, shares, counts.rates, strict=True):
        coloured = zip(parts, key, strict=True)
        row["mix"] = [(100 * part, fill) for part, (_, fill) in coloured if part]
        commonest = (-rates).argsort(kind="stable")[: np.count_nonzero(rates)]
        row["value"] = ", ".join(f"{target.classes[at]} {rates[at]:.0%}" for at in commonest[:20])
    return key


def _unless_plain(label: str, held: list[str]) -> list[str]:
    """A bin's members, unless its label lists them."""
    return [] if sorted(label.split(" | ")) == sorted(held) or held == [label] else held


def _dot(dots: Dots, places: list[float]) -> dict[str, Any]:
    """A value's text, and where it and its interval lie, in percent of the axis."""
    if math.isnan(places[0]):
        return {"value": "-"}
    start, end = dots.domain
    at, low, high = (min(max(100 * (each - start) / (end - start or 1), 0), 100) for each in places)
    return {"value": dots.style(places[0]), "at": at, "low": low, "high": high}


def card_document(card: Card) -> str:
    """A scorecard's points, with everything needed to score a row by hand."""
    table: pd.DataFrame = card.table()
    cells = text.card_cells(table)
    holds = list(map(_unless_plain, table["bin"], card.members()))
    return pages.part("card_document", card, cells, holds, file="document.html")
