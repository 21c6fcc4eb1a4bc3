"""The panel's left side: the ranking, with its search, filter and pages."""

from collections.abc import Hashable
from functools import lru_cache

import ipywidgets as widgets
import pandas as pd

from pdsplit.panel.controls import Pager, Watch, bar, offer
from pdsplit.panel.picture import Picture
from pdsplit.panel.state import Session
from pdsplit.render import pages, text
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.ranking import ranked_by, ranking_chart
from pdsplit.report.report import Report


def _matching(report: Report, measure: str, find: str, verdict: str) -> pd.DataFrame:
    table, wanted = ranked_by(report.result, measure), find.strip().casefold()
    matches = [
        wanted in str(name).casefold() and verdict in ("", found)
        for name, found in zip(table.index, table["verdict"].tolist(), strict=True)
    ]
    return table.loc[matches]


class RankingView:
    """The features that match the filters, a page at a time."""

    def __init__(self, session: Session) -> None:
        self.session, self._watch = session, Watch()
        self.measure = widgets.Dropdown(description="Rank by", layout={"width": "200px"})
        self.find = widgets.Text(
            description="Find", placeholder="a name", layout={"width": "180px"}
        )
        self.verdict = widgets.Dropdown(description="Show", layout={"width": "150px"})
        self._watch(self.measure, lambda measure: session.look(measure=measure, page=0))
        self._watch(self.find, lambda find: self._filter(find, session.state.verdict))
        self._watch(self.verdict, lambda verdict: self._filter(session.state.find, verdict))
        self.picture, self.empty = Picture(self._clicked, self._step), widgets.HTML()
        self.pager = Pager(lambda page: session.look(page=page))
        self.controls = bar(self.measure, self.find, self.verdict)
        self.widget = widgets.VBox([self.picture, self.empty, self.pager.widget])
        self._matching = lru_cache(2)(_matching)

    @property
    def _table(self) -> pd.DataFrame:
        state = self.session.state
        return self._matching(self.session.report, state.measure, state.find, state.verdict)

    @property
    def picked(self) -> Hashable:
        """The feature that is open. Until the user picks one, that is the first."""
        picked = self.session.state.picked
        return next(iter(self.session.report)) if picked is None else picked

    def show(self) -> None:
        """Draw the list."""
        state, result, table = self.session.state, self.session.report.result, self._table
        measures = ((score.title, name) for name, score in text.ranked_measures(result).items())
        verdicts = dict.fromkeys(["", *text.verdict_counts(result), state.verdict])
        with self._watch:
            offer(self.measure, measures, state.measure)
            offer(self.verdict, ((each or "all", each) for each in verdicts), state.verdict)
            self.find.value = state.find
        page = max(self._place(), 0) // PAGE if state.page is None else state.page
        self.shown = shown = table.iloc[list(self.pager.show(page, len(table)))]
        keys = {name: key for key, name in enumerate(result.by_name)}
        spec = ranking_chart(result, state.measure, shown) if len(shown) else None
        self.picture.draw(spec, [keys[name] for name in shown.index], [keys[self.picked]])
        self.empty.value = "" if len(shown) else pages.part("message", "No feature matches.")

    def _place(self) -> int:
        names = self._table.index.tolist()
        return names.index(self.picked) if self.picked in names else -1

    def _filter(self, find: str, verdict: str) -> None:
        """The open feature stays if it matches, and otherwise the first that does opens."""
        state = self.session.state
        names = self._matching(self.session.report, state.measure, find, verdict).index.tolist()
        if names and self.picked not in names:
            self.session.look(find=find, verdict=verdict, page=0, picked=names[0], selected=())
        else:
            self.session.look(find=find, verdict=verdict, page=0)

    def _open(self, name: Hashable) -> None:
        self.session.look(picked=name, selected=(), page=None)

    def _clicked(self, key: int) -> None:
        self._open(self.session.report.result.features[key].name)

    def _step(self, step: int) -> None:
        if 0 <= (place := self._place() + step) < len(self._table):
            self._open(self._table.index.tolist()[place])
