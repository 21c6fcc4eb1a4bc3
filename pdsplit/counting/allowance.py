"""Measure what each feature's evidence is worth, when rows share units or form a series."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, Values, ratio
from pdsplit._utils.messages import two_digits
from pdsplit._utils.progress import track
from pdsplit.binning.bins import Bins
from pdsplit.binning.ranges import Ranges
from pdsplit.counting.design import Batch
from pdsplit.counting.glimpse import outcomes_at, target_scores
from pdsplit.counting.rows import Rows
from pdsplit.counting.sample import Dependence, Sample
from pdsplit.measures.dependence import (
    Grouping,
    centred,
    changes_of,
    level_scores,
    p_of_changes,
    rank_scores,
)
from pdsplit.measures.significance import significance
from pdsplit.reading.identity import group_codes, joint_identities
from pdsplit.reading.points import points_of

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 100_000, 2_000, 20_000_000
_DRAWN_UNITS = 2_000  # at least, if there are so many
_SCORED_LEVELS = 10
_SLIGHT = 1.05  # a design effect that needs no second test
_HUGE_UNIT = 0.05  # of the rows
_FAR_MORE = 2  # times the cases that a design effect leaves


class Allowance(Struct, frozen=True):
    """What dependent rows do to one feature's tests."""

    design_effect: float = 1.0  # of its link with the target
    own_effect: float = 1.0  # of its own distribution, from units alone
    second_p_value: float = math.nan  # of a test that the design effect spares
    doubt: str = ""  # the main cause, as the end of a sentence


class _Kind(NamedTuple):
    """One way in which rows depend on each other: a kind of unit or, with no `unit`, the time."""

    unit: tuple[Hashable, ...] | None
    grouping: Grouping
    drawn_groups: float  # the share of its groups that the sample reaches
    drawn_pairs: float  # the share of a row's fellows that were drawn with it
    target_likeness: Floats


