"""Find the columns that say whom a row is about, from the way that their values repeat."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from pdsplit._utils.arrays import Codes, Mask
from pdsplit.counting.glimpse import Glimpse
from pdsplit.counting.keys import may_be_years, names_a_subject
from pdsplit.reading.identity import group_codes, joint_identities
from pdsplit.reading.spelling import Spelling
from pdsplit.reading.time_scales import DateScale

_LEAST_UNITS = 15  # that have several rows
_FEW_UNITS = 8  # enough where both signs of a unit agree
_MOST_KINDS = 3
_MOST_TRIED = 12
_SLIPS = 0.05  # of the exceptions that chance would give, allowed to a rule
_SURE = 7  # exceptions that chance would give, for their absence to show a rule


class Unit(NamedTuple):
    """A kind of unit. Its rows are one `subject` over again, or else it only groups them."""

    names: tuple[Hashable, ...]
    codes: Codes
    subject: bool


class _Table:
    """A glimpse's columns that repeat, as codes [column, row]."""

    def __init__(self, glimpse: Glimpse) -> None:
        self.glimpse, self.rows = glimpse, glimpse.target.shape[1]
        self.names: list[Hashable] = []
        self.unique: list[Hashable] = []
        codes = []
        for name, values in glimpse.columns.items():
            ordered = np.sort(values)
            if (ordered[1:] != ordered[:-1]).all() and ordered[-2:-1] == ordered[-2:-1]:
                self.unique.append(name)
            else:
                self.names.append(name)
                # Sorting is far quicker with no NaN, which goes last all the same.
                codes.append(np.unique(np.fmin(values, np.inf), return_inverse=True)[1])
        self.codes = np.array(codes, np.int64).reshape(len(codes), self.rows)
        sizes = [np.bincount(own) for own in self.codes]
        self.values = np.array(list(map(len, sizes)))
        self.repeated = np.array([np.count_nonzero(own > 1) for own in sizes])
        self.top_share = np.array([own.max() for own in sizes]) / self.rows
        self.collision = np.array([_pairs(own) for own in self.codes]) / max(
            self.rows * (self.rows - 1), 1
        )
        self.ordered = np.array(
            [not isinstance(glimpse.readers[name], Spelling) for name in self.names]
        )

    def unit_codes(self, names: Sequence[Hashable]) -> Codes:
        return group_codes(joint_identities([self.glimpse.columns[name] for name in names]))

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
        return (by_chance >= _SURE) & (varies.sum(axis=1) <= _SLIPS * by_chance)  # type: ignore[no-any-return]

    def key_partners(self, groups: Codes) -> list[int]:
        """The columns that tell apart a group's rows, as years do a country's."""
        by_chance = _pairs(groups) / 2 * self.collision
        order = groups.argsort()
        twins = (np.diff(self.codes[:, order]) == 0)[:, np.diff(groups[order]) == 0].sum(axis=1)
        likely = (by_chance >= 2 * _SURE) & (twins <= _SLIPS * by_chance)
        return [
            place
            for place in np.flatnonzero(likely).tolist()
            if _pairs(_crossed(groups, self.codes[place])) / 2 <= _SLIPS * by_chance[place]
        ]


def find_units(glimpse: Glimpse) -> list[Unit]:
    """The kinds of unit that rows repeat within, the smallest units first."""
    table = _Table(glimpse)
    units = _copies(table)
    places = np.flatnonzero(table.repeated >= _FEW_UNITS).tolist()
    places.sort(key=lambda at: (not names_a_subject(table.names[at]), _is_measured(table, at)))
    tried = 0
    for place in places:
        name, groups = table.names[place], table.codes[place]
        if any(_overlap(groups, unit.codes) > 0.8 for unit in units):
            continue
        if not names_a_subject(name) and not _target_clusters(table, place):
            continue
        if unit := _as_unit(table, place):
            units.append(unit)
        if (tried := tried + 1) == _MOST_TRIED or len(units) == _MOST_KINDS:
            break
    return sorted(units, key=lambda unit: _pairs(unit.codes))


def given_units(glimpse: Glimpse, names: Sequence[Hashable]) -> list[Unit]:
    """The columns together, if they leave several rows to a unit, and each that has many values."""
    table = _Table(glimpse)
    kinds: list[tuple[Hashable, ...]] = [
        (name,) for name in names if len(np.unique(glimpse.columns[name])) >= _FEW_UNITS
    ]
    if len(names) > 1 and _pairs(table.unit_codes(names)) > 0.1 * table.rows * glimpse.share:
        kinds.append(tuple(names))
    units = []
    for kind in kinds or [tuple(names)]:
        groups = table.unit_codes(kind)
        units.append(
            Unit(kind, groups, _is_subject(table, kind, groups, table.key_partners(groups)))
        )
    return sorted(units, key=lambda unit: _pairs(unit.codes))


def are_crossed(units: Sequence[Unit]) -> bool:
    """Whether rows that share one kind of unit seldom share another."""
    return all(
        2 * _pairs(_crossed(small.codes, large.codes)) < _pairs(small.codes)
        for small, large in combinations(units, 2)
    )


