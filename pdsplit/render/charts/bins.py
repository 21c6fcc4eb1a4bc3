"""The chart of one feature's bins."""

import math
from typing import NamedTuple

import numpy as np

from pdsplit._utils.messages import amount, percent, plural
from pdsplit.binning.binned import Binned
from pdsplit.counting.design import Target
from pdsplit.measures import scores
from pdsplit.measures.counts import Counts
from pdsplit.render.charts import marks
from pdsplit.render.charts.marks import ROW, WIDTH, Spec, along, captions, layer, pixels
from pdsplit.render.outcomes import Dots, bins_in_order, class_colours, dots_of
from pdsplit.render.text import number, share, shorten

SHOWN_LEVELS = 30
_OUTCOME_END = 424


class BinsChart(NamedTuple):
    """A chart, and the codes that each of its rows stands for."""

    spec: Spec
    codes: list[list[int]]


def bins_chart(binned: Binned, target: Target) -> BinsChart:
    """A row per bin: its size as a bar, then its event rate, its mean or its mix of classes."""
    labels, codes, sums = bins_in_order(binned, SHOWN_LEVELS)
    counts, names = sums.counts, marks.fit_apart(labels, marks.NAMES - 10)
    left = marks.room_for(labels, marks.NAMES)
    span = left + 116, _OUTCOME_END
    gap = ROW / 2 if codes[0][0] < binned.bins.regular else 0  # sets missing and special bins apart
    rows: list[Spec] = []
    for place, (label, members) in enumerate(zip(labels, codes, strict=True)):
        size, part = sums.sizes.item(place), counts.bin_shares.item(place)
        special = members[0] >= binned.bins.regular
        row = {
            "y": (place + 0.5) * ROW + (gap if special else 0),
            "name": names[place],
            "share": part,
            "rows": f"{size:,.0f}" if size < 1e6 else f"{size / 1e6:.3g}M",
            "colour": marks.ORANGE if special else marks.BLUE,
            "tip": marks.tip(label, f"{plural(size, 'row')}, {share(part)} of all"),
        }
        rows.append(row)
    height = rows[-1]["y"] + ROW / 2
    length = along("share", (0, counts.bin_shares.max()), (left, left + 50), None)
    sizes = {"y": pixels("y"), "x": length, "x2": {"datum": 0}}
    layers = [
        marks.column_of_text("name", left - 8, "right"),
        layer("rule", sizes, color=marks.GREY, opacity=0.6, strokeWidth=ROW - 8),
        marks.column_of_text("rows", left + 98, "right", opacity=0.75),
        captions((left, -12, "rows")),
    ]
    bottom = 22.0
    if dots := dots_of(sums):
        layers += _dots(rows, span, dots, counts)
    else:
        mix, key_height = _class_mix(rows, span, counts, target, height + 34)
        layers, bottom = layers + mix, bottom + key_height + 6
    return BinsChart(marks.chart(rows, layers, height, bottom=bottom), codes)


def _dots(rows: list[Spec], span: tuple[float, float], dots: Dots, counts: Counts) -> list[Spec]:
    points = np.transpose([dots.values, dots.low, dots.high]).tolist()
    for row, (value, low, high) in zip(rows, points, strict=True):
        row |= {"value": None, "low": None, "high": None, "text": ""}
        if not math.isnan(value):
            row |= {"value": value, "low": low, "high": high, "text": dots.style(value)}
            row["tip"] += f"\n{dots.title} {dots.style(value)}"
    axis = {"format": "~s" if np.nanmax(abs(dots.values)) >= 1e4 else ",~f", "tickCount": 3}
    overall = amount(dots.overall)
    if counts.binary:
        axis["format"], overall = "~%", percent(dots.overall)
        _add_evidence_to_tips(rows, counts)
    common = {"y": pixels("y"), "color": marks.colour()}
    interval = {"x": along("low", dots.domain, span, axis), "x2": {"field": "high"}}
    dot = {"x": along("value", dots.domain, span, axis)}
    plot = [
        layer("rule", common | interval, strokeWidth=3, opacity=0.45),
        marks.reference(dots.overall),
        layer("circle", common | dot, size=70, opacity=1),
    ]
    title = captions((span[0], -12, f"{dots.title}; dashed is {overall} overall"))
    return [{"layer": plot}, marks.column_of_text("text", WIDTH - 2, "right"), title]


def _add_evidence_to_tips(rows: list[Spec], counts: Counts) -> None:
    for row, lift, woe in zip(rows, scores.bin_lift(counts), scores.woe(counts), strict=True):
        if row["share"]:
            row["tip"] += f" (95% interval {share(row['low'])} to {share(row['high'])})"
            row["tip"] += f"\nlift {number(float(lift), 2)} · WoE {number(float(woe))}"


def _class_mix(
    rows: list[Spec], span: tuple[float, float], counts: Counts, target: Target, key_top: float
) -> tuple[list[Spec], float]:
    """Stacked shares, and the height of their legend."""
    key, shares = class_colours(counts, target)
    pieces = []
    for row, parts, rates in zip(rows, shares, counts.rates, strict=True):
        ends = parts.cumsum().tolist()
        for end, part, (_, fill) in zip(ends, parts.tolist(), key, strict=True):
            if part:
                pieces.append({"y": row["y"], "start": end - part, "end": end, "colour": fill})
        for which in np.argsort(-rates, kind="stable")[:5]:
            if rates[which]:
                row["tip"] += f"\n{share(rates[which])} {shorten(target.classes[which], 60)}"
    x = along("start", (0, 1), (span[0], WIDTH - 16), {"format": "%", "tickCount": 2})
    encoding = {"y": pixels("y"), "x": x, "x2": {"field": "end"}, "color": marks.colour()}
    legend, height = marks.legend(key, key_top)
    bars = layer("rule", encoding, pieces, strokeWidth=ROW - 8)
    return [bars, captions((span[0], -12, "share of each class")), *legend], height
