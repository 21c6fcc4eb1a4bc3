"""What an analysis returns."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd


class Findings(NamedTuple):
    """Its table; by row label, what a closer look at that row needs; and what was left out."""

    table: pd.DataFrame
    details: Mapping[Hashable, Any] = {}
    notes: Sequence[str] = ()
