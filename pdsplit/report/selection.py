"""Which of a report's features go on to a model or an analysis."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import slices
from pdsplit._utils.messages import listing, quoted, warn
from pdsplit._utils.names import as_names
from pdsplit.analyses.redundancy import MOST_FEATURES, redundancy
from pdsplit.results.result import FeatureResult, Result
from pdsplit.sources.study import Study
from pdsplit.verdicts.rules import UNFIT

_AT_ONCE = 500  # features compared with those taken
_FOLLOWS = 0.9  # redundancy
_COARSER = 0.8  # of the finer feature's entropy


class Selection(list[Any]):
    """Selected names. `displaced` maps each feature skipped as redundant to the one it repeats."""

    def __init__(self, names: Iterable[Hashable] = ()) -> None:
        super().__init__(names)
        self.displaced: dict[Hashable, Hashable] = {}


def without_repeats(
    study: Study, features: Sequence[FeatureResult], most: float, top: int | None
) -> Selection:
    """Walk down the ranking, and skip a feature that is too close to one already taken.

    A feature is no repeat of a coarser one that merely follows from it.
    """
    chosen, kept = Selection(), list[FeatureResult]()
    step = _AT_ONCE if top is None else min(_AT_ONCE, 50 + 3 * top)
    for part in slices(len(features), step):
        if len(kept) == top:
            break
        if len(compared := [*kept, *features[part]]) > MOST_FEATURES:
            raise ValueError(
                f"max_redundancy keeps over {len(kept):,} features. Pass a lower top=."
            )
        found, taken = redundancy(study, compared), list(range(len(kept)))
        strength, bits = found.table.to_numpy(), np.array(list(found.details.values()))
        for place, feature in enumerate(features[part], len(taken)):
            if len(taken) == top:
                break
            close = strength[place, taken]
            close = close * ~((close > _FOLLOWS) & (bits[taken] < _COARSER * bits[place]))
            if taken and close.max() > most:
                chosen.displaced[feature.name] = chosen[int(close.argmax())]
            else:
                taken.append(place)
                chosen.append(feature.name)
        kept = [compared[place] for place in taken]
    return chosen


def passing(result: Result, iv: float | None, lift: float | None, suspects: bool) -> list[Hashable]:
    """The features whose verdict is `keep`, or those that pass the textbook filters given."""
    table = result.table
    rules = {name: least for name, least in (("iv", iv), ("lift", lift)) if least is not None}
    passed = table["verdict"].isin(["suspect", "keep"]) | bool(rules)
    for name, least in rules.items():
        result.target.require_binary(name)
        if not isinstance(least, Real) or pd.isna(least):
            raise ValueError(f"{name} must be a number, not {quoted(least)}.")
        passed &= table[name] >= least if name == "iv" else table[name] > least
    chosen = _without_leaks(result, table.index[passed].tolist(), suspects)
    if not chosen and not rules and result.with_verdict("unproven"):
        warn(f"Nothing is selected. {result.too_few_rows}. For the raw rule, pass iv= or lift=.")
    return chosen


def for_a_model(result: Result, features: Any, suspects: bool, woe: bool) -> list[FeatureResult]:
    """All in the order of the source, or those given, less what no model should be given."""
    names = [each.name for each in result.features if each.binned]
    if features is not None:
        names = _named(result, features)
    chosen = [result.by_name[name] for name in _without_leaks(result, names, suspects)]
    if woe and (flat := [feature.name for feature in chosen if feature.flat]):
        warn(
            f"Left out for having a single bin, and so a constant WoE: {listing(flat, 20)}. "
            "Loosen monotone, min_share or min_events."
        )
    return [feature for feature in chosen if not (woe and feature.flat)]


def for_an_analysis(result: Result, features: Any, suspects: bool) -> list[FeatureResult]:
    """All by rank, or those given, which may always be suspects. The unfit are left out."""
    if features is not None:
        return [result.by_name[name] for name in _named(result, features)]
    left_out = UNFIT if suspects else (*UNFIT, "suspect")
    return [each for each in result.ranked if each.verdict not in left_out and each.binned]


def as_sources(result: Result, features: Any) -> list[FeatureResult]:
    """Those given, or all by rank but suspects and constants. Free text and lists are welcome."""
    if features is not None:
        return [result.feature(name) for name in as_names(features, result.by_name)]
    return [each for each in result.ranked if each.verdict not in ("suspect", "constant")]


def _named(result: Result, features: Any) -> list[Hashable]:
    given = [result.feature(name) for name in as_names(features, result.by_name)]
    if unfit := [feature.name for feature in given if feature.verdict in UNFIT]:
        warn(f"Left out as an identifier, a constant or unusable: {listing(unfit, 20)}.")
    return [feature.name for feature in given if feature.verdict not in UNFIT]


def _without_leaks(result: Result, names: list[Hashable], suspects: bool) -> list[Hashable]:
    held_back = set() if suspects else set(result.with_verdict("suspect"))
    if named := [name for name in names if name in held_back]:
        warn(f"Left out as a likely leak: {listing(named, 20)}. To keep it, pass suspects=True.")
    held_back.update(result.with_verdict(*UNFIT))
    return [name for name in names if name not in held_back]
