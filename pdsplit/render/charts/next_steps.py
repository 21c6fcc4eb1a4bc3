"""The charts of a shortlist and of derived columns."""

import pandas as pd

from pdsplit.measures.chance import ALPHA
from pdsplit.render.charts import marks
from pdsplit.render.charts.bars import bar_list
from pdsplit.render.charts.marks import Spec
from pdsplit.render.text import named_rows, number


def shortlist_chart(table: pd.DataFrame) -> Spec:
    """A staircase: each feature's bar starts where those above it end."""
    rows = [
        {
            "name": name,
            "start": row["total"] - row["adds"],
            "value": row["total"],
            "score": f"+{number(row['adds'])}",
            "word": number(row["total"]),
            "colour": marks.BLUE if row["q_value"] < ALPHA else marks.GREY,
            "tip": marks.tip(name, f"adds {number(row['adds'])}, to {number(row['total'])} in all"),
        }
        for name, row in named_rows(table)
    ]
    return bar_list(rows, "share of the target's entropy: added, and in all")


def derived_chart(table: pd.DataFrame) -> Spec:
    """What each column adds to its sources."""
    rows = [
        {
            "name": row["name"],
            "value": row["adds"],
            "score": number(row["adds"]),
            "word": row["verdict"],
            "colour": marks.VERDICT_COLOURS[row["verdict"]],
            "tip": marks.tip(row["name"], row["code"]),
        }
        for row in table.to_dict("records")
    ]
    return bar_list(rows, "share of the target's entropy, beyond its sources")
