"""The panel's right side: one feature's bins, table and working, and the editor."""

from collections.abc import Hashable
from functools import lru_cache

import ipywidgets as widgets

from pdsplit._utils import messages
from pdsplit.panel.controls import Watch, reveal, tabs
from pdsplit.panel.editor import Editor
from pdsplit.panel.picture import Picture
from pdsplit.panel.state import Session
from pdsplit.render import pages
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.charts.marks import Spec
from pdsplit.report.report import Report


class DetailView:
    """The picked feature."""

    def __init__(self, session: Session) -> None:
        self.session, self._watch = session, Watch()
        self.heading, self.sheet, self.error = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.picture = Picture(self._toggle).add_class("pdsplit-tall")
        self.sheet.add_class("pdsplit-tall")
        validation = [] if session.other is None else ["Validation"]
        self.tab = tabs("Bins", "Table", "Working", *validation)
        self._watch(self.tab, lambda sheet: session.look(sheet=sheet, selected=()))
        self.editor = Editor(session)
        parts = [self.heading, self.tab, self.picture, self.sheet, self.editor.widget, self.error]
        self.widget = widgets.VBox(parts).add_class("pdsplit-detail")
        self._validated = lru_cache(8)(self._validate)

    def show(self, name: Hashable) -> None:
        """Draw a feature."""
        state, report = self.session.state, self.session.report
        found = report.result.feature(name)
        binned, spec, sheet = found.public, None, ""
        self._codes: list[list[int]] = []
        if binned and state.sheet == "Bins":
            spec, self._codes = bins_chart(binned, report.result.target)
        elif binned and state.sheet == "Table":
            sheet = pages.part("bin_table", report[name].table)
        elif binned and state.sheet == "Working":
            sheet = report[name].explain().html()
        elif binned:
            spec, sheet = self._validated(report, name)
        self.picture.draw(spec, range(len(self._codes)), state.selected)
        self.sheet.value = sheet
        with self._watch:
            self.tab.value = state.sheet
        reveal(self.tab, bool(binned))
        self.editor.show(name, binned, self._codes)
        self.error.value = pages.part("message", state.error, "error") if state.error else ""
        self.heading.value = pages.part("feature_heading", name, report.result.row(name))

    def _validate(self, report: Report, name: Hashable) -> tuple[Spec | None, str]:
        muted = messages.muted.set(True)  # the notes are shown here instead
        try:
            check = report.stability(self.session.other, features=[name])
        except (ValueError, KeyError) as error:
            return None, pages.part("message", error, "error")
        finally:
            messages.muted.reset(muted)
        if check.empty:
            return None, pages.part("message", "It has a single bin, so there is nothing to check.")
        words = pages.part("checked", check.iloc[0]) + pages.part("notes", check.notes)
        return check.spec(name), words

    def _toggle(self, row: int) -> None:
        if row < len(self._codes):
            self.session.look(selected=tuple(sorted({row} ^ set(self.session.state.selected))))
