"""The pages that `to_html` writes. They have no scripts, and their bars are drawn in the cells."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.messages import amount
from pdsplit.analyses.findings import Findings
from pdsplit.binning.binned import Binned
from pdsplit.binning.merging import members
from pdsplit.counting.design import Target
from pdsplit.measures import scores
from pdsplit.render import pages, text
from pdsplit.render.charts.bins import bins_in_order, class_colours
from pdsplit.render.conventions import conventions
from pdsplit.results.card import Card
from pdsplit.results.result import Result

_MOST_BINS = 200
_ADVICE = re.compile(r"[;.] [^;.]*\b(positive|view|special|unit|time|counts)=[^;.]*")


class Sheet(NamedTuple):
    """One feature's table. Each of the `rows` has its cells' texts, and its bars in percent."""

    kind: str  # what is shown of the target: its "rate", its "mean" or its "classes"
    rows: list[dict[str, Any]]
    overall: dict[str, Any]
    key: list[tuple[Any, str]]


def document(result: Result, check: Findings | None) -> str:
    """The whole report, and any `check` of it on other data."""
    checked = (
        dict(zip(check.table.index, check.table.to_dict("records"), strict=True)) if check else {}
    )
    features: list[dict[str, Any]] = []
    for feature, row in zip(result.ranked, result.table.to_dict("records"), strict=True):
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
    counts, means = sums.counts, sums.means
    held = dict(zip(binned.shown.tolist(), members(binned), strict=True))
    rows: list[dict[str, Any]] = [
        {
            "label": label,
            "holds": _unless_plain(label, [each for code in own for each in held[code]]),
            "special": own[0] >= binned.bins.regular,
            "rows": f"{size:,.0f}",
            "share": text.share(share),
            "size": 100 * share / counts.bin_shares.max(),
        }
        for label, own, size, share in zip(
            labels, codes, sums.sizes, counts.bin_shares, strict=True
        )
    ]
    if target.binary:
        rates, (low, high) = counts.rates[:, 1], scores.rate_interval(counts)
        end = min(high[counts.by_bin > 0].max(), 1.5 * rates.max()) or 1
        found = (
            rates,
            low,
            high,
            scores.woe(counts),
            scores.bin_iv(counts),
            scores.has_empty_cell(counts),
        )
        for row, own, (rate, least, most, woe, iv, empty) in zip(
            rows, codes, np.transpose(found), strict=True
        ):
            row |= {"woe": "-", "iv": "-", "value": "-"}
            if row["size"]:
                row |= _dot(text.share(rate), [rate, least, most], 0, end)
            if row["size"] and len(own) == 1:
                row |= {"woe": "*" * int(empty) + text.number(woe), "iv": text.number(iv)}
        overall = counts.class_shares[1]
        return Sheet("rate", rows, _dot(text.share(overall), [overall] * 3, 0, end), [])
    if means is not None and np.isfinite(means).any() and not np.isinf(means).any():
        known = ~np.isnan(means)
        lowest, highest = means[known].min(), means[known].max()
        for row, mean in zip(rows, means, strict=True):
            row |= (
                {"value": "-"}
                if np.isnan(mean)
                else _dot(amount(mean), [mean] * 3, lowest, highest)
            )
        overall = float(np.average(means[known], weights=counts.by_bin[known]))
        return Sheet("mean", rows, _dot(amount(overall), [overall] * 3, lowest, highest), [])
    key, shares = class_colours(counts, target)
    for row, parts, rates in zip(rows, shares, counts.rates, strict=True):
        row["mix"] = [
            (100 * part, fill) for part, (_, fill) in zip(parts, key, strict=True) if part
        ]
        commonest = (-rates).argsort(kind="stable")[: np.count_nonzero(rates)]
        row["value"] = ", ".join(f"{target.classes[at]} {rates[at]:.0%}" for at in commonest[:20])
    return Sheet("classes", rows, {}, key)


def _unless_plain(label: str, held: list[str]) -> list[str]:
    """A bin's members, unless its label lists them."""
    return [] if sorted(label.split(" | ")) == sorted(held) or held == [label] else held


def _dot(value: str, places: list[float], start: float, end: float) -> dict[str, Any]:
    at, low, high = (100 * (np.array(places) - start) / (end - start or 1)).clip(0, 100)
    return {"value": value, "at": at, "low": low, "high": high}


def card_document(card: Card) -> str:
    """A scorecard's points, with everything needed to score a row by hand."""
    table: pd.DataFrame = card.table()
    cells = text.card_cells(table)
    holds = list(map(_unless_plain, table["bin"], card.members()))
    return pages.part("card_document", card, cells, holds, file="document.html")
