"""Which spellings of a text column are the same level, and which mean "missing"."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

MISSING = "(missing)"
BLANKS = frozenset({"", "?", "n/a", "#n/a", "null", "nan", "<na>", MISSING})
# Among numbers or dates these mean nothing either. Among words they may: NA is Namibia.
NUMBER_BLANKS = BLANKS | {"na", "n.a.", "none", "nat", "-", "--", "\u2013", "\u2014", "."}
PLAIN_MARKS = dict(zip("\u2018\u2019\u201c\u201d\u2013", "''\"\"-", strict=True))
_PLAIN_MARKS = str.maketrans(PLAIN_MARKS)
_NARROW = {0x3000: " ", **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}}
_FLAGS = {"y", "n", "t", "f", "no"}


class Spelling(Struct, frozen=True, tag="spelling"):
    """The rule that maps a cell's text to its level's key.

    `"words"` trims and folds case, `"codes"` only trims, and `"exact"` does neither and has
    no blanks. `"among numbers"` is for the words in a column of numbers or dates. `kept` are
    blanks that the user named as special values.
    """

    rule: Literal["words", "codes", "exact", "among numbers"] = "words"
    kept: tuple[str, ...] = ()

    def keys(self, texts: Iterable[str]) -> list[str | None]:
        """Each text's key, or None if it is missing."""
        if self.rule == "exact":
            return list(texts)
        texts = narrowed(list(texts))
        blanks = (NUMBER_BLANKS if self.rule == "among numbers" else BLANKS).difference(self.kept)
        if self.rule == "codes":
            return [None if key.casefold() in blanks else key for key in map(str.strip, texts)]
        folded = map(_folded, texts)
        return [None if key in blanks else key for key in folded]


def narrowed(texts: list[str]) -> list[str]:
    """The texts with full-width letters and digits as the plain ones."""
    return texts if all(map(str.isascii, texts)) else [text.translate(_NARROW) for text in texts]


def _folded(text: str) -> str:
    """The same for texts that differ in case, spacing, or how accents and dashes are typed."""
    if text.isascii() and "  " not in text:
        return text.strip().lower()
    return unicodedata.normalize("NFC", " ".join(text.casefold().split())).translate(_PLAIN_MARKS)


def spelling_of(texts: list[str], kept: tuple[str, ...]) -> Spelling:
    """Case matters only in a column of short codes that is not a yes/no flag."""
    codes = set()
    for text in texts:
        key = text.strip().casefold()
        if key not in BLANKS:
            if len(key) > 2:
                return Spelling("words", kept)
            codes.add(key)
    return Spelling("words" if codes <= _FLAGS else "codes", kept)
