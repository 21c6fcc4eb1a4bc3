"""How each analysis is shown. To give a new one its chart and its tab in the panel, add it here."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit.analyses.findings import Findings
from pdsplit.render import pages, text
from pdsplit.render.charts.importance import importance_chart
from pdsplit.render.charts.interactions import pair_chart, pair_list
from pdsplit.render.charts.marks import Spec
from pdsplit.render.charts.redundancy import heat_map
from pdsplit.render.charts.stability import history_chart, stability_list

_CLOSEST_PAIRS = 15


class View(NamedTuple):
    """An analysis' charts: of its whole table, and of one row's details, if it has any."""

    overview: Callable[[pd.DataFrame], Spec]
    detail: Callable[[Mapping[Hashable, Any], Hashable], Spec] | None = None
    # HTML to go beside the overview, given the findings and the row picked.
    caption: Callable[[Findings, int], str] = lambda findings, row: ""
    over_periods: bool = False
    most_features: int | None = None  # that the panel asks for


def _closest_pairs(findings: Findings, _: int) -> str:
    table, bits = findings.table, np.array(list(findings.details.values()))
    a, b = np.triu_indices(len(table), 1)
    first, second = np.where(bits[a] <= bits[b], [a, b], [b, a])  # the coarser says less
    strength = table.to_numpy()[first, second]
    names = [text.shorten(name, 28) for name in table.index]
    rows = [
        [names[first[pair]], names[second[pair]], text.number(strength[pair], 2)]
        for pair in (-strength).argsort(kind="stable")[:_CLOSEST_PAIRS]
        if strength[pair] > 0
    ]
    return pages.part("table", text.Cells(["feature", "is repeated by", "redundancy"], rows, 2))


def _reason(findings: Findings, row: int) -> str:
    return pages.part("message", findings.table["reason"].iloc[row], "reason")


# By the name of the report's method.
VIEWS = {
    "redundancy": View(heat_map, caption=_closest_pairs, most_features=200),
    "interactions": View(pair_list, pair_chart),
    "stability": View(stability_list, history_chart, _reason, over_periods=True),
    "importance": View(importance_chart),
}
