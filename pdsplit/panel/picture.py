"""A chart whose rows can be picked."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import anywidget
import traitlets

from pdsplit.render import pages
from pdsplit.render.charts import drawing
from pdsplit.render.charts.marks import Spec


class Picture(anywidget.AnyWidget):
    """Python draws the chart as SVG, so the browser needs no Vega and no network.

    A click sends the row's key rather than its place, as the chart may have changed meanwhile.
    If it has `on_step`, it also takes the panel's arrow keys.
    """

    _esm = pages.asset("picture.js")
    _css = pages.asset("base.css") + pages.asset("panel.css")

    svg = traitlets.Unicode().tag(sync=True)
    row_keys = traitlets.List(traitlets.Int()).tag(sync=True)
    marked = traitlets.List(traitlets.Int()).tag(sync=True)
    steps = traitlets.Bool().tag(sync=True)

    def __init__(
        self,
        on_pick: Callable[[int], None] = lambda key: None,
        on_step: Callable[[int], None] | None = None,
    ) -> None:
        super().__init__(steps=on_step is not None)
        self.on_pick, self.on_step = on_pick, on_step
        self.on_msg(lambda _, message, __: self._heard(message))

    def draw(self, spec: Spec | None, keys: Sequence[int] = (), marked: Iterable[int] = ()) -> None:
        """Show a chart, or nothing. `marked` are the keys of the rows that are picked."""
        with self.hold_sync():
            self.svg = drawing.as_svg(spec) if spec else ""
            self.row_keys, self.marked = list(keys), list(marked)

    def _heard(self, message: dict[str, Any]) -> None:
        if "pick" in message:
            self.on_pick(message["pick"])
        elif self.on_step:
            self.on_step(message["step"])
