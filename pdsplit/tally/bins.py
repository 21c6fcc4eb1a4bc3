"""A feature's bins: the one mapping from cells to slots that tables and transforms share.

Slots come in order: the regular bins, those that stand apart, `missing`, and then `unseen`
for a word that fitting never met.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from pdsplit.arrays import Codes, Values
from pdsplit.binning.assign import assign, code_type
from pdsplit.messages import told_apart
from pdsplit.reading.cells import distinct
from pdsplit.reading.points import points_of
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import MISSING, Spelling

USUAL_SPACES = " \t\n\r\xa0"
_NAMED_MEMBERS = 4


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
        return all(
            text in ("False", "True") or self.slots[text] == self.missing for text in self.slots
        )

    @cached_property
    def _slot_of_key(self) -> dict[str | None, int]:
        keys = self.spelling.keys(self.slots)
        slots = {**dict(zip(keys, self.slots.values(), strict=True)), None: self.missing}
        for digit, word in (("0", "false"), ("1", "true")):
            if self.flags and word in slots:  # flags may come back as numbers
                slots[digit] = slots[word]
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
        keys = self.spelling.keys(self.slots)
        for key, (text, slot) in zip(keys, self.slots.items(), strict=True):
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

    @property
    def ranged(self) -> bool:
        """Whether any interval holds several values."""
        return len(self.lone) < self.regular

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
