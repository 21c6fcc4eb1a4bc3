"""A list of named bars, which the ranking and several analyses share."""

from collections.abc import Sequence

from pdsplit.render.charts import marks
from pdsplit.render.charts.marks import ROW, WIDTH, Spec, column_of_text, pixels

PAGE = 20  # rows that a screen shows
_BARS_END = 372


def bar_list(
    rows: list[Spec],
    title: str,
    domain: tuple[float, float] | None = None,
    *,
    rule: float | None = None,
    over: Sequence[Spec] = (),
    names_room: float = 220,
) -> Spec:
    """Rows of `name`, a bar of `value` in `colour`, the `score`, and a `word`.

    Where rows have `real`, the bar is paler beyond that, and it may have a `start` of its own.
    `over` are more layers on its scale.
    """
    left = marks.room_for((row["name"] for row in rows), names_room)
    names = marks.fit_apart((row["name"] for row in rows), names_room - 10)
    start, end = domain or (0, max(1e-3, *(row["value"] for row in rows)))
    for place, row in enumerate(rows):
        row |= {"y": (place + 0.5) * ROW, "name": names[place], "start": row.get("start", start)}
        row["cut"] = "»" if row["value"] > end * 1.001 else ""  # the bar runs past the axis

    def bars(field: str, opacity: float) -> Spec:
        span = start, max(end, (rule or 0) * 1.1)
        x = marks.along(field, span, (left, _BARS_END), {"tickCount": 3})
        encoding = {"y": pixels("y"), "x": x, "x2": {"field": "start"}, "color": marks.colour()}
        return marks.layer("rule", encoding, strokeWidth=ROW - 8, opacity=opacity)

    two_tone = any("real" in row for row in rows)
    plot = [bars("value", 0.3), bars("real", 1)] if two_tone else [bars("value", 1)]
    layers = [
        column_of_text("name", left - 8, "right"),
        {"layer": [*plot, *over, *([marks.reference(rule)] if rule else [])]},
        column_of_text("cut", _BARS_END + 1, "left", fontWeight="bold"),
        column_of_text("score", _BARS_END + 44, "right", opacity=0.75),
        column_of_text("word", _BARS_END + 52, "left"),
        marks.captions((min(left, WIDTH - 5.2 * len(title)), -12, title)),
    ]
    return marks.chart(rows, layers, len(rows) * ROW)
