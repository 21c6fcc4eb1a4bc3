"""What all kinds of bins share.

A code is a bin's number. The regular bins come first, then the special ones, then `missing`,
and after that comes the code for a word that fitting never saw. Once a missing or special bin has
been merged into another, `joined` gives each code's bin, and the merged code is no longer used.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdsplit._utils.arrays import Codes, Values
from pdsplit.reading.cells import UnreadableError

RARE, UNSEEN = "(rare)", "(unseen)"


class Later(NamedTuple):
    """Later rows' codes, and the places of those that lie where fitting saw no value."""

    codes: Codes
    novel: Codes = np.zeros(0, int)


def hosts_of(joined: Sequence[int], codes: Codes) -> Codes:
    """The bin that each code is in, after any merging."""
    return np.array([*joined, len(joined)], codes.dtype).take(codes) if joined else codes


def with_guests(labels: list[str], joined: Sequence[int]) -> list[str]:
    """The labels, where each host's also lists the bins that have joined it."""
    for code, host in enumerate(joined):
        if host != code:
            labels[host] += f" | {labels[code]}"
    return labels


def require_some_known(codes: Codes, missing: int, values: Values, held: str) -> None:
    """Refuse a column in which every value is unseen."""
    if len(codes) and codes.min() >= missing and codes.max() > missing:
        raise UnreadableError(f"holds {values.dtype} cells, and none is like the {held} it had")
