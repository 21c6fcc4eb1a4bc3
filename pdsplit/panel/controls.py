"""Small helpers over ipywidgets."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets

from pdsplit.render import pages
from pdsplit.render.charts.bars import PAGE


def bar(*children: Any) -> Any:
    """A row of controls that wraps in a narrow window."""
    return widgets.HBox(children).add_class("pdsplit-bar")


def side_by_side(*sides: Any) -> Any:
    """Widgets in a row, which stack in a narrow window."""
    row = widgets.HBox([side.add_class("pdsplit-side") for side in sides])
    return row.add_class("pdsplit-sides")


def tabs(*titles: str) -> Any:
    """Buttons of which one is on."""
    buttons = widgets.ToggleButtons(options=[(title, title) for title in titles])
    return buttons.add_class("pdsplit-tabs")


def button(description: str, action: Callable[[], None]) -> Any:
    """A button as wide as its words."""
    made = widgets.Button(description=description, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made


def offer(choice: Any, options: Iterable[tuple[str, Any]], value: Any) -> None:
    """Set the options of a dropdown or of tabs, and its value."""
    if (options := tuple(options)) != choice.options:
        choice.options = options
    choice.value = value


def reveal(widget: Any, shown: bool) -> None:
    """Show or hide a widget."""
    widget.layout.display = None if shown else "none"


class Watch:
    """Tells of the changes that the user makes to widgets. Those made inside `with` it are ours."""

    def __init__(self) -> None:
        self._paused = 0

    def __call__(self, widget: Any, action: Callable[[Any], None]) -> Any:
        """The widget, which from now on hands each new value to `action`."""
        widget.observe(lambda change: None if self._paused else action(change.new), "value")
        return widget

    def __enter__(self) -> None:
        self._paused += 1

    def __exit__(self, *_: object) -> None:
        self._paused -= 1


class Pager:
    """Buttons that turn the pages of a list."""

    def __init__(self, turn_to: Callable[[int], None]) -> None:
        self.back = button("Previous", lambda: turn_to(self._page - 1))
        self.forward = button("Next", lambda: turn_to(self._page + 1))
        self.position, self._page = widgets.HTML(), 0
        self.widget = bar(self.back, self.position, self.forward)

    def show(self, page: int, total: int) -> range:
        """Turn to a page of so many rows, or to the nearest. It returns the rows on it."""
        self._page = min(max(page, 0), max(total - 1, 0) // PAGE)
        rows = range(total)[self._page * PAGE :][:PAGE]
        where = f"{rows.start + 1:,} to {rows.stop:,} of {total:,}"
        self.position.value = pages.part("message", where)
        self.back.disabled, self.forward.disabled = rows.start == 0, rows.stop == total
        reveal(self.widget, total > PAGE)
        return rows
