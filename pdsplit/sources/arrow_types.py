"""Arrow's types and columns, as the dtypes and arrays that the kernel takes."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pdsplit._utils.arrays import Values
from pdsplit._utils.messages import listing

# This makes pandas register its periods and intervals with Arrow, before any file is opened.
pa.array(pd.PeriodIndex([], freq="D").array)


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """The nearest type that pandas can hold."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _plain_type(kind.value_type), kind.ordered)
    if pa.types.is_interval(kind):
        return pa.duration("us")
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)


def _extension(kind: pa.DataType) -> Any:
    """The extension type of a column or of its dictionary, if there is one."""
    inner = kind.value_type if pa.types.is_dictionary(kind) else kind
    return inner if isinstance(inner, pa.BaseExtensionType) else None


def _dtype(kind: pa.DataType) -> Any:
    if not (extension := _extension(kind)):
        return pd.ArrowDtype(_plain_type(kind))
    if pa.types.is_dictionary(kind):
        return pd.CategoricalDtype([], kind.ordered)
    return _from_extension(extension.wrap_array(pa.array([], extension.storage_type))).dtype


def _from_extension(column: Any) -> Values:
    """Pandas' own periods and intervals come back as such, and the rest as what they store."""
    if pa.types.is_dictionary(column.type):
        codes = column.indices.cast("int32").fill_null(-1).to_numpy()
        categories = pd.Index(_from_extension(column.dictionary))
        return pd.Categorical.from_codes(codes, categories, column.type.ordered)
    if column.type.extension_name.startswith("pandas."):
        return column.type.to_pandas_dtype().__from_arrow__(column)
    return values_of(column.storage)


def dtypes_of(schema: pa.Schema) -> dict[Hashable, Any]:
    """Each column's dtype. A saved pandas index is no column."""
    if repeated := {name for name in schema.names if len(schema.get_all_field_indices(name)) > 1}:
        raise ValueError(f"Several columns are named {listing(repeated)}. Rename them first.")
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return {each.name: _dtype(each.type) for each in schema if each.name not in index}


def values_of(column: Any) -> Values:
    """An Arrow column as the kernel takes it, without a copy where possible."""
    kind = column.type
    if _extension(kind):
        return _from_extension(_whole(column))
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
        return column.to_numpy(zero_copy_only=False)
    if pa.types.is_interval(kind):
        return _durations(_whole(column))
    plain = _plain_type(kind)
    return pd.arrays.ArrowExtensionArray(column if plain == kind else column.cast(plain))


def _durations(intervals: Any) -> Values:
    """Calendar intervals, with a month as 30 days, as DuckDB gives them to pandas."""
    fields = [("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")]
    parts = np.frombuffer(intervals.buffers()[1], fields, len(intervals), 16 * intervals.offset)
    days = 30 * parts["months"].astype(int) + parts["days"]
    micros = days * 86_400_000_000 + parts["nanoseconds"] // 1000
    return values_of(pa.array(micros, pa.duration("us"), mask=np.asarray(intervals.is_null())))


def _whole(column: Any) -> Any:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
