"""Sources that are read pass by pass. An adapter only says how to sum a job over its batches."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

import pandas as pd

from pdsplit.messages import plural
from pdsplit.progress import Meter
from pdsplit.sources.base import Source
from pdsplit.sources.frame import FrameSource, frame_of
from pdsplit.tally.design import Batch, Design
from pdsplit.tally.jobs import Job, Plan, Result, attempt, follow, in_groups
from pdsplit.tally.sums import add

BatchJob = Callable[[Batch], Any]


class BatchedSource(Source):
    """Follows all the columns' plans in step, so that each pass serves every one of them."""

    columns_at_once = 2000  # each holds a summary of up to 600 KB between passes
    _rows: int | None = None

    @abstractmethod
    def _sum(self, job: BatchJob, columns: list[Hashable], meter: Meter) -> Any:
        """`sum_of` the job's results for each batch. An adapter may set the meter's total."""

    def total(self, job: BatchJob, columns: Sequence[Hashable]) -> Any:
        """The sum of a job over every batch."""
        with Meter("Reading") as meter:
            return self._pass(job, columns, meter)

    def _pass(self, job: BatchJob, columns: Sequence[Hashable], meter: Meter) -> Any:
        found = self._sum(partial(_with_rows, job), list(dict.fromkeys(columns)), meter)
        if isinstance(found, Exception):
            raise found
        rows, summary = found or (0, None)
        if self._rows not in (None, rows):
            raise ValueError(
                f"The source had {self._rows:,} rows and now has {rows:,}. It has changed, or "
                "is a random sample, or a stream that can be read only once. Save it first."
            )
        if not rows:
            raise ValueError("The source is empty: it has no rows.")
        self._rows = rows
        return summary

    def solve(
        self, plans: Mapping[Hashable, Plan[Result]], design: Design
    ) -> dict[Hashable, Result]:
        """Each pass reads only the columns that still have a question."""
        passes = count(1)

        def answer(jobs: dict[Hashable, Job]) -> Any:
            meter.restart(f"Pass {next(passes)}, {plural(len(jobs), 'column')}", None)
            return self._pass(partial(_run_jobs, design, jobs), [*design.columns, *jobs], meter)

        with Meter("Reading") as meter:
            groups = (follow(group, answer) for group in in_groups(plans, self.columns_at_once))
            return {name: result for group in groups for name, result in group.items()}

    def sample(
        self, columns: Sequence[Hashable], design: Design, share: float, seed: int
    ) -> FrameSource:
        """A seeded share of each batch's rows."""
        parts = self.total(partial(_draw, design, share, seed), columns)
        filled = [part for part in parts if len(part)]
        return FrameSource(pd.concat(filled or parts, ignore_index=True))


def sum_of(results: Iterable[Any]) -> Any:
    """Add up results in order. None is that of an empty batch, or of no batches."""
    total = None
    for part in filter(None, results):
        total = part if total is None else add(total, part)
    return total


def counted(results: Iterable[Any], meter: Meter) -> Iterable[Any]:
    """The results, each a step of the meter, up to the first that is an error."""
    for result in results:
        meter.step()
        yield result
        if isinstance(result, Exception):
            return


def _with_rows(job: BatchJob, batch: Batch) -> Any:
    """A batch's length and summary. An error is returned, so that no engine wraps it."""
    try:
        rows = len(next(iter(batch.values())))
        return [rows, job(batch)] if rows else None
    except ValueError as error:
        return error


def _run_jobs(design: Design, jobs: dict[Hashable, Job], batch: Batch) -> dict[Hashable, Any]:
    return attempt(jobs, batch, design.rows(batch))


def _draw(design: Design, share: float, seed: int, batch: Batch) -> tuple[pd.DataFrame]:
    return (frame_of(batch, design.draw(batch, share, seed)),)
