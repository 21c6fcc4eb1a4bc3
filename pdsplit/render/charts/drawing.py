"""Turn a Vega-Lite spec into a picture or an Altair chart. Neither needs the network."""

import base64
import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pdsplit.render.charts.marks import INK, Spec

if TYPE_CHECKING:
    import altair as alt

_FIXED_INK = "#222"


def as_svg(spec: Spec) -> str:
    """The chart as SVG. Vega escapes the text in it."""
    return _drawn(json.dumps(spec))


@lru_cache(maxsize=16)  # the static report and the panel begin with the same chart
def _drawn(spec: str) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def as_image(spec: Spec) -> str:
    """The chart as a data URI, which even an untrusted notebook shows."""
    # A picture cannot follow the theme, so its black ink gets white paper.
    svg = as_svg(spec).replace("<svg ", '<svg style="background: white" ', 1)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def as_altair(spec: Spec) -> "alt.LayerChart":
    """The chart as an Altair object, to restyle, combine or save."""
    from pdsplit.render.charts.offline import layered  # Altair is slow to import

    return layered(_portable(spec))


def _portable(value: Any, key: str = "") -> Any:
    """A spec, or a part of it, that looks and reads the same wherever it is saved or drawn."""
    if isinstance(value, dict):
        return {key: _portable(each, key) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_portable, value))
    if isinstance(value, float):
        return float(f"{value:.10g}")  # the last digits differ between machines
    return _FIXED_INK if key.lower().endswith("color") and value == INK else value
