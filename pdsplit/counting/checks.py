"""Count columns again, to see whether a source has changed."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from itertools import compress
from typing import cast

import numpy as np
from msgspec.structs import astuple

from pdsplit._utils.arrays import Mask
from pdsplit.binning.levels import Levels
from pdsplit.binning.ranges import Ranges, RangeStack
from pdsplit.counting import jobs
from pdsplit.counting.column import Column
from pdsplit.counting.passes import Plan, Task, ask, in_stacks
from pdsplit.measures.sums import Sums, stacked


def check_tasks(columns: Mapping[Hashable, Column], width: int) -> Iterator[Task]:
    """Count columns again. Each plan gives the names of those whose sums now differ."""
    by_scale = defaultdict(list)
    for name, column in columns.items():
        if isinstance(bins := column.tested.bins, Ranges):
            by_scale[bins.scale].append(name)
        else:
            yield Task([name], _plan_level_check(column, bins))
    for names in in_stacks(by_scale.values(), width):
        yield Task(names, _plan_range_check([columns[name] for name in names]))


def _plan_level_check(column: Column, bins: Levels) -> Plan[list[Hashable]]:
    now = yield from ask([column.name], partial(jobs.level_sums, bins))
    return [column.name] if _differ([column], now[None])[0] else []


def _plan_range_check(columns: list[Column]) -> Plan[list[Hashable]]:
    names, bins = [each.name for each in columns], [each.tested.bins for each in columns]
    stack = RangeStack.of(cast(list[Ranges], bins))
    now, checksums = yield from ask(names, partial(jobs.range_sums, stack))
    other_values = checksums != np.array([each.checksum for each in columns], np.uint64)
    return list(compress(names, other_values | _differ(columns, now)))


def _differ(columns: list[Column], now: Sums) -> Mask:
    """Which tables of a stack are not the columns' own. `now` has a last bin for the unseen."""
    before = stacked([column.tested.sums for column in columns])
    differ: Mask = now.sizes[:, -1] > 0
    for old, new in zip(astuple(before), astuple(now[:, :-1]), strict=True):
        if old is not None:
            differ |= ~np.isclose(new, old, 1e-10, 0, equal_nan=True).all(axis=(1, 2))
    return differ
