"""A chart whose rows can be picked."""

import anywidget
import traitlets

from pdsplit.render import pages
from pdsplit.render.charts import drawing
from pdsplit.render.charts.marks import Spec


class Picture(anywidget.AnyWidget):
    """Python draws the chart as SVG, so the browser needs no Vega and no network."""

    _esm = pages.asset("picture.js")
    _css = pages.asset("base.css") + pages.asset("panel.css")

    svg = traitlets.Unicode().tag(sync=True)
    picked = traitlets.Int(-1).tag(sync=True)

    def draw(self, spec: Spec | None) -> None:
        """Show a chart, or nothing."""
        self.svg = drawing.as_svg(spec) if spec else ""
