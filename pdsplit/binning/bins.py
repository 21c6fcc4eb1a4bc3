"""A feature's bins: the one mapping from cells to codes that tables and transforms share.

A code is a bin's number. The regular bins come first, then the special ones, then `missing`,
and after that comes the code for a word that fitting never saw. Once a missing or special bin has
been merged into another, `joined` gives each code's bin, and the merged code is no longer used.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, Values, code_type, padded
from pdsplit._utils.messages import quoted
from pdsplit._utils.names import told_apart
from pdsplit.binning.assign import assign, in_precision
from pdsplit.reading.calendar import Calendar
from pdsplit.reading.cells import UnreadableError, distinct, form_of
from pdsplit.reading.later import later_points
from pdsplit.reading.points import Points, stack_of
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import MISSING, Spelling

RARE, UNSEEN = "(rare)", "(unseen)"
USUAL_SPACES = " \t\n\r\xa0"
_NAMED_MEMBERS = 4
_NEW_WORDS = 10  # more than this, and no number among them, is another kind of column


class Later(NamedTuple):
    """Later rows' codes, and the places of those that lie where fitting saw no value."""

    codes: Codes
    novel: Codes


class Levels(Struct, frozen=True, dict=True, tag="levels"):
    """Bins of levels. `codes` has every trimmed spelling seen. The last few bins are `special`."""

    spelling: Spelling
    names: list[str]
    codes: dict[str, int]
    special: int = 0
    numbers: bool = False  # whether the levels were stored as numbers
    spaces: str = ""  # the outer spaces that were trimmed, other than the usual ones
    # Whether the bins follow each other: as grades do, or only round the calendar.
    order: Literal["ranked", "calendar"] | None = None
    calendar: Calendar | None = None  # if they are a part of a date
    rare: bool = False  # whether the level `RARE` stands for all that are not in `codes`
    joined: tuple[int, ...] = ()

    ordered: ClassVar = False
    ranged: ClassVar = False
    first_level: ClassVar = 0

    @property
    def kind(self) -> str:
        """What the ranking calls such a column."""
        return "date" if self.calendar else "category"

    @property
    def view(self) -> str:
        """How the column is read."""
        return self.calendar.part if self.calendar else "levels"

    @property
    def unknown(self) -> int:
        """The code of a level that is not among `codes`."""
        return self.codes[RARE] if self.rare else self.missing + 1

    @property
    def regular(self) -> int:
        """The number of bins that are neither special nor missing."""
        return len(self.names) - self.special

    @property
    def missing(self) -> int:
        """The code of missing values."""
        return len(self.names)

    @property
    def ranked(self) -> int:
        """How many of the first bins have an order along which an effect can trend."""
        return self.regular if self.order == "ranked" else 0

    @property
    def flags(self) -> bool:
        """Whether the levels are True and False."""
        return all(
            text in ("False", "True") or self.codes[text] == self.missing for text in self.codes
        )

    @cached_property
    def labels(self) -> list[str]:
        """Each bin's label."""
        return _with_guests([*map(str, told_apart(self.names, [MISSING])), MISSING], self.joined)

    def label(self, code: int) -> str:
        """One bin's label."""
        return self.labels[code]

    def is_range(self, code: int) -> bool:
        """Whether a bin is labelled as a range of values."""
        return False

    def phrase(self, code: int) -> str:
        """A bin that is not `missing`, as the end of a sentence."""
        return f"for {quoted(self.labels[code])}"

    def edge_values(self) -> list[Any]:
        """Levels have no edges."""
        return []

    def members(self) -> list[list[str]]:
        """The levels in each regular bin, one spelling of each."""
        members: list[dict[str | None, str]] = [{} for _ in range(self.missing + 1)]
        keys = self.spelling.keys(self.codes)
        for key, (text, code) in zip(keys, self.codes.items(), strict=True):
            members[code].setdefault(key, text)
        return [list(levels.values()) for levels in members[: self.regular]]

    @cached_property
    def _code_of_key(self) -> dict[str | None, int]:
        keys = self.spelling.keys(self.codes)
        codes = {**dict(zip(keys, self.codes.values(), strict=True)), None: self.missing}
        for digit, word in (("0", "false"), ("1", "true")):
            if self.flags and word in codes:  # flags may come back as numbers
                codes[digit] = codes[word]
        for text, code in self.codes.items() if self.numbers else ():
            if (
                9 < len(text) < 24
                and "." in text
                and "e" not in text
                and float(single := np.float32(text)) == float(text)
            ):
                codes.setdefault(str(single), code)  # a float32 that was named by all its digits
        return codes

    def codes_of(self, texts: list[str]) -> Codes:
        """Each text's code, and after those the code of a null."""
        known, unseen = self._code_of_key, self.unknown
        codes = [known.get(key, unseen) for key in self.spelling.keys(texts)]
        return np.array([*codes, self.missing], code_type(self.missing + 2))

    def assign(self, values: Values) -> Codes:
        """Each row's code."""
        places, texts = self.distinct(values)
        return hosts_of(self, self.codes_of(texts)).take(places)

    def distinct(self, values: Values) -> tuple[Codes, list[str]]:
        """The distinct texts that cells are read as, and each row's place among them, or -1."""
        return self.calendar.distinct(values) if self.calendar else distinct(values)

    def assign_later(self, name: Hashable, values: Values) -> Later:
        """Each code of rows that were not fitted on, unless the column is now of another kind."""
        if dates := self.calendar:
            points = later_points(name, values, dates.scale, bool(dates.written), ())
            if points.words and np.isnan(points.numbers).all() and not dates.written:
                raise UnreadableError(
                    f"holds {values.dtype} cells, and none is like the dates it had"
                )
            return Later(self.assign(points), np.zeros(0, int))
        codes = self.assign(values)
        was = "number" if self.numbers else "flag" if self.flags else "text"
        if form_of(values.dtype) not in (was, "category"):
            _require_some_known(codes, self.missing, values, "other levels")
        return Later(codes, np.zeros(0, int))

    def merged(
        self, groups: Sequence[Sequence[int]], special: Sequence[int]
    ) -> tuple["Levels", Codes]:
        """These groups of codes as bins, then the `special` ones; and each old code's new one."""
        every = [*groups, *([code] for code in special)]
        new_code = np.full(self.missing + 1, len(every))
        for new, group in enumerate(every):
            new_code[list(group)] = new
        moved = new_code.tolist()
        codes = {text: moved[code] for text, code in self.codes.items()}
        names = [group_name([self.names[code] for code in group]) for group in every]
        in_order = list(chain(*groups))
        order = self.order if in_order == sorted(in_order) else None
        return replace(self, names=names, codes=codes, special=len(special), order=order), new_code


