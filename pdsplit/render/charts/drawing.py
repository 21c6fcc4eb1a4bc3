"""Turn a Vega-Lite spec into a picture or an Altair chart. Neither needs the network."""

import base64
import json
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from pdsplit.render.charts.marks import INK, Spec

if TYPE_CHECKING:
    import altair as alt

# JupyterLab draws this type with its own copy of Vega, and does not know the v6 one.
_VEGA_LITE = "application/vnd.vegalite.v5+json"


def as_svg(spec: Spec) -> str:
    """The chart as SVG. Vega escapes the text in it."""
    return _drawn(json.dumps(spec))


@lru_cache(maxsize=16)  # the static report and the panel begin with the same chart
def _drawn(spec: str) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def with_titles(svg: str) -> str:
    """Give each row the browser's own tooltip, for a page without scripts."""
    return re.sub(r'<line aria-label="([^"]*)"([^>]*)/>', r"<line\2><title>\1</title></line>", svg)


def as_image(spec: Spec) -> str:
    """The chart as a data URI, which even an untrusted notebook shows."""
    # A picture cannot follow the theme, so its black ink gets white paper.
    svg = as_svg(spec).replace("<svg ", '<svg style="background: white" ', 1)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def as_altair(spec: Spec) -> "alt.LayerChart":
    """The chart as an Altair object, to restyle, combine or save."""
    # It may be saved or drawn anywhere, so it gets ink and paper of its own.
    inked = json.dumps(spec).replace(f'olor": "{INK}"', 'olor": "#222"')
    # The last digits differ between machines, and would make a saved notebook differ too.
    fixed = json.loads(inked, parse_float=lambda digits: float(f"{float(digits):.10g}"))
    fixed["background"] = "white"
    chart: alt.LayerChart = _offline_chart().from_dict(fixed, validate=False)
    return chart


@cache
def _offline_chart() -> Any:
    import altair as alt

    class OfflineChart(alt.LayerChart):
        """Altair's own display loads scripts from the web. This one does not."""

        def _repr_mimebundle_(self, *_: Any, **__: Any) -> Any:
            import vl_convert

            spec = self.to_dict()
            del spec["$schema"]
            # The picture is for an untrusted notebook or GitHub, which run no Vega.
            picture = base64.b64encode(vl_convert.vegalite_to_png(spec, scale=1.5)).decode()
            bundle = {_VEGA_LITE: spec, "image/png": picture, "text/plain": "alt.LayerChart"}
            return bundle, {"image/png": {"width": spec.get("width")}}

    return OfflineChart
