"""A chart for each analysis."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit.arrays import Floats, ratio
from pdsplit.measures import scores
from pdsplit.messages import amount, percent, unknown
from pdsplit.render import marks
from pdsplit.render.marks import (
    INK,
    ROW,
    WIDTH,
    Spec,
    along,
    captions,
    column_of_text,
    layer,
    pixels,
)
from pdsplit.render.text import number, share, shorten
from pdsplit.tally.sums import Tally
from pdsplit.tally.target import Target

HEAT_MAP_FEATURES = 36
_STABILITY_COLOURS = {
    "reversed": marks.RED,
    "faded": marks.ORANGE,
    "shifted": "#cc79a7",
    "stable": marks.GREY,
}

Labels = Callable[[], list[str]]


def _tip(*lines: object) -> str:
    return "\n".join(shorten(line, 300) for line in lines)


def bar_list(
    rows: list[Spec], title: str, rule: float | None = None, under: Sequence[Spec] = ()
) -> Spec:
    """Rows of `name`, a bar of `value` in `colour`, the `score`, and a `word`."""
    left = marks.room_for((row["name"] for row in rows), 220)
    for place, row in enumerate(rows):
        row |= {"y": (place + 0.5) * ROW, "name": marks.fit(row["name"], 210)}
    end = max([*(row["end" if "end" in row else "value"] for row in rows), (rule or 0) * 1.1, 1e-3])
    x = along("value", (0, end), (left, 372), {"tickCount": 3})
    encoding = {"y": pixels("y"), "x": x, "x2": {"datum": 0}, "color": marks.colour()}
    plot = [
        layer("rule", encoding, strokeWidth=ROW - 8),
        *under,
        *([marks.reference(rule)] if rule else []),
    ]
    layers = [
        column_of_text("name", left - 8, "right"),
        {"layer": plot},
        column_of_text("score", 416, "right", opacity=0.75),
        column_of_text("word", 424, "left"),
        captions((min(left, WIDTH - 5.2 * len(title)), -12, title)),
    ]
    return marks.chart(rows, layers, len(rows) * ROW)


def _tiles(tiles: list[Spec], size: tuple[float, float]) -> Spec:
    """Blue rectangles at `x`, `y`, as strong as their `shade` from 0 to 1."""
    for tile in tiles:
        tile |= {
            "x2": tile["x"] + size[0] - 1,
            "y2": tile["y"] + size[1] - 1,
            "shade": 0.06 + 0.76 * tile["shade"],
        }
    encoding = {"x": pixels("x"), "y": pixels("y"), "x2": {"field": "x2"}, "y2": {"field": "y2"}}
    encoding |= {"opacity": pixels("shade"), **marks.TIPS}
    return layer("rect", encoding, tiles, color=marks.BLUE, aria=True) | {"name": "tips"}


def heat_map(table: pd.DataFrame) -> Spec:
    """Redundancy, ordered by cluster. Of many features, the most redundant are shown."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import

    strength = table.to_numpy()
    closest = (strength - np.eye(len(table))).max(axis=1)
    shown = np.sort((-closest).argsort(kind="stable")[:HEAT_MAP_FEATURES])
    if len(shown) > 2:
        distances = 1 - strength[np.ix_(shown, shown)][np.triu_indices(len(shown), 1)]
        shown = shown[leaves_list(linkage(distances, "average", optimal_ordering=True))]
    names = table.index[shown].tolist()
    left = marks.room_for(names, 150)
    step = min((WIDTH + 120 - left) / len(names), 34)
    tiles = [
        {
            "x": left + across * step,
            "y": down * step,
            "shade": strength[a, b],
            "tip": _tip(number(strength[a, b], 2), names[down], names[across]),
        }
        for down, a in enumerate(shown)
        for across, b in enumerate(shown)
    ]
    values = [
        (
            tile["x"] + step / 2,
            tile["y"] + step / 2,
            f"{tile['shade']:.2f}".lstrip("0").replace("1.00", "1"),
        )
        for tile in tiles
        if tile["shade"] >= 0.3 and step >= 20
    ]
    middles, height = (np.arange(len(names)) + 0.5) * step, len(names) * step
    short = [marks.fit(name, 140) for name in names]
    title = "redundancy, from 0 (faint) to 1" + (
        f": the {len(names)} most redundant of {len(table):,}" if len(names) < len(table) else ""
    )
    layers = [
        _tiles(tiles, (step, step)),
        captions(*values, align="center", opacity=1),
        captions(
            *((left - 6, y, name) for y, name in zip(middles, short, strict=True)),
            align="right",
            opacity=1,
        ),
        captions(
            *((left + x, height + 6, name) for x, name in zip(middles, short, strict=True)),
            align="right",
            angle=300,
            opacity=1,
        ),
        captions((left, -12, title)),
    ]
    return marks.chart([], layers, height, bottom=left * 0.87 + 8) | {
        "width": max(WIDTH, left + height)
    }


