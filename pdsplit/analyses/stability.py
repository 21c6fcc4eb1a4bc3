"""Whether a feature's rows, and its effect, hold over time."""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats
from pdsplit._utils.messages import plural, quoted
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.analyses import drift
from pdsplit.analyses.axes import Axis, coarse_axes
from pdsplit.analyses.drift import Case
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.periods import Periods, count_by_period, find_periods
from pdsplit.counting.allowance import allowances
from pdsplit.counting.design import Design
from pdsplit.counting.values import MOST_CELLS
from pdsplit.measures import chance, scores
from pdsplit.measures.sums import Sums
from pdsplit.results.result import FeatureResult
from pdsplit.sources import Source
from pdsplit.sources.study import Study

_LEVEL = 0.02  # for each of the three tests, so that together they err about one time in twenty
_VERDICTS = ("reversed", "faded", "shifted", "stable")

# A feature's sums [period, bin, class], on the report's bins and on the default ones.
# The last class is the rows that have no label, as recent ones often do not.
ByPeriod: TypeAlias = tuple[Sums, Sums]


class History(NamedTuple):
    """One feature by period: its PSI, and the sums [period, group, class] of its coarse bins."""

    periods: list[str]
    reference: str  # what PSI is measured against
    psi: Floats
    groups: Axis
    sums: Sums
    beside: pd.DataFrame | None = None  # its own bins, if there is one other set of data


def stability_over(study: Study, features: Sequence[FeatureResult], by: Any) -> Findings:
    """A row per feature, the least stable over the periods of a column first."""
    # A copy, because `by` may be a Series that becomes a column of the source.
    source = copy(study.source)
    periods = find_periods(replace(study, source=source), by)
    features = [feature for feature in features if feature.name != periods.name]
    study.check_unchanged(feature.name for feature in features)
    tables = count_tables(source, replace(study.sample.design, unlabelled=True), features, periods)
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
    labels = [periods.labels[at] for at in used]
    return judged(*compared(features, tables, labels, periods.ordered), notes)


def compared(
    features: Sequence[FeatureResult],
    tables: list[ByPeriod],
    labels: list[str],
    ordered: bool,
) -> tuple[list[dict[str, float]], list[list[Case]], dict[Hashable, History]]:
    """Each feature's numbers, its cases in the order of the verdicts, and its history."""
    rows, findings, histories = [], [], {}
    axes = coarse_axes(features)
    for feature, axis, sums in track(
        zip(features, axes, tables, strict=True), len(axes), "Comparing"
    ):
        row, found, histories[axis.name] = _examine(feature, axis, *sums, labels, ordered)
        rows.append(row)
        findings.append(found)
    return rows, findings, histories


def judged(
    rows: list[dict[str, float]],
    findings: list[list[Case]],
    histories: dict[Hashable, History],
    notes: list[str],
) -> Findings:
    """The table with each feature's verdict and reason, and in their order."""
    table = pd.DataFrame(rows or {"psi": []}, index_of(histories, "feature"))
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
    order = np.lexsort((-table["psi"].to_numpy(float).round(12), tier))
    return Findings(table.iloc[order], histories, notes)


def count_tables(
    source: Source, design: Design, features: Sequence[FeatureResult], periods: Periods | None
) -> list[ByPeriod]:
    """Each feature's sums by period."""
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


def _examine(
    feature: FeatureResult, axis: Axis, shown: Sums, default: Sums, labels: list[str], ordered: bool
) -> tuple[dict[str, float], list[Case], History]:
    """One feature's numbers, its findings in the order of `_VERDICTS`, and what its chart needs.

    The shift is that of all rows. The effect is judged where there are labels of two classes.
    """
    psi, reference, shifted = drift.shift(shown, labels, feature.own_effect)
    row, findings = {"psi": float(psi.max())}, [drift.NOTHING, drift.NOTHING, shifted]
    coarse = default.merged(axis.group_of, axis.size)
    both = np.flatnonzero(np.count_nonzero(coarse.rows[..., :-1].sum(axis=1), axis=-1) > 1)
    if len(both) < 2:
        sizes = coarse.map(lambda table: table.sum(axis=-1, keepdims=True))
        return row, findings, History(labels, reference, psi, axis, sizes)

    counts = shown[both, :, :-1].counts
    measure = scores.iv if counts.binary else scores.info_gain
    values, title = measure(counts), measure.__name__
    row |= {f"{title}_min": float(values.min()), f"{title}_max": float(values.max())}
    findings[:2] = drift.changes(
        coarse[both, :, :-1], [labels[at] for at in both], ordered, feature.design_effect
    )
    return row, findings, History(labels, reference, psi, axis, coarse[..., :-1])
