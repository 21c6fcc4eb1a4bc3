"""HTML, from the files in `templates`. Everything put into them is escaped."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from pdsplit.binning.binned import Binned
from pdsplit.counting.design import Target
from pdsplit.measures.scores import SCORES
from pdsplit.render import text, tree
from pdsplit.render.charts import drawing, marks
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.charts.ranking import ranked_by, ranking_chart
from pdsplit.render.conventions import conventions
from pdsplit.results.result import Result
from pdsplit.results.tables import bin_table

if TYPE_CHECKING:
    import jinja2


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
    templates.globals.update(
        text=text, rules=tree, scores=SCORES, colours=marks.VERDICT_COLOURS, asset=asset
    )
    return templates


def part(name: str, *arguments: Any, file: str = "parts.html") -> str:
    """One macro of a template."""
    return str(getattr(_templates().get_template(file).module, name)(*arguments)).strip()


def feature_card(name: Hashable, binned: Binned, target: Target) -> str:
    """One feature's chart and bins."""
    picture = drawing.as_image(bins_chart(binned, target).spec)
    return part("feature_card", name, target, picture, bin_table(name, binned, target))


def static_report(result: Result) -> str:
    """The ranking chart and table, for wherever no kernel runs."""
    shown = ranked_by(result, "signal").head(PAGE)
    picture = drawing.as_image(ranking_chart(result, "signal", shown))
    return part("static_report", result, picture, text.ranking_cells(result, PAGE))


def document(result: Result) -> str:
    """The whole report as one page, with no scripts."""
    top = ranked_by(result, "signal").head(3 * PAGE)
    ranking = drawing.with_titles(drawing.as_svg(ranking_chart(result, "signal", top)))

    def features() -> Iterator[tuple[Any, ...]]:
        for feature, row in zip(result.ranked, result.table.to_dict("records"), strict=True):
            name, picture, table = feature.name, None, None
            if binned := feature.binned:
                picture = drawing.with_titles(
                    drawing.as_svg(bins_chart(binned, result.target).spec)
                )
                table = bin_table(name, binned, result.target)
            yield name, row, picture, table

    return part("document", result, ranking, features(), conventions(result), file="document.html")


def show(result: Result, panel: Callable[[], Any]) -> None:
    """Display the static report and then the panel, whose style sheet hides the former.

    As one bundle, a reopened notebook would show only the dead widget.
    """
    from IPython import get_ipython
    from IPython.display import display

    if not hasattr(get_ipython(), "kernel"):
        print(text.report_text(result))
        return
    display({"text/html": static_report(result), "text/plain": text.report_text(result)}, raw=True)
    widget = {"model_id": panel().model_id, "version_major": 2, "version_minor": 0}
    display({"application/vnd.jupyter.widget-view+json": widget, "text/plain": ""}, raw=True)
