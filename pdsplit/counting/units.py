"""Find the columns that say whom a row is about, from the way that their values repeat."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from pdsplit._utils.arrays import Codes
from pdsplit.counting.glimpse import Glimpse
from pdsplit.counting.keys import may_be_years, names_a_subject
from pdsplit.counting.repeats import Repeats, crossed, pairs, same_groups
from pdsplit.counting.sample import LEAST_UNITS
from pdsplit.reading.identity import group_codes, joint_identities
from pdsplit.reading.spelling import Spelling
from pdsplit.reading.time_scales import DateScale

_FEW_UNITS = 8  # enough where two signs of a unit agree
_MOST_KINDS = 3
_MOST_TRIED = 12
_SOME_TWINS = 0.1  # per row; fewer are not worth allowing for


class Unit(NamedTuple):
    """A kind of unit. Its rows are one `subject` over again, or else it only groups them."""

    names: tuple[Hashable, ...]
    codes: Codes
    subject: bool


def find_units(table: Repeats) -> list[Unit]:
    """The kinds of unit that rows repeat within, the smallest units first."""
    units, tried = _copies(table), 0
    for place in _candidates(table):
        if any(same_groups(table.codes[place], unit.codes) for unit in units):
            continue
        if not (names_a_subject(table.names[place]) or _target_clusters(table, place)):
            continue
        if unit := _as_unit(table, place):
            units.append(unit)
        tried += 1
        if tried == _MOST_TRIED or len(units) == _MOST_KINDS:
            break
    return sorted(units, key=lambda unit: pairs(unit.codes))


def given_units(glimpse: Glimpse, names: Sequence[Hashable]) -> list[Unit]:
    """The columns together, if they leave several rows to a unit, and each that has many values."""
    table, units = Repeats(glimpse), []
    kinds: list[tuple[Hashable, ...]] = [
        (name,) for name in names if len(np.unique(glimpse.columns[name])) >= _FEW_UNITS
    ]
    if len(names) > 1 and table.twins(table.groups_of(names)) > _SOME_TWINS:
        kinds.append(tuple(names))
    for kind in kinds or [tuple(names)]:
        groups = table.groups_of(kind)
        subject = _is_subject(table, kind[-1], groups, table.key_partners(groups))
        units.append(Unit(kind, groups, subject))
    return sorted(units, key=lambda unit: pairs(unit.codes))


def side_by_side(table: Repeats, time: Hashable) -> list[Unit]:
    """The column, if any, that tells apart a few series with a row each at every time."""
    if time not in table.names:
        return []
    partners = table.key_partners(table.groups_of([time]))
    few = [at for at in partners if table.values[at] < LEAST_UNITS]
    return [Unit((table.names[at],), table.codes[at], subject=False) for at in few[:1]]


def are_crossed(units: Sequence[Unit]) -> bool:
    """Whether rows that share one kind of unit seldom share another."""
    return all(
        2 * pairs(crossed(small.codes, large.codes)) < pairs(small.codes)
        for small, large in combinations(units, 2)
    )


def _copies(table: Repeats) -> list[Unit]:
    """Whole rows that repeat, as after oversampling: a few of the columns then fix all the rest."""
    if not table.names or not all(map(table.is_label, table.unique)):
        return []
    whole = group_codes(joint_identities([*table.codes.astype(float), *table.glimpse.target]))
    if np.count_nonzero(np.bincount(whole) > 1) < LEAST_UNITS or table.twins(whole) < _SOME_TWINS:
        return []
    finest_first = table.collision.argsort(kind="stable")
    for count in range(1, (len(table.names) + 1) // 2 + 1):
        names = tuple(table.names[place] for place in finest_first[:count])
        groups = table.groups_of(names)
        if pairs(whole) >= 0.9 * pairs(groups):
            rest_agree_by_chance = table.collision[finest_first[count:]].prod()
            subject = count == 1 and isinstance(table.glimpse.readers[names[0]], Spelling)
            return [Unit(names, groups, subject)] if rest_agree_by_chance < 0.6 else []
    return []


def _candidates(table: Repeats) -> list[int]:
    """The columns with many repeated values: those named like a key, other labels, then amounts.

    An amount can stand for a unit that has no column, as a school's mean does. It takes more than
    a few ties to show that, and the commonest value, which is often 0, does not count.
    """
    labels, amounts = [], []
    for place in np.flatnonzero(table.repeated >= _FEW_UNITS).tolist():
        if table.is_label(table.names[place]):
            labels.append(place)
            continue
        codes = table.codes[place]
        if table.twins(codes[codes != np.bincount(codes).argmax()]) >= 1:
            amounts.append(place)
    return sorted(labels + amounts, key=lambda place: not names_a_subject(table.names[place]))


def _target_clusters(table: Repeats, place: int) -> bool:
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


def _as_unit(table: Repeats, place: int) -> Unit | None:
    """A column is a unit if it fixes other columns, or forms a key with one, or is named so."""
    name = table.names[place]
    names, groups = [name], table.groups_of([name])
    partners, named = table.key_partners(groups), names_a_subject(name)
    forms_a_key = any(_are_occasions(table, other, place) for other in partners)
    signs = (_weight_of_fixed(table, place, groups) >= 2) + forms_a_key + named
    if signs < (1 if table.repeated[place] >= LEAST_UNITS else 2):
        return None
    if named and not partners:
        names = [*_site_of(table, place, groups), name]
        groups = table.groups_of(names)
    return Unit(tuple(names), groups, _is_subject(table, name, groups, partners))


def _are_occasions(table: Repeats, partner: int, place: int) -> bool:
    """Whether a key's other column can be the visits of this one's units, or their items.

    A number that merely differs among each person's rows, such as the price of each of their
    options, forms a key with the person too. But then most combinations never occur.
    """
    if not table.ordered[place] or table.values[partner] <= table.values[place]:
        return True
    dated = isinstance(table.glimpse.readers[table.names[partner]], DateScale)
    possible = table.values[partner] * table.values[place]
    return dated or possible <= 2 * table.rows / table.glimpse.share


def _site_of(table: Repeats, place: int, groups: Codes) -> list[Hashable]:
    """The column in each of whose values the units' numbers start again, if there is one."""
    sites = np.flatnonzero((table.values > 1) & (table.values < table.values[place]))[:_MOST_TRIED]
    fixed = [table.fixed_by(crossed(groups, table.codes[site])).sum() for site in sites]
    if fixed and max(fixed) >= table.fixed_by(groups).sum() + 3:
        return [table.names[sites[np.argmax(fixed)]]]
    return []


