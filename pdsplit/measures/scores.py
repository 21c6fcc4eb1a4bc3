"""The measures. Each takes one table or a stack, and reads like its formula."""

from collections.abc import Callable
from functools import wraps
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, entr

from pdsplit._utils.arrays import Floats, Mask, ratio
from pdsplit.measures.counts import Counts

LN2 = float(np.log(2))
EMPTY_CELL_SHARE = 0.01
IV_RULE, LIFT_RULE, PSI_RULE = 0.10, 1.5, 0.10  # the textbooks' thresholds


def _remembered(measure: Callable[[Counts], Floats]) -> Callable[[Counts], Floats]:
    """Compute a measure once for each table, since several others are built on it."""

    @wraps(measure)
    def once(counts: Counts) -> Floats:
        if measure not in counts.measured:
            counts.measured[measure] = measure(counts)
        return counts.measured[measure]

    return once


def entropy(shares: Floats) -> Floats:
    """Bits needed to name a row's group, along the last axis."""
    return np.abs(entr(shares).sum(axis=-1)) / LN2


def gini(shares: Floats) -> Floats:
    """The chance that two rows fall in different groups, along the last axis."""
    return (shares * (1 - shares)).sum(axis=-1)


def bin_gain(counts: Counts) -> Floats:
    """Each bin's part of the information gain."""
    # As a sum of log ratios, an uninformative table gives exactly 0.
    surprise = ratio(counts.rates, counts.class_shares[..., None, :])
    nats = counts.cells * np.log(surprise + (surprise == 0))
    return ratio(nats.sum(axis=-1), counts.total[..., None] * LN2)


@_remembered
def info_gain(counts: Counts) -> Floats:
    """Bits of the target's entropy that knowing the bin removes."""
    return np.maximum(counts.of_each_bin(bin_gain).sum(axis=-1), 0.0)


@_remembered
def split_info(counts: Counts) -> Floats:
    """Bits spent on telling the bins apart."""
    return entropy(counts.bin_shares)


def gain_ratio(counts: Counts) -> Floats:
    """Information gain per bit spent on telling the bins apart."""
    return ratio(info_gain(counts), split_info(counts))


@_remembered
def symmetric_uncertainty(counts: Counts) -> Floats:
    """Information gain over the mean of the two entropies."""
    return ratio(2 * info_gain(counts), split_info(counts) + entropy(counts.class_shares))


def gini_split(counts: Counts) -> Floats:
    """The bins' Gini impurity, weighted by rows."""
    impurities = counts.of_each_bin(lambda bins: gini(bins.rates))
    return (counts.bin_shares * impurities).sum(axis=-1)


def gini_gain(counts: Counts) -> Floats:
    """The Gini impurity that knowing the bin removes."""
    # Equal to Gini(Y) - gini_split, in a form that rounding cannot make negative.
    overall = counts.class_shares[..., None, :]
    spread = counts.of_each_bin(lambda bins: ((bins.rates - overall) ** 2).sum(axis=-1))
    return (counts.bin_shares * spread).sum(axis=-1)


@_remembered
def _pearson(counts: Counts) -> Floats:
    by_bin = counts.of_each_bin(lambda bins: (bins.residuals**2).sum(axis=-1))
    return by_bin.sum(axis=-1)


def chi2(counts: Counts) -> Floats:
    """Pearson's statistic, on effective rows."""
    return _pearson(counts.effective) * (counts.bins > 1)


def cramers_v(counts: Counts) -> Floats:
    """Pearson's statistic scaled to run from 0 to 1."""
    freedom = np.minimum(counts.bins, counts.cells.shape[-1]) - 1
    statistic = _pearson(counts) * (freedom > 0)
    return np.sqrt(ratio(statistic, counts.total * freedom))


def bin_lift(counts: Counts) -> Floats:
    """Each bin's event rate over the overall rate."""
    return ratio(counts.rates[..., 1], counts.class_shares[..., None, 1])


def lift(counts: Counts) -> Floats:
    """The highest event rate of a bin over the overall rate."""
    return bin_lift(counts).max(axis=-1)


def has_empty_cell(counts: Counts) -> Mask:
    """The bins that hold one class only, where the empty-cell rule applies."""
    return (counts.cells[..., 0] == 0) != (counts.cells[..., 1] == 0)


def woe_shares(counts: Counts) -> Floats:
    """Each bin's share of each class, with an empty cell counted as one row at most."""
    shares = counts.within_class
    one_row = np.minimum(ratio(counts.row_weight, counts.by_class), EMPTY_CELL_SHARE)
    return np.where(shares > 0, shares, np.minimum(one_row[..., None, :], shares[..., ::-1]))


