"""Columns worth making. Half of a sample is searched, and the other half confirms."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats
from pdsplit._utils.messages import listing
from pdsplit._utils.names import told_apart
from pdsplit._utils.progress import track
from pdsplit.analyses import expressions
from pdsplit.analyses.axes import axes_of
from pdsplit.analyses.expressions import Made
from pdsplit.analyses.findings import Findings
from pdsplit.binning.methods import DEFAULT_RECIPE
from pdsplit.measures import chance, scores
from pdsplit.measures.beyond import added_nats, beyond
from pdsplit.results.result import FeatureResult, Result
from pdsplit.sources import FrameSource
from pdsplit.sources.study import Study

SAMPLED_ROWS, MOST_AMOUNTS, MOST_TEXTS = 20_000, 40, 20
_FINALISTS, _AT_ONCE, _CLASSES = 60, 200, 10
_WORTH = 0.005  # of the target's entropy
_COLUMNS = ["name", "sources", "adds", "q_value", "verdict", "code"]


class _Rows:
    """Some of the sample's rows, ready to be tabulated against any new column."""

    def __init__(self, study: Study, features: Sequence[FeatureResult], places: Codes) -> None:
        self.frame = study.in_memory.frame.iloc[places]
        source, design = FrameSource(self.frame), study.sample.design
        rows = design.rows(source.values(design.columns))
        self.classes = rows.classes_by_size(_CLASSES)
        self.class_count = min(rows.class_count, _CLASSES)
        mass = rows.mass
        self.weights = None if mass is None else mass * mass.sum() / (mass @ mass)
        self.bins = int(np.clip(np.sqrt(len(places) / self.class_count / 3), 3, 10))
        self.codes = {
            each.name: self.frame[each.name].isna().to_numpy(np.intp) for each in features
        }
        binned = [each for each in features if each.public]
        batch = source.values(each.name for each in binned)
        for axis in axes_of(binned, self.bins, self.bins):
            groups = axis.codes(batch[axis.name])
            self.codes[axis.name] = np.minimum(groups, self.bins).astype(np.intp)

    def cells(self, made: Made, values: Any) -> Floats:
        """The rows by each source's bin, by the new column's bin and by class."""
        size, codes = self.bins + 1, np.asarray(values)
        if codes.dtype != bool:
            known = np.sort(codes[np.isfinite(codes)])
            edges = known[np.arange(1, self.bins) * len(known) // self.bins] if len(known) else ()
            codes = np.where(np.isnan(codes), self.bins, sum(codes >= edge for edge in edges))
        first, *others = (self.codes[name] for name in made.sources)
        joint = ((first * size + sum(others)) * size + codes) * self.class_count + self.classes
        cells = np.bincount(joint, self.weights, size**3 * self.class_count)
        return cells.reshape(size, size, size, -1).astype(float)

    def tables(self, columns: Sequence[Made]) -> Floats:
        """The same for several columns, each made by its code."""
        values = (expressions.run(each.code, self.frame) for each in columns)
        return np.array(list(map(self.cells, columns, values)))


def derived(study: Study, features: Sequence[FeatureResult], top: int | None) -> Findings:
    """A row per column that adds to its sources, best first. `features` are ranked."""
    notes: list[str] = []
    usable = [each for each in features if expressions.can_be_typed(each.name)]
    amounts = [each for each in usable if expressions.scale_of_feature(each)]
    texts = sorted((each for each in usable if each.kind == "category"), key=_levels, reverse=True)
    amounts = _first(amounts, MOST_AMOUNTS, "numbers and dates", notes)
    texts = _first(texts, MOST_TEXTS, "texts", notes)
    sources = [*amounts, *texts]
    study.check_unchanged(each.name for each in sources)
    drawn = study.drawn([each.name for each in sources], SAMPLED_ROWS)
    halves = _halves(drawn)
    if not sources or min(map(len, halves)) < 10:
        return Findings(pd.DataFrame(columns=_COLUMNS), notes=notes)

    searched, confirming = (_Rows(drawn, sources, half) for half in halves)
    with np.errstate(over="ignore", invalid="ignore"):
        finalists = _search(searched, _candidates(searched.frame, amounts, texts, notes))
    if not finalists:
        return Findings(pd.DataFrame(columns=_COLUMNS), notes=notes)
    effect_of = {each.name: each.design_effect for each in sources}
    effects = np.array([max(map(effect_of.__getitem__, each.sources)) for each in finalists])
    found = beyond(confirming.tables(finalists))
    q_values = chance.q_value(found._replace(chi2=found.chi2 / effects).p_value)
    table = pd.DataFrame(finalists).assign(q_value=q_values)
    real = [each for each, q in zip(finalists, q_values, strict=True) if q < chance.ALPHA]
    every = _Rows(drawn, sources, np.concatenate(halves))
    table = table[q_values < chance.ALPHA].assign(adds=_adds(every, real) if real else 0.0)
    table = table[table["adds"] >= _WORTH].sort_values("adds", ascending=False, kind="stable")
    # Of a pair's ratio and difference, the better will do.
    pairs = table["sources"].map(frozenset)
    table = table[~(pairs.duplicated() & (pairs.map(len) > 1))].iloc[:top].reset_index(drop=True)
    table["name"] = list(map(str, told_apart(table["name"], list(study.source.dtypes))))
    table["verdict"] = _verdicts(drawn, table)
    if leaks := table["name"][table["verdict"] == "suspect"].tolist():
        notes.append(f"So strong that it probably leaks the outcome: {listing(leaks, 20)}.")
    return Findings(table[_COLUMNS], dict(zip(table["name"], table["code"], strict=True)), notes)


def _first(
    features: list[FeatureResult], most: int, what: str, notes: list[str]
) -> list[FeatureResult]:
    if len(features) > most:
        notes.append(f"Tried {most} of the {len(features):,} {what}. For others, pass features=.")
    return features[:most]


def _levels(feature: FeatureResult) -> float:
    """Free text and lists have the most levels, and the most to gain."""
    binned = feature.binned
    return np.inf if binned is None or getattr(binned.bins, "rare", False) else binned.bins.missing


def _halves(drawn: Study) -> tuple[Codes, Codes]:
    """The rows to search and those that confirm. A unit is in one of them only."""
    units = drawn.units()
    units = np.arange(drawn.sample.rows) if units is None else units
    first = (np.random.default_rng(0).permutation(units.max(initial=0) + 1) % 2 == 0)[units]
    return np.flatnonzero(first), np.flatnonzero(~first)


def _candidates(
    frame: pd.DataFrame,
    amounts: Sequence[FeatureResult],
    texts: Sequence[FeatureResult],
    notes: list[str],
) -> Iterator[tuple[Made, Any]]:
    scales = ((each, expressions.scale_of_feature(each)) for each in amounts)
    read = {each.name: expressions.operand(each, scale, frame) for each, scale in scales if scale}
    if unread := [name for name, found in read.items() if found is None]:
        notes.append(f"Left out, as pandas would read it in another way: {listing(unread)}.")
    operands = sorted(filter(None, read.values()), key=lambda each: pd.Series(each.values).median())
    makers = [
        *(expressions.arithmetic(a, b) for a, b in combinations(operands, 2)),
        *(expressions.contents(each.name, frame[each.name]) for each in texts),
    ]
    return chain.from_iterable(track(makers, len(makers), "Trying columns"))


def _search(rows: _Rows, candidates: Iterable[tuple[Made, Any]]) -> list[Made]:
    """The few columns that look best beyond their sources."""
    promise: dict[Made, float] = {}
    counted = ((made, rows.cells(made, values)) for made, values in candidates)
    while some := list(islice(counted, _AT_ONCE)):
        columns, tables = zip(*some, strict=True)
        found = beyond(np.array(tables))
        net = (found.chi2 - found.freedom).tolist()
        promise |= {columns[at]: net[at] for at in np.flatnonzero(found.p_value < chance.ALPHA)}
    return sorted(promise, key=promise.__getitem__, reverse=True)[:_FINALISTS]


def _adds(rows: _Rows, columns: Sequence[Made]) -> Floats:
    """The share of the target's entropy that each adds, less twice what chance would."""
    tables = rows.tables(columns)
    sizes = tables[0].sum(axis=(0, 1, 2))
    entropy = scores.entropy(sizes / sizes.sum()) * scores.LN2 * sizes.sum()
    return added_nats(tables) / entropy


def _verdicts(drawn: Study, table: pd.DataFrame) -> list[str]:
    """Each column is kept, unless a report would take it for a leak."""
    if table.empty:
        return []
    frame = drawn.in_memory.frame
    columns: dict[Hashable, Any] = {name: frame[name] for name in drawn.sample.design.columns}
    for name, code in zip(table["name"], table["code"], strict=True):
        columns[name] = expressions.run(code, frame)
    study = Study(FrameSource(pd.DataFrame(columns)), replace(drawn.sample, dependence=None))
    counted = study.count(dict.fromkeys(table["name"], DEFAULT_RECIPE))
    judged = Result.of(study.sample, list(counted.values())).features
    return ["suspect" if each.verdict == "suspect" else "keep" for each in judged]
