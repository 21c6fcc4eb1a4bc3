"""The panel: the ranking beside the picked feature, and the trail of edits that led here."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple

import ipywidgets as widgets

from pdsplit.panel.analyses import AnalysisView
from pdsplit.panel.controls import bar, button, reveal, side_by_side, tabs
from pdsplit.panel.detail import DetailView
from pdsplit.panel.entries import as_call
from pdsplit.panel.ranking import RankingView
from pdsplit.render import pages, text
from pdsplit.render.analyses import VIEWS
from pdsplit.report.report import Report


class _Level(NamedTuple):
    """A place on the trail: its report, the call that led to it, and the edits made there."""

    title: str
    report: Report
    call: str
    edits: dict[Hashable, str]
    picked: Hashable = None


class Panel(widgets.VBox):  # type: ignore[misc]
    """Explore a report. `report` is the edited report, and `code` the Python that makes it."""

    def __init__(self, report: Report) -> None:
        self._trail = [_Level("All rows", report, "", {})]
        self._summary, self._notes, self._code = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._crumbs = bar().add_class("pdsplit-trail")
        self.detail = DetailView(self._edit, self._drill)
        self.ranking = RankingView(lambda name: self.detail.show(self.report, name))
        body = side_by_side(self.ranking.widget, self.detail.widget)
        self.tab = tabs("Features", *(name.title() for name in VIEWS))
        self.tab.observe(lambda _: self._open_tab(), "value")
        reveal(self.tab, report.study is not None)
        self._features = widgets.VBox([self.ranking.controls, body]).add_class("pdsplit-stack")
        self._page = widgets.VBox([self._features])
        parts = [self._summary, self._crumbs, self.tab, self._page, self._code, self._notes]
        super().__init__(parts)
        for name in ("pdsplit", "pdsplit-panel", "tex2jax_ignore", "mathjax_ignore"):
            self.add_class(name)
        self._refresh()

    @property
    def report(self) -> Report:
        """The report as edited, and as drilled down."""
        return self._trail[-1].report

    @property
    def code(self) -> str:
        """Python that gives the edited report from `report`, the one the panel was opened on."""
        steps = ((level.call, *level.edits.values()) for level in self._trail)
        calls = [call for step in steps for call in step if call]
        if len(calls) < 2:
            return "".join(["report", *calls])
        return "\n    ".join(["(", "report", *calls]) + "\n)"

    def __repr__(self) -> str:
        return f"Panel of {text.headline(self.report.result)}"

    @cached_property
    def analysis(self) -> AnalysisView:
        """The other tabs' view, built when one is first opened."""
        view = AnalysisView()
        self._page.children = self._features, view.widget
        return view

    def _open_tab(self) -> None:
        ranking = self.tab.value == "Features"
        reveal(self._features, ranking)
        reveal(self._notes, ranking)
        reveal(self.analysis.widget, not ranking)
        if ranking:
            self.analysis.background.cancel()
        else:
            self.analysis.show(self.report, self.tab.value.lower())

    def _edit(self, name: Hashable, bins: Any, options: dict[str, Any]) -> None:
        level = self._trail[-1]
        edited = level.report.rebin(name, bins, **options)
        # The call replaces this feature's earlier ones, so it names the method that they left.
        assert edited.study is not None
        recipe, chosen = edited.study.recipes[name], dict[str, Any]()
        if not isinstance(bins, list) or recipe.fitted or name in level.edits:
            chosen["method"] = recipe.method.name
            if "monotone" in recipe.method.takes:
                chosen["monotone"] = recipe.monotone
        call = as_call("rebin", name, *([] if bins is None else [bins]), **chosen)
        edits = level.edits | {name: call}
        self._trail[-1] = level._replace(report=edited, edits=edits, picked=name)
        self._refresh()

    def _drill(self, name: Hashable, label: str) -> None:
        below = self.report.within(name, label)
        self._trail[-1] = self._trail[-1]._replace(picked=name)
        title = f"{text.shorten(name, 24)}: {text.shorten(label, 28)}"
        self._trail.append(_Level(title, below, as_call("within", name, label), {}))
        self.ranking.clear_filters()
        self._refresh()

    def _go_back(self, depth: int) -> None:
        del self._trail[depth + 1 :]
        self.tab.value = "Features"
        self._refresh()

    def _refresh(self) -> None:
        report = self.report
        self._summary.value = pages.part("summary", report.result)
        self._notes.value = pages.part("notes", text.first_notes(report.notes))
        self._code.value = pages.part("code", self.code) if self.code != "report" else ""
        self._show_trail()
        self.ranking.show(report, self._trail[-1].picked)

    def _show_trail(self) -> None:
        drilled, old, crumbs = len(self._trail) > 1, self._crumbs.children, []
        for depth, level in enumerate(self._trail if drilled else ()):
            crumb = button(level.title)
            crumb.disabled = level is self._trail[-1]
            crumb.on_click(lambda _, depth=depth: self._go_back(depth))
            crumbs.append(crumb)
        self._crumbs.children = crumbs
        reveal(self._crumbs, drilled)
        for crumb in old:
            crumb.close()
