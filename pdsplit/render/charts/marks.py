"""The pieces that every chart is built from, as Vega-Lite.

Charts are lists of rows at fixed pixel positions, so nothing depends on measuring text. Users'
names only ever go in data values, never in field names or expressions. Ink is `currentColor`,
which follows the notebook's theme.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, TypeAlias

from pdsplit._utils.names import told_apart
from pdsplit.render.text import shorten, width

Spec: TypeAlias = dict[str, Any]

WIDTH = 480
ROW = 22
NAMES = 182  # pixels at most, for a column of features or bins
INK = "currentColor"
BLUE, ORANGE, RED, PINK, GREY = "#2f81c4", "#e69f00", "#d55e00", "#cc79a7", "#9a9a9a"
# After Okabe and Ito: told apart by colour-blind readers, and visible on white and on black.
CLASS_COLOURS = [BLUE, ORANGE, "#009e73", PINK, "#8ccbee", RED, "#d9cf3c"]
VERDICT_COLOURS = {
    "suspect": RED,
    "keep": BLUE,
    "weak": "#62b8a6",
    "unproven": ORANGE,
    "noise": GREY,
    "identifier": PINK,
    "constant": GREY,
    "unusable": GREY,
}
TIPS = {channel: {"field": "tip", "type": "nominal"} for channel in ("tooltip", "description")}
_LETTER = 6.4  # pixels, on average
_TIP_LINE = 600  # letters
_EXACT_SCALE = {"nice": False, "zero": False, "clamp": True}
_CONFIG = {
    "font": "Helvetica Neue, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "text": {"color": INK, "fontSize": 12, "baseline": "middle", "aria": False},
    "axis": {
        **dict.fromkeys(("labelColor", "titleColor", "gridColor"), INK),
        **{"domain": False, "ticks": False, "gridOpacity": 0.12, "labelOpacity": 0.75},
        **{"labelFontSize": 11, "labelPadding": 4, "title": None, "tickCount": 4, "aria": False},
        **{"labelOverlap": "greedy", "labelSeparation": 6},
    },
}


def pixels(field: str) -> Spec:
    """A position channel whose field is already in pixels."""
    return {"field": field, "type": "quantitative", "scale": None}


def along(field: str, domain: Sequence[float], span: Sequence[float], axis: Spec | None) -> Spec:
    """A position channel that maps `domain` onto a `span` of pixels."""
    scale = {"domain": list(domain), "range": list(span), **_EXACT_SCALE}
    return {"field": field, "type": "quantitative", "scale": scale, "axis": axis, "stack": None}


def colour(field: str = "colour") -> Spec:
    """A colour channel whose field is already a colour."""
    return {"field": field, "type": "nominal", "scale": None}


def layer(mark: str, encoding: Spec, values: list[Spec] | None = None, **style: Any) -> Spec:
    """One mark, on the chart's rows unless it has `values` of its own."""
    own = {} if values is None else {"data": {"values": values}}
    return {"mark": {"type": mark, "aria": False, **style}, "encoding": encoding, **own}


def column_of_text(field: str, x: float, align: str, **style: Any) -> Spec:
    """A field of each row, written in a column."""
    encoding = {"y": pixels("y"), "x": {"value": x}, "text": {"field": field, "type": "nominal"}}
    return layer("text", encoding, align=align, **style)


def captions(*placed: tuple[float, float, str], **style: Any) -> Spec:
    """Small texts at (x, y)."""
    values = [{"x": x, "y": y, "text": text} for x, y, text in placed]
    encoding = {"x": pixels("x"), "y": pixels("y"), "text": {"field": "text", "type": "nominal"}}
    usual = {"align": "left", "fontSize": 11, "opacity": 0.75}
    return layer("text", encoding, values, **usual | style)


def tip(*lines: object) -> str:
    """A tooltip."""
    return "\n".join(shorten(line, _TIP_LINE) for line in lines)


def reference(value: float) -> Spec:
    """A dashed line across the plot."""
    encoding = {"x": {"datum": value, "type": "quantitative"}}
    return layer("rule", encoding, [{}], color=INK, strokeDash=[3, 3], opacity=0.7)


