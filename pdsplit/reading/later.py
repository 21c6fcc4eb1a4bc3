"""Read later rows on a fitted scale, although they may be written in another way.

The fitted habits hold, so that a row is read the same in any batch, unless the new text clearly
has others or fitting showed none.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from pdsplit._utils.arrays import Floats, Values
from pdsplit._utils.messages import quoted, warn
from pdsplit.reading.cells import UnreadableError
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.numbers import decimal_mark, mark_votes, split_unit, symbols_of
from pdsplit.reading.points import Points, points_of
from pdsplit.reading.scales import Scale
from pdsplit.reading.text import example_of, habits_of, separator_doubt, shapes_of
from pdsplit.reading.time_scales import DateScale

_CLEAR = 3  # different values that show another habit, with none that shows the fitted one
_PERCENT_GAP = 30  # times the usual size, which sets 12% apart from 0.12


def later_points(
    name: object, values: Values, fitted: Scale, was_text: bool, edges: Sequence[float]
) -> Points:
    """Each row's point. What cannot be settled is warned of, or refused."""
    symbols = {""}

    def scale_for(texts: list[str]) -> Scale:
        nonlocal symbols
        if isinstance(fitted, NumberScale):
            symbols = symbols_of(shapes := shapes_of(texts))
            return _numbers_scale(name, texts, shapes, fitted, was_text)
        return _dates_scale(name, texts, fitted) if isinstance(fitted, DateScale) else fitted

    points = points_of(values, fitted, scale_for)
    if isinstance(fitted, NumberScale) and {" ".join(symbols), fitted.symbols} == {"", "%"}:
        _check_percents(name, points.numbers, np.array(edges), "%" in symbols)
    return points


def _numbers_scale(
    name: object, texts: list[str], shapes: Counter[str], fitted: NumberScale, was_text: bool
) -> Scale:
    numbers = {each: shapes[each] for each in shapes if split_unit(each)[1] in ("", fitted.unit)}
    mark, doubtful = decimal_mark(numbers)
    if not was_text:
        if doubtful and "," in mark + (example := example_of(texts, doubtful)):
            warn(f"{name} {separator_doubt(example, mark)}.")
        return replace(fitted, decimal_mark=mark)
    if mark == fitted.decimal_mark:
        return fitted
    votes, either_way = mark_votes(numbers)
    if votes[fitted.decimal_mark]:
        return fitted
    new_money = not doubtful and symbols_of(numbers) - {"", "%", *fitted.symbols.split()}
    if votes[mark] >= _CLEAR or new_money:
        return replace(fitted, decimal_mark=mark)
    if either_way and votes[mark]:
        warn(f"{name} {separator_doubt(example_of(texts, either_way), fitted.decimal_mark)}.")
    return fitted


def _dates_scale(name: object, texts: list[str], fitted: DateScale) -> Scale:
    day_first, _, doubtful, witnesses = habits_of(texts, shapes_of(texts))
    if doubtful and fitted.day_first is None:
        raise UnreadableError(
            f"has dates such as {quoted(doubtful)}, whose order of day and month is unclear"
        )
    if day_first in (None, fitted.day_first):
        return fitted
    if fitted.day_first is None or witnesses >= _CLEAR:
        return replace(fitted, day_first=day_first)
    warn(
        f"{name} has a date whose day and month are in another order. The rest are read as before."
    )
    return fitted


def _check_percents(name: object, numbers: Floats, edges: Floats, percents: bool) -> None:
    """12% is read as 12, which beside shares is a hundred times too much."""
    now, then = (np.abs(each[np.isfinite(each) & (each != 0)]) for each in (numbers, edges))
    if not len(now) or not len(then):
        return
    gap = np.log(np.median(now)) - np.log(np.median(then))
    if (gap if percents else -gap) > np.log(_PERCENT_GAP):
        seems = f"seems to hold {'percents' if percents else 'shares'} now"
        if len(now) >= _CLEAR:
            raise UnreadableError(seems)
        warn(f"{name} {seems}. If so, convert it to what it was in fitting.")
