"""Bins that are ranges of numbers, dates or durations."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, Values, padded
from pdsplit._utils.names import told_apart
from pdsplit.binning.assign import assign, in_precision
from pdsplit.binning.codes import Later, hosts_of, require_some_known, with_guests
from pdsplit.binning.levels import Levels
from pdsplit.reading.later import later_points
from pdsplit.reading.points import Points, stack_of
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import Spelling

_NEW_WORDS = 10  # more than this, and no number among them, is another kind of column
NO_WORDS = Levels(Spelling("among numbers"), [], {})


class Ranges(Struct, frozen=True, gc=False, tag="ranges"):
    """Bins `[left, right)` of an ordered column, then its special values, then its words.

    `singles` gives the value of each range that held only one, which is then its label.
    `written` says that the column was text, and whether a plain cast would read it. All
    the ordinary values that were counted lie within `bounds`, and `doubles` says that some of
    them could not have come from a float32.
    """

    scale: Scale
    edges: tuple[float, ...] = ()
    singles: dict[int, float] = field(default_factory=dict)
    specials: tuple[float, ...] = ()
    words: Levels = NO_WORDS
    written: Literal["plain", "styled"] | None = None
    bounds: tuple[float, float] | None = None
    doubles: bool = False
    joined: tuple[int, ...] = ()

    ordered: ClassVar = True
    view: ClassVar = "ranges"

    @property
    def kind(self) -> str:
        """What the ranking calls such a column."""
        return "number" if self.scale.form == "number" else "date"

    @property
    def regular(self) -> int:
        """The number of ranges."""
        return len(self.edges) + 1

    @property
    def ranked(self) -> int:
        """How many of the first bins have an order along which an effect can trend."""
        return len(self.edges) + 1

    @property
    def first_level(self) -> int:
        """The code of the first word."""
        return len(self.edges) + 1 + len(self.specials)

    @property
    def missing(self) -> int:
        """The code of missing values."""
        return len(self.edges) + 1 + len(self.specials) + len(self.words.names)

    @property
    def ranged(self) -> bool:
        """Whether any range holds several values."""
        return len(self.singles) < self.regular

    @property
    def labels(self) -> list[str]:
        """Each bin's label."""
        own = told_apart(map(self._own_label, range(self.missing + 1)))
        return with_guests(list(map(str, own)), self.joined)

    def label(self, code: int) -> str:
        """One bin's label."""
        return self.labels[code] if self.joined else self._own_label(code)

    def _own_label(self, code: int) -> str:
        if self.is_range(code):
            return self.span(code, code)
        if code >= self.first_level:
            return self.words.label(code - self.first_level)
        return self.scale.label(self.point(code))

    def is_range(self, code: int) -> bool:
        """Whether a bin is labelled as a range of values."""
        return code <= len(self.edges) and code not in self.singles

    def point(self, code: int) -> float:
        """The point of a bin that holds a single or a special value."""
        return self.singles[code] if code < self.regular else self.specials[code - self.regular]

    def phrase(self, code: int) -> str:
        """A bin that is not `missing`, as the end of a sentence."""
        return f"{'in' if self.is_range(code) else 'for'} {self.label(code)}"

    def span(self, first: int, last: int) -> str:
        """The label of a run of ranges."""
        left = f"[{self.scale.label(self.edges[first - 1])}" if first else "(-inf"
        right = self.scale.label(self.edges[last]) if last < len(self.edges) else "inf"
        return f"{left}, {right})"

    def edge_values(self) -> list[Any]:
        """The edges as the user would type them."""
        return list(map(self.scale.value, self.edges))

    def members(self) -> list[list[str]]:
        """Ranges have no levels."""
        return []

    def assign(self, values: Values) -> Codes:
        """Each row's code."""
        return hosts_of(
            self.joined, RangeStack.of([self]).assign(*stack_of([values], self.scale))[0]
        )

    def assign_later(self, name: Hashable, values: Values) -> Later:
        """Each code of rows that were not fitted on, unless the column is now of another kind."""
        points = later_points(name, values, self.scale, bool(self.written), self.edges)
        codes = self.assign(points)
        if len(points.words) > (_NEW_WORDS if self.written else 0):
            require_some_known(codes, self.missing, values, f"{self.scale.form}s")
        return Later(codes, self._novel(points.numbers, codes)) if self.bounds else Later(codes)

    def _novel(self, numbers: Floats, codes: Codes) -> Codes:
        """The places of the numbers that lie outside what their bin held in fitting."""
        lowest, highest = bounds = in_precision(np.array(self.bounds), numbers.dtype.type)
        if not (self.singles or ((numbers < lowest) | (numbers > highest)).any()):
            return codes[:0]
        limits = np.full((self.missing + 2, 2), [-np.inf, np.inf])
        limits[: self.regular] = bounds
        limits[list(self.singles)] = np.array(list(self.singles.values()))[:, None]
        limits[[host for code, host in enumerate(self.joined) if host != code]] = -np.inf, np.inf
        low, high = in_precision(limits, numbers.dtype.type).T
        return np.flatnonzero((numbers < low[codes]) | (numbers > high[codes]))


class RangeStack(Struct, frozen=True):
    """The ranges of a stack of columns that share a scale, as arrays."""

    scale: Scale
    edges: Floats
    specials: Floats
    words: list[Levels]
    missing: Codes

    @classmethod
    def of(cls, bins: Sequence[Ranges]) -> "RangeStack":
        """A stack of these."""
        edges, specials = (
            padded([own.edges for own in bins]),
            padded([own.specials for own in bins]),
        )
        missing = np.array([own.missing for own in bins])
        return cls(bins[0].scale, edges, specials, [own.words for own in bins], missing)

    @property
    def regular(self) -> Codes:
        """Each column's number of ranges."""
        return np.count_nonzero(~np.isnan(self.edges), axis=1) + 1

    def with_edges(self, edges: Floats) -> "RangeStack":
        """The same special values and words, after other ranges."""
        cut = replace(self, edges=edges)
        return replace(cut, missing=self.missing - self.regular + cut.regular)

    def assign(self, stack: Floats, texts: Mapping[int, Points]) -> Codes:
        """Each row's code in each column. `texts` are the columns that may have words, by place."""
        codes = assign(stack, self.edges, self.specials, self.missing)
        for place, points in texts.items():
            assert points.word is not None
            words, rows = self.words[place], points.word >= 0
            word_codes = words.codes_of(points.words) + self.missing[place, None] - words.missing
            codes[place, rows] = word_codes[points.word[rows]]
        return codes
