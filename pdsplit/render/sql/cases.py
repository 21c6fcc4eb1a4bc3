"""One feature's bins as a CASE."""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from pdsplit._utils.messages import quoted
from pdsplit.binning.codes import RARE, hosts_of
from pdsplit.binning.levels import USUAL_SPACES, Levels
from pdsplit.binning.ranges import Ranges
from pdsplit.reading.calendar import PARTS
from pdsplit.reading.number_scale import EXACT_INTEGERS, NumberScale
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import BLANKS, NUMBER_BLANKS, PLAIN_MARKS
from pdsplit.reading.text import CASTABLE
from pdsplit.reading.time_scales import CALENDAR, DateScale
from pdsplit.render.sql.dialects import Dialect
from pdsplit.results.encoding import Encoding

When: TypeAlias = tuple[str, int]  # a test, and the code of the rows that meet it

_LARGEST = sys.float_info.max
_FLAGS = {"True": ("true", "1", "1.0"), "False": ("false", "0", "0.0")}  # as engines cast to text
_LAST_MOMENT = int(np.datetime64("9999-12-31T23:59:59.999999").astype(int))


def number(value: float) -> str:
    """A literal that every engine reads as this very float. With no exponent it is a decimal."""
    digits = repr(value)
    return digits if isinstance(value, int) or "e" in digits else f"{digits}e0"


