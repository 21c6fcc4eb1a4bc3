"""Whether a feature's rows, and its effect, hold over time or in other data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pdsplit.analyses.interactions import coarse_axis
from pdsplit.analyses.periods import Periods, count_by_period, find_periods
from pdsplit.analyses.table import Analysis
from pdsplit.arrays import Floats, ratio
from pdsplit.measures import chance, pairs, scores
from pdsplit.messages import listing, quoted
from pdsplit.progress import track
from pdsplit.reading.cells import index_of
from pdsplit.render import analyses
from pdsplit.render.analyses import History
from pdsplit.sources import Source, source_of
from pdsplit.study import Study
from pdsplit.tally.column import Column
from pdsplit.tally.design import Design
from pdsplit.tally.sums import MOST_CELLS, Tally

PSI_RULE = 0.10
_FADED = 0.5  # of the earlier signal
_LEVEL = 0.02  # for each of the three tests, so that together they err about one time in twenty
_VERDICTS = ("reversed", "faded", "shifted", "stable")


class _Finding(NamedTuple):
    """The strongest case for one verdict. It counts only if `big`."""

    p_value: float
    big: bool
    reason: str


_NOTHING = _Finding(1.0, False, "")


def stability(study: Study, columns: Sequence[Column], other: Any, by: Any) -> Analysis:
    """A row per feature, the least stable first."""
    if (other is None) == (by is None):
        raise TypeError('Pass other data, as in stability(new_df), or a column, as in by="month".')
    if isinstance(other, str) and study.source and other in study.source.dtypes:
        raise TypeError(f"To compare the periods of a column, pass by={quoted(other)}.")
    notes: list[str] = []
    if other is None:
        periods = find_periods(study, by)
        columns = [column for column in columns if column.name != periods.name]
        study.check_unchanged(columns)
        tallies = _count(study.require_source("stability"), study.design, columns, periods)
        used = np.flatnonzero(tallies[0][0][0].any(axis=(1, 2))) if tallies else np.arange(2)
        if len(used) < 2:
            raise ValueError(f"by={quoted(periods.name)} has rows in one period only.")
        labels, ordered = [periods.labels[period] for period in used], periods.ordered
        tallies = [(shown[:, used], blind[:, used]) for shown, blind in tallies]
    else:
        tallies = _beside_the_report(study, columns, source_of(other), notes)
        labels, ordered = ["the report's data", "the other data"], True

    rows, findings, histories = [], [], {}
    for column, (shown, blind) in track(
        zip(columns, tallies, strict=True), len(columns), "Comparing"
    ):
        row, found, histories[column.name] = _examine(column, shown, blind, labels, ordered)
        rows.append(row)
        findings.append(found)
    table = pd.DataFrame(
        rows, index_of(histories, "feature"), columns=list(rows[0]) if rows else ["psi"]
    )
    table["verdict"], table["reason"] = "stable", "No change that is both large and beyond chance."
    table.loc[table["psi"] >= PSI_RULE, "reason"] = (
        "Chance could give its PSI, with so few rows in a bin."
    )
    for place, verdict in reversed(list(enumerate(_VERDICTS[:-1]))):
        cases = [found[place] for found in findings]
        real = chance.q_value(np.array([case.p_value for case in cases])) < _LEVEL
        holds = real & np.array([case.big for case in cases], bool)
        table.loc[holds, "verdict"] = verdict
        table.loc[holds, "reason"] = [cases[row].reason for row in np.flatnonzero(holds)]
    order = np.lexsort(
        (
            -table["psi"].to_numpy(float).round(12),
            np.array([_VERDICTS.index(each) for each in table["verdict"]], float),
        )
    )
    return Analysis.of(table.iloc[order], partial(analyses.history_chart, histories), notes)


def _count(
    source: Source, design: Design, columns: Sequence[Column], periods: Periods | None
) -> list[tuple[Floats, Floats]]:
    """Each feature's sums by period, on the report's bins and on the target-blind ones."""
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
) -> list[tuple[Floats, Floats]]:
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
    labelled = name in other.dtypes
    if labelled:
        (target,) = count_by_period(
            other, replace(design, target=None, lenient=True), [(name, study.target.bins)], None
        )
        rows = target[0, 0, :, 0]
        labelled = bool(rows[np.array(study.target.class_of) >= 0].sum())
        if unknown := rows[-1]:
            fate = "They are left out" if labelled else "So only the shift is measured"
            notes.append(
                f"{unknown:,.0f} rows have a {quoted(name)} that the report never saw. {fate}."
            )
    counted = _count(other, design if labelled else replace(design, target=None), columns, None)

    def beside(own: Tally, theirs: Floats) -> Floats:
        layers = np.pad(own.layers[: len(theirs)], ((0, 0), (0, 1), (0, 0)))[:, None]
        return np.concatenate(
            [layers if labelled else layers.sum(axis=-1, keepdims=True), theirs], 1
        )

    return [
        (
            beside(column.require_bins().tally, shown),
            beside(column.blind_bins().tally, blind),
        )
        for column, (shown, blind) in zip(columns, counted, strict=True)
    ]


def _examine(
    column: Column, shown: Floats, blind: Floats, labels: list[str], ordered: bool
) -> tuple[dict[str, float], list[_Finding], History]:
    """One feature's numbers, its findings in the order of `_VERDICTS`, and what its chart needs."""
    psi, shifted = _shift(shown, labels)
    row = {"psi": float(psi.max())}
    counts = Tally(shown).counts
    axis = coarse_axis(column)
    coarse = np.zeros((*blind.shape[:2], axis.size, blind.shape[3]))
    for slot, group in enumerate(axis.group_of.tolist()):
        coarse[:, :, group] += blind[:, :, slot]
    findings = [_NOTHING, _NOTHING, shifted]
    if (classes := shown.shape[-1]) > 1:
        measure = scores.iv if classes == 2 else scores.info_gain
        values = measure(counts)
        row |= {
            f"{measure.__name__}_min": float(values.min()),
            f"{measure.__name__}_max": float(values.max()),
        }
        findings[:2] = _changes(coarse, labels, ordered)
    return row, findings, History(labels, psi, axis.labels, Tally(coarse))


