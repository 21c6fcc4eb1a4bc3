"""Whether a feature's rows, and its effect, hold over time or in other data."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats, ratio
from pdsplit._utils.messages import listing, percent, plural, quoted
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.analyses import drift
from pdsplit.analyses.axes import Axis, coarse_axes
from pdsplit.analyses.drift import Case
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.periods import Periods, count_by_period, find_periods
from pdsplit.binning.bins import Bins, Levels, Ranges
from pdsplit.counting.allowance import allowances
from pdsplit.counting.design import Design, Sample
from pdsplit.counting.values import MOST_CELLS
from pdsplit.measures import chance, scores
from pdsplit.measures.sums import PRIVATE_ROWS, Sums
from pdsplit.results.result import FeatureResult
from pdsplit.sources import Source
from pdsplit.sources.study import Study, read_as_before

_LEVEL = 0.02  # for each of the three tests, so that together they err about one time in twenty
_OTHER_RATE = 1.75  # times the odds
_SIDES = ["the report's data", "the other data"]
_VERDICTS = ("reversed", "faded", "shifted", "stable")

# A feature's sums [period, bin, class], on the report's bins and on the default ones.
# The last class is the rows that have no label, as recent ones often do not.
_ByPeriod: TypeAlias = tuple[Sums, Sums]


class History(NamedTuple):
    """One feature by period: its PSI, and the sums [period, group, class] of its coarse bins."""

    periods: list[str]
    reference: str  # what PSI is measured against
    psi: Floats
    groups: Axis
    sums: Sums


def stability_over(study: Study, features: Sequence[FeatureResult], by: Any) -> Findings:
    """A row per feature, the least stable over the periods of a column first."""
    # A copy, because `by` may be a Series that becomes a column of the source.
    source = copy(study.source)
    periods = find_periods(replace(study, source=source), by)
    features = [feature for feature in features if feature.name != periods.name]
    study.check_unchanged(feature.name for feature in features)
    tables = _count(source, replace(study.sample.design, unlabelled=True), features, periods)
    used = np.flatnonzero(tables[0][0].rows.any(axis=(1, 2))) if tables else np.arange(2)
    if len(used) < 2:
        raise ValueError(f"by={quoted(periods.name)} has rows in one period only.")
    tables = [(shown[used], default[used]) for shown, default in tables]
    notes, design = [], study.sample.design
    measured = study.sample.rows / (1 - study.sample.unlabelled * (not design.within))
    if tables and (left_out := round(measured - tables[0][0].rows.sum())) > 0:
        notes.append(f"Left out for having no {quoted(periods.name)}: {plural(left_out, 'row')}.")
    if study.sample.dependence and features:
        # A unit's rows in different periods are no reason to doubt a difference between those.
        bins = {feature.name: feature.tested.bins for feature in features}
        found = allowances(source.total, study.sample, bins, (periods.name, periods.bins))
        features = [
            replace(each, design_effect=own.design_effect, own_effect=own.own_effect)
            for each, own in zip(features, found.values(), strict=True)
        ]
    return _compared(features, tables, [periods.labels[at] for at in used], periods.ordered, notes)


def stability_beside(sample: Sample, features: Sequence[FeatureResult], other: Source) -> Findings:
    """A row per feature, the least like the `other` data first."""
    notes: list[str] = []
    tables = _beside_the_report(sample, features, other, notes)
    return _compared(features, tables, _SIDES, True, notes)


def _compared(
    features: Sequence[FeatureResult],
    tables: list[_ByPeriod],
    labels: list[str],
    ordered: bool,
    notes: list[str],
) -> Findings:
    rows, findings, histories = [], [], {}
    axes = coarse_axes(features)
    for feature, axis, sums in track(
        zip(features, axes, tables, strict=True), len(axes), "Comparing"
    ):
        row, found, histories[axis.name] = _examine(feature, axis, *sums, labels, ordered)
        rows.append(row)
        findings.append(found)
    table = pd.DataFrame(rows or {"psi": []}, index_of(histories, "feature"))
    return Findings(_judged(table, findings), histories, notes)


def _judged(table: pd.DataFrame, findings: list[list[Case]]) -> pd.DataFrame:
    """The table with each feature's verdict and reason, and in their order."""
    table["verdict"], table["reason"] = "stable", "No change that is both large and beyond chance."
    sparse = "Chance could give its PSI, with so few rows in a bin."
    table.loc[table["psi"] >= scores.PSI_RULE, "reason"] = sparse
    for place, verdict in reversed(list(enumerate(_VERDICTS[:-1]))):
        cases = [found[place] for found in findings]
        real = chance.q_value(np.array([case.p_value for case in cases])) < _LEVEL
        holds = real & np.array([case.big for case in cases], bool)
        table.loc[holds, "verdict"] = verdict
        table.loc[holds, "reason"] = [cases[row].reason for row in np.flatnonzero(holds)]
    tier = np.array([_VERDICTS.index(each) for each in table["verdict"]], float)
    return table.iloc[np.lexsort((-table["psi"].to_numpy(float).round(12), tier))]


