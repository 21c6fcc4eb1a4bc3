"""A seeded glimpse of the rows, taken in the first pass, in which to look for units and time."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, Values
from pdsplit.counting.design import Target
from pdsplit.counting.passes import Plan, Task, ask, together
from pdsplit.counting.rows import Rows
from pdsplit.counting.sample import Sample
from pdsplit.measures.dependence import centred, level_scores, rank_scores
from pdsplit.reading.cells import UnreadableError, values_at
from pdsplit.reading.identity import Reader, identities, reader_of

_ALL_ROWS = 10_000  # up to here every row is taken
_ROOTS = 15  # times the root of the rows: then a unit of two rows shows in about 110 pairs
_END_COLUMNS = 50  # at each end of a wide table, where keys and dates stand


class Glimpse(NamedTuple):
    """Some rows, a `share` of all: each column's identities and reader, and the target's scores."""

    columns: dict[Hashable, Floats]
    readers: dict[Hashable, Reader]
    target: Floats
    share: float


def at_the_ends(names: Sequence[Hashable]) -> list[Hashable]:
    """The columns that are worth a look."""
    return [*names[:_END_COLUMNS], *names[_END_COLUMNS:][-_END_COLUMNS:]]


def glimpse_tasks(sample: Sample, dtypes: Mapping[Hashable, Any]) -> list[Task]:
    """A task for the target, and one for these columns, each of which is too quick for its own."""
    share = _share(sample)
    return [
        Task([sample.target.name], ask([sample.target.name], partial(_some_outcomes, share))),
        Task(list(dtypes), together(_plan_column(*column, share) for column in dtypes.items())),
    ]


def glimpse_of(sample: Sample, found: list[Any]) -> Glimpse:
    """The glimpse, from what its tasks found."""
    outcomes, columns = found
    classes, amounts = map(np.concatenate, zip(*outcomes, strict=True))
    read = [each for each in columns if each]
    target = target_scores(sample.target, classes, amounts)
    return Glimpse(
        {name: values for name, _, values in read},
        {name: reader for name, reader, _ in read},
        centred(target, np.ones(len(classes))),
        _share(sample),
    )


def outcomes_at(rows: Rows, places: Codes) -> tuple[Codes, Floats]:
    """Some rows' classes, and their values if the target is numeric, or else the classes again."""
    if rows.amounts is None:
        return rows.classes[places], rows.classes[places].astype(float)
    amounts = rows.amounts[places] / (1 if rows.mass is None else rows.mass[places])
    return rows.classes[places], amounts.astype(np.float32)  # so that weights break no tie


def target_scores(target: Target, classes: Codes, amounts: Floats) -> Floats:
    """The target as scores [score, row]."""
    return rank_scores(amounts)[None] if target.ordered else level_scores(classes, 5)


def _share(sample: Sample) -> float:
    return min(max(_ALL_ROWS, _ROOTS * math.sqrt(sample.rows)) / sample.rows, 1)


@lru_cache(maxsize=8)
def _places(rows: int, share: float) -> Codes:
    return np.sort(np.random.default_rng(0).choice(rows, round(rows * share), replace=False))


def _some_outcomes(share: float, _: list[Values], rows: Rows) -> tuple[Any]:
    return (outcomes_at(rows, _places(len(rows.classes), share)),)


def _some_cells(share: float, columns: list[Values], rows: Rows) -> tuple[Values]:
    return (rows.select(columns[0])[_places(len(rows.classes), share)],)


def _plan_column(
    name: Hashable, dtype: Any, share: float
) -> Plan[tuple[Hashable, Reader, Floats] | None]:
    values, *more = parts = yield from ask([name], partial(_some_cells, share))
    if more:
        whole = pd.concat([pd.Series(part, dtype=part.dtype) for part in parts if len(part)])
        (values,) = values_at(whole.to_frame(), [0])
    try:
        reader = reader_of(values, dtype)
        return name, reader, identities(values, reader)
    except UnreadableError:
        return None
