"""Columns that could be made, each as a pandas expression on `df`.

The expression is the one definition of a column: it is what is measured, shown and added. Users'
names and words enter it only as Python literals.
"""

import ast
import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Floats, Mask
from pdsplit.binning.levels import Levels
from pdsplit.measures.sums import PRIVATE_ROWS
from pdsplit.reading.points import points_of
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import BLANKS
from pdsplit.results.result import FeatureResult

MOST_WORDS = 1000  # of a column, the commonest
_TEXT = '{}.astype("string[python]")'
_DIGITS = _TEXT + '.str.replace("[^0-9{mark}-]", "", regex=True).str.replace(",", ".")'
# The ways to read a column in pandas. The first that agrees with the report's reading is used.
_READINGS = {
    "number": [
        '{}.astype("float64")',
        *(
            f'pd.to_numeric({cells}, errors="coerce").astype("float64")'
            for cells in ("{}", _DIGITS.replace("{mark}", "."), _DIGITS.replace("{mark}", ","))
        ),
    ],
    "date": [
        f'pd.to_datetime({{}}, errors="coerce", utc=True{how})'
        for how in (', format="ISO8601"', ', format="mixed"', ', format="mixed", dayfirst=True')
    ],
}


class Made(NamedTuple):
    """A column that could be made."""

    name: str
    sources: tuple[Hashable, ...]
    code: str


class Operand(NamedTuple):
    """A column of numbers, or of dates as days, and the code that reads it so."""

    name: Hashable
    form: str
    code: str
    values: Floats


def run(code: str, frame: pd.DataFrame) -> "pd.Series[Any]":
    """The column that an expression of this module gives."""
    return eval(code, {"pd": pd, "df": frame})


def can_be_typed(name: Hashable) -> bool:
    """Whether a column's name has a literal."""
    try:
        return bool(ast.literal_eval(repr(name)) == name)
    except (ValueError, SyntaxError):
        return False


def scale_of_feature(feature: FeatureResult) -> Scale | None:
    """The scale of a feature that holds amounts or dates, however it is viewed."""
    bins = feature.public.bins if feature.public else None
    if isinstance(bins, Levels):
        return bins.calendar.scale if bins.calendar else None
    return bins.scale if bins and bins.scale.form in _READINGS and bins.regular > 2 else None


def operand(feature: FeatureResult, scale: Scale, frame: pd.DataFrame) -> Operand | None:
    """A feature for arithmetic, less its placeholders, unless pandas reads it in another way."""
    column = f"df[{feature.name!r}]"
    points = points_of(frame[feature.name].to_numpy(), scale).numbers.astype(float)
    points += getattr(scale, "origin", 0)
    for reading in _READINGS[scale.form]:
        code = reading.format(column)
        try:
            values = run(code, frame)
        except (ValueError, TypeError):
            continue
        if scale.form == "date":
            values = (values - pd.Timestamp(0, tz="UTC")).dt.total_seconds() * 1e6
        numbers = values.to_numpy(float, na_value=np.nan)
        if np.isclose(numbers, points, 1e-6, equal_nan=True).mean() < 0.98:
            continue
        plain = frame[feature.name].dtype in ("float64", "int64") and scale.form == "number"
        code = column if plain else code
        specials = list(filter(math.isfinite, getattr(feature.tested.bins, "specials", ())))
        if specials and scale.form == "number":
            code += f".mask(lambda x: x.isin({specials!r}))"
            numbers = np.where(np.isin(numbers, specials), np.nan, numbers)
        return Operand(feature.name, scale.form, code, numbers)
    return None


def arithmetic(a: Operand, b: Operand) -> Iterator[tuple[Made, Floats]]:
    """What two columns can make, with its values. `a` is the one that is usually smaller."""
    if a.form != b.form:
        return
    if a.form == "date":
        code = f"({b.code} - {a.code}).dt.total_seconds() / 86400"
        yield Made(f"days from {a.name} to {b.name}", (a.name, b.name), code), b.values - a.values
        return
    difference = Made(f"{b.name} - {a.name}", (b.name, a.name), f"{b.code} - {a.code}")
    yield difference, b.values - a.values
    if (b.values <= 0).sum() > (a.values <= 0).sum():
        a, b = b, a
    if (b.values < 0).mean() < 0.01:
        code = f"{a.code} / {b.code}"
        if (b.values == 0).any():
            code += '.replace(0, float("nan"))'
        ratio = a.values / np.where(b.values == 0, np.nan, b.values)
        yield Made(f"{a.name} / {b.name}", (a.name, b.name), code), ratio


def contents(name: Hashable, cells: "pd.Series[Any]") -> Iterator[tuple[Made, Mask]]:
    """Whether each cell holds an item or a word, for the commonest that are in enough rows."""
    column, values = f"df[{name!r}]", cells.tolist()
    if any(map(_is_list, values)):
        code = '{}.map(lambda cell: hasattr(cell, "__len__") and {!r} in list(cell)).astype(bool)'
        items = [_items(cell) if _is_list(cell) else set() for cell in values]
        for item, held in _common(items):
            yield Made(f"{name} has {item}", (name,), code.format(column, item)), held
        return
    texts = [cell.lower() if isinstance(cell, str) else "" for cell in values]
    marks = [mark for mark in "|;," if sum(mark in text for text in texts) * 20 >= len(texts)]
    parts = [{part.strip() for part in text.split(marks[0])} for text in texts] if marks else []
    # The parts of a list repeat, and the clauses of a sentence do not.
    if parts and 4 * len(set().union(*parts)) < sum(map(len, parts)):
        found, ends = _common(parts), (rf"(?:^|[{marks[0]}])\s*", rf"\s*(?:[{marks[0]}]|$)")
    else:
        words = [set(re.findall(r"\w+", text)) for text in texts]
        several = sum(map(len, words)) > 1.2 * sum(map(bool, words))
        found, ends = _common(words if several else []), (r"\b", r"\b")
    for word, held in found:
        pattern = re.escape(word).join(ends)
        found_in = f".str.contains({pattern!r}, case=False, na=False).astype(bool)"
        code = _TEXT.format(column) + found_in
        yield Made(f"{name} has {word}", (name,), code), held


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | set | frozenset | np.ndarray)


def _items(cell: Any) -> set[Any]:
    items = cell.ravel().tolist() if isinstance(cell, np.ndarray) else cell
    return {item for item in items if type(item) in (str, int)}


def _common(cells: list[set[Any]]) -> Iterator[tuple[Any, Mask]]:
    rows = Counter(chain.from_iterable(cells))
    enough = (item for item, count in rows.items() if count >= PRIVATE_ROWS and item not in BLANKS)
    # One that always comes in the same company only renames a level.
    company = Counter(chain.from_iterable(set(map(frozenset, cells))))
    enough = (item for item in enough if company[item] > 1)
    common = sorted(enough, key=lambda item: (-rows[item], str(item)))[:MOST_WORDS]
    held = {item: np.zeros(len(cells), bool) for item in common}
    for row, items in enumerate(cells):
        for item in items & held.keys():
            held[item][row] = True
    return iter(held.items())
