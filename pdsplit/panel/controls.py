"""Small helpers over ipywidgets."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets


def bar(*children: Any) -> Any:
    """A row of controls that wraps in a narrow window."""
    return widgets.HBox(children).add_class("pdsplit-bar")


def reveal(widget: Any, shown: bool) -> None:
    """Show or hide a widget."""
    widget.layout.display = None if shown else "none"


class Watch:
    """Calls `action` when the user changes a widget. Changes made inside `with` it are ours."""

    def __init__(self, action: Callable[[], None], *watched: Any, trait: str = "value") -> None:
        self._paused = 0
        for widget in watched:
            widget.observe(lambda _: None if self._paused else action(), trait)

    def __enter__(self) -> None:
        self._paused += 1

    def __exit__(self, *_: object) -> None:
        self._paused -= 1
