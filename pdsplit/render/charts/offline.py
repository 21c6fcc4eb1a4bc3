"""Altair charts that show without the web, which Altair's own display needs."""

from typing import Any

import altair as alt
import vl_convert

from pdsplit.render.charts.marks import Spec

# JupyterLab draws this type with its own copy of Vega, and does not know the v6 one.
_VEGA_LITE = "application/vnd.vegalite.v5+json"
_SCALE = 1.5


class _Offline:
    def _repr_mimebundle_(self: Any, *_: Any, **__: Any) -> Any:
        spec = self.to_dict()
        del spec["$schema"]
        # The picture is for an untrusted notebook or GitHub, which run no Vega.
        picture = vl_convert.vegalite_to_png(spec, scale=_SCALE)
        size = {
            side: round(int.from_bytes(picture[at : at + 4]) / _SCALE)
            for side, at in (("width", 16), ("height", 20))
        }
        bundle = {_VEGA_LITE: spec, "image/png": picture}
        return bundle | {"text/plain": f"alt.{type(self).__name__}"}, {"image/png": size}

    def __or__(self: Any, other: Any) -> Any:
        return HConcatChart(hconcat=[self, other])

    def __and__(self: Any, other: Any) -> Any:
        return VConcatChart(vconcat=[self, other])


class HConcatChart(_Offline, alt.HConcatChart):
    """Charts side by side."""


class VConcatChart(_Offline, alt.VConcatChart):
    """Charts one above another."""


class LayerChart(_Offline, alt.LayerChart):
    """One of our charts."""

    def interactive(
        self, name: str | None = None, bind_x: bool = True, bind_y: bool = False
    ) -> Any:
        """Zoom and pan along the plot's axis. The labels beside it stay."""
        chart = self.copy(deep=True)
        plot = next((each for each in chart.layer if isinstance(each, alt.LayerChart)), chart)
        axes: Any = [axis for axis, bound in (("x", bind_x), ("y", bind_y)) if bound]
        zoom = alt.selection_interval(name or "zoom", bind="scales", encodings=axes)
        plot.layer[0] = plot.layer[0].add_params(zoom)
        return LayerChart(
            layer=chart.layer,
            **{key: chart[key] for key in ("data", "width", "height", "resolve", "view")},
        )


def layered(spec: Spec) -> LayerChart:
    """A spec as a chart that can be part of another, which may not have a `config` of its own."""
    config = spec["config"]
    outer = {key: spec[key] for key in ("data", "width", "height", "resolve")}
    layers = [_part(each, config) for each in spec["layer"]]
    return LayerChart(layer=layers, view=config["view"], **outer)


def _part(spec: Spec, config: Spec) -> Any:
    if "layer" in spec:
        return alt.LayerChart(layer=[_part(each, config) for each in spec["layer"]])
    mark = config.get(spec["mark"]["type"], {}) | spec["mark"]
    if mark["type"] == "text":
        mark["font"] = config["font"]
    encoding = {
        channel: own | {"axis": config["axis"] | own["axis"]} if own.get("axis") else own
        for channel, own in spec["encoding"].items()
    }
    unnamed = {key: value for key, value in spec.items() if key != "name"}  # names must be unique
    return alt.Chart.from_dict(unnamed | {"mark": mark, "encoding": encoding}, validate=False)
