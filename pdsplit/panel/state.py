"""All that the panel knows. Every view is drawn from one `State`, and changes it only by a new one.

The report on screen is made by running the state's calls, and the code on screen is those calls
printed, so the two cannot disagree.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pdsplit.report.report import Report

_KEPT_REPORTS = 30


class Call(Struct, frozen=True):
    """A call of one of a report's methods."""

    method: str
    arguments: tuple[Any, ...] = ()
    options: Mapping[str, Any] = {}

    def on(self, report: Report) -> Any:
        """What it returns."""
        return getattr(report, self.method)(*self.arguments, **self.options)

    def __str__(self) -> str:
        options = (f"{key}={_literal(value)}" for key, value in self.options.items())
        return f".{self.method}({', '.join([*map(_literal, self.arguments), *options])})"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    code = repr(value)
    return f'"{code[1:-1]}"' if code[0] == "'" and '"' not in code else code


Trail = tuple[tuple[Hashable, str], ...]


class State(Struct, frozen=True):
    """The bins drilled into, the edits made at each place, and what the user is looking at."""

    trail: Trail = ()
    edits: Mapping[Trail, tuple[Call, ...]] = {}
    tab: str = "Features"
    measure: str = "signal"
    find: str = ""
    verdict: str = ""
    page: int | None = None  # None is the page of the picked feature
    picked: Hashable = None
    sheet: str = "Bins"
    selected: tuple[int, ...] = ()  # rows of the picked feature's chart
    error: str = ""
    period: Hashable = None  # the column that stability goes over
    row: int = 0  # picked in an analysis' list

    @property
    def calls(self) -> list[Call]:
        """What makes the report on screen out of the first one."""
        calls = list(self.edits.get((), ()))
        for depth, place in enumerate(self.trail, 1):
            calls += [Call("within", place), *self.edits.get(self.trail[:depth], ())]
        return calls

    def code(self, *more: str) -> str:
        """The calls as Python, and any `more` after them."""
        calls = [*map(str, self.calls), *more]
        if len(calls) < 2:
            return "".join(["report", *calls])
        return "\n    ".join(["(", "report", *calls]) + "\n)"

    def edited(self, call: Call) -> "State":
        """With one more edit. It replaces the last one, if that only set the same things."""
        calls = self.edits.get(self.trail, ())
        if calls and _setting(calls[-1]) == _setting(call) and call.method == "rebin":
            calls = calls[:-1]
        edits = {**self.edits, self.trail: (*calls, call)}
        return replace(self, edits=edits, selected=(), picked=call.arguments[0])


def _setting(call: Call) -> tuple[Any, ...]:
    name, *bins = call.arguments
    return call.method, name, list(call.options), [type(each) for each in bins]


class Session:
    """The state of one panel, with its history. `draw` is called after every change."""

    def __init__(self, first: Report, other: Any, draw: Callable[[], None]) -> None:
        self.state, self.report, self.other = State(), first, other
        self.history: list[State] = []
        self._reports, self._draw = Reports(first), draw

    def look(self, **fields: Any) -> None:
        """Change what is looked at."""
        self.state = replace(self.state, **{"error": ""} | fields)
        self._draw()

    def edit(self, make: Callable[[], Call]) -> None:
        """Change some bins. A bad entry shows its error in place, and changes nothing."""
        self._go(lambda: self.state.edited(make()))

    def drill(self, name: Hashable, label: str) -> None:
        """Go into a bin, with the edits made there before if they still apply."""
        trail = (*self.state.trail, (name, label))
        below = replace(self.state, trail=trail, find="", verdict="", selected=(), picked=None)
        try:
            self._reports.of(below)
        except (ValueError, KeyError):
            below = replace(below, edits={**below.edits, trail: ()})
        self._go(lambda: below)

    def climb(self, depth: int) -> None:
        """Go back up the trail, to the feature that led down."""
        if depth >= len(trail := self.state.trail):  # the second of a double click
            return
        fields = {"picked": trail[depth][0], "find": "", "verdict": "", "tab": "Features"}
        self._go(lambda: replace(self.state, trail=trail[:depth], selected=(), **fields))

    def undo(self) -> None:
        """Take back the last edit, or step along the trail."""
        if self.history:
            self.report = self._reports.of(self.history[-1])
            self.state = replace(self.history.pop(), error="")
            self._draw()

    def _go(self, make: Callable[[], State]) -> None:
        try:
            state = make()
            self.report = self._reports.of(state)
        except (ValueError, TypeError, KeyError) as error:
            self.look(error=str(error))
            return
        self.history.append(self.state)
        self.state = state
        self.look(page=None, row=0)


class Reports:
    """The reports that states lead to. The latest are kept, so that going back is instant."""

    def __init__(self, first: Report) -> None:
        self.first = first
        self._made: dict[tuple[str, ...], Report] = {}

    def of(self, state: State) -> Report:
        """The report that a state's calls make."""
        report, calls = self.first, state.calls
        keys = [tuple(map(str, calls[: end + 1])) for end in range(len(calls))]
        done = max((end for end, key in enumerate(keys, 1) if key in self._made), default=0)
        if done:
            report = self._made[keys[done - 1]] = self._made.pop(keys[done - 1])
        for call, key in zip(calls[done:], keys[done:], strict=True):
            report = self._made[key] = call.on(report)
        for key in list(self._made)[:-_KEPT_REPORTS]:
            del self._made[key]
        return report
