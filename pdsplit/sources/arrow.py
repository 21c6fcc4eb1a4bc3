"""Sources that hand over Arrow data: PyArrow tables and datasets, Polars, and DuckDB."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from pdsplit._utils.arrays import Values
from pdsplit._utils.messages import quoted
from pdsplit._utils.progress import Meter
from pdsplit._utils.threads import in_threads
from pdsplit.counting.design import Batch
from pdsplit.sources.arrow_types import dtypes_of, values_of
from pdsplit.sources.batched import BatchedSource, BatchJob, counted, sum_of
from pdsplit.sources.frame import frame_of

BATCH_ROWS = 1 << 20
_BATCH_CELLS = 1 << 23  # where all of a batch's columns are in memory together
_READ_ROWS = 1 << 16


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

    @cache
    def lacking() -> dict[str, str]:
        return _lacking(dataset) if isinstance(dataset, ds.FileSystemDataset) else {}

    def read(columns: list[str]) -> Any:
        for name in filter(lacking().get, columns):
            raise ValueError(
                f"The parts' schemas disagree: {lacking()[name]} has no column {quoted(name)}."
            )
        fields = {name: ds.field(name) for name in columns}
        return dataset.to_batches(
            columns=fields, batch_size=_READ_ROWS, batch_readahead=2, fragment_readahead=1
        )

    return StreamSource(dataset.schema, read)


def _lacking(dataset: Any) -> dict[str, str]:
    """The columns that some file lacks, with that file. A dataset would read them as nulls."""
    import pyarrow.dataset as ds

    names = dataset.schema.names
    keys = set(dataset.partitioning.schema.names if dataset.partitioning else [])
    keys = set() if keys == set(names) else keys
    with suppress(ValueError):  # a filtered dataset does not list its parts
        keys.update(
            *(ds.get_partition_keys(part.partition_expression) for part in dataset.get_fragments())
        )
    held = {path: dataset.format.inspect(path, dataset.filesystem).names for path in dataset.files}
    return {name: path for path in held for name in set(names) - keys - set(held[path])}


def _arrow_ready(frame: Any) -> dict[str, Any]:
    """A Polars frame's types. Arrow has no 128-bit integers, and would read an object's address."""
    polars = sys.modules["polars"]
    whole = polars.Decimal(38, 0)
    stand_ins = {"Int128": whole, "UInt128": whole, "Object": polars.List(polars.Null)}
    return {name: stand_ins.get(str(kind), kind) for name, kind in frame.collect_schema().items()}


def from_polars(frame: Any) -> StreamSource:
    """A Polars frame or lazy frame."""
    polars = sys.modules["polars"]
    schema = _arrow_ready(frame)
    oldest = polars.CompatLevel.oldest()

    def read(columns: list[str]) -> Iterable[Any]:
        chosen = frame.select(polars.selectors.by_name(columns))
        chosen = chosen.cast({name: schema[name] for name in columns})
        if isinstance(chosen, polars.LazyFrame):
            pieces = chosen.collect_batches(chunk_size=_READ_ROWS)
        else:
            pieces = chosen.iter_slices(_READ_ROWS)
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


def as_pandas(data: Any, names: list[Any]) -> pd.DataFrame:
    """Some columns of an Arrow or Polars frame, with the dtypes that its source gives them."""
    if not isinstance(data, pa.Table | pa.RecordBatch):
        polars = sys.modules["polars"]
        chosen = data.lazy().select(polars.selectors.by_name(names))
        types, held = _arrow_ready(chosen), chosen.collect_schema()
        objects = [name for name in held if held[name] == polars.Object]
        chosen = chosen.with_columns(polars.lit(None).alias(name) for name in objects)
        data = chosen.cast(types).collect().to_arrow(compat_level=polars.CompatLevel.oldest())
    return frame_of(LazyBatch(names, data.column), slice(None))


def like(data: Any, frame: pd.DataFrame) -> Any:
    """A pandas frame as the same kind of Arrow or Polars frame as `data`."""
    if isinstance(data, pa.Table | pa.RecordBatch):
        return type(data).from_pandas(frame, preserve_index=False).replace_schema_metadata()
    polars = sys.modules["polars"]
    converted = polars.from_arrow(pa.Table.from_pandas(frame, preserve_index=False))
    return converted.lazy() if isinstance(data, polars.LazyFrame) else converted
