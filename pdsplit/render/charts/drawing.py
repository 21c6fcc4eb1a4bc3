"""Turn a Vega-Lite spec into a picture or an Altair chart. Neither needs the network."""

import base64
import json
from functools import lru_cache
from typing import TYPE_CHECKING

from pdsplit.render.charts.marks import INK, Spec

if TYPE_CHECKING:
    import altair as alt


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
    # It may be saved or drawn anywhere, so it gets ink and paper of its own.
    inked = json.dumps(spec).replace(f'olor": "{INK}"', 'olor": "#222"')
    # The last digits differ between machines, and would make a saved notebook differ too.
    fixed = json.loads(inked, parse_float=lambda digits: float(f"{float(digits):.10g}"))
    from pdsplit.render.charts.offline import layered  # Altair is slow to import

    return layered(fixed)
