"""Score counted columns, many tables at a time."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from pdsplit.arrays import Floats
from pdsplit.measures import chance, leaks, scores, verdicts
from pdsplit.measures.counts import Counts
from pdsplit.reading.spelling import NUMBER_BLANKS
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.sums import Tally, stacked
from pdsplit.tally.target import Target

# A name, and its value for each feature.
Scores: TypeAlias = dict[str, Floats]

_EVIDENCE = (
    *("signal", "blind_gain", "blind_bins", "chance_gain"),
    *("p_value", "big", "pure_leak", "copy"),
)
_SHAPE = ("bins", "missing", "high_bin", "high_class", "low_bin")
_STACK_CELLS = 1 << 15  # so that a stack's temporaries stay in cache
_STORY_ROWS = 20
_LEAK_KS = 0.45  # no class lies half in levels of its own at a lower KS


def score(columns: Sequence[Column], target: Target) -> Scores:
    """Every score of every column. A column that could not be counted gets NaN."""
    measures = (*scores.ANY_TARGET, *(scores.TWO_CLASSES if target.binary else ()))
    names = (*(measure.__name__ for measure in measures), *_EVIDENCE, *_SHAPE)
    table = np.full((len(names), len(columns)), np.nan)
    table[names.index("missing")] = [column.missing for column in columns]

    def fill(places: list[int], found: Scores) -> None:
        table[np.ix_([names.index(name) for name in found], places)] = list(found.values())

    shown = {place: column.binned for place, column in enumerate(columns) if column.binned}
    blind = {place: column.blind for place, column in enumerate(columns) if column.blind}
    for places, binned, counts in _stacks(shown):
        found = {measure.__name__: measure(counts) for measure in measures} | _shape(counts, binned)
        if not blind.keys() >= set(places):
            found |= _evidence(counts, binned, target)
        fill(places, found)
    # Fitted bins flatter noise, so the evidence for those is that of the default bins.
    for places, binned, counts in _stacks(blind):
        fill(places, _evidence(counts, binned, target))
    return dict(zip(names, table, strict=True))


def _stacks(counted: dict[int, Binned]) -> Iterator[tuple[list[int], list[Binned], Counts]]:
    """Tables to score together, with their places. Longest first, so padding wastes little."""
    size = {place: binned.tally.layers[0].size for place, binned in counted.items()}
    longest_first, start = sorted(size, key=size.__getitem__, reverse=True), 0
    while start < len(size):
        places = longest_first[start : start + _STACK_CELLS // size[longest_first[start]] + 1]
        binned = [counted[place] for place in places]
        yield places, binned, stacked([each.tally for each in binned]).counts
        start += len(places)


def _evidence(counts: Counts, binned: Sequence[Binned], target: Target) -> Scores:
    """How much of each table's gain is beyond chance, and whether that is plenty or too much."""
    luck = chance.chance_gain(counts)
    signal, p_value = chance.signal(counts, luck), chance.p_value(counts)
    pure, copy = np.zeros(len(signal)), scores.symmetric_uncertainty(counts)
    if two := leaks.main_classes(counts):
        main = counts if counts.binary else Counts(counts.cells[..., two])
        strong = (scores.ks(main) > _LEAK_KS) & (p_value < chance.ALPHA)
        for place in np.flatnonzero(strong).tolist():
            pure[place] = _pure_leak(
                binned[place].bins, Tally(binned[place].tally.layers[..., two])
            )
    if target.numeric and not counts.binary:
        copy = np.where(leaks.ranges_of_the_target(counts, signal), 1.0, copy)
    return {
        "signal": signal,
        "blind_gain": scores.info_gain(counts),
        "blind_bins": counts.bins,
        "chance_gain": luck,
        "p_value": p_value,
        "big": verdicts.big_enough(counts, signal).astype(float),
        "pure_leak": pure,
        "copy": copy,
    }


def _pure_leak(bins: Bins, tally: Tally) -> float:
    """The worst of: its levels; filled in or empty; and that, with the commonest as empty too."""
    ordinary = np.zeros(len(tally), int)
    if isinstance(bins, Intervals):
        found, single = [], [*bins.lone, *range(bins.regular, bins.missing)]
    else:
        found, single = [leaks.pure_leak(tally.counts)], list(range(bins.missing))
        ordinary[:-1] = [name.casefold() in NUMBER_BLANKS for name in bins.names]
    for slot in (bins.missing, max(single, key=tally.rows.item, default=bins.missing)):
        ordinary[slot] = 1
        found.append(leaks.filled_leak(tally.merged(ordinary, 2).counts))
    return max(found)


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
