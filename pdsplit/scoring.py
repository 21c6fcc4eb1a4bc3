"""Score counted columns, many tables at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from pdsplit.arrays import Floats
from pdsplit.measures import chance, leaks, scores, verdicts
from pdsplit.measures.counts import Counts
from pdsplit.tally.bins import Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.sums import stacked

# A name, and its value for each feature.
Scores: TypeAlias = dict[str, Floats]

_EVIDENCE = (
    "signal",
    "blind_gain",
    "blind_bins",
    "chance_gain",
    "p_value",
    "big",
    "pure_leak",
    "copy",
)
_SHAPE = ("bins", "missing", "high_bin", "high_class", "low_bin")
_STACK_CELLS = 1 << 15  # so that a stack's temporaries stay in cache
_STORY_ROWS = 20
_LEAK_KS = 0.45  # no class lies half in levels of its own at a lower KS


def score(columns: Sequence[Column], binary: bool) -> Scores:
    """Every score of every column. A column that could not be counted gets NaN."""
    measures = (*scores.ANY_TARGET, *(scores.TWO_CLASSES if binary else ()))
    names = (*(measure.__name__ for measure in measures), *_EVIDENCE, *_SHAPE)
    table = dict(zip(names, np.full((len(names), len(columns)), np.nan), strict=True))
    table["missing"][:] = [column.missing for column in columns]

    shown = {place: column.binned for place, column in enumerate(columns) if column.binned}
    blind = {place: column.blind for place, column in enumerate(columns) if column.blind}
    # Fitted bins flatter noise, so the evidence for those is that of the default bins.
    for counted in (shown, blind):
        for places in _stacks(counted):
            binned = [counted[place] for place in places]
            counts = stacked([each.tally for each in binned]).counts
            found = {}
            if counted is shown:
                found = {measure.__name__: measure(counts) for measure in measures}
                found |= _shape(counts, binned)
            if counted is blind or not blind.keys() >= set(places):
                found |= _evidence(counts, binned)
            for name, values in found.items():
                table[name][places] = values
    return table


def _stacks(counted: dict[int, Binned]) -> list[list[int]]:
    """Group tables of about the same length, so that padding wastes little."""
    by_length = defaultdict(list)
    for place, binned in counted.items():
        _, slots, classes = binned.tally.layers.shape
        by_length[classes << max(slots.bit_length(), 5)].append(place)
    return [
        places[start : start + step]
        for cells, places in by_length.items()
        for step in [max(_STACK_CELLS // cells, 1)]
        for start in range(0, len(places), step)
    ]


def _evidence(counts: Counts, binned: Sequence[Binned]) -> Scores:
    """How much of each table's gain is beyond chance, and whether that is plenty or too much."""
    luck = chance.chance_gain(counts)
    signal, p_value = chance.signal(counts, luck), chance.p_value(counts)
    pure = np.zeros(len(signal))
    if counts.binary:
        for place in np.flatnonzero(
            (scores.ks(counts) > _LEAK_KS) & (p_value < chance.ALPHA)
        ).tolist():
            pure[place] = _pure_leak(binned[place])
    big = verdicts.big_enough(counts, signal).astype(float)
    found = (
        signal,
        scores.info_gain(counts),
        counts.bins,
        luck,
        p_value,
        big,
        pure,
        scores.symmetric_uncertainty(counts),
    )
    return dict(zip(_EVIDENCE, found, strict=True))


def _pure_leak(binned: Binned) -> float:
    bins, tally = binned.bins, binned.tally
    ordinary = np.zeros(len(tally), int)
    ordinary[-1] = 1
    ways = [tally.merged(ordinary, 2)]
    numbers = isinstance(bins, Intervals)
    single = (
        [*bins.lone, *range(bins.regular, bins.missing)]
        if isinstance(bins, Intervals)
        else range(bins.missing)
    )
    if single:
        ordinary[single[int(tally.rows[single].argmax())]] = 1
        ways.append(tally.merged(ordinary, 2))
    by_level = 0.0 if numbers else leaks.pure_leak(tally.counts)
    return max(by_level, *(leaks.filled_leak(way.counts) for way in ways))


def _shape(counts: Counts, binned: Sequence[Binned]) -> Scores:
    """The bins in use, the missing share, and the two bins that a reason should name."""
    tables = np.arange(len(binned))
    missing = counts.bin_shares[tables, [len(each.tally) - 1 for each in binned]]
    rows = counts.effective
    high_class = np.ones(len(binned), int)
    if not counts.binary:
        high_class = rows.residuals.max(axis=1).argmax(axis=1)
    # Shrunk toward the overall rate, so that a bin of a few rows does not tell the story.
    excess = counts.rates[tables, :, high_class] - counts.class_shares[tables, high_class, None]
    excess *= rows.by_bin / (rows.by_bin + _STORY_ROWS)
    empty = rows.by_bin == 0
    high = np.where(empty, -np.inf, excess).argmax(axis=1)
    low = np.where(empty, np.inf, excess).argmin(axis=1)
    return dict(zip(_SHAPE, (counts.bins, missing, high, high_class, low), strict=True))
