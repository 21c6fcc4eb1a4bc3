"""The counting kernel: everything that is ever asked of one column of one batch.

A job takes the column and its rows and returns a summary that adds up over batches. Jobs
are plain functions with their arguments bound, so an engine can send them to its workers.
"""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from pdsplit.arrays import Floats, Values
from pdsplit.binning.spread import Spread, spread_of
from pdsplit.reading.cells import UnreadableError, distinct
from pdsplit.reading.scales import Scale
from pdsplit.reading.text import points_of
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Binned
from pdsplit.tally.sums import Levels, Rows, Tally, TooManyLevels, levels_of

Result = TypeVar("Result")
Job: TypeAlias = Callable[[Values, Any], Any]

# A plan yields a job, is sent that job's sum over the source, and in the end returns a result.
Plan: TypeAlias = Generator[Job, Any, Result]


class DisagreeingPartsError(ValueError):
    """A pass met text that the dtype, or an earlier pass, gave no sign of."""


def attempt(job: Job, values: Values, rows: Rows) -> Any:
    """Run a job. Cells that cannot be read are a finding about one column, not a failure."""
    try:
        return job(rows.select(values), rows)
    except UnreadableError as error:
        return error


def advance(plan: Plan[Any], summary: Any) -> Job:
    """A plan's next job. Like `next`, it raises StopIteration with the result."""
    return plan.throw(summary) if isinstance(summary, Exception) else plan.send(summary)


def follow(plan: Plan[Result], answer: Callable[[Job], Any]) -> Result:
    """Run one plan to its end."""
    summary = None
    try:
        while True:
            summary = answer(advance(plan, summary))
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]


def survey_levels(values: Values, rows: Rows) -> Levels | TooManyLevels:
    """The column's distinct texts, with their tally."""
    return levels_of(*distinct(values), rows)


def survey_words(scale: Scale, values: Values, rows: Rows | Levels) -> Levels | TooManyLevels:
    """The texts that cannot be read on the scale, with their tally."""
    points = points_of(values, scale)
    word = np.full(len(points.numbers), -1) if points.word is None else points.word
    return levels_of(word, points.words, rows)


def survey_numbers(
    scale: Scale, specials: Sequence[float], values: Values, rows: Rows | Levels
) -> Spread:
    """Where the column's rows lie."""
    return spread_of(_ordinary(scale, specials, values), rows.repeats)


def survey_windows(
    scale: Scale,
    specials: Sequence[float],
    windows: Sequence[tuple[float, float]],
    values: Values,
    rows: Rows | Levels,
) -> list[Spread]:
    """A closer look at the rows within each pair of inclusive bounds."""
    numbers, repeats = _ordinary(scale, specials, values).astype(float, copy=False), rows.repeats
    insides = ((numbers >= low) & (numbers <= high) for low, high in windows)
    return [
        spread_of(numbers.compress(inside), None if repeats is None else repeats[inside])
        for inside in insides
    ]


def _ordinary(scale: Scale, specials: Sequence[float], values: Values) -> Floats:
    numbers = points_of(values, scale).numbers
    if not specials:
        return numbers
    return np.where(np.isin(numbers, np.array(specials, numbers.dtype)), np.nan, numbers)


def count(bins: Bins, values: Values, rows: Rows | Levels) -> Tally:
    """The tally of each slot, `unseen` included."""
    if not isinstance(bins, Intervals):
        return rows.tabulate(bins.assign(values), bins.missing + 2)
    points = points_of(values, bins.scale)
    tally = rows.tabulate(bins.assign(points), bins.missing + 2)
    if points.word is None:
        bits = points.numbers.view(f"u{points.numbers.itemsize}")
        tally.checksum = int(np.add.reduce(bits, dtype=np.uint64))
    return tally


def plan_count(bins: Bins) -> Plan[Binned]:
    """The pass that counts rows in bins."""
    tally = yield partial(count, bins)
    if np.count_nonzero(tally.layers[0, -1]):
        raise DisagreeingPartsError
    return Binned(bins, tally[:-1])


def recount(binned: Binned) -> Plan[bool]:
    """Whether counting the same bins again gives the same tally."""
    before = binned.tally
    now: Tally = yield partial(count, binned.bins)
    same_values = before.checksum in (0, now.checksum)
    return (
        same_values and not now.rows[-1] and np.allclose(now[:-1].layers, before.layers, 1e-10, 0)
    )
