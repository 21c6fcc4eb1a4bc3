"""The heat map of redundancy."""

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats
from pdsplit.render.charts import marks
from pdsplit.render.charts.marks import WIDTH, Spec, captions
from pdsplit.render.text import number

SHOWN_FEATURES = 36


def heat_map(table: pd.DataFrame) -> Spec:
    """Redundancy, ordered by cluster. Of many features, the most redundant are shown."""
    shown = _clustered(table.to_numpy())
    names, strength = table.index[shown].tolist(), table.to_numpy()[np.ix_(shown, shown)]
    left = marks.room_for(names, 150)
    step = min((WIDTH + 120 - left) / len(names), 34)
    tiles, values = [], []
    for (down, across), shade in np.ndenumerate(strength):
        x, y, digits = left + across * step, down * step, number(shade, 2)
        tip = marks.tip(digits, names[down], names[across])
        tiles.append({"x": x, "y": y, "shade": shade, "tip": tip})
        if shade >= 0.3 and step >= 20:
            values.append((x + step / 2, y + step / 2, digits.lstrip("0").replace("1.00", "1")))

    height = len(names) * step
    placed = [((place + 0.5) * step, marks.fit(name, 140)) for place, name in enumerate(names)]
    beside = [(left - 6, y, name) for y, name in placed]
    below = [(left + x, height + 6, name) for x, name in placed]
    title = "redundancy, from 0 (faint) to 1"
    if len(names) < len(table):
        title += f": the {len(names)} most redundant of {len(table):,}"
    layers = [
        marks.tiles(tiles, step, step),
        captions(*values, align="center", opacity=1),
        captions(*beside, align="right", opacity=1),
        marks.slanted(below, 300, opacity=1),
        captions((left, -12, title)),
    ]
    chart = marks.chart([], layers, height, bottom=left * 0.87 + 8)
    return chart | {"width": max(WIDTH, left + height)}


def _clustered(strength: Floats) -> Codes:
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import

    closest = (strength - np.eye(len(strength))).max(axis=1)
    shown = np.sort((-closest).argsort(kind="stable")[:SHOWN_FEATURES])
    if len(shown) <= 2:
        return shown
    distances = 1 - strength[np.ix_(shown, shown)][np.triu_indices(len(shown), 1)]
    return shown[leaves_list(linkage(distances, "average", optimal_ordering=True))]