def allowances(
    total: Callable[[Callable[[Batch], Any], Sequence[Hashable]], Any],
    sample: Sample,
    features: Mapping[Hashable, Bins],
    periods: tuple[Hashable, Bins] | None = None,
) -> dict[Hashable, Allowance]:
    """Each feature's allowance, from one pass that draws whole units.

    With `periods`, only rows in the same bin of that column count as sharing a unit, and only
    the design effects are measured.
    """
    dependence = sample.dependence
    assert dependence is not None
    affordable = np.clip(_MOST_CELLS // (len(features) + 1), _LEAST_ROWS, _MOST_ROWS)
    share = min(float(affordable) / sample.rows, 1)
    of_units = min(max(share, _DRAWN_UNITS / dependence.count), 1) if dependence.units else 1
    job = partial(_draw, sample, features, periods, of_units, share / of_units)
    names = [*sample.design.columns, *dependence.columns, *features, *(periods or ())[:1]]
    batches = total(job, names)
    classes, amounts, mass, squares, *drawn = map(np.concatenate, zip(*batches, strict=True))
    if not len(classes):
        return {}

    target = centred(target_scores(sample.target, classes, amounts), mass)
    units = [*dependence.units] if dependence.time is None else [*dependence.units, None]
    kinds: list[_Kind] = []
    for unit, grouping in zip(units, _groupings(dependence, drawn, mass, squares), strict=True):
        # Only the first kind of unit was drawn whole. The pairs of the others are thinned.
        shares = (1.0, share) if kinds else (of_units, share / of_units)
        kinds.append(_Kind(unit, grouping, *shares, grouping.likeness(target)))
    target_changes = changes_of(target, [kind.grouping for kind in kinds])

    found = {}
    cells = drawn[len(units) :]
    columns = zip(features.items(), cells[::2], cells[1::2], strict=True)
    for (name, bins), codes, points in track(columns, len(features), "Allowing for repeats"):
        # The time, or a unit's own levels, are judged as any feature is.
        applying = [kind for kind in kinds if bins.ordered or kind.unit != (name,)]
        if name == dependence.time:
            applying = [kind for kind in applying if not kind.grouping.series]
        scores = centred(_scores(bins, codes, points), mass)
        found[name] = _allowance(sample, scores, applying)
        effect = found[name].design_effect
        if periods or effect < _SLIGHT:
            continue
        tests = (
            p_of_changes(scores, target_changes, [kind.grouping for kind in kinds]),
            _p_by_unit(sample, applying[-1].grouping, effect, bins, codes, classes),
        )
        if made := [p_value for p_value in tests if not math.isnan(p_value)]:
            found[name] = replace(found[name], second_p_value=min(min(made) * len(made), 1))
    return found


def _groupings(
    dependence: Dependence, identified: Sequence[Floats], mass: Floats, squares: Floats
) -> list[Grouping]:
    """The rows by each kind of unit, and then by time. Series side by side go end to end."""
    units = [group_codes(each) for each in identified[: len(dependence.units)]]
    if dependence.time is None:
        return [Grouping(codes, mass, squares) for codes in units]
    times = group_codes(identified[len(units)])
    if dependence.side_by_side:
        units = [group_codes(units[0] * (times.max() + 1.0) + times)]
    by_unit = [Grouping(codes, mass, squares, dependence.side_by_side) for codes in units]
    return [*by_unit, Grouping(times, mass, squares, series=True)]


def _p_by_unit(
    sample: Sample, units: Grouping, effect: float, bins: Bins, codes: Codes, classes: Codes
) -> float:
    """A test in which each of the largest `units` is one row; NaN unless that gains a lot.

    A few huge units dominate the rows, and so the design effect, however many small ones agree.
    """
    target, dependence = sample.target, sample.dependence
    assert dependence is not None
    crossed = dependence.crossed and len(dependence.units) > 1
    if crossed or units.series or sample.design.weights is not None:
        return math.nan
    # A unit that can fill both a bin and a class by itself would seem to link the two.
    ordinary = units.sizes < _HUGE_UNIT * units.mass.sum()
    if ordinary.sum() < _FAR_MORE * units.mass.sum() / effect:
        return math.nan
    shares = ratio(ordinary, units.sizes)[units.codes] * units.mass
    rows = Rows(classes, len(target.classes), repeats=shares)
    counts = rows.tabulate(codes, bins.missing + 2)[None].counts
    return significance(counts, np.array([bins.ranked]), target.ordered, np.ones(1)).p_value.item()


def _allowance(sample: Sample, scores: Floats, kinds: Sequence[_Kind]) -> Allowance:
    assert sample.dependence is not None
    if not kinds:
        return Allowance()
    likeness = [kind.grouping.likeness(scores) for kind in kinds]
    excess, own_excess = [], [0.0]
    for kind, alike in zip(kinds, likeness, strict=True):
        excess.append(kind.grouping.excess(alike, kind.target_likeness) / kind.drawn_pairs)
        if not kind.grouping.series:
            own_excess.append(kind.grouping.excess(alike, np.ones_like(alike)) / kind.drawn_pairs)
    effect = 1 + (sum(excess) if sample.dependence.crossed else max(excess))
    main = int(np.argmax(excess))
    doubt = _doubt(sample, kinds[main], bool(np.median(likeness[main][:, 0]) > 0.99), effect)
    return Allowance(effect, 1 + max(own_excess), doubt=doubt)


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
    return ([*outcomes_at(rows, places), mass, squares, *identified, *chain(*values)],)


def _values(bins: Bins, cells: Values) -> tuple[Codes, Floats]:
    """A feature's codes and, if it has ranges, its ordinary points."""
    codes = bins.assign(cells)
    if not isinstance(bins, Ranges):
        return codes, np.empty(0)
    return codes, np.where(codes < bins.regular, points_of(cells, bins.scale).numbers, np.nan)


def _scores(bins: Bins, codes: Codes, points: Floats) -> Floats:
    if not bins.ordered:
        return level_scores(codes, _SCORED_LEVELS)
    gaps = np.isnan(points)
    return np.array([rank_scores(points), *([gaps] if gaps.mean() > 0.02 else [])])


def _doubt(sample: Sample, kind: _Kind, one_per_unit: bool, effect: float) -> str:
    assert sample.dependence is not None
    unit, rows = None if kind.grouping.series else kind.unit, sample.rows
    whom = " and ".join(map(str, unit or [sample.dependence.time]))
    if unit and one_per_unit:
        units = len(kind.grouping.sizes) / kind.drawn_groups
        return f"it has one value per {whom}, so there are {units:,.0f} cases and not {rows:,}"
    how = "varies mostly by" if unit else "moves slowly with"
    cases = two_digits(rows / effect)
    return f"it {how} {whom}, so the {rows:,} rows count as about {cases:,.0f} cases"
