"""The chart of one feature's bins in the report's data and in other data."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from pdsplit.render.charts import marks
from pdsplit.render.charts.bins import SHOWN_LEVELS
from pdsplit.render.charts.marks import ROW, WIDTH, Spec, along, captions, layer, pixels
from pdsplit.render.text import named_rows, number, share

_AXIS = {"format": "~%", "tickCount": 2, "orient": "bottom"}
_SIDES = {"": ("the report's data", marks.BLUE), "_other": ("the other data", marks.ORANGE)}


def beside_chart(name: Hashable, table: pd.DataFrame) -> Spec:
    """A row per bin: its share of the rows and its event rate on each side, and its PSI."""
    shown = table.iloc[np.sort((-table["share"].to_numpy()).argsort(kind="stable")[:SHOWN_LEVELS])]
    titles = {"share": "share of rows", "rate": "event rate"}
    titles = {field: title for field, title in titles.items() if f"{field}_other" in table}
    rows: list[Spec] = []
    labels = marks.fit_apart(shown.index, marks.NAMES - 50)
    for place, (label, row) in enumerate(named_rows(shown)):
        changes = (
            f"{title}: {share(row[field])}, then {share(row[f'{field}_other'])}"
            for field, title in titles.items()
        )
        values = {str(key): None if pd.isna(value) else value for key, value in row.items()}
        line = {"y": (place + 0.5) * ROW, "name": labels[place], "part": number(row["psi"])}
        rows.append(values | line | {"tip": marks.tip(label, *changes)})

    left = marks.room_for(labels, marks.NAMES - 40)
    room, height = (WIDTH - 44 - left) / len(titles), len(rows) * ROW
    layers = [marks.column_of_text("name", left - 8, "right")]
    for place, (field, title) in enumerate(titles.items()):
        start = left + 6 + place * room
        end = 1.05 * float(np.nanmax(shown[[field, f"{field}_other"]]))
        layers += [_pairs(field, end, (start, start + room - 28)), captions((start, -12, title))]
    key, key_height = marks.legend(list(_SIDES.values()), height + 34)
    layers += [marks.column_of_text("part", WIDTH - 2, "right", opacity=0.75), *key]
    layers.append(captions((WIDTH - 2, -12, "PSI"), align="right"))
    title = marks.shown_of(str(name), len(shown), len(table), "{} largest bins")
    return marks.titled(marks.chart(rows, layers, height, bottom=28 + key_height), title)


def _pairs(field: str, end: float, span: tuple[float, float]) -> Spec:
    """A dot for each side, with a line between them."""

    def at(suffix: str) -> Spec:
        x = along(field + suffix, (0, end), span, _AXIS)
        return {"y": pixels("y"), "x": x}

    line = layer("rule", at("") | {"x2": {"field": f"{field}_other"}}, color=marks.GREY)
    dots = (
        layer("circle", at(suffix), color=fill, size=70 if suffix else 110, opacity=1)
        for suffix, (_, fill) in _SIDES.items()
    )
    return {"layer": [line, *dots]}
