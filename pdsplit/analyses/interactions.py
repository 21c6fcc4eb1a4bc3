"""Which pairs of features matter only together."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from pdsplit.analyses.table import Analysis
from pdsplit.arrays import Codes, Floats
from pdsplit.measures.chance import q_value
from pdsplit.measures.synergy import synergy
from pdsplit.progress import track
from pdsplit.render.charts.interactions import Pair, pair_chart
from pdsplit.study import Study
from pdsplit.tally.axes import coarse_axis
from pdsplit.tally.column import Column
from pdsplit.tally.pairs import count_pairs

MOST_FEATURES = 200  # 19,900 pairs
_GRID_CELLS = 30_000_000
_STACK_CELLS = 1 << 16


def interactions(study: Study, columns: Sequence[Column], top: int | None) -> Analysis:
    """The pairs with most synergy. `columns` come best first, in case some must be left out."""
    source, notes = study.require_source("interactions"), []
    axes = [coarse_axis(column) for column in columns[:MOST_FEATURES]]
    classes = len(study.target.classes)
    grid_cells = np.cumsum([axis.size for axis in axes]) ** 2 * classes
    axes = axes[: grid_cells.searchsorted(_GRID_CELLS)]
    if left_out := len(columns) - len(axes):
        tried = len(axes) * (len(axes) - 1) // 2
        notes.append(
            f"Only the {tried:,} pairs among the first {len(axes)} features were tried, and "
            f"{left_out:,} features left out. Choose others with features=."
        )
    study.check_unchanged(columns[: len(axes)])

    sizes = np.array([axis.size for axis in axes], int)
    first, second = np.triu_indices(len(axes), 1)
    found = np.zeros((3, len(first)))
    grid = np.zeros((1, classes, 0, 0))
    if len(first):
        job = partial(count_pairs, study.design, axes, [], True)
        grid = source.total(job, [*(axis.name for axis in axes), *study.design.columns])
    stacks = list(_alike(sizes[first], sizes[second], classes))
    for pairs in track(stacks, len(stacks), "Fitting pairs"):
        found[:, pairs] = synergy(*_tables(grid, sizes, first[pairs], second[pairs]))

    gain, strength, p_value = found
    best = np.lexsort((-gain.round(12), -strength.round(12)))[:top]
    names = pd.Series([axis.name for axis in axes], dtype=object).to_numpy()
    a, b = first[best], second[best]
    table = pd.DataFrame({"a": names[a], "b": names[b], "synergy": strength[best]})
    table = table.assign(gain=gain[best], p_value=p_value[best], q_value=q_value(p_value)[best])
    shown = [
        Pair(axes[down[0]], axes[across[0]], _tables(grid, sizes, down, across)[0, 0])
        for down, across in zip(a[:, None], b[:, None], strict=True)
    ]
    return Analysis.of(table, partial(pair_chart, study.target, shown), notes)


def _alike(down: Codes, across: Codes, classes: int) -> Iterator[Codes]:
    """The pairs, in stacks of one shape."""
    for height, width in product(np.unique(down), np.unique(across)):
        pairs = np.flatnonzero((down == height) & (across == width))
        step = max(_STACK_CELLS // (height * width * classes), 1)
        yield from (pairs[start : start + step] for start in range(0, len(pairs), step))


def _tables(grid: Floats, sizes: Codes, first: Codes, second: Codes) -> Floats:
    """Some pairs of one shape from the grid, as [layer, pair, a, b, class]."""
    starts = sizes.cumsum() - sizes
    down = starts[first, None, None] + np.arange(sizes[first[0]])[:, None]
    across = starts[second, None, None] + np.arange(sizes[second[0]])
    return np.moveaxis(grid[:, :, down, across], 1, -1)
