"""A decision tree as the textbooks grow it: levels split many ways, numbers at a threshold."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats, ratio
from pdsplit._utils.messages import listing
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins
from pdsplit.binning.methods import METHODS
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import Recipe
from pdsplit.binning.split import first_best
from pdsplit.measures.chance import chance_gain
from pdsplit.measures.scores import CRITERIA, info_gain
from pdsplit.measures.sums import in_stacks_by_size
from pdsplit.results.result import Result
from pdsplit.sources.study import Study

SAMPLED_ROWS = 500_000  # of a source that is not in pandas, where each node would cost passes
_FEW_LEVELS = 10
_BRANCH_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Branch:
    """A node's data and how it is grown. `report.tree.Node` describes the fields."""

    counts: "pd.Series[Any]"
    criterion: str
    feature: Hashable = None
    score: float = 0.0
    children: Mapping[str, "Branch"] = dataclasses.field(default_factory=dict)
    conditions: dict[str, str] = dataclasses.field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def grown(cls, study: Study, criterion: str, depth: int) -> Self:
        """Split a study's columns again and again, each as it was read over all rows."""
        columns, rows, notes = study.columns, study.sample.rows, []
        judged = Result.of(study.sample, list(columns.values()))
        left_out = set(judged.with_verdict("identifier", "unusable"))
        splits = {name: study.recipes[name] for name in columns if name not in left_out}
        # One recipe for all that were alike, so that they are still counted together.
        at_thresholds = cache(partial(replace, method=METHODS["split"], criterion=criterion))
        for name in splits:
            if columns[name].require_bins().bins.ordered:
                splits[name] = at_thresholds(splits[name])
        if unfit := [name for name in columns if name not in splits]:
            notes.append(f"Left out as an identifier or unusable: {listing(unfit)}.")
        if not study.source.in_memory and rows > SAMPLED_ROWS:
            notes.append(
                f"Grown on a seeded sample of about {SAMPLED_ROWS:,} of the {rows:,} rows."
            )
        part = study.part() if study.source.in_memory else study.drawn(list(splits), SAMPLED_ROWS)
        root = cls._grow(part, splits, np.array(part.sample.class_sizes), criterion, depth)
        return dataclasses.replace(root, notes=tuple(notes))

    @classmethod
    def _grow(
        cls, study: Study, splits: dict[Hashable, Recipe], sizes: Floats, criterion: str, depth: int
    ) -> Self:
        design, target, source = study.sample.design, study.sample.target, study.in_memory
        amounts = sizes.astype(int) if design.weights is None else sizes
        counts = pd.Series(amounts, index_of(target.classes, target.name))
        if not _can_split(sizes, depth) or not splits:
            return cls(counts, criterion)
        tables = [_rare_levels_pooled(each.require_bins()) for each in study.count(splits).values()]
        merits = _merits(tables, criterion)
        if merits.max() <= 1e-12:
            return cls(counts, criterion)

        best = first_best(merits)
        name, binned = list(splits)[best], tables[best]
        codes, labels = binned.bins.assign(source.values([name])[name]), binned.bins.labels
        children, conditions = {}, {}
        branches = np.flatnonzero(binned.sums.sizes).tolist()
        for code in track(branches, len(branches), "Growing branches"):
            below, part = binned.sums.cells[code], study
            if _can_split(below, depth - 1):
                rows = np.flatnonzero(codes == code)
                part = study.part(source.subset(rows, [*splits, *design.columns]))
            children[labels[code]] = cls._grow(part, splits, below, criterion, depth - 1)
            conditions[labels[code]] = _condition(binned.bins, code)
        score = float(CRITERIA[criterion](binned.sums.counts))
        return cls(counts, criterion, name, score, children, conditions)


def _can_split(sizes: Floats, depth: int) -> bool:
    return bool(depth > 0 and np.count_nonzero(sizes) > 1)


def _rare_levels_pooled(binned: Binned) -> Binned:
    """Among many levels, a branch for each rare one would only memorise its rows."""
    if (levels := binned.bins.regular) <= _FEW_LEVELS:
        return binned
    return binned.pooled(binned.sums.sizes[:levels] < _BRANCH_ROWS)


def _merits(tables: Sequence[Binned], criterion: str) -> Floats:
    """The criterion. Many levels would win on chance alone, so theirs is net of chance."""
    merits = np.empty(len(tables))
    for places, sums in in_stacks_by_size([each.sums for each in tables]):
        counts = sums.counts
        own = CRITERIA[criterion](counts).copy()
        if (many := counts.bins > _FEW_LEVELS).any():
            own[many] *= 1 - ratio(chance_gain(counts[many]), info_gain(counts)[many])
        merits[places] = own
    return merits


def _condition(bins: Bins, code: int) -> str:
    if code == bins.missing:
        return "is missing"
    if not isinstance(bins, Ranges) or code >= bins.regular or not bins.ranged:
        return f"= {bins.labels[code]}"
    if not bins.edges:
        return "is filled in"
    return f"{'>=' if code else '<'} {bins.scale.label(bins.edges[0])}"
