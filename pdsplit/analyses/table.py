"""What an analysis returns."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from pdsplit.messages import warn
from pdsplit.render.charts import drawing
from pdsplit.render.charts.marks import Spec

if TYPE_CHECKING:
    import altair as alt


class Analysis(pd.DataFrame):
    """A DataFrame with a `chart()` and `notes`. What is derived from it is a plain DataFrame."""

    _metadata = ["notes", "_view"]  # noqa: RUF012 - pandas' own convention
    notes: list[str]
    _view: Callable[..., Spec]

    @classmethod
    def of(
        cls, table: pd.DataFrame, view: Callable[..., Spec], notes: Sequence[str] = ()
    ) -> "Analysis":
        """Wrap a table. Its notes say what was left out, so they are also warned of."""
        analysis = cls(table)
        analysis.notes, analysis._view = list(notes), view
        for note in notes:
            warn(note)
        return analysis

    def chart(self, *which: Any) -> "alt.LayerChart":
        """An Altair view. Interactions take a pair's row number, and stability a feature's name."""
        if self.empty:
            raise ValueError("There is nothing to draw: the table is empty.")
        return drawing.as_altair(self._view(self, *which))
