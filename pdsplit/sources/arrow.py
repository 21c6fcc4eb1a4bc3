"""Sources that hand over Arrow data: PyArrow tables and datasets, Polars, and DuckDB."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pdsplit.arrays import Values
from pdsplit.messages import listing
from pdsplit.progress import Meter
from pdsplit.sources.batched import BatchedSource, BatchJob, counted, sum_of
from pdsplit.sources.frame import frame_of
from pdsplit.sources.threads import in_threads
from pdsplit.tally.design import Batch

BATCH_ROWS = 1 << 20
_BATCH_CELLS = 1 << 23  # where all of a batch's columns are in memory together
_READ_ROWS = 1 << 16

pa.array(
    pd.PeriodIndex([], freq="D").array
)  # makes pandas register its types, before any file is opened


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The nearest type that pandas can hold."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, plain_type(kind.value_type), kind.ordered)
    if pa.types.is_interval(kind):
        return pa.duration("us")
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)


def _extension(kind: pa.DataType) -> Any:
    """The extension type of a column or of its dictionary, if there is one."""
    inner = kind.value_type if pa.types.is_dictionary(kind) else kind
    return inner if isinstance(inner, pa.BaseExtensionType) else None


def _dtype(kind: pa.DataType) -> Any:
    if not (extension := _extension(kind)):
        return pd.ArrowDtype(plain_type(kind))
    if pa.types.is_dictionary(kind):
        return pd.CategoricalDtype([], kind.ordered)
    return _from_extension(extension.wrap_array(pa.array([], extension.storage_type))).dtype


def _from_extension(column: Any) -> Values:
    """Pandas' own periods and intervals come back as such, and the rest as what they store."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_dictionary(column.type):
        codes = column.indices.cast("int32").fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(
            codes, pd.Index(_from_extension(column.dictionary)), column.type.ordered
        )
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
        return _from_extension(column)
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
        return column.to_numpy(zero_copy_only=False)
    if pa.types.is_interval(kind):
        return _durations(
            column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        )
    plain = plain_type(kind)
    return pd.arrays.ArrowExtensionArray(column if plain == kind else column.cast(plain))


def _durations(intervals: Any) -> Values:
    """Calendar intervals, with a month as 30 days, as DuckDB gives them to pandas."""
    fields = [("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")]
    parts = np.frombuffer(intervals.buffers()[1], fields, len(intervals), 16 * intervals.offset)
    micros = (30 * parts["months"].astype(int) + parts["days"]) * 86_400_000_000 + parts[
        "nanoseconds"
    ] // 1000
    return values_of(pa.array(micros, pa.duration("us"), mask=np.asarray(intervals.is_null())))


