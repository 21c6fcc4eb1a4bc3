"""Apply fitted bins to new rows."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pdsplit._utils.arrays import BLOCK, Values, slices
from pdsplit._utils.messages import quoted, warn
from pdsplit._utils.names import index_of
from pdsplit.binning.bins import assign_later
from pdsplit.binning.codes import UNSEEN
from pdsplit.reading.spelling import MISSING
from pdsplit.results.encoding import Encoding
from pdsplit.sources import FrameSource, as_pandas, is_arrow_like, like
from pdsplit.sources.frame import per_column

_MANY, _SEVERAL = 0.02, 5  # a share of the rows, and a number of them


def transform(data: Any, encodings: Sequence[Encoding]) -> Any:
    """A frame of each row's outputs, with one warning for whatever fitting never saw."""
    if is_arrow_like(data):
        return like(data, transform(as_pandas(data, (each.name for each in encodings)), encodings))
    if isinstance(data, pd.Series):
        raise TypeError("transform takes a frame. For one row, pass df.loc[[label]].")
    if not isinstance(data, pd.DataFrame):
        kind = f"{type(data).__module__.partition('.')[0]} {type(data).__name__}"
        kind = kind.removeprefix("builtins ")
        raise TypeError(
            f"Pass a pandas, Polars or Arrow frame, not a {kind}. "
            "To encode data where it lies, run to_sql(table, dialect) on your engine."
        )
    columns = encode(FrameSource(data), encodings)
    frame = pd.DataFrame(dict(enumerate(columns)), data.index, copy=False)
    frame.columns = index_of(each.name for each in encodings)
    return frame


def encode(source: FrameSource, encodings: Sequence[Encoding], quiet: bool = False) -> list[Values]:
    """Each encoding's column. Unless `quiet`, one warning counts the unseen values by feature."""
    columns = source.values(each.name for each in encodings)
    unseen, novel = dict.fromkeys(columns, 0), dict.fromkeys(columns, 0)

    def encoded(encoding: Encoding) -> Values:
        codes, new_values = assign_later(encoding.name, encoding.bins, columns[encoding.name])
        if len(new_values) >= max(_MANY * len(codes), _SEVERAL):
            novel[encoding.name] = len(new_values)
        if len(codes) and encoding.unseen[: int(codes.max()) + 1].any():
            unseen[encoding.name] = int(np.count_nonzero(encoding.unseen.take(codes)))
        if encoding.labelled:
            labels = pd.Index(encoding.outputs.tolist())
            return pd.Categorical.from_codes(codes, labels, ordered=True)
        output = np.empty((len(codes), *encoding.outputs.shape[1:]))
        for block in slices(len(codes), BLOCK):
            encoding.outputs.take(codes[block], axis=0, out=output[block], mode="clip")
        return output

    outputs = per_column(encoded, encodings, len(source.frame))
    labelled = any(each.labelled for each in encodings)
    fate = f'are "{UNSEEN}" or "{MISSING}"' if labelled else "get WoE 0"
    said = _counted(fate, unseen)
    said += _counted("lie beyond or between its own, and go to the nearest range", novel)
    if said and not quiet:
        warn(" ".join(said))
    return outputs


def _counted(fate: str, rows: Mapping[Hashable, int]) -> list[str]:
    counts = [f"{count:,} in {quoted(name)}" for name, count in rows.items() if count]
    return [f"Values that fitting never saw {fate}: {', '.join(counts)}."] if counts else []
