"""The Scorecard that a modeller gets back, and its performance on some rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.special import expit

from pdsplit._utils.checks import require_extra
from pdsplit._utils.messages import listing, plural
from pdsplit.measures import scores
from pdsplit.render import excel, files, pages, text
from pdsplit.render.document import card_document
from pdsplit.report.feature import Feature
from pdsplit.report.options import counted_study
from pdsplit.report.transform import transform
from pdsplit.results import saved
from pdsplit.results.card import Card
from pdsplit.results.result import Result
from pdsplit.sources import FrameSource, as_pandas, is_arrow_like
from pdsplit.sources.opening import read_as_before

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, repr=False)
class Performance:
    """How well scores rank the rows. `bands` are about ten ranges of the score."""

    auc: float
    ks: float
    bands: Feature

    @property
    def gini(self) -> float:
        """Twice the AUC, less 1."""
        return 2 * self.auc - 1

    @property
    def table(self) -> pd.DataFrame:
        """A row per band of score, lowest first."""
        return self.bands.table

    def chart(self) -> "alt.LayerChart":
        """The event rate by band of score, as an Altair chart."""
        return self.bands.chart()

    def _headline(self) -> str:
        return f"AUC {self.auc:.3f} · Gini {self.gini:.3f} · KS {self.ks:.3f}"

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self.bands}"

    def _repr_html_(self) -> str:
        return pages.part("headline", self._headline()) + str(self.bands._repr_html_())


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    """Points for each bin of some features. A row's score is their sum."""

    card: Card

    @property
    def table(self) -> pd.DataFrame:
        """A row per bin: `feature`, `bin`, `woe`, `coefficient` and `points`."""
        return self.card.table()

    @property
    def notes(self) -> list[str]:
        """Any coefficient of the wrong sign, and any sampling."""
        return list(self.card.notes)

    def score(self, data: Any) -> "pd.Series[float]":
        """Each row's score. Higher means that the event is less likely."""
        names = [each.name for each in self.card.features]
        frame = as_pandas(data, names) if is_arrow_like(data) else data
        points = transform(frame, self.card.points)
        # Added from the left, as SQL adds them, so that the two agree to the last digit.
        total = sum(column.to_numpy() for _, column in points.items())
        return pd.Series(total, points.index, float, "score")

    def probability(self, data: Any) -> "pd.Series[float]":
        """Each row's probability of the event."""
        scaling, score = self.card.scaling, self.score(data)
        chance = expit((scaling.offset - score.to_numpy()) / scaling.factor)
        return pd.Series(chance, score.index, name="probability")

    def performance(self, data: Any) -> Performance:
        """AUC, Gini, KS and the event rate by band of score, on rows that have the target."""
        score, sample = self.score(data).to_numpy(), self.card.sample
        design = sample.design
        source = FrameSource(as_pandas(data, design.columns) if is_arrow_like(data) else data)
        batch = source.values(design.columns)
        rows = replace(design, target=read_as_before(sample, source)).rows(batch)
        values, place = np.unique(rows.select(score), return_inverse=True)
        counts = rows.tabulate(place, len(values)).counts
        if not len(place):
            raise ValueError(
                f"No row has a {sample.target.name} of {listing(sample.target.classes)}, as in "
                "fitting. Convert the column to those classes."
            )
        if not counts.by_class.all():
            raise ValueError(
                f"performance needs events and non-events, and these {plural(len(place), 'row')} "
                f"with a {sample.target.name} lack one."
            )
        gaps = np.diff(counts.within_class).cumsum()
        frame = pd.DataFrame({"score": values[place], "event": rows.classes})
        options = {"weights": rows.weights, "counts": rows.repeats, "view": "ranges", "positive": 1}
        if rows.weights is not None and rows.repeats is not None:
            options["weights"] = rows.weights / rows.repeats
        study = counted_study(frame, "event", "score", options)
        (bands,) = Result.of(study.sample, [replace(study.columns["score"], key=None)]).features
        auc = float(scores.auc_of(-values, counts))
        return Performance(auc, float(abs(gaps).max()), Feature(bands, sample.target))

    def to_sql(
        self, table: str | tuple[str, ...], dialect: str = "duckdb", *, keep: Any = None
    ) -> str:
        """A SELECT of the columns in `keep`, and `score`. It needs the `sql` extra."""
        require_extra("sqlglot", "sql", "to_sql")
        from pdsplit.render.sql import query

        return query.select_sum(table, dialect, self.card.points, "score", keep)

    def to_json(self, path: files.FilePath) -> None:
        """Save the scorecard, for `pdsplit.load`."""
        files.write(path, saved.dump(self.card))

    def to_html(self, path: files.FilePath) -> None:
        """Write the points, and what each bin holds, as one page."""
        files.write(path, card_document(self.card).encode(errors="replace"))

    def to_excel(self, path: files.FilePath) -> None:
        """Write the same as a workbook. It needs the `excel` extra."""
        files.write(path, excel.card_workbook(self.card))

    def __repr__(self) -> str:
        table = text.aligned(text.card_cells(self.table))
        return "\n".join([text.card_headline(self.card), "", table, *self.notes])

    def _repr_html_(self) -> str:
        cells = text.card_cells(self.table)
        return pages.part("scorecard", text.card_headline(self.card), cells, self.notes)
