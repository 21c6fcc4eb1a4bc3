"""The summaries of a batch that add up to those of the whole source."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Floats, Mask, Values
from pdsplit.binning.assign import code_type, count_cells
from pdsplit.measures.counts import Counts

MOST_LEVELS = 1_000_000
MOST_CELLS = 50_000_000
_SAMPLED_LEVELS = 10_000


def measured(layers: Any) -> Any:
    """The layers that measures use: the rows, or else the weights and their squares."""
    return layers[1:3] if len(layers) > 2 else layers[:1]


def layer_names(depth: int) -> list[str]:
    """What each of so many layers sums."""
    weights = ["weights", "squared_weights"] if depth > 2 else []
    return ["rows", *weights, "target_sums"][:depth]


@dataclass(slots=True)
class Tally:
    """Sums by slot and class, in layers.

    The first layer counts rows. Under sampling weights the next two sum the weights and
    their squares. With a numeric target the last sums its weighted values. `checksum` covers
    the values counted, to notice when a source has changed.
    """

    layers: Floats
    checksum: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.layers + other.layers, (self.checksum + other.checksum) % 2**64)

    def __getitem__(self, slots: slice | Mask | Codes | list[int]) -> "Tally":
        return Tally(self.layers[:, slots], self.checksum)

    def __len__(self) -> int:
        return int(self.layers.shape[1])

    @property
    def weighted(self) -> bool:
        """Whether sampling weights were given."""
        return len(self.layers) > 2

    @property
    def rows(self) -> Floats:
        """Rows by slot."""
        rows: Floats = np.einsum("...c->...", self.layers[0])  # quicker than sum on a short axis
        return rows

    @property
    def cells(self) -> Floats:
        """What the measures use: weight by slot and class, or else rows."""
        cells: Floats = self.layers[1 if self.weighted else 0]
        return cells

    @property
    def counts(self) -> Counts:
        """The table, ready for any measure."""
        return Counts(*measured(self.layers))

    @property
    def target_sums(self) -> Floats | None:
        """A numeric target's weighted sum by slot."""
        return None if len(self.layers) % 2 else self.layers[-1].sum(axis=-1)

    def merged(self, slot_of: Codes, slots: int) -> "Tally":
        """Add each slot into the new slot that `slot_of` gives it."""
        depth, _, classes = self.layers.shape
        layers = np.empty((depth, slots, classes))
        for layer, column in product(range(depth), range(classes)):
            layers[layer, :, column] = np.bincount(slot_of, self.layers[layer, :, column], slots)
        return Tally(layers, self.checksum)


def stacked(tallies: Sequence[Tally]) -> Tally:
    """Several tallies as one whose layers are stacks of tables, padded with empty slots."""
    depth, _, classes = tallies[0].layers.shape
    # Classes are outermost in memory, because summing a short last axis is slow.
    memory = np.zeros((depth, classes, len(tallies), max(map(len, tallies))))
    layers = memory.transpose(0, 2, 3, 1)
    for place, tally in enumerate(tallies):
        layers[:, place, : tally.layers.shape[1]] = tally.layers
    return Tally(layers)


@dataclass(slots=True)
class Rows:
    """What a batch's rows bring to any column's tally: a class, and a mass for each layer."""

    classes: Codes
    class_count: int
    masses: list[Floats | None]
    kept: Mask | None = None

    @property
    def repeats(self) -> Floats | None:
        """How many rows each row stands for."""
        return self.masses[0]

    def select(self, values: Values) -> Values:
        """A column of the batch, without the rows that are left out."""
        return values if self.kept is None else values[self.kept]

    def tabulate(self, codes: Codes, slots: int) -> Tally:
        """Count rows by slot and class. A code of -1 is the last slot."""
        # Signed codes move up a slot, which is cheaper than looking for the -1.
        shift = int(codes.dtype.kind == "i")
        length = (slots + shift) * self.class_count
        cells = codes.astype(code_type(length + 1))
        if shift:
            cells += 1
        cells *= self.class_count
        cells += self.classes
        sums = np.array([count_cells(cells, length, mass) for mass in self.masses])
        layers = sums.reshape(len(sums), -1, self.class_count)
        if shift:
            layers[:, -1] += layers[:, 0]
        return Tally(layers[:, shift:])


