"""Whether a feature's rows, and its effect, hold over time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats, slices
from pdsplit._utils.messages import plural, quoted
from pdsplit._utils.names import index_of
from pdsplit._utils.progress import track
from pdsplit.analyses import drift
from pdsplit.analyses.axes import Axis, coarse_axes
from pdsplit.analyses.drift import Case
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.periods import NamedBins, count_by_period, find_periods
from pdsplit.counting.allowance import allowances
from pdsplit.counting.values import MOST_CELLS
from pdsplit.measures import chance, scores
from pdsplit.measures.sums import Sums
from pdsplit.results.result import FeatureResult
from pdsplit.sources.study import Study

_LEVEL = 0.02  # for each of the three tests, so that together they err about one time in twenty
_STACK_CELLS = 1 << 16
_VERDICTS = ("reversed", "faded", "shifted", "stable")
_NO_CASE = Case(1.0, "", big=False)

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
    beside: Callable[[], pd.DataFrame] | None = None  # its own bins, beside one other set of data


@dataclass
class Examined:
    """One feature's numbers for the table, the case for each verdict, and its history."""

    numbers: dict[str, float]
    cases: dict[str, Case]
    history: History


def stability_over(study: Study, features: Sequence[FeatureResult], by: Any) -> Findings:
    """A row per feature, the least stable over the periods of a column first."""
    # A copy, because `by` may be a Series that becomes a column of the source.
    source = copy(study.source)
    periods = find_periods(replace(study, source=source), by)
    features = [feature for feature in features if feature.name != periods.name]
    study.check_unchanged(feature.name for feature in features)
    cells = sum(each.require_bins().sums.cells.size for each in features)
    if cells * len(periods.labels) > MOST_CELLS:
        raise ValueError(
            f"Bins by classes by periods would pass {MOST_CELLS:,} cells. Choose features=."
        )
    design = replace(study.sample.design, unlabelled=True)
    tables = count_tables(partial(count_by_period, source, design, periods), features)
    used = np.flatnonzero(tables[0][0].rows.any(axis=(1, 2))) if tables else np.arange(2)
    if len(used) < 2:
        raise ValueError(f"by={quoted(periods.name)} has rows in one period only.")
    tables = [(shown[used], default[used]) for shown, default in tables]
    notes = []
    measured = study.sample.rows / (1 if design.within else 1 - study.sample.unlabelled)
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
    return judged(compared(features, tables, labels, periods.ordered), notes)


def compared(
    features: Sequence[FeatureResult], tables: list[ByPeriod], labels: list[str], ordered: bool
) -> list[Examined]:
    """Each feature, examined in a stack with others whose tables have the same shape."""
    axes, alike = coarse_axes(features), defaultdict(list)
    for place, (axis, (shown, _)) in enumerate(zip(axes, tables, strict=True)):
        alike[shown.rows.size, axis.size].append(place)
    stacks = [
        places[part]
        for (cells, _), places in alike.items()
        for part in slices(len(places), _STACK_CELLS // (cells * len(labels)) + 1)
    ]
    found: dict[int, Examined] = {}
    for places in track(stacks, len(stacks), "Comparing"):
        shown = Sums.combine(np.stack, [tables[at][0] for at in places])
        grouped = [tables[at][1].merged(axes[at].group_of, axes[at].size) for at in places]
        some = [(features[at], axes[at]) for at in places]
        examined = _examine(some, shown, Sums.combine(np.stack, grouped), labels, ordered)
        found.update(zip(places, examined, strict=True))
    return [found[place] for place in range(len(features))]


def judged(features: list[Examined], notes: list[str]) -> Findings:
    """The table with each feature's verdict and reason, and in their order."""
    histories = {each.history.groups.name: each.history for each in features}
    rows = [each.numbers for each in features]
    table = pd.DataFrame(rows or {"psi": []}, index_of(histories, "feature"))
    table["verdict"], table["reason"] = "stable", "No change that is both large and beyond chance."
    sparse = "Chance could give its PSI, with so few rows in a bin."
    table.loc[table["psi"] >= scores.PSI_RULE, "reason"] = sparse
    for verdict in reversed(_VERDICTS[:-1]):
        cases = [each.cases.get(verdict, _NO_CASE) for each in features]
        real = chance.q_value(np.array([case.p_value for case in cases])) < _LEVEL
        holds = real & np.array([case.big for case in cases], bool)
        table.loc[holds, "verdict"] = verdict
        table.loc[holds, "reason"] = [cases[row].reason for row in np.flatnonzero(holds)]
    tier = np.array([_VERDICTS.index(each) for each in table["verdict"]], float)
    order = np.lexsort((-table["psi"].to_numpy(float).round(12), tier))
    return Findings(table.iloc[order], histories, notes)


def count_tables(
    count: Callable[[NamedBins], list[Sums]], features: Sequence[FeatureResult]
) -> list[ByPeriod]:
    """What `count` gives for each feature's shown bins, and for its default ones."""
    shown = [(feature.name, feature.require_bins().bins) for feature in features]
    default = [(feature.name, feature.default.bins) for feature in features if feature.default]
    counted = count(shown + default) if features else []
    defaults = iter(counted[len(shown) :])
    return [
        (own, next(defaults) if feature.default else own)
        for feature, own in zip(features, counted, strict=False)
    ]


def _examine(
    features: Sequence[tuple[FeatureResult, Axis]],
    shown: Sums,
    coarse: Sums,
    labels: list[str],
    ordered: bool,
) -> Iterator[Examined]:
    """The shift is that of all rows. The effect is judged where there are labels of two classes."""
    own, effects = np.array([(each.own_effect, each.design_effect) for each, _ in features]).T
    psi, reference, shifted = drift.shift(shown, labels, own)
    numbers = {"psi": psi.max(axis=1)}
    both = np.flatnonzero(np.count_nonzero(coarse.rows[0, ..., :-1].sum(axis=1), axis=-1) > 1)
    changes: Iterable[dict[str, Case]] = repeat({})
    if len(both) < 2:
        coarse = coarse.map(lambda table: table.sum(axis=-1, keepdims=True))
    else:
        counts, coarse = shown[:, both, :, :-1].counts, coarse[..., :-1]
        measure = scores.iv if counts.binary else scores.info_gain
        values, title = measure(counts), measure.__name__
        numbers |= {f"{title}_min": values.min(axis=1), f"{title}_max": values.max(axis=1)}
        changes = drift.changes(coarse[:, both], [labels[at] for at in both], ordered, effects)
    for place, ((_, axis), cases) in enumerate(zip(features, changes, strict=False)):
        row = {key: each.item(place) for key, each in numbers.items()}
        history = History(labels, reference, psi[place], axis, coarse[place])
        yield Examined(row, cases | {"shifted": shifted[place]}, history)