def pair_list(table: pd.DataFrame) -> Spec:
    """The pairs, by synergy."""
    rows = [
        {
            "name": f"{marks.fit(pair['a'], 100)} × {marks.fit(pair['b'], 100)}",
            "value": pair["synergy"],
            "score": number(pair["synergy"], 4),
            "word": "real" if pair["q_value"] < 0.05 else "chance",
            "colour": marks.BLUE if pair["q_value"] < 0.05 else marks.GREY,
            "tip": _tip(f"{pair['a']} × {pair['b']}", f"q = {pair['q_value']:.2g}"),
        }
        for pair in table.to_dict("records")
    ]
    return bar_list(rows, "synergy: bits beyond the two effects added")


def pair_chart(
    target: Target,
    pairs: Sequence[tuple[Labels, Labels, Floats]],
    table: pd.DataFrame,
    row: int = 0,
) -> Spec:
    """One pair's event rates or, with more classes, the share of the class that varies most."""
    if not isinstance(row, int | np.integer) or not 0 <= row < len(pairs):
        raise ValueError(f"Pass a row number of the table, from 0 to {len(pairs) - 1}.")
    down_labels, across_labels, cells = pairs[row][0](), pairs[row][1](), pairs[row][2]
    sizes, totals = cells.sum(axis=-1), cells.sum(axis=(0, 1))
    rates = ratio(cells, sizes[..., None])
    which = (
        1
        if target.binary
        else int(
            (sizes[..., None] * (rates - totals / totals.sum()) ** 2).sum(axis=(0, 1)).argmax()
        )
    )
    rates = rates[..., which]
    down, across = np.flatnonzero(sizes.any(axis=1)), np.flatnonzero(sizes.any(axis=0))
    left = marks.room_for((down_labels[a] for a in down), 150)
    wide, high = min((WIDTH - left) / len(across), 110), 34
    usual = rates[sizes >= sizes.sum() / 200]  # a cell of a few rows does not set the scale
    tiles, values = [], []
    for y, a in enumerate(down):
        for x, b in enumerate(across):
            if sizes[a, b]:
                tip = _tip(
                    f"{share(rates[a, b])} of {amount(sizes[a, b])}",
                    down_labels[a],
                    across_labels[b],
                )
                shade = float(np.clip(ratio(rates[a, b] - usual.min(), np.ptp(usual)), 0, 1))
                tiles.append({"x": left + x * wide, "y": y * high, "shade": shade, "tip": tip})
                values.append((left + (x + 0.5) * wide, (y + 0.5) * high, percent(rates[a, b])))
    height, slanted = (
        len(down) * high,
        any(marks.fit(across_labels[b], wide) != across_labels[b] for b in across),
    )
    below = [
        (left + (x + 0.5) * wide, height + 10, marks.fit(across_labels[b], 130))
        for x, b in enumerate(across)
    ]
    subject = "event rate" if target.binary else f"share of {shorten(target.classes[which], 20)}"
    first, second = (marks.fit(name, 130) for name in table.iloc[row][["a", "b"]])
    layers = [
        _tiles(tiles, (wide, high)),
        captions(*values, align="center", opacity=1),
        captions(
            *(
                (left - 6, (y + 0.5) * high, marks.fit(down_labels[a], 140))
                for y, a in enumerate(down)
            ),
            align="right",
            opacity=1,
        ),
        captions(*below, align="right" if slanted else "center", angle=315 * slanted, opacity=1),
        captions((4, -12, f"{subject}, by {first} (down) and {second} (across)")),
    ]
    return marks.chart([], layers, height, bottom=112 if slanted else 24)


def stability_list(table: pd.DataFrame) -> Spec:
    """The features, least stable first, with their PSI."""
    rows = [
        {
            "name": str(name),
            "value": row["psi"],
            "score": number(row["psi"]),
            "word": row["verdict"],
            "colour": _STABILITY_COLOURS[row["verdict"]],
            "tip": _tip(f"{name}: {row['verdict']}", row["reason"]),
        }
        for name, row in zip(table.index, table.to_dict("records"), strict=True)
    ]
    return bar_list(rows, "highest PSI; dashed is 0.1", 0.1)


class History(NamedTuple):
    """One feature by period: its PSI, and the tally [period, group, class] of its coarse bins."""

    periods: list[str]
    psi: Floats
    groups: Labels
    tally: Tally


