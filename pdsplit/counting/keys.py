"""Whether a column is a key: a row number, or an ID."""

import math
import re
from collections.abc import Hashable
from functools import partial

import numpy as np

from pdsplit.binning.histogram import EXACT_VALUES, Histogram
from pdsplit.counting import jobs
from pdsplit.counting.passes import Plan, ask, together
from pdsplit.counting.survey import Survey

KEY_ROWS = 10
_KEY_NAMES = {"index", "idx", "row", "rowid", "phone", "ssn"}
_KEY_ENDINGS = {"id", "key", "uuid", "guid", "pk"}
# Those whom a row is about. A store's or a product's ID is a fair feature, and theirs is not.
_SUBJECTS = (
    "customer|cust|client|user|member|subscriber|account|acct|patient|person|employee|student"
    "|applicant|application|borrower|loan|policy|contract|order|invoice|transaction|case|row|phone"
)
_SUBJECT_ID = re.compile(rf"(?:.* )?(?:{_SUBJECTS}) ?(?:id|key|uuid)|id (?:{_SUBJECTS})")
_SUBJECT_NUMBER = re.compile(rf"(?:.* )?(?:{_SUBJECTS}) ?(?:no|nr|num|number|#)")  # or a count
_LIKE_A_NUMBER = re.compile(r"\W{0,3}[0-9]+(?:[.,:/-][0-9]| )")
_MEASURE = re.compile("(?:year|age|hour|score|temperature|height|weight|size|price|amount)s?")


def nearly_unique(values: float, rows: float, name: object) -> bool:
    """Whether there are so many values per row that the column is a key.

    Keys do repeat, after a join or over periods, so it takes less with a thousand values, and
    less again with a name that says "id".
    """
    if values >= 0.9 * rows:
        return rows >= KEY_ROWS
    if values < 100:
        return False
    if values >= 1000 and values >= 0.8 * rows:
        return True
    subject = _SUBJECT_ID.fullmatch(" ".join(_words(name)))
    return bool(subject) or (values >= 0.2 * rows and _named_like_key(name))


def plan_keys(survey: Survey) -> Plan[dict[int, str]]:
    """By place, for the columns of a stack whose numbers are keys: what shows it."""
    if survey.uncut.scale.form != "number":
        return {}
    histograms = survey.histograms
    least, most = ends = histograms.ends
    with np.errstate(all="ignore"):
        whole = (ends % 1 == 0).all(axis=0)
        room = np.where(histograms.exact, histograms.buckets, most - least + 1)
    rows = histograms.totals
    places = [
        place
        for place in np.flatnonzero(whole & (room >= np.minimum(0.9 * rows, 100))).tolist()
        if nearly_unique(room[place], rows[place], survey.names[place])
    ]
    found = yield from together(_plan_number_key(survey, place) for place in places)
    return {place: seen for place, seen in zip(places, found, strict=True) if seen}


def _plan_number_key(survey: Survey, place: int) -> Plan[str | None]:
    name, histogram = survey.names[place], survey.histograms[place]
    if not histogram.exact:
        job = partial(jobs.windows, survey.own(place), [_middle_window(histogram)])
        (histogram,) = yield from ask([name], job)
    if not _are_keys(histogram, name):
        return None
    if nearly_unique(len(histogram), float(histogram.rows.sum()), None):
        return "Whole numbers, nearly one per row: a row number or a key."
    return "Many whole numbers, and its name says that it is a key. To score it, rename it."


def _middle_window(histogram: Histogram) -> tuple[float, float]:
    """Bounds around the median that hold few enough rows to list their values, if any do."""
    below = histogram.rows.cumsum()
    first, last = below.searchsorted(below[-1] / 2 + np.array([-1, 1]) * EXACT_VALUES / 4)
    if last - first > 1:
        first, last = first + 1, last - 1
    return histogram.low.item(first), histogram.high.item(last if last - first > 1 else first)


def _are_keys(sample: Histogram, name: object) -> bool:
    """Whether neighbouring values of a column are keys rather than measured amounts.

    Amounts repeat by chance when they are close together, and keys never do. Where the
    values are too sparse to tell, the column's name decides.
    """
    rows = float(sample.rows.sum())
    if not nearly_unique(len(sample), rows, name) or (sample.low % 1).any():
        return False
    room = sample.high.item(-1) - sample.low.item(0) + 1
    chance_repeats = rows + room * math.expm1(-rows / room)
    too_tidy = chance_repeats >= 10 and rows - len(sample) <= chance_repeats / 10
    if _named_like_key(name):
        return True
    counts_up = too_tidy or room == rows == len(sample)
    return counts_up and not any(map(_MEASURE.fullmatch, _words(name)))


def text_key(name: Hashable, levels: list[str], rows: float) -> str | None:
    """What shows that a column with these levels in so many filled rows is a key, if it is."""
    if not nearly_unique(len(levels), rows, name):
        return None
    seen = f"{len(levels):,} different values in {rows:,.0f} rows"
    if nearly_unique(len(levels), rows, None):
        seen += ": a key or free text."
    else:
        seen += ", and its name says that it is a key. To score it, rename it."
    if all(map(_LIKE_A_NUMBER.match, levels[:: len(levels) // 10 + 1])):
        seen += " If they are amounts or dates, convert the column first."
    return seen


def _words(name: object) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", str(name))]


def _named_like_key(name: object) -> bool:
    words = _words(name) or [""]
    if words[0] == "id" or words[-1] in _KEY_ENDINGS or (spaced := " ".join(words)) in _KEY_NAMES:
        return True
    return bool(_SUBJECT_ID.fullmatch(spaced) or _SUBJECT_NUMBER.fullmatch(spaced))
