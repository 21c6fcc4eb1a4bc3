"""The chart of the ranking."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pdsplit.arrays import ratio
from pdsplit.measures import verdicts
from pdsplit.messages import plural, require_choice
from pdsplit.render.charts import marks
from pdsplit.render.charts.bars import bar_list
from pdsplit.render.charts.marks import Spec
from pdsplit.render.text import MEASURES, number, share

if TYPE_CHECKING:
    from pdsplit.results import Report


def ranked_by(report: "Report", measure: str) -> pd.DataFrame:
    """The ranking by a measure, with the part of each gain that is `luck`. The unfit stay last."""
    table = report._ranking
    require_choice("measure", measure, (name for name in MEASURES if name in table))
    gain = report._scores["blind_gain"]
    luck = ratio(np.minimum(report._scores["chance_gain"], gain), gain)
    place = {name: place for place, name in enumerate(report._columns)}
    table = table.assign(luck=luck[[place[name] for name in table.index]])
    if measure == "signal":
        return table
    unfit = table["verdict"].isin(verdicts.UNFIT).to_numpy()
    return table.iloc[np.lexsort((-table[measure].to_numpy(), unfit))]


def ranking_chart(report: "Report", measure: str, shown: pd.DataFrame) -> Spec:
    """Bars for some rows of `ranked_by`, on a scale that every page shares."""
    table = report._ranking
    start = 1.0 if measure == "lift" else 0.0
    # A leak or an identifier would dwarf the rest, so its bar just runs to the end.
    honest = table[measure][~table["verdict"].isin(["suspect", *verdicts.UNFIT])].max()
    highest = np.fmin(table[measure].max(), start + 1.5 * (honest - start))
    end = float(np.fmax(highest, start + 0.01))
    named = zip(shown.index, shown.to_dict("records"), strict=True)
    rows = [_bar(name, row, measure, start) for name, row in named]

    rule = {"iv": verdicts.IV_RULE, "lift": verdicts.LIFT_RULE}.get(measure)
    title = f"{MEASURES[measure]}; paler is chance" + (f", dashed is {rule:g}" if rule else "")
    if measure == "signal":
        title = "signal: share of entropy explained, beyond chance"
    return bar_list(rows, title, (start, end), rule=rule, names_room=marks.NAMES)


def _bar(name: object, row: dict[Any, Any], measure: str, start: float) -> Spec:
    value = start if np.isnan(row[measure]) else row[measure]
    luck = 1.0 if row["verdict"] in verdicts.UNFIT else row["luck"]
    scores = (f"{title} {number(row[key])}" for key, title in MEASURES.items() if key in row)
    facts = f"{row['kind']} · {plural(row['bins'], 'bin')} · {share(row['missing'])} missing"
    return {
        "name": name,
        "value": value,
        "real": value if measure == "signal" else value - (value - start) * luck,
        "score": number(row[measure], 2 if measure == "lift" else 3),
        "word": row["verdict"],
        "colour": marks.VERDICT_COLOURS[row["verdict"]],
        "tip": marks.tip(f"{name}: {row['verdict']}", row["reason"], " · ".join(scores), facts),
    }