class Case:
    """Builds the tests that give each row of a column its bin."""

    def __init__(self, encoding: Encoding, dialect: Dialect) -> None:
        self.encoding, self.dialect = encoding, dialect
        self.cell = dialect.identifier(encoding.name)

    def lines(self) -> list[str]:
        """The WHEN and ELSE lines."""
        bins = self.encoding.bins
        branches, otherwise = self._ranges(bins) if isinstance(bins, Ranges) else self._levels(bins)
        return [
            *(f"WHEN {test} THEN {self._output(code)}" for test, code in branches),
            f"ELSE {self._output(otherwise)}",
        ]

    def _output(self, code: int) -> str:
        output = self.encoding.outputs[hosts_of(self.encoding.bins.joined, np.array([code]))[0]]
        return self.dialect.literal(output) if self.encoding.labelled else number(float(output))

    def _among(self, subject: str, codes: Mapping[str, int]) -> list[When]:
        """A test for each output, not each level, so that an engine can look levels up."""
        members, code_of = defaultdict(list), {}
        for literal, code in codes.items():
            members[output := self.encoding.outputs[code]].append(literal)
            code_of[output] = code
        return [(f"{subject} IN ({', '.join(members[each])})", code_of[each]) for each in members]

    def _trimmed(self, levels: Levels) -> str:
        spaces = "".join(dict.fromkeys(USUAL_SPACES + levels.spaces + "\u3000"))
        return self.dialect.trimmed(self.dialect.text(self.cell), spaces)

    def _blank(self, levels: Levels, blanks: frozenset[str]) -> str:
        seen = {text.lower() for text, code in levels.codes.items() if code == levels.missing}
        listed = map(self.dialect.literal, sorted(blanks.difference(levels.spelling.kept) | seen))
        folded = self.dialect.exact(f"LOWER({self._trimmed(levels)})")
        return f"{self.cell} IS NULL OR {folded} IN ({', '.join(listed)})"

    def _spellings(self, levels: Levels, first: int = 0) -> list[When]:
        """The spellings that fitting saw, and then those that differ from them as it allows."""
        dialect, text = self.dialect, self._trimmed(levels)
        codes = {each: code + first for each, code in levels.codes.items() if code < levels.missing}
        if levels.flags:
            codes = {each: codes[flag] for flag in codes for each in _FLAGS[flag]}
        if levels.spelling.rule == "codes":
            literals = {dialect.literal(each): code for each, code in codes.items()}
            return self._among(dialect.exact(text), literals)

        letters = set("".join(codes))
        marks = {odd: plain for odd, plain in PLAIN_MARKS.items() if {odd, plain} & letters}
        for odd, plain in marks.items():
            text = f"REPLACE({text}, {dialect.character(odd)}, {dialect.character(plain)})"
        text = dialect.single_spaced(text) if " " in letters else text
        folded = {}
        for each, code in codes.items():
            each = re.sub(" +", " ", each.translate(str.maketrans(marks)))
            if each.isascii():
                folded[dialect.literal(each.lower())] = code
                continue
            # Engines differ on the case of other alphabets, so there the engine folds both sides.
            for spelled in dict.fromkeys((each, each.lower(), each.upper(), each.title())):
                if spelled.casefold() == each.casefold():
                    folded[f"LOWER({dialect.literal(spelled)})"] = code
        return self._among(dialect.exact(f"LOWER({text})"), folded)

    def _levels(self, bins: Levels) -> tuple[list[When], int]:
        dialect, cell = self.dialect, self.cell
        codes = {
            text: code
            for text, code in bins.codes.items()
            if code < bins.missing and not (bins.rare and text == RARE)
        }
        absent = f"{cell} IS NULL"
        if dates := bins.calendar:
            if dates.written:
                cell, unreadable = self._read(dates.scale, dates.written, bins)
                absent += f" OR {unreadable}"
            places = {str(PARTS[dates.part].index(text)): code for text, code in codes.items()}
            branches = self._among(dialect.part(cell, dates.part, dates.scale.zone), places)
        elif bins.numbers:
            absent, branches = self._numbered_levels(codes)
        elif bins.spelling.rule == "exact" and not bins.flags:
            literals = {dialect.literal(text): code for text, code in codes.items()}
            branches = self._among(dialect.exact(dialect.text(cell)), literals)
        else:
            absent, branches = self._blank(bins, BLANKS), self._spellings(bins)
        return [(absent, bins.missing), *branches], bins.unknown

    def _numbered_levels(self, codes: dict[str, int]) -> tuple[str, list[When]]:
        """The test for a missing number, and those for levels that are numbers."""
        scale = NumberScale()
        points = {text: scale.point(text) for text in codes}
        cell = f"CAST({self.cell} AS {self.dialect.double})"  # they may be stored as text
        absent = f"{self.cell} IS NULL OR {self.dialect.is_nan(cell)}"
        whole = {text: codes[text] for text in codes if text.lstrip("-").isdigit()}
        if max(map(len, whole), default=0) > 15 and len(whole) == len(codes):
            return absent, self._among(self.cell, whole)  # a double would round these
        others = [
            (self._equals(cell, scale, points[text]), codes[text])
            for text in codes
            if text not in whole
        ]
        return absent, self._among(cell, whole) + others

    def _ranges(self, bins: Ranges) -> tuple[list[When], int]:
        cell, scale, words = self.cell, bins.scale, []
        absent = f"{cell} IS NULL"
        if bins.written:
            absent = self._blank(bins.words, NUMBER_BLANKS)
            cell, unreadable = self._read(scale, bins.written, bins.words)
            unknown = bins.words.unknown + bins.first_level
            words = [*self._spellings(bins.words, bins.first_level), (unreadable, unknown)]
        elif scale.form == "number":
            absent += f" OR {self.dialect.is_nan(cell)}"
        specials = [
            (self._equals(cell, scale, point), code)
            for code, point in enumerate(bins.specials, bins.regular)
        ]
        ranges = [(self._below(cell, scale, edge), code) for code, edge in enumerate(bins.edges)]
        return [(absent, bins.missing), *words, *specials, *ranges], len(bins.edges)

    def _read(self, scale: Scale, written: str, levels: Levels) -> tuple[str, str]:
        """The text as a value, and the test for text that is none."""
        if written == "styled":
            raise ValueError(
                f"{quoted(self.encoding.name)} is text that a plain SQL cast would not read as "
                f"pdsplit does. Store it as {scale.form}s and fit on that, or leave it out with "
                "features=."
            )
        kind = "timestamp"
        if isinstance(scale, NumberScale):
            kind = "bigint" if scale.origin else "double"
        return self.dialect.read(self._trimmed(levels), kind, CASTABLE[scale.form])

    def _equals(self, cell: str, scale: Scale, point: float) -> str:
        if math.isinf(point):
            return f"{cell} < {number(-_LARGEST)}" if point < 0 else f"{cell} > {number(_LARGEST)}"
        if isinstance(scale, NumberScale) and (scale.float32 or not _rounds_integers(point)):
            test = f"{cell} = {self._point(scale, point)}"
            single = self._as_single(cell, scale, point)
            return f"({test} OR {single})" if single else test
        # Every whole value that rounds to the point has its bin, and so has any past the calendar.
        after = max(point + 1, math.nextafter(point, math.inf))
        reached = f"NOT ({self._below(cell, scale, point)})"
        last = after > _LAST_MOMENT or (point == CALENDAR[1] and cell == self.cell)
        if scale.form == "date" and last:
            return reached
        below = self._below(cell, scale, after)
        if scale.form == "date" and point == CALENDAR[0]:
            return below
        return f"({reached} AND {below})"

    def _below(self, cell: str, scale: Scale, point: float) -> str:
        if math.isinf(point):
            return f"{cell} <= {number(_LARGEST)}"
        if isinstance(scale, DateScale):
            moment = np.datetime64(min(_first_integer(point), _LAST_MOMENT), "us")
            return self.dialect.before(cell, str(moment).replace("T", " "), bool(scale.zone))
        if not isinstance(scale, NumberScale):
            return self.dialect.shorter(cell, _first_integer(point))
        test = f"{cell} < {self._point(scale, point)}"
        single = self._as_single(cell, scale, point) if _single(point) < point else None
        return f"({test} AND NOT {single})" if single else test

    def _point(self, scale: NumberScale, point: float) -> str:
        if scale.float32 and abs(point) > 2**24:  # an engine would round an integer to a float32
            return number(point)
        if _rounds_integers(point) or (point.is_integer() and abs(point) < EXACT_INTEGERS):
            return number(_first_integer(point) + scale.origin)
        return number(point + scale.origin)

    def _as_single(self, cell: str, scale: NumberScale, point: float) -> str | None:
        """The test for a float32 that was typed as this point, and that pandas takes for it."""
        single, bins = _single(point), self.encoding.bins
        if single == point or abs(point) > 3e38 or scale.origin or getattr(bins, "written", None):
            return None
        test = f"{cell} = {number(single)}"
        if stored_so := self.dialect.is_single(self.cell):
            return f"({test} AND {stored_so})"
        # Where the engine cannot tell, it was a float32, unless fitting may have seen that double.
        seen = point.is_integer()
        if isinstance(bins, Ranges):
            seen = seen or not bins.doubles or single in bins.singles.values()
        return None if seen and not scale.float32 else f"({test})"


def _single(point: float) -> float:
    return float(np.float32(point)) if abs(point) < 3e38 else point


def _rounds_integers(point: float) -> bool:
    return EXACT_INTEGERS <= abs(point) <= 2**64


def _first_integer(point: float) -> int:
    """The lowest whole number that is not below the point, once it is rounded to a float."""
    if abs(point) < EXACT_INTEGERS:
        return math.ceil(point)
    halfway = (int(point) + int(math.nextafter(point, -math.inf))) // 2
    return halfway if float(halfway) >= point else halfway + 1
