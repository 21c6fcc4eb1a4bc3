"""The panel's other tabs. Each computes when it is opened."""

from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import numpy as np

from pdsplit.analyses.periods import MOST_PERIODS
from pdsplit.analyses.table import Analysis
from pdsplit.panel.background import Background
from pdsplit.panel.controls import Watch, bar, reveal, side_by_side
from pdsplit.panel.entries import as_call
from pdsplit.panel.picture import Picture
from pdsplit.render import pages, text
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.interactions import pair_list
from pdsplit.render.charts.stability import stability_list

if TYPE_CHECKING:
    from pdsplit.results import Report

TABS = ("Redundancy", "Interactions", "Stability", "Importance")
_COMPARED = 200  # features in the heat map's table


class AnalysisView:
    """A list or a chart on the left, and the picked row's chart on the right."""

    def __init__(self) -> None:
        self.by = widgets.Dropdown(description="Over", layout={"width": "260px"})
        self.left, self.right = Picture(), Picture()
        self.heading, self.notes = widgets.HTML(), widgets.HTML()
        self.background = Background()
        sides = widgets.VBox([self.left]), widgets.VBox([self.heading, self.right])
        body = side_by_side(*sides)
        self._controls = bar(self.by)
        self.widget = widgets.VBox([self._controls, self.background.widget, body, self.notes])
        self._report: Report | None = None
        self._results: dict[tuple[str, Any], Analysis] = {}
        self._by = Watch(self._compute, self.by)
        self._click = Watch(self._clicked, self.left, trait="picked")

    def show(self, report: "Report", tab: str) -> None:
        """Open a tab. Results are kept until the report changes."""
        self.background.cancel()
        if report is not self._report:
            self._report, self._results = report, {}
            table = report._ranking
            dates = (table["kind"] == "date") & (table["bins"] > 1)
            groups = (table["kind"] != "date") & table["bins"].between(2, MOST_PERIODS)
            self._periods = [*table.index[dates], *table.index[groups]]
            options = [(text.shorten(name, 40), place) for place, name in enumerate(self._periods)]
            with self._by:
                self.by.options = options
                self.by.value = 0 if dates.any() else None
        self.tab = tab
        reveal(self._controls, tab == "Stability")
        self._compute()

    def _compute(self) -> None:
        report, options = self._report, {}
        assert report is not None
        self.background.cancel()
        self.left.draw(None)
        self.right.draw(None)
        self.heading.value = self.notes.value = ""
        if self.tab == "Stability" and self.by.value is None:
            self.notes.value = pages.part("message", "Choose a column of dates, periods or groups.")
            return
        if self.tab == "Stability":
            options["by"] = self._periods[self.by.value]
        key = self.tab, self.by.value if options else None
        self._call = as_call(self.tab.lower(), **options)
        if self.tab == "Redundancy" and len(report) > _COMPARED:
            options["features"] = list(report)[:_COMPARED]
            self._call = f".redundancy(features=list(report)[:{_COMPARED}])"
        if key in self._results:
            self._draw(key, self._results[key])
        else:
            work = partial(getattr(report, self.tab.lower()), **options)
            self.background.start(work, partial(self._draw, key))

    def _draw(self, key: tuple[str, Any], result: Analysis) -> None:
        self._results[key] = self._result = result
        said = [] if len(result) else ["There are too few usable features for this."]
        notes = [*said, *result.notes, f"In Python: report{self._call}"]
        self.notes.value = pages.part("notes", notes)
        if not len(result):
            return
        lists = {"Interactions": pair_list, "Stability": stability_list}
        listed = lists.get(self.tab)
        with self._click, self.left.hold_sync():
            self.left.picked = 0 if listed else -1
            self.left.draw(listed(result.head(PAGE)) if listed else result._view(result))
        if self.tab == "Redundancy":
            self.heading.value = pages.part("table", _closest_pairs(result))
        self._draw_picked()

    def _clicked(self) -> None:
        with self.background.showing:
            self._draw_picked()

    def _draw_picked(self) -> None:
        result, row = self._result, self.left.picked
        if self.tab == "Interactions" and row >= 0:
            self.right.draw(result._view(result, row))
        elif self.tab == "Stability" and row >= 0:
            self.heading.value = pages.part("message", result["reason"].iloc[row], "reason")
            self.right.draw(result._view(result, result.index[row]))


def _closest_pairs(table: Analysis) -> text.Cells:
    first, second = np.triu_indices(len(table), 1)
    strength = table.to_numpy()[first, second]
    names = [text.shorten(name, 28) for name in table.index]
    rows = [
        [names[first[pair]], names[second[pair]], text.number(strength[pair], 2)]
        for pair in (-strength).argsort(kind="stable")[:15]
        if strength[pair] > 0
    ]
    return text.Cells(["feature", "is repeated by", "redundancy"], rows, 2)
