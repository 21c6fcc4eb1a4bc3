"""Read a column on a scale, whether it is stored that way or as text."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Floats, Values
from pdsplit.reading.cells import UnreadableError, distinct, form_of, holds_numbers
from pdsplit.reading.scales import NumberScale, Scale

_NUMBER_CELLS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean"}
_FLAGS = {"False": "0", "True": "1"}


@dataclass(slots=True)
class Points:
    """A column as floats. Where a cell was a word, `word` is its place in `words`, else -1."""

    numbers: Floats
    words: list[str] = field(default_factory=list)
    word: Codes | None = None


def points_of(
    values: Values, scale: Scale, scale_for: Callable[[list[str]], Scale] | None = None
) -> Points:
    """Each row's point. `scale_for` may choose, from the distinct texts, how they are read."""
    if isinstance(values, Points):
        return values
    form = form_of(values.dtype)
    if form == scale.form or (form == "flag" and scale.form == "number"):
        return Points(scale.points(values))
    codes, texts = distinct(values)
    if texts and form not in ("text", "category"):
        raise UnreadableError(f"holds {form}s, where {scale.form}s are expected")
    if isinstance(scale, NumberScale) and _stored_as_numbers(values):
        # These texts are Python's own, whatever the habits of the column were.
        texts, scale = [_FLAGS.get(text, text) for text in texts], replace(scale, decimal_mark=".")
    elif scale_for:
        scale = scale_for(texts)
    parsed = parse_texts(texts, scale)
    assert parsed.word is not None
    return Points(parsed.numbers[codes], parsed.words, parsed.word[codes])


def _stored_as_numbers(values: Values) -> bool:
    if values.dtype == object:
        return pd.api.types.infer_dtype(values) in _NUMBER_CELLS
    return holds_numbers(values.dtype)


def parse_texts(texts: list[str], scale: Scale) -> Points:
    """Each text's point, and after those a null's. The texts that have none are the words."""
    numbers = scale.parse(texts)
    unread = np.flatnonzero(np.isnan(numbers))
    word = np.full(len(texts) + 1, -1)
    word[unread] = np.arange(len(unread))
    return Points(np.append(numbers, np.nan), [texts[row] for row in unread.tolist()], word)
