"""How each analysis is shown. To give a new one its chart and its tab in the panel, add it here."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit.analyses.findings import Findings
from pdsplit.render import pages, text
from pdsplit.render.charts.importance import importance_chart
from pdsplit.render.charts.interactions import pair_chart, pair_list
from pdsplit.render.charts.marks import Spec, fit_apart
from pdsplit.render.charts.next_steps import derived_chart, shortlist_chart
from pdsplit.render.charts.redundancy import heat_map
from pdsplit.render.charts.stability import history_chart, stability_list

_CLOSEST_PAIRS = 300


class View(NamedTuple):
    """An analysis' charts: of its whole table, and of one row's details, if it has any."""

    overview: Callable[[pd.DataFrame], Spec]
    detail: Callable[[Mapping[Hashable, Any], Hashable], Spec] | None = None
    # HTML to go beside the overview, given the findings and the row picked.
    caption: Callable[[Findings, int], str] = lambda findings, row: ""
    listed: bool = True  # whether the overview is a list, which the panel shows in pages
    if_empty: str = "There are too few usable features for this."
    over_periods: bool = False
    most_features: int | None = None  # that the panel asks for


def _closest_pairs(findings: Findings, _: int) -> str:
    table, bits = findings.table, np.array(list(findings.details.values()))
    a, b = np.triu_indices(len(table), 1)
    first, second = np.where(bits[a] <= bits[b], [a, b], [b, a])  # the coarser says less
    strength = table.to_numpy()[first, second]
    names = fit_apart(table.index, 180)
    rows = [
        [names[first[pair]], names[second[pair]], text.number(strength[pair], 2)]
        for pair in (-strength).argsort(kind="stable")[:_CLOSEST_PAIRS]
        if strength[pair] > 0
    ]
    left_out = int(np.count_nonzero(strength > 0)) - len(rows)
    cells = text.Cells(["feature", "is repeated by", "redundancy"], rows, 2, left_out)
    return pages.part("table", cells, "the table")


def _reason(findings: Findings, row: int) -> str:
    return pages.part("message", findings.table["reason"].iloc[row], "reason")


def _code(findings: Findings, row: int) -> str:
    name, code = findings.table[["name", "code"]].iloc[row]
    return pages.part("python", f"df[{name!r}] = {code}")


# By the name of the report's method.
VIEWS = {
    "redundancy": View(heat_map, caption=_closest_pairs, listed=False, most_features=200),
    "interactions": View(pair_list, pair_chart),
    "stability": View(stability_list, history_chart, _reason, over_periods=True),
    "importance": View(importance_chart),
    "shortlist": View(shortlist_chart, if_empty="No feature adds more than chance."),
    "derived": View(
        derived_chart, caption=_code, if_empty="No column that was tried adds to its sources."
    ),
}
