"""Progress for work that turns out to be long. Short work shows nothing, and pays nothing."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, Self, TypeVar

Item = TypeVar("Item")

PATIENCE = 2.0  # seconds

# The panel listens here, in place of the bar. Its listener raises to stop the work.
listener: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar(
    "listener", default=None
)


class Meter:
    """Counts steps, and shows a bar once two seconds have passed."""

    def __init__(self, label: str, total: int | None = None) -> None:
        self._listen, self._began = listener.get(), time.monotonic()
        self._bar: Any = None
        self.label, self.total, self.done = label, total, 0

    def restart(self, label: str, total: int | None) -> None:
        """Begin another stage, with no new wait for the bar."""
        self.__exit__()
        self.label, self.total, self.done = label, total, 0
        self.step(0)

    def step(self, steps: int = 1) -> None:
        """Some more is done."""
        self.done += steps
        if self._listen:
            self._listen(self.label, self.done, self.total)
        elif self._bar is not None:
            self._bar.update(steps)
        elif time.monotonic() - self._began > PATIENCE and self.done != self.total:
            from tqdm.auto import tqdm

            self._bar = tqdm(desc=self.label, total=self.total, initial=self.done, leave=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def track(items: Iterable[Item], total: int | None, label: str) -> Iterator[Item]:
    """The items, each a step of a meter."""
    with Meter(label, total) as meter:
        for item in items:
            yield item
            meter.step()
