"""Score counted columns, many tables at a time, and gather what the rules weigh."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from pdsplit._utils.arrays import Floats, ratio
from pdsplit._utils.threads import in_threads
from pdsplit.binning.binned import Binned
from pdsplit.counting.allowance import Allowance
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.measures import chance
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import SCORES, info_gain, ks
from pdsplit.measures.significance import Significance, combined, significance
from pdsplit.measures.sums import similar_sizes, stacked
from pdsplit.measures.trend import trend
from pdsplit.verdicts import leaks
from pdsplit.verdicts.contrast import Contrast, contrasts
from pdsplit.verdicts.size import big_enough, has_a_telling_bin

# A name, and its value for each feature.
Scores: TypeAlias = dict[str, Floats]

_LEAK_KS = 0.45  # no class lies half in levels of its own at a lower KS


class Evidence(Struct, frozen=True, gc=False):
    """What is known of one feature. All from `signal` on is about the bins that are tested."""

    column: Column
    target: Target
    contrast: Contrast | None
    bins: float
    missing: float
    signal: float
    q_value: float
    trend: float  # its place in `TRENDS`, or NaN
    tested_bins: float
    gain: float
    chance_gain: float
    looks_big: float  # whether its most likely shape of effect is big enough
    big: float  # whether any is
    explained: float  # the share of the target's entropy, counting a copy as all of it
    pure_share: float


def weigh(columns: Sequence[Column], target: Target) -> tuple[Scores, Iterator[Evidence]]:
    """Every score of every column, and each one's evidence. An uncounted column gets NaN."""
    formulas = [name for name, each in SCORES.items() if target.binary or not each.needs_event]
    numbers = Evidence.__struct_fields__[3:]
    found = {name: np.full(len(columns), np.nan) for name in (*formulas, *numbers, "p_value")}
    found["missing"][:] = [column.missing for column in columns]
    contrast_of: dict[int, Contrast | None] = {}

    # Fitted bins flatter noise, and few bins lose evidence, so any default ones are tested.
    shown = {place: column.binned for place, column in enumerate(columns) if column.binned}
    default = {place: column.default for place, column in enumerate(columns) if column.default}

    def score(tables: dict[int, Binned], places: list[int]) -> None:
        binned = [tables[place] for place in places]
        sums = stacked([each.sums for each in binned])
        counts, scores = sums.counts, {}
        if tables is shown:
            scores = {name: SCORES[name].formula(counts) for name in formulas}
            scores["bins"] = counts.bins
            contrast_of.update(zip(places, contrasts(sums, counts, target.ordered), strict=True))
        if tables is default or not all(map(default.__contains__, places)):
            allowances = [columns[place].allowance for place in places]
            scores |= _beyond_chance(counts, binned, allowances, target)
        index = np.array(places)
        for name, values in scores.items():
            found[name][index] = values

    for tables in (shown, default):
        stacks = similar_sizes({place: each.sums for place, each in tables.items()})
        list(in_threads(partial(score, tables), stacks))

    found["p_value"] = np.minimum(found["p_value"] * [column.views_tried for column in columns], 1)
    found["q_value"] = chance.q_value(found["p_value"])
    found["trend"][found["q_value"] >= chance.ALPHA] = np.nan
    facts = map(contrast_of.get, range(len(columns))), *(found[name].tolist() for name in numbers)
    found["chance_share"] = chance_share(found["gain"], found["chance_gain"])
    kept = (*formulas, "signal", "trend", "p_value", "q_value", "bins", "missing", "chance_share")
    return {name: found[name] for name in kept}, map(Evidence, columns, repeat(target), *facts)


def chance_share(gain: Floats, by_chance: Floats) -> Floats:
    """The share of a gain that a shuffled target would give too."""
    return ratio(np.minimum(by_chance, gain), gain)


def _beyond_chance(
    counts: Counts, binned: Sequence[Binned], allowances: Sequence[Allowance], target: Target
) -> Scores:
    """How much of each table's gain is beyond chance, and whether that is plenty or too much."""
    ranked = np.array([each.bins.ranked for each in binned])
    effect = np.array([each.design_effect for each in allowances])
    found = significance(counts, ranked, target.ordered, effect)
    p_value, signal = found.p_value, found.signal
    if (effect > 1).any():
        second = np.array([each.second_p_value for each in allowances])
        p_value, signal = _with_second_test(found, effect, second)
    trends, pure = np.full(len(effect), np.nan), np.zeros(len(effect))
    big = big_enough(counts, found.most)
    if len(real := np.flatnonzero(p_value < chance.ALPHA)):
        own = counts[real]
        big[real] |= has_a_telling_bin(own, target.ordered)
        if target.binary or target.ordered:
            trends[real] = trend(own.effective, ranked[real])
        if two := leaks.main_classes(own):
            for place in real[ks(Counts(own.cells[..., two])) > _LEAK_KS].tolist():
                pure[place] = leaks.pure_share(binned[place].bins, binned[place].sums[:, two])
    missing_codes = [len(each.sums.rows) - 1 for each in binned]
    amounts = target.ordered and target.bins.ranged
    return {
        "missing": counts.bin_shares[np.arange(len(binned)), missing_codes],
        "signal": signal,
        "trend": trends,
        "p_value": p_value,
        "tested_bins": counts.bins,
        "gain": info_gain(counts),
        "chance_gain": found.chance_gain,
        "looks_big": big_enough(counts, found.size).astype(float),
        "big": big.astype(float),
        "explained": leaks.explained(counts, found.chance_gain, amounts),
        "pure_share": pure,
    }


def _with_second_test(first: Significance, effect: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The p-value and the signal. The second test counts for as much as the first has lost."""
    weight = np.where(np.isnan(second), 0, (1 - 1 / effect) / 2)
    both = combined(np.array([first.p_value, np.fmin(second, 1)]), np.array([1 - weight, weight]))
    vouched_for = second < np.minimum(first.p_value, chance.ALPHA)
    signal = np.where(vouched_for, first.plain_signal, first.signal)
    return np.where(weight > 0, both, first.p_value), signal
