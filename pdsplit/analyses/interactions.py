"""Which pairs of features matter only together."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, slices
from pdsplit._utils.progress import track
from pdsplit.analyses.axes import Axis, coarse_axes
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.pairs import count_pairs
from pdsplit.counting.design import Target
from pdsplit.measures.chance import q_value
from pdsplit.measures.counts import Counts
from pdsplit.measures.synergy import synergy
from pdsplit.results.result import FeatureResult
from pdsplit.sources.study import Study

MOST_FEATURES = 200  # 19,900 pairs
_GRID_CELLS = 30_000_000
_STACK_CELLS = 1 << 16


class Pair(NamedTuple):
    """Two features' groups, and their table [down, across, class]."""

    down: Axis
    across: Axis
    cells: Floats
    target: Target


def interactions(study: Study, features: Sequence[FeatureResult], top: int | None) -> Findings:
    """The pairs with most synergy. `features` come best first, in case some must be left out."""
    source, design, target, notes = study.source, study.sample.design, study.sample.target, []
    axes = coarse_axes(features[:MOST_FEATURES])
    classes = len(target.classes)
    grid_cells = np.cumsum([axis.size for axis in axes]) ** 2 * classes
    axes = axes[: grid_cells.searchsorted(_GRID_CELLS)]
    if left_out := len(features) - len(axes):
        tried = len(axes) * (len(axes) - 1) // 2
        notes.append(
            f"Only the {tried:,} pairs among the first {len(axes)} features were tried, and "
            f"{left_out:,} features left out. Choose others with features=."
        )
    study.check_unchanged(axis.name for axis in axes)

    sizes = np.array([axis.size for axis in axes], int)
    first, second = np.triu_indices(len(axes), 1)
    found = np.zeros((3, len(first)))
    grid = np.zeros((1, classes, 0, 0))
    if len(first):
        job = partial(count_pairs, design, axes, [], True)
        grid = source.total(job, [*(axis.name for axis in axes), *design.columns])
    coarse = np.array([axis.coarse for axis in axes])
    effects = np.array([feature.design_effect for feature in features])
    stacks = list(_alike(sizes[first], sizes[second], classes))
    for pairs in track(stacks, len(stacks), "Fitting pairs"):
        a, b = first[pairs], second[pairs]
        cells, *squares = _tables(grid, sizes, a, b)
        # What either feature does freely within units, their combination does too.
        effect = np.minimum(effects[a], effects[b])[:, None]
        counts = Counts(cells, *squares).discounted(effect)
        found[:, pairs] = synergy(cells, counts.squares, coarse[a] | coarse[b])

    gain, strength, p_value = found
    best = np.lexsort((-gain.round(12), -strength.round(12)))[:top]
    names = pd.Series([axis.name for axis in axes], dtype=object).to_numpy()
    a, b = first[best], second[best]
    table = pd.DataFrame({"a": names[a], "b": names[b], "synergy": strength[best]})
    table = table.assign(gain=gain[best], p_value=p_value[best], q_value=q_value(p_value)[best])
    shown = [
        Pair(axes[down[0]], axes[across[0]], _tables(grid, sizes, down, across)[0, 0], target)
        for down, across in zip(a[:, None], b[:, None], strict=True)
    ]
    return Findings(table, dict(enumerate(shown)), notes)


def _alike(down: Codes, across: Codes, classes: int) -> Iterator[Codes]:
    """The pairs, in stacks of one shape."""
    for height, width in product(np.unique(down), np.unique(across)):
        pairs = np.flatnonzero((down == height) & (across == width))
        step = max(_STACK_CELLS // (height * width * classes), 1)
        yield from (pairs[part] for part in slices(len(pairs), step))


def _tables(grid: Floats, sizes: Codes, first: Codes, second: Codes) -> Floats:
    """Some pairs of one shape from the grid, as [layer, pair, a, b, class]."""
    starts = sizes.cumsum() - sizes
    down = starts[first, None, None] + np.arange(sizes[first[0]])[:, None]
    across = starts[second, None, None] + np.arange(sizes[second[0]])
    return np.moveaxis(grid[:, :, down, across], 1, -1)
