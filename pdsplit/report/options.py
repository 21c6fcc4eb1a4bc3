"""The keyword options that every call shares, and their checks."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, runtime_checkable

import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.checks import require_choice, require_share, require_whole
from pdsplit._utils.messages import quoted
from pdsplit.binning.levels import Levels
from pdsplit.binning.methods import DEFAULT_RECIPE, METHODS
from pdsplit.binning.ranges import Ranges
from pdsplit.binning.recipe import MONOTONE, VIEWS, Recipe
from pdsplit.measures.scores import CRITERIA
from pdsplit.results.result import Result
from pdsplit.sources import Source
from pdsplit.sources.dependent import counted_with_dependence
from pdsplit.sources.opening import open_study
from pdsplit.sources.study import Study

MOST_BINS = 1000

_Trend: TypeAlias = Literal["auto", "up", "down"] | None
Monotone: TypeAlias = _Trend | Mapping[Any, _Trend]


@runtime_checkable
class HasResult(Protocol):
    """A report, whose bins can be used again."""

    @property
    def result(self) -> Result:
        """What it found."""


BinsOption: TypeAlias = int | Sequence[Any] | Mapping[Any, Any] | HasResult | None


class Binning(TypedDict, total=False):
    """The options that say how to bin, other than `bins` itself."""

    method: str | Mapping[Any, str]
    criterion: str
    monotone: Monotone
    min_share: float | Mapping[Any, float] | None
    min_events: int | Mapping[Any, int] | None
    special: Sequence[Any] | Mapping[Any, Any] | None
    view: str | Mapping[Any, str] | None


class Options(Binning, total=False):
    """The options of a single measure. `pdsplit.report` describes them."""

    positive: Any
    bins: BinsOption
    weights: Any
    counts: Any


def recipes(
    source: Source,
    names: Iterable[Hashable],
    options: Mapping[str, Any],
    base: Recipe = DEFAULT_RECIPE,
) -> dict[Hashable, Recipe]:
    """Each feature's recipe: `base`, changed by the options given."""
    names = list(names)
    given = {key: options[key] for key in ("bins", *Binning.__annotations__) if key in options}
    if isinstance(earlier := given.get("bins"), HasResult):
        binned = {each.name for each in earlier.result.features if each.public}
        given["bins"] = dict.fromkeys(binned.intersection(source.dtypes), earlier)
        if not given["bins"]:
            raise ValueError("bins= is a report that has bins for none of these columns.")
    by_name: dict[Hashable, dict[str, Any]] = defaultdict(dict)
    for option in [option for option, value in given.items() if isinstance(value, Mapping)]:
        for name, value in given.pop(option).items():
            if name not in source.dtypes:
                raise source.no_column(name)
            if isinstance(value, HasResult):
                value = value.result.feature(name).require_bins().bins
            by_name[name][option] = value
    chosen = dict.fromkeys(names, shared := _changed(base, given, named=len(names) == 1))
    own = {name: _changed(shared, by_name[name], named=True) for name in chosen.keys() & by_name}
    for name, recipe in own.items():
        if recipe.fixed and "method" in by_name[name]:
            raise ValueError("method= cannot change another report's bins. Use rebin afterwards.")
        _require_effect(by_name[name], [recipe])
        chosen[name] = replace(recipe, special_named="special" in by_name[name])
    _require_effect(given, [*own.values(), shared] if len(own) < len(names) else [*own.values()])
    return chosen


def _changed(recipe: Recipe, options: Mapping[str, Any], named: bool) -> Recipe:
    fields = dict(options)
    if "bins" in fields:
        fields |= _read_bins(fields["bins"]) | {"named": named}
    if "special" in fields:
        fields["special"] = as_tuple(fields["special"])
        if any(map(pd.api.types.is_list_like, fields["special"])):
            raise TypeError("special takes single values. To put several in one bin, use merge().")
    if "method" in fields:
        require_choice("method", fields["method"], METHODS)
        fields["method"] = METHODS[fields["method"]]
    if fields.get("edges") is not None and named:
        fields.setdefault("view", None)
    recipe = replace(recipe, **fields)
    require_choice("criterion", recipe.criterion, CRITERIA)
    require_choice("monotone", recipe.monotone, MONOTONE)
    require_choice("view", recipe.view, (*VIEWS, None))
    require_share("min_share", recipe.least_share)
    require_whole("min_events", recipe.min_events or 0)
    return recipe


def _require_effect(options: Mapping[str, Any], recipes: Sequence[Recipe]) -> None:
    """Refuse an option that none of the recipes that it was given for would heed."""
    methods = [recipe.method for recipe in recipes if not (recipe.by_hand and recipe.named)]
    for option, value in options.items():
        if value is None or (option == "bins" and not isinstance(value, Integral)):
            continue
        if option in ("special", "view") and all(each.fixed for each in recipes):
            raise ValueError(
                f"{option}= cannot change another report's bins. Use rebin afterwards."
            )
        takers = [name for name, method in METHODS.items() if option in method.takes]
        usual = isinstance(value, str) and value in ("auto", "info_gain")
        if usual or not takers or any(option in method.takes for method in methods):
            continue
        what = f'method="{methods[0].name}"' if methods else "bins that are given"
        cure = "Pass" if methods else "Leave those out, and pass"
        raise ValueError(f'{option}= has no effect on {what}. {cure} method="{takers[-1]}".')


def _read_bins(bins: Any) -> dict[str, Any]:
    """Tell apart the things that `bins` can be, as fields of a Recipe."""
    fields: dict[str, Any] = {"bins": None, "edges": None, "groups": None, "fixed": None}
    if bins is None or isinstance(bins, Levels | Ranges):
        return fields | {"fixed": bins}
    if isinstance(bins, Integral) and not isinstance(bins, bool):
        if not 1 <= int(bins) <= MOST_BINS:
            raise ValueError(f"bins must be from 1 to {MOST_BINS:,}, not {bins}.")
        return fields | {"bins": int(bins)}
    if not pd.api.types.is_list_like(bins) or isinstance(bins, dict):
        raise TypeError(
            "bins must be a whole number, a list of edges, a list of level groups, a report, or "
            f"a dict of those by feature, not {quoted(bins)}."
        )
    items = tuple(bins)
    if any(pd.api.types.is_list_like(item) for item in items):
        return fields | {"groups": tuple(as_tuple(item) for item in items)}
    if any(isinstance(item, pd.Interval) for item in items):
        raise TypeError("bins takes the edges between intervals, such as [10, 20], not intervals.")
    if len(items) >= MOST_BINS:
        raise ValueError(f"bins has {len(items):,} edges, and the limit is {MOST_BINS:,} bins.")
    return fields | {"edges": items}


def as_tuple(values: Any) -> tuple[Any, ...]:
    """A list of values, where a single value is a list of one and None is none."""
    if values is None:
        return ()
    return tuple(values) if pd.api.types.is_list_like(values) else (values,)


def counted_study(data: Any, target: Any, features: Any, options: Mapping[str, Any]) -> Study:
    """Read the target, then bin and count the features as the options say."""
    study = open_study(data, target, options)
    return study.counted(recipes(study.source, study.features(features), options))


def judged_study(data: Any, target: Any, features: Any, options: Mapping[str, Any]) -> Study:
    """The same, with what a verdict needs too: how the rows depend on each other."""
    study = open_study(data, target, options)
    chosen = recipes(study.source, study.features(features), options)
    return counted_with_dependence(study, chosen, options["unit"], options["time"])
