"""How the values of a glimpse's columns repeat, alone and together."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, Mask
from pdsplit.counting.glimpse import Glimpse
from pdsplit.reading.identity import group_codes, joint_identities
from pdsplit.reading.spelling import Spelling

_SAME = 0.8  # of the pairs of rows
_SLIPS = 0.05  # of the exceptions that chance would give, allowed to a rule
_SURE = 7  # exceptions that chance would give, for their absence to show a rule


class Repeats:
    """The columns that repeat, as `codes` [column, row]. The others are `unique`.

    By column: `values` counts its values, and `repeated` those of several rows. `top_share` is
    that of the commonest, and `collision` the chance that two rows agree.
    """

    def __init__(self, glimpse: Glimpse) -> None:
        self.glimpse, self.rows = glimpse, glimpse.target.shape[1]
        self.names = [name for name, values in glimpse.columns.items() if _repeats(values)]
        self.unique = glimpse.columns.keys() - self.names
        # Missing values come last, as one value.
        filled = (np.fmin(glimpse.columns[name], np.inf) for name in self.names)
        codes = [pd.factorize(values, sort=True)[0] for values in filled]
        self.codes = np.array(codes, np.int64).reshape(len(codes), self.rows)
        sizes = list(map(np.bincount, self.codes))
        self.values = np.array(list(map(len, sizes)))
        self.repeated = np.array([np.count_nonzero(own > 1) for own in sizes])
        self.top_share = np.array([own.max() for own in sizes]) / self.rows
        all_pairs = max(self.rows * (self.rows - 1), 1)
        self.collision = np.array(list(map(pairs, self.codes))) / all_pairs
        self.ordered = [not isinstance(glimpse.readers[name], Spelling) for name in self.names]

    def groups_of(self, names: Sequence[Hashable]) -> Codes:
        """A code for each combination of some columns' values. A missing one repeats nothing."""
        return group_codes(joint_identities([self.glimpse.columns[name] for name in names]))

    def twins(self, groups: Codes) -> float:
        """With how many others a row of the whole source shares its group, on average."""
        return pairs(groups) / self.rows / self.glimpse.share

    def is_label(self, name: Hashable) -> bool:
        """Whether a column holds text or whole numbers, and so could name or number things."""
        values = self.glimpse.columns[name]
        return (
            isinstance(self.glimpse.readers[name], Spelling)
            or not (np.floor(values) < values).any()
        )

    def fixed_by(self, groups: Codes) -> Mask:
        """The columns that have one value in nearly every group, which chance would not give."""
        sizes = np.bincount(groups)
        rows = np.flatnonzero(sizes[groups] > 1)
        codes, sizes = self.codes[:, rows[groups[rows].argsort()]], sizes[sizes > 1]
        if not len(sizes):
            return np.zeros(len(self.names), bool)
        starts = sizes.cumsum() - sizes
        varies = np.minimum.reduceat(codes, starts, 1) != np.maximum.reduceat(codes, starts, 1)
        by_chance = (1 - self.top_share[:, None] ** (sizes - 1)).sum(axis=1)
        return (by_chance >= _SURE) & (varies.sum(axis=1) <= _SLIPS * by_chance)

    def key_partners(self, groups: Codes) -> list[int]:
        """The columns that tell apart a group's rows, as years do a country's."""
        by_chance = pairs(groups) / 2 * self.collision
        order = groups.argsort()
        # Neighbours alone rule out most columns quickly.
        alike = (np.diff(self.codes[:, order]) == 0)[:, np.diff(groups[order]) == 0].sum(axis=1)
        likely = (by_chance >= 2 * _SURE) & (alike <= _SLIPS * by_chance)
        return [
            place
            for place in np.flatnonzero(likely).tolist()
            if pairs(crossed(groups, self.codes[place])) / 2 <= _SLIPS * by_chance[place]
        ]


def _repeats(values: Floats) -> bool:
    """Whether any value comes twice. Gaps count as one only if they are most of the column."""
    ordered = np.sort(values)
    mostly_missing = np.isnan(ordered[: len(values) // 2 + 1]).any()
    return bool(mostly_missing or (ordered[1:] == ordered[:-1]).any())


def crossed(groups: Codes, others: Codes) -> Codes:
    """A code for each combination of two groupings."""
    return pd.factorize(groups * (others.max() + 1) + others)[0]


def pairs(groups: Codes) -> float:
    """The ordered pairs of rows that share a group."""
    sizes = np.bincount(groups)
    return float(sizes @ (sizes - 1))


def same_groups(groups: Codes, others: Codes) -> bool:
    """Whether two groupings put much the same rows together."""
    return pairs(crossed(groups, others)) > _SAME * max(pairs(groups), pairs(others), 1)
