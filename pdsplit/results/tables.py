"""A feature's bins as the frames that users get."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.names import index_of, told_apart
from pdsplit.binning.binned import Binned
from pdsplit.counting.design import Target
from pdsplit.measures import scores
from pdsplit.measures.sums import Sums

_TABLE_COLUMNS = (
    *("rows", "weight", "share", "events", "rate", "rate_low", "rate_high"),
    *("lift", "woe", "iv", "empty_cell", "mean"),
)


def count_table(name: Hashable, binned: Binned, target: Target) -> pd.DataFrame:
    """Rows by bin and class; under `weights`, their weight."""
    sums, classes = binned.sums[binned.shown], index_of(target.classes, target.name)
    return pd.DataFrame(_cells(sums), _index(name, binned), classes)


def bin_table(name: Hashable, binned: Binned, target: Target) -> pd.DataFrame:
    """A row per bin."""
    return pd.DataFrame(bin_columns(binned, target), _index(name, binned))


def bin_columns(binned: Binned, target: Target) -> dict[Hashable, Any]:
    """The columns of that table, as arrays."""
    sums = binned.sums[binned.shown]
    counts, cells = sums.counts, _cells(sums)
    unless_empty = np.where(counts.by_bin > 0, 1, np.nan)
    data: dict[Hashable, Any] = {"rows": sums.sizes.astype(int)}
    if sums.weights is not None:
        data["weight"] = counts.by_bin
    data["share"] = counts.bin_shares
    data |= dict(zip(told_apart(target.classes, _TABLE_COLUMNS), cells.T, strict=True))
    if target.binary:
        low, high = scores.rate_interval(counts)
        data |= {
            "events": cells[:, 1],
            "rate": counts.rates[:, 1] * unless_empty,
            "rate_low": low * unless_empty,
            "rate_high": high * unless_empty,
            "lift": scores.bin_lift(counts) * unless_empty,
            "woe": scores.woe(counts),
            "iv": scores.bin_iv(counts),
            "empty_cell": scores.has_empty_cell(counts),
        }
    if (means := sums.means) is not None:
        data["mean"] = means
    return data


def _cells(sums: Sums) -> Any:
    return sums.rows.astype(int) if sums.weights is None else sums.weights


def _index(name: Hashable, binned: Binned) -> pd.Index:
    return index_of(binned.shown_labels, name)
