"""The keyword options that every call shares, and their checks."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, TypeAlias, TypedDict

import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.checks import require_choice, require_share
from pdsplit._utils.messages import quoted, warn
from pdsplit.binning.methods import DEFAULT_RECIPE, METHODS
from pdsplit.binning.recipe import MONOTONE, Recipe
from pdsplit.measures.scores import CRITERIA
from pdsplit.sources import Source
from pdsplit.sources.dependent import counted_with_dependence
from pdsplit.sources.study import Study, open_study

MOST_BINS = 1000

Monotone: TypeAlias = Literal["auto", "up", "down"] | None
BinsOption: TypeAlias = int | Sequence[Any] | Mapping[Any, Any] | None


class Binning(TypedDict, total=False):
    """The options that say how to bin, other than `bins` itself."""

    method: str
    criterion: str
    monotone: Monotone
    min_share: float
    special: Sequence[Any] | Mapping[Any, Any] | None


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
    common = {key: options[key] for key in Binning.__annotations__ if key in options}
    bins, special = options.get("bins"), common.pop("special", base.special)
    by_name: dict[str, dict[Hashable, Any]] = {"bins": {}, "special": {}}
    if isinstance(bins, Mapping):
        by_name["bins"], bins = dict(bins), None
    if isinstance(special, Mapping):
        by_name["special"], special = dict(special), None
    for name in (*by_name["bins"], *by_name["special"]):
        if name not in source.dtypes:
            raise source.no_column(name)

    if "bins" in options:
        common |= _read_bins(bins) | {"named": len(names) == 1}
    require_choice("method", method := common.pop("method", base.method.name), METHODS)
    shared = replace(base, **common, method=METHODS[method], special=_as_tuple(special))
    require_choice("criterion", shared.criterion, CRITERIA)
    require_choice("monotone", shared.monotone, MONOTONE)
    require_share("min_share", shared.min_share)
    if "min_share" not in shared.method.takes:
        _warn_of_ignored(common, method)
    chosen = dict.fromkeys(names, shared)
    for name in chosen.keys() & by_name["bins"]:
        chosen[name] = replace(chosen[name], **_read_bins(by_name["bins"][name]), named=True)
    for name in chosen.keys() & by_name["special"]:
        chosen[name] = replace(chosen[name], special=_as_tuple(by_name["special"][name]))
    return chosen


def _warn_of_ignored(options: Mapping[str, Any], method: str) -> None:
    trend = options.get("monotone") in ("up", "down")
    if trend or options.get("min_share", DEFAULT_RECIPE.min_share) != DEFAULT_RECIPE.min_share:
        option = "monotone" if trend else "min_share"
        warn(f'{option} has no effect on method="{method}". Pass method="optimal" too.')


def _read_bins(bins: Any) -> dict[str, Any]:
    """Tell apart the three things that `bins` can be, as fields of a Recipe."""
    fields: dict[str, Any] = {"bins": None, "edges": None, "groups": None}
    if bins is None:
        return fields
    if isinstance(bins, Integral) and not isinstance(bins, bool):
        if not 1 <= int(bins) <= MOST_BINS:
            raise ValueError(f"bins must be from 1 to {MOST_BINS:,}, not {bins}.")
        return fields | {"bins": int(bins)}
    if not pd.api.types.is_list_like(bins) or isinstance(bins, dict):
        raise TypeError(
            "bins must be a whole number, a list of edges, a list of level groups, or a dict "
            f"of those by feature, not {quoted(bins)}."
        )
    items = tuple(bins)
    if any(pd.api.types.is_list_like(item) for item in items):
        return fields | {"groups": tuple(_as_tuple(item) for item in items)}
    if any(isinstance(item, pd.Interval) for item in items):
        raise TypeError("bins takes the edges between intervals, such as [10, 20], not intervals.")
    if len(items) >= MOST_BINS:
        raise ValueError(f"bins has {len(items):,} edges, and the limit is {MOST_BINS:,} bins.")
    return fields | {"edges": items}


def _as_tuple(values: Any) -> tuple[Any, ...]:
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