def group_name(members: list[str]) -> str:
    """The label of a bin of several levels."""
    if len(members) <= _NAMED_MEMBERS + 1:
        return " | ".join(members)
    return f"{' | '.join(members[:_NAMED_MEMBERS])} | {len(members) - _NAMED_MEMBERS:,} more"


def _require_some_known(codes: Codes, missing: int, values: Values, held: str) -> None:
    if len(codes) and codes.min() >= missing and codes.max() > missing:
        raise UnreadableError(f"holds {values.dtype} cells, and none is like the {held} it had")


NO_WORDS = Levels(Spelling("among numbers"), [], {})


class Ranges(Struct, frozen=True, gc=False, tag="ranges"):
    """Bins `[left, right)` of an ordered column, then its special values, then its words.

    `singles` gives the value of each range that held only one, which is then its label.
    `written` says that the column was text, and whether a plain cast would read it. All
    the ordinary values that were counted lie within `bounds`.
    """

    scale: Scale
    edges: tuple[float, ...] = ()
    singles: dict[int, float] = field(default_factory=dict)
    specials: tuple[float, ...] = ()
    words: Levels = NO_WORDS
    written: Literal["plain", "styled"] | None = None
    bounds: tuple[float, float] | None = None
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
        return _with_guests(list(map(str, own)), self.joined)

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
        return hosts_of(self, RangeStack.of([self]).assign(*stack_of([values], self.scale))[0])

    def assign_later(self, name: Hashable, values: Values) -> Later:
        """Each code of rows that were not fitted on, unless the column is now of another kind."""
        points = later_points(name, values, self.scale, bool(self.written), self.edges)
        codes = self.assign(points)
        if len(points.words) > (_NEW_WORDS if self.written else 0):
            _require_some_known(codes, self.missing, values, f"{self.scale.form}s")
        if self.bounds is None:
            return Later(codes, np.zeros(0, int))
        # Each bin's lowest and highest point in fitting, as far as they are known.
        limits = np.full((self.missing + 2, 2), [-np.inf, np.inf])
        limits[: self.regular] = self.bounds
        limits[list(self.singles)] = np.array(list(self.singles.values()))[:, None]
        limits[[host for code, host in enumerate(self.joined) if host != code]] = -np.inf, np.inf
        low, high = in_precision(limits, points.numbers.dtype.type).T
        if not (self.singles or self.joined) and not (
            (points.numbers < low[0]).any() or (points.numbers > high[0]).any()
        ):
            return Later(codes, np.zeros(0, int))
        return Later(
            codes, np.flatnonzero((points.numbers < low[codes]) | (points.numbers > high[codes]))
        )


Bins: TypeAlias = Levels | Ranges


def hosts_of(bins: Bins, codes: Codes) -> Codes:
    """The bin that each code is in, after any merging."""
    if not bins.joined:
        return codes
    return np.array([*bins.joined, bins.missing + 1], codes.dtype).take(codes)


def _with_guests(labels: list[str], joined: Sequence[int]) -> list[str]:
    for code, host in enumerate(joined):
        if host != code:
            labels[host] += f" | {labels[code]}"
    return labels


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


def assign_later(name: Hashable, bins: Bins, values: Values) -> Later:
    """Each later row's code, or an error if the column is no longer what it was in fitting."""
    try:
        return bins.assign_later(name, values)
    except UnreadableError as error:
        raise ValueError(f"{quoted(name)} {error}. Convert it to what it was in fitting.") from None
