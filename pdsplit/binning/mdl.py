"""Fayyad and Irani's method: split at the best threshold while that pays for its description."""

import math

import numpy as np

from pdsplit._utils.arrays import Floats
from pdsplit.binning.split import best_cut
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import entropy, info_gain


def mdl_cuts(counts: Counts) -> list[int]:
    """The cuts among ordered bins that pass the test."""
    cuts, pending = [], [(0, len(counts.cells))]
    while pending:
        start, stop = pending.pop()
        if stop - start < 2:
            continue
        cells = counts.cells[start:stop]
        rows = float(cells.sum())
        if counts.squares is not None:
            rows *= rows / counts.squares[start:stop].sum()
        cut = best_cut(cells, "info_gain")
        if _pays(np.add.reduceat(cells, [0, cut]), rows):
            cuts.append(start + cut)
            pending += [(start, start + cut), (start + cut, stop)]
    return sorted(cuts)


def _pays(halves: Floats, rows: float) -> bool:
    counts = Counts(halves)
    classes = int(np.count_nonzero(counts.by_class))
    in_halves = (halves > 0).sum(axis=1) @ entropy(counts.rates)
    tables = classes * entropy(counts.class_shares) - in_halves
    cost = math.log2(max(rows - 1, 1)) + math.log2(3**classes - 2) - tables
    return bool(info_gain(counts) > max(cost / rows, 0))
