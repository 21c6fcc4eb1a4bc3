"""Signs that a table was read wrongly or is not a row per case, each with its cure."""

from collections.abc import Collection, Hashable
from math import prod

import pandas as pd

from pdsplit._utils.messages import listing, quoted

_SEPARATORS = ";\t|,"
_TITLE_ROWS = 10
_COUNT_NAMES = {"count", "counts", "size", "n", "freq", "frequency", "0"}
_GRID_CELLS = 10_000


def one_column(names: Collection[Hashable]) -> str | None:
    """A whole header that became one column's name."""
    if len(names) != 1 or not isinstance(name := next(iter(names)), str):
        return None
    if (separator := max(_SEPARATORS, key=name.count)) not in name:
        return None
    cure = f"Read the file again with sep={_shown(separator)}"
    if separator == ",":
        cure += ", or if each of its lines is in quotes, remove those with .strip('\"') first"
    return f"The frame has one column, whose name holds {_shown(separator)}. {cure}."


def inside_a_name(wanted: object, names: Collection[Hashable]) -> str | None:
    """A column that is part of another's name, because the separator was wrong."""
    for name in names:
        if separator := _separator_around(str(wanted), str(name)):
            return (
                f"No column {quoted(wanted)}, but {quoted(name)} holds that name. "
                f"Read the file again with sep={_shown(separator)}."
            )
    return None


def below_a_title(wanted: object, frame: pd.DataFrame) -> str | None:
    """A name found among the first rows, because the header was not on the first line."""
    named = [name for name in frame if isinstance(name, str) and not name.startswith("Unnamed: ")]
    if len(named) > max(frame.shape[1] / 2, 2):
        return None
    for row, (index, *cells) in enumerate(frame.head(_TITLE_ROWS).itertuples(name=None), 1):
        for cell in map(str, (*(index if isinstance(index, tuple) else [index]), *cells)):
            separator = _separator_around(str(wanted), cell)
            if separator or cell.strip() == str(wanted):
                options = f"header={row}" + (f", sep={_shown(separator)}" if separator else "")
                return (
                    f"No column {quoted(wanted)}, but row {row} holds that name: the file has a "
                    f"title above its header. Read it again with {options}."
                )
    return None


def shifted(frame: pd.DataFrame) -> str | None:
    """With a separator at the end of each row, read_csv takes the first column for the index."""
    index = frame.index
    if isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1:
        return None
    if index.name is not None or frame.iloc[:, -1].notna().any():
        return None
    return (
        "The last column is empty and the index has no name. If the file's rows end in a "
        "separator, every column is under the wrong name: read it again with index_col=False."
    )


def aggregated(frame: pd.DataFrame, last: Hashable) -> str | None:
    """What `value_counts` or `groupby().size()` gives: most combinations once, then a count."""
    if str(last).casefold() not in _COUNT_NAMES or frame.size > _GRID_CELLS:
        return None
    keys = frame.iloc[:, :-1].map(repr)
    keys = keys.loc[:, (keys.nunique() < len(keys)).to_numpy()]  # without any row numbers
    full = not keys.empty and 4 * len(keys) >= prod(keys.nunique().tolist())
    if not full or frame.dtypes.iloc[-1].kind not in "iu" or keys.duplicated().any():
        return None
    return (
        f"Each row counts once. If {last} says how many it stands for, pass counts={quoted(last)}."
    )


def in_the_index(frame: pd.DataFrame) -> str | None:
    """Columns that were moved to a MultiIndex."""
    if frame.index.nlevels == 1 or None in frame.index.names:
        return None
    return f"The index, {listing(frame.index.names)}, is not scored. To score it, reset_index()."


def _separator_around(wanted: str, text: str) -> str | None:
    # A comma is left out: read_csv has tried it, and names hold commas for other reasons.
    found = (each for each in _SEPARATORS[:-1] if each in text)
    return next((each for each in found if wanted in map(str.strip, text.split(each))), None)


def _shown(separator: str) -> str:
    return quoted(separator.replace("\t", "\\t"))
