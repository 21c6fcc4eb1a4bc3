"""Work side by side. NumPy and Arrow release the interpreter's lock while they count."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Done = TypeVar("Done")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(_CORES, 4)


def in_threads(work: Callable[[Any], Done], items: Iterable[Any], ahead: int = 1) -> Iterator[Done]:
    """Each item's result, in order. Only `ahead` items wait their turn, which bounds memory."""
    if isinstance(items, Sized) and len(items) < 2:
        yield from map(work, items)
        return
    pool, running = ThreadPoolExecutor(THREADS), deque[Future[Done]]()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) >= THREADS + ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)  # so that an interrupt need not wait for the rest
