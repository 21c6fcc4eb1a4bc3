"""Signs that a feature is too good to be true."""

import numpy as np

from pdsplit.arrays import Floats, Mask, ratio
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import entropy, info_gain

LEAK_SIGNAL = 0.9
COPY = 0.95  # symmetric uncertainty; with few rows per class, chance hides a copy from signal
_PURITY = 0.99
_PURE_ROWS = 30
_THRESHOLD_ROWS = 10  # outside the largest class; fewer are often separable by luck
_RARER = 0.55  # in a nearly balanced target, either class counts as the rarer


def separating_edge(cells: Floats) -> int | None:
    """The edge between ordered bins that nearly separates two classes, if there is one."""
    # Plain Python, because this runs once per feature on a handful of bins.
    others, events = cells.T.tolist()
    all_others, all_events = sum(others), sum(events)
    gap = widest = edge = 0
    for place, (other, event) in enumerate(zip(others, events, strict=True)):
        gap += other * all_events - event * all_others
        if abs(gap) > widest:
            widest, edge = abs(gap), place
    enough = min(0.7, 0.9 - 1 / len(others)) * all_others * all_events
    return edge if widest and widest >= enough else None


def nearly_separated(cells: Floats) -> bool:
    """Whether ordered bins tell several classes apart about as well as so few bins can."""
    counts = Counts(cells)
    most = min(entropy(counts.class_shares), entropy(counts.bin_shares))
    return bool(info_gain(counts) > 0.5 * most)


def threshold_leak(cells: Floats, rows: Floats) -> float:
    """The share of entropy that a range per class explains, if that is suspect; else 0."""
    sizes = rows.sum(axis=0)
    if np.sort(sizes)[:-1].sum() < max(_THRESHOLD_ROWS, 3 * len(sizes)):
        return 0.0
    counts = Counts(cells)
    explained = float(info_gain(counts) / entropy(counts.class_shares))
    return explained if explained >= LEAK_SIGNAL else 0.0


def main_classes(counts: Counts) -> list[int]:
    """The two classes that hold nearly all rows of a stack's tables, if two do."""
    shares = counts.class_shares[0].tolist()
    two = sorted(sorted(range(len(shares)), key=shares.__getitem__)[-2:])
    smaller, rest = min(shares[which] for which in two), 1 - sum(shares[which] for which in two)
    return two if rest <= min(0.1, smaller) else []


def ranges_of_the_target(counts: Counts, signal: Floats) -> Mask:
    """Whether the bins are a numeric target cut at other edges, which gives a staircase.

    So do two or three honest groups that lie far apart, which is why it takes four.
    """
    steps = counts.bins + counts.cells.shape[-1] - 1
    staircase = ((counts.cells > 0).sum(axis=(-2, -1)) <= steps) & (counts.bins >= 4)
    proven: Mask = staircase & (signal > 0.25) & (counts.effective.total >= _PURE_ROWS * steps)
    return proven


def pure_leak(counts: Counts) -> float:
    """The share of the rarer class that lies in levels of its own, if suspect; else 0."""
    rows = counts.effective
    # A level of a few rows is pure by luck: count only those that no shuffle would give.
    unlikely = rows.cells * np.log(rows.class_shares) < np.log(0.01 / rows.bins)
    pure = (counts.rates >= _PURITY) & unlikely & (counts.class_shares <= _RARER)
    share = (counts.within_class * pure).sum(axis=0)
    suspect = (share >= 0.5) & ((rows.cells * pure).sum(axis=0) >= _PURE_ROWS - 1e-6)
    return float((share * suspect).max())


def filled_leak(counts: Counts) -> float:
    """Like `pure_leak`, for a table of (filled in, not), where the commoner class counts too."""
    absent = counts.effective.by_bin[0] * counts.effective.class_shares
    alone = (counts.cells[0, ::-1] == 0) & (absent[::-1] >= _PURE_ROWS)
    share = float(ratio(counts.cells[0] * alone, counts.by_class).max())
    return max(pure_leak(counts), share if share >= 0.5 else 0.0)
