"""Whether an effect is big enough to use."""

import numpy as np
from scipy.special import betainc, ndtri

from pdsplit._utils.arrays import Floats, Mask, ratio
from pdsplit.measures.chance import ALPHA
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import IV_RULE, LIFT_RULE, LN2, entropy, scale_odds
from pdsplit.measures.significance import order_scores

SIGNAL_RULE = 0.01
_MEAN_RULE = 0.25  # standard deviations: what the rule for lift asks of an event in a fifth of rows


def gain_of_iv_rule(event_rate: Floats) -> Floats:
    """The information gain, in bits, that the textbook's least IV stands for."""
    return IV_RULE * event_rate * (1 - event_rate) / (2 * LN2)


def big_enough(counts: Counts, share: Floats) -> Mask:
    """Whether so much of the target's entropy meets the textbook's rule for IV, or its like."""
    if not counts.binary:
        return share >= SIGNAL_RULE
    return share * entropy(counts.class_shares) >= gain_of_iv_rule(counts.class_shares[:, 1])


def has_a_telling_bin(counts: Counts, ordered_classes: bool) -> Mask:
    """Whether some bin, however small, meets the rule for lift at the low end of its interval."""
    rows = counts.effective
    if ordered_classes:
        scores, _ = order_scores(counts.class_shares)
        gaps = abs((counts.rates * scores[:, None]).sum(axis=-1))
        sure = (gaps - _MEAN_RULE) * np.sqrt(rows.by_bin) > -ndtri(ALPHA / counts.bins)[:, None]
        return np.asarray(sure.any(axis=1))
    events = [1] if counts.binary else range(counts.cells.shape[-1])
    least_rate = LIFT_RULE * counts.class_shares[:, events]
    above = counts.of_each_bin(lambda bins: bins.rates[..., events] > least_rate[:, None])
    table, where, place = np.nonzero(above)
    which = np.array(events)[place]
    own = rows.cells[table, where, which]
    others = rows.by_bin[table, where] - own
    # Under weights, the rate that the rule asks for is another one among effective rows.
    weight, cases = (each.total[:, None] - each.by_class for each in (counts, rows))
    odds_scale = ratio(ratio(weight, cases), counts.row_weight)
    least = scale_odds(least_rate[table, place], odds_scale[table, which])
    by_chance = betainc(own, others + 1, least) * counts.bins[table] * len(events)
    return np.bincount(table[by_chance < ALPHA / 2], minlength=len(least_rate)) > 0
