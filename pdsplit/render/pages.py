"""HTML, from the files in `templates`. Everything put into them is escaped."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from pdsplit.render import rules, text
from pdsplit.render.charts import drawing, marks
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.charts.ranking import ranked_by, ranking_chart
from pdsplit.render.conventions import conventions

if TYPE_CHECKING:
    import jinja2

    from pdsplit.feature import Feature
    from pdsplit.results import Report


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
    templates.globals.update(text=text, rules=rules, colours=marks.VERDICT_COLOURS, asset=asset)
    return templates


def part(name: str, *arguments: Any, file: str = "parts.html") -> str:
    """One macro of a template."""
    return str(getattr(_templates().get_template(file).module, name)(*arguments)).strip()


def feature_card(feature: "Feature") -> str:
    """One feature's chart and bins."""
    spec = bins_chart(feature._binned, feature._target).spec
    return part("feature_card", feature, drawing.as_image(spec))


def static_report(report: "Report") -> str:
    """The ranking chart and table, for wherever no kernel runs."""
    shown = ranked_by(report, "signal").head(PAGE)
    picture = drawing.as_image(ranking_chart(report, "signal", shown))
    return part("static_report", report, picture, text.ranking_cells(report._ranking, PAGE))


def document(report: "Report") -> str:
    """The whole report as one page, with no scripts."""
    top = ranked_by(report, "signal").head(3 * PAGE)
    ranking = drawing.with_titles(drawing.as_svg(ranking_chart(report, "signal", top)))

    def features() -> Iterator[tuple[Any, ...]]:
        for name, row in zip(report, report._ranking.to_dict("records"), strict=True):
            picture = table = None
            if binned := report._columns[name].binned:
                spec = bins_chart(binned, report._study.target).spec
                picture, table = drawing.with_titles(drawing.as_svg(spec)), report[name].table
            yield name, row, picture, table

    return part("document", report, ranking, features(), conventions(report), file="document.html")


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
