"""Whether a column is a key: a row number, or an ID."""

import math
import re
from collections.abc import Hashable
from functools import partial

import numpy as np

from pdsplit._utils.arrays import Floats
from pdsplit.binning.histogram import EXACT_VALUES, Histogram
from pdsplit.counting import jobs
from pdsplit.counting.passes import Plan, ask, together
from pdsplit.counting.survey import Survey

_KEY_ROWS = 10
_LEAST_SUBJECTS = 100  # values; with fewer, it takes the search for units to show a key
_COUNTER_VALUES = 13  # a dozen could be the months
_BY_ITS_NAME = ", and its name says that it is a key. To score it, rename it."
_KEY_WORDS = {"id", "key", "uuid", "guid", "pk"}
_ROW_NAMES = {"index", "idx", "row", "rowid", "rownames", "unnamed"}
# Those whom a row is about. A store's or a product's ID is a fair feature, and theirs is not.
_SUBJECTS = (
    "customer|cust|client|user|member|subscriber|account|acct|patient|person|employee|student"
    "|applicant|application|borrower|loan|policy|contract|order|invoice|transaction|case|row|phone"
    "|subject|participant|respondent"
)
_SUBJECT_ID = re.compile(
    rf"(?:.* )?(?:{_SUBJECTS}) ?(?:id|key|uuid)|id (?:{_SUBJECTS})"
    "|id|uuid|guid|ssn|phone|subject|patient|participant|respondent|customer"
)
_SUBJECT_NUMBER = re.compile(rf"(?:.* )?(?:{_SUBJECTS}) ?(?:no|nr|num|number|#)")  # or a count
_SEVERAL_PARTS = re.compile(r"[^\W\d]\w*[ |;,]+\w")
_LIKE_A_NUMBER = re.compile(r"\W{0,3}[0-9]+(?:[.,:/-][0-9]| )")


def nearly_unique(values: float, rows: float) -> bool:
    """Whether nearly every row has a value of its own. A few repeat, after a join."""
    return rows >= _KEY_ROWS and values >= (0.8 if values >= 1000 else 0.9) * rows


def names_a_subject(name: object) -> bool:
    """Whether a column's name says that it is the key of those whom the rows are about."""
    return bool(_SUBJECT_ID.fullmatch(" ".join(name_words(name))))


def is_key(values: float, rows: float, name: object) -> bool:
    """Whether labels with so many values are a key, however often a subject's may repeat."""
    return nearly_unique(values, rows) or (values >= _LEAST_SUBJECTS and names_a_subject(name))


def may_be_years(numbers: Floats) -> bool:
    """Whether all the numbers could be years of a modern series."""
    return not ((numbers < 1700) | (numbers > 2100)).any()


def plan_keys(survey: Survey) -> Plan[dict[int, tuple[str | None, bool]]]:
    """By place, for whole numbers that may be keys: what shows it, and whether they count up."""
    if survey.uncut.scale.form != "number":
        return {}
    histograms = survey.histograms
    least, most = ends = histograms.ends
    with np.errstate(all="ignore"):
        whole = (ends % 1 == 0).all(axis=0)
        room = np.where(histograms.exact, histograms.buckets, most - least + 1)
    rows = histograms.totals
    likely = np.flatnonzero(whole & (room >= np.minimum(0.8 * rows, _LEAST_SUBJECTS))).tolist()
    places = [place for place in likely if is_key(room[place], rows[place], survey.names[place])]
    found = yield from together(_plan_number_key(survey, place) for place in places)
    return dict(zip(places, found, strict=True))


def _plan_number_key(survey: Survey, place: int) -> Plan[tuple[str | None, bool]]:
    name, histogram = survey.names[place], survey.histograms[place]
    if not histogram.exact:
        job = partial(jobs.windows, survey.own(place), [middle_window(histogram)])
        (histogram,) = yield from ask([name], job)
    rows = float(histogram.rows.sum())
    if not is_key(len(histogram), rows, name) or (histogram.low % 1).any():
        return None, False
    if _named_like_key(name):
        return f"Many whole numbers{_BY_ITS_NAME}", False
    return None, _counts_up(histogram, rows)


def middle_window(histogram: Histogram) -> tuple[float, float]:
    """Bounds around the median that hold few enough rows to list their values, if any do."""
    below = histogram.rows.cumsum()
    first, last = below.searchsorted(below[-1] / 2 + np.array([-1, 1]) * EXACT_VALUES / 4)
    if last - first > 1:
        first, last = first + 1, last - 1
    return histogram.low.item(first), histogram.high.item(last if last - first > 1 else first)


def _counts_up(sample: Histogram, rows: float) -> bool:
    """Whether neighbouring values repeat far less than measured amounts would by chance."""
    room = sample.high.item(-1) - sample.low.item(0) + 1
    chance_repeats = rows + room * math.expm1(-rows / room)
    too_tidy = chance_repeats >= 10 and rows - len(sample) <= chance_repeats / 10
    consecutive = room == rows == len(sample) >= _COUNTER_VALUES
    return (too_tidy or consecutive) and not may_be_years(sample.low)


def text_key(name: Hashable, levels: list[str], rows: float) -> str | None:
    """What shows that a column with these levels in so many filled rows is a key, if it is."""
    if not is_key(len(levels), rows, name):
        return None
    seen = f"{len(levels):,} different values in {rows:,.0f} rows"
    if nearly_unique(len(levels), rows):
        seen += ": a key or free text."
        if sum(bool(_SEVERAL_PARTS.search(level)) for level in levels[:20]) > 10:
            seen += " For its words or items, see derived()."
    else:
        seen += _BY_ITS_NAME
    if all(map(_LIKE_A_NUMBER.match, levels[:: len(levels) // 10 + 1])):
        seen += " If they are amounts or dates, convert the column first."
    return seen


def name_words(name: object) -> list[str]:
    """The words of a column's name, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", str(name))]


def _named_like_key(name: object) -> bool:
    words = name_words(name) or [""]
    if words[0] == "id" or words[-1] in _KEY_WORDS or (spaced := " ".join(words)) in _ROW_NAMES:
        return True
    return names_a_subject(name) or bool(_SUBJECT_NUMBER.fullmatch(spaced))