def _weight_of_fixed(table: Repeats, place: int, groups: Codes) -> int:
    """One for each label that a column fixes, and two for an amount. A recoding is no sign."""
    weight = 0
    for other in np.flatnonzero(table.fixed_by(groups)).tolist():
        if other != place and not (table.ordered[place] and _is_recoding(table, other, place)):
            weight += 2 if table.ordered[other] and table.values[other] >= _FEW_UNITS else 1
    return weight


def _is_recoding(table: Repeats, other: int, place: int) -> bool:
    """Whether another column follows a number with one turn at most, as a band or a square does."""
    value_of = np.zeros(table.values[place], int)
    value_of[table.codes[place]] = table.codes[other]
    steps = np.sign(np.diff(value_of[:-1]))  # the last may be missing
    return int(np.count_nonzero(np.diff(steps[steps != 0]))) <= 1


def _is_subject(table: Repeats, name: Hashable, groups: Codes, partners: list[int]) -> bool:
    """Whether it is named like a key, or has a row for each of some periods or visits."""
    if names_a_subject(name):
        return True
    glimpse, units = table.glimpse, groups.max() + 1
    visits = any(1 < table.values[at] <= units for at in partners)
    dated = isinstance(glimpse.readers[name], DateScale) or may_be_years(glimpse.columns[name])
    return visits and units >= LEAST_UNITS and table.is_label(name) and not dated
