"""A pandas frame: the simplest source."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Values
from pdsplit.messages import quoted, told_apart
from pdsplit.progress import track
from pdsplit.reading.cells import index_of, values_at
from pdsplit.sources import misread
from pdsplit.sources.base import Source
from pdsplit.sources.threads import in_threads
from pdsplit.tally.design import Batch, Design
from pdsplit.tally.jobs import Job, Plan, Result, attempt, follow, in_groups
from pdsplit.tally.sums import add

BATCH_ROWS = 1 << 21
THREADED_ROWS = 200_000  # below this, threads wait on each other more than they help
_CACHED_CELLS = 1 << 16
_PER_ROW = (pd.Series, pd.Index, np.ndarray, list, pd.api.extensions.ExtensionArray)


class FrameSource(Source):
    """Reads a frame where it lies, and never writes to it."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self._index = frame.columns
        # NaN equals nothing, so a dict finds it only as the one object np.nan.
        labels = [
            np.nan if isinstance(name, float) and name != name else name
            for name in frame.columns.tolist()
        ]
        names = told_apart(labels)
        self._renamed = {new: old for new, old in zip(names, labels, strict=True) if new is not old}
        self._places = {name: place for place, name in enumerate(names)}
        self._extra: dict[Hashable, Values] = {}
        self.dtypes = dict(zip(names, frame.dtypes.tolist(), strict=True))

    def __copy__(self) -> "FrameSource":
        twin = FrameSource(self.frame)
        twin._extra, twin.dtypes = dict(self._extra), dict(self.dtypes)
        return twin

    def column(self, given: Any, role: str) -> Hashable:
        """As for any source, but a value per row is also taken, as a column of our own."""
        if isinstance(given, _PER_ROW):
            return self._attach(given, role)
        name = super().column(given, role)
        if name in set(self._renamed.values()):
            raise ValueError(
                f"Several columns are named {quoted(name)}. Rename or drop all but one."
            )
        return name

    def _attach(self, given: Any, role: str) -> Hashable:
        if isinstance(given, list) and len(given) == 1 < len(self.frame):
            raise TypeError(f"{role} must be one name, not a list: {role}={quoted(given[0])}.")
        if isinstance(given, np.ndarray) and given.shape[1:] == (1,):
            given = given[:, 0]
        if getattr(given, "ndim", 1) != 1 or len(given) != len(self.frame):
            raise ValueError(
                f"{role} must be a column's name or have a value per row: the frame has "
                f"{len(self.frame):,} rows, and {role} has shape {np.shape(given)}."
            )
        if isinstance(given, pd.Series) and not given.index.equals(self.frame.index):
            raise ValueError(
                f"{role} is a Series whose index differs from the frame's. Align it with "
                ".reindex(df.index), or pass .to_numpy() if the rows are already in order."
            )
        series = pd.Series(given, copy=True)
        name = role if series.name is None else series.name
        if name in self._places and self.frame.iloc[:, self._places[name]].equals(series):
            return name
        (name,) = told_apart([name], self.dtypes)
        self._extra[name], self.dtypes[name] = values_at(series.to_frame(), 0), series.dtype
        return name

    def no_column(self, name: object) -> ValueError:
        """It may be in the index, or in the first rows."""
        if name is not None and name in set(self.frame.index.names):
            return ValueError(f"{quoted(name)} is in the index. Call reset_index() first.")
        cause = misread.below_a_title(name, self.frame)
        return ValueError(cause) if cause else super().no_column(name)

    def remarks(self, target: Hashable, design: Design) -> list[str]:
        """Repeated names, and signs that the frame is not what it seems."""
        notes = [f"{new} is another column named {old}." for new, old in self._renamed.items()]
        signs = [misread.shifted(self.frame), misread.in_the_index(self.frame)]
        last = next(reversed(self._places))
        if design.weights is None and design.counts is None and last not in {target}:
            signs.append(misread.aggregated(self.frame, last))
        return notes + list(filter(None, signs))

    def check_shape(self) -> None:
        """Also refuse a frame with no rows."""
        super().check_shape()
        if not len(self.frame):
            raise ValueError("The frame is empty: it has no rows.")

    def values(self, names: Iterable[Hashable]) -> dict[Hashable, Values]:
        """Whole columns, without copying."""
        if self.frame.columns is not self._index:
            self._places = FrameSource(self.frame)._places
        if any(len(values) != len(self.frame) for values in self._extra.values()):
            raise ValueError("The frame's length is no longer that of the target or the weights.")
        return {name: self._column(name) for name in names}

    def _column(self, name: Hashable) -> Values:
        if name in self._extra:
            return self._extra[name]
        if name not in self._places:
            raise FrameSource(self.frame).no_column(name)  # as the frame is now
        return values_at(self.frame, self._places[name])

    def subset(self, places: Codes, names: Iterable[Hashable]) -> "FrameSource":
        """A copy of some rows of some columns."""
        return FrameSource(frame_of(self.values(names), places))

    def sample(
        self, columns: Sequence[Hashable], design: Design, share: float, seed: int
    ) -> "FrameSource":
        """A seeded share of the rows."""
        return self.subset(design.draw(self.values(design.columns), share, seed), columns)

    def _batches(self, names: Iterable[Hashable]) -> list[Batch]:
        columns = self.values(names)
        if len(self.frame) <= BATCH_ROWS:
            return [columns]
        return [
            {name: values[start : start + BATCH_ROWS] for name, values in columns.items()}
            for start in range(0, len(self.frame), BATCH_ROWS)
        ]

    def total(self, job: Callable[[Batch], Any], columns: Sequence[Hashable]) -> Any:
        """The sum of a job over slices of the frame."""
        return reduce(add, map(job, self._batches(columns)))

    def solve(
        self, plans: Mapping[Hashable, Plan[Result]], design: Design
    ) -> dict[Hashable, Result]:
        """Finish a few columns before the next, while they are still in cache.

        Short columns go in step, which keeps the code of each stage in cache too.
        """
        batches = [
            (batch, design.rows(batch)) for batch in self._batches([*plans, *design.columns])
        ]

        def answer(jobs: dict[Hashable, Job]) -> Any:
            return reduce(add, (attempt(jobs, batch, rows) for batch, rows in batches))

        groups = in_groups(plans, _CACHED_CELLS // (len(self.frame) + 1) + 1)
        solved = per_column(partial(follow, answer=answer), groups, len(self.frame))
        return {name: result for group in solved for name, result in group.items()}


def per_column(work: Callable[[Any], Result], columns: Sequence[Any], rows: int) -> list[Result]:
    """Do some work for each column, side by side if the columns are long enough to gain by it."""
    threaded = rows >= THREADED_ROWS and len(columns) > 1
    results = in_threads(work, columns, ahead=len(columns)) if threaded else map(work, columns)
    return list(track(results, len(columns), "Reading columns"))


def frame_of(columns: Batch, places: Codes | slice) -> pd.DataFrame:
    """Some rows of some columns."""
    # Through Series, so that pandas does not guess a new dtype for objects.
    taken = (
        pd.Series(values[places], dtype=values.dtype, copy=False) for values in columns.values()
    )
    return pd.DataFrame(dict(enumerate(taken)), copy=False).set_axis(index_of(columns), axis=1)
