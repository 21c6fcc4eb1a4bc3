"""Turn a Vega-Lite spec into a picture or an Altair chart. Neither needs the network."""

import base64
from functools import cache
from typing import TYPE_CHECKING, Any

from pdsplit.render.marks import Spec

if TYPE_CHECKING:
    import altair as alt

# JupyterLab draws this type with its own copy of Vega, and does not know the v6 one.
_VEGA_LITE = "application/vnd.vegalite.v5+json"


def as_svg(spec: Spec) -> str:
    """The chart as SVG."""
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def as_image(spec: Spec) -> str:
    """The chart as a data URI, which even an untrusted notebook shows."""
    svg = as_svg(spec | {"background": "white"})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def as_altair(spec: Spec) -> "alt.LayerChart":
    """The chart as an Altair object, to restyle, combine or save."""
    # Vega's canvas knows no currentColor and draws black, so the paper must be white.
    chart: alt.LayerChart = _offline_chart().from_dict(
        spec | {"background": "white"}, validate=False
    )
    return chart


@cache
def _offline_chart() -> Any:
    import altair as alt

    class OfflineChart(alt.LayerChart):
        """Altair's own display loads scripts from the web. This one does not."""

        def _repr_mimebundle_(self, *_: Any, **__: Any) -> Any:
            spec = self.to_dict()
            picture = f'<img alt="chart" src="{as_image(spec)}">'
            del spec["$schema"]
            return {_VEGA_LITE: spec, "text/html": picture, "text/plain": "alt.LayerChart(...)"}

    return OfflineChart