class LazyBatch(Batch):
    """A batch that reads a column when it is asked for, and keeps only the last one."""

    def __init__(self, names: Sequence[Hashable], read: Callable[[Any], Any]) -> None:
        self._names, self._read = names, read
        self._last: dict[Hashable, Values] = {}

    def __getitem__(self, name: Hashable) -> Values:
        if name not in self._last:
            self._last = {name: values_of(self._read(name))}
        return self._last[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def rebatched(pieces: Iterable[Any], columns: Sequence[Hashable]) -> Iterator[Batch]:
    """Record batches or tables of any size, as batches long enough to be worth summing."""
    wanted = min(max(_BATCH_CELLS // len(columns), 1 << 13), BATCH_ROWS)
    held: list[Any] = []
    for piece in pieces:
        for start in range(0, piece.num_rows, wanted):
            held.append(pa.table(piece.slice(start, wanted)))
            if sum(map(len, held)) > wanted // 2:
                yield LazyBatch(columns, pa.concat_tables(held).column)
                held = []
    if held:
        yield LazyBatch(columns, pa.concat_tables(held).column)


class StreamSource(BatchedSource):
    """Anything that can stream some of its columns as Arrow, again and again."""

    def __init__(self, schema: pa.Schema, read: Callable[[list[Any]], Iterable[Any]]) -> None:
        self.dtypes, self._read = dtypes_of(schema), read

    def _sum(self, job: BatchJob, columns: list[Hashable], meter: Meter) -> Any:
        try:
            batches = rebatched(self._read(columns), columns)
            return sum_of(counted(in_threads(job, batches), meter))
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"The source could not be read: {error}") from error


def from_table(table: Any) -> StreamSource:
    """A PyArrow table or record batch."""
    return StreamSource(table.schema, lambda columns: [table.select(columns)])


def from_dataset(dataset: Any) -> StreamSource:
    """A PyArrow dataset, with any filter that it carries."""
    import pyarrow.dataset as ds

    def read(columns: list[str]) -> Any:
        # A dataset takes its first file's schema, and reads what another lacks as nulls.
        if isinstance(dataset, ds.FileSystemDataset):
            _check_columns(dataset, columns)
        fields = {name: ds.field(name) for name in columns}
        return dataset.to_batches(
            columns=fields, batch_size=_READ_ROWS, batch_readahead=2, fragment_readahead=1
        )

    return StreamSource(dataset.schema, read)


def _check_columns(dataset: Any, columns: list[str]) -> None:
    keys = dataset.partitioning.schema.names if dataset.partitioning else []
    for path in dataset.files:
        held = dataset.format.inspect(path, dataset.filesystem).names
        keyed = keys if keys != dataset.schema.names else []
        if absent := [name for name in columns if name not in held and name not in keyed]:
            raise ValueError(
                f"The parts' schemas disagree: {path} has no column {listing(absent)}."
            )


def from_polars(frame: Any) -> StreamSource:
    """A Polars frame or lazy frame."""
    polars = sys.modules["polars"]
    # Arrow has no 128-bit integers, and would read an object's address.
    stand_ins = {
        "Int128": polars.Decimal(38, 0),
        "UInt128": polars.Decimal(38, 0),
        "Object": polars.List(polars.Null),
    }
    schema = {
        name: stand_ins.get(str(dtype), dtype) for name, dtype in frame.collect_schema().items()
    }
    oldest = polars.CompatLevel.oldest()

    def read(columns: list[str]) -> Iterable[Any]:
        chosen = frame.select(polars.selectors.by_name(columns)).cast(
            {name: schema[name] for name in columns}
        )
        lazy = isinstance(chosen, polars.LazyFrame)
        pieces = (
            chosen.collect_batches(chunk_size=_READ_ROWS)
            if lazy
            else chosen.iter_slices(_READ_ROWS)
        )
        return (piece.to_arrow(compat_level=oldest) for piece in pieces)

    return StreamSource(polars.DataFrame(schema=schema).to_arrow(compat_level=oldest).schema, read)


def from_duckdb(relation: Any) -> StreamSource:
    """A DuckDB relation. Its query runs again for each pass."""

    def read(columns: list[str]) -> Any:
        names = ('"{}"'.format(name.replace('"', '""')) for name in columns)
        try:
            return relation.project(", ".join(names)).to_arrow_reader(_READ_ROWS)
        except sys.modules["duckdb"].Error as error:
            raise OSError(error) from error

    return StreamSource(relation.limit(0).to_arrow_table().schema, read)


def through_pandas(
    data: Any, names: list[Any], change: Callable[[pd.DataFrame], pd.DataFrame]
) -> Any:
    """Change some columns of an Arrow or Polars frame with pandas, and give back the same kind."""
    if isinstance(data, pa.Table | pa.RecordBatch):
        changed = change(frame_of(LazyBatch(names, data.column), slice(None)))
        return type(data).from_pandas(changed, preserve_index=False).replace_schema_metadata()
    polars = sys.modules["polars"]
    chosen = data.lazy().select(polars.selectors.by_name(names)).collect()
    table = through_pandas(chosen.to_arrow(compat_level=polars.CompatLevel.oldest()), names, change)
    return (
        polars.from_arrow(table).lazy()
        if isinstance(data, polars.LazyFrame)
        else polars.from_arrow(table)
    )
