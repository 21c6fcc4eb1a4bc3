"""The shape of an effect along ordered bins, where it holds beyond chance."""

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, ratio
from pdsplit.measures.counts import Counts
from pdsplit.measures.significance import order_scores

TRENDS = ("up", "down", "peak", "valley")
_SURE = 2.0  # standard errors
_MINOR = 1 / 4  # of the main movement: a smaller one the other way does not change the shape


def trend(rows: Counts, ordered_bins: Codes) -> Floats:
    """Each table's place in `TRENDS`, or NaN. The classes must have an order."""
    ordered = np.arange(rows.cells.shape[1]) < ordered_bins[:, None]
    sizes = rows.by_bin * ordered
    means = (rows.rates * order_scores(rows.class_shares)[0][:, None]).sum(axis=-1)
    straight, curved = order_scores(rows.bin_shares, ordered)
    line, _ = _line(sizes, straight, means)
    bend = (sizes * curved * means).sum(axis=1) / np.sqrt(rows.total)

    # A turn takes a real slope on each side of the fitted curve's extreme (Simonsohn's two lines).
    fitted = (line[:, None] * straight + bend[:, None] * curved) * -np.sign(bend)[:, None]
    turn = np.where(sizes > 0, fitted, -np.inf).argmax(axis=1)[:, None]
    place = np.arange(sizes.shape[1])
    (left, rise), (right, fall) = (
        _line(sizes * side, straight, means) for side in (place <= turn, place >= turn)
    )
    turns = (left * right < 0) & (np.minimum(abs(left), abs(right)) > _SURE)
    turns &= np.minimum(abs(rise), abs(fall)) > _MINOR * np.maximum(abs(rise), abs(fall))
    centred = means - ratio((sizes * means).sum(axis=1), sizes.sum(axis=1))[:, None]
    turns &= 2 * (line**2 + bend**2) > (sizes * centred**2).sum(axis=1) - ordered_bins

    along = means * np.sign(line)[:, None]
    against, with_it = _proven_fall(sizes, along), _proven_fall(sizes, -along)
    steady = (abs(line) > _SURE) & (against <= _MINOR * with_it)
    return np.select([turns, steady], [2.0 + (left < 0), line < 0], np.nan)


def _line(sizes: Floats, places: Floats, means: Floats) -> tuple[Floats, Floats]:
    """A weighted straight line's z-score, and how far it rises."""
    centre = ratio((sizes * places).sum(axis=1), sizes.sum(axis=1))
    places = (places - centre[:, None]).round(9) * (sizes > 0)  # one bin has no slope
    products, squares = (sizes * places * means).sum(axis=1), (sizes * places**2).sum(axis=1)
    return ratio(products, np.sqrt(squares)), ratio(products, squares) * np.ptp(places, axis=1)


def _proven_fall(sizes: Floats, means: Floats) -> Floats:
    """The most by which a bin lies below an earlier one, past the errors of both."""
    error = np.where(sizes > 0, ratio(_SURE, np.sqrt(sizes)), np.inf)
    fall: Floats = (np.maximum.accumulate(means - error, axis=1) - means - error).max(axis=1)
    return fall.clip(min=0)
