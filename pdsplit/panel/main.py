"""The panel: the ranking beside the picked feature, or an analysis."""

from functools import cached_property, partial
from typing import Any

import ipywidgets as widgets
from IPython.display import DisplayHandle, display

from pdsplit._utils.progress import in_a_kernel
from pdsplit.panel.analyses import AnalysisView
from pdsplit.panel.controls import Watch, bar, button, reveal, side_by_side, tabs
from pdsplit.panel.detail import DetailView
from pdsplit.panel.ranking import RankingView
from pdsplit.panel.state import Session, Trail
from pdsplit.render import pages, text
from pdsplit.render.analyses import VIEWS
from pdsplit.report.report import Report


class Panel(widgets.VBox):  # type: ignore[misc]
    """Explore a report. `report` is the edited report, and `code` the Python that makes it."""

    def __init__(self, report: Report, other: Any = None) -> None:
        self.session = session = Session(report, other, self._draw)
        self._watch, self._trail = Watch(), Trail()
        self._copies: list[DisplayHandle] = []
        self.summary, self.notes, self.python = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.crumbs = bar().add_class("pdsplit-trail")
        self.ranking, self.detail = RankingView(session), DetailView(session)
        body = side_by_side(self.ranking.widget, self.detail.widget)
        self.tab = tabs("Features", *(name.title() for name in VIEWS))
        self._watch(self.tab, lambda tab: session.look(tab=tab, row=0))
        reveal(self.tab, report.study is not None)
        self._features = widgets.VBox([self.ranking.controls, body, self.python, self.notes])
        self._page = widgets.VBox([self._features.add_class("pdsplit-stack")])
        super().__init__([self.summary, self.crumbs, self.tab, self._page])
        for name in ("pdsplit", "pdsplit-panel", "tex2jax_ignore", "mathjax_ignore"):
            self.add_class(name)
        self._draw()

    @property
    def report(self) -> Report:
        """The report as edited, and as drilled down."""
        return self.session.report

    @property
    def code(self) -> str:
        """Python that gives the edited report from `report`, the one the panel was opened on."""
        return self.session.state.code()

    def __repr__(self) -> str:
        return f"Panel of {text.headline(self.report.result)}"

    def _ipython_display_(self) -> None:
        """Show a static copy and then the widget, whose style sheet hides the copy while it lives.

        As one bundle, a reopened notebook would show only the dead widget.
        """
        if not in_a_kernel():
            print(self.report)
            return
        self._copied = self._static_copy()
        self._copies.append(display(self._copied, raw=True, display_id=True))
        widget = {"model_id": self.model_id, "version_major": 2, "version_minor": 0}
        display({"application/vnd.jupyter.widget-view+json": widget, "text/plain": ""}, raw=True)

    def _static_copy(self) -> dict[str, str]:
        state, result = self.session.state, self.report.result
        code = self.code if state.calls else ""
        page = pages.static_report(result, state.measure, self.ranking.shown, state.picked, code)
        return {"text/html": page, "text/plain": text.report_text(result)}

    @cached_property
    def analysis(self) -> AnalysisView:
        """The other tabs' view, built when one is first opened."""
        view = AnalysisView(self.session)
        self._page.children = self._features, view.widget
        return view

    def _draw(self) -> None:
        state, result = self.session.state, self.report.result
        features = state.tab == "Features"
        with self._watch:
            self.tab.value = state.tab
        self.summary.value = pages.part("summary", result)
        self._draw_trail(state.trail)
        reveal(self._features, features)
        self.detail.show(self.ranking.picked)
        self.ranking.show()
        self.python.value = pages.part("code", self.code) if state.calls else ""
        notes = ["Each column is read as it was over all rows."] if state.trail else result.notes
        self.notes.value = pages.part("notes", text.first_notes(notes))
        if not features:
            self.analysis.show()
        if len(self._page.children) > 1:
            reveal(self.analysis.widget, not features)
            if features:
                self.analysis.background.cancel()
        if self._copies and (copy := self._static_copy()) != self._copied:
            self._copied = copy
            for handle in self._copies:
                handle.update(copy, raw=True)

    def _draw_trail(self, trail: Trail) -> None:
        reveal(self.crumbs, bool(trail))
        if trail == self._trail:
            return
        self._trail, old = trail, self.crumbs.children
        titles = (f"{text.shorten(name, 24)}: {text.shorten(label, 28)}" for name, label in trail)
        steps = enumerate(["All rows", *titles])
        self.crumbs.children = [
            button(title, partial(self.session.climb, at)) for at, title in steps
        ]
        self.crumbs.children[-1].disabled = True
        for crumb in old:
            crumb.close()
