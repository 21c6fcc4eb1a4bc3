"""Whether an effect is big enough to use."""

import numpy as np
from scipy.special import betainc

from pdsplit._utils.arrays import Floats, Mask
from pdsplit.measures.chance import ALPHA
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import IV_RULE, LIFT_RULE, LN2, entropy, scale_odds

SIGNAL_RULE = 0.01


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
    by_chance = betainc(events, others + 1, scale_odds(least_rate[table], odds_scale))
    proven = np.zeros(len(least_rate), dtype=bool)
    proven[table[by_chance * counts.bins[table] < ALPHA / 2]] = True
    return proven
