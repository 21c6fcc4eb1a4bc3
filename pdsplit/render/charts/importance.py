"""The chart of importance in a model, beside signal alone."""

from typing import Any

import pandas as pd

from pdsplit.render.charts import marks
from pdsplit.render.charts.bars import bar_list
from pdsplit.render.charts.marks import Spec, layer, pixels
from pdsplit.render.text import named_rows, number


def importance_chart(table: pd.DataFrame) -> Spec:
    """Importance as a bar with its 95% interval, and signal as a diamond."""
    rows: list[dict[str, Any]] = [
        {
            "name": name,
            "value": max(row["importance"], 0),
            "low": row["importance"] - 2 * row["error"],
            "high": row["importance"] + 2 * row["error"],
            "signal": row["signal"],
            "score": number(row["importance"]),
            "word": "",
            "colour": marks.BLUE if row["importance"] > 2 * row["error"] else marks.GREY,
            "tip": marks.tip(name, *(f"{key} {number(value)}" for key, value in row.items())),
        }
        for name, row in named_rows(table)
    ]
    end = max(1e-3, *(1.03 * max(row["high"], row["signal"]) for row in rows))

    def at(field: str) -> Spec:
        return {"y": pixels("y"), "x": {"field": field, "type": "quantitative"}}

    interval = layer("rule", at("low") | {"x2": {"field": "high"}}, color=marks.INK, opacity=0.7)
    look = {"shape": "diamond", "filled": True, "color": marks.ORANGE, "size": 80, "opacity": 1}
    title = "bar: importance in a model; diamond: signal alone"
    diamonds = layer("point", at("signal"), None, **look)
    return bar_list(rows, title, (0, end), over=[interval, diamonds])
