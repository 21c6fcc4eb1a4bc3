"""Bins with their sums: what the rest of the package means by a feature's table."""

from collections.abc import Hashable, Sequence

import numpy as np
from msgspec import Struct

from pdsplit._utils.arrays import Codes
from pdsplit._utils.messages import quoted, unknown
from pdsplit.binning.bins import Bins, Levels
from pdsplit.measures.sums import Sums


class Binned(Struct, frozen=True, gc=False):
    """Bins, and the sums of each, up to `missing`."""

    bins: Bins
    sums: Sums

    @property
    def shown(self) -> Codes:
        """The bins that a table lists: those with rows, and any empty range among them."""
        shown = self.sums.sizes > 0
        if self.bins.regular > 1:
            shown[: self.bins.regular] = True
        return np.flatnonzero(shown)

    def code_of(self, name: Hashable, label: object) -> int:
        """The bin that a table lists under a label. `name` is the feature's, for the error."""
        labels = self.bins.labels
        codes: dict[str, int] = {labels[code]: code for code in self.shown.tolist()}
        if str(label) not in codes:
            raise unknown(f"bin of {quoted(name)} is", label, codes)
        return codes[str(label)]

    def regrouped(self, groups: Sequence[Sequence[int]], special: Sequence[int]) -> "Binned":
        """Levels merged into these groups of codes, and then the `special` ones."""
        assert isinstance(self.bins, Levels)
        bins, new_code = self.bins.merged(groups, special)
        return Binned(bins, self.sums.merged(new_code, bins.missing + 1))
