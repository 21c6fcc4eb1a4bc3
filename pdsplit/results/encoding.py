"""What each of a feature's bins becomes in `transform` and in SQL."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from pdsplit._utils.arrays import Mask, Values
from pdsplit._utils.names import told_apart
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins
from pdsplit.binning.codes import UNSEEN
from pdsplit.measures import scores


@dataclass(frozen=True)
class Encoding:
    """What each code becomes, a WoE or a label, and the codes that fitting never saw."""

    name: Hashable
    bins: Bins
    outputs: Values
    unseen: Mask

    @property
    def labelled(self) -> bool:
        """Whether the outputs are labels."""
        return bool(self.outputs.dtype == object)


def woe_encoding(name: Hashable, binned: Binned) -> Encoding:
    """Each bin's WoE or, with more than two classes, that of each class against the others."""
    sums = binned.sums
    if sums.cells.shape[-1] > 2:
        sums = sums.map(lambda table: np.stack([table.sum(axis=1) - table.T, table.T], axis=-1))
    woe = scores.woe(sums.counts).T
    return _encoding(name, binned, np.concatenate([woe, np.zeros_like(woe[:1])]))


def label_encoding(name: Hashable, binned: Binned) -> Encoding:
    """Each bin's label."""
    return _encoding(name, binned, np.array(told_apart([*binned.bins.labels, UNSEEN]), object))


def _encoding(name: Hashable, binned: Binned, outputs: Values) -> Encoding:
    unseen = np.ones(len(outputs), bool)
    unseen[binned.shown] = False
    return Encoding(name, binned.bins, outputs, unseen)
