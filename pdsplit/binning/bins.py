"""A feature's bins: the one mapping from cells to codes that tables and transforms share."""

from collections.abc import Hashable
from typing import TypeAlias

from pdsplit._utils.arrays import Values
from pdsplit._utils.messages import quoted
from pdsplit.binning.codes import Later
from pdsplit.binning.levels import Levels
from pdsplit.binning.ranges import Ranges
from pdsplit.reading.cells import UnreadableError

Bins: TypeAlias = Levels | Ranges


def assign_later(name: Hashable, bins: Bins, values: Values) -> Later:
    """Each later row's code, or an error if the column is no longer what it was in fitting."""
    try:
        return bins.assign_later(name, values)
    except UnreadableError as error:
        raise ValueError(f"{quoted(name)} {error}. Convert it to what it was in fitting.") from None
