"""How the user wants one column binned."""

import math
from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec import Struct

from pdsplit._utils.arrays import Codes, Floats, Mask
from pdsplit._utils.messages import listing, quoted
from pdsplit.binning.bins import Bins
from pdsplit.binning.histogram import EXACT_VALUES, Histograms
from pdsplit.measures.counts import Counts
from pdsplit.measures.sums import Sums
from pdsplit.reading.calendar import PARTS
from pdsplit.reading.scales import Scale

VIEWS = ("ranges", "levels", "cleaned", *PARTS)
MIN_SHARE = 0.05
MONOTONE = ("auto", "up", "down", None)


class Method(NamedTuple):
    """A way to make bins. It has `edges` if it ignores the target, and `cuts` if it is fitted.

    `cuts` is given a stack of fine bins in order, and the features' whole tables. It says for each
    boundary whether to cut there: 2 is below the third bin. Levels go in the order of their rates.
    """

    name: str
    takes: tuple[str, ...]  # the options that it heeds
    edges: Callable[[Histograms, Codes, Scale], Floats] | None = None
    cuts: Callable[[Sums, Counts, "Recipe"], Mask] | None = None
    # A better way to group a few levels, which gives None for too many.
    groups: Callable[[Sums, "Recipe"], list[list[int]] | None] = lambda levels, recipe: None
    # How many fine bins it wants for so many rows, if the values are too many to list.
    fine_bins: Callable[[float, "Recipe"], int] = lambda rows, recipe: EXACT_VALUES
    pools_rare_levels: bool = True


class Recipe(Struct, frozen=True):
    """The binning options for one column.

    At most one is set of `bins`, `edges`, `groups` and `fixed`, the very bins of another report.
    `named` says that the options were meant for this very column, so that edges for text
    are a mistake, rather than a list meant for the frame's other columns.
    """

    method: Method
    bins: int | None = None
    edges: tuple[Any, ...] | None = None
    groups: tuple[tuple[Any, ...], ...] | None = None
    fixed: Bins | None = None
    special: tuple[Any, ...] = ()
    named: bool = False
    special_named: bool = False
    criterion: str = "info_gain"
    monotone: str | None = "auto"
    min_share: float | None = None
    min_events: int | None = None
    view: str | None = None  # one of `VIEWS`, or None to let the data choose

    @property
    def fitted(self) -> bool:
        """Whether the method looks at the target."""
        return self.method.cuts is not None

    @property
    def by_level(self) -> bool:
        """Whether the column is to be grouped by value, even if it holds numbers."""
        return bool(self.groups and self.named) or self.view not in (None, "ranges", "cleaned")

    @property
    def open_to_views(self) -> bool:
        """Whether nothing that was asked for says how to read the column."""
        cut = self.bins and self.named and not self.fitted
        return self.view is None and not (cut or self.by_hand)

    @property
    def by_hand(self) -> bool:
        """Whether the bins are given, so that no method makes them."""
        return not (self.edges is None and self.groups is None and self.fixed is None)

    @property
    def least_share(self) -> float:
        """The share of rows that a fitted bin needs."""
        return MIN_SHARE if self.min_share is None else self.min_share

    @property
    def limited(self) -> bool:
        """Whether the user gave a limit or a trend, which no value may escape by standing out."""
        limits = self.bins, self.min_share, self.min_events
        return self.monotone in ("up", "down") or any(each is not None for each in limits)

    def special_points(self, scale: Scale) -> set[float]:
        """The special values that lie on a scale. Others are words, or meant for other columns."""
        return {point for point in map(scale.point, self.special) if not math.isnan(point)}

    def edge_points(self, name: Hashable, scale: Scale) -> list[float] | None:
        """The given edges on a column's scale, unless they are meant for another kind."""
        if self.edges is None:
            return None
        # The outer bins are always open, so edges in the style of pd.cut need no infinities.
        given = [edge for edge in self.edges if not (isinstance(edge, float) and math.isinf(edge))]
        points = [scale.point(edge) for edge in given]
        wrong = [edge for edge, point in zip(given, points, strict=True) if math.isnan(point)]
        if wrong and not self.named and len(wrong) == len(given):
            return None
        if wrong:
            raise ValueError(
                f"The edges of {quoted(name)} must be {scale.form}s, not {listing(wrong)}."
            )
        if any(left >= right for left, right in pairwise(points)):
            raise ValueError(
                f"The edges of {quoted(name)} must increase, but are {listing(given, 12)}."
            )
        return points
