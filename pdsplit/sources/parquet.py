"""A Parquet file or folder, read one column of a few row groups at a time."""

import glob
import os
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs as pafs
import pyarrow.parquet as pq

from pdsplit._utils.progress import Meter
from pdsplit._utils.threads import in_threads
from pdsplit.sources import arrow
from pdsplit.sources.arrow_types import dtypes_of
from pdsplit.sources.batched import BatchedSource, BatchJob, counted, sum_of
from pdsplit.sources.schemas import common_schema

_LONG_GROUP = 4  # batches; a longer row group is streamed, not read whole


_TABLE_FORMATS = {
    "_delta_log": ("a Delta table", "deltalake.DeltaTable(path).to_pyarrow_dataset()"),
    "metadata": ("an Iceberg table", "polars.scan_iceberg(...), or DuckDB's iceberg_scan"),
    ".hoodie": ("a Hudi table", "it as a Spark frame"),
}


class ParquetSource(BatchedSource):
    """As in `pd.read_parquet`, Hive partition keys are categories."""

    columns_at_once = 350  # reading fewer costs nothing more here

    def __init__(self, path: str | os.PathLike[str]) -> None:
        path = os.path.expanduser(path)
        with _reading(path, FileNotFoundError):
            dataset = _dataset(path)
        self._files = list(dataset.get_fragments())
        if not self._files:
            raise ValueError(f"{path} holds no Parquet files.")
        for file in self._files:
            with _reading(file.path):
                file.ensure_complete_metadata()
        self._schema = common_schema(self._files)
        keys = dataset.partitioning
        self._keys = {
            name: values
            for name, values in zip(keys.schema.names, keys.dictionaries, strict=True)
            if name not in self._schema.names and values is not None
        }
        key_schema = pa.schema(map(keys.schema.field, self._keys))
        self.dtypes = dtypes_of(self._schema) | dtypes_of(key_schema)

    def _sum(self, job: BatchJob, columns: list[Hashable], meter: Meter) -> Any:
        runs = [(file, groups) for file in self._files for groups in _runs(file.metadata)]
        meter.total = len(runs)
        return sum_of(counted(in_threads(partial(self._summarise, job, columns), runs), meter))

    def _summarise(self, job: BatchJob, columns: list[Any], run: tuple[Any, list[int]]) -> Any:
        file, groups = run
        stored = [name for name in columns if name not in self._keys]
        types = {name: str(file.physical_schema.field(name).type) for name in stored}
        texts = [name for name in stored if types[name] in ("string", "large_string")]
        with _reading(file.path), file.open() as handle:
            reader = pq.ParquetFile(
                handle,
                read_dictionary=texts,
                buffer_size=1 << 20,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit="us",
            )
            if not reader.metadata.equals(file.metadata):
                raise ValueError(
                    f"{file.path} has changed since the report was begun. Run it again."
                )
            rows = sum(reader.metadata.row_group(group).num_rows for group in groups)

            def column(pieces: Any, rows: int, name: str) -> Any:
                if name in self._keys:
                    return self._key_column(file, name, rows)
                with _reading(file.path):
                    table = pieces or reader.read_row_groups(groups, [name], use_threads=False)
                    values, kind = table.column(name), self._schema.field(name).type
                    if values.null_count == rows and not pa.types.is_dictionary(values.type):
                        return pa.nulls(rows, kind)
                    as_it_is = pa.types.is_dictionary(values.type) or pa.types.is_dictionary(kind)
                    return values if as_it_is else values.cast(kind, safe=False)

            if rows <= _LONG_GROUP * arrow.BATCH_ROWS or not stored:
                return job(arrow.LazyBatch(columns, partial(column, None, rows)))
            step = min(arrow.BATCH_ROWS // len(stored) * 8 + 1, arrow.BATCH_ROWS)
            pieces = reader.iter_batches(step, groups, stored, use_threads=False)
            reads = (partial(column, each, len(each)) for each in pieces)
            return sum_of(job(arrow.LazyBatch(columns, read)) for read in reads)

    def _key_column(self, file: Any, name: str, rows: int) -> Any:
        values, key = self._keys[name], ds.get_partition_keys(file.partition_expression).get(name)
        if key is None:
            return pa.nulls(rows, pa.string())
        codes = np.full(rows, values.index(key).as_py(), np.int32)
        return pa.DictionaryArray.from_arrays(codes, values)


def _dataset(path: str) -> Any:
    """The files that a path names. Only a folder or a pattern has Hive keys, below its root."""
    # Spark's old timestamps are read as microseconds, in which the year 9999 does not overflow.
    parquet = ds.ParquetFileFormat(coerce_int96_timestamp_unit="us")
    hive = ds.HivePartitioning.discover(infer_dictionary=True)
    if "://" in path:
        files, path = pafs.FileSystem.from_uri(path)
    else:
        files, path = pafs.LocalFileSystem(), Path(os.path.abspath(path)).as_posix()
    kind = files.get_file_info(path).type
    if kind == pafs.FileType.Directory:
        _refuse_table_formats(files, path)
        return ds.dataset(path, format=parquet, filesystem=files, partitioning=hive)
    paths = [path] if kind == pafs.FileType.File else sorted(glob.glob(path, recursive=True))
    if not paths:
        raise FileNotFoundError(f"There is no file or folder {path}.")
    root = (path if kind == pafs.FileType.File else re.split(r"[*?[]", path)[0]).rpartition("/")[0]
    if kind != pafs.FileType.File:
        _refuse_table_formats(files, root)
    return ds.dataset(
        paths, format=parquet, filesystem=files, partitioning=hive, partition_base_dir=root
    )


def _refuse_table_formats(files: Any, folder: str) -> None:
    """Their folders keep the files of rows that were deleted, and only their logs say which."""
    for place in (folder, folder.rpartition("/")[0]):
        for log, (name, way_in) in _TABLE_FORMATS.items():
            if files.get_file_info(path := f"{place}/{log}").type != pafs.FileType.Directory:
                continue
            found = files.get_file_info(pafs.FileSelector(path))
            if any(log != "metadata" or each.path.endswith(".metadata.json") for each in found):
                raise ValueError(
                    f"{place} is {name}, whose files may hold deleted rows. Pass {way_in}."
                )


@contextmanager
def _reading(path: str, *passed: type[Exception]) -> Iterator[None]:
    try:
        yield
    except passed:
        raise
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{path} could not be read. It may be damaged, or not Parquet: {error}"
        ) from error


def _runs(metadata: Any) -> Iterator[list[int]]:
    """A file's row groups, in runs of about a batch."""
    run, rows = [], 0
    for group in range(metadata.num_row_groups):
        run.append(group)
        rows += metadata.row_group(group).num_rows
        if rows >= arrow.BATCH_ROWS * 0.9:
            yield run
            run, rows = [], 0
    if rows:
        yield run
