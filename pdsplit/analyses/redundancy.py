"""Which features repeat each other."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Floats
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.analyses.axes import Axis, axes_of
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.pairs import count_pairs, count_sparse_pairs
from pdsplit.measures.redundancy import redundancy as pair_redundancy
from pdsplit.measures.redundancy import sparse_redundancy
from pdsplit.measures.scores import split_info
from pdsplit.results.result import FeatureResult
from pdsplit.sources.study import Study

MOST_FEATURES = 2500
_RANGES, _LEVELS = 30, 1000
_DENSE = 64  # levels; the table of two features that have more is mostly empty
_PASS_CELLS = 1 << 23  # of the grid counted in one pass
_STEP_CELLS = 1 << 17  # of it scored at once, in cache


def redundancy(study: Study, features: Sequence[FeatureResult]) -> Findings:
    """A square table that reads like absolute correlations. The details are each one's entropy."""
    if len(features) > MOST_FEATURES:
        raise ValueError(
            f"redundancy takes at most {MOST_FEATURES:,} features, not {len(features):,}. "
            "Choose some, as in features=report.select()."
        )
    study.check_unchanged(feature.name for feature in features)
    axes = axes_of(features, _RANGES, _LEVELS)
    names = index_of(axis.name for axis in axes)
    order = np.argsort([axis.size > _DENSE for axis in axes], kind="stable")
    strength = np.zeros((len(axes), len(axes)))
    if features:
        _fill_upper_half(strength, study, [axes[at] for at in order], _rows_per_weight(features[0]))
    strength, back = np.triu(strength, 1), order.argsort()
    strength = (strength + strength.T + np.eye(len(names)))[np.ix_(back, back)]
    bits = {each.name: float(split_info(each.tested.sums.counts)) for each in features}
    return Findings(pd.DataFrame(strength, names, names), bits)


def _fill_upper_half(
    strength: Floats, study: Study, axes: list[Axis], rows_per_weight: float
) -> None:
    """Each feature against the later ones. Those of few levels come first, many to a pass."""
    design, sizes = study.sample.design, np.array([axis.size for axis in axes])
    dense, starts = int(np.count_nonzero(sizes <= _DENSE)), np.append(0, sizes.cumsum())
    gaps = np.concatenate([axis.gaps for axis in axes])
    passes = _strips(sizes, 0, dense, _PASS_CELLS)
    for first, stop in track(passes, len(passes), "Comparing features"):
        job = partial(count_pairs, design, axes[first:stop], axes[stop:], False)
        read = [*(axis.name for axis in axes[first:]), *design.columns]
        cells = study.source.total(job, read)[0, 0] * rows_per_weight
        for top, bottom in _strips(sizes, first, stop, _STEP_CELLS):
            begin, end = starts[[top, bottom]] - starts[first]
            strip, down, across = cells[begin:end, begin:], sizes[top:bottom], sizes[top:]
            own_gaps = gaps[starts[top] : starts[bottom]], gaps[starts[top] :]
            strength[top:bottom, top:] = pair_redundancy(strip, down, across, own_gaps)
    for place in track(range(dense, len(axes) - 1), len(axes) - dense - 1, "Comparing levels"):
        strength[place, place + 1 :] = _of_many_levels(study, axes[place:], rows_per_weight)


def _of_many_levels(study: Study, axes: Sequence[Axis], rows_per_weight: float) -> list[float]:
    """The first feature's redundancy with each of the others."""
    (one, *others), design = axes, study.sample.design
    job = partial(count_sparse_pairs, design, one, others)
    tables = study.source.total(job, [*(axis.name for axis in axes), *design.columns])
    return [
        sparse_redundancy((table * rows_per_weight).tocoo(), (one.gaps, axis.gaps))
        for table, axis in zip(tables, others, strict=True)
    ]


def _strips(sizes: Any, first: int, stop: int, cells: int) -> list[tuple[int, int]]:
    """Runs of features whose tables with all the later features have about so many cells."""
    strips = []
    while first < stop:
        fitting = np.searchsorted(sizes[first:stop].cumsum() * sizes[first:].sum(), cells)
        strips.append((first, first + max(int(fitting), 1)))
        first = strips[-1][1]
    return strips


def _rows_per_weight(feature: FeatureResult) -> float:
    """Effective rows (Kish) for each unit of weight."""
    counts = feature.require_bins().sums.counts
    return 1.0 if counts.squares is None else float(counts.total / counts.squares.sum())
