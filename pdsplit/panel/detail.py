"""The panel's right side: one feature's bins, table and working, and the controls to edit them."""

from collections.abc import Callable, Hashable

import ipywidgets as widgets
import numpy as np

from pdsplit.binning.methods import METHODS
from pdsplit.binning.recipe import MONOTONE
from pdsplit.panel.controls import Watch, bar, button, reveal, tabs
from pdsplit.panel.entries import as_entry, read_entry
from pdsplit.panel.picture import Picture
from pdsplit.render import pages
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.text import shorten
from pdsplit.report.report import Report

_BY_HAND = "by hand"


class DetailView:
    """Calls `on_edit(name, bins, options)` to rebin, and `on_drill(name, label)` to go down."""

    def __init__(
        self, on_edit: Callable[..., None], on_drill: Callable[[Hashable, str], None]
    ) -> None:
        self.on_edit, self.on_drill = on_edit, on_drill
        self.heading, self.sheet, self.error = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.picture = Picture().add_class("pdsplit-tall")
        self.sheet.add_class("pdsplit-tall")
        self.tab = tabs("Bins", "Table", "Working")
        self.drill = button().add_class("pdsplit-drill")
        self.method = widgets.Dropdown(description="Method", layout={"width": "160px"})
        self.count = widgets.IntText(description="Bins", layout={"width": "100px"})
        whole_line = {"flex": "1 1 100%", "width": "auto"}
        self.entry = widgets.Text(continuous_update=False, layout=whole_line)
        self.trend = widgets.Dropdown(description="Trend", layout={"width": "120px"})
        self.trend.options = [(trend or "any", trend or "") for trend in MONOTONE]
        self.editor = bar(self.method, self.count, self.trend, self.drill, self.entry)
        parts = [self.heading, self.tab, self.picture, self.sheet, self.editor, self.error]
        self.widget = widgets.VBox(parts).add_class("pdsplit-detail")

        self._tab = Watch(self._draw, self.tab)
        self._click = Watch(self._offer_drill, self.picture, trait="picked")
        self._method = Watch(self._method_changed, self.method, self.trend)
        self._count = Watch(lambda: self._rebin(self.count.value), self.count)
        self._entry = Watch(self._entry_changed, self.entry)
        self.drill.on_click(lambda _: self._guard(lambda: on_drill(self.name, self._bin_label)))

    def show(self, report: Report, name: Hashable) -> None:
        """Show a feature."""
        self.report, self.name, found = report, name, report.result.feature(name)
        self._binned = None if found.private else found.binned
        row = report.result.table.iloc[report.result.table.index.tolist().index(name)]
        self.error.value = ""
        self._draw()
        self._fill_editor()
        self.heading.value = pages.part("feature_heading", name, row)  # last: the rest is ready

    def _draw(self) -> None:
        binned, tab = self._binned, self.tab.value
        chart = bins_chart(binned, self.report.result.target) if binned and tab == "Bins" else None
        self._codes = chart.codes if chart else []
        with self._click, self.picture.hold_sync():
            self.picture.picked = -1
            self.picture.draw(chart.spec if chart else None)
        sheet = ""
        if binned and tab == "Table":
            sheet = pages.part("bin_table", self.report[self.name].table)
        elif binned and tab == "Working":
            sheet = self.report[self.name].explain().html()
        self.sheet.value = sheet
        reveal(self.tab, bool(binned))
        self._offer_drill()

    def _fill_editor(self) -> None:
        reveal(self.editor, bool(self._binned and self.report.study))
        if not (self._binned and self.report.study):
            return
        bins = self._binned.bins
        self._recipe = recipe = self.report.study.recipes[self.name]
        ordered = bins.ordered
        options = [(name, name) for name, each in METHODS.items() if ordered or each.cuts]
        options = options if ordered else [("each level", "quantile"), *options]
        by_hand = (recipe.edges if ordered else recipe.groups) is not None
        method = recipe.method.name if ordered or recipe.fitted else "quantile"
        method = _BY_HAND if by_hand else method
        with self._method, self._count, self._entry:
            self.method.options = options + [(_BY_HAND, _BY_HAND)] * by_hand
            self.method.value = method
            self.count.value = recipe.bins or bins.regular
            self.trend.value = recipe.monotone or ""
            self.entry.value = as_entry(bins)
        self.entry.description = "Edges" if ordered else "Groups"
        self.entry.placeholder = "10, 20, 50" if ordered else "a | b; c | d"
        target = self.report.result.target
        takes = ("bins",) if by_hand else recipe.method.takes
        reveal(self.trend, "monotone" in takes and ordered and (target.binary or target.numeric))
        reveal(self.count, "bins" in takes and (ordered or (recipe.fitted and not by_hand)))

    def _offer_drill(self) -> None:
        """Only a single bin that still holds two classes can be ranked within."""
        picked = self.picture.picked
        label, ready = "Click a bin to rank within it", False
        if self._binned and 0 <= picked < len(self._codes):
            code, *others = self._codes[picked]
            self._bin_label = self._binned.bins.labels[code]
            mixed = np.count_nonzero(self._binned.sums.cells[code]) > 1
            ready = bool(mixed and not others)
            label = f"Rank within {shorten(self._bin_label, 22)}"
            if not ready:
                label = "Pick a single bin" if others else "This bin holds one class at most"
        self.drill.description, self.drill.disabled = label, not ready
        self.drill.button_style = "primary" if ready else ""
        reveal(self.drill, bool(self._codes))

    def _rebin(self, bins: int | None) -> None:
        options = {} if self.method.value == _BY_HAND else {"method": self.method.value}
        if options and "monotone" in METHODS[self.method.value].takes:
            options["monotone"] = self.trend.value or None
        self._guard(lambda: self.on_edit(self.name, bins, options))

    def _method_changed(self) -> None:
        self._rebin(self._recipe.bins)

    def _entry_changed(self) -> None:
        bins = self.report.result.feature(self.name).require_bins().bins
        self._guard(lambda: self.on_edit(self.name, read_entry(self.entry.value, bins) or None, {}))

    def _guard(self, action: Callable[[], None]) -> None:
        """A bad entry shows its error in place, and changes nothing."""
        try:
            action()
        except ValueError as error:
            self.error.value = pages.part("message", error, "error")
