"""A study is a source, a target and weights: everything needed to count any column."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pdsplit.messages import listing, plural, quoted
from pdsplit.options import as_names
from pdsplit.sources import FrameSource, Source, source_of
from pdsplit.tally import jobs
from pdsplit.tally.bins import Intervals
from pdsplit.tally.classes import choose_target
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.design import Design
from pdsplit.tally.ordered import MOST_TARGET_VALUES
from pdsplit.tally.plans import plan_again, plan_column
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.target import Target

CHANGED = "The data has changed since this report was made, so run the report again."


@dataclass(frozen=True)
class Study:
    """The rows being measured. `class_sizes` are weighted, and `rows` is not.

    `unlabelled` is the share of the source's rows that have no class, and so are not measured.
    `source` is None once a report has been pickled or saved. Over part of the rows, `readings`
    has each column as it was read over all of them.
    """

    source: Source | None
    design: Design
    rows: int
    class_sizes: list[float]
    notes: list[str]
    unlabelled: float = 0.0
    readings: Mapping[Hashable, Column] = field(default_factory=dict)

    @property
    def target(self) -> Target:
        """The classes."""
        assert self.design.target is not None
        return self.design.target

    def require_source(self, call: str) -> Source:
        """The source, for a call that needs rows."""
        if self.source is None:
            raise ValueError(
                f"{call} needs the rows, and this report holds only counts, because it was "
                "saved, pickled or fitted by an estimator. Run pdsplit.report on the data again."
            )
        return self.source

    def features(self, given: Any = None) -> list[Hashable]:
        """The columns to score: those given, or all, but never the target or the weights."""
        source = self.require_source("Scoring a feature")
        names = list(source.dtypes) if given is None else as_names(given, source.dtypes)
        for name in names:
            if name not in source.dtypes:
                raise source.no_column(name)
        reserved = set(self.design.reserved)
        if not (features := [name for name in names if name not in reserved]):
            raise ValueError(
                f"There is no feature to score against the target, {quoted(self.target.name)}. "
                "Name another column, as the feature or as the target."
            )
        return features

    def count(self, recipes: Mapping[Hashable, Recipe]) -> list[Column]:
        """Bin and count each column by its recipe."""
        source = self.require_source("Binning")

        def plan(name: Hashable, recipe: Recipe) -> jobs.Plan[Column]:
            if name in self.readings:
                return plan_again(self.readings[name], source.dtypes[name], recipe)
            return plan_column(name, source.dtypes[name], recipe)

        plans = {name: plan(name, recipe) for name, recipe in recipes.items()}
        columns = list(source.solve(plans, self.design).values())
        if not isinstance(source, FrameSource) and self.design.target:
            self._check_same_rows(columns)
        return columns

    def _check_same_rows(self, columns: list[Column]) -> None:
        """A query that samples gives as many rows each time, but other ones."""
        totals = (each.binned.tally.counts.by_class for each in columns if each.binned)
        if not all(np.allclose(sizes, self.class_sizes, 1e-9, 0) for sizes in totals):
            raise ValueError(
                "The source gave other rows on another pass. It has changed, or is a random "
                "sample. Save it first."
            )

    def within(self, name: Hashable, binned: Binned, slot: int) -> "Study":
        """The same study, of the rows in one bin."""
        return replace(
            self,
            design=replace(self.design, within=(*self.design.within, (name, binned.bins, slot))),
            rows=int(binned.tally.rows[slot]),
            class_sizes=binned.tally.cells[slot].tolist(),
            notes=[*self.notes, f"Only the rows where {name} is {binned.bins.labels[slot]} count."],
        )

    def sampled(self, features: Sequence[Hashable], rows: int, seed: int = 0) -> "Study":
        """The same study of about so many rows at most, in memory, with `counts` spelled out."""
        names = [*self.design.columns, *features]
        source = self.require_source("Sampling").sample(names, self.design, rows / self.rows, seed)
        design = replace(self.design, counts=None)
        drawn = design.rows(source.values(design.columns))
        sizes = drawn.tabulate(np.zeros(len(drawn.classes), int), 1).cells[0].tolist()
        rows = len(drawn.classes)
        return replace(self, source=source, design=design, rows=rows, class_sizes=sizes)

    def check_unchanged(self, columns: Iterable[Column]) -> None:
        """Count some columns again, and refuse to go on if the source no longer agrees."""
        source = self.require_source("Checking")
        fit = (each for each in columns if not each.flaw)
        plans = {each.name: jobs.recount(each.require_bins()) for each in fit}
        try:
            changed = [name for name, same in source.solve(plans, self.design).items() if not same]
        except (ValueError, IndexError) as error:
            raise ValueError(f"{CHANGED} {error}") from error
        if changed:
            raise ValueError(f"{CHANGED} The counts of {listing(changed)} differ.")


def open_source(data: Any, options: Mapping[str, Any]) -> tuple[Source, Design]:
    """The source, and a design that has its weights and as yet no target."""
    source = source_of(data)
    source.check_shape()
    weights, counts = (
        None if options.get(role) is None else source.column(options[role], role)
        for role in ("weights", "counts")
    )
    return source, Design(weights=weights, counts=counts)


def open_study(
    data: Any, target: Any, options: Mapping[str, Any], one_class: bool = False
) -> Study:
    """Read the target, and choose its classes and its event."""
    source, design = open_source(data, options)
    taken = set(design.columns)
    if target is not None:
        name = source.column(target, "target")
    elif names := [name for name in source.dtypes if name not in taken]:
        name = source.column(names[-1], "target")
    else:
        raise ValueError("The frame has no column for a target.")
    if name in taken:
        raise ValueError(f"{quoted(name)} cannot be both the target and the weights or counts.")
    plan = plan_column(name, source.dtypes[name], Recipe(), "target")
    column = source.solve({name: plan}, replace(design, lenient=True))[name]
    about_table = source.remarks(name, design)
    try:
        if target is None:
            _check_default(column, one_class)
        chosen, remarks = choose_target(column, source.dtypes[name], options.get("positive"))
    except ValueError as error:
        raise type(error)(" ".join([str(error), *about_table])) from None

    tally = column.require_bins().tally
    by_slot, class_of = tally.rows, np.array(chosen.class_of[:-1])
    sizes = np.bincount(class_of + 1, tally.cells[:, 0])[1:].tolist()
    _check_classes(chosen, sum(sizes), by_slot[-1], one_class)
    if target is None:
        remarks.insert(0, "is the target, because it is the last column")
    if by_slot[-1]:
        remarks.append(f"is missing in {plural(by_slot[-1], 'row')}, left out")
    notes = [f"{name} {remark}." for remark in (*column.notes, *remarks)] + about_table
    rows = int(by_slot @ (class_of >= 0))
    unlabelled = float(1 - rows / by_slot.sum())
    return Study(source, replace(design, target=chosen), rows, sizes, notes, unlabelled)


def _check_classes(target: Target, weight: float, blanks: float, one_class: bool) -> None:
    if len(target.classes) == 1 and not one_class:
        cure = "Use rows that hold at least two."
        if blanks:
            cure = f'If its {plural(blanks, "blank")} mean "no", fill them first, with fillna.'
        raise ValueError(
            f"The target {quoted(target.name)} has one class, {quoted(target.classes[0])}, so "
            f"there is nothing to predict. {cure}"
        )
    if not 1e-100 < weight < 1e100:
        raise ValueError(f"The weights sum to {weight:.0e}. Rescale them to be nearer 1.")


def _check_default(column: Column, one_class: bool) -> None:
    """The last column is taken for the target only if it looks like one."""
    name, binned, values = column.name, column.binned, 0
    if isinstance(name, str) and name.startswith("Unnamed: "):
        raise ValueError(
            "The last column has no name, so it was not taken for the target. Name the target. "
            "If the file has a title above its header, read it again with header= or skiprows=."
        )
    if binned and not (isinstance(binned.bins, Intervals) and binned.bins.ranged):
        values = int(np.count_nonzero(binned.tally.rows[:-1]))
    if not 2 - one_class <= values <= MOST_TARGET_VALUES:
        raise ValueError(
            f'Name the target, as in target="...". The last column, {quoted(name)}, is the '
            f"default only if it has 2 to {MOST_TARGET_VALUES} values."
        )