def _count(
    source: Source, design: Design, features: Sequence[FeatureResult], periods: Periods | None
) -> list[_ByPeriod]:
    if not features:
        return []
    shown = [(feature.name, feature.require_bins().bins) for feature in features]
    default = [(feature.name, feature.default.bins) for feature in features if feature.default]
    cells = sum(each.require_bins().sums.cells.size for each in features)
    if periods and cells * len(periods.labels) > MOST_CELLS:
        raise ValueError(
            f"Bins by classes by periods would pass {MOST_CELLS:,} cells. Choose features=."
        )
    counted = count_by_period(source, design, shown + default, periods)
    defaults = iter(counted[len(shown) :])
    return [
        (own, next(defaults) if feature.default else own)
        for feature, own in zip(features, counted, strict=False)
    ]


def _beside_the_report(
    sample: Sample, features: Sequence[FeatureResult], other: Source, notes: list[str]
) -> list[_ByPeriod]:
    """The report's counts as the first period, and the other data's as the second."""
    other.check_shape()
    design, name = sample.design, sample.target.name
    if lacking := {design.weights, design.counts} - {None, *other.dtypes}:
        raise ValueError(
            f"The report is weighted by {listing(lacking)}, which the other data lacks. Add that "
            "column, with 1 in every row if its rows count equally."
        )
    for needed in (*(feature.name for feature in features), *replace(design, target=None).columns):
        if needed not in other.dtypes:
            raise other.no_column(needed)
    if name not in other.dtypes:
        design, classes = replace(design, target=None), slice(-1, None)
    else:
        design = replace(design, target=read_as_before(sample, other))
        design = replace(design, unlabelled=_more_unlabelled(sample, design, other, notes))
        classes = slice(None) if design.unlabelled else slice(-1)
    counted = _count(other, design, features, None)

    def beside(own: Sums, theirs: Sums) -> Sums:
        def join(tables: list[Floats]) -> Floats:
            both = np.zeros((2, len(own.rows) + 1, own.rows.shape[-1] + 1))
            both[1:, :, classes], both[0, :-1, :-1] = tables
            return both

        return Sums.combine(join, [theirs, own])

    return [
        (beside(feature.require_bins().sums, shown), beside(feature.tested.sums, default))
        for feature, (shown, default) in zip(features, counted, strict=True)
    ]


def _more_unlabelled(sample: Sample, design: Design, other: Source, notes: list[str]) -> bool:
    """Whether clearly more of the other rows lack a class. What is odd goes into `notes`.

    The report holds labelled rows only. So where about as many lack one, like goes with like.
    """
    target, design = design.target, replace(design, target=None, lenient=True)
    assert target is not None
    (counted,) = count_by_period(other, design, [(target.name, _unbounded(target.bins))], None)
    rows, class_of = counted.rows[0, :, 0], np.array(target.class_of)
    if rows[-1]:
        notes.append(
            f"{rows[-1]:,.0f} rows have a {quoted(target.name)} that the report never saw."
        )
    if len(np.unique(class_of[(rows > 0) & (class_of >= 0)])) == 1:
        notes.append("The other data has one class, so only the shift is measured.")
    elif target.binary:
        sizes = np.bincount(class_of + 1, counted.cells[0, :, 0], 3)[1:].astype(float)
        notes += _changed_rate(sample, sizes, rows[class_of >= 0].sum())
    usual = min(2 * sample.unlabelled, (1 + sample.unlabelled) / 2)
    return bool(rows[class_of < 0].sum() > usual * rows.sum())


