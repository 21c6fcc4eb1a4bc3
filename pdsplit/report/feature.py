"""One feature of a report: its bins, as tables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import pandas as pd

from pdsplit.counting.design import Target
from pdsplit.render import pages, text
from pdsplit.render.charts import drawing, marks
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.working import Explanation
from pdsplit.results.result import FeatureResult
from pdsplit.results.tables import bin_table, count_table

if TYPE_CHECKING:
    import altair as alt


class Feature:
    """What `report["age"]` gives. Tables and charts are built when asked for."""

    def __init__(self, found: FeatureResult, target: Target) -> None:
        self._found, self._target = found, target

    @property
    def name(self) -> Hashable:
        """The column's name."""
        return self._found.name

    @property
    def view(self) -> str:
        """How it is read: `"ranges"`, `"levels"`, `"hour"`, `"weekday"` or `"month"`."""
        return self._found.require_bins().bins.view

    @property
    def edges(self) -> list[Any]:
        """The inner cut points. Levels have none."""
        return self._found.require_bins().bins.edge_values()

    @property
    def groups(self) -> list[list[str]]:
        """The levels in each bin. Numbers and dates have none."""
        return self._found.require_bins().bins.members()

    @property
    def counts(self) -> pd.DataFrame:
        """Rows by bin and class; under `weights`, their weight."""
        return count_table(self.name, self._found.require_bins(), self._target)

    @property
    def table(self) -> pd.DataFrame:
        """A row per bin."""
        return bin_table(self.name, self._found.require_bins(), self._target)

    def chart(self) -> "alt.LayerChart":
        """Rows and the target by bin, as an Altair chart."""
        spec = bins_chart(self._found.require_bins(), self._target).spec
        return drawing.as_altair(marks.titled(spec, f"{self.name}, against {self._target}"))

    def explain(self) -> Explanation:
        """The calculation of every measure on these bins."""
        found = self._found
        return Explanation(self.name, found.require_bins(), self._target, found.fitted)

    def __repr__(self) -> str:
        if self._found.binned is None:
            return f"{self.name}: no bins"
        return f"{self.name}, against {self._target}\n{text.aligned(text.bin_cells(self.table))}"

    def _repr_html_(self) -> str | None:
        binned = self._found.binned
        return pages.feature_card(self.name, binned, self._target) if binned else None
