"""The panel's other tabs. Each computes when it is opened."""

from functools import partial
from typing import Any

import ipywidgets as widgets

from pdsplit.analyses.findings import Findings
from pdsplit.analyses.periods import MOST_PERIODS
from pdsplit.panel.background import Background
from pdsplit.panel.controls import Watch, bar, reveal, side_by_side
from pdsplit.panel.entries import as_call
from pdsplit.panel.picture import Picture
from pdsplit.render import pages, text
from pdsplit.render.analyses import VIEWS
from pdsplit.render.charts.bars import PAGE
from pdsplit.report.analysis import Analysis
from pdsplit.report.report import Report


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

    def show(self, report: Report, kind: str) -> None:
        """Open a tab. Results are kept until the report changes."""
        self.background.cancel()
        if report is not self._report:
            self._report, self._results = report, {}
            table = report.result.table
            dates = (table["kind"] == "date") & (table["bins"] > 1)
            groups = (table["kind"] != "date") & table["bins"].between(2, MOST_PERIODS)
            self._periods = [*table.index[dates], *table.index[groups]]
            options = [(text.shorten(name, 40), place) for place, name in enumerate(self._periods)]
            with self._by:
                self.by.options = options
                self.by.value = 0 if dates.any() else None
        self.kind, self.view = kind, VIEWS[kind]
        reveal(self._controls, self.view.over_periods)
        self._compute()

    def _compute(self) -> None:
        report, view, options = self._report, self.view, {}
        assert report is not None
        self.background.cancel()
        self.left.draw(None)
        self.right.draw(None)
        self.heading.value = self.notes.value = ""
        if view.over_periods and self.by.value is None:
            self.notes.value = pages.part("message", "Choose a column of dates, periods or groups.")
            return
        if view.over_periods:
            options["by"] = self._periods[self.by.value]
        key = self.kind, self.by.value if options else None
        self._call = as_call(self.kind, **options)
        if view.most_features and len(report) > view.most_features:
            options["features"] = list(report)[: view.most_features]
            self._call = f".{self.kind}(features=list(report)[:{view.most_features}])"
        if key in self._results:
            self._draw(key, self._results[key])
        else:
            work = partial(getattr(report, self.kind), **options)
            self.background.start(work, partial(self._draw, key))

    def _draw(self, key: tuple[str, Any], result: Analysis) -> None:
        self._results[key] = self._result = result
        said = [] if len(result) else ["There are too few usable features for this."]
        notes = [*said, *result.notes, f"In Python: report{self._call}"]
        self.notes.value = pages.part("notes", notes)
        if not len(result):
            return
        with self._click, self.left.hold_sync():
            self.left.picked = 0 if self.view.detail else -1
            self.left.draw(self.view.overview(result.head(PAGE) if self.view.detail else result))
        self._draw_picked()

    def _clicked(self) -> None:
        with self.background.showing:
            self._draw_picked()

    def _draw_picked(self) -> None:
        result, row = self._result, self.left.picked
        self.heading.value = self.view.caption(Findings(result, result.details), row)
        if self.view.detail and row >= 0:
            self.right.draw(result.spec(result.index[row]))
