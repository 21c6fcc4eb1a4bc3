"""Whether a feature's rows, and its effect, hold in other data."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats, code_type, ratio
from pdsplit._utils.messages import listing, percent, quoted
from pdsplit.analyses import drift
from pdsplit.analyses.drift import Case
from pdsplit.analyses.findings import Findings
from pdsplit.analyses.periods import NamedBins
from pdsplit.analyses.stability import Examined, compared, count_tables, judged
from pdsplit.analyses.validation import bins_beside, held
from pdsplit.binning.bins import assign_later
from pdsplit.binning.levels import Levels
from pdsplit.counting.design import Batch, Design
from pdsplit.counting.sample import Sample
from pdsplit.measures.sums import PRIVATE_ROWS, Sums
from pdsplit.results.result import FeatureResult
from pdsplit.sources import Source
from pdsplit.sources.opening import read_as_before

_OTHER_RATE = 1.75  # times the odds
_SIDES = ["the report's data", "the other data"]


def stability_beside(sample: Sample, features: Sequence[FeatureResult], other: Source) -> Findings:
    """A row per feature, the least like the `other` data first."""
    notes: list[str] = []
    design = _design_of_other(sample, features, other, notes)
    counted = count_tables(partial(_count, other, design), features)
    beside = partial(_beside, design)
    tables = [
        (beside(feature.require_bins().sums, shown), beside(feature.tested.sums, default))
        for feature, (shown, default) in zip(features, counted, strict=True)
    ]
    examined = compared(features, tables, _SIDES, ordered=True)
    for feature, (shown, _), found in zip(features, tables, examined, strict=True):
        table = partial(bins_beside, feature.name, feature.require_bins(), shown)
        found.history = found.history._replace(beside=table)
        found.cases["shifted"] = _allowing_for_rare_levels(feature, shown, found.cases["shifted"])
    if features and design.target and design.target.binary:
        _add_auc(features, [shown for shown, _ in counted], examined)
    return judged(examined, notes)


def _add_auc(
    features: Sequence[FeatureResult], counted: list[Sums], examined: list[Examined]
) -> None:
    """How well each WoE ranks the rows. As in `transform`, a new number has the nearest range's."""
    placed = [each.map(lambda table: table[..., :2].sum(axis=0)) for each in counted]
    if not placed[0].rows.any(axis=0).all():
        return
    for place, (auc, auc_other, faded) in held(features, placed).items():
        found = examined[place]
        found.numbers |= {"auc": auc, "auc_other": auc_other}
        # Any WoE flatters its own rows. That is a finding only if the bins were fitted too.
        if features[place].fitted and faded.big:
            found.cases["faded"] = min(faded, found.cases.get("faded", faded))


def _count(other: Source, design: Design, features: NamedBins) -> list[Sums]:
    """For each feature, the sums [novel, bin, class]. Novel numbers lie where fitting saw none."""
    names = [*(name for name, _ in features), *design.columns]
    return other.total(partial(_count_batch, design, features), names)


def _count_batch(design: Design, features: NamedBins, batch: Batch) -> list[Sums]:
    rows, tables = replace(design.rows(batch), amounts=None), []
    for name, bins in features:
        size = bins.missing + 2
        codes, novel = assign_later(name, bins, rows.select(batch[name]))
        codes = codes.astype(code_type(2 * size), copy=False)
        codes[novel] += size
        tables.append(rows.tabulate(codes, 2 * size).split(size))
    return tables


def _design_of_other(
    sample: Sample, features: Sequence[FeatureResult], other: Source, notes: list[str]
) -> Design:
    """How the other data's rows are classed and weighed."""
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
        return replace(design, target=None)
    design = replace(design, target=read_as_before(sample, other))
    return replace(design, unlabelled=_more_unlabelled(sample, design, other, notes))


def _beside(design: Design, own: Sums, theirs: Sums) -> Sums:
    """The report's counts as the first period, and the other data's as the second."""
    classes = slice(None if design.unlabelled else -1) if design.target else slice(-1, None)

    def join(tables: list[Floats]) -> Floats:
        (usual, novel), before = tables
        both = np.zeros((2, len(before) + 1, before.shape[-1] + 1))
        both[0, :-1, :-1], both[1, :, classes] = before, usual
        both[1, -1, classes] += novel.sum(axis=0)
        return both

    return Sums.combine(join, [theirs, own])


def _more_unlabelled(sample: Sample, design: Design, other: Source, notes: list[str]) -> bool:
    """Whether clearly more of the other rows lack a class. What is odd goes into `notes`.

    The report holds labelled rows only. So where about as many lack one, like goes with like.
    """
    target, design = design.target, replace(design, target=None, lenient=True)
    assert target is not None
    (by_novelty,) = _count(other, design, [(target.name, target.bins)])
    counted = by_novelty[0] + by_novelty[1]
    rows, class_of = counted.rows[:, 0], np.array(target.class_of)
    if rows[-1]:
        notes.append(
            f"{rows[-1]:,.0f} rows have a {quoted(target.name)} that the report never saw."
        )
    if len(np.unique(class_of[(rows > 0) & (class_of >= 0)])) == 1:
        notes.append("The other data has one class, so only the shift is measured.")
    elif target.binary:
        sizes = np.bincount(class_of + 1, counted.cells[:, 0], 3)[1:].astype(float)
        notes += _changed_rate(sample, sizes, rows[class_of >= 0].sum())
    usual = min(2 * sample.unlabelled, (1 + sample.unlabelled) / 2)
    return bool(rows[class_of < 0].sum() > usual * rows.sum())


def _changed_rate(sample: Sample, sizes: Floats, rows: float) -> list[str]:
    """A note, if the odds of the event are far from what they were, beyond chance."""
    shares = np.array([sample.class_shares, ratio(sizes, sizes.sum())])
    table = shares * [[sample.rows], [rows]]
    gap = abs(np.diff(np.log(table[:, 1] + 0.5) - np.log(table[:, 0] + 0.5)).item())
    if gap < max(math.log(_OTHER_RATE), 3 * math.sqrt((1 / (table + 0.5)).sum())):
        return []
    before, now = map(percent, shares[:, 1])
    return [f"The event rate is {now} in the other data, and was {before} in the report's."]


def _allowing_for_rare_levels(feature: FeatureResult, sums: Sums, shifted: Case) -> Case:
    """The case for a shift, against the rows that a `(rare)` bin should get in new data.

    Levels were pooled for having been rare by luck too. By Good and Turing's estimate, the pool
    gains as many rows as the levels held that only just stayed out of it.
    """
    binned = feature.require_bins()
    if not (isinstance(binned.bins, Levels) and binned.bins.rare):
        return shifted
    sizes, by_level = binned.sums.sizes, feature.tested.sums.sizes[:-1]
    gained, pool = by_level[by_level == PRIVATE_ROWS].sum(), binned.bins.unknown
    expected = np.full(len(sizes), max(1 - ratio(gained, sizes[:-1].sum() - sizes[pool]), 0))
    expected[[pool, -1]] = 1 + ratio(gained, sizes[pool]), 1
    factors = np.ones((2, len(expected) + 1, 1))
    factors[0, :-1, 0] = expected
    fair = sums.map(lambda table: table * factors)[None]
    (moved,) = drift.shift(fair, _SIDES, np.array([feature.own_effect])).cases
    return moved._replace(reason=shifted.reason)
