"""A pandas frame: the simplest source."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Values, slices
from pdsplit._utils.messages import quoted
from pdsplit._utils.names import index_of, told_apart
from pdsplit._utils.progress import track
from pdsplit._utils.threads import in_threads
from pdsplit.counting.design import Batch, Design
from pdsplit.counting.passes import Found, Request, Task, add, answer, follow
from pdsplit.reading.cells import values_at
from pdsplit.sources import misread
from pdsplit.sources.base import STACK_CELLS, Source

BATCH_ROWS = 1 << 21
THREADED_ROWS = 200_000  # below this, threads wait on each other more than they help
_PER_ROW = (pd.Series, pd.Index, np.ndarray, list, pd.api.extensions.ExtensionArray)


class FrameSource(Source):
    """Reads a frame where it lies, and never writes to it."""

    in_memory = True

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
        self._extra[name], self.dtypes[name] = values_at(series.to_frame(), [0])[0], series.dtype
        return name

    def index_columns(self) -> list[Hashable]:
        """The levels of the index that have a name, or hold dates."""
        index, names = self.frame.index, []
        for level, name in enumerate(index.names):
            values = index.get_level_values(level)
            if name is None and values.dtype.kind != "M" and not isinstance(values, pd.PeriodIndex):
                continue
            if name not in self.dtypes:
                names.append(self._attach(values, "index"))
        return names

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
        columns = {name: self._extra.get(name) for name in names}
        own = [name for name in columns if name not in self._extra]
        for name in filterfalse(self._places.__contains__, own):
            raise FrameSource(self.frame).no_column(name)  # as the frame is now
        arrays = values_at(self.frame, map(self._places.__getitem__, own))
        columns.update(zip(own, arrays, strict=True))
        return columns

    def subset(self, places: Codes, names: Iterable[Hashable]) -> "FrameSource":
        """A copy of some rows of some columns."""
        # As columns of our own, since a frame of thousands of columns is slow to build.
        part = FrameSource(pd.DataFrame(index=range(len(places))))
        part._extra = {name: values[places] for name, values in self.values(names).items()}
        part.dtypes = {name: self.dtypes[name] for name in part._extra}
        return part

    def draw(
        self, columns: Sequence[Hashable], design: Design, share: float, seed: int
    ) -> pd.DataFrame:
        """A seeded share of the rows."""
        return frame_of(self.values(columns), design.draw(self.values(design.columns), share, seed))

    def _batches(self, names: Iterable[Hashable]) -> list[Batch]:
        columns = self.values(names)
        if len(self.frame) <= BATCH_ROWS:
            return [columns]
        parts = slices(len(self.frame), BATCH_ROWS)
        return [{name: values[part] for name, values in columns.items()} for part in parts]

    def total(self, job: Callable[[Batch], Any], columns: Sequence[Hashable]) -> Any:
        """The sum of a job over slices of the frame."""
        return reduce(add, map(job, self._batches(columns)))

    @property
    def stack_width(self) -> int:
        """As many columns as stay in cache."""
        return STACK_CELLS // (len(self.frame) + 1) + 1

    def solve(self, tasks: Sequence[Task], design: Design) -> list[Any]:
        """Finish each task before the next, while its columns are still in cache."""
        names = [name for task in tasks for name in task.names]
        batches = [(each, design.rows(each)) for each in self._batches([*names, *design.columns])]

        def one_pass(requests: list[Request]) -> Any:
            return reduce(add, (answer(requests, batch, rows) for batch, rows in batches))

        cells = len(self.frame) * len(names) // max(len(tasks), 1)
        return per_column(lambda task: follow(task.plan, one_pass), tasks, cells)


def per_column(work: Callable[[Any], Found], columns: Sequence[Any], rows: int) -> list[Found]:
    """Do some work for each column, side by side if the columns are long enough to gain by it."""
    threaded = rows >= THREADED_ROWS
    results = in_threads(work, columns, ahead=len(columns)) if threaded else map(work, columns)
    return list(track(results, len(columns), "Reading columns"))


def frame_of(columns: Batch, places: Codes | slice) -> pd.DataFrame:
    """Some rows of some columns."""
    # Objects go through Series, so that pandas does not guess a new dtype for them.
    taken = (
        pd.Series(values[places], dtype=object) if values.dtype == object else values[places]
        for values in columns.values()
    )
    return pd.DataFrame(dict(enumerate(taken)), copy=False).set_axis(index_of(columns), axis=1)
