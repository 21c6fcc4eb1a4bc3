"""Read a column on a scale, whether it is stored that way or as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from msgspec.structs import replace

from pdsplit._utils.arrays import Codes, Floats, Values
from pdsplit.reading.cells import UnreadableError, distinct, form_of, holds_numbers
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import narrowed

_NUMBER_CELLS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean"}
_FLAGS = {"False": "0", "True": "1"}


@dataclass(slots=True)
class Points:
    """A column as floats. Where a cell was a word, `word` is its place in `words`, else -1."""

    numbers: Floats
    words: list[str] = field(default_factory=list)
    word: Codes | None = None

    def take(self, places: Codes) -> "Points":
        """The points at these places."""
        word = None if self.word is None else self.word[places]
        return Points(self.numbers[places], self.words, word)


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
        scale = scale_for(narrowed(texts))
    return parse_texts(texts, scale).take(codes)


def stack_of(columns: Sequence[Values], scale: Scale) -> tuple[Floats, dict[int, Points]]:
    """Columns' points as the rows of one array, and by place the columns that were text."""
    if len(columns) > 1 and scale == NumberScale() and _plain_numbers(columns):
        return np.concatenate(columns, dtype=float).reshape(len(columns), -1), {}
    read = [points_of(values, scale) for values in columns]
    texts = {place: points for place, points in enumerate(read) if points.word is not None}
    return read[0].numbers[None] if len(read) == 1 else np.array([p.numbers for p in read]), texts


def _plain_numbers(columns: Sequence[Values]) -> bool:
    dtypes = {values.dtype for values in columns}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes)


def _stored_as_numbers(values: Values) -> bool:
    if values.dtype == object:
        return pd.api.types.infer_dtype(values) in _NUMBER_CELLS
    return holds_numbers(values.dtype)


def parse_texts(texts: list[str], scale: Scale) -> Points:
    """Each text's point, and after those a null's. The texts that have none are the words."""
    numbers = scale.parse(narrowed(texts))
    unread = np.flatnonzero(np.isnan(numbers))
    word = np.full(len(texts) + 1, -1)
    word[unread] = np.arange(len(unread))
    return Points(np.append(numbers, np.nan), [texts[row] for row in unread.tolist()], word)
