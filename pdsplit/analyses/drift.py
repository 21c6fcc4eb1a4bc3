"""The tests behind `stability`, on one feature's sums [period, bin, class]."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from pdsplit._utils.arrays import Floats, ratio
from pdsplit.measures import chance, scores, significance
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import PSI_RULE
from pdsplit.measures.sums import Sums
from pdsplit.measures.synergy import synergy

_FIRST_ROWS = 200
_FADED = 0.5  # of the earlier signal


class Case(NamedTuple):
    """The strongest case for one verdict. It counts only if `big`."""

    p_value: float
    reason: str
    big: bool = True


NOTHING = Case(1.0, "", big=False)


def shift(sums: Sums, labels: list[str], design_effect: float) -> tuple[Floats, str, Case]:
    """Each period's PSI against the first: the IV of the bins about which period a row is in.

    A first period too small to measure against is joined by those after it. Its label comes second.
    """
    sizes = sums.map(lambda table: table.sum(axis=-1))
    rows = sums.sizes.sum(axis=1)
    enough = min(_FIRST_ROWS, rows.mean() / 4)
    first = min(int(rows.cumsum().searchsorted(enough)) + 1, len(labels) - 1)
    reference = labels[0] if first == 1 else f"{labels[0]} to {labels[first - 1]}"
    pairs = sizes.map(
        lambda table: np.dstack(np.broadcast_arrays(table[:first].sum(axis=0), table))
    )
    psi = scores.iv(pairs.counts) * (np.arange(len(labels)) >= first)
    cases = pairs[first:].counts.discounted(design_effect).effective
    # A small IV is the information gain times this, which turns chance's gain into chance's PSI.
    by_chance = chance.chance_gain(cases) * ratio(2 * scores.LN2, cases.class_shares.prod(axis=-1))
    big, p_values = psi[first:] - by_chance >= PSI_RULE, significance.p_value(cases)
    clearest = int(np.lexsort((-psi[first:], p_values, ~big))[0])
    moved = f"PSI is {psi[first + clearest]:.2f} in {labels[first + clearest]}, against {reference}"
    if (highest := int(psi.argmax())) != first + clearest:
        moved += f". Its highest, {psi[highest]:.2f} in {labels[highest]}, is less certain"
    p_value = min(float(p_values[clearest]) * len(p_values), 1)
    return psi, reference, Case(p_value, f"Its rows moved: {moved}.", bool(big[clearest]))


def changes(
    sums: Sums, labels: list[str], ordered: bool, design_effect: float
) -> tuple[Case, Case]:
    """The cases for reversed and for faded, over every way to say "before" and "after"."""
    sides, when = _comparisons(labels, ordered)
    split = sums.map(partial(np.einsum, "wsp,pbc->wsbc", sides))
    if design_effect > 1:
        split = Sums(split.rows, split.cells, split.counts.discounted(design_effect).squares)
    before, after = split[:, 0].counts, split[:, 1].counts
    was, now = chance.net_share(before), chance.net_share(after)
    had_effect = significance.p_value(before) < chance.ALPHA

    opposite = np.where(had_effect, ndtr(_agreement(before, after)), 1)
    differs = synergy(split.cells, split.squares).p_value
    weaker = np.where(had_effect & (now < _FADED * was), differs, 1)
    turn, fade = int(opposite.argmin()), int(weaker.argmin())
    turned = f"Its effect runs the other way {when[turn]}."
    fell = f"Its signal fell from {was[fade]:.2g} to {now[fade]:.2g} {when[fade]}."
    return (
        Case(min(opposite[turn] * len(when), 1), turned),
        Case(min(weaker[fade] * len(when), 1), fell),
    )


def _comparisons(labels: list[str], ordered: bool) -> tuple[Floats, list[str]]:
    """Which periods are before and after, as [comparison, side, period], and each in words."""
    each = np.eye(len(labels))
    if not ordered:
        return np.stack([1 - each, each], axis=1), [f"in {label}" for label in labels]
    earlier, inner = np.tri(len(labels), k=-1), labels[1:-1]
    before, after = (
        np.vstack([earlier[1:], earlier[1:-1]]),
        np.vstack([1 - earlier[1:], each[1:-1]]),
    )
    when = [f"from {label} on" for label in inner]
    when += [f"in {label}" for label in (labels[-1], *inner)]
    return np.stack([before, after], axis=1), when


def _agreement(before: Counts, after: Counts) -> Floats:
    """A z-score for how far `after` follows the pattern of `before`. Negative is the opposite."""
    before, after = before.effective, after.effective
    usual = before.class_shares[..., None, :]
    pattern = ratio(before.rates - usual, usual)
    pattern *= (before.by_bin / (before.by_bin + 20))[..., None]  # a few rows make no pattern
    for axis, shares in ((-2, after.bin_shares[..., None]), (-1, after.class_shares[..., None, :])):
        pattern = pattern - (pattern * shares).sum(axis=axis, keepdims=True)
    expected = after.by_bin[..., None] * after.class_shares[..., None, :]
    spread = np.sqrt((pattern**2 * expected).sum(axis=(-2, -1)))
    return np.where(spread > 1e-9, ratio((pattern * after.cells).sum(axis=(-2, -1)), spread), 0.0)