def woe(counts: Counts) -> Floats:
    """Each bin's weight of evidence: ln(event share / non-event share)."""
    return _log_odds(woe_shares(counts))


def _log_odds(shares: Floats) -> Floats:
    odds = ratio(shares[..., 1], shares[..., 0])
    return np.log(np.where((shares[..., 0] > 0) & (odds > 0), odds, 1.0))


def bin_iv(counts: Counts) -> Floats:
    """Each bin's part of the information value."""
    shares = woe_shares(counts)
    return (shares[..., 1] - shares[..., 0]) * _log_odds(shares)


def iv(counts: Counts) -> Floats:
    """Information value."""
    return bin_iv(counts).sum(axis=-1)


@_remembered
def ks(counts: Counts) -> Floats:
    """The widest gap between the classes' cumulative shares, with bins ordered by rate."""
    gap: Floats = np.abs(counts.within_class[..., 1] - counts.within_class[..., 0]).sum(axis=-1)
    return gap / 2


def auc(counts: Counts) -> Floats:
    """The area under the ROC curve of a score that is the bin's event rate."""
    return auc_of(counts.rates[..., 1], counts)


def auc_of(risks: Floats, counts: Counts) -> Floats:
    """The same where the bins are given any score. Bins of one score are ties."""
    order = risks.argsort(axis=-1)
    shares = counts.within_class
    risks, others, events = (
        np.take_along_axis(each, order, -1) for each in (risks, shares[..., 0], shares[..., 1])
    )
    rises = np.diff(risks, prepend=-np.inf) > 0

    def below(values: Floats) -> Floats:
        return np.maximum.accumulate((values.cumsum(axis=-1) - values) * rises, axis=-1)

    # Of all pairs of an event and a non-event: those in order, less those in reverse.
    lead = (events * below(others) - others * below(events)).sum(axis=-1)
    return (lead + events.sum(axis=-1) * others.sum(axis=-1)) / 2


def rate_interval(counts: Counts) -> tuple[Floats, Floats]:
    """The exact (Clopper-Pearson) 95% interval of each bin's event rate, for one table."""
    others, events = counts.effective.cells.T
    low = np.where(events > 0, betaincinv(events + (events == 0), others + 1, 0.025), 0.0)
    high = np.where(others > 0, betaincinv(events + 1, others + (others == 0), 0.975), 1.0)
    odds_scale = counts.row_weight[1] / counts.row_weight[0]
    return scale_odds(low, odds_scale), scale_odds(high, odds_scale)


def scale_odds(rate: Floats, factor: Floats) -> Floats:
    """The rate whose odds are `factor` times those of `rate`."""
    return ratio(rate * factor, rate * factor + 1 - rate)


class Score(NamedTuple):
    """A measure of a whole table. One with a `meaning` leads the ranking's columns and menus."""

    formula: Callable[[Counts], Floats]
    title: str
    meaning: str = ""
    needs_event: bool = False
    criterion: bool = False  # whether a split may maximise it
    unit: str = ""
    long_title: str = ""
    neutral: float = 0.0  # what a useless feature scores
    rule: float | None = None  # the least that the textbooks ask for
    places: int = 3


# To add a measure to the table, the charts, the menus and the exports, add it here.
SCORES = {
    "iv": Score(
        iv,
        "IV",
        "Information value: the sum over bins of (event share - non-event share) x WoE.",
        needs_event=True,
        long_title="information value",
        rule=IV_RULE,
    ),
    "info_gain": Score(
        info_gain,
        "information gain",
        "Information gain: the bits of the target's entropy that the bins remove.",
        criterion=True,
        unit=" bits",
    ),
    "gain_ratio": Score(
        gain_ratio,
        "gain ratio",
        "Information gain over the entropy of the bins' own sizes.",
        criterion=True,
    ),
    "gini_gain": Score(
        gini_gain, "Gini gain", "The target's Gini impurity that the bins remove.", criterion=True
    ),
    "lift": Score(
        lift,
        "lift",
        "A bin's event rate over the overall rate. A feature's lift is its highest bin's.",
        needs_event=True,
        neutral=1.0,
        rule=LIFT_RULE,
        places=2,
    ),
    "split_info": Score(split_info, "split information"),
    "gini_split": Score(gini_split, "Gini split"),
    "symmetric_uncertainty": Score(symmetric_uncertainty, "symmetric uncertainty"),
    "chi2": Score(chi2, "chi-squared", places=1),
    "cramers_v": Score(cramers_v, "Cramér's V"),
    "ks": Score(ks, "KS", needs_event=True),
    "auc": Score(auc, "AUC", needs_event=True),
}
CRITERIA = {name: score.formula for name, score in SCORES.items() if score.criterion}
