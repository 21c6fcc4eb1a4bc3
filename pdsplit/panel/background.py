"""Run long work off the kernel's thread, with a progress bar and a button to stop it.

The work's thread never touches a widget. The browser asks for news while it runs, so every update
answers a message, which is what front ends such as Colab need.
"""

import threading
from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from pdsplit._utils import messages, progress
from pdsplit.panel.controls import bar, button, reveal
from pdsplit.render import pages

_WAIT = 0.5  # seconds that quick work gets to finish before any bar shows


class _StoppedError(Exception):
    """Raised inside the work, at its next step."""


class _Ticker(anywidget.AnyWidget):
    """Sends a message shortly after each change of `turn`."""

    _esm = pages.asset("ticker.js")
    turn = traitlets.Int().tag(sync=True)


class _Job(threading.Thread):
    """One piece of work. It waits for the one before, so that stopped work cannot pile up."""

    def __init__(self, work: Callable[[], Any], before: "_Job | None") -> None:
        super().__init__(daemon=True)
        self.work, self.before, self.stopped = work, before, False
        self.label, self.share = "Working", 0.0
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        if self.before:
            self.before.join()
            self.before = None
        progress.listener.set(self._heard)
        messages.muted.set(True)  # the panel shows the notes itself
        try:
            self._heard(self.label, 0, None)
            self.result = self.work()
        except Exception as error:  # no cell is running, so the panel must say it
            self.error = error

    def _heard(self, label: str, steps: int, total: int | None) -> None:
        if self.stopped:
            raise _StoppedError
        self.label, self.share = label, steps / (total or steps + 10)


class Background:
    """Runs one piece of work at a time. Starting another stops the last."""

    def __init__(self) -> None:
        self.meter, self.status = widgets.FloatProgress(max=1), widgets.HTML()
        self.button, self._ticker = button("", self._pressed), _Ticker()
        self.widget = bar(self.meter, self.status, self.button, self._ticker)
        self.job: _Job | None = None
        self._ticker.on_msg(lambda *_: self.poll())
        reveal(self.widget, False)

    def start(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """Do `work`, and hand its result to `done` unless it was stopped."""
        self.cancel()
        self.job, self._done = _Job(work, self.job), done
        self.job.start()
        self.job.join(_WAIT)
        self.poll()

    def poll(self) -> None:
        """Show how far the work is, or its outcome."""
        job = self.job
        if job is None or job.stopped:
            return
        if job.is_alive():
            self.meter.value = round(job.share, 2)
            self._say(f"{job.label}…", "Stop")
            self._ticker.turn += 1
            return
        self.cancel()
        if job.error:
            self._say(job.error, "Try again", "error")
        else:
            self._done(job.result)

    def cancel(self) -> None:
        """Stop at the work's next step, and show nothing."""
        if self.job:
            self.job.stopped = True
        reveal(self.widget, False)

    def _pressed(self) -> None:
        if self.job and self.job.stopped:
            self.start(self.job.work, self._done)
        else:
            self.cancel()
            self._say("Stopped.", "Start again")

    def _say(self, words: object, action: str, kind: str = "faint") -> None:
        self.status.value, self.button.description = pages.part("message", words, kind), action
        reveal(self.meter, action == "Stop")
        reveal(self.widget, True)
