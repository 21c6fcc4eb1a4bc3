"""Where rows come from. A source maps a job over its batches and sums the results.

An engine's adapter is imported only when one of its objects is passed.
"""

import os
import re
import sys
from collections.abc import Hashable, Iterable, Iterator
from importlib import import_module
from typing import Any, cast

import pandas as pd

from pdsplit._utils.checks import require_extra
from pdsplit.sources.base import Source
from pdsplit.sources.frame import FrameSource

__all__ = ["FrameSource", "Source", "as_pandas", "is_arrow_like", "like", "source_of"]

# A library's module and class, then our module and the function that makes its source.
_ADAPTERS = (
    ("pyarrow", "Table", "arrow", "from_table"),
    ("pyarrow", "RecordBatch", "arrow", "from_table"),
    ("pyarrow.dataset", "Dataset", "arrow", "from_dataset"),
    ("polars", "DataFrame", "arrow", "from_polars"),
    ("polars", "LazyFrame", "arrow", "from_polars"),
    ("duckdb", "DuckDBPyRelation", "arrow", "from_duckdb"),
    ("dask.dataframe", "DataFrame", "dask", "DaskSource"),
    ("pyspark.sql", "DataFrame", "spark", "SparkSource"),
)
_CSV = re.compile(r"\.(csv|tsv|txt)(\.(gz|bz2|xz|zip|zst))?$", re.IGNORECASE)


def _is_a(data: Any, module: str, kind: str) -> bool:
    """`isinstance`, without importing a library that the user has not."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], kind))


def is_arrow_like(data: Any) -> bool:
    """Whether this is a frame of Polars or Arrow, which pandas can take with little copying."""
    frames = (each for each in _ADAPTERS if each[3] in ("from_table", "from_polars"))
    return any(_is_a(data, library, kind) for library, kind, _, _ in frames)


def source_of(data: Any) -> Source:
    """The source that reads what the user passed."""
    if isinstance(data, pd.DataFrame):
        return FrameSource(data)
    if isinstance(data, str | os.PathLike):
        if _CSV.search(path := os.fspath(data)):
            raise ValueError(
                f"pdsplit does not parse CSV. Pass pd.read_csv({path!r}), or for a large file "
                f"duckdb.read_csv({path!r}) or pyarrow.dataset.dataset({path!r}, format='csv')."
            )
        return cast(Source, _adapter("parquet", "ParquetSource", data))
    for library, kind, module, name in _ADAPTERS:
        if _is_a(data, library, kind):
            return cast(Source, _adapter(module, name, data))
    if isinstance(data, Iterator) or hasattr(data, "read_next_batch"):
        raise TypeError(
            f"A {type(data).__name__} is a stream that can be read only once, and a report takes "
            "several passes. Pass the file or dataset behind it, or save it to Parquet first."
        )
    raise TypeError(
        "Pass a frame of pandas, Polars, Dask or Spark, a PyArrow table or dataset, a DuckDB "
        f"relation or the path of a Parquet file or folder, not a {type(data).__name__}."
    )


def as_pandas(data: Any, names: Iterable[Hashable] | None = None) -> pd.DataFrame:
    """An Arrow or Polars frame, or some of its columns, with the dtypes that its source gives."""
    source = source_of(data)
    chosen = [
        source.column(name, "feature") for name in (source.dtypes if names is None else names)
    ]
    return _adapter("arrow", "as_pandas", data, chosen)


def like(data: Any, frame: pd.DataFrame) -> Any:
    """A pandas frame as the same kind of Arrow or Polars frame as `data`."""
    return _adapter("arrow", "like", data, frame)


def _adapter(module: str, name: str, *arguments: Any) -> Any:
    require_extra("pyarrow", "arrow", "A source other than pandas")
    return getattr(import_module(f"pdsplit.sources.{module}"), name)(*arguments)
