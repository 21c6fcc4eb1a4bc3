"""The list of features by stability, and the chart of one over the periods."""

import math
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from pdsplit._utils.messages import unknown
from pdsplit.analyses.stability import History
from pdsplit.measures import scores
from pdsplit.measures.scores import PSI_RULE
from pdsplit.render.charts import marks
from pdsplit.render.charts.bars import bar_list
from pdsplit.render.charts.beside import beside_chart
from pdsplit.render.charts.marks import WIDTH, Spec, along, captions, fit, layer, pixels
from pdsplit.render.text import named_rows, number, shorten

_COLOURS = {"reversed": marks.RED, "faded": marks.ORANGE, "shifted": marks.PINK}
_AXIS = {"tickCount": 4, "grid": False, "orient": "left", "offset": -46, "labelFlush": False}
_LEFT = 50
_ROWS_OF_A_CLASS = 5
_LINES, _NAMED_PERIODS = 6, 18


def stability_list(table: pd.DataFrame) -> Spec:
    """The features, least stable first, with their PSI."""
    rows = [
        {
            "name": name,
            "value": row["psi"],
            "score": number(row["psi"]),
            "word": row["verdict"],
            "colour": _COLOURS.get(row["verdict"], marks.GREY),
            "tip": marks.tip(f"{name}: {row['verdict']}", row["reason"]),
        }
        for name, row in named_rows(table)
    ]
    return bar_list(rows, f"highest PSI; dashed is {PSI_RULE:g}", rule=PSI_RULE)


def history_chart(histories: Mapping[Hashable, History], name: Hashable) -> Spec:
    """WoE of the largest bins over the periods, and PSI below. With no event, the bins' shares."""
    if name not in histories:
        raise unknown("feature", name, histories)
    history = histories[name]
    if history.beside is not None:
        return beside_chart(name, history.beside())
    periods, what = history.periods, "WoE" if history.sums.counts.binary else "share of rows"
    step = (WIDTH - _LEFT - 4) / len(periods)
    xs = [_LEFT + (period + 0.5) * step for period in range(len(periods))]
    slanted = any(fit(label, step) != label for label in periods)
    named = list(zip(xs, periods, strict=True))[:: math.ceil(len(periods) / _NAMED_PERIODS)]
    below = [(x, 282, fit(label, 76 if slanted else step)) for x, label in named]

    lines, entries = _lines(history, xs, what)
    key_top = 340 if slanted else 304
    key, key_height = marks.legend(entries, key_top)
    layers = [
        lines,
        _psi_bars(history, xs, step),
        captions((_LEFT, -12, f"{fit(name, 260)}: {what} by bin")),
        captions((_LEFT, 194, f"PSI against {fit(history.reference, 200)}")),
        marks.slanted(below, 320 if slanted else None),
        *key,
    ]
    return marks.chart([], layers, key_top + key_height, bottom=0)


def _lines(history: History, xs: list[float], what: str) -> tuple[Spec, list[tuple[str, str]]]:
    """A line for each of the largest groups, and the entries of their legend."""
    counts, labels = history.sums.counts, history.groups.labels()
    values = scores.woe(counts) if counts.binary else counts.bin_shares
    sizes = counts.by_bin.sum(axis=0)
    largest = np.sort((-sizes).argsort(kind="stable")[:_LINES])
    shown = largest[sizes[largest] >= sizes.sum() / 100].tolist()
    colours = dict(zip(shown, marks.CLASS_COLOURS, strict=False))
    # A WoE from a handful of rows of either class is mostly noise.
    expected = counts.by_bin * counts.class_shares.min(axis=-1, keepdims=True)
    least = min(_ROWS_OF_A_CLASS, np.median(expected[:, shown]))
    enough = (expected >= least) & (counts.by_bin > 0)
    points: list[Spec] = [
        {
            "x": x,
            "value": values.item(period, group),
            "colour": fill,
            "tip": marks.tip(labels[group], when, f"{what} {number(values[period, group])}"),
        }
        for group, fill in colours.items()
        for period, (x, when) in enumerate(zip(xs, history.periods, strict=True))
        if enough[period, group] or not counts.binary
    ]
    heights = [0.0, *(point["value"] for point in points)]
    y = along("value", (min(heights) - 0.05, max(heights) + 0.05), (170, 0), _AXIS)
    encoding = {"x": pixels("x"), "y": y, "color": marks.colour()}
    dots = layer("circle", encoding | marks.TIPS, points, size=45, opacity=1, aria=True)
    plot = [layer("line", encoding, points, strokeWidth=2), _level(0), dots | {"name": "tips"}]
    return {"layer": plot}, [(labels[group], fill) for group, fill in colours.items()]


def _psi_bars(history: History, xs: list[float], step: float) -> Spec:
    values = [
        {"x": x, "value": psi, "tip": f"{shorten(when, 60)}: PSI {number(psi)}"}
        for x, psi, when in zip(xs, history.psi.tolist(), history.periods, strict=True)
    ]
    highest = max(history.psi.max(), 1.2 * PSI_RULE)
    ticks = {0, round(highest * 0.9, 1), *([PSI_RULE] if highest < 0.5 else [])}
    y = along("value", (0, highest), (270, 206), _AXIS | {"values": sorted(ticks)})
    encoding = {"x": pixels("x"), "y": y, "y2": {"datum": 0}} | marks.TIPS
    width = min(step * 0.6, 30)
    bars = layer("rule", encoding, values, color=marks.GREY, strokeWidth=width, aria=True)
    return {"layer": [bars, _level(PSI_RULE)]}


def _level(value: float) -> Spec:
    across: Spec = {"x": {"value": _LEFT}, "x2": {"value": WIDTH - 4}}
    height = {"y": {"datum": value, "type": "quantitative"}}
    return layer("rule", across | height, [{}], color=marks.INK, opacity=0.5, strokeDash=[3, 3])
