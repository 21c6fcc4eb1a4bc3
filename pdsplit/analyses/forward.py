"""Forward selection by least squares on bins, worked out from tables of counts.

The features taken so far span a space, held as an orthonormal basis. For every candidate it keeps
what of its bins lies outside that space. So a step needs only the table of the feature just taken
against each candidate, and no model is ever refitted.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from pdsplit._utils.arrays import Codes, Floats, ratio
from pdsplit.counting.rows import Rows
from pdsplit.measures.significance import order_scores

# A feature enters as the first few of its terms: a trend, its missing bin, a curve, or free bins.
_SHAPES = [0, 1, 2, -1]
_PACKED_CELLS = 2000


class Candidates(NamedTuple):
    """Each feature's code in each row, how many codes it has, and how many of them are in order."""

    codes: list[Codes]
    sizes: list[int]
    ranked: list[int]

    def of(self, places: list[int]) -> "Candidates":
        """Some of the features."""
        return Candidates(
            [self.codes[at] for at in places],
            [self.sizes[at] for at in places],
            [self.ranked[at] for at in places],
        )


class Offer(NamedTuple):
    """For each feature's best shape: its gain in chi-squared net of chance, and its p-value."""

    net: Floats
    p_value: Floats
    shape: Codes


class Forward:
    """The state of a selection. `outcome` has rows by columns, and a weighted mean of 0."""

    def __init__(self, candidates: Candidates, outcome: Floats, rows: Rows) -> None:
        weights = rows.mass
        self.codes, self.weights = candidates.codes, weights
        self.width = width = max(candidates.sizes)
        self.packs = _packs(candidates)
        mass = np.ones(len(outcome)) if weights is None else weights
        self.rows = mass.sum() ** 2 / (mass if rows.squares is None else rows.squares).sum()
        self.left = outcome.T @ (outcome * mass[:, None])  # the residuals' sums of products
        self.variance = self.unexplained
        by_bin = partial(self._tables, np.zeros(len(outcome), np.uint8), 1)
        sizes = by_bin(weights)[:, 0]
        self.residuals = np.stack([by_bin(mass * each)[:, 0] for each in outcome.T], axis=-1)

        ordered = np.arange(width) < np.array(candidates.ranked)[:, None]
        straight, curved = order_scores(sizes / mass.sum(), ordered)
        missing = np.arange(width) == np.array(candidates.sizes)[:, None] - 1
        free = np.broadcast_to(np.eye(width), (len(sizes), width, width))
        self.terms = np.concatenate([np.stack([straight, missing, curved], axis=-1), free], axis=-1)
        self.least = 1e-7 * np.einsum("fb,fbt->ft", sizes, self.terms**2) + 1e-9 * mass.min()

        # The basis starts as the constant. `overlap` is each of its vectors with each bin, and
        # `made_of` is each as a sum of bins.
        self.overlap = sizes[None] / np.sqrt(mass.sum())
        self.made_of = np.zeros_like(self.overlap)
        self.made_of[0, 0] = 1 / np.sqrt(mass.sum())
        self.outside = sizes[..., None] * np.eye(width) - _products(self.overlap)
        self.effects = np.zeros_like(self.residuals)

    @property
    def unexplained(self) -> float:
        """The residuals' sum of squares."""
        return float(np.trace(self.left))

    @property
    def directions(self) -> float:
        """In how many directions the residuals vary, in effect (Satterthwaite)."""
        return max(float(ratio(self.unexplained**2, (self.left**2).sum())), 1)

    def offers(self, design_effects: Floats) -> Offer:
        """What each feature would add now. It pays twice what chance would give it."""
        _, gains, used = self._sweep(slice(None))
        spare = max(1 - len(self.overlap) / self.rows, 1e-9) * self.rows * self.directions
        noise = max(self.unexplained, 1e-6 * self.variance) / spare
        explained = (gains**2).sum(axis=-1).cumsum(axis=1)[:, _SHAPES]
        chi2, effects = explained / noise, design_effects[:, None]
        freedom = used.cumsum(axis=1)[:, _SHAPES] * self.directions
        net = np.where(freedom > 0, chi2 - 2 * freedom * effects, -np.inf)
        p_values = np.where(freedom > 0, chdtrc(freedom.clip(1), chi2 / effects), 1)
        return Offer(net.max(axis=1), p_values.min(axis=1) * len(_SHAPES), net.argmax(axis=1))

    def take(self, feature: int, shape: int) -> float:
        """Add a feature's terms to the basis. It returns the share of variance that they add."""
        (made,), (gains,), (used,) = self._sweep(slice(feature, feature + 1))
        taken = np.flatnonzero(used[: _SHAPES[shape] % len(used) + 1])
        vectors, gains = made[taken], gains[taken]
        inside = vectors @ self.overlap[:, feature].T
        tables = self._tables(self.codes[feature], self.width, self.weights)
        overlap = np.einsum("ta,fab->tfb", vectors, tables) - np.tensordot(inside, self.overlap, 1)
        made_of = -np.tensordot(inside, self.made_of, 1)
        made_of[:, feature] += vectors
        self.overlap = np.vstack([self.overlap, overlap])
        self.made_of = np.vstack([self.made_of, made_of])
        self.outside -= _products(overlap)
        self.residuals -= np.tensordot(overlap, gains, (0, 0))
        self.effects += np.tensordot(made_of, gains, (0, 0))
        self.left -= gains.T @ gains
        return float((gains**2).sum()) / self.variance

    def fitted(self) -> Floats:
        """Each row's outcome, as the features taken predict it."""
        used = np.flatnonzero(self.effects.any(axis=(1, 2)))
        effects = (self.effects[at].take(self.codes[at], axis=0) for at in used)
        return sum(effects, np.zeros((len(self.codes[0]), 1)))

    def _sweep(self, which: slice) -> tuple[Floats, Floats, Floats]:
        """Each term less all before it, as a unit vector of bins; its gain; if any is left."""
        made = self.terms[which].swapaxes(1, 2).copy()
        images = made @ self.outside[which]
        used = np.zeros(made.shape[:2])
        for term in range(made.shape[1]):
            length = np.einsum("fb,fb->f", made[:, term], images[:, term])
            used[:, term] = length > self.least[which, term]
            scale = ratio(used[:, term], np.sqrt(length.clip(0)))[:, None]
            made[:, term] *= scale
            images[:, term] *= scale
            shared = made[:, term + 1 :] @ images[:, term, :, None]
            made[:, term + 1 :] -= shared * made[:, None, term]
            images[:, term + 1 :] -= shared * images[:, None, term]
        return made, made @ self.residuals[which], used

    def _tables(self, by: Codes, size: int, weights: Floats | None) -> Floats:
        """The sums of `weights`, by feature, by code of `by` and by the feature's own code."""
        tables = np.zeros((len(self.codes), size, self.width))
        by = by.astype(np.uint16)
        for first, sizes, packed in self.packs:
            joint = np.bincount(packed * np.uint16(size) + by, weights, size * np.prod(sizes))
            for place, own in enumerate(sizes):
                without_earlier = joint.reshape(math.prod(sizes[:place]), own, -1).sum(axis=0)
                table = without_earlier.reshape(own, -1, size).sum(axis=1)
                tables[first + place, :, :own] = table.T
        return tables


def _products(overlap: Floats) -> Floats:
    return overlap.transpose(1, 2, 0) @ overlap.transpose(1, 0, 2)


def _packs(candidates: Candidates) -> list[tuple[int, list[int], Codes]]:
    """Neighbouring features' codes as one, so that one count of the rows serves several."""
    packs: list[tuple[int, list[int], Codes]] = []
    room = min(_PACKED_CELLS, len(candidates.codes[0]) // 40)
    for place, (codes, size) in enumerate(zip(candidates.codes, candidates.sizes, strict=True)):
        if packs and np.prod(packs[-1][1]) * size <= room:
            first, sizes, packed = packs.pop()
            packs.append((first, [*sizes, size], packed * np.uint16(size) + codes))
        else:
            packs.append((place, [size], codes.astype(np.uint16)))
    return packs