def _copies(table: _Table) -> list[Unit]:
    """Whole rows that repeat, as after oversampling: a few of the columns then fix all the rest."""
    glimpse = table.glimpse
    if any(not _may_number_rows(glimpse, name) for name in table.unique) or not table.names:
        return []
    whole = group_codes(joint_identities([*table.codes.astype(float), *glimpse.target]))
    pairs = _pairs(whole)
    if (
        np.count_nonzero(np.bincount(whole) > 1) < _LEAST_UNITS
        or pairs < 0.1 * table.rows * glimpse.share
    ):
        return []
    finest_first = table.collision.argsort(kind="stable")
    for count in range(1, (len(table.names) + 1) // 2 + 1):
        names = tuple(table.names[place] for place in finest_first[:count])
        groups = table.unit_codes(names)
        if pairs >= 0.9 * _pairs(groups):
            by_chance = table.collision[finest_first[count:]].prod()
            return (
                [
                    Unit(
                        names,
                        groups,
                        count == 1 and isinstance(glimpse.readers[names[0]], Spelling),
                    )
                ]
                if by_chance < 0.6
                else []
            )
    return []


def _may_number_rows(glimpse: Glimpse, name: Hashable) -> bool:
    values = glimpse.columns[name]
    return isinstance(glimpse.readers[name], Spelling) or not (np.floor(values) < values).any()


def _is_measured(table: _Table, place: int) -> bool:
    return not _may_number_rows(table.glimpse, table.names[place])


def _target_clusters(table: _Table, place: int) -> bool:
    """Whether the target differs between a column's values, beyond any smooth effect of them."""
    groups = table.codes[place]
    sizes = np.bincount(groups)
    for scores in table.glimpse.target:
        means = np.bincount(groups, scores) / sizes
        within = ((scores - means[groups]) ** 2).sum() / (table.rows - len(sizes))
        between, freedom = (sizes * means**2).sum() / (len(sizes) - 1), len(sizes) - 1.0
        if table.ordered[place]:  # second differences take out a slope, and halve the freedom
            variance = np.convolve(1 / sizes, [1, 4, 1], "valid")
            between, freedom = (np.diff(means, 2) ** 2 / variance).mean(), freedom / 2
        if fdtrc(freedom, table.rows - len(sizes), between / (within + 1e-12)) < 0.01:
            return True
    return False


def _as_unit(table: _Table, place: int) -> Unit | None:
    """A column is a unit if it fixes other columns, or forms a key with one, or is named so."""
    names: tuple[Hashable, ...] = (table.names[place],)
    groups = table.unit_codes(names)
    fixes, partners = _weight_of_fixed(table, place, groups), table.key_partners(groups)
    named = names_a_subject(names[0])
    signs = (fixes >= 2) + bool(partners) + named
    if signs < (1 if table.repeated[place] >= _LEAST_UNITS else 2):
        return None
    if named and not partners:  # its numbers may start again in each site
        sites = np.flatnonzero((table.values > 1) & (table.values < table.values[place]))[
            :_MOST_TRIED
        ]
        gains = [table.fixed_by(_crossed(groups, table.codes[site])).sum() for site in sites]
        if gains and max(gains) >= table.fixed_by(groups).sum() + 3:
            names = table.names[sites[np.argmax(gains)]], *names
            groups = table.unit_codes(names)
    return Unit(names, groups, _is_subject(table, names, groups, partners))


def _weight_of_fixed(table: _Table, place: int, groups: Codes) -> int:
    """One for each label that a column fixes, and two for a measure. A recoding is no sign."""
    weight = 0
    for other in np.flatnonzero(table.fixed_by(groups)).tolist():
        value_of = np.zeros(table.values[place], int)
        value_of[table.codes[place]] = table.codes[other]
        steps = np.sign(np.diff(value_of[:-1]))  # the last may be missing
        recoded = table.ordered[place] and not ((steps > 0).any() and (steps < 0).any())
        if other != place and not recoded:
            weight += 2 if table.ordered[other] and table.values[other] >= _FEW_UNITS else 1
    return weight


def _is_subject(
    table: _Table, names: Sequence[Hashable], groups: Codes, partners: list[int]
) -> bool:
    """Whether it is named like a key, or has a row for each of some periods or visits."""
    units = groups.max() + 1
    visits = any(1 < table.values[at] <= units for at in partners)
    return names_a_subject(names[-1]) or (
        visits and units >= _LEAST_UNITS and _is_label(table, names[-1])
    )


def _is_label(table: _Table, name: Hashable) -> bool:
    glimpse = table.glimpse
    dated = isinstance(glimpse.readers[name], DateScale) or may_be_years(glimpse.columns[name])
    return _may_number_rows(glimpse, name) and not dated


def _crossed(groups: Codes, others: Codes) -> Codes:
    return np.asarray(pd.factorize(groups * (others.max() + 1) + others)[0])


def _pairs(groups: Codes) -> float:
    """The ordered pairs of rows that share a group."""
    sizes = np.bincount(groups)
    return float(sizes @ (sizes - 1))


def _overlap(groups: Codes, others: Codes) -> float:
    """How far two groupings put the same rows together, from 0 to 1."""
    return _pairs(_crossed(groups, others)) / max(_pairs(groups), _pairs(others), 1)
