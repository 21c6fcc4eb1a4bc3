"""The panel's other tabs. Each computes when it is opened."""

from collections.abc import Hashable
from functools import partial

import ipywidgets as widgets
import pandas as pd

from pdsplit.analyses.findings import Findings
from pdsplit.analyses.periods import MOST_PERIODS
from pdsplit.panel.background import Background
from pdsplit.panel.controls import Pager, Watch, bar, offer, reveal, side_by_side
from pdsplit.panel.picture import Picture
from pdsplit.panel.state import Call, Session
from pdsplit.render import pages, text
from pdsplit.render.analyses import VIEWS, View
from pdsplit.render.charts.bars import PAGE
from pdsplit.report.analysis import Analysis
from pdsplit.report.report import Report


class _Other:
    """Stands for the data that the panel was given to compare with."""

    def __repr__(self) -> str:
        return "other"


_OTHER = _Other()


class AnalysisView:
    """A list or a chart on the left, and the picked row's chart on the right."""

    def __init__(self, session: Session) -> None:
        self.session, self._watch = session, Watch()
        self.by = widgets.Dropdown(description="Over", layout={"width": "260px"})
        self._watch(self.by, lambda place: session.look(period=self._periods[place], row=0))
        self.left = Picture(lambda row: session.look(row=row), self._step)
        self.right, self.heading, self.notes = Picture(), widgets.HTML(), widgets.HTML()
        self.pager = Pager(lambda page: session.look(row=page * PAGE))
        self.background, self._controls = Background(), bar(self.by)
        sides = [self.left, self.pager.widget], [self.heading, self.right]
        body = side_by_side(*map(widgets.VBox, sides))
        self.widget = widgets.VBox([self._controls, self.background.widget, body, self.notes])
        self.result: Analysis | None = None
        self._results: dict[tuple[Report, str], Analysis] = {}

    def show(self) -> None:
        """Draw the open tab. Results are kept until the report changes."""
        report, view = self.session.report, VIEWS[self.session.state.tab.lower()]
        reveal(self._controls, view.over_periods)
        call = self._call(view)
        key = report, str(call)
        self.background.cancel()
        self._draw(view, call, self._results.get(key))
        if call and key not in self._results:
            other = (self.session.other if each is _OTHER else each for each in call.arguments)
            work = partial(Call(call.method, tuple(other), call.options).on, report)
            self.background.start(work, partial(self._found, key))

    def _found(self, key: tuple[Report, str], result: Analysis) -> None:
        self._results = {own: kept for own, kept in self._results.items() if own[0] is key[0]}
        self._results[key] = result
        self.show()

    def _call(self, view: View) -> Call | None:
        report, method = self.session.report, self.session.state.tab.lower()
        if view.most_features and len(report) > view.most_features:
            return Call(method, (), {"features": list(report)[: view.most_features]})
        if not view.over_periods:
            return Call(method)
        if (period := self._offer_periods(report.result.table)) is _OTHER:
            return Call(method, (_OTHER,))
        return None if period is None else Call(method, (), {"by": period})

    def _offer_periods(self, table: pd.DataFrame) -> Hashable:
        """Fill the dropdown, and give the period that is chosen."""
        dates = (table["kind"] == "date") & (table["bins"] > 1)
        groups = (table["kind"] != "date") & table["bins"].between(2, MOST_PERIODS)
        other = [] if self.session.other is None else [_OTHER]
        obvious = [*other, *table.index[dates]]
        self._periods = periods = [*obvious, *table.index[groups]]
        period = self.session.state.period
        period = period if period in periods else next(iter(obvious), None)
        titles = (
            "the other data" if each is _OTHER else text.shorten(each, 40) for each in periods
        )
        with self._watch:
            place = None if period is None else periods.index(period)
            offer(self.by, ((title, at) for at, title in enumerate(titles)), place)
        return period

    def _draw(self, view: View, call: Call | None, result: Analysis | None) -> None:
        self.result, state = result, self.session.state
        if result is None or result.empty:
            for picture in (self.left, self.right):
                picture.draw(None)
            self.pager.show(0, 0)
            self.heading.value = ""
            said = [] if call else ["Choose a column of dates, periods or groups."]
            said += [] if result is None else [view.if_empty, *result.notes]
            self.notes.value = pages.part("notes", said)
            return
        row = min(state.row, len(result) - 1)
        rows = self.pager.show(row // PAGE, len(result) if view.listed else 0)
        shown = result.iloc[list(rows)] if view.listed else result
        self.left.draw(view.overview(shown), rows, [row])
        self.right.draw(result.spec(result.index[row]) if view.detail else None)
        self.heading.value = view.caption(Findings(result, result.details), row)
        notes = result.notes
        if view.most_features and len(self.session.report) > view.most_features:
            notes = [f"These are the first {view.most_features} features.", *notes]
        self.notes.value = pages.part("notes", notes) + pages.part("code", state.code(str(call)))

    def _step(self, step: int) -> None:
        if self.result is not None and 0 <= self.session.state.row + step < len(self.result):
            self.session.look(row=self.session.state.row + step)
