"""Signs that a feature is too good to be true."""

import numpy as np

from pdsplit._utils.arrays import Floats, ratio
from pdsplit.binning.bins import Bins
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import entropy, info_gain
from pdsplit.measures.sums import Sums
from pdsplit.reading.spelling import NUMBER_BLANKS

_PURITY = 0.99
_PURE_ROWS = 30
_RARER = 0.55  # in a nearly balanced target, either class counts as the rarer


def main_classes(counts: Counts) -> list[int]:
    """The two classes that hold nearly all rows of a stack's tables, if two do."""
    shares = counts.class_shares[0].tolist()
    two = sorted(sorted(range(len(shares)), key=shares.__getitem__)[-2:])
    smaller, rest = min(shares[which] for which in two), 1 - sum(shares[which] for which in two)
    return two if rest <= min(0.1, smaller) else []


def explained(counts: Counts, by_chance: Floats, amounts: bool) -> Floats:
    """The share of the target's entropy, beyond chance on both counts, that each table explains.

    Bins that are ranges of a target of `amounts`, cut at other edges, give a staircase and count as
    all. So would two or three honest groups that lie far apart, which is why it takes four.
    """
    room = entropy(counts.class_shares) - by_chance
    share = np.where(room > 1e-9, ratio(info_gain(counts) - by_chance, room), 0)
    if not amounts:
        return share
    steps = counts.bins + counts.cells.shape[-1] - 1
    staircase = ((counts.cells > 0).sum(axis=(-2, -1)) <= steps) & (counts.bins >= 4)
    enough_rows = counts.effective.total >= _PURE_ROWS * steps
    return np.where(staircase & (share > 0.25) & enough_rows, 1.0, share)


def in_runs(counts: Counts) -> bool:
    """Whether most of the rows of the two largest classes lie in bins of their own."""
    alone = (counts.within_class * (counts.rates > 1 - 1e-9)).sum(axis=0)
    return bool(alone[counts.by_class.argsort()[-2:]].min() >= 0.5)


def pure_share(bins: Bins, sums: Sums) -> float:
    """The share of one class that a column singles out, if that is suspect; else 0."""
    blank = np.arange(bins.missing + 1) == bins.missing
    in_levels = 0.0
    if not bins.ordered:
        blank[:-1] = [name.casefold() in NUMBER_BLANKS for name in bins.labels[:-1]]
        in_levels = _in_pure_levels(sums.counts)
    # The commonest single value, such as 0, may stand for "nothing" too.
    single_values = (code for code in range(bins.missing) if not bins.is_range(code))
    blank_or_usual = blank.copy()
    blank_or_usual[max(single_values, key=sums.sizes.item, default=bins.missing)] = True
    when_filled, when_unusual = (
        _when_filled(sums.merged(empty.astype(int), 2).counts) for empty in (blank, blank_or_usual)
    )
    return max(in_levels, when_filled, when_unusual)


def _in_pure_levels(counts: Counts) -> float:
    """The share of the rarer class that lies in levels of its own, if suspect; else 0."""
    rows = counts.effective
    # A level of a few rows is pure by chance: count only those that no shuffle would give.
    unlikely = rows.cells * np.log(rows.class_shares) < np.log(0.01 / rows.bins)
    pure = (counts.rates >= _PURITY) & unlikely & (counts.class_shares <= _RARER)
    share = (counts.within_class * pure).sum(axis=0)
    suspect = (share >= 0.5) & ((rows.cells * pure).sum(axis=0) >= _PURE_ROWS - 1e-6)
    return float((share * suspect).max())


def _when_filled(counts: Counts) -> float:
    """The same for a table of (filled in, not), where the commoner class counts too."""
    absent = counts.effective.by_bin[0] * counts.effective.class_shares
    alone = (counts.cells[0, ::-1] == 0) & (absent[::-1] >= _PURE_ROWS)
    share = float(ratio(counts.cells[0] * alone, counts.by_class).max())
    return max(_in_pure_levels(counts), share if share >= 0.5 else 0.0)
