"""A feature's bins: the one mapping from cells to slots that tables and transforms share.

Slots come in order: the regular bins, those that stand apart, `missing`, and then `unseen`
for a word that fitting never met.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pdsplit.arrays import Codes, Values
from pdsplit.binning.assign import assign, code_type
from pdsplit.messages import told_apart
from pdsplit.reading.cells import distinct
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import MISSING, Spelling
from pdsplit.reading.text import points_of
from pdsplit.tally.sums import Levels, Tally

USUAL_SPACES = " \t\n\r\xa0"
_DIGITS = re.compile("([0-9]{1,18})")
_NAMED_MEMBERS = 4
_NATURAL_ORDER = 1000  # levels; more are sorted as plain text


@dataclass(frozen=True)
class Groups:
    """Bins of levels. `slots` has every trimmed spelling seen. The last `apart` are special."""

    spelling: Spelling
    names: list[str]
    slots: dict[str, int]
    apart: int = 0
    numbers: bool = False  # whether the levels were stored as numbers
    spaces: str = ""  # the outer spaces that were trimmed, other than the usual ones

    @property
    def regular(self) -> int:
        """The number of bins that are neither special nor missing."""
        return len(self.names) - self.apart

    @property
    def missing(self) -> int:
        """The slot of missing values."""
        return len(self.names)

    @cached_property
    def labels(self) -> list[str]:
        """Each slot's label."""
        return [*map(str, told_apart(self.names, [MISSING])), MISSING]

    def label(self, slot: int) -> str:
        """One slot's label."""
        return self.labels[slot]

    @property
    def flags(self) -> bool:
        """Whether the levels are True and False."""
        return len(self.slots) <= 2 and self.slots.keys() <= {"False", "True"}

    @cached_property
    def _slot_of_key(self) -> dict[str | None, int]:
        keys = self.spelling.keys(self.slots)
        slots = {**dict(zip(keys, self.slots.values(), strict=True)), None: self.missing}
        if self.flags:  # which may come back as numbers
            slots |= {
                digit: slots[word]
                for digit, word in (("0", "false"), ("1", "true"))
                if word in slots
            }
        return slots

    def slots_of(self, texts: list[str]) -> Codes:
        """Each text's slot, and after those the slot of a null."""
        known, unseen = self._slot_of_key, self.missing + 1
        slots = [known.get(key, unseen) for key in self.spelling.keys(texts)]
        return np.array([*slots, self.missing], code_type(unseen + 1))

    def assign(self, values: Values) -> Codes:
        """Each row's slot."""
        codes, texts = distinct(values)
        return self.slots_of(texts).take(codes)

    def members(self) -> list[list[str]]:
        """The levels in each regular bin, one spelling of each."""
        members: list[dict[str | None, str]] = [{} for _ in range(self.missing + 1)]
        for key, (text, slot) in zip(
            self.spelling.keys(self.slots), self.slots.items(), strict=True
        ):
            members[slot].setdefault(key, text)
        return [list(levels.values()) for levels in members[: self.regular]]

    def merged(
        self, groups: Sequence[Sequence[int]], apart: Sequence[int]
    ) -> tuple["Groups", Codes]:
        """These groups of slots as bins, then the `apart` slots; and each old slot's new one."""
        every = [*groups, *([slot] for slot in apart)]
        slot_of = np.full(self.missing + 1, len(every))
        for new, group in enumerate(every):
            slot_of[list(group)] = new
        moved = slot_of.tolist()
        slots = {text: moved[slot] for text, slot in self.slots.items()}
        names = [_group_name([self.names[slot] for slot in group]) for group in every]
        return replace(self, names=names, slots=slots, apart=len(apart)), slot_of


def _group_name(members: list[str]) -> str:
    if len(members) <= _NAMED_MEMBERS + 1:
        return " | ".join(members)
    return f"{' | '.join(members[:_NAMED_MEMBERS])} | {len(members) - _NAMED_MEMBERS:,} more"


