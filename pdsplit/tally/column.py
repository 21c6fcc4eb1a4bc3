"""What the passes find out about one column."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pdsplit.arrays import Codes
from pdsplit.messages import quoted
from pdsplit.tally.bins import Bins, Groups
from pdsplit.tally.sums import Tally


@dataclass(slots=True)
class Binned:
    """Bins, and the tally of each slot up to `missing`."""

    bins: Bins
    tally: Tally

    @property
    def shown(self) -> Codes:
        """The slots that a table lists: those with rows, and any empty interval among them."""
        shown = self.tally.rows > 0
        if self.bins.regular > 1:
            shown[: self.bins.regular] = True
        return np.flatnonzero(shown)

    def regrouped(self, groups: Sequence[Sequence[int]], apart: Sequence[int]) -> "Binned":
        """Levels merged into these groups of slots, and then the `apart` slots."""
        assert isinstance(self.bins, Groups)
        bins, slot_of = self.bins.merged(groups, apart)
        return Binned(bins, self.tally.merged(slot_of, bins.missing + 1))


@dataclass(slots=True)
class Column:
    """A counted column.

    `flaw` is a verdict and its reason, if reading alone settled them. `binned` is None when
    the column could not be counted. `threshold_leak` is the share of the target's entropy
    that one threshold explains, where that is suspect. `blind` has the default bins, if `binned`
    was fitted to the target.
    """

    name: Hashable
    kind: str
    binned: Binned | None
    missing: float = float("nan")
    flaw: tuple[str, str] | None = None
    threshold_leak: float = 0.0
    blind: Binned | None = None
    notes: list[str] = field(default_factory=list)

    def require_bins(self) -> Binned:
        """The bins, or an error that says why there are none."""
        if self.binned is None:
            assert self.flaw is not None
            raise ValueError(f"{quoted(self.name)} has no bins. {self.flaw[1]}")
        return self.binned

    def blind_bins(self) -> Binned:
        """The bins that never saw the target, on which chance is judged."""
        return self.blind or self.require_bins()

    def with_bins(self, **changes: Any) -> "Column":
        """The same counts, on bins with some fields changed."""
        binned, blind = (
            each and Binned(replace(each.bins, **changes), each.tally)
            for each in (self.binned, self.blind)
        )
        return replace(self, binned=binned, blind=blind)

    def without_keys(self) -> "Column":
        """Safe to save or share: an identifier's labels are its values, so they are dropped."""
        return replace(self, binned=None, blind=None, notes=[]) if self.flaw else self
