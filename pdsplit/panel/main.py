"""The panel: the ranking on the left, and the picked feature on the right."""

from typing import TYPE_CHECKING

import ipywidgets as widgets

from pdsplit.panel.picture import Picture
from pdsplit.render import charts, pages, text

if TYPE_CHECKING:
    from pdsplit.results import Report


class Panel(widgets.VBox):  # type: ignore[misc]
    """Explore a report."""

    def __init__(self, report: "Report") -> None:
        self.report = report
        measures = [
            (title, name) for name, title in text.MEASURES.items() if name in report._ranking
        ]
        self.measure = widgets.Dropdown(options=measures, description="Rank by")
        self.ranking, self.heading, self.bins = Picture(), widgets.HTML(), Picture()
        sides = [widgets.VBox([self.ranking]), widgets.VBox([self.heading, self.bins])]
        for side in sides:
            side.add_class("pdsplit-side")
        super().__init__(
            [
                widgets.HTML(pages.part("summary", report)),
                self.measure,
                widgets.HBox(sides).add_class("pdsplit-sides"),
                widgets.HTML(pages.part("notes", text.first_notes(report.notes))),
            ]
        )
        self.add_class("pdsplit").add_class("pdsplit-panel")
        self.measure.observe(self._rank, "value")
        self.ranking.observe(self._detail, "picked")
        self._rank()

    def _rank(self, _: object = None) -> None:
        self._shown = charts.ranked_by(self.report, self.measure.value).head(text.SHOWN_ROWS)
        self.ranking.draw(charts.ranking_chart(self.report, self.measure.value, self._shown))
        self.ranking.picked = 0
        self._detail()

    def _detail(self, _: object = None) -> None:
        row = self._shown.iloc[self.ranking.picked]
        binned = self.report._columns[row.name].without_keys().binned
        self.heading.value = pages.part("feature_heading", row.name, row)
        self.bins.draw(
            charts.bins_chart(binned, self.report._study.target).spec if binned else None
        )
