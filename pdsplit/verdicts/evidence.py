"""Score counted columns, many tables at a time, and gather what the rules weigh."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from pdsplit._utils.arrays import Floats, ratio
from pdsplit.binning.binned import Binned
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.measures import chance
from pdsplit.measures.counts import Counts
from pdsplit.measures.scores import SCORES, info_gain, ks, symmetric_uncertainty
from pdsplit.measures.sums import Sums, stacked
from pdsplit.verdicts import leaks
from pdsplit.verdicts.contrast import Contrast, contrasts
from pdsplit.verdicts.size import big_enough

# A name, and its value for each feature.
Scores: TypeAlias = dict[str, Floats]

_STACK_CELLS = 1 << 16  # so that a stack's temporaries stay in cache
_LEAK_KS = 0.45  # no class lies half in levels of its own at a lower KS


class Evidence(Struct, frozen=True, gc=False):
    """What is known of one feature. All from `signal` on is about its default bins, if fitted."""

    column: Column
    target: Target
    contrast: Contrast | None
    bins: float
    missing: float
    signal: float
    q_value: float
    tested_bins: float
    gain: float
    chance_gain: float
    big: float
    likeness: float  # to the target, from 0 to 1
    pure_share: float


def weigh(columns: Sequence[Column], target: Target) -> tuple[Scores, Iterator[Evidence]]:
    """Every score of every column, and each one's evidence. An uncounted column gets NaN."""
    formulas = {
        name: each.formula for name, each in SCORES.items() if target.binary or not each.needs_event
    }
    numbers = Evidence.__struct_fields__[3:]
    found = {name: np.full(len(columns), np.nan) for name in (*formulas, *numbers, "p_value")}
    found["missing"][:] = [column.missing for column in columns]
    contrast_of: dict[int, Contrast] = {}

    def fill(places: list[int], scores: Scores) -> None:
        at = np.array(places)
        for name, values in scores.items():
            found[name][at] = values

    shown = {place: column.binned for place, column in enumerate(columns) if column.binned}
    default = {place: column.default for place, column in enumerate(columns) if column.default}
    for places, binned, sums in _stacks(shown):
        counts = sums.counts
        last = [len(each.sums.rows) - 1 for each in binned]
        scores = {name: formula(counts) for name, formula in formulas.items()}
        scores |= {"bins": counts.bins, "missing": counts.bin_shares[np.arange(len(last)), last]}
        if not all(map(default.__contains__, places)):
            scores |= _beyond_chance(counts, binned, target)
        fill(places, scores)
        contrast_of.update(zip(places, contrasts(sums, counts), strict=True))
    # Fitted bins flatter noise, so the evidence for those is that of the default bins.
    for places, binned, sums in _stacks(default):
        fill(places, _beyond_chance(sums.counts, binned, target))
    found["q_value"] = chance.q_value(found["p_value"])

    facts = map(contrast_of.get, range(len(columns))), *(found[name].tolist() for name in numbers)
    found["chance_share"] = chance_share(found["gain"], found["chance_gain"])
    kept = (*formulas, "signal", "p_value", "q_value", "bins", "missing", "chance_share")
    return {name: found[name] for name in kept}, map(Evidence, columns, repeat(target), *facts)


def chance_share(gain: Floats, by_chance: Floats) -> Floats:
    """The share of a gain that a shuffled target would give too."""
    return ratio(np.minimum(by_chance, gain), gain)


def _stacks(counted: dict[int, Binned]) -> Iterator[tuple[list[int], list[Binned], Sums]]:
    """Tables to score together, with their places. Longest first, so padding wastes little."""
    size = {place: binned.sums.rows.size for place, binned in counted.items()}
    longest_first, start = sorted(size, key=size.__getitem__, reverse=True), 0
    while start < len(size):
        places = longest_first[start : start + _STACK_CELLS // size[longest_first[start]] + 1]
        binned = [counted[place] for place in places]
        yield places, binned, stacked([each.sums for each in binned])
        start += len(places)


def _beyond_chance(counts: Counts, binned: Sequence[Binned], target: Target) -> Scores:
    """How much of each table's gain is beyond chance, and whether that is plenty or too much."""
    by_chance = chance.chance_gain(counts)
    signal, p_value = chance.signal(counts, by_chance), chance.p_value(counts)
    pure, likeness = np.zeros(len(signal)), symmetric_uncertainty(counts)
    if two := leaks.main_classes(counts):
        main = counts if counts.binary else Counts(counts.cells[..., two])
        for place in np.flatnonzero((ks(main) > _LEAK_KS) & (p_value < chance.ALPHA)).tolist():
            pure[place] = leaks.pure_share(binned[place].bins, binned[place].sums[:, two])
    if target.numeric and not counts.binary:
        likeness = np.where(leaks.ranges_of_the_target(counts, signal), 1.0, likeness)
    return {
        "signal": signal,
        "p_value": p_value,
        "tested_bins": counts.bins,
        "gain": info_gain(counts),
        "chance_gain": by_chance,
        "big": big_enough(counts, signal).astype(float),
        "likeness": likeness,
        "pure_share": pure,
    }
