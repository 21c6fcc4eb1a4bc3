"""The verdicts, and the rules that give them.

A rule looks at one feature's evidence, and returns its reason if it holds. The first that holds
decides. To add one, write it here, in its place in the order.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from pdsplit._utils.messages import percent
from pdsplit.binning.binned import private_levels
from pdsplit.measures.chance import ALPHA
from pdsplit.verdicts import leaks
from pdsplit.verdicts.evidence import Evidence

Rule: TypeAlias = Callable[[Evidence], str | None]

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
RULES: list[tuple[str, Rule]] = []

# The share of the target's entropy that only a leak explains. Several classes can lie far apart
# by nature, as species do, and a number's quantiles are blurred by the least noise.
_LEAK = {"two classes": 0.85, "classes": 0.9, "amounts": 0.75}
_HEAVY_DOUBT = 1.5  # a design effect that the reason names
_CHECK = "so check that it is known before the outcome."


def _digits(bits: float) -> str:
    return f"{bits:.2g}" if bits >= 1e-4 else np.format_float_positional(bits, 2, False, False, "-")


def judge(feature: Evidence) -> tuple[str, str]:
    """A feature's verdict, and the reason for it."""
    for verdict, rule in RULES:
        if reason := rule(feature):
            return verdict, reason
    raise AssertionError("the last rule always holds")


def _gives(verdict: str) -> Callable[[Rule], Rule]:
    def listed(rule: Rule) -> Rule:
        RULES.append((verdict, rule))
        return rule

    return listed


@_gives("unusable")
def _cannot_be_counted(feature: Evidence) -> str | None:
    return feature.column.problem


@_gives("identifier")
def _is_a_key(feature: Evidence) -> str | None:
    return feature.column.key


@_gives("identifier")
def _only_numbers_the_rows(feature: Evidence) -> str | None:
    """A rank counts up too. But it has a trend, and no runs of one class as a sorted file has."""
    column, target = feature.column, feature.target
    if not column.counter:
        return None
    can_trend = target.binary or target.ordered
    follows_target = not math.isnan(feature.trend) if can_trend else feature.q_value < ALPHA
    if follows_target and not leaks.in_runs(column.tested.sums.counts):
        return None
    return "Whole numbers, nearly one per row: a row number or a key."


@_gives("constant")
def _has_one_bin(feature: Evidence) -> str | None:
    if feature.tested_bins > 1:
        return None
    only = "is missing" if feature.missing else "falls in one bin"
    return f"Every row {only}, so it says nothing about the target."


@_gives("noise")
def _is_small_and_within_chance(feature: Evidence) -> str | None:
    if feature.q_value < ALPHA or feature.looks_big:
        return None
    doubt = f"where a shuffled target gives about {_digits(feature.chance_gain)}"
    if (allowance := feature.column.allowance).design_effect > _HEAVY_DOUBT:
        doubt = f"but {allowance.doubt}"
    it = "It" if feature.bins == feature.tested_bins else f"In {feature.tested_bins:.0f} bins it"
    return f"{it} gains {_digits(feature.gain)} bits, {doubt} (q = {feature.q_value:.2g})."


@_gives("unproven")
def _is_within_chance(feature: Evidence) -> str | None:
    if feature.q_value < ALPHA:
        return None
    doubt, allowance = "there are too few rows to rule out chance", feature.column.allowance
    if allowance.design_effect > _HEAVY_DOUBT:
        doubt = allowance.doubt
    return f"{_difference(feature)}, but {doubt} (q = {feature.q_value:.2g})."


@_gives("suspect")
def _gives_the_target_away(feature: Evidence) -> str | None:
    target = feature.target
    kind = "two classes" if target.binary else "amounts" if target.bins.ranged else "classes"
    if (explained := max(feature.explained, feature.column.separation)) < _LEAK[kind]:
        return None
    return f"It alone explains {percent(explained)} of the target's entropy, {_CHECK}"


@_gives("suspect")
def _singles_out_a_class(feature: Evidence) -> str | None:
    if not feature.pure_share:
        return None
    share = percent(feature.pure_share)
    return f"It singles out {share} of one class, almost without error, {_CHECK}"


@_gives("weak")
def _is_small(feature: Evidence) -> str | None:
    return None if feature.big else f"{_difference(feature)}: real, but small."


@_gives("weak")
def _lies_in_rare_levels(feature: Evidence) -> str | None:
    """Names and titles can differ beyond chance, and yet say nothing about a new row."""
    if feature.signal:
        return None
    binned = feature.column.tested
    rare = binned.sums.counts.bin_shares[: binned.bins.regular][private_levels(binned)].sum()
    if rare <= 0.5:
        return None
    return f"Its levels differ, but {percent(rare)} of the rows are in levels too rare to use."


@_gives("keep")
def _is_real_and_big(feature: Evidence) -> str:
    return f"{_difference(feature)}."


def _difference(feature: Evidence) -> str:
    column = feature.column
    bins = column.require_bins().bins
    if feature.bins == 1:
        return f"Fitting left one bin, where the default bins have a signal of {feature.signal:.2g}"
    seen = "Its bins differ, though nearly all are rare"
    if feature.contrast:
        seen = feature.contrast.sentence(bins, feature.target)
    if column.other_view:
        how = "Read as levels" if bins.view == "levels" else f"By {bins.view}"
        return f"{how}, {seen[0].lower()}{seen[1:]}"
    return seen
