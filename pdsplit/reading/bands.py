"""Levels that name ranges of a number, such as `< 1 year`, `640-644`, `10+` or `2006-07`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pdsplit.reading.numbers import parse_number

_NUMBER = r"[$€£]?\s?[0-9][0-9,]*(?:\.[0-9]+)?k?"
_BAND = re.compile(
    rf"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>=?|≥|over|above|more than))?\s*"
    rf"(?P<low>{_NUMBER})(?:\s*(?:[-\u2013/]|to)\s*(?P<high>{_NUMBER}))?\s*(?P<plus>\+)?"
    r"\s*(?P<unit>[^\W\d_]{2,12}|%)?\s*(?P<more>\+|or more|and over)?"
)
_OTHER_WORDS = 2  # such as "unknown", that may stand beside bands


class _Band(NamedTuple):
    low: float
    side: int  # -1 for all below it, and 1 for all above
    high: float
    unit: str


def _band(text: str) -> _Band | None:
    if len(text) > 40 or not (found := _BAND.fullmatch(text.strip().lower())):
        return None
    low, high = (_amount(found[end] or found["low"]) for end in ("low", "high"))
    if found["high"] and len(found["high"]) == 2 and low > 1000 and high == (low + 1) % 100:
        high = low + 1  # a season
    side = -1 if found["below"] else int(any(found[key] for key in ("above", "plus", "more")))
    return _Band(low, side, high, (found["unit"] or "").removesuffix("s")) if low <= high else None


def _amount(text: str) -> float:
    return parse_number(text.removesuffix("k"), ".") * (1000 if text.endswith("k") else 1)


def band_order(levels: Sequence[str]) -> list[str] | None:
    """Those of the levels that are bands or quantities, in order, if nearly all are."""
    bands, others = {}, 0
    for level in levels:
        if band := _band(level):
            bands[level] = band
        elif (others := others + 1) > _OTHER_WORDS or _band(level[:4]):
            return None
    in_order = sorted(bands, key=bands.__getitem__)
    plain = not any(
        band.side or band.unit.strip("%") or band.high > band.low for band in bands.values()
    )
    overlap = any(bands[one].high > bands[other].low for one, other in pairwise(in_order))
    units = {band.unit for band in bands.values()} - {""}
    return None if len(bands) < 3 or plain or overlap or len(units) > 1 else in_order


def are_bands(texts: Sequence[str]) -> bool:
    """Whether texts are bands, of which some are no single number or date."""
    bands = filter(None, map(_band, band_order(texts) or ()))
    return any(band.side or band.high > band.low for band in bands)
