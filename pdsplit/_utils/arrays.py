"""The array types that every layer passes around, and small tools for them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.floating[Any]]
Codes: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# One column of one batch: a NumPy array or a pandas extension array.
Values: TypeAlias = Any

_SHORT = 10_000  # cells, below which setting up costs more than it saves
_SMALL_BUFFER = 512
BLOCK = 1 << 18  # numbers worked on at once: in cache, yet enough for threads not to queue


def ratio(top: Any, bottom: Any) -> Floats:
    """Divide, where a zero `bottom` counts as 1."""
    return top / (bottom + (bottom == 0))


def padded(lists: Sequence[Sequence[float] | Floats]) -> Floats:
    """Lists of any lengths as the rows of one array, filled out with NaN."""
    lengths = np.fromiter(map(len, lists), int, len(lists))
    if isinstance(lists[0], np.ndarray):
        return spread_out(np.concatenate(lists), lengths)
    return spread_out(np.fromiter(chain.from_iterable(lists), float), lengths)


def spread_out(values: Floats, lengths: Codes) -> Floats:
    """Consecutive runs of values as the rows of one array, filled out with NaN."""
    filled = np.arange(lengths.max()) < lengths[:, None]
    rows = np.full(filled.shape, np.nan)
    rows[filled] = values
    return rows


def as_tuples(rows: Floats) -> list[tuple[float, ...]]:
    """The reverse of `padded`: each row without its NaN."""
    filled = ~np.isnan(rows)
    flat, stops = tuple(rows[filled].tolist()), filled.sum(axis=1).cumsum().tolist()
    return list(map(flat.__getitem__, map(slice, [0, *stops], stops)))


def places_in_runs(lengths: Codes) -> tuple[Codes, Codes]:
    """For runs of these lengths, end to end: each item's run, and its place in that run."""
    run = np.arange(len(lengths)).repeat(lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths)[run]


def running_totals(stack: Floats) -> Floats:
    """For a stack [column, bin, ...]: the sum below each boundary, from 0 up to the whole."""
    below = np.zeros((len(stack), stack.shape[1] + 1, *stack.shape[2:]))
    stack.cumsum(axis=1, out=below[:, 1:])
    return below


def slices(length: int, step: int) -> Iterator[slice]:
    """A range, so many at a time."""
    return (slice(start, start + step) for start in range(0, length, step))


def code_type(codes: int) -> type[np.integer]:
    """The narrowest integer that holds so many codes."""
    return np.uint8 if codes <= 1 << 8 else np.uint16 if codes <= 1 << 16 else np.int64


def count_cells(cells: Codes, length: int, weights: Floats | None) -> Floats:
    """How many rows, or how much weight, each cell holds."""
    if len(cells) < _SHORT:
        return np.bincount(cells, weights, length).astype(float, copy=False)
    if weights is None and cells.dtype == np.uint8:
        return _count_bytes(cells, length)
    # A sparse row adds up its repeated entries twice as fast as bincount, and frees other threads.
    index = np.int32 if max(len(cells), length) < 2**31 else np.int64
    if weights is None:
        weights = np.ones(len(cells), index if length < len(cells) else float)
    if cells.view(f"u{cells.itemsize}").max() >= length:  # SciPy would write past the row's end
        raise IndexError("A column holds a code that none of its values has.")
    entries: Any = weights, cells.astype(index, copy=False), np.array([0, len(cells)], index)
    row = csr_array(entries, (1, length))
    return np.asarray(row.toarray()[0], float)


def _count_bytes(cells: Codes, length: int) -> Floats:
    """Read as pairs, bytes take half the steps. The pair table's margins are the counts."""
    even = len(cells) // 2 * 2
    pairs = count_cells(cells[:even].view(np.uint16), length * 256, None).reshape(-1, 256)
    odd_one = np.bincount(cells[even:], minlength=length)
    return pairs.sum(axis=0)[:length] + pairs.sum(axis=1) + odd_one


@contextmanager
def unbuffered() -> Iterator[None]:
    """NumPy copies broadcast rows to fill its buffer, which triples the time of a comparison."""
    usual = np.setbufsize(_SMALL_BUFFER)
    try:
        yield
    finally:
        np.setbufsize(usual)