def legend(entries: Sequence[tuple[object, str]], top: float) -> tuple[list[Spec], float]:
    """Layers that name colours, three to a line, and the height that they take."""
    step, line, dots, names = WIDTH / 3 - 4, 17, [], []
    labels = fit_apart((name for name, _ in entries), step - 12)
    for place, (_, fill) in enumerate(entries):
        x, y = 14 + place % 3 * step, top + place // 3 * line
        dots.append({"x": x, "y": y, "colour": fill})
        names.append((x + 10, y, labels[place]))
    encoding = {"x": pixels("x"), "y": pixels("y"), "color": colour()}
    squares = layer("square", encoding, dots, size=100, opacity=1)
    return [squares, captions(*names)], (len(entries) + 2) // 3 * line


def slanted(placed: Sequence[tuple[float, float, str]], angle: int | None, **style: Any) -> Spec:
    """Texts below some columns, which end there at an `angle`, or else are level and centred."""
    return captions(*placed, align="right" if angle else "center", angle=angle or 0, **style)


def tiles(placed: list[Spec], wide: float, high: float) -> Spec:
    """Blue rectangles at `x`, `y`, with a `tip`, as strong as their `shade` from 0 to 1."""
    for tile in placed:
        tile |= {"x2": tile["x"] + wide - 1, "y2": tile["y"] + high - 1}
        tile["shade"] = 0.06 + 0.76 * tile["shade"]
    encoding = {"x": pixels("x"), "y": pixels("y"), "x2": {"field": "x2"}, "y2": {"field": "y2"}}
    encoding |= {"opacity": pixels("shade"), **TIPS}
    return layer("rect", encoding, placed, color=BLUE, aria=True) | {"name": "tips"}


def room_for(names: Iterable[object], most: float) -> float:
    """The pixels that a column of names needs, up to `most`."""
    longest = max((width(fit(name, most - 10)) for name in names), default=0)
    return min(max(longest * _LETTER * 1.15 + 14, 70), most)


def fit(name: object, room: float) -> str:
    """A name shortened to about so many pixels."""
    letters = int(room / _LETTER)
    short = shorten(name, letters)
    broad = sum(letter.isupper() + (letter in "mwMW@%") for letter in short) * 0.35
    if len(short) + broad <= letters:
        return short
    return shorten(name, int(letters * letters / (letters + broad)))


def fit_apart(names: Iterable[object], room: float) -> list[str]:
    """Names shortened to about so many pixels, so that no two read the same."""
    whole = list(map(str, names))
    short = [fit(name, room) for name in whole]
    for label in [label for label, count in Counter(short).items() if count > 1]:
        alike = [place for place, each in enumerate(short) if each == label]
        letters = zip(*(whole[place] for place in alike), strict=False)
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, letters)))
        for place in alike:  # from a little before where they differ
            short[place] = fit(f"…{whole[place][max(shared - 4, 0) :]}", room)
    return list(map(str, told_apart(short)))


def shown_of(title: str, shown: int, total: int, what: str) -> str:
    """A chart's title, which says so if some rows are left out."""
    return title if shown >= total else f"{title}: the {what.format(shown)} of {total:,}"


def titled(spec: Spec, title: str) -> Spec:
    """A chart with a line above its captions."""
    top = spec["padding"]["top"]
    placed = 0, -top - 8, fit(title, WIDTH - 20)
    line = captions(placed, fontSize=12, fontWeight="bold", opacity=1)
    *marks, pick = spec["layer"]
    return spec | {"layer": [*marks, line, pick], "padding": spec["padding"] | {"top": top + 20}}


def chart(
    rows: list[Spec], layers: list[Spec], height: float, top: float = 24, bottom: float = 22
) -> Spec:
    """A whole chart. Each row has a `y`, and a `tip` shown anywhere along it."""
    band = {"y": pixels("y"), "x": {"value": 0}, "x2": {"value": WIDTH}}
    targets = layer("rule", band | TIPS, color=BLUE, strokeWidth=ROW, strokeOpacity=0, aria=True)
    return {
        "data": {"values": rows},
        "layer": [*layers, {**targets, "name": "pick"}],
        "resolve": {"scale": dict.fromkeys(("x", "y", "color"), "independent")},
        "width": WIDTH,
        "height": max(height, 1),
        "autosize": {"type": "none"},
        "padding": {"left": 0, "right": 0, "top": top, "bottom": bottom},
        "background": "transparent",
        "config": _CONFIG,
    }
