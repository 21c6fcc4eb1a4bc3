"""Count one column, for the calls that return one measure."""

from collections.abc import Hashable, Mapping
from typing import Any

from pdsplit._utils.arrays import Floats
from pdsplit._utils.checks import check_names
from pdsplit.binning.methods import METHODS
from pdsplit.counting.column import Column
from pdsplit.counting.design import Target
from pdsplit.counting.plans import feature_tasks
from pdsplit.report.options import Options, recipes
from pdsplit.sources.opening import open_source, open_study


def count_feature(
    data: Any,
    feature: Hashable,
    target: Any,
    options: Mapping[str, Any],
    binary_for: str | None = None,
) -> tuple[Column, Target]:
    """One feature, counted as a report would count it. `binary_for` names a two-class measure."""
    check_names(options, Options.__annotations__)
    _require_one(feature)
    study = open_study(data, target, options)
    if binary_for:
        study.sample.target.require_binary(binary_for)
    names = study.features([study.source.column(feature, "feature")])
    (column,) = study.count(recipes(study.source, names, options)).values()
    return column, study.sample.target


def column_shares(
    data: Any, column: Hashable, target: Any, options: Mapping[str, Any]
) -> tuple[Floats, Hashable]:
    """The shares of a column's bins, or of the target's classes, and whose they are."""
    check_names(options, Options.__annotations__)
    _require_one(column)
    of_target = column is None or (target is None and options.get("positive") is not None)
    if of_target or (isinstance(target, Hashable) and column == target):
        study = open_study(data, target if column is None else column, options, one_class=True)
        return study.sample.class_shares, study.sample.target.name
    method = METHODS.get(options.get("method", ""))
    if target is not None or (method and method.cuts):  # fitted bins need the default target
        counted, _ = count_feature(data, column, target, options)
    else:
        source, design = open_source(data, options)
        chosen = recipes(source, [source.column(column, "column")], options)
        ((counted,),) = source.solve(list(feature_tasks(chosen, source.dtypes, None, 1)), design)
    return counted.require_bins().sums.counts.bin_shares, column


def _require_one(feature: object) -> None:
    if not isinstance(feature, Hashable):
        raise TypeError(
            f"Pass one column's name, not a {type(feature).__name__}. "
            "For several columns, use report(target, features=[...]).table."
        )
