"""Bins that are levels, or groups of them."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Values, code_type
from pdsplit._utils.messages import quoted
from pdsplit._utils.names import told_apart
from pdsplit.binning.codes import RARE, Later, hosts_of, require_some_known, with_guests
from pdsplit.reading.calendar import Calendar
from pdsplit.reading.cells import UnreadableError, distinct, form_of
from pdsplit.reading.later import later_points
from pdsplit.reading.spelling import MISSING, Spelling

USUAL_SPACES = " \t\n\r\xa0"
_NAMED_MEMBERS = 4

# Whether bins follow each other: as grades do, or only round the calendar.
Order: TypeAlias = Literal["ranked", "calendar"] | None


class Levels(Struct, frozen=True, dict=True, tag="levels"):
    """Bins of levels. `codes` has every trimmed spelling seen. The last few bins are `special`."""

    spelling: Spelling
    names: list[str]
    codes: dict[str, int]
    special: int = 0
    numbers: bool = False  # whether the levels were stored as numbers
    spaces: str = ""  # the outer spaces that were trimmed, other than the usual ones
    order: Order = None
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
        filled = (text for text, code in self.codes.items() if code != self.missing)
        return all(text in ("False", "True") for text in filled)

    @cached_property
    def labels(self) -> list[str]:
        """Each bin's label."""
        return with_guests([*map(str, told_apart(self.names, [MISSING])), MISSING], self.joined)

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
            if _is_spelled_out_float32(text):
                codes.setdefault(str(np.float32(text)), code)
        return codes

    def codes_of(self, texts: list[str]) -> Codes:
        """Each text's code, and after those the code of a null."""
        known, unseen = self._code_of_key, self.unknown
        codes = [known.get(key, unseen) for key in self.spelling.keys(texts)]
        return np.array([*codes, self.missing], code_type(self.missing + 2))

    def assign(self, values: Values) -> Codes:
        """Each row's code."""
        places, texts = self.distinct(values)
        return hosts_of(self.joined, self.codes_of(texts)).take(places)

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
            return Later(self.assign(points))
        codes = self.assign(values)
        was = "number" if self.numbers else "flag" if self.flags else "text"
        if form_of(values.dtype) not in (was, "category"):
            require_some_known(codes, self.missing, values, "other levels")
        return Later(codes)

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


def _is_spelled_out_float32(text: str) -> bool:
    """Whether a number is a float32 with all the digits that it has as a double."""
    plain_decimal = 9 < len(text) < 24 and "." in text and "e" not in text
    return plain_decimal and float(np.float32(text)) == float(text)
