"""Measure what each feature's evidence is worth, when rows share units or form a series."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec import Struct

from pdsplit._utils.arrays import Floats, Values
from pdsplit._utils.progress import track
from pdsplit.binning.bins import Bins, Ranges
from pdsplit.counting.design import Batch, Sample
from pdsplit.counting.glimpse import outcomes_at, target_scores
from pdsplit.measures.dependence import (
    Grouping,
    centred,
    changes_of,
    level_scores,
    p_of_changes,
    rank_scores,
)
from pdsplit.reading.identity import group_codes, joint_identities
from pdsplit.reading.points import points_of

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 100_000, 2_000, 20_000_000
_LEAST_UNITS = 2_000  # that are drawn, if there are so many
_SCORED_LEVELS = 10
_SLIGHT = 1.05  # a design effect that needs no second test


class Allowance(Struct, frozen=True):
    """What dependent rows do to one feature's tests."""

    design_effect: float = 1.0  # of its link with the target
    own_effect: float = 1.0  # of its own distribution, from units alone
    p_of_changes: float = math.nan  # within units or from step to step, which the former spares
    doubt: str = ""  # the main cause, as the end of a sentence


def allowances(
    total: Callable[[Callable[[Batch], Any], Sequence[Hashable]], Any],
    sample: Sample,
    features: Mapping[Hashable, Bins],
    periods: tuple[Hashable, Bins] | None = None,
) -> dict[Hashable, Allowance]:
    """Each feature's allowance, from one pass that draws whole units.

    With `periods`, only rows in the same bin of that column count as sharing a unit.
    """
    dependence = sample.dependence
    assert dependence is not None
    share = min(
        max(min(_MOST_ROWS, _MOST_CELLS // (len(features) + 1)), _LEAST_ROWS) / sample.rows, 1
    )
    of_units = min(max(share, _LEAST_UNITS / dependence.count), 1) if dependence.units else 1
    job = partial(_draw, sample, features, periods, of_units, share / of_units)
    names = [*sample.design.columns, *dependence.columns, *features, *(periods or ())[:1]]
    classes, amounts, mass, squares, *drawn = map(
        np.concatenate, zip(*total(job, names), strict=True)
    )
    if not len(classes):
        return {}

    identified, values = drawn[: -len(features)], drawn[-len(features) :]
    kinds = [*dependence.units, *[None] * (dependence.time is not None)]
    groupings = [
        Grouping(group_codes(own), mass, squares, series=kind is None)
        for kind, own in zip(kinds, identified, strict=True)
    ]
    # Only the first kind of unit was drawn whole. The pairs of the others are thinned.
    thinning = [share / of_units] + [share] * (len(kinds) - 1)
    target = centred(target_scores(sample.target, classes, amounts), mass)
    target_likeness = [grouping.likeness(target) for grouping in groupings]
    target_changes = changes_of(target, groupings)

    def allowance(name: Hashable, bins: Bins, own: Floats) -> Allowance:
        scores = centred(_scores(bins, own), mass)
        excess, own_excess, likeness = np.zeros((3, len(kinds)))
        for at, (kind, grouping) in enumerate(zip(kinds, groupings, strict=True)):
            # The time, or a unit's own levels, are judged as any feature is.
            if name != dependence.time if kind is None else (kind != (name,) or bins.ordered):
                alike = grouping.likeness(scores)
                excess[at] = grouping.excess(alike, target_likeness[at]) / thinning[at]
                own_excess[at] = (
                    (kind is not None) * grouping.excess(alike, np.ones_like(alike)) / thinning[at]
                )
                likeness[at] = alike[:, 0].max()
        effect = 1 + float(excess.sum() if dependence.crossed else excess.max())
        if effect < _SLIGHT:
            return Allowance(effect, 1 + float(own_excess.max()))
        main = int(excess.argmax())
        count = len(groupings[main].sizes) / (of_units if main == 0 else 1)
        doubt = _doubt(sample, kinds[main], count if likeness[main] > 0.99 else None, effect)
        p_value = p_of_changes(scores, target_changes, groupings)
        return Allowance(effect, 1 + float(own_excess.max()), p_value, doubt)

    measured = track(
        zip(features.items(), values, strict=True), len(features), "Allowing for repeats"
    )
    return {name: allowance(name, bins, own) for (name, bins), own in measured}


def _draw(
    sample: Sample,
    features: Mapping[Hashable, Bins],
    periods: tuple[Hashable, Bins] | None,
    of_units: float,
    of_rows: float,
    batch: Batch,
) -> tuple[list[Any]]:
    """Some rows of a batch: their outcomes and masses, their units and time, and the features."""
    dependence, rows = sample.dependence, sample.design.rows(batch)
    assert dependence is not None
    identified = [rows.select(each) for each in dependence.identify(batch)]
    draws = np.random.default_rng(0).random((2, len(rows.classes)))
    unit = np.where(np.isnan(identified[0]), draws[0], identified[0]) if dependence.units else 0
    places = np.flatnonzero((unit < of_units) & (draws[1] < of_rows))
    in_batch = places if rows.kept is None else np.flatnonzero(rows.kept)[places]
    identified = [each[places] for each in identified]
    if periods:
        period = periods[1].assign(batch[periods[0]][in_batch]).astype(float)
        for at in range(len(dependence.units)):
            identified[at] = joint_identities([identified[at], period]) + identified[at] * 0
    mass = np.ones(len(places)) if rows.mass is None else rows.mass[places]
    squares = mass if rows.squares is None else rows.squares[places]
    values = [_values(bins, batch[name][in_batch]) for name, bins in features.items()]
    return ([*outcomes_at(rows, places), mass, squares, *identified, *values],)


def _values(bins: Bins, cells: Values) -> Floats:
    """A feature's ordinary points, or the codes of its levels."""
    codes = bins.assign(cells)
    if isinstance(bins, Ranges):
        return np.where(codes < bins.regular, points_of(cells, bins.scale).numbers, np.nan)
    return codes.astype(float)


def _scores(bins: Bins, values: Floats) -> Floats:
    if not bins.ordered:
        return level_scores(values.astype(int), _SCORED_LEVELS)
    gaps = np.isnan(values)
    return np.array([rank_scores(values), *([gaps] if gaps.mean() > 0.02 else [])])


def _doubt(
    sample: Sample, unit: Sequence[Hashable] | None, units: float | None, effect: float
) -> str:
    assert sample.dependence is not None
    whom = " and ".join(map(str, unit or [sample.dependence.time]))
    if unit and units:
        return (
            f"it has one value per {whom}, so there are {units:,.0f} cases and not {sample.rows:,}"
        )
    cases = f"{sample.rows:,} rows count as about {float(f'{sample.rows / effect:.2g}'):,.0f} cases"
    return f"it {'varies mostly by' if unit else 'moves slowly with'} {whom}, so the {cases}"
