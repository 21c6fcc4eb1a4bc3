"""What the passes find out about one column."""

import math
from collections.abc import Hashable

from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.messages import quoted
from pdsplit.binning.binned import Binned


class Column(Struct, frozen=True, gc=False):
    """A counted column. `binned` is None if it could not be counted."""

    name: Hashable
    kind: str
    binned: Binned | None
    checksum: int = 0  # of the values, to notice when a source has changed
    default: Binned | None = None  # the default bins, if `binned` was fitted to the target
    notes: tuple[str, ...] = ()
    key: str | None = None  # what shows that its values are keys
    problem: str | None = None  # why else it could not be counted
    missing: float = math.nan  # the share of rows, if it could not be
    separation: float = 0.0  # the share of entropy that a range per class explains, if tried

    @property
    def usable(self) -> bool:
        """Whether its bins mean anything."""
        return not (self.key or self.problem)

    def require_bins(self) -> Binned:
        """The bins, or an error that says why there are none."""
        if self.binned is None:
            raise ValueError(f"{quoted(self.name)} has no bins. {self.key or self.problem}")
        return self.binned

    def noted(self, *notes: str) -> "Column":
        """The column, with more notes."""
        return replace(self, notes=(*self.notes, *notes))
