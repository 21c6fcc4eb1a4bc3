"""A study is a source with its target and weights: everything needed to count any column."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, starmap
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes
from pdsplit._utils.messages import listing, quoted
from pdsplit._utils.names import as_names
from pdsplit.binning.binned import Binned
from pdsplit.binning.merging import with_enough_events
from pdsplit.binning.recipe import Recipe
from pdsplit.counting.allowance import allowances
from pdsplit.counting.checks import check_tasks
from pdsplit.counting.column import Column
from pdsplit.counting.design import Batch
from pdsplit.counting.fixed import fixed_task, in_fixed_bins, recipe_to_judge
from pdsplit.counting.passes import Task
from pdsplit.counting.plans import feature_tasks, known_tasks
from pdsplit.counting.rows import Rows
from pdsplit.counting.sample import Sample
from pdsplit.reading.identity import group_codes
from pdsplit.sources.base import Source
from pdsplit.sources.frame import FrameSource

CHANGED = "The data has changed since this report was made, so run the report again."


class Study(Struct, frozen=True):
    """The rows being measured, and the `columns` counted so far, with their `recipes`.

    Over part of the rows, `known` has each column as it was read over all of them.
    """

    source: Source
    sample: Sample
    recipes: Mapping[Hashable, Recipe] = {}
    columns: Mapping[Hashable, Column] = {}
    known: Mapping[Hashable, Column] = {}

    @property
    def in_memory(self) -> FrameSource:
        """The source, where that is known to be in memory."""
        assert isinstance(self.source, FrameSource)
        return self.source

    def features(self, given: Any = None) -> list[Hashable]:
        """The columns to score: those given, or all, but never the target or the weights."""
        source = self.source
        names = list(source.dtypes) if given is None else as_names(given, source.dtypes)
        for name in names:
            if name not in source.dtypes:
                raise source.no_column(name)
        reserved = set(self.sample.design.reserved)
        if not (features := [name for name in names if name not in reserved]):
            target = quoted(self.sample.target.name)
            raise ValueError(
                f"There is no feature to score against the target, {target}. "
                "Name another column, as the feature or as the target."
            )
        return features

    def count(self, recipes: Mapping[Hashable, Recipe]) -> dict[Hashable, Column]:
        """Bin and count each column by its recipe."""
        return self.count_beside(recipes, [])[0]

    def count_beside(
        self, recipes: Mapping[Hashable, Recipe], others: list[Task]
    ) -> tuple[dict[Hashable, Column], list[Any]]:
        """The same, and what other tasks find in the same passes."""
        source, known, design = self.source, self.known, self.sample.design
        if design.target and not (design.target.binary or design.target.bins.ranged):
            recipes = _without_trends(recipes)
        limits = {name: own.min_events for name, own in recipes.items() if own.min_events}
        if limits and design.target:
            design.target.require_binary("min_events")
        fixed = {name: own.fixed for name, own in recipes.items() if own.fixed}
        usual = {**recipes, **{name: recipe_to_judge(bins) for name, bins in fixed.items()}}
        if known:
            tasks = known_tasks(usual, source.dtypes, known, source.stack_width)
        else:
            tasks = feature_tasks(usual, source.dtypes, design.target, source.stack_width)
        beside = [*others, *starmap(fixed_task, fixed.items())]
        found = source.solve([*beside, *tasks], design)
        columns: dict[Hashable, Any] = dict.fromkeys(recipes)
        for column in chain(*found[len(beside) :]):
            columns[column.name] = column.as_read(known[column.name]) if known else column
        for (name, bins), sums in zip(fixed.items(), found[len(others) :], strict=False):
            columns[name] = in_fixed_bins(columns[name], bins, sums)
        for name, least in limits.items():
            if (column := columns[name]).fitted and not recipes[name].by_hand:
                columns[name] = column.rebinned(with_enough_events(column.binned, least))
        if not source.in_memory and design.target:
            self._check_same_rows(columns.values())
        return columns, found[: len(others)]

    def counted(self, recipes: Mapping[Hashable, Recipe]) -> "Study":
        """The study with these columns counted too, or counted anew."""
        return self.with_columns(recipes, self.count(recipes))

    def with_columns(
        self, recipes: Mapping[Hashable, Recipe], columns: dict[Hashable, Column]
    ) -> "Study":
        """The study with some newly counted columns, each with its allowance for dependent rows."""
        for name in self.columns.keys() & columns:
            columns[name] = replace(columns[name], key=self.columns[name].key)
        if self.sample.dependence:
            usable = {name: each.tested.bins for name, each in columns.items() if each.usable}
            found = allowances(self.source.total, self.sample, usable) if usable else {}
            columns |= {name: replace(columns[name], allowance=own) for name, own in found.items()}
        return self._with(recipes, columns)

    def _with(
        self, recipes: Mapping[Hashable, Recipe], columns: Mapping[Hashable, Column]
    ) -> "Study":
        recipes, columns = {**self.recipes, **recipes}, {**self.columns, **columns}
        return replace(self, recipes=recipes, columns=columns)

    def edited(self, name: Hashable, binned: Binned) -> "Study":
        """The study with one column in these bins, which it then keeps on any part of the rows."""
        recipe = replace(self.recipes[name], bins=None, edges=None, groups=None, fixed=binned.bins)
        return self._with({name: recipe}, {name: self.columns[name].rebinned(binned)})

    def _check_same_rows(self, columns: Iterable[Column]) -> None:
        """A query that samples gives as many rows each time, but other ones."""
        totals = (each.binned.sums.cells.sum(axis=0) for each in columns if each.binned)
        if not all(np.allclose(sizes, self.sample.class_sizes, 1e-9, 0) for sizes in totals):
            raise ValueError(
                "The source gave other rows on another pass. It has changed, or is a random "
                "sample. Save it first."
            )

    def part(self, source: Source | None = None, sample: Sample | None = None) -> "Study":
        """A study of some of these rows, in which the columns are read as they were here."""
        return Study(source or self.source, sample or self.sample, known=self.known or self.columns)

    def within(self, name: Hashable, binned: Binned, code: int) -> "Study":
        """The `part` that lies in one bin."""
        return self.part(sample=self.sample.within(name, binned, code))

    def drawn(self, features: Sequence[Hashable], rows: int, seed: int = 0) -> "Study":
        """A `part` of about so many rows at most, in memory, with `counts` spelled out."""
        design, share = self.sample.design, rows / self.sample.rows
        units = self.sample.dependence.columns if self.sample.dependence else []
        names = [*design.columns, *units, *features]
        source = FrameSource(self.source.draw(names, design, share, seed))
        design = replace(design, counts=None)
        drawn = design.rows(source.values(design.columns))
        sizes = np.bincount(drawn.classes, drawn.mass, drawn.class_count).astype(float).tolist()
        sample = replace(self.sample, design=design, rows=len(drawn.classes), class_sizes=sizes)
        return self.part(source, sample)

    def sampled(self, features: Sequence[Hashable], most: int) -> tuple[Batch, Rows]:
        """The measured rows of some columns in memory: all, or else about the `most` of them."""
        whole = isinstance(self.source, FrameSource) and self.sample.rows <= most
        study = self if whole else self.drawn(features, most)
        design = study.sample.design
        batch = study.in_memory.values([*design.columns, *features])
        rows = design.rows(batch)
        return {name: rows.select(batch[name]) for name in features}, rows

    def units(self) -> Codes | None:
        """For a source in memory: each row's unit, of the largest kind, for folds to keep whole."""
        dependence = self.sample.dependence
        if not (dependence and dependence.units and isinstance(self.source, FrameSource)):
            return None
        if dependence.side_by_side and not dependence.subjects:
            return None  # a model will meet the same few stores again
        identified = dependence.identify(self.source.values(dependence.columns))
        return group_codes(identified[0 if dependence.crossed else len(dependence.units) - 1])

    def check_unchanged(self, names: Iterable[Hashable]) -> None:
        """Count some columns again, and refuse to go on if the source no longer agrees."""
        columns = {name: self.columns[name] for name in names if self.columns[name].usable}
        tasks = list(check_tasks(columns, self.source.stack_width))
        try:
            changed = list(chain(*self.source.solve(tasks, self.sample.design)))
        except (ValueError, IndexError) as error:
            raise ValueError(f"{CHANGED} {error}") from error
        if changed:
            raise ValueError(f"{CHANGED} The counts of {listing(changed)} differ.")


def _without_trends(recipes: Mapping[Hashable, Recipe]) -> Mapping[Hashable, Recipe]:
    """A target's few numbers may only be codes for classes, so no trend is imposed unasked."""
    changed = {id(own): own for own in recipes.values() if own.monotone == "auto" and own.fitted}
    changed = {key: replace(own, monotone=None) for key, own in changed.items()}
    return (
        {name: changed.get(id(own), own) for name, own in recipes.items()} if changed else recipes
    )
