"""Progress for work that turns out to be long. Short work shows nothing, and pays nothing."""

import sys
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
            from tqdm import tqdm

            file: Any = _Output() if in_a_kernel() else None
            self._bar = tqdm(
                desc=self.label, total=self.total, initial=self.done, leave=False, file=file
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def track(items: Iterable[Item], total: int | None, label: str) -> Iterator[Item]:
    """The items, each a step of a meter."""
    with Meter(label, total) as meter:
        meter.step(0)
        for item in items:
            yield item
            meter.step()


def in_a_kernel() -> bool:
    """Whether output goes to a notebook."""
    return hasattr(sys.modules.get("IPython") and sys.modules["IPython"].get_ipython(), "kernel")


class _Output:
    """A file that shows its last line in a notebook. A widget would leave an error once saved."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = {"text/plain": text.strip()}
        if self._handle is not None:
            self._handle.update(line, raw=True)
        elif text.strip():
            self._handle = display(line, raw=True, display_id=True)

    def flush(self) -> None:
        pass
