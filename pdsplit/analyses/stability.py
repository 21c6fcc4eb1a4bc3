"""Whether a feature's rows, and its effect, hold over time or in other data."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pdsplit.analyses import drift
from pdsplit.analyses.drift import Finding
from pdsplit.analyses.periods import Periods, count_by_period, find_periods
from pdsplit.analyses.table import Analysis
from pdsplit.arrays import Floats
from pdsplit.measures import chance, scores, verdicts
from pdsplit.messages import listing, quoted
from pdsplit.progress import track
from pdsplit.reading.cells import index_of
from pdsplit.render.charts.stability import History, history_chart
from pdsplit.sources import Source, source_of
from pdsplit.study import Study
from pdsplit.tally.axes import coarse_axis
from pdsplit.tally.column import Column
from pdsplit.tally.design import Design
from pdsplit.tally.sums import MOST_CELLS, Tally

_LEVEL = 0.02  # for each of the three tests, so that together they err about one time in twenty
_VERDICTS = ("reversed", "faded", "shifted", "stable")

# A feature's sums [layer, period, slot, class], on the report's bins and on the target-blind ones.
# The last class is the rows that have no label, as recent ones often do not.
_ByPeriod: TypeAlias = tuple[Floats, Floats]


def stability(study: Study, columns: Sequence[Column], other: Any, by: Any) -> Analysis:
    """A row per feature, the least stable first."""
    if (other is None) == (by is None):
        raise TypeError('Pass other data, as in stability(new_df), or a column, as in by="month".')
    if isinstance(other, str) and study.source and other in study.source.dtypes:
        raise TypeError(f"To compare the periods of a column, pass by={quoted(other)}.")
    notes: list[str] = []
    if other is None:
        columns, tallies, labels, ordered = _over_periods(study, columns, by)
    else:
        tallies = _beside_the_report(study, columns, source_of(other), notes)
        labels, ordered = ["the report's data", "the other data"], True

    rows, findings, histories = [], [], {}
    for column, tally in track(zip(columns, tallies, strict=True), len(columns), "Comparing"):
        row, found, histories[column.name] = _examine(column, *tally, labels, ordered)
        rows.append(row)
        findings.append(found)
    table = pd.DataFrame(rows or {"psi": []}, index_of(histories, "feature"))
    return Analysis.of(_judged(table, findings), partial(history_chart, histories), notes)


def _judged(table: pd.DataFrame, findings: list[list[Finding]]) -> pd.DataFrame:
    """The table with each feature's verdict and reason, and in their order."""
    table["verdict"], table["reason"] = "stable", "No change that is both large and beyond chance."
    sparse = "Chance could give its PSI, with so few rows in a bin."
    table.loc[table["psi"] >= verdicts.PSI_RULE, "reason"] = sparse
    for place, verdict in reversed(list(enumerate(_VERDICTS[:-1]))):
        cases = [found[place] for found in findings]
        real = chance.q_value(np.array([case.p_value for case in cases])) < _LEVEL
        holds = real & np.array([case.big for case in cases], bool)
        table.loc[holds, "verdict"] = verdict
        table.loc[holds, "reason"] = [cases[row].reason for row in np.flatnonzero(holds)]
    tier = np.array([_VERDICTS.index(each) for each in table["verdict"]], float)
    return table.iloc[np.lexsort((-table["psi"].to_numpy(float).round(12), tier))]


def _over_periods(
    study: Study, columns: Sequence[Column], by: Any
) -> tuple[list[Column], list[_ByPeriod], list[str], bool]:
    """The other features, their sums, the periods that hold rows, and whether those are ordered."""
    # A copy, because `by` may be a Series that becomes a column of the source.
    source = copy(study.require_source("stability(by=)"))
    periods = find_periods(replace(study, source=source), by)
    columns = [column for column in columns if column.name != periods.name]
    study.check_unchanged(columns)
    tallies = _count(source, replace(study.design, unlabelled=True), columns, periods)
    used = np.flatnonzero(tallies[0][0][0].any(axis=(1, 2))) if tallies else np.arange(2)
    if len(used) < 2:
        raise ValueError(f"by={quoted(periods.name)} has rows in one period only.")
    tallies = [(shown[:, used], blind[:, used]) for shown, blind in tallies]
    return columns, tallies, [periods.labels[period] for period in used], periods.ordered


