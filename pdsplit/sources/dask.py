"""A Dask frame. Partitions are counted and summed on the workers."""

import sys
from collections.abc import Hashable
from typing import Any

from dask.base import compute
from dask.callbacks import Callback
from dask.delayed import delayed

from pdsplit._utils.progress import Meter
from pdsplit.sources.batched import BatchedSource, BatchJob, counted, sum_of
from pdsplit.sources.frame import FrameSource

_FAN_IN = 8
_RETURNED = 16  # sums that come back from the workers, at most


class DaskSource(BatchedSource):
    """Dask reruns the tasks of a worker that is lost, and a task's result is all that counts."""

    def __init__(self, frame: Any) -> None:
        self._frame, self.dtypes = frame, frame.dtypes.to_dict()

    def _sum(self, job: BatchJob, columns: list[Hashable], meter: Meter) -> Any:
        shared = delayed(_Work(job, columns), traverse=False, pure=False)
        sums = [shared(part) for part in self._frame[columns].to_delayed()]
        keys, meter.total = {each.key for each in sums}, len(sums)
        while len(sums) > _RETURNED:
            sums = [delayed(sum_of)(sums[at : at + _FAN_IN]) for at in range(0, len(sums), _FAN_IN)]
        if client := _client():
            meter.total = len(sums)
            return sum_of(counted((future.result() for future in client.compute(sums)), meter))
        with Callback(posttask=lambda key, *_: meter.step(key in keys)):
            return sum_of(compute(*sums))


class _Work:
    """A job on one partition, which is itself read in batches if it is long."""

    def __init__(self, job: BatchJob, columns: list[Hashable]) -> None:
        self.job, self.columns = job, columns

    def __call__(self, part: Any) -> Any:
        return FrameSource(part).total(self.job, self.columns)


def _client() -> Any:
    if (distributed := sys.modules.get("distributed")) is None:
        return None
    try:
        return distributed.default_client()
    except ValueError:
        return None
