"""The few features that are enough: each is taken for what it adds to those before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, Values, ratio
from pdsplit._utils.names import index_of
from pdsplit.analyses.axes import Axis, axes_of
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.forward import Candidates, Forward
from pdsplit.counting.rows import Rows
from pdsplit.measures import chance, scores
from pdsplit.results.result import FeatureResult
from pdsplit.sources.study import Study

MOST_CANDIDATES, MOST_TAKEN, SAMPLED_ROWS = 2000, 50, 100_000
_SAMPLED_CELLS = 50_000_000
_RANGES, _LEVELS, _CLASSES = 10, 15, 20
_TRIFLE = 0.005  # of the variance explained so far; on many rows even less is beyond chance
_SCORE_BINS = 40


class _Taken(NamedTuple):
    """A feature's last shape, and its q-value when it first came in."""

    shape: int
    q_value: float


def shortlist(study: Study, features: Sequence[FeatureResult], top: int | None) -> Findings:
    """A row per feature, in the order chosen. `features` are the candidates, best first."""
    notes = []
    if len(features) > MOST_CANDIDATES:
        notes.append(f"Tried the first {MOST_CANDIDATES:,} of {len(features):,} features.")
        features = features[:MOST_CANDIDATES]
    taken: dict[int, _Taken] = {}
    totals: list[float] = []
    if features and top != 0:
        names = [feature.name for feature in features]
        study.check_unchanged(names)
        most = min(SAMPLED_ROWS, _SAMPLED_CELLS // len(names))
        batch, rows = study.sampled(names, most)
        if study.sample.rows > most:
            notes.append(f"Chosen on a seeded sample of about {most:,} rows.")
        outcome = _outcome(rows, study.sample.target.ordered)
        axes = axes_of(features, _RANGES, _LEVELS)
        coded = (_coded(axis, batch[axis.name], outcome) for axis in axes)
        candidates = Candidates(*map(list, zip(*coded, strict=True)))
        effects = np.array([feature.design_effect for feature in features])
        taken = _choose(Forward(candidates, outcome, rows), effects, top)
        totals = _totals(candidates, taken, outcome, rows) if taken else []
    if top is None and len(taken) == MOST_TAKEN:
        notes.append(f"Stopped at {MOST_TAKEN} features. For more, pass top=.")
    total, q_values = np.maximum.accumulate(totals), [each.q_value for each in taken.values()]
    table = {"adds": np.diff(total, prepend=0), "total": total, "q_value": np.array(q_values)}
    index = index_of((features[place].name for place in taken), "feature")
    return Findings(pd.DataFrame(table, index), notes=notes)


def _choose(forward: Forward, effects: Floats, top: int | None) -> dict[int, _Taken]:
    """The features taken, by place."""
    taken: dict[int, _Taken] = {}
    while len(taken) < (MOST_TAKEN if top is None else top):
        offer = forward.offers(effects)
        # As in Benjamini and Hochberg's rule, each find lowers the bar for the next.
        p_values = np.minimum(offer.p_value * len(effects) / (len(taken) + 1), 1)
        again = np.isin(np.arange(len(effects)), list(taken))
        # One that was taken as a trend may come back for its curve, ahead of any copy of it.
        allowed = np.where(again, offer.net > 0, top is not None or p_values < chance.ALPHA)
        net = np.where(allowed, offer.net.round(6) + 1e-4 * again, -np.inf)
        if net[best := int(net.argmax())] == -np.inf:
            break
        shape = int(offer.shape[best])
        gain = forward.take(best, shape)
        if again[best]:
            taken[best] = taken[best]._replace(shape=max(shape, taken[best].shape))
        elif top is None and gain < _TRIFLE * (1 - forward.unexplained / forward.variance):
            break
        else:
            taken[best] = _Taken(shape, p_values[best])
    return taken


def _totals(
    candidates: Candidates, taken: dict[int, _Taken], outcome: Floats, rows: Rows
) -> list[float]:
    """The share explained after each feature. A curve that came in late is its own feature's."""
    forward, totals = Forward(candidates.of(list(taken)), outcome, rows), []
    for place, each in enumerate(taken.values()):
        forward.take(place, each.shape)
        totals.append(_explained(forward, rows))
    return totals


def _outcome(rows: Rows, ordered: bool) -> Floats:
    """The target as columns to regress."""
    mass = np.ones(len(rows.classes)) if rows.mass is None else rows.mass
    if ordered or rows.class_count == 2:
        values = rows.classes if rows.amounts is None else rows.amounts / mass
        ranks = pd.Series(values).rank(pct=True).to_numpy() if ordered else values
        return np.asarray(ranks - np.average(ranks, weights=mass))[:, None]
    groups = rows.classes_by_size(_CLASSES + 1)
    shares = np.bincount(groups, mass) / mass.sum()
    # A rare class counts for more, as in chi-squared, but not so much that a few rows decide.
    scale = np.sqrt(np.maximum(shares, 0.5 / len(shares)))
    return np.asarray((np.eye(len(shares))[groups] - shares) / scale)


def _coded(axis: Axis, values: Values, outcome: Floats) -> tuple[Codes, int, int]:
    """A feature's codes, their number, and how many are in order."""
    bins, codes = axis.bins, axis.bins.assign(values)
    if bins.ordered or bins.missing <= _LEVELS:
        ranked = int(axis.group_of[bins.ranked - 1]) + 1 if bins.ranked else 0
        return axis.group_of.take(codes).astype(np.uint8), axis.size, ranked
    # Many levels go by their outcome in the rows before each one, which cannot flatter them.
    order = np.random.default_rng(0).permutation(len(codes))
    telling = np.argmax([np.square(np.bincount(codes, each)).sum() for each in outcome.T])
    own = pd.Series(outcome[order, telling], order)
    levels = own.groupby(codes[order])
    before = ((levels.cumsum() - own) / (levels.cumcount() + 5)).sort_index().to_numpy()
    edges = np.quantile(before, np.arange(1, _RANGES) / _RANGES)
    return edges.searchsorted(before).astype(np.uint8), _RANGES + 1, _RANGES


def _explained(forward: Forward, rows: Rows) -> float:
    """The share of the target's entropy that bins of the prediction explain, net of chance."""
    fitted = forward.fitted()
    likeliest, strength = fitted.argmax(axis=1), fitted.max(axis=1)
    steps = max(min(_SCORE_BINS, len(fitted) // 20) // fitted.shape[1], 2)
    step = (ratio(strength - strength.min(), np.ptp(strength)) * (steps - 0.5)).astype(int)
    counts = rows.tabulate(likeliest * steps + step, fitted.shape[1] * steps).counts
    by_chance = (len(forward.overlap) - 1) * forward.directions / (forward.rows * scores.LN2)
    entropy = scores.entropy(counts.class_shares)
    return float(ratio(max(scores.info_gain(counts) - by_chance, 0), entropy))
