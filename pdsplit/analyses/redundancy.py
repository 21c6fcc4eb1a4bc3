"""Which features repeat each other."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.analyses.table import Analysis
from pdsplit.measures.redundancy import redundancy as pair_redundancy
from pdsplit.progress import track
from pdsplit.reading.cells import index_of
from pdsplit.render.charts.redundancy import heat_map
from pdsplit.study import Study
from pdsplit.tally.axes import axis_of
from pdsplit.tally.column import Column
from pdsplit.tally.pairs import count_pairs

MOST_FEATURES = 2500
_RANGES, _LEVELS = 30, 1000
_PASS_CELLS = 1 << 23  # of the grid counted in one pass
_STEP_CELLS = 1 << 17  # of it scored at once, in cache


def redundancy(study: Study, columns: Sequence[Column]) -> Analysis:
    """A square table that reads like absolute correlations."""
    source = study.require_source("redundancy")
    if len(columns) > MOST_FEATURES:
        raise ValueError(
            f"redundancy takes at most {MOST_FEATURES:,} features, not {len(columns):,}. "
            "Choose some, as in features=report.select()."
        )
    study.check_unchanged(columns)
    axes = [axis_of(column, _RANGES, _LEVELS) for column in columns]
    sizes = np.array([axis.size for axis in axes], int)
    starts = np.append(0, sizes.cumsum())
    strength = np.zeros((len(axes), len(axes)))
    passes = _strips(sizes, 0, len(axes), _PASS_CELLS)
    for first, stop in track(passes, len(passes), "Comparing features"):
        job = partial(count_pairs, study.design, axes[first:stop], axes[stop:], False)
        read = [*(axis.name for axis in axes[first:]), *study.design.columns]
        cells = source.total(job, read)[0, 0] * _rows_per_weight(columns[0])
        for top, bottom in _strips(sizes, first, stop, _STEP_CELLS):
            begin, end = starts[[top, bottom]] - starts[first]
            strip = cells[begin:end, begin:]
            strength[top:bottom, top:] = pair_redundancy(strip, sizes[top:bottom], sizes[top:])
    strength = np.triu(strength, 1)
    names = index_of(column.name for column in columns)
    table = pd.DataFrame(strength + strength.T + np.eye(len(names)), names, names)
    return Analysis.of(table, heat_map)


def _strips(sizes: Any, first: int, stop: int, cells: int) -> list[tuple[int, int]]:
    """Runs of features whose tables with all the later features have about so many cells."""
    strips = []
    while first < stop:
        fitting = np.searchsorted(sizes[first:stop].cumsum() * sizes[first:].sum(), cells)
        strips.append((first, first + max(int(fitting), 1)))
        first = strips[-1][1]
    return strips


def _rows_per_weight(column: Column) -> float:
    """Effective rows (Kish) for each unit of weight."""
    counts = column.require_bins().tally.counts
    return 1.0 if counts.squares is None else float(counts.total / counts.squares.sum())


class Selection(list[Any]):
    """Selected names. `displaced` maps each feature skipped as redundant to the one it repeats."""

    def __init__(self, names: Iterable[Hashable] = ()) -> None:
        super().__init__(names)
        self.displaced: dict[Hashable, Hashable] = {}


def without_repeats(table: pd.DataFrame, most: float, top: int | None) -> Selection:
    """Walk down the ranking, and skip a feature that is too close to one already taken."""
    names, strength, taken = table.index.tolist(), table.to_numpy(), list[int]()
    chosen = Selection()
    for place, name in enumerate(names):
        if len(taken) == top:
            break
        if taken and strength[place, taken].max() > most:
            chosen.displaced[name] = chosen[int(strength[place, taken].argmax())]
        else:
            taken.append(place)
            chosen.append(name)
    return chosen
