"""Count one column, for the calls that return one measure."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from pdsplit.arrays import Floats
from pdsplit.options import Options, check_names, recipes
from pdsplit.study import open_source, open_study
from pdsplit.tally.column import Binned, Column
from pdsplit.tally.plans import plan_column
from pdsplit.tally.recipe import Recipe
from pdsplit.tally.target import Target


def count_feature(
    data: Any,
    feature: Hashable,
    target: Any,
    options: Mapping[str, Any],
    binary_for: str | None = None,
) -> tuple[Column, Binned, Target]:
    """One feature, counted as a report would count it. `binary_for` names a two-class measure."""
    check_names(options, Options.__annotations__)
    _require_one(feature)
    study = open_study(data, target, options)
    if binary_for:
        study.target.require_binary(binary_for)
    source = study.require_source("A measure")
    names = study.features([source.column(feature, "feature")])
    (column,) = study.count(recipes(source, names, options, Recipe()))
    return column, column.require_bins(), study.target


def column_shares(
    data: Any, column: Hashable, target: Any, options: Mapping[str, Any]
) -> tuple[Floats, Hashable]:
    """The shares of a column's bins, or of the target's classes, and whose they are."""
    check_names(options, Options.__annotations__)
    _require_one(column)
    of_target = column is None or (target is None and options.get("positive") is not None)
    if of_target or (isinstance(target, Hashable) and column == target):
        study = open_study(data, target if column is None else column, options, one_class=True)
        return np.divide(study.class_sizes, sum(study.class_sizes)), study.target.name
    if target is not None:
        return count_feature(data, column, target, options)[1].tally.counts.bin_shares, column
    source, design = open_source(data, options)
    chosen = recipes(source, [source.column(column, "column")], options, Recipe())
    plan = plan_column(column, source.dtypes[column], chosen[column])
    counted = source.solve({column: plan}, design)[column]
    return counted.require_bins().tally.counts.bin_shares, column


def _require_one(feature: object) -> None:
    if not isinstance(feature, Hashable):
        raise TypeError(
            f"Pass one column's name, not a {type(feature).__name__}. "
            "For several columns, use report(target, features=[...]).table."
        )