def _unbounded(bins: Bins) -> Bins:
    return replace(bins, bounds=None) if isinstance(bins, Ranges) else bins


def _changed_rate(sample: Sample, sizes: Floats, rows: float) -> list[str]:
    """A note, if the odds of the event are far from what they were, beyond chance."""
    shares = np.array([ratio(each, sum(each)) for each in (np.array(sample.class_sizes), sizes)])
    table = shares * [[sample.rows], [rows]]
    gap = abs(np.diff(np.log(table[:, 1] + 0.5) - np.log(table[:, 0] + 0.5)).item())
    if gap < max(math.log(_OTHER_RATE), 3 * math.sqrt((1 / (table + 0.5)).sum())):
        return []
    before, now = map(percent, shares[:, 1])
    return [f"The event rate is {now} in the other data, and was {before} in the report's."]


def _examine(
    feature: FeatureResult, axis: Axis, shown: Sums, default: Sums, labels: list[str], ordered: bool
) -> tuple[dict[str, float], list[Case], History]:
    """One feature's numbers, its findings in the order of `_VERDICTS`, and what its chart needs.

    The shift is that of all rows. The effect is judged where there are labels of two classes.
    """
    psi, reference, shifted = drift.shift(shown, labels, feature.own_effect)
    if labels is _SIDES and (expected := _expected_rare(feature)) is not None:
        fair = np.ones((2, shown.rows.shape[1], 1))
        fair[0, :-1, 0] = expected
        shifted = drift.shift(shown.map(lambda table: table * fair), labels, feature.own_effect)[2]
        shifted = shifted._replace(reason=f"Its rows moved: PSI is {psi[1]:.2f} in {labels[1]}.")
    row, findings = {"psi": float(psi.max())}, [drift.NOTHING, drift.NOTHING, shifted]
    coarse = default.merged(axis.group_of, axis.size)
    judged = np.flatnonzero(np.count_nonzero(coarse.rows[..., :-1].sum(axis=1), axis=-1) > 1)
    if len(judged) < 2:
        sizes = coarse.map(lambda table: table.sum(axis=-1, keepdims=True))
        return row, findings, History(labels, reference, psi, axis, sizes)

    counts = shown[judged, :, :-1].counts
    measure = scores.iv if counts.binary else scores.info_gain
    values, title = measure(counts), measure.__name__
    row |= {f"{title}_min": float(values.min()), f"{title}_max": float(values.max())}
    findings[:2] = drift.changes(
        coarse[judged, :, :-1], [labels[at] for at in judged], ordered, feature.design_effect
    )
    return row, findings, History(labels, reference, psi, axis, coarse[..., :-1])


def _expected_rare(feature: FeatureResult) -> Floats | None:
    """For levels with a `(rare)` bin: how many times its rows each bin should get in new data.

    Levels were pooled for having been rare by luck too. By Good and Turing's estimate, the pool
    gains as many rows as the levels held that only just stayed out of it.
    """
    binned = feature.require_bins()
    if not (isinstance(binned.bins, Levels) and binned.bins.rare):
        return None
    sizes, by_level = binned.sums.sizes, feature.tested.sums.sizes[:-1]
    gained, pool = by_level[by_level == PRIVATE_ROWS].sum(), binned.bins.unknown
    expected = np.full(len(sizes), max(1 - ratio(gained, sizes[:-1].sum() - sizes[pool]), 0))
    expected[[pool, -1]] = 1 + ratio(gained, sizes[pool]), 1
    return expected
