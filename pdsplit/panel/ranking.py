"""The panel's left side: the ranking, with its search, filter and pages."""

from collections.abc import Callable, Hashable
from typing import Any

import ipywidgets as widgets

from pdsplit.panel.controls import Watch, bar, button, reveal
from pdsplit.panel.picture import Picture
from pdsplit.render import pages, text
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.ranking import ranked_by, ranking_chart
from pdsplit.report.report import Report


class RankingView:
    """Tells `on_pick` the name of each feature that the user picks."""

    def __init__(self, on_pick: Callable[[Hashable], None]) -> None:
        self.on_pick = on_pick
        self.measure = widgets.Dropdown(description="Rank by", layout={"width": "200px"})
        self.find = widgets.Text(
            description="Find", placeholder="a name", layout={"width": "180px"}
        )
        self.verdict = widgets.Dropdown(description="Show", layout={"width": "150px"})
        self.picture, self.position = Picture(), widgets.HTML()
        self.back, self.forward = button("Previous"), button("Next")
        self.controls = bar(self.measure, self.find, self.verdict)
        self.widget = widgets.VBox([self.picture, bar(self.back, self.position, self.forward)])

        self.picked: Hashable = None
        self._start = 0
        self._change = Watch(self._filter, self.measure, self.find, self.verdict)
        self._click = Watch(self._clicked, self.picture, trait="picked")
        self.picture.on_msg(lambda _, message, __: self._step(message["step"]))
        self.back.on_click(lambda _: self._draw(self._start - PAGE))
        self.forward.on_click(lambda _: self._draw(self._start + PAGE))

    def show(self, report: Report, picked: Hashable = None) -> None:
        """Rank a report, and turn to the page of the `picked` feature, or else to the first."""
        self.report, self.picked = report, picked
        measures = {
            score.title: name for name, score in text.ranked_measures(report.result).items()
        }
        verdicts = {"all": "", **{name: name for name in text.verdict_counts(report.result)}}
        with self._change:
            _offer(self.measure, measures)
            _offer(self.verdict, verdicts)
        self._match()
        self._pick(self._names.index(picked) if picked in self._names else 0, redraw=True)

    def clear_filters(self) -> None:
        """Show every feature from the next `show` on."""
        with self._change:
            self.find.value, self.verdict.value = "", ""

    def _match(self) -> None:
        table = ranked_by(self.report.result, self.measure.value)
        wanted, verdict = self.find.value.strip().casefold(), self.verdict.value
        matches = [
            wanted in str(name).casefold() and verdict in ("", found)
            for name, found in zip(table.index, table["verdict"].tolist(), strict=True)
        ]
        self._table = table.loc[matches]
        self._names: list[Hashable] = self._table.index.tolist()

    def _filter(self) -> None:
        self._match()
        if self.picked in self._names:
            self._draw(0)
        else:
            self._pick(0, redraw=True)

    def _draw(self, start: int) -> None:
        total = len(self._names)
        self._start = start = min(max(start, 0), max(total - 1, 0) // PAGE * PAGE)
        page = self._table.iloc[start : start + PAGE]
        self.picture.draw(
            ranking_chart(self.report.result, self.measure.value, page) if total else None
        )
        self._mark()
        paged = total > PAGE
        where = f"{start + 1:,} to {start + len(page):,} of {total:,}" if paged else ""
        self.position.value = pages.part("message", where if total else "No feature matches.")
        self.back.disabled, self.forward.disabled = start == 0, start + len(page) == total
        reveal(self.back, paged)
        reveal(self.forward, paged)

    def _mark(self) -> None:
        page = self._names[self._start : self._start + PAGE]
        with self._click:
            self.picture.picked = page.index(self.picked) if self.picked in page else -1

    def _pick(self, place: int, redraw: bool = False) -> None:
        if self._names:
            self.picked = self._names[place]
        if redraw:
            self._draw(place - place % PAGE)
        if self._names:
            self.on_pick(self.picked)

    def _clicked(self) -> None:
        if 0 <= (place := self._start + self.picture.picked) < len(self._names):
            self._pick(place)

    def _step(self, step: int) -> None:
        """An arrow key has run off the page."""
        if 0 <= (place := self._start + self.picture.picked + step) < len(self._names):
            self._pick(place, redraw=True)


def _offer(dropdown: Any, options: dict[str, str]) -> None:
    """Set a dropdown's options, and keep its value if that is still among them."""
    value = dropdown.value
    dropdown.options = list(options.items())
    dropdown.value = value if value in options.values() else next(iter(options.values()))
