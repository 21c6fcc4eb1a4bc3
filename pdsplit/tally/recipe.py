"""How the user wants one column binned, checked before any row is read."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import pandas as pd

from pdsplit.binning.edges import BLIND_METHODS
from pdsplit.binning.split import CRITERIA
from pdsplit.messages import quoted, require_choice, require_share

MOST_BINS = 1000
METHODS = (*BLIND_METHODS, "split", "mdl", "optimal")
MONOTONE = ("auto", "up", "down", None)


@dataclass(frozen=True)
class Recipe:
    """The binning options for one column. At most one of `bins`, `edges` and `groups` is set.

    `named` says that the options were meant for this very column, so that edges for text
    are a mistake, rather than a list meant for the frame's other columns.
    """

    method: str = "quantile"
    bins: int | None = None
    edges: tuple[Any, ...] | None = None
    groups: tuple[tuple[Any, ...], ...] | None = None
    special: tuple[Any, ...] = ()
    named: bool = False
    criterion: str = "info_gain"
    monotone: str | None = "auto"
    min_share: float = 0.05

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("criterion", self.criterion, CRITERIA)
        require_choice("monotone", self.monotone, MONOTONE)
        require_share("min_share", self.min_share)

    @property
    def fitted(self) -> bool:
        """Whether the method looks at the target."""
        return self.method not in BLIND_METHODS


def read_bins(bins: Any) -> dict[str, Any]:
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
