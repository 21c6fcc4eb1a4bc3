"""The Report: what an analyst gets back."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from pdsplit import encoding, saved
from pdsplit.analyses.importance import importance
from pdsplit.analyses.interactions import interactions
from pdsplit.analyses.redundancy import Selection, redundancy, without_repeats
from pdsplit.analyses.stability import stability
from pdsplit.analyses.table import Analysis
from pdsplit.feature import Feature
from pdsplit.measures.verdicts import UNFIT
from pdsplit.messages import (
    listing,
    plural,
    quoted,
    require_choice,
    require_extra,
    require_share,
    require_whole,
    unknown,
    warn,
)
from pdsplit.options import Binning, BinsOption, as_names, check_names, recipes
from pdsplit.ranking import Ranking, rank
from pdsplit.render import excel, files, pages, text
from pdsplit.render.charts import drawing
from pdsplit.render.charts.ranking import ranked_by, ranking_chart
from pdsplit.scoring import Scores, score
from pdsplit.study import Study, open_study
from pdsplit.tally.column import Column
from pdsplit.tally.recipe import Recipe

if TYPE_CHECKING:
    import altair as alt

    from pdsplit.panel import Panel


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Features ranked by what they say about a target. A report never changes."""

    _study: Study
    _columns: dict[Hashable, Column]
    _recipes: dict[Hashable, Recipe]
    _scores: Scores  # in the order of `_columns`

    @property
    def target(self) -> Hashable:
        """The target's name."""
        return self._study.target.name

    @property
    def positive(self) -> Any:
        """The event class, or None with more than two classes."""
        return self._study.target.positive

    @property
    def rows(self) -> int:
        """The number of rows measured."""
        return self._study.rows

    @property
    def table(self) -> pd.DataFrame:
        """A row per feature, ranked."""
        return self._ranked.frame()

    @cached_property
    def _ranked(self) -> Ranking:
        return rank(list(self._columns.values()), self._scores, self._study.target)

    @cached_property
    def _ranking(self) -> pd.DataFrame:
        return self.table

    @property
    def notes(self) -> list[str]:
        """What was assumed while reading the data."""
        notes = list(self._study.notes)
        notes += [
            f"{name} {note}." for name, column in self._columns.items() for note in column.notes
        ]
        if not self._with_verdict("suspect", "keep") and self._with_verdict("unproven"):
            notes.append(f"{self._too_few_rows}.")
        return notes

    @property
    def _too_few_rows(self) -> str:
        unproven = listing(self._with_verdict("unproven"), 4)
        return f"With {plural(self.rows, 'row')}, chance could explain what is seen in {unproven}"

    def __getitem__(self, feature: Hashable) -> Feature:
        """One feature's bins.

        >>> datasets.weather().split.report()["weather"].counts.to_numpy().tolist()
        [[60, 5], [10, 25]]
        """
        if not isinstance(feature, Hashable):
            raise TypeError("Pass one feature's name. For several, use report.table.loc[[...]].")
        if feature not in self._columns:
            raise unknown("feature", feature, self._columns)
        return Feature(self._columns[feature], self._study.target)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._ranking.index)

    def __len__(self) -> int:
        return len(self._columns)

    def _ipython_key_completions_(self) -> list[Hashable]:
        return list(self._columns)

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
        table = self._ranking
        rules = {name: least for name, least in (("iv", iv), ("lift", lift)) if least is not None}
        passed = table["verdict"].isin(["suspect", "keep"]) | bool(rules)
        for name, least in rules.items():
            self._study.target.require_binary(name)
            if not isinstance(least, Real) or pd.isna(least):
                raise ValueError(f"{name} must be a number, not {quoted(least)}.")
            passed &= table[name] >= least if name == "iv" else table[name] > least
        chosen = self._usable(table.index[passed].tolist(), suspects)
        if not chosen and not rules and self._with_verdict("unproven"):
            warn(f"Nothing is selected. {self._too_few_rows}. For the raw rule, pass iv= or lift=.")
        if max_redundancy is None:
            return Selection(chosen[:top])
        return without_repeats(self.redundancy(features=chosen), max_redundancy, top)

    def redundancy(self, *, features: Any = None) -> Analysis:
        """Features by features: 1 for a copy or a recoding, and 0 for independent columns.

        >>> repeats = datasets.loans().split.report().redundancy()["debt_ratio"]
        >>> repeats.index[repeats > 0.9].tolist()
        ['monthly_debt_pct', 'debt_ratio']
        """
        return redundancy(self._study, self._fit_columns(features))

    def interactions(self, top: int | None = 20, *, features: Any = None) -> Analysis:
        """The pairs that gain most beyond the sum of their two effects, net of chance.

        >>> sorted(datasets.loans().split.report().interactions().loc[0, ["a", "b"]])
        ['rate_type', 'term']
        """
        require_whole("top", 0 if top is None else top)
        return interactions(self._study, self._fit_columns(features, suspects=False), top)

    def stability(self, other: Any = None, *, by: Any = None, features: Any = None) -> Analysis:
        """Whether each feature shifted, faded or reversed, in `other` data or over `by`.

        >>> datasets.loans().split.report().stability(by="issued")["verdict"].head(2).to_dict()
        {'channel': 'reversed', 'amount': 'shifted'}
        """
        return stability(self._study, self._fit_columns(features), other, by)

    def importance(self, *, features: Any = None, seed: int = 0) -> Analysis:
        """What a boosted model loses when each feature is shuffled. It needs the `sklearn` extra.

        >>> datasets.loans(3000).split.report().importance().index[0]
        'credit_score'
        """
        require_whole("seed", seed)
        columns = self._fit_columns(features, suspects=False)
        signal = dict(zip(self._columns, self._scores["signal"].tolist(), strict=True))
        return importance(self._study, columns, [signal[column.name] for column in columns], seed)

    def _fit_columns(self, features: Any, suspects: bool = True) -> list[Column]:
        """All by rank, or those given, which may be suspects. The unfit are left out."""
        if features is not None:
            return [self._columns[name] for name in self._named(features)]
        left_out = set(self._with_verdict(*UNFIT, *([] if suspects else ["suspect"])))
        return [self._columns[name] for name in self if name not in left_out]

    def _with_verdict(self, *verdicts: str) -> list[Hashable]:
        return self._ranking.index[self._ranking["verdict"].isin(verdicts)].tolist()

    def _usable(self, names: list[Hashable], suspects: bool) -> list[Hashable]:
        """Leave out what no model should be given, and warn of the suspects among that."""
        held_back = set() if suspects else set(self._with_verdict("suspect"))
        if named := [name for name in names if name in held_back]:
            warn(
                f"Left out as a likely leak: {listing(named, 20)}. To keep it, pass suspects=True."
            )
        held_back.update(self._with_verdict(*UNFIT))
        return [name for name in names if name not in held_back]

    def rebin(
        self, feature: Hashable, bins: BinsOption = None, **options: Unpack[Binning]
    ) -> "Report":
        """A new report in which one feature has other bins: a number, edges or level groups.

        Options that are not given stay as they were, except that a new `method` makes new bins.

        >>> report = datasets.loans().split.report("default")
        >>> report.rebin("amount", [5000, 20000])["amount"].table.index.tolist()
        ['(-inf, 5000)', '[5000, 20000)', '[20000, inf)']
        """
        check_names(options, Binning.__annotations__)
        name = self[feature].name
        source = self._study.require_source("rebin")
        same_bins = bins is None and options and "method" not in options
        changes = {**options} if same_bins else {"bins": bins, **options}
        recipe = recipes(source, [name], changes, self._recipes[name])
        self._study.check_unchanged([self._columns[name]])
        (column,) = self._study.count(recipe)
        place = list(self._columns).index(name)
        scores = {key: values.copy() for key, values in self._scores.items()}
        for key, value in score([column], self._study.target).items():
            scores[key][place] = value.item()
        return Report(self._study, self._columns | {name: column}, self._recipes | recipe, scores)

    def within(self, feature: Hashable, label: str) -> "Report":
        """A new report on the rows in one bin, with the same classes and column readings.

        >>> datasets.buy_computer().split.report().within("age", "youth").table.index[0]
        'student'
        """
        binned = self[feature]._binned
        labels = {binned.bins.labels[slot]: slot for slot in binned.shown.tolist()}
        if self._columns[feature].flaw:
            raise ValueError(f"{quoted(feature)} is an identifier, so its bins mean nothing.")
        if (slot := labels.get(str(label))) is None:
            raise unknown(f"bin of {quoted(feature)} is", label, labels)
        if (binned.tally.cells[slot] > 0).sum() < 2:
            raise ValueError(
                f"{quoted(label)} holds one class at most, so nothing is left to rank."
            )
        self._study.require_source("within")
        self._study.check_unchanged(self._columns.values())
        study, readings = self._study.within(feature, binned, slot), self._study.readings
        return _counted(replace(study, readings=readings or self._columns), self._recipes)

    def transform(
        self,
        data: Any,
        to: encoding.Output = "woe",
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
        return encoding.transform(data, self._encodings("transform", to, features, suspects))

    def to_sql(
        self,
        table: str | tuple[str, ...],
        dialect: str = "duckdb",
        *,
        to: encoding.Output = "woe",
        features: Any = None,
        suspects: bool = False,
    ) -> str:
        """A SELECT that gives the same columns as `transform`. It needs the `sql` extra.

        >>> datasets.weather().split.report().to_sql("days", "sqlite").splitlines()[-2:]
        ['  END AS REAL) AS "weather"', 'FROM "days"']
        """
        require_extra("sqlglot", "sql", "to_sql")
        from pdsplit.render import sql

        return sql.select(table, dialect, self._encodings("to_sql", to, features, suspects))

    def _encodings(
        self, call: str, to: str, features: Any, suspects: bool
    ) -> list[encoding.Encoding]:
        require_choice("to", to, ("woe", "bin"))
        if to == "woe":
            self._study.target.require_binary(f'{call}(to="woe")')
        names = self._usable(self._named(features), suspects)
        encode = encoding.woe_encoding if to == "woe" else encoding.label_encoding
        return [encode(self._columns[name]) for name in names]

    def _named(self, features: Any) -> list[Hashable]:
        """All in the order of the source, or those given, less the unfit."""
        if features is None:
            return list(self._columns)
        names = [self[name].name for name in as_names(features, self._columns)]
        unfit = set(self._with_verdict(*UNFIT))
        if asked := [name for name in names if name in unfit]:
            warn(f"Left out as an identifier, a constant or unusable: {listing(asked, 20)}.")
        return [name for name in names if name not in unfit]

    def chart(self, measure: str = "signal", top: int = 30) -> "alt.LayerChart":
        """The first `top` features by a measure, as an Altair chart."""
        require_whole("top", top)
        ranked = ranked_by(self, measure)
        return drawing.as_altair(ranking_chart(self, measure, ranked.head(top)))

    def panel(self) -> "Panel":
        """The interactive panel, which a notebook also shows for the report itself."""
        from pdsplit.panel import Panel  # ipywidgets is slow to import

        return Panel(self)

    def _ipython_display_(self) -> None:
        pages.show(self, self.panel)

    def __repr__(self) -> str:
        return text.report_text(self)

    def to_html(self, path: files.FilePath) -> None:
        """Write one page that opens offline: the ranking, and each feature's chart and bins."""
        files.write(path, pages.document(self._shareable()).encode(errors="replace"))

    def to_excel(self, path: files.FilePath) -> None:
        """Write a workbook of the ranking and the bin tables. It needs the `excel` extra."""
        files.write(path, excel.workbook(self._shareable()))

    def to_json(self, path: files.FilePath) -> None:
        """Save the report's bins, counts and scores, for `pdsplit.load`."""
        report = self._shareable()
        files.write(path, saved.dump(report._study, report._columns, report._scores))

    def _shareable(self) -> "Report":
        """The report with counts only: no source, and no values of an identifier."""
        study = replace(self._study, source=None, readings={})
        columns = {name: column.without_keys() for name, column in self._columns.items()}
        recipes = {
            name: Recipe() if columns[name].flaw else self._recipes[name] for name in columns
        }
        return Report(study, columns, recipes, self._scores)

    def __copy__(self) -> "Report":
        return self  # it never changes; by way of __reduce__, a copy would lose the source

    def __deepcopy__(self, _: object) -> "Report":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        report = self._shareable()
        return Report, (report._study, report._columns, report._recipes, report._scores)


def load(path: files.FilePath) -> Report:
    """Open a report that `to_json` saved. It holds counts, and no rows."""
    study, columns, scores = saved.parse(Path(path).expanduser().read_bytes(), str(path))
    return Report(study, columns, dict.fromkeys(columns, Recipe()), scores)


def build_report(data: Any, target: Any, features: Any, options: Mapping[str, Any]) -> Report:
    """Read, count and score."""
    study = open_study(data, target, options)
    source = study.require_source("A report")
    return _counted(study, recipes(source, study.features(features), options, Recipe()))


def _counted(study: Study, chosen: dict[Hashable, Recipe]) -> Report:
    columns = study.count(chosen)
    scores = score(columns, study.target)
    return Report(study, dict(zip(chosen, columns, strict=True)), chosen, scores)
