"""A column's distinct texts with their sums, or past the limit a sample of them."""

from itertools import compress

import numpy as np
import pandas as pd
from msgspec import Struct

from pdsplit._utils.arrays import Codes
from pdsplit.counting.rows import Rows
from pdsplit.measures.sums import Sums

MOST_LEVELS = 1_000_000
MOST_CELLS = 50_000_000
_SAMPLED_LEVELS = 10_000


class ValueCounts(Struct, frozen=True):
    """Distinct texts, and the sums of each. The last bin of `sums` is for nulls."""

    texts: list[str]
    sums: Sums

    def seen(self) -> "ValueCounts":
        """Without the texts that no row has, such as unused categories."""
        used = self.sums.sizes > 0
        used[-1] = True
        if used.all():
            return self
        return ValueCounts(list(compress(self.texts, used.tolist())), self.sums[used])

    def __add__(self, other: "ValueCounts | ValueSample") -> "ValueCounts | ValueSample":
        if not isinstance(other, ValueCounts):
            return other + self
        places, texts = pd.factorize(np.array([*self.texts, None, *other.texts, None], object))
        rows, of_row = Rows.of_cells(Sums.combine(np.concatenate, [self.sums, other.sums]))
        return count_values(places[of_row], texts.tolist(), rows)


class ValueSample(Struct, frozen=True):
    """What is kept of a column past the limit: the texts with the lowest hashes."""

    texts: list[str]
    hashes: Codes
    filled: Sums  # two bins: filled in, and null

    @classmethod
    def of(cls, texts: list[str], filled: Sums) -> "ValueSample":
        """Sample distinct texts, the same ones however they are batched."""
        hashes = pd.util.hash_array(np.array(texts, object), categorize=False)
        lowest = np.argpartition(hashes, min(_SAMPLED_LEVELS, len(texts)) - 1)[:_SAMPLED_LEVELS]
        lowest = lowest[hashes[lowest].argsort()]
        return cls([texts[row] for row in lowest.tolist()], hashes[lowest], filled)

    @property
    def estimate(self) -> float:
        """The number of levels, to about 1%, from how closely the lowest hashes lie."""
        return (len(self.texts) - 1) * 2.0**64 / float(self.hashes[-1])

    def seen(self) -> "ValueSample":
        """A sample has no unused texts."""
        return self

    def __add__(self, other: "ValueCounts | ValueSample") -> "ValueSample":
        if isinstance(other, ValueCounts):
            seen = other.seen()
            is_null = np.arange(len(seen.texts) + 1) == len(seen.texts)
            other = ValueSample.of(seen.texts, seen.sums.merged(is_null.astype(int), 2))
        return ValueSample.of(list({*self.texts, *other.texts}), self.filled + other.filled)


def count_values(places: Codes, texts: list[str], rows: Rows) -> ValueCounts | ValueSample:
    """Sum a batch's distinct texts, within the limits. `places` has each row's, or -1."""
    limit = min(MOST_LEVELS, MOST_CELLS // rows.class_count)
    if len(texts) > limit:
        used = np.bincount(places[places >= 0], minlength=len(texts)) > 0
        texts = list(compress(texts, used.tolist()))
        if len(texts) > limit:
            return ValueSample.of(texts, rows.tabulate((places < 0).view(np.uint8), 2))
        places = np.append(used.cumsum() - 1, -1)[places]
    return ValueCounts(texts, rows.tabulate(places, len(texts) + 1))
