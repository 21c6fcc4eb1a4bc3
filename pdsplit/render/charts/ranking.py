"""The chart of the ranking."""

from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.checks import require_choice
from pdsplit._utils.messages import plural
from pdsplit.measures.scores import Score
from pdsplit.render.charts import marks
from pdsplit.render.charts.bars import bar_list
from pdsplit.render.charts.marks import Spec
from pdsplit.render.text import named_rows, number, ranked_measures, share
from pdsplit.results.result import Result
from pdsplit.verdicts.rules import UNFIT


def ranked_by(result: Result, measure: str) -> pd.DataFrame:
    """The ranking by a measure, with the share of each gain that is chance. The unfit stay last."""
    require_choice("measure", measure, ranked_measures(result))
    table = result.table.assign(chance_share=result.scores["chance_share"][result.ranking])
    if measure == "signal":
        return table
    unfit = table["verdict"].isin(UNFIT).to_numpy()
    return table.iloc[np.lexsort((-table[measure].to_numpy(), unfit))]


def ranking_chart(result: Result, measure: str, shown: pd.DataFrame) -> Spec:
    """Bars for some rows of `ranked_by`, on a scale that every page shares."""
    table, measures = result.table, ranked_measures(result)
    start, rule = measures[measure].neutral, measures[measure].rule
    # A leak or an identifier would dwarf the rest, so its bar just runs to the end.
    honest = table[measure][~table["verdict"].isin(["suspect", *UNFIT])].max()
    highest = np.fmin(table[measure].max(), start + 1.5 * (honest - start))
    end = float(np.fmax(highest, start + 0.01))
    rows = [_bar(name, row, measure, measures) for name, row in named_rows(shown)]

    title = f"{measures[measure].title}; paler is chance"
    if rule:
        title += f", dashed is {rule:g}"
    if measure == "signal":
        title = "signal: share of entropy explained, beyond chance"
    return bar_list(rows, title, (start, end), rule=rule, names_room=marks.NAMES)


def _bar(name: object, row: dict[Any, Any], measure: str, measures: dict[str, Score]) -> Spec:
    start = measures[measure].neutral
    value = start if np.isnan(row[measure]) else row[measure]
    by_chance = 1.0 if row["verdict"] in UNFIT else row["chance_share"]
    scores = (f"{score.title} {number(row[key])}" for key, score in measures.items())
    facts = f"{row['kind']} · {plural(row['bins'], 'bin')} · {share(row['missing'])} missing"
    return {
        "name": name,
        "value": value,
        "real": value if measure == "signal" else value - (value - start) * by_chance,
        "score": number(row[measure], measures[measure].places),
        "word": row["verdict"],
        "colour": marks.VERDICT_COLOURS[row["verdict"]],
        "tip": marks.tip(f"{name}: {row['verdict']}", row["reason"], " · ".join(scores), facts),
    }