def _shift(layers: Floats, labels: list[str]) -> tuple[Floats, _Finding]:
    """Each period's PSI against the first: the IV of the bins about which period a row is in."""
    sizes = layers.sum(axis=-1)
    against_first = Tally(
        np.stack([np.broadcast_to(sizes[:, :1], sizes.shape), sizes], axis=-1)
    ).counts
    psi = scores.iv(against_first)
    rows = against_first.effective
    # A small IV is the information gain times this, which turns chance's gain into chance's PSI.
    luck = chance.chance_gain(rows) * ratio(2 * scores.LN2, rows.class_shares.prod(axis=-1))
    worst = int((psi - luck)[1:].argmax()) + 1
    p_value = min(float(chance.p_value(against_first)[worst]) * (len(labels) - 1), 1)
    reason = f"Its rows moved: PSI is {psi[worst]:.2f} in {labels[worst]}, against {labels[0]}."
    return psi, _Finding(p_value, bool(psi[worst] - luck[worst] >= PSI_RULE), reason)


def _changes(layers: Floats, labels: list[str], ordered: bool) -> tuple[_Finding, _Finding]:
    """The cases for reversed and for faded, over every way to say "before" and "after"."""
    each = np.eye(len(labels))
    if ordered:
        earlier = np.tri(len(labels), k=-1)
        sides = np.stack(
            [np.vstack([earlier[1:], earlier[1:-1]]), np.vstack([1 - earlier[1:], each[1:-1]])], 1
        )
        when = [f"from {label} on" for label in labels[1:-1]] + [
            f"in {label}" for label in (labels[-1], *labels[1:-1])
        ]
    else:
        sides, when = np.stack([1 - each, each], axis=1), [f"in {label}" for label in labels]
    split = np.einsum("wsp,lpbc->lwsbc", sides, layers)
    before, after = Tally(split[:, :, 0]).counts, Tally(split[:, :, 1]).counts
    was, now = (chance.signal(counts, chance.chance_gain(counts)) for counts in (before, after))
    had_effect = chance.p_value(before) < chance.ALPHA

    opposite = np.where(had_effect, ndtr(pairs.agreement(before, after)), 1)
    differs = pairs.synergy(*(split[1:3] if len(split) > 2 else split[:1])).p_value
    weaker = np.where(had_effect & (now < _FADED * was), differs, 1)
    turn, fade = int(opposite.argmin()), int(weaker.argmin())
    fell = f"Its signal fell from {was[fade]:.2g} to {now[fade]:.2g} {when[fade]}."
    return (
        _Finding(
            min(opposite[turn] * len(when), 1), True, f"Its effect runs the other way {when[turn]}."
        ),
        _Finding(min(weaker[fade] * len(when), 1), True, fell),
    )
