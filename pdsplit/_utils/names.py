"""Columns and classes can have any hashable name. These helpers keep each as it is."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from typing import Any

import pandas as pd

TEXT: Any = pd.Index(["a"]).dtype  # what this pandas infers for text; naming it saves the time


_SURROGATE = re.compile("[\ud800-\udfff]")  # which Arrow's text cannot hold


def index_of(names: Iterable[Hashable], title: Hashable = None) -> pd.Index:
    """Names as an index that keeps each as it is: a tuple, None, or 1 beside 2.5."""
    names = list(names)
    types = set(map(type, names))
    dtype = None if len(types) == 1 else object
    if types == {str}:
        dtype = object if _SURROGATE.search("".join(names)) else TEXT  # type: ignore[arg-type]
    return pd.Index(names, dtype=dtype, name=title, tupleize_cols=False)


def as_names(given: Any, known: Collection[Hashable]) -> list[Hashable]:
    """One name or several, as a list without repeats. A tuple can be either."""
    one = not pd.api.types.is_list_like(given) or (isinstance(given, tuple) and given in known)
    return [given] if one else list(dict.fromkeys(given))


def told_apart(names: Iterable[Hashable], taken: Collection[Hashable] = ()) -> list[Hashable]:
    """The names, with a number after each repeat: `age`, `age (2)`."""
    given = list(names)
    reserved, used = {*given, *taken}, set(taken)
    if len(reserved) == len(given) + len(used):
        return given
    copies: Counter[Hashable] = Counter()
    for place, name in enumerate(given):
        while given[place] in used or (given[place] is not name and given[place] in reserved):
            copies[name] += 1
            given[place] = f"{name} ({copies[name] + 1})"
        used.add(given[place])
    return given