def _count(
    source: Source, design: Design, columns: Sequence[Column], periods: Periods | None
) -> list[_ByPeriod]:
    if not columns:
        return []
    shown = [(column.name, column.require_bins().bins) for column in columns]
    blind = [(column.name, column.blind.bins) for column in columns if column.blind]
    cells = sum(each.require_bins().tally.cells.size for each in columns)
    if periods and cells * len(periods.labels) > MOST_CELLS:
        raise ValueError(
            f"Bins by classes by periods would pass {MOST_CELLS:,} cells. Choose features=."
        )
    counted = count_by_period(source, design, shown + blind, periods)
    blinds = iter(counted[len(shown) :])
    return [
        (own, next(blinds) if column.blind else own)
        for column, own in zip(columns, counted, strict=False)
    ]


def _beside_the_report(
    study: Study, columns: Sequence[Column], other: Source, notes: list[str]
) -> list[_ByPeriod]:
    """The report's counts as the first period, and the other data's as the second."""
    other.check_shape()
    design, name = study.design, study.target.name
    if lacking := {design.weights, design.counts} - {None, *other.dtypes}:
        raise ValueError(
            f"The report is weighted by {listing(lacking)}, which the other data lacks. Add that "
            "column, with 1 in every row if its rows count equally."
        )
    for needed in (*(column.name for column in columns), *replace(design, target=None).columns):
        if needed not in other.dtypes:
            raise other.no_column(needed)
    if name not in other.dtypes:
        design, classes = replace(design, target=None), slice(-1, None)
    elif _more_unlabelled(study, other, notes):
        design, classes = replace(design, unlabelled=True), slice(None)
    else:
        classes = slice(-1)
    counted = _count(other, design, columns, None)

    def beside(own: Tally, theirs: Floats) -> Floats:
        both = np.zeros((len(theirs), 2, len(own) + 1, own.layers.shape[-1] + 1))
        both[:, 0, :-1, :-1] = own.layers[: len(theirs)]
        both[:, 1:, :, classes] = theirs
        return both

    return [
        (beside(column.require_bins().tally, shown), beside(column.blind_bins().tally, blind))
        for column, (shown, blind) in zip(columns, counted, strict=True)
    ]


def _more_unlabelled(study: Study, other: Source, notes: list[str]) -> bool:
    """Whether clearly more of the other rows lack a class. What is odd goes into `notes`.

    The report holds labelled rows only. So where about as many lack one, like goes with like.
    """
    target, design = study.target, replace(study.design, target=None, lenient=True)
    (counted,) = count_by_period(other, design, [(target.name, target.bins)], None)
    rows, class_of = counted[0, 0, :, 0], np.array(target.class_of)
    if rows[-1]:
        notes.append(
            f"{rows[-1]:,.0f} rows have a {quoted(target.name)} that the report never saw."
        )
    if len(np.unique(class_of[(rows > 0) & (class_of >= 0)])) == 1:
        notes.append("The other data has one class, so only the shift is measured.")
    usual = min(2 * study.unlabelled, (1 + study.unlabelled) / 2)
    return bool(rows[class_of < 0].sum() > usual * rows.sum())


def _examine(
    column: Column, shown: Floats, blind: Floats, labels: list[str], ordered: bool
) -> tuple[dict[str, float], list[Finding], History]:
    """One feature's numbers, its findings in the order of `_VERDICTS`, and what its chart needs.

    The shift is that of all rows. The effect is judged where there are labels of two classes.
    """
    psi, shifted = drift.shift(shown, labels)
    row, findings = {"psi": float(psi.max())}, [drift.NOTHING, drift.NOTHING, shifted]
    axis = coarse_axis(column)
    coarse = np.zeros((*blind.shape[:2], axis.size, blind.shape[3]))
    for slot, group in enumerate(axis.group_of.tolist()):
        coarse[:, :, group] += blind[:, :, slot]
    judged = np.flatnonzero(np.count_nonzero(coarse[0, ..., :-1].sum(axis=1), axis=-1) > 1)
    if len(judged) < 2:
        return row, findings, History(labels, psi, axis, Tally(coarse.sum(axis=-1, keepdims=True)))

    counts = Tally(shown[:, judged, :, :-1]).counts
    measure = scores.iv if counts.binary else scores.info_gain
    values, title = measure(counts), measure.__name__
    row |= {f"{title}_min": float(values.min()), f"{title}_max": float(values.max())}
    findings[:2] = drift.changes(coarse[:, judged, :, :-1], [labels[at] for at in judged], ordered)
    return row, findings, History(labels, psi, axis, Tally(coarse[..., :-1]))
