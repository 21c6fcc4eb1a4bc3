"""What the passes find out about one column."""

import math
from collections.abc import Hashable

from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.messages import quoted
from pdsplit.binning.binned import Binned, discreet
from pdsplit.counting.allowance import Allowance


class Column(Struct, frozen=True, gc=False):
    """A counted column. `binned` is None if it could not be counted."""

    name: Hashable
    kind: str
    binned: Binned | None
    checksum: int = 0  # of the values, to notice when a source has changed
    default: Binned | None = None  # the bins on which chance is judged, if not `binned`
    fitted: bool = False  # whether `binned` may have seen the target
    notes: tuple[str, ...] = ()
    key: str | None = None  # what shows that its values are keys
    problem: str | None = None  # why else it could not be counted
    missing: float = math.nan  # the share of rows, if it could not be
    separation: float = 0.0  # the share of entropy that a range per class explains, if tried
    counter: bool = False  # whether its whole numbers count up, as row numbers and ranks do
    other_view: bool = False  # whether it is read in another way than usual
    views_tried: int = 1  # of which that was the best, if it was chosen
    allowance: Allowance = Allowance()

    @property
    def tested(self) -> Binned:
        """The bins on which chance is judged."""
        return self.default or self.require_bins()

    @property
    def usable(self) -> bool:
        """Whether its bins mean anything."""
        return not (self.key or self.problem)

    def require_bins(self) -> Binned:
        """The bins, or an error that says why there are none."""
        if self.binned is None:
            raise ValueError(f"{quoted(self.name)} has no bins. {self.key or self.problem}")
        return self.binned

    def shared_bins(self) -> Binned:
        """The bins, with no private level. Fitting has pooled those already."""
        return self.require_bins() if self.fitted else discreet(self.require_bins())

    def as_read(self, known: "Column") -> "Column":
        """Counted over some rows, with what reading found over all of them."""
        if not self.usable:
            return self
        return replace(self, notes=known.notes, counter=known.counter, other_view=known.other_view)

    def rebinned(self, binned: Binned) -> "Column":
        """In bins that may have been chosen for their outcome. Chance is judged as it was."""
        return replace(self, binned=binned, default=self.default or self.binned, fitted=True)

    def noted(self, *notes: str) -> "Column":
        """The column, with more notes."""
        return replace(self, notes=(*self.notes, *notes))
