"""From scores to a verdict and a place in the ranking."""

import numpy as np
from scipy.special import betainc

from pdsplit.arrays import Floats, Mask
from pdsplit.measures.chance import ALPHA
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import LN2, entropy, scale_odds

IV_RULE = 0.10
LIFT_RULE = 1.5
SIGNAL_RULE = 0.01
PSI_RULE = 0.10

# Verdicts of one tier are ranked together, by signal.
TIERS = {
    "suspect": 0,
    "keep": 1,
    "weak": 1,
    "unproven": 2,
    "noise": 2,
    "identifier": 3,
    "constant": 3,
    "unusable": 3,
}
UNFIT = ("identifier", "constant", "unusable")


def gain_of_iv_rule(event_rate: Floats) -> Floats:
    """The information gain, in bits, that the textbook's least IV stands for."""
    return IV_RULE * event_rate * (1 - event_rate) / (2 * LN2)


def big_enough(counts: Counts, signal: Floats) -> Mask:
    """The textbook rules, with chance taken out, for a stack of tables."""
    if not counts.binary:
        return signal >= SIGNAL_RULE
    net_gain = signal * entropy(counts.class_shares)
    return (net_gain >= gain_of_iv_rule(counts.class_shares[:, 1])) | _proven_lift(counts)


def _proven_lift(counts: Counts) -> Mask:
    """Whether some bin's lift beats the rule at the low end of its exact interval."""
    least_rate = LIFT_RULE * counts.class_shares[:, 1]
    table, where = np.nonzero(counts.rates[..., 1] > least_rate[:, None])
    others, events = counts.effective.cells[table, where].T
    odds_scale = counts.row_weight[table, 0] / counts.row_weight[table, 1]
    luck = betainc(events, others + 1, scale_odds(least_rate[table], odds_scale))
    proven = np.zeros(len(least_rate), dtype=bool)
    proven[table[luck * counts.bins[table] < ALPHA / 2]] = True
    return proven


def verdict(q: float, big: bool, leaks: bool) -> str:
    """The verdict on a feature that is fit to be judged."""
    if q >= ALPHA:
        return "unproven" if big else "noise"
    if leaks:
        return "suspect"
    return "keep" if big else "weak"
