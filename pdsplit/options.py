"""The keyword options that every call shares, and their checks."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypedDict

import pandas as pd

from pdsplit.messages import unknown, warn
from pdsplit.sources import Source
from pdsplit.tally.recipe import Recipe, as_tuple, read_bins

Method: TypeAlias = Literal["quantile", "width", "split", "mdl", "optimal"]
Monotone: TypeAlias = Literal["auto", "up", "down"] | None
Criterion: TypeAlias = Literal["info_gain", "gain_ratio", "gini_gain"]
BinsOption: TypeAlias = int | Sequence[Any] | Mapping[Any, Any] | None


class Binning(TypedDict, total=False):
    """The options that say how to bin, other than `bins` itself."""

    method: Method
    criterion: Criterion
    monotone: Monotone
    min_share: float
    special: Sequence[Any] | Mapping[Any, Any] | None


class Options(Binning, total=False):
    """The options of a single measure. `pdsplit.report` describes them."""

    positive: Any
    bins: BinsOption
    weights: Any
    counts: Any


def check_names(options: Mapping[str, Any], allowed: Collection[str]) -> None:
    """Refuse a mistyped keyword, with the nearest real one."""
    for option in options:
        if option not in allowed:
            raise TypeError(str(unknown("option", option, sorted(allowed))))


def as_names(given: Any, known: Collection[Hashable]) -> list[Hashable]:
    """One name or several, as a list without repeats. A tuple can be either."""
    one = not pd.api.types.is_list_like(given) or (isinstance(given, tuple) and given in known)
    return [given] if one else list(dict.fromkeys(given))


def recipes(
    source: Source, names: Iterable[Hashable], options: Mapping[str, Any], base: Recipe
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
        common |= read_bins(bins) | {"named": len(names) == 1}
    shared = replace(base, **common, special=as_tuple(special))
    if shared.method != "optimal":
        _warn_of_ignored(common, shared.method)
    chosen = dict.fromkeys(names, shared)
    for name in chosen.keys() & by_name["bins"]:
        chosen[name] = replace(chosen[name], **read_bins(by_name["bins"][name]), named=True)
    for name in chosen.keys() & by_name["special"]:
        chosen[name] = replace(chosen[name], special=as_tuple(by_name["special"][name]))
    return chosen


def _warn_of_ignored(options: Mapping[str, Any], method: str) -> None:
    trend = options.get("monotone") in ("up", "down")
    if trend or options.get("min_share", Recipe.min_share) != Recipe.min_share:
        option = "monotone" if trend else "min_share"
        warn(f'{option} has no effect on method="{method}". Pass method="optimal" too.')
