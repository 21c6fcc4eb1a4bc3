"""Where rows come from. A source maps a job over its batches and sums the results."""

from typing import Any

import pandas as pd

from pdsplit.sources.base import Source
from pdsplit.sources.frame import FrameSource

__all__ = ["FrameSource", "Source", "source_of"]


def source_of(data: Any) -> Source:
    """The source that reads what the user passed."""
    if isinstance(data, pd.DataFrame):
        return FrameSource(data)
    raise TypeError(f"Pass a pandas DataFrame, not a {type(data).__name__}.")
