"""The target's classes, and which of them is the event."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from pdsplit.messages import quoted
from pdsplit.tally.bins import Bins


@dataclass(frozen=True)
class Target:
    """The classes. With two, the event is the second.

    `class_of` maps each slot of `bins` to its class, or to -1 for rows that are left out.
    `numeric` says that the classes are ranges of a number, whose mean is worth showing.
    """

    name: Hashable
    bins: Bins
    class_of: list[int]
    classes: list[Any]
    numeric: bool = False

    @property
    def binary(self) -> bool:
        """Whether there are two classes."""
        return len(self.classes) == 2

    @property
    def positive(self) -> Any:
        """The event class, or None with more than two."""
        return self.classes[1] if self.binary else None

    def require_binary(self, call: str) -> None:
        """Refuse a call that needs an event, if there are more than two classes."""
        if not self.binary:
            raise ValueError(
                f"{call} needs two classes, and {quoted(self.name)} has {len(self.classes)}. "
                f"Pick the event: positive={quoted(self.classes[0])}."
            )

    def __str__(self) -> str:
        return f"{self.name} = {self.positive}" if self.binary else str(self.name)