def group_levels(
    levels: Levels, spelling: Spelling, known: Groups | None = None
) -> tuple[Groups, Tally]:
    """A bin per level, labelled by its commonest spelling, or as it is among the `known`."""
    exact = spelling.rule == "exact"
    texts = levels.texts if exact else [text.strip() for text in levels.texts]
    keys = spelling.keys(texts)
    name_of = dict(zip(keys, texts, strict=True))
    if len(name_of) < len(keys):
        rows: Counter[tuple[str | None, str]] = Counter()
        for key, text, count in zip(keys, texts, levels.repeats.tolist(), strict=False):
            rows[key, text] += count
        # The commonest comes last and wins. Ties go by the alphabet, not by row order.
        name_of = dict(
            sorted(sorted(rows, key=lambda pair: pair[1], reverse=True), key=rows.__getitem__)
        )
    if known:
        labels = [level for group in known.members() for level in group]
        name_of |= {
            key: label
            for key, label in zip(spelling.keys(labels), labels, strict=True)
            if key in name_of
        }
    ordered = [key for key in name_of if key is not None]
    if not exact:
        ordered.sort(key=_natural if len(ordered) <= _NATURAL_ORDER else None)
    slot_of: dict[str | None, int] = dict(zip(ordered, range(len(ordered)), strict=True))
    slot_of[None] = len(ordered)
    slots = [slot_of[key] for key in keys]
    names = [name_of[key] or "(blank)" for key in ordered]
    # Labels first and the other spellings sorted, so that nothing depends on row order.
    spellings = {name_of[key]: slot for slot, key in enumerate(ordered)}
    if len(ordered) < len(keys) or known:
        spellings |= dict(
            sorted(pair for pair in zip(texts, slots, strict=True) if pair[0] not in spellings)
        )
    tally = levels.tally.merged(np.array([*slots, len(ordered)]), len(ordered) + 1)
    padded = (raw for raw, text in zip(levels.texts, texts, strict=True) if raw is not text)
    spaces = {letter for raw in padded for letter in raw if letter.isspace()} - set(USUAL_SPACES)
    return Groups(spelling, names, spellings, spaces="".join(sorted(spaces))), tally


def _natural(text: str) -> tuple[list[Any], str]:
    """A sort key that puts "band 2" before "band 10"."""
    parts: list[Any] = _DIGITS.split(text)
    parts[1::2] = map(int, parts[1::2])
    return parts, text


NO_WORDS = Groups(Spelling("strays"), [], {})


@dataclass(frozen=True)
class Intervals:
    """Bins `[left, right)` of an ordered column, then its special values, then its stray words.

    `lone` gives the value of each bin that held only one, which is then its label.
    `written` says that the column was text, and whether a plain cast would read it.
    """

    scale: Scale
    edges: list[float]
    lone: dict[int, float] = field(default_factory=dict)
    specials: Sequence[float] = ()
    words: Groups = NO_WORDS
    written: Literal["plain", "styled"] | None = None

    @property
    def regular(self) -> int:
        """The number of intervals."""
        return len(self.edges) + 1

    @property
    def first_word(self) -> int:
        """The slot of the first stray word."""
        return len(self.edges) + 1 + len(self.specials)

    @property
    def missing(self) -> int:
        """The slot of missing values."""
        return self.first_word + len(self.words.names)

    @cached_property
    def labels(self) -> list[str]:
        """Each slot's label."""
        return list(map(str, told_apart(self.label(slot) for slot in range(self.missing + 1))))

    def label(self, slot: int) -> str:
        """One slot's label."""
        if slot >= self.first_word:
            return self.words.label(slot - self.first_word)
        if slot >= self.regular:
            return self.scale.label(self.specials[slot - self.regular])
        if slot in self.lone:
            return self.scale.label(self.lone[slot])
        return self.span(slot, slot)

    def span(self, first: int, last: int) -> str:
        """The label of a run of intervals."""
        left = f"[{self.scale.label(self.edges[first - 1])}" if first else "(-inf"
        right = self.scale.label(self.edges[last]) if last < len(self.edges) else "inf"
        return f"{left}, {right})"

    def assign(self, values: Values) -> Codes:
        """Each row's slot."""
        points = points_of(values, self.scale)
        codes = assign(points.numbers, self.edges, self.specials, self.missing)
        if points.word is not None and points.words:
            rows = points.word >= 0
            slots = self.words.slots_of(points.words).astype(int) + self.first_word
            codes[rows] = slots[points.word[rows]]
        return codes


Bins = Groups | Intervals