@dataclass(slots=True)
class Levels:
    """A column's distinct texts with their tally, whose last slot is for nulls.

    Levels can stand in for `Rows`, with a row per text, so text that holds numbers is binned
    like any number column without going back to the source.
    """

    texts: list[str]
    tally: Tally

    @property
    def class_count(self) -> int:
        """The number of classes."""
        return int(self.tally.layers.shape[-1])

    @property
    def repeats(self) -> Floats:
        """How many rows each text stands for."""
        return self.tally.rows

    def tabulate(self, codes: Codes, slots: int) -> Tally:
        """Sum the levels' tallies by slot. A code of -1 is the last slot."""
        return self.tally.merged(codes.astype(int) % slots, slots)

    def seen(self) -> "Levels":
        """Without the texts that no row has, such as unused categories."""
        used = self.tally.rows > 0
        used[-1] = True
        if np.count_nonzero(used) == len(used):
            return self
        return Levels(list(compress(self.texts, used.tolist())), self.tally[used])

    def __add__(self, other: "Levels | TooManyLevels") -> "Levels | TooManyLevels":
        if not isinstance(other, Levels):
            return other + self
        layers = np.concatenate([self.tally.layers, other.tally.layers], axis=1)
        codes, texts = pd.factorize(np.array([*self.texts, None, *other.texts, None], object))
        both = Levels([], Tally(layers))
        return levels_of(codes, texts.tolist(), both)


@dataclass(slots=True)
class TooManyLevels:
    """What is kept of a column past the limit: the texts with the lowest hashes, as a sample."""

    texts: list[str]
    hashes: Codes
    filled: Tally  # two slots: filled in, and null

    @classmethod
    def of(cls, texts: list[str], filled: Tally) -> "TooManyLevels":
        """Sample distinct texts, the same ones however they are batched."""
        hashes = pd.util.hash_array(np.array(texts, object), categorize=False)
        lowest = np.argpartition(hashes, min(_SAMPLED_LEVELS, len(texts)) - 1)[:_SAMPLED_LEVELS]
        lowest = lowest[hashes[lowest].argsort()]
        return cls([texts[row] for row in lowest.tolist()], hashes[lowest], filled)

    @property
    def estimate(self) -> float:
        """The number of levels, to about 1%, from how closely the lowest hashes lie."""
        return (len(self.texts) - 1) * 2.0**64 / float(self.hashes[-1])

    def __add__(self, other: "Levels | TooManyLevels") -> "TooManyLevels":
        if isinstance(other, Levels):
            seen = other.seen()
            is_null = np.arange(len(seen.tally)) == len(seen.texts)
            other = TooManyLevels.of(seen.texts, seen.tally.merged(is_null.astype(int), 2))
        return TooManyLevels.of(list({*self.texts, *other.texts}), self.filled + other.filled)


def levels_of(codes: Codes, texts: list[str], rows: Rows | Levels) -> Levels | TooManyLevels:
    """Tally a batch's distinct texts, within the limits."""
    limit = min(MOST_LEVELS, MOST_CELLS // rows.class_count)
    if len(texts) > limit:
        used = np.bincount(codes[codes >= 0], minlength=len(texts)) > 0
        texts = list(compress(texts, used.tolist()))
        if len(texts) > limit:
            return TooManyLevels.of(texts, rows.tabulate((codes < 0).view(np.uint8), 2))
        codes = np.append(used.cumsum() - 1, -1)[codes]
    return Levels(texts, rows.tabulate(codes, len(texts) + 1))


def add(total: Any, part: Any) -> Any:
    """Add two summaries, or two lists or dicts of them. An exception absorbs anything."""
    for summary in (total, part):
        if isinstance(summary, Exception):
            return summary
    if isinstance(total, dict):
        shared = {key: add(total[key], part[key]) for key in total if key in part}
        return {**total, **part, **shared}
    if isinstance(total, list):
        return [add(*pair) for pair in zip(total, part, strict=True)]
    return total + part
