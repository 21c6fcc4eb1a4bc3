"""The public functions. Each is also a method of `df.split`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

from pdsplit._utils.checks import require_choice, require_whole
from pdsplit.measures import scores
from pdsplit.render.working import Explanation
from pdsplit.report.measure import Measure
from pdsplit.report.options import BinsOption, Monotone, Options, counted_study, judged_study
from pdsplit.report.report import Report
from pdsplit.report.single import column_shares, count_feature
from pdsplit.report.tree import MOST_DEPTH, Node
from pdsplit.results.tables import bin_table


def report(
    data: Any,
    target: Any = None,
    *,
    features: Hashable | Iterable[Hashable] | None = None,
    positive: Any = None,
    bins: BinsOption = None,
    method: str | Mapping[Any, str] = "quantile",
    criterion: str = "info_gain",
    monotone: Monotone = "auto",
    min_share: float | Mapping[Any, float] | None = None,
    min_events: int | Mapping[Any, int] | None = None,
    special: Sequence[Any] | Mapping[Any, Any] | None = None,
    view: str | Mapping[Any, str] | None = None,
    weights: Any = None,
    counts: Any = None,
    unit: Any = "auto",
    time: Any = "auto",
) -> Report:
    """Rank the columns by what they say about the target, beyond chance.

    Parameters
    ----------
    data
        A frame of pandas, Polars, Dask or Spark, a PyArrow table or dataset, a DuckDB relation,
        or the path of a Parquet file or folder. It is never changed.
    target
        A column's name or, for pandas, a Series or array with a value per row. By default
        the last column, if it has 2 to 20 values.
    features
        The columns to score. By default all but the target, the weights and the counts.
    positive
        The event class, or a list of them. With more than two classes, those against the rest.
    bins
        A number of bins, a list of edges, a list of level groups, a report whose bins to use,
        or a dict of those by feature.
    method
        `"quantile"` for bins of about equal rows, `"width"` for equal widths, or one fitted to
        the target: `"split"` (the best two-way split), `"mdl"` or `"optimal"`.
    criterion
        What `"split"` maximises: `"info_gain"`, `"gain_ratio"` or `"gini_gain"`.
    monotone, min_share, min_events
        For `"optimal"`: the trend of the rates, `"auto"`, `"up"`, `"down"` or None; the least
        share of rows in a bin, by default 0.05 but for rare values that stand out; and the least
        number of events. These and `method` may be a dict by feature.
    special
        Values that each get their own bin: a list, or a dict by feature.
    view
        How to read a feature, as a dict by feature: `"ranges"`, `"levels"` as typed, `"cleaned"`
        text, or a date's `"hour"`, `"weekday"` or `"month"`. By default the data chooses.
    weights
        A column of sampling weights.
    counts
        A column saying how many separate cases each row stands for.
    unit
        The column or columns that say whom a row is about, if some have several rows. By default
        they are looked for. None says that rows are independent.
    time
        The column that orders a series. By default it is looked for, in the index too; or None.

    Examples
    --------
    >>> datasets.weather().split.report("play").select()
    ['weather']
    """
    binning = {"bins": bins, "method": method, "criterion": criterion, "special": special}
    shape = {"monotone": monotone, "min_share": min_share, "min_events": min_events, "view": view}
    rows = {"positive": positive, "weights": weights, "counts": counts}
    rows |= {"unit": unit, "time": time}
    return Report.of(judged_study(data, target, features, binning | shape | rows))


def entropy(
    data: Any, column: Hashable = None, target: Any = None, **options: Unpack[Options]
) -> Measure:
    """The entropy in bits of a column's bins or, with no column, of the target.

    >>> round(datasets.buy_computer().split.entropy(), 4)
    0.9403
    """
    shares, name = column_shares(data, column, target, options)
    return Measure(float(scores.entropy(shares)), f" bits: entropy of {name}")


def gini(
    data: Any, column: Hashable = None, target: Any = None, **options: Unpack[Options]
) -> Measure:
    """The Gini impurity of a column's bins or, with no column, of the target.

    >>> round(datasets.buy_computer().split.gini(), 4)
    0.4592
    """
    shares, name = column_shares(data, column, target, options)
    return Measure(float(scores.gini(shares)), f": Gini impurity of {name}")


def info_gain(
    data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]
) -> Measure:
    """The bits of the target's entropy that the feature removes.

    >>> round(datasets.buy_computer().split.info_gain("age"), 4)
    0.2467
    """
    return _measure("info_gain", data, feature, target, options)


def gain_ratio(
    data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]
) -> Measure:
    """Information gain over the entropy of the feature's own bins.

    >>> round(datasets.buy_computer().split.gain_ratio("age"), 4)
    0.1564
    """
    return _measure("gain_ratio", data, feature, target, options)


def gini_gain(
    data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]
) -> Measure:
    """The target's Gini impurity that the feature removes.

    >>> round(datasets.buy_computer().split.gini_gain("age"), 4)
    0.1163
    """
    return _measure("gini_gain", data, feature, target, options)


def lift(data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]) -> Measure:
    """The highest event rate of a bin over the overall rate. It needs two classes.

    >>> round(datasets.buy_computer().split.lift("age"), 4)
    1.5556
    """
    return _measure("lift", data, feature, target, options)


def iv(data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]) -> Measure:
    """Information value. It needs two classes.

    >>> round(datasets.buy_computer().split.iv("age", "buy_computer"), 4)
    2.0358
    """
    return _measure("iv", data, feature, target, options)


def woe(
    data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]
) -> "pd.Series[float]":
    """Each bin's weight of evidence, ln(event share / non-event share). It needs two classes.

    >>> datasets.weather().split.woe("weather").round(4).to_dict()
    {'rainy': -1.6376, 'sunny': 1.7636}
    """
    column, chosen = count_feature(data, feature, target, options, binary_for="woe")
    return bin_table(column.name, column.require_bins(), chosen)["woe"].rename(f"WoE of {chosen}")


def explain(
    data: Any, feature: Hashable, target: Any = None, **options: Unpack[Options]
) -> Explanation:
    """The calculation of every measure, step by step, with this data's numbers.

    >>> "0.9403 − 0.6935 = 0.2467" in str(datasets.buy_computer().split.explain("age"))
    True
    """
    column, chosen = count_feature(data, feature, target, options)
    return Explanation(column.name, column.require_bins(), chosen, column.fitted)


def tree(
    data: Any,
    target: Any = None,
    *,
    criterion: str = "info_gain",
    depth: int = 3,
    features: Hashable | Iterable[Hashable] | None = None,
    positive: Any = None,
    special: Sequence[Any] | Mapping[Any, Any] | None = None,
    weights: Any = None,
    counts: Any = None,
) -> Node:
    """A decision tree. Levels split many ways, and numbers at their best threshold.

    >>> datasets.weather().split.tree()
    play, by information gain: no (70% of 100)
    weather = rainy: no (60 of 65)
    weather = sunny: yes (25 of 35)
    """
    rows = {"positive": positive, "weights": weights, "counts": counts}
    require_choice("criterion", criterion, scores.CRITERIA)
    require_whole("depth", depth, MOST_DEPTH)
    study = counted_study(data, target, features, rows | {"special": special})
    return Node.grown(study, criterion, depth)


def _measure(name: str, data: Any, feature: Hashable, target: Any, options: Options) -> Measure:
    score = scores.SCORES[name]
    binary_for = name if score.needs_event else None
    column, chosen = count_feature(data, feature, target, options, binary_for)
    about = chosen if score.needs_event or options.get("positive") is not None else chosen.name
    caption = f"{score.unit}: {score.long_title or score.title} of {feature} about {about}"
    return Measure(float(score.formula(column.require_bins().sums.counts)), caption)
