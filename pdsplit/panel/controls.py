"""Small helpers over ipywidgets."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets


def bar(*children: Any) -> Any:
    """A row of controls that wraps in a narrow window."""
    return widgets.HBox(children).add_class("pdsplit-bar")


def side_by_side(*sides: Any) -> Any:
    """Widgets in a row, which stack in a narrow window."""
    row = widgets.HBox([side.add_class("pdsplit-side") for side in sides])
    return row.add_class("pdsplit-sides")


def tabs(*titles: str) -> Any:
    """Buttons of which one is on."""
    return widgets.ToggleButtons(options=titles).add_class("pdsplit-tabs")


def button(description: str = "") -> Any:
    """A button as wide as its words."""
    return widgets.Button(description=description, layout={"width": "auto"})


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
