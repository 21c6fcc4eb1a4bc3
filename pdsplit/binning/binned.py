"""Bins with their sums: what the rest of the package means by a feature's table."""

from collections.abc import Hashable, Sequence
from itertools import compress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Mask
from pdsplit._utils.messages import quoted, unknown
from pdsplit.binning.bins import Bins
from pdsplit.binning.codes import RARE
from pdsplit.binning.levels import Levels
from pdsplit.binning.ranges import Ranges
from pdsplit.measures.sums import PRIVATE_ROWS, Sums

FEW_LEVELS = 20  # that may all be named, however rare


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

    @property
    def shown_labels(self) -> list[str]:
        """The labels of those."""
        labels = self.bins.labels
        return [labels[code] for code in self.shown.tolist()]

    def code_of(self, name: Hashable, label: object) -> int:
        """The bin that a table lists under a label. `name` is the feature's, for the error."""
        codes = dict(zip(self.shown_labels, self.shown.tolist(), strict=True))
        if str(label) not in codes:
            raise unknown(f"bin of {quoted(name)} is", label, codes)
        return codes[str(label)]

    def pooled(self, rare: Mask) -> "Binned":
        """Some regular levels as the one level `RARE`, with their names forgotten."""
        bins = self.bins
        if not isinstance(bins, Levels) or not rare.any():
            return self
        gone = np.append(rare, np.zeros(bins.special + 1, bool))
        gone[bins.codes.get(RARE, rare.argmax())] = True
        code = np.count_nonzero(~gone[: bins.regular])
        new_code = (~gone).cumsum() - 1 + (np.arange(len(gone)) >= bins.regular)
        new_code[gone] = code
        names = list(compress(bins.names, ~gone))
        names.insert(code, RARE)
        codes = {text: int(new_code[old]) for text, old in bins.codes.items() if not gone[old]}
        pooled = replace(bins, names=names, codes=codes | {RARE: int(code)}, rare=True, order=None)
        return Binned(pooled, self.sums.merged(new_code, len(names) + 1))

    def regrouped(self, groups: Sequence[Sequence[int]], special: Sequence[int]) -> "Binned":
        """Levels merged into these groups of codes, and then the `special` ones."""
        assert isinstance(self.bins, Levels)
        bins, new_code = self.bins.merged(groups, special)
        return Binned(bins, self.sums.merged(new_code, bins.missing + 1))


def private_levels(binned: Binned, levels: int | None = None) -> Mask:
    """The regular bins that could single somebody out: rare ones, among many `levels`."""
    bins, rare = binned.bins, binned.sums.sizes[: binned.bins.regular] < PRIVATE_ROWS
    if isinstance(bins, Ranges) or bins.order or (levels or bins.missing) <= FEW_LEVELS:
        return np.zeros_like(rare)
    return rare


def discreet(binned: Binned) -> Binned:
    """The bins, with any private levels pooled."""
    many = not binned.bins.ordered and binned.bins.missing > FEW_LEVELS
    return binned.pooled(private_levels(binned)) if many else binned
