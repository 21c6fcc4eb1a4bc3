"""What two features say about the target only together."""

from typing import NamedTuple

import numpy as np
from scipy.special import chndtr, kl_div

from pdsplit._utils.arrays import Codes, Floats, Mask, ratio
from pdsplit.measures.chance import chance_divergence
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, info_gain

# Merging bins bends additive effects a little, and enough rows would prove any bend. So a
# pair must beat chance plus this share of its own gain.
_BENDING = 0.03
_FITTING_ROUNDS = 200


class Synergy(NamedTuple):
    """For each pair: its gain in bits, the part that needs both, and that part's p-value."""

    gain: Floats
    synergy: Floats
    p_value: Floats


def synergy(cells: Floats, squares: Floats | None, coarse: Mask | bool = True) -> Synergy:
    """How far tables [pair, a, b, class] are from effects that add on the log-odds scale.

    A pair is `coarse` if a feature's values were merged to make its table.
    """
    pairs, down, across, classes = cells.shape
    flat = (pairs, down * across, classes)
    squares = None if squares is None else squares.reshape(flat)
    counts = Counts(cells.reshape(flat), squares).effective
    # Pairs go last in memory, where NumPy's loops are quick.
    seen = np.ascontiguousarray(np.moveaxis(counts.cells.reshape(cells.shape), 0, -1))
    fitted = additive_fit(seen)
    excess = kl_div(seen, fitted).sum(axis=(0, 1, 2))

    sizes = seen.sum(axis=2, keepdims=True)
    occupied = sizes[:, :, 0] > 0
    others = np.maximum((counts.by_class > 0).sum(axis=-1) - 1, 0)
    freedom = (occupied.sum(axis=(0, 1)) - _additive_rank(occupied)) * others
    of_all_cells = chance_divergence(fitted, 1 - ratio(fitted, sizes)).sum(axis=(0, 1, 2))
    # Cells of a few rows scatter more than chi-squared says.
    all_freedom = occupied.sum(axis=(0, 1)) * others
    scale = np.maximum(ratio(2 * of_all_cells * (others > 0), all_freedom), 1)
    gain = info_gain(counts)
    allowed = _BENDING * coarse * gain * LN2 * counts.total
    net = np.where(freedom > 0, excess - scale * freedom / 2 - allowed, 0).clip(0)
    p_value = np.ones(pairs)
    some = net > 0
    p_value[some] = 1 - chndtr(2 * excess[some] / scale[some], freedom[some], 2 * allowed[some])
    return Synergy(gain, ratio(net, counts.total * LN2), p_value.clip(0))


def additive_fit(seen: Floats) -> Floats:
    """Tables [feature's bin, ..., class, table] as they would be if effects added on the log-odds.

    They keep their rows in each combination of bins, and each feature's own table of classes.
    """
    features = range(seen.ndim - 2)
    summed = [(len(features),), *(tuple(set(features) - {kept}) for kept in features)]
    margins = [seen.sum(axis=axes, keepdims=True) for axes in summed]
    fitted, table, active = np.ones_like(seen), np.ones_like(seen), np.arange(seen.shape[-1])
    for _ in range(_FITTING_ROUNDS // 4):
        for _ in range(4):  # iterative proportional fitting
            for axes, margin in zip(summed, margins, strict=True):
                table *= ratio(margin, table.sum(axis=axes, keepdims=True))
        fitted[..., active] = table
        misfit = table.sum(axis=-2, keepdims=True) - margins[0]
        moving = ratio(misfit**2, margins[0]).reshape(-1, len(active)).sum(axis=0) > 1e-4
        if not moving.any():
            break
        active, table = active[moving], table.compress(moving, axis=-1)
        margins = [margin.compress(moving, axis=-1) for margin in margins]
    return fitted


def _additive_rank(occupied: Mask) -> Codes:
    """The main effects that the occupied cells [a, b, pair] can tell apart."""
    linked = np.moveaxis(occupied, -1, 0).astype(np.float32)
    # Two bins of `a` are in one group if a chain of occupied cells joins them.
    joined = linked @ linked.swapaxes(1, 2) > 0
    for _ in range(len(occupied).bit_length()):
        joined = joined.astype(np.float32) @ joined.astype(np.float32) > 0
    groups = ratio(joined.any(axis=2), joined.sum(axis=2)).sum(axis=1).round().astype(int)
    return occupied.any(axis=1).sum(axis=0) + occupied.any(axis=0).sum(axis=0) - groups
