"""Progress for work that turns out to be long. Short work shows nothing, and pays nothing."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

PATIENCE = 2.0  # seconds

# The panel listens here, in place of the bar. Its listener raises to stop the work.
listener: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "listener", default=None
)


def track(
    items: Iterable[Item], total: int | None, label: str, began: float | None = None
) -> Iterator[Item]:
    """The items, with a bar once two seconds have passed since `began`, by default now."""
    listen, began, bar = listener.get(), began or time.monotonic(), None
    try:
        for done, item in enumerate(items, 1):
            yield item
            if listen:
                listen(label, done, total)
            elif bar is not None:
                bar.update()
            elif time.monotonic() - began > PATIENCE:
                from tqdm.auto import tqdm

                bar = tqdm(desc=label, total=total, initial=done, leave=False)
    finally:
        if bar is not None:
            bar.close()
