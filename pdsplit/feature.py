"""One feature of a report: its bins, as tables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Floats
from pdsplit.measures import scores
from pdsplit.messages import told_apart
from pdsplit.reading.cells import index_of
from pdsplit.render import pages, text
from pdsplit.render.charts import drawing
from pdsplit.render.charts.bins import bins_chart
from pdsplit.render.working import Explanation
from pdsplit.tally.bins import Groups, Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.target import Target

if TYPE_CHECKING:
    import altair as alt

_TABLE_COLUMNS = (
    *("rows", "weight", "share", "events", "rate", "rate_low", "rate_high"),
    *("lift", "woe", "iv", "empty_cell", "mean"),
)


class Feature:
    """What `report["age"]` gives. Tables and charts are built when asked for."""

    def __init__(self, column: Column, target: Target) -> None:
        self._column, self._target = column, target

    @property
    def name(self) -> Hashable:
        """The column's name."""
        return self._column.name

    @property
    def _binned(self) -> Binned:
        return self._column.require_bins()

    @property
    def edges(self) -> list[Any]:
        """The inner cut points. Levels have none."""
        bins = self._binned.bins
        return list(map(bins.scale.value, bins.edges)) if isinstance(bins, Intervals) else []

    @property
    def groups(self) -> list[list[str]]:
        """The levels in each bin. Numbers and dates have none."""
        bins = self._binned.bins
        return bins.members() if isinstance(bins, Groups) else []

    @property
    def counts(self) -> pd.DataFrame:
        """Rows by bin and class; under `weights`, their weight."""
        slots = self._binned.shown
        classes = index_of(self._target.classes, self._target.name)
        amounts = self._amounts(self._binned.tally.cells[slots])
        return pd.DataFrame(amounts, self._index(slots), classes)

    @property
    def table(self) -> pd.DataFrame:
        """A row per bin."""
        slots = self._binned.shown
        tally = self._binned.tally[slots]
        counts = tally.counts
        unless_empty = np.where(counts.by_bin > 0, 1, np.nan)
        data: dict[Hashable, Any] = {"rows": tally.rows.astype(int)}
        if tally.weighted:
            data["weight"] = counts.by_bin
        data["share"] = counts.bin_shares
        classes = told_apart(self._target.classes, _TABLE_COLUMNS)
        data |= dict(zip(classes, self._amounts(counts.cells).T, strict=True))
        if self._target.binary:
            low, high = scores.rate_interval(counts)
            data |= {
                "events": self._amounts(counts.cells[:, 1]),
                "rate": counts.rates[:, 1] * unless_empty,
                "rate_low": low * unless_empty,
                "rate_high": high * unless_empty,
                "lift": scores.bin_lift(counts) * unless_empty,
                "woe": scores.woe(counts),
                "iv": scores.bin_iv(counts),
                "empty_cell": scores.has_empty_cell(counts),
            }
        if (sums := tally.target_sums) is not None:
            data["mean"] = sums / (counts.by_bin * unless_empty)
        return pd.DataFrame(data, self._index(slots))

    def chart(self) -> "alt.LayerChart":
        """Rows and the target by bin, as an Altair chart."""
        return drawing.as_altair(bins_chart(self._binned, self._target).spec)

    def explain(self) -> Explanation:
        """The calculation of every measure on these bins."""
        return Explanation(self._column, self._target)

    def __repr__(self) -> str:
        if self._column.binned is None:
            return f"{self.name}: no bins"
        return f"{self.name}, against {self._target}\n{text.aligned(text.bin_cells(self.table))}"

    def _repr_html_(self) -> str | None:
        return pages.feature_card(self) if self._column.binned else None

    def _amounts(self, cells: Floats) -> Any:
        return cells.copy() if self._binned.tally.weighted else cells.astype(int)

    def _index(self, slots: Codes) -> pd.Index:
        labels = self._binned.bins.labels
        return index_of((labels[slot] for slot in slots.tolist()), self.name)
