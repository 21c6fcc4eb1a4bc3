"""HTML, from the files in `templates`. Everything put into them is escaped."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from pdsplit.render import charts, drawing, marks, text

if TYPE_CHECKING:
    import jinja2

    from pdsplit.feature import Feature
    from pdsplit.results import Report

STATIC_ROWS = 25


@cache
def asset(name: str) -> str:
    """A style sheet or script."""
    return (files("pdsplit.render") / "templates" / name).read_text("utf-8")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals |= {"text": text, "colours": marks.VERDICT_COLOURS, "asset": asset}
    return templates


def part(name: str, *arguments: Any) -> str:
    """One macro of `parts.html`."""
    return str(getattr(_templates().get_template("parts.html").module, name)(*arguments))


def feature_card(feature: "Feature") -> str:
    """One feature's chart and bins."""
    spec = charts.bins_chart(feature._binned, feature._target).spec
    return part("feature_card", feature, drawing.as_image(spec))


def static_report(report: "Report") -> str:
    """The ranking chart and table, for wherever no kernel runs."""
    shown = charts.ranked_by(report, "signal").head(STATIC_ROWS)
    picture = drawing.as_image(charts.ranking_chart(report, "signal", shown))
    return part("static_report", report, picture, text.ranking_cells(report._ranking, STATIC_ROWS))


def show(report: "Report", panel: Callable[[], Any]) -> None:
    """Display the static report and then the panel, whose style sheet hides the former.

    As one bundle, a reopened notebook would show only the dead widget.
    """
    from IPython import get_ipython
    from IPython.display import display

    if not hasattr(get_ipython(), "kernel"):
        print(report)
        return
    display({"text/html": static_report(report), "text/plain": repr(report)}, raw=True)
    widget = {"model_id": panel().model_id, "version_major": 2, "version_minor": 0}
    display({"application/vnd.jupyter.widget-view+json": widget, "text/plain": ""}, raw=True)
