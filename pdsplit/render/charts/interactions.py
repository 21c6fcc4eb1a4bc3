"""The list of interacting pairs, and the chart of one."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Floats, ratio
from pdsplit._utils.messages import amount, percent
from pdsplit.analyses.interactions import Pair
from pdsplit.measures.chance import ALPHA
from pdsplit.render.charts import marks
from pdsplit.render.charts.bars import bar_list
from pdsplit.render.charts.marks import WIDTH, Spec, captions, fit
from pdsplit.render.text import number, share, shorten

_TILE_HEIGHT, _FEW_ROWS = 34, 10


def pair_list(table: pd.DataFrame) -> Spec:
    """The pairs, by synergy."""
    names = list(dict.fromkeys([*table["a"], *table["b"]]))
    short = dict(zip(names, marks.fit_apart(names, 96), strict=True))
    rows = [
        {
            "name": f"{short[pair['a']]} × {short[pair['b']]}",
            "value": pair["synergy"],
            "score": number(pair["synergy"], 4),
            "word": "real" if pair["q_value"] < ALPHA else "chance",
            "colour": marks.BLUE if pair["q_value"] < ALPHA else marks.GREY,
            "tip": marks.tip(f"{pair['a']} × {pair['b']}", f"q = {pair['q_value']:.2g}"),
        }
        for pair in table.to_dict("records")
    ]
    return bar_list(rows, "synergy: bits beyond the two effects added")


def pair_chart(pairs: Mapping[Hashable, Pair], row: Hashable) -> Spec:
    """One pair's event rates or, with more classes, the share of the class that varies most."""
    if row not in pairs:
        raise ValueError(f"Pass a row number of the table, from 0 to {len(pairs) - 1}.")
    pair, target = pairs[row], pairs[row].target
    down, across = (np.flatnonzero(pair.cells.any(axis=(other, 2))) for other in (1, 0))
    down_labels = np.array(pair.down.labels(), object)[down]
    across_labels = np.array(pair.across.labels(), object)[across]
    cells = pair.cells[np.ix_(down, across)]
    which = 1 if target.binary else _most_varied(cells)
    sizes = cells.sum(axis=-1)
    rates = ratio(cells[..., which], sizes)
    fewest = min(max(sizes.sum() / 1000, _FEW_ROWS), sizes.max() / 4)  # for a rate to mean much
    usual = rates[sizes >= fewest]
    shades = ratio(rates - usual.min(), np.ptp(usual)).clip(0, 1)

    left = marks.room_for(down_labels, 150)
    wide, high = min((WIDTH - left) / len(across), 110), _TILE_HEIGHT
    tiles, values = [], []
    for y, x in np.argwhere(sizes).tolist():
        facts = f"{share(rates[y, x])} of {amount(sizes[y, x])}"
        tip = marks.tip(facts, down_labels[y], across_labels[x])
        sure = bool(sizes[y, x] >= fewest)
        shade, rate = (shades.item(y, x), percent(rates[y, x])) if sure else (0.0, "few")
        tiles.append({"x": left + x * wide, "y": y * high, "shade": shade, "tip": tip})
        values.append((left + (x + 0.5) * wide, (y + 0.5) * high, rate))

    height, slanted = len(down) * high, any(fit(label, wide) != label for label in across_labels)
    rows, columns = marks.fit_apart(down_labels, 140), marks.fit_apart(across_labels, 130)
    beside = [(left - 6, (y + 0.5) * high, label) for y, label in enumerate(rows)]
    below = [(left + (x + 0.5) * wide, height + 10, label) for x, label in enumerate(columns)]
    subject = "event rate" if target.binary else f"share of {shorten(target.classes[which], 20)}"
    names = f"{fit(pair.down.name, 130)} (down) and {fit(pair.across.name, 130)} (across)"
    layers = [
        marks.tiles(tiles, wide, high),
        captions(*values, align="center", opacity=1),
        captions(*beside, align="right", opacity=1),
        marks.slanted(below, 315 if slanted else None, opacity=1),
        captions((4, -12, f"{subject}, by {names}")),
    ]
    return marks.chart([], layers, height, bottom=112 if slanted else 24)


def _most_varied(cells: Floats) -> int:
    sizes = cells.sum(axis=-1, keepdims=True)
    excess = ratio(cells, sizes) - cells.sum(axis=(0, 1)) / cells.sum()
    return int((sizes * excess**2).sum(axis=(0, 1)).argmax())
