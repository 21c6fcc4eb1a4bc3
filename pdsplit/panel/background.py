"""Run long work off the kernel's thread, with a progress bar and a button to stop it."""

import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from pdsplit._utils import messages, progress
from pdsplit.panel.controls import bar, button, reveal
from pdsplit.render import pages

_WAIT = 0.5  # seconds that quick work gets to finish before any bar shows


class _StoppedError(Exception):
    """Raised inside the work, at its next step."""


class Background:
    """Runs one piece of work at a time. Starting another stops the last.

    A result is shown from the work's own thread, under `showing`. Whatever else draws in the same
    place holds that lock too, or a slow drawing could overwrite a later one.
    """

    def __init__(self) -> None:
        self.meter, self.status = widgets.FloatProgress(max=1), widgets.HTML()
        self.button = button()
        self.widget = bar(self.meter, self.status, self.button)
        self.thread: threading.Thread | None = None
        self._stop, self.showing = threading.Event(), threading.RLock()
        self.button.on_click(self._pressed)
        reveal(self.widget, False)

    def start(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """Do `work`, and hand its result to `done` unless it was stopped."""
        self._stop.set()
        self._last, self._stop = (work, done), threading.Event()
        self._say("Working…", "Stop")
        self.meter.value = 0
        self.thread = threading.Thread(target=self._run, args=(work, done, self._stop), daemon=True)
        self.thread.start()
        self.thread.join(_WAIT)

    def stop(self) -> None:
        """Stop at the work's next step."""
        self._stop.set()
        self._say("Stopped.", "Start again")

    def cancel(self) -> None:
        """Stop, and show nothing."""
        with self.showing:
            self._stop.set()
        reveal(self.widget, False)

    def _pressed(self, _: Any) -> None:
        if self._stop.is_set():
            self.start(*self._last)
        else:
            self.stop()

    def _run(
        self, work: Callable[[], Any], done: Callable[[Any], None], stop: threading.Event
    ) -> None:
        def listen(label: str, steps: int, total: int | None) -> None:
            if stop.is_set():
                raise _StoppedError
            self.status.value = pages.part("message", f"{label}…")
            self.meter.value = round(steps / (total or steps + 10), 2)

        progress.listener.set(listen)
        messages.muted.set(True)  # the panel shows the notes itself
        try:
            result = work()
            with self.showing:
                if not stop.is_set():
                    done(result)
                    reveal(self.widget, False)
        except _StoppedError:
            pass
        except Exception as error:  # no cell is running, so this is the only place to say it
            if not stop.is_set():
                stop.set()
                self._say(error, "Try again", "error")

    def _say(self, words: object, action: str, kind: str = "faint") -> None:
        self.status.value, self.button.description = pages.part("message", words, kind), action
        reveal(self.meter, action == "Stop")
        reveal(self.widget, True)
