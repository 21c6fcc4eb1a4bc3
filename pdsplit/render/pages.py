"""HTML, from the files in `templates`. Everything put into them is escaped."""

from collections.abc import Hashable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import pandas as pd

from pdsplit.binning.binned import Binned
from pdsplit.counting.design import Target
from pdsplit.measures.scores import SCORES
from pdsplit.render import text, tree
from pdsplit.render.charts import drawing, marks
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.charts.ranking import ranking_chart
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
    templates.globals.update(text=text, rules=tree, asset=asset)
    templates.globals.update(scores=SCORES, colours=marks.VERDICT_COLOURS)
    return templates


def part(name: str, *arguments: Any, file: str = "parts.html") -> str:
    """One macro of a template."""
    return str(getattr(_templates().get_template(file).module, name)(*arguments)).strip()


def feature_card(name: Hashable, binned: Binned, target: Target) -> str:
    """One feature's chart and bins."""
    picture = drawing.as_image(bins_chart(binned, target).spec)
    return part("feature_card", name, target, picture, bin_table(name, binned, target))


def static_report(
    result: Result, measure: str, shown: pd.DataFrame, picked: Hashable = None, code: str = ""
) -> str:
    """For wherever no kernel runs: some rows of the ranking, and any picked feature and edits."""
    ranking = drawing.as_image(ranking_chart(result, measure, shown)) if len(shown) else ""
    feature = None if picked is None else result.feature(picked)
    if feature is None or feature.public is None:
        beside = part("table", text.ranking_cells(result, PAGE))
    else:
        picture = drawing.as_image(bins_chart(feature.public, result.target).spec)
        beside = part("static_feature", picked, result.row(picked), picture)
    return part("static_report", result, ranking, beside, code)
