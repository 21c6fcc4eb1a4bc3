"""A feature's bins merged into a few groups, for tables that cross it with something else."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from pdsplit._utils.arrays import Codes, Floats, Mask, Values, code_type
from pdsplit.binning.binned import Binned
from pdsplit.binning.bins import Bins
from pdsplit.binning.edges import quantile_edges
from pdsplit.binning.histogram import Histogram, Histograms
from pdsplit.binning.ranges import Ranges
from pdsplit.reading.number_scale import NumberScale
from pdsplit.results.result import FeatureResult

_CELL_ROWS = 6  # of the rarer class, wanted in a pair's average cell


@dataclass(frozen=True)
class Axis:
    """`group_of` gives each bin's group. The last group is for missing values."""

    name: Hashable
    bins: Bins
    group_of: Codes
    size: int

    @property
    def coarse(self) -> bool:
        """Whether any group holds several values."""
        return self.bins.ranged or self.size <= self.bins.missing

    @property
    def gaps(self) -> Mask:
        """The groups that stand for no value: missing, or a number's placeholders or words."""
        first = self.bins.regular if self.bins.ordered else self.bins.missing
        return np.arange(self.size) >= int(self.group_of[first:].min())

    def codes(self, values: Values) -> Codes:
        """Each row's group."""
        return self.group_of.take(self.bins.assign(values))

    def labels(self) -> list[str]:
        """Each group's label."""
        return [self._label(group) for group in range(self.size)]

    def _label(self, group: int) -> str:
        codes = np.flatnonzero(self.group_of[:-1] == group).tolist()
        if len(codes) == 1:
            return self.bins.labels[codes[0]]
        if isinstance(self.bins, Ranges) and codes[-1] < self.bins.regular:
            return self.bins.span(codes[0], codes[-1])
        return f"({len(codes):,} others)"


def axes_of(features: Sequence[FeatureResult], ranges: int, levels: int) -> list[Axis]:
    """The default bins, as so many `ranges` of a number and so many `levels` at most."""
    if not features:
        return []
    tables = [feature.tested for feature in features]
    # The codes of a feature's ranges are cut at their quantiles, as if they were its values.
    histograms = []
    for binned in tables:
        rows = binned.sums.sizes[: binned.bins.regular if binned.bins.ordered else 0]
        codes = np.flatnonzero(rows).astype(float)
        histograms.append(Histogram(codes, codes, rows[rows > 0]))
    cuts = quantile_edges(Histograms.of(histograms), np.full(len(tables), ranges), NumberScale())
    return [
        _axis(feature.name, binned, own[own == own], levels)
        for feature, binned, own in zip(features, tables, cuts, strict=True)
    ]


def _axis(name: Hashable, binned: Binned, cuts: Floats, levels: int) -> Axis:
    bins, rows = binned.bins, binned.sums.sizes
    group_of = np.zeros(bins.missing + 2, int)
    first, groups = (bins.regular, len(cuts) + 1) if bins.ordered else (0, 0)
    group_of[:first] = cuts.searchsorted(np.arange(first), side="right")
    named = others = np.arange(first, bins.missing)
    if len(others) > (room := max(levels - groups, 1)):
        named = np.sort(others[(-rows[others]).argsort(kind="stable")[: room - 1]])
    group_of[others] = groups + len(named)
    group_of[named] = groups + np.arange(len(named))
    group_of[bins.missing :] = last = groups + min(len(others), room)
    return Axis(name, bins, group_of.astype(code_type(last + 1)), last + 1)


def coarse_axes(features: Sequence[FeatureResult]) -> list[Axis]:
    """As few groups as leave some rows of the rarer class in each cell of a pair."""
    if not features:
        return []
    sizes = features[0].require_bins().sums.counts.effective.by_class
    rarer = sizes.min() if len(sizes) == 2 else sizes.mean()
    groups = int((rarer / _CELL_ROWS) ** 0.5)
    return axes_of(features, 4 if groups >= 4 else 2, min(max(groups, 4), 12))
