"""The verdicts, and the rules that give them.

A rule looks at one feature's evidence, and returns its reason if it holds. The first that holds
decides. To add one, write it here, in its place in the order.
"""

from collections.abc import Callable
from typing import TypeAlias

from pdsplit._utils.messages import percent
from pdsplit.measures.chance import ALPHA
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

_LEAK_SIGNAL = 0.9
_COPY = 0.95  # symmetric uncertainty; with few rows per class, chance hides a copy from signal
_CHECK = "so check that it is known before the outcome."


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


@_gives("constant")
def _has_one_bin(feature: Evidence) -> str | None:
    if feature.tested_bins > 1:
        return None
    only = "is missing" if feature.missing else "falls in one bin"
    return f"Every row {only}, so it says nothing about the target."


@_gives("noise")
def _is_small_and_within_chance(feature: Evidence) -> str | None:
    if feature.q_value < ALPHA or feature.big:
        return None
    return (
        f"It gains {feature.gain:.2g} bits, where a shuffled target gives about "
        f"{feature.chance_gain:.2g} (q = {feature.q_value:.2g})."
    )


@_gives("unproven")
def _is_within_chance(feature: Evidence) -> str | None:
    if feature.q_value < ALPHA:
        return None
    doubt = f"there are too few rows to rule out chance (q = {feature.q_value:.2g})"
    return f"{_difference(feature)}, but {doubt}."


@_gives("suspect")
def _explains_nearly_all(feature: Evidence) -> str | None:
    if feature.signal < _LEAK_SIGNAL:
        return None
    return f"It alone explains {percent(feature.signal)} of the target's entropy, {_CHECK}"


@_gives("suspect")
def _copies_the_target(feature: Evidence) -> str | None:
    if feature.likeness < _COPY:
        return None
    what = "ranges of the target" if feature.target.numeric else "the target's classes"
    return f"Its bins are {what} under other names, {_CHECK}"


@_gives("suspect")
def _separates_the_classes(feature: Evidence) -> str | None:
    if feature.column.separation < _LEAK_SIGNAL:
        return None
    explained = percent(feature.column.separation)
    return f"Cut into a range per class, it explains {explained} of the target's entropy, {_CHECK}"


@_gives("suspect")
def _singles_out_a_class(feature: Evidence) -> str | None:
    if not feature.pure_share:
        return None
    share = percent(feature.pure_share)
    return f"It singles out {share} of one class, almost without error, {_CHECK}"


@_gives("weak")
def _is_small(feature: Evidence) -> str | None:
    return None if feature.big else f"{_difference(feature)}: real, but small."


@_gives("keep")
def _is_real_and_big(feature: Evidence) -> str:
    return f"{_difference(feature)}."


def _difference(feature: Evidence) -> str:
    if feature.bins == 1 or feature.contrast is None:
        return f"Fitting left one bin, where the default bins have a signal of {feature.signal:.2g}"
    return feature.contrast.sentence(feature.column.require_bins().bins, feature.target)
