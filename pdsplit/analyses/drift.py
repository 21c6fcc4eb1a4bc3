"""The tests behind `stability`, on a stack of sums [feature, period, bin, class]."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from pdsplit._utils.arrays import Floats, Mask, ratio, slices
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


class Shift(NamedTuple):
    """PSI [feature, period], the label of what it is measured against, and each feature's case."""

    psi: Floats
    reference: str
    cases: list[Case]


def shift(sums: Sums, labels: list[str], design_effects: Floats) -> Shift:
    """Each period's PSI against the first: the IV of the bins about which period a row is in.

    A first period too small to measure against is joined by those after it.
    """
    rows = sums.sizes[0].sum(axis=1)
    enough = min(_FIRST_ROWS, rows.mean() / 4)
    first = min(int(rows.cumsum().searchsorted(enough)) + 1, len(labels) - 1)
    reference = labels[0] if first == 1 else f"{labels[0]} to {labels[first - 1]}"
    later = labels[first:]

    def beside_the_reference(table: Floats) -> Floats:
        sizes = table.sum(axis=-1)
        before = sizes[:, :first].sum(axis=1, keepdims=True)
        return np.stack(np.broadcast_arrays(before, sizes[:, first:]), axis=-1)

    pairs = sums.map(beside_the_reference)
    psi = scores.iv(pairs.counts)
    cases = _flat(pairs).counts.discounted(design_effects.repeat(len(later))).effective
    # A small IV is the information gain times this, which turns chance's gain into chance's PSI.
    by_chance = chance.chance_gain(cases) * ratio(2 * scores.LN2, cases.class_shares.prod(axis=-1))
    big = psi - by_chance.reshape(psi.shape) >= PSI_RULE
    p_values = significance.p_value(cases).reshape(psi.shape)
    found = list(map(partial(_clearest_shift, later, reference), psi, big, p_values))
    return Shift(np.pad(psi, [(0, 0), (first, 0)]), reference, found)


def _clearest_shift(
    labels: list[str], reference: str, psi: Floats, big: Mask, p_value: Floats
) -> Case:
    clearest, highest = int(np.lexsort((-psi, p_value, ~big))[0]), int(psi.argmax())
    reason = (
        f"Its rows moved: PSI is {psi[clearest]:.2f} in {labels[clearest]}, against {reference}."
    )
    if highest != clearest:
        reason += f" Its highest, {psi[highest]:.2f} in {labels[highest]}, is less certain."
    return Case(min(p_value[clearest] * len(labels), 1), reason, big[clearest])


def _flat(sums: Sums) -> Sums:
    return sums.map(lambda table: table.reshape(-1, *table.shape[2:]))


def changes(
    sums: Sums, labels: list[str], ordered: bool, design_effects: Floats
) -> Iterator[dict[str, Case]]:
    """The cases for reversed and for faded, over every way to say "before" and "after"."""
    sides, when = _comparisons(labels, ordered)
    split = _flat(sums.map(partial(np.einsum, "wsp,fpbc->fwsbc", sides)))
    squares = split.counts.discounted(design_effects.repeat(len(when))[:, None]).squares
    split = split if squares is None else Sums(split.rows, split.cells, squares)
    before, after = split[:, 0].counts, split[:, 1].counts
    was, now = chance.net_share(before), chance.net_share(after)
    had_effect = significance.p_value(before) < chance.ALPHA

    opposite = np.where(had_effect, ndtr(_agreement(before, after)), 1)
    weaker = np.ones(len(was))
    if (fell := had_effect & (now < _FADED * was)).any():
        weaker[fell] = synergy(split[fell].cells, split[fell].squares).p_value
    for own in slices(len(was), len(when)):
        turn, fade = int(opposite[own].argmin()), int(weaker[own].argmin())
        turned = f"Its effect runs the other way {when[turn]}."
        faded = f"Its signal fell from {was[own][fade]:.2g} to {now[own][fade]:.2g} {when[fade]}."
        yield {
            "reversed": Case(min(opposite[own][turn] * len(when), 1), turned),
            "faded": Case(min(weaker[own][fade] * len(when), 1), faded),
        }


def _comparisons(labels: list[str], ordered: bool) -> tuple[Floats, list[str]]:
    """Which periods are before and after, as [comparison, side, period], and each in words."""
    each = np.eye(len(labels))
    if not ordered:
        return np.stack([1 - each, each], axis=1), [f"in {label}" for label in labels]
    earlier, inner = np.tri(len(labels), k=-1), labels[1:-1]
    before = np.vstack([earlier[1:], earlier[1:-1]])
    after = np.vstack([1 - earlier[1:], each[1:-1]])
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
