"""The counting kernel: everything that is ever asked of one column of one batch.

A job takes the column and its rows and returns a summary that adds up over batches. Jobs
are plain functions with their arguments bound, so an engine can send them to its workers.
"""

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from pdsplit.arrays import Floats, Values
from pdsplit.binning.spread import Spread, spread_of
from pdsplit.reading.cells import UnreadableError, distinct
from pdsplit.reading.points import points_of
from pdsplit.reading.scales import Scale
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Binned
from pdsplit.tally.design import Batch
from pdsplit.tally.sums import Levels, Rows, Tally, TooManyLevels, levels_of

Result = TypeVar("Result")
Job: TypeAlias = Callable[[Values, Any], Any]

# A plan yields a job, is sent that job's sum over the source, and in the end returns a result.
Plan: TypeAlias = Generator[Job, Any, Result]


class DisagreeingPartsError(ValueError):
    """A pass met text that the dtype, or an earlier pass, gave no sign of."""


def attempt(jobs: Mapping[Hashable, Job], batch: Batch, rows: Rows) -> dict[Hashable, Any]:
    """Do each column's job. Unreadable cells are a finding about one column, not a failure."""
    summaries = {}
    for name, job in jobs.items():
        try:
            summaries[name] = job(rows.select(batch[name]), rows)
        except UnreadableError as error:
            summaries[name] = error
    return summaries


def follow(
    plans: Mapping[Hashable, Plan[Result]],
    answer: Callable[[dict[Hashable, Job]], dict[Hashable, Any]],
) -> dict[Hashable, Result]:
    """Run plans in step to their ends. `answer` does a round's jobs, as one pass would."""
    results: dict[Hashable, Any] = dict.fromkeys(plans)
    summaries: dict[Hashable, Any] = dict.fromkeys(plans)
    while summaries:
        jobs = {}
        for name, summary in summaries.items():
            plan = plans[name]
            try:
                jobs[name] = (plan.throw if isinstance(summary, Exception) else plan.send)(summary)
            except StopIteration as stop:
                results[name] = stop.value
        summaries = answer(jobs) if jobs else {}
    return results


def in_groups(plans: Mapping[Hashable, Result], size: int) -> list[dict[Hashable, Result]]:
    """The plans, so many at a time."""
    items = list(plans.items())
    return [dict(items[start : start + size]) for start in range(0, len(items), size)]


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
        bits = points.numbers.view(np.uint64 if points.numbers.itemsize == 8 else np.uint32)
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
    same_sums = np.allclose(now[:-1].layers, before.layers, 1e-10, 0, equal_nan=True)
    return same_values and same_sums and not now.rows[-1]
