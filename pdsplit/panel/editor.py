"""The controls that change the picked feature's bins. Each change is a call on the report."""

from collections.abc import Hashable
from typing import Any

import ipywidgets as widgets
import numpy as np
from msgspec.structs import replace

from pdsplit.binning.binned import Binned
from pdsplit.binning.methods import DEFAULT_RECIPE, METHODS
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import MONOTONE
from pdsplit.panel.controls import Watch, bar, button, offer, reveal
from pdsplit.panel.entries import as_entry, read_entry
from pdsplit.panel.state import Call, Session
from pdsplit.reading.calendar import PARTS
from pdsplit.render import pages
from pdsplit.render.text import shorten

_BY_HAND = "by hand"
_HINT = "Click bins to merge, split or rank within."


class Editor:
    """Buttons for the bins that are selected, and below them the settings and a box to type in."""

    def __init__(self, session: Session) -> None:
        self.session, self._watch = session, Watch()
        self.hint = widgets.HTML(pages.part("message", _HINT))
        self.merge, self.split = button("Merge", self._merge), button("Split", self._split)
        self.drill, self.undo = button("", self._drill), button("Undo", session.undo)
        self.drill.button_style = "primary"
        self.undo.add_class("pdsplit-last")
        self.method = widgets.Dropdown(description="Method", layout={"width": "150px"})
        self.count = widgets.IntText(description="Bins", layout={"width": "90px"})
        self.trend = widgets.Dropdown(description="Trend", layout={"width": "110px"})
        self.view = widgets.Dropdown(description="View", layout={"width": "130px"})
        whole_line = {"flex": "1 1 100%", "width": "auto"}
        self.entry = widgets.Text(continuous_update=False, layout=whole_line)
        self._watch(self.method, lambda method: self._rebin(method=method))
        self._watch(self.count, self._count_changed)
        self._watch(self.trend, lambda trend: self._rebin(monotone=trend or None))
        self._watch(self.view, lambda view: self._rebin(view=view))
        self._watch(self.entry, self._typed)
        self.actions = bar(self.hint, self.merge, self.split, self.drill, self.undo)
        self.settings = bar(self.method, self.count, self.trend, self.view, self.entry)
        self.widget = widgets.VBox([self.actions, self.settings])

    def show(self, name: Hashable, binned: Binned | None, codes: list[list[int]]) -> None:
        """Offer what can be done to a feature. `codes` are those of each row of its chart."""
        session = self.session
        self.name = name
        self._codes = [code for row in session.state.selected for code in codes[row]]
        rows = binned is not None and session.report.study is not None
        self.undo.disabled = not session.history
        reveal(self.hint, bool(codes) and not self._codes)
        reveal(self.merge, len(self._codes) > 1)
        single = binned and rows and len(self._codes) == 1
        mixed = bool(binned and single and np.count_nonzero(binned.sums.cells[self._codes]) > 1)
        reveal(self.drill, mixed)
        reveal(self.split, bool(binned and single and _holds_several(binned, self._codes[0])))
        reveal(self.settings, rows)
        if binned:
            self.binned = binned
            self.drill.description = f"Rank within {shorten(''.join(self._labels[:1]), 22)}"
        if rows:
            self._show_settings()

    def _show_settings(self) -> None:
        report, bins = self.session.report, self.binned.bins
        assert report.study is not None
        recipe, target = report.study.recipes[self.name], report.result.target
        ordered = bins.ordered
        methods = [(name, name) for name, each in METHODS.items() if ordered or each.cuts]
        methods = methods if ordered else [("each level", "quantile"), *methods]
        by_hand = bool(recipe.fixed) or (recipe.edges if ordered else recipe.groups) is not None
        method = recipe.method.name if ordered or recipe.fitted else "quantile"
        views = _views(self.binned)
        if by_hand:
            methods, method = [*methods, (_BY_HAND, _BY_HAND)], _BY_HAND
        trends = [(each or "any", each or "") for each in MONOTONE]
        with self._watch:
            offer(self.method, methods, method)
            offer(self.trend, trends, recipe.monotone or "")
            offer(self.view, ((each, each) for each in views), bins.view)
            self.count.value = recipe.bins or bins.regular
            if not self.session.state.error:  # what was mistyped stays, to be mended
                self.entry.value = as_entry(bins)
        self.entry.description = "Edges" if ordered else "Groups"
        self.entry.placeholder = "10, 20, 50" if ordered else "a | b; c | d"
        takes = () if by_hand else recipe.method.takes
        can_trend = bins.ranked and (target.binary or target.numeric)
        reveal(self.trend, bool("monotone" in takes and can_trend))
        reveal(self.count, "bins" in takes and (ordered or recipe.fitted))
        reveal(self.view, len(views) > 1)

    @property
    def _labels(self) -> list[str]:
        return [self.binned.bins.labels[code] for code in self._codes]

    def _rebin(self, **options: Any) -> None:
        self.session.edit(lambda: Call("rebin", (self.name,), options))

    def _count_changed(self, count: int) -> None:
        self.session.edit(lambda: Call("rebin", (self.name, count)))

    def _typed(self, entry: str) -> None:
        self.session.edit(lambda: Call("rebin", (self.name, read_entry(entry, self.binned.bins))))

    def _merge(self) -> None:
        if len(self._codes) > 1:
            self.session.edit(lambda: Call("merge", (self.name, self._labels)))

    def _drill(self) -> None:
        if len(self._codes) == 1:  # the second of a double click finds nothing selected
            self.session.drill(self.name, self._labels[0])

    def _split(self) -> None:
        if len(self._codes) == 1:
            (code,) = self._codes
            self.session.edit(lambda: Call("rebin", (self.name, self._with_a_split(code))))

    def _with_a_split(self, code: int) -> list[Any]:
        """The edges with one more at a range's median, or the groups without one."""
        bins, study = self.binned.bins, self.session.report.study
        if not isinstance(bins, Ranges):
            groups = enumerate(bins.members())
            kept = [group for at, group in groups if at != code and len(group) > 1]
            return kept or [bins.members()[code][:1]]
        assert study is not None
        part = study.within(self.name, self.binned, code)
        special = tuple(map(bins.scale.value, bins.specials))
        halves = replace(DEFAULT_RECIPE, bins=2, special=special, view="ranges")
        inner = part.count({self.name: halves})[self.name].require_bins().bins.edge_values()
        if not inner:
            raise ValueError("This range holds one value, so it cannot be split.")
        edges = sorted({*bins.edge_values(), *inner})
        return edges if bins.scale.form == "number" else list(map(str, edges))


def _holds_several(binned: Binned, code: int) -> bool:
    bins = binned.bins
    if code >= bins.regular:
        return False
    return bins.is_range(code) if bins.ordered else len(bins.members()[code]) > 1


def _views(binned: Binned) -> list[str]:
    bins = binned.bins
    if isinstance(bins, Ranges):
        others: dict[str, list[str]] = {"date": [*PARTS], "number": ["levels"]}
        return ["ranges", *others.get(bins.scale.form, [])]
    if bins.calendar:
        return ["ranges", *PARTS]
    return ["ranges", "levels"] if bins.numbers and bins.spelling.rule != "exact" else ["levels"]
