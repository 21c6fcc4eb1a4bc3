"""Cells as floats that are equal when the cells mean the same, in any batch."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Floats, Values
from pdsplit.reading.cells import distinct, form_of
from pdsplit.reading.number_scale import EXACT_INTEGERS
from pdsplit.reading.points import points_of
from pdsplit.reading.scales import Scale, scale_of
from pdsplit.reading.spelling import Spelling, spelling_of
from pdsplit.reading.text import read_text

Reader: TypeAlias = Scale | Spelling


def reader_of(values: Values, dtype: Any) -> Reader:
    """How to read a column, by some of its rows. Text may come as codes, whatever its `dtype`."""
    if scale := scale_of(values.dtype):
        whole = values.dtype.kind in "iu"
        too_long = whole and (abs(scale.points(values)) >= EXACT_INTEGERS).any()
        return Spelling("exact") if too_long else scale
    if form_of(dtype) == "category":
        return Spelling("exact")
    _, texts = distinct(values)
    return read_text(texts).scale or spelling_of(texts, ())


def identities(values: Values, reader: Reader) -> Floats:
    """Each row's point, or a hash of its level. A missing value is NaN."""
    if not isinstance(reader, Spelling):
        return points_of(values, reader).numbers.astype(float) + 0.0  # never -0.0
    places, texts = distinct(values)
    keys = np.array([*reader.keys(texts), None], object)
    encoded = np.array([str(key).encode(errors="replace") for key in keys], object)
    hashes = _as_floats(pd.util.hash_array(encoded, categorize=False))
    hashes[pd.isna(keys)] = np.nan
    return np.asarray(hashes[places])


def joint_identities(columns: Sequence[Floats]) -> Floats:
    """A hash of each row's values in some columns, from 0 to 1. It is NaN if all are missing."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        bits = np.where(np.isnan(column), np.inf, column).view(np.uint64)
        hashes = pd.util.hash_array(hashes ^ bits) + 1
    return np.where(np.isnan(columns).all(axis=0), np.nan, _as_floats(hashes))


def group_codes(identity: Floats) -> Codes:
    """A code for each value, in their order. Each missing one is a group of its own, last."""
    return np.unique(identity, return_inverse=True, equal_nan=False)[1]


def _as_floats(hashes: Any) -> Floats:
    return (hashes >> np.uint64(11)) / 2.0**53