def history_chart(
    histories: Mapping[Hashable, History], table: pd.DataFrame, feature: Hashable = None
) -> Spec:
    """WoE of the largest bins over the periods, and PSI below. With no event, the bins' shares."""
    name = table.index[0] if feature is None else feature
    if name not in histories:
        raise unknown("feature", name, histories)
    periods, psi, groups, tally = histories[name]
    counts, labels = tally.counts, groups()
    values, what = (
        (scores.woe(counts), "WoE") if counts.binary else (counts.bin_shares, "share of rows")
    )
    sizes = counts.by_bin.sum(axis=0)
    shown = sorted(
        group
        for group in (-sizes).argsort(kind="stable")[:6].tolist()
        if sizes[group] >= sizes.sum() / 100
    )
    step = (WIDTH - 54) / len(periods)
    xs = (50 + (np.arange(len(periods)) + 0.5) * step).tolist()
    points = [
        {
            "x": x,
            "value": float(values[period, group]),
            "colour": fill,
            "tip": _tip(labels[group], periods[period], f"{what} {number(values[period, group])}"),
        }
        for group, fill in zip(shown, marks.CLASS_COLOURS, strict=False)
        for period, x in enumerate(xs)
        if counts.by_bin[period, group] or not counts.binary
    ]
    heights = [0.0, *(point["value"] for point in points)]
    axis = {"tickCount": 4, "grid": False, "orient": "left", "offset": -46, "labelFlush": True}
    y = along("value", (min(heights) - 0.05, max(heights) + 0.05), (170, 0), axis)
    lines = {"x": pixels("x"), "y": y, "color": marks.colour()}
    across = {"x": {"value": 50}, "x2": {"value": WIDTH - 4}}
    bars = [
        {"x": x, "value": float(value), "tip": f"{shorten(label, 60)}: PSI {number(value)}"}
        for x, value, label in zip(xs, psi, periods, strict=True)
    ]
    psi_y = along("value", (0, max(psi.max(), 0.12)), (270, 206), axis | {"tickCount": 2})
    named = list(zip(xs, periods, strict=True))[:: -(-len(periods) // 18)]
    slanted = any(marks.fit(label, step) != label for label in periods)
    key, key_height = marks.legend(
        [(labels[group], fill) for group, fill in zip(shown, marks.CLASS_COLOURS, strict=False)],
        340 if slanted else 304,
    )

    def level(value: float) -> Spec:
        return layer(
            "rule",
            across | {"y": {"datum": value, "type": "quantitative"}},
            [{}],
            color=INK,
            opacity=0.5,
            strokeDash=[3, 3],
        )

    dots = layer("circle", lines | marks.TIPS, points, size=45, opacity=1, aria=True) | {
        "name": "tips"
    }
    psi_bars = layer(
        "rule",
        {"x": pixels("x"), "y": psi_y, "y2": {"datum": 0}} | marks.TIPS,
        bars,
        color=marks.GREY,
        strokeWidth=min(step * 0.6, 30),
        aria=True,
    )
    layers = [
        {"layer": [layer("line", lines, points, strokeWidth=2), level(0), dots]},
        {"layer": [psi_bars, level(0.1)]},
        captions(
            (50, -12, f"{marks.fit(name, 260)}: {what} by bin"),
            (50, 194, f"PSI against {marks.fit(periods[0], 200)}"),
        ),
        captions(
            *((x, 282, marks.fit(label, 76 if slanted else step)) for x, label in named),
            align="right" if slanted else "center",
            angle=320 * slanted,
        ),
        *key,
    ]
    return marks.chart([], layers, (340 if slanted else 304) + key_height, bottom=0)


def importance_chart(table: pd.DataFrame) -> Spec:
    """Importance as a bar with its 95% interval, and signal as a diamond."""
    rows: list[dict[str, Any]] = [
        {
            "name": str(name),
            "value": max(row["importance"], 0),
            "low": row["importance"] - 2 * row["error"],
            "high": row["importance"] + 2 * row["error"],
            "signal": row["signal"],
            "end": max(row["importance"] + 2 * row["error"], row["signal"]) * 1.03,
            "score": number(row["importance"]),
            "word": "",
            "colour": marks.BLUE if row["importance"] > 2 * row["error"] else marks.GREY,
            "tip": _tip(name, *(f"{key} {number(value)}" for key, value in row.items())),
        }
        for name, row in zip(table.index[:30], table.head(30).to_dict("records"), strict=True)
    ]

    def at(field: str) -> Spec:
        return {"y": pixels("y"), "x": {"field": field, "type": "quantitative"}}

    interval = layer("rule", at("low") | {"x2": {"field": "high"}}, color=INK, opacity=0.7)
    diamonds = layer(
        "point", at("signal"), shape="diamond", filled=True, color=marks.ORANGE, size=80, opacity=1
    )
    return bar_list(
        rows, "bar: importance in a model; diamond: signal alone", under=[interval, diamonds]
    )
