"""Fayyad and Irani's method: split at the best threshold while that pays for its description."""

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, Mask, ratio, running_totals
from pdsplit.binning.split import halves_between, tree_cuts
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import entropy, info_gain


def mdl_cuts(counts: Counts) -> Mask:
    """For a stack of tables of ordered bins: the boundaries whose cuts pass the test."""
    below = running_totals(counts.cells)
    squares = None if counts.squares is None else running_totals(counts.squares.sum(axis=-1))

    def pays(column: Codes, start: Codes, cut: Codes, stop: Codes) -> Mask:
        halves = halves_between(below, column, start, cut, stop)
        rows = halves.total
        if squares is not None:
            rows = ratio(rows**2, squares[column, stop] - squares[column, start])
        return info_gain(halves) > np.maximum(ratio(_description_bits(halves, rows), rows), 0)

    return tree_cuts(counts.cells, 2 * below.shape[1], "info_gain", test=pays)


def _description_bits(halves: Counts, rows: Floats) -> Floats:
    classes = np.count_nonzero(halves.by_class, axis=-1)
    in_halves = (np.count_nonzero(halves.cells, axis=-1) * entropy(halves.rates)).sum(axis=-1)
    tables = classes * entropy(halves.class_shares) - in_halves
    ways = classes * np.log2(3) + np.log2(1 - 2 * 3.0**-classes)  # log2(3^k - 2), with no overflow
    return np.log2(np.maximum(rows - 1, 1)) + ways - tables
