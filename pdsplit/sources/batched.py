"""Sources that are read pass by pass. An adapter only says how to sum a job over its batches."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import accumulate, chain, count
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.messages import plural
from pdsplit._utils.progress import Meter
from pdsplit.counting.design import Batch, Design
from pdsplit.counting.passes import Request, Task, add, answer, follow, together
from pdsplit.sources.base import STACK_CELLS, Source
from pdsplit.sources.frame import frame_of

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

    @property
    def stack_width(self) -> int:
        """The target's pass has shown how long the columns are."""
        return min(STACK_CELLS // (self._rows or STACK_CELLS) + 1, self.columns_at_once // 10)

    def solve(self, tasks: Sequence[Task], design: Design) -> list[Any]:
        """Each pass reads only the columns that still have a question."""
        passes = count(1)

        def one_pass(requests: list[Request]) -> Any:
            asked = {name for request in requests for name in request.names}
            names = [name for name in self.dtypes if name in asked]
            meter.restart(f"Pass {next(passes)}, {plural(len(names), 'column')}", None)
            return self._pass(partial(_answer, design, requests), [*design.columns, *names], meter)

        groups = defaultdict(list)
        for task, columns in zip(tasks, accumulate(len(task.names) for task in tasks), strict=True):
            groups[(columns - 1) // self.columns_at_once].append(task.plan)
        with Meter("Reading") as meter:
            found = [follow(together(plans), one_pass) for plans in groups.values()]
        return list(chain(*found))

    def draw(
        self, columns: Sequence[Hashable], design: Design, share: float, seed: int
    ) -> pd.DataFrame:
        """A seeded share of each batch's rows."""
        parts: list[pd.DataFrame] = self.total(partial(_draw, design, share, seed), columns)
        return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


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


def _answer(design: Design, requests: list[Request], batch: Batch) -> list[Any]:
    # Requests for the same column go one after the other, while the batch still holds it.
    place = {name: place for place, name in enumerate(batch)}
    order = sorted(range(len(requests)), key=lambda at: place[requests[at].names[0]])
    summaries = answer([requests[at] for at in order], batch, design.rows(batch))
    return [summaries[at] for at in np.argsort(order).tolist()]


def _draw(design: Design, share: float, seed: int, batch: Batch) -> tuple[pd.DataFrame]:
    return (frame_of(batch, design.draw(batch, share, seed)),)
