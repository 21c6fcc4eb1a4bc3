"""Measuring and printing."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Mapping


def best_times(calls: Mapping[str, Callable[[], object]], seconds: float = 3.0) -> dict[str, float]:
    """Each call's best time. Calls take turns, so that a busy spell slows them all alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for turn in range(200):
        due = [name for name in calls if turn < 3 or sum(times[name]) < seconds]
        gc.collect()
        # Whichever goes first finds the caches emptied by the collection, so that changes too.
        for name in due if turn % 2 else reversed(due):
            start = time.perf_counter()
            calls[name]()
            times[name].append(time.perf_counter() - start)
        if not due:
            break
    return {name: min(taken) for name, taken in times.items()}


def peak_bytes(call: Callable[[], object]) -> int:
    """The most memory that a call holds at once, in Python, NumPy and Arrow."""
    import pyarrow as pa

    usual = pa.default_memory_pool()
    pool = pa.proxy_memory_pool(usual)
    _POOLS.append(pool)
    pa.set_memory_pool(pool)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pa.set_memory_pool(usual)
    return peak + pool.max_memory()


_POOLS: list[object] = []  # a pool must outlive whatever it allocated


def compare(title: str, calls: Mapping[str, Callable[[], object]], seconds: float = 3.0) -> None:
    """Print the first call's time, then each other's and its ratio to the first."""
    (ours, our_time), *others = best_times(calls, seconds).items()
    print(f"{title}\n  {ours:<34}{our_time * 1000:>11,.1f} ms")
    for name, taken in others:
        print(f"  {name:<34}{taken * 1000:>11,.1f} ms  {taken / our_time:>6.1f}x")
