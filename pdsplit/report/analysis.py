"""What an analysis returns."""

from collections.abc import Hashable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

import pandas as pd

from pdsplit._utils.messages import unknown, warn
from pdsplit.analyses import expressions
from pdsplit.analyses.findings import Findings
from pdsplit.render.analyses import VIEWS
from pdsplit.render.charts import drawing
from pdsplit.render.charts.marks import Spec
from pdsplit.sources.frame import FrameSource, frame_of

if TYPE_CHECKING:
    import altair as alt


class Analysis(pd.DataFrame):
    """A DataFrame with a `chart()` and `notes`. What is derived from it is a plain DataFrame."""

    _metadata = ["notes", "_kind", "details"]  # noqa: RUF012 - pandas' own convention
    notes: list[str]
    _kind: str
    details: Mapping[Hashable, Any]

    @classmethod
    def of(cls, kind: str, findings: Findings) -> "Analysis":
        """Wrap a table. Its notes say what was left out, so they are also warned of."""
        analysis = cls(findings.table)
        analysis.notes, analysis.details = list(findings.notes), findings.details
        analysis._kind = kind
        for note in findings.notes:
            warn(note)
        return analysis

    def bins(self, feature: Hashable) -> pd.DataFrame:
        """After `stability(other)`: each bin's share, rate and WoE on each side, and its PSI."""
        if feature not in self.details:
            raise unknown("feature", feature, self.details)
        if (table := getattr(self.details[feature], "beside", None)) is None:
            raise TypeError("bins compares two sets of rows. Call it on report.stability(other).")
        return pd.DataFrame(table())

    def add_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        """After `derived`: a new frame, with these columns too."""
        if self._kind != "derived":
            raise TypeError("add_to adds the columns of report.derived().")
        if not isinstance(frame, pd.DataFrame):
            raise TypeError("add_to takes a pandas frame, as its code is pandas.")
        sources = frame_of(FrameSource(frame).values(chain(*self["sources"])), slice(None))
        wider = frame.copy()
        for name, code in self.details.items():
            wider[name] = expressions.run(code, sources).array
        return wider

    def chart(self, *which: Any) -> "alt.LayerChart":
        """An Altair view. Interactions take a pair's row number, and stability a feature's name."""
        return drawing.as_altair(self.spec(*which))

    def spec(self, *which: Any) -> Spec:
        """The same chart as Vega-Lite."""
        if self.empty:
            raise ValueError("There is nothing to draw: the table is empty.")
        view = VIEWS[self._kind]
        if view.detail is None:
            return view.overview(self)
        return view.detail(self.details, *(which or self.index[:1]))
