"""A decision tree as the textbooks grow it: levels split many ways, numbers at a threshold."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.arrays import Floats
from pdsplit.binning.split import CRITERIA, first_best
from pdsplit.measures.chance import chance_gain
from pdsplit.measures.scores import info_gain
from pdsplit.messages import listing, require_whole
from pdsplit.options import recipes
from pdsplit.reading.cells import index_of
from pdsplit.render import pages, rules
from pdsplit.sources import FrameSource
from pdsplit.study import Study, open_study
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.recipe import Recipe

MOST_DEPTH = 50
SAMPLED_ROWS = 500_000  # of a source that is not in pandas, where each node would cost passes
_FEW_LEVELS = 10
_BRANCH_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A node of a tree. It prints as indented rules, and draws in a notebook.

    `feature` is None at a leaf. `counts` has the rows of each class, `children` a node for
    each bin's label, and `score` the split's value under `criterion`.
    """

    counts: "pd.Series[Any]"
    criterion: str
    feature: Hashable = None
    score: float = 0.0
    children: dict[str, "Node"] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return rules.tree_text(self)

    def _repr_html_(self) -> str:
        return pages.part("tree", self, rules.class_colours(self), file="tree.html")


def grow_tree(
    data: Any, target: Any, features: Any, depth: int, options: Mapping[str, Any]
) -> Node:
    """Read every column once, then split again and again on that reading."""
    require_whole("depth", depth, MOST_DEPTH)
    study = open_study(data, target, options)
    chosen = recipes(study.require_source("tree"), study.features(features), options, Recipe())
    counted = study.count(chosen)
    columns = {column.name: column for column in counted if not column.flaw}
    splits = {name: chosen[name] for name in columns}
    for name, column in columns.items():
        if isinstance(column.require_bins().bins, Intervals):
            splits[name] = replace(splits[name], method="split")
    study, notes = replace(study, readings=columns), []
    if unfit := [column.name for column in counted if column.flaw]:
        notes.append(f"Left out as an identifier or unusable: {listing(unfit)}.")
    if not isinstance(study.source, FrameSource):
        if study.rows > SAMPLED_ROWS:
            sample = f"about {SAMPLED_ROWS:,} of the {study.rows:,} rows"
            notes.append(f"Grown on a seeded sample of {sample}.")
        study = study.sampled(list(splits), SAMPLED_ROWS)
    root = _grow(study, splits, np.array(study.class_sizes), options["criterion"], depth)
    return replace(root, notes=tuple(notes))


def _grow(
    study: Study, splits: dict[Hashable, Recipe], sizes: Floats, criterion: str, depth: int
) -> Node:
    amounts = sizes.astype(int) if study.design.weights is None else sizes
    leaf = Node(pd.Series(amounts, index_of(study.target.classes, study.target.name)), criterion)
    if not _can_split(sizes, depth) or not splits:
        return leaf
    columns = [_rare_levels_pooled(column) for column in study.count(splits)]
    merits = np.array([_merit(column, criterion) for column in columns])
    if merits.max() <= 1e-12:
        return leaf

    column = columns[first_best(merits)]
    binned, source = column.require_bins(), study.source
    assert isinstance(source, FrameSource)
    slots = binned.bins.assign(source.values([column.name])[column.name])
    children, conditions, needed = {}, {}, [*splits, *study.design.columns]
    for slot in np.flatnonzero(binned.tally.rows).tolist():
        label, below, part = binned.bins.labels[slot], binned.tally.cells[slot], study
        if _can_split(below, depth - 1):
            part = replace(study, source=source.subset(np.flatnonzero(slots == slot), needed))
        children[label] = _grow(part, splits, below, criterion, depth - 1)
        conditions[label] = _condition(binned, slot)
    score = float(CRITERIA[criterion](binned.tally.counts))
    return replace(leaf, feature=column.name, score=score, children=children, conditions=conditions)


def _can_split(sizes: Floats, depth: int) -> bool:
    return bool(depth > 0 and np.count_nonzero(sizes) > 1)


def _rare_levels_pooled(column: Column) -> Column:
    """Among many levels, a branch for each rare one would only memorise its rows."""
    binned = column.require_bins()
    bins, rare = binned.bins, binned.tally.rows[: binned.bins.regular] < _BRANCH_ROWS
    if isinstance(bins, Intervals) or bins.regular <= _FEW_LEVELS or not rare.any():
        return column
    groups = [*([slot] for slot in np.flatnonzero(~rare).tolist()), np.flatnonzero(rare).tolist()]
    return replace(column, binned=binned.regrouped(groups, range(bins.regular, bins.missing)))


def _merit(column: Column, criterion: str) -> float:
    """The criterion. Many levels would win on chance alone, so theirs is net of chance."""
    counts = column.require_bins().tally.counts
    merit = float(CRITERIA[criterion](counts))
    if counts.bins > _FEW_LEVELS and (gain := float(info_gain(counts))):
        merit *= 1 - float(chance_gain(counts)) / gain
    return merit


def _condition(binned: Binned, slot: int) -> str:
    bins = binned.bins
    if slot == bins.missing:
        return "is missing"
    if not isinstance(bins, Intervals) or slot >= bins.regular or slot in bins.lone:
        return f"= {bins.labels[slot]}"
    if not bins.edges:
        return "is filled in"
    return f"{'>=' if slot else '<'} {bins.scale.label(bins.edges[0])}"
