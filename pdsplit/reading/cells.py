"""What a column's dtype says, and its distinct cells as text."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import Codes, Values

Form = Literal["number", "date", "duration", "flag", "category", "text", "other"]

_NUMPY_FORMS: dict[str, Form] = {
    **dict.fromkeys("iuf", "number"),
    **dict.fromkeys("OUST", "text"),
    "b": "flag",
    "M": "date",
    "m": "duration",
}
_GLANCE = 1000  # rows
_ONE_TYPE = {"string", "boolean", "integer", "floating", "date", "decimal", "empty"}


class UnreadableError(ValueError):
    """Cells that cannot be read the way a column needs. The message says what they are."""


def form_of(dtype: Any) -> Form:
    """How a column of this dtype is read."""
    if isinstance(dtype, np.dtype):
        return _NUMPY_FORMS.get(dtype.kind, "other")
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if isinstance(dtype, pd.PeriodDtype):
        return "date"
    if isinstance(dtype, pd.ArrowDtype):
        import pyarrow as pa

        if pa.types.is_dictionary(dtype.pyarrow_dtype):
            return "category"
        if pa.types.is_decimal(dtype.pyarrow_dtype):
            return "number"
        if pa.types.is_nested(dtype.pyarrow_dtype):
            return "other"
    return _NUMPY_FORMS.get(dtype.kind, "text")


def holds_numbers(dtype: Any) -> bool:
    """Whether the cells are numbers, even as categories."""
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    elif form_of(dtype) == "category":
        dtype = pd.ArrowDtype(dtype.pyarrow_dtype.value_type)
    return form_of(dtype) == "number"


def values_at(frame: pd.DataFrame, places: Iterable[int]) -> list[Values]:
    """Columns' arrays, without a copy. They must not be written to."""
    # Every public way builds a Series first, which takes a quarter as long as binning 1,000 rows.
    arrays = map(frame._get_column_array, places)  # type: ignore[call-overload]
    sparse = pd.arrays.SparseArray
    return [np.asarray(values) if type(values) is sparse else values for values in arrays]


def distinct(values: Values) -> tuple[Codes, list[str]]:
    """The distinct cells as text, and each row's place among them, or -1 if it is null."""
    if isinstance(values, pd.Categorical):
        return values.codes, category_names(cells_of(values.categories))
    if isinstance(values, np.ndarray) and values.dtype == bool:
        return values.view(np.int8), ["False", "True"]
    if values.dtype == object or getattr(values.dtype, "storage", None) == "python":
        return _distinct_objects(np.asarray(values))
    if form_of(values.dtype) == "other":
        raise UnreadableError(f"holds {values.dtype} cells")
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        return _distinct_in_arrow(values.__arrow_array__())
    codes, cells = pd.factorize(values) if isinstance(values, np.ndarray) else values.factorize()
    return codes, list(map(as_text, cells_of(cells)))


def _distinct_objects(cells: Values) -> tuple[Codes, list[str]]:
    if len(cells) > 20 * _GLANCE and _share_objects(cells[len(cells) // 2 :][:_GLANCE]):
        # Rows mostly share their objects, as after read_csv, and addresses are quick to hash.
        which, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
        row_of = np.empty(len(addresses), np.intp)
        row_of[which] = np.arange(len(which))
        codes, texts = _distinct_objects(cells[row_of])
        return codes.take(which), texts
    if pd.api.types.infer_dtype(cells) not in _ONE_TYPE:
        # Hashing would merge 1, 1.0 and True, and keep whichever came first.
        missing = np.asarray(pd.isna(cells)).tolist()
        spelled = [None if gap else as_text(cell) for cell, gap in zip(cells, missing, strict=True)]
        cells = np.array(spelled, dtype=object)
    codes, found = pd.factorize(cells)
    texts = [cell if type(cell) is str and cell.isascii() else as_text(cell) for cell in found]
    return codes, texts


def _share_objects(cells: Values) -> bool:
    return 2 * len(set(map(id, cells))) < len(cells)


def _distinct_in_arrow(chunks: Any) -> tuple[Codes, list[str]]:
    """What `factorize` does, without its copies."""
    encoded = chunks if hasattr(chunks.type, "index_type") else chunks.dictionary_encode()
    encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
    if encoded.dictionary.null_count == len(encoded.dictionary):
        return np.full(len(encoded), -1), []
    if encoded.dictionary.null_count:
        encoded = encoded.dictionary_decode().dictionary_encode()
    indices, cells = encoded.indices, encoded.dictionary
    codes = (indices.cast("int32").fill_null(-1) if indices.null_count else indices).to_numpy()
    if "string" in str(cells.type):
        return codes, cells.to_numpy(zero_copy_only=False).tolist()
    found = cells_of(cells.to_numpy(False)) if str(cells.type) == "float" else cells.to_pylist()
    return codes, list(map(as_text, found))


def as_text(cell: object) -> str:
    """One cell as text. A whole float is spelled like the integer that it equals."""
    if isinstance(cell, float | np.floating) and cell.is_integer() and abs(float(cell)) < 1e15:
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, Decimal) and cell.is_finite() and abs(cell.adjusted()) < 40:
        whole, _, fraction = f"{cell:f}".partition(".")  # with no zeros to look like thousands
        return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
    if pd.api.types.is_list_like(cell):
        raise UnreadableError(f"holds {type(cell).__name__} cells")
    return str(cell).encode(errors="backslashreplace").decode()  # no file holds a lone surrogate


def cells_of(values: Values) -> list[Any]:
    """An array's cells as Python's own. A float32 is the decimal that it was typed as."""
    if values.dtype.kind == "f" and values.dtype.itemsize <= 4:
        return np.asarray(values, np.float32).astype(str).astype(float).tolist()
    return values.tolist()


def category_names(categories: list[Any]) -> list[str]:
    """A distinct name for each category, even where 1 and "1" are both among them."""
    names = [str(cell) if isinstance(cell, tuple) else as_text(cell) for cell in categories]
    return names if len(set(names)) == len(names) else [repr(cell) for cell in categories]
