"""The Report: what an analyst gets back."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd

from pdsplit._utils.checks import (
    check_names,
    require_choice,
    require_extra,
    require_share,
    require_whole,
)
from pdsplit._utils.messages import quoted
from pdsplit._utils.progress import in_a_kernel
from pdsplit.analyses.derived import derived
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.importance import importance
from pdsplit.analyses.interactions import interactions
from pdsplit.analyses.other import stability_beside
from pdsplit.analyses.redundancy import redundancy
from pdsplit.analyses.regression import fit_card
from pdsplit.analyses.shortlist import shortlist
from pdsplit.analyses.stability import stability_over
from pdsplit.binning.merging import merged_by_label
from pdsplit.render import excel, files, pages, text
from pdsplit.render.charts import drawing, marks
from pdsplit.render.charts.bars import PAGE
from pdsplit.render.charts.ranking import ranked_by, ranking_chart
from pdsplit.render.document import document
from pdsplit.report import editing, selection
from pdsplit.report.analysis import Analysis
from pdsplit.report.feature import Feature
from pdsplit.report.options import Binning, BinsOption
from pdsplit.report.scorecard import Scorecard
from pdsplit.report.selection import Selection, without_repeats
from pdsplit.report.transform import transform
from pdsplit.results import saved
from pdsplit.results.card import Card, Scaling
from pdsplit.results.encoding import Encoding, label_encoding, woe_encoding
from pdsplit.results.result import Result
from pdsplit.sources import source_of
from pdsplit.sources.study import Study

if TYPE_CHECKING:
    import altair as alt

    from pdsplit.panel import Panel


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Features ranked by what they say about a target. A report never changes.

    `result` is what it found. `study` has the rows, unless it was saved or pickled.
    """

    result: Result
    study: Study | None = None

    @classmethod
    def of(cls, study: Study) -> "Report":
        """The report on the columns that a study has counted."""
        return cls(Result.of(study.sample, list(study.columns.values())), study)

    @property
    def target(self) -> Hashable:
        """The target's name."""
        return self.result.target.name

    @property
    def positive(self) -> Any:
        """The event class, or None with more than two classes."""
        return self.result.target.positive

    @property
    def rows(self) -> int:
        """The number of rows measured."""
        return self.result.sample.rows

    @property
    def unit(self) -> list[Hashable]:
        """The columns that were taken to say whom a row is about."""
        dependence = self.result.sample.dependence
        return dependence.unit_columns if dependence else []

    @property
    def time(self) -> Hashable:
        """The column that was taken to order a series, or None."""
        dependence = self.result.sample.dependence
        return dependence.time if dependence else None

    @property
    def table(self) -> pd.DataFrame:
        """A row per feature, ranked."""
        return self.result.new_table()

    @property
    def notes(self) -> list[str]:
        """What was assumed while reading the data."""
        return self.result.notes

    def __getitem__(self, feature: Hashable) -> Feature:
        """One feature's bins.

        >>> datasets.weather().split.report()["weather"].counts.to_numpy().tolist()
        [[60, 5], [10, 25]]
        """
        return Feature(self.result.feature(feature), self.result.target)

    def __iter__(self) -> Iterator[Hashable]:
        return (feature.name for feature in self.result.ranked)

    def __len__(self) -> int:
        return len(self.result.features)

    def _ipython_key_completions_(self) -> list[Hashable]:
        return list(self.result.by_name)

    def select(
        self,
        *,
        iv: float | None = None,
        lift: float | None = None,
        top: int | None = None,
        max_redundancy: float | None = None,
        suspects: bool = False,
    ) -> Selection:
        """The names of the features to keep, best first.

        `iv` and `lift` replace the verdict by the textbook filters, IV at least `iv` and lift
        above `lift`. `top` keeps the first few. Identifiers, constants and unusable columns are
        never selected, and suspects only with `suspects=True`. `max_redundancy` skips a feature
        that is closer than that to one already taken, and the list's `displaced` says to which.

        >>> datasets.buy_computer().split.report().select(lift=1.5)
        ['age']
        """
        require_whole("top", 0 if top is None else top)
        require_share("max_redundancy", 0 if max_redundancy is None else max_redundancy)
        chosen = selection.passing(self.result, iv, lift, suspects)
        if max_redundancy is None:
            return Selection(chosen[:top])
        features = [self.result.by_name[name] for name in chosen]
        return without_repeats(self._rows("max_redundancy="), features, max_redundancy, top)

    def redundancy(self, *, features: Any = None) -> Analysis:
        """Features by features: 1 for a copy or a recoding, and 0 for independent columns.

        >>> repeats = datasets.loans().split.report().redundancy()["debt_ratio"]
        >>> repeats.index[repeats > 0.9].tolist()
        ['monthly_debt_pct', 'debt_ratio']
        """
        chosen = selection.for_an_analysis(self.result, features, suspects=True)
        return Analysis.of("redundancy", redundancy(self._rows("redundancy"), chosen))

    def interactions(self, top: int | None = 20, *, features: Any = None) -> Analysis:
        """The pairs that gain most beyond the sum of their two effects, net of chance.

        >>> sorted(datasets.loans().split.report().interactions().loc[0, ["a", "b"]])
        ['rate_type', 'term']
        """
        require_whole("top", 0 if top is None else top)
        chosen = selection.for_an_analysis(self.result, features, suspects=False)
        return Analysis.of("interactions", interactions(self._rows("interactions"), chosen, top))

    def stability(self, other: Any = None, *, by: Any = None, features: Any = None) -> Analysis:
        """Whether each feature shifted, faded or reversed, in `other` data or over `by`.

        >>> datasets.loans().split.report().stability(by="issued")["verdict"].head(2).to_dict()
        {'channel': 'reversed', 'amount': 'shifted'}
        """
        if (other is None) == (by is None):
            raise TypeError(
                'Pass other data, as in stability(new_df), or a column, as in by="month".'
            )
        if isinstance(other, str) and self.study and other in self.study.source.dtypes:
            raise TypeError(f"To compare the periods of a column, pass by={quoted(other)}.")
        if other is not None:
            return Analysis.of("stability", self._checked_on(other, features))
        chosen = selection.for_an_analysis(self.result, features, suspects=True)
        return Analysis.of("stability", stability_over(self._rows("stability(by=)"), chosen, by))

    def importance(self, *, features: Any = None, seed: int = 0) -> Analysis:
        """What a boosted model loses when each feature is shuffled. It needs the `sklearn` extra.

        >>> datasets.loans(3000).split.report().importance().index[0]
        'credit_score'
        """
        require_whole("seed", seed)
        chosen = selection.for_an_analysis(self.result, features, suspects=False)
        signal = dict(zip(self.result.by_name, self.result.scores["signal"].tolist(), strict=True))
        return Analysis.of("importance", importance(self._rows("importance"), chosen, signal, seed))

    def shortlist(self, top: int | None = None, *, features: Any = None) -> Analysis:
        """The few features that are enough, each chosen for what it adds to those above it.

        Without `top`, it stops where nothing adds more than chance. Suspects are left out.

        >>> datasets.loans().split.report().shortlist(1).index.tolist()
        ['credit_score']
        """
        require_whole("top", 0 if top is None else top)
        chosen = selection.for_an_analysis(self.result, features, suspects=False)
        return Analysis.of("shortlist", shortlist(self._rows("shortlist"), chosen, top))

    def derived(self, top: int | None = 20, *, features: Any = None) -> Analysis:
        """Columns worth making: words, list items, ratios, differences and time between dates.

        Each row has the pandas `code` for a frame `df`. The result's `add_to(frame)` adds them.
        """
        require_whole("top", 0 if top is None else top)
        chosen = selection.as_sources(self.result, features)
        return Analysis.of("derived", derived(self._rows("derived"), chosen, top))

    def rebin(
        self, feature: Hashable, bins: BinsOption = None, **options: Unpack[Binning]
    ) -> "Report":
        """A new report in which one feature has other bins: a number, edges or level groups.

        Options that are not given stay as they were, except that a new `method` or `view` makes
        new bins. Edges or groups keep the values that were set apart, and any that were merged.

        >>> report = datasets.loans().split.report("default")
        >>> report.rebin("amount", [5000, 20000])["amount"].table.index.tolist()
        ['(-inf, 5000)', '[5000, 20000)', '[20000, inf)']
        """
        check_names(options, Binning.__annotations__)
        return Report.of(editing.rebinned(self._rows("rebin"), self[feature].name, bins, options))

    def merge(self, feature: Hashable, labels: Iterable[Any]) -> "Report":
        """A new report in which some bins are one: missing, special, levels or neighbouring ranges.

        >>> report = datasets.buy_computer().split.report().merge("age", ["youth", "senior"])
        >>> report["age"].table["rows"].to_dict()
        {'middle_aged': 4, 'senior | youth': 10}
        """
        found = self.result.feature(feature)
        if not pd.api.types.is_list_like(labels):
            raise TypeError('merge takes a list of labels, such as ["(missing)", "(-inf, 1)"].')
        binned = merged_by_label(feature, found.require_public(), list(labels))
        if self.study is None:
            return Report(editing.with_bins(self.result, found.name, binned))
        return Report.of(self.study.edited(found.name, binned))

    def refit(self, data: Any, target: Any = None) -> "Report":
        """A report with the same bins, counted on other rows. By default the target is the same.

        >>> report = datasets.loans().split.report("default", method="optimal")
        >>> report.refit(datasets.loans(seed=1))["amount"].edges == report["amount"].edges
        True
        """
        return Report.of(editing.refitted(self, data, self.target if target is None else target))

    def within(self, feature: Hashable, label: str) -> "Report":
        """A new report on the rows in one bin, with the same classes and column readings.

        >>> datasets.buy_computer().split.report().within("age", "youth").table.index[0]
        'student'
        """
        binned = self.result.feature(feature).require_public()
        code = binned.code_of(feature, label)
        if np.count_nonzero(binned.sums.cells[code]) < 2:
            raise ValueError(
                f"{quoted(label)} holds one class at most, so nothing is left to rank."
            )
        study = self._rows("within")
        study.check_unchanged(study.columns)
        return Report.of(study.within(feature, binned, code).counted(study.recipes))

    def _rows(self, call: str) -> Study:
        if self.study is None:
            raise ValueError(
                f"{call} needs the rows, and this report holds only counts, because it was "
                "saved, pickled or fitted by an estimator. Run pdsplit.report on the data again."
            )
        return self.study

    def transform(
        self,
        data: Any,
        to: Literal["woe", "bin"] = "woe",
        *,
        features: Any = None,
        suspects: bool = False,
    ) -> Any:
        """Each row's WoE for each feature or, with `to="bin"`, its bin's label.

        Identifiers, constants and unusable columns are left out, and so are suspects unless
        `suspects=True`. A level or a missing value that fitting never saw gets WoE 0.

        >>> days = datasets.weather()
        >>> days.split.report().transform(days.head(2)).round(4)
           weather
        0   1.7636
        1   1.7636
        """
        return transform(data, self._encodings("transform", to, features, suspects))

    def to_sql(
        self,
        table: str | tuple[str, ...],
        dialect: str = "duckdb",
        *,
        to: Literal["woe", "bin"] = "woe",
        features: Any = None,
        suspects: bool = False,
        keep: Any = None,
    ) -> str:
        """A SELECT that gives the same columns as `transform`. It needs the `sql` extra.

        `keep` names columns of the table, such as its key, to pass through first.

        >>> datasets.weather().split.report().to_sql("days", "sqlite").splitlines()[-2:]
        ['  END AS REAL) AS "weather"', 'FROM "days"']
        """
        require_extra("sqlglot", "sql", "to_sql")
        from pdsplit.render.sql import query

        return query.select(table, dialect, self._encodings("to_sql", to, features, suspects), keep)

    def _encodings(self, call: str, to: str, features: Any, suspects: bool) -> list[Encoding]:
        require_choice("to", to, ("woe", "bin"))
        if to == "woe":
            self.result.target.require_binary(f'{call}(to="woe")')
        encode = woe_encoding if to == "woe" else label_encoding
        chosen = selection.for_a_model(self.result, features, suspects, woe=to == "woe")
        return [encode(feature.name, feature.require_bins()) for feature in chosen]

    def scorecard(
        self, features: Any = None, points: float = 600, odds: float = 50, pdo: float = 20
    ) -> Scorecard:
        """A logistic regression on the WoE, as points. It needs the `sklearn` extra.

        A row scores `points` where there are `odds` non-events to an event, and `pdo` more
        doubles that. By default the features are those of `shortlist()`.

        >>> card = datasets.weather().split.report().scorecard()
        >>> card.table["points"].round().tolist()
        [557.0, 462.0]
        """
        self.result.target.require_binary("scorecard")
        study = self._rows("scorecard")
        names = features
        if features is None:
            ranked = selection.for_an_analysis(self.result, None, suspects=False)
            names = shortlist(study, ranked, None).table.index.tolist()
        chosen = selection.for_a_model(self.result, names, features is not None, woe=True)
        return Scorecard(fit_card(study, self.result, chosen, Scaling(points, odds, pdo)))

    def chart(self, measure: str = "signal", top: int = 30) -> "alt.LayerChart":
        """The first `top` features by a measure, as an Altair chart."""
        require_whole("top", top)
        ranked = ranked_by(self.result, measure)
        title = marks.shown_of(f"What predicts {self.target}", top, len(ranked), "first {}")
        spec = ranking_chart(self.result, measure, ranked.head(top))
        return drawing.as_altair(marks.titled(spec, title))

    def panel(self, other: Any = None) -> "Panel":
        """The interactive panel, which a notebook also shows for the report itself.

        With `other` data, it can show each feature's bins there beside the report's.
        """
        from pdsplit.panel import Panel  # ipywidgets is slow to import

        return Panel(self, other)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if in_a_kernel():
            display(self.panel())
        else:
            print(self)

    def _repr_html_(self) -> str:
        """For notebooks other than IPython's, such as marimo."""
        first_page = ranked_by(self.result, "signal").head(PAGE)
        return pages.static_report(self.result, "signal", first_page)

    def __repr__(self) -> str:
        return text.report_text(self.result)

    def to_html(self, path: files.FilePath, other: Any = None) -> None:
        """Write one page that opens offline: the ranking, the bins, and a check on `other` data."""
        check = None if other is None else self._checked_on(other)
        page = document(self.result.shareable(), check)
        files.write(path, page.encode(errors="replace"))

    def to_excel(self, path: files.FilePath, other: Any = None) -> None:
        """Write the same as a workbook. It needs the `excel` extra."""
        check = None if other is None else self._checked_on(other)
        files.write(path, excel.workbook(self.result.shareable(), check))

    def _checked_on(self, other: Any, features: Any = None) -> Findings:
        chosen = selection.for_an_analysis(self.result, features, suspects=True)
        return stability_beside(self.result.sample, chosen, source_of(other))

    def to_json(self, path: files.FilePath) -> None:
        """Save the report's bins, counts and scores, for `pdsplit.load`."""
        files.write(path, saved.dump(self.result.shareable()))

    def __copy__(self) -> "Report":
        return self  # it never changes; by way of __reduce__, a copy would lose the source

    def __deepcopy__(self, _: object) -> "Report":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, (self.result.shareable(),)


def load(path: files.FilePath) -> Any:
    """Open the `Report` or the `Scorecard` that `to_json` saved. It holds counts, and no rows."""
    found = saved.parse(Path(path).expanduser().read_bytes(), str(path))
    return Scorecard(found) if isinstance(found, Card) else Report(found)
