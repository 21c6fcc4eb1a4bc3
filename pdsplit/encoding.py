"""Apply fitted bins to new rows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from pdsplit.arrays import Codes, Mask, Values
from pdsplit.binning.spread import BLOCK
from pdsplit.measures import scores
from pdsplit.messages import quoted, told_apart, warn
from pdsplit.reading.cells import UnreadableError, form_of, index_of
from pdsplit.reading.text import points_of
from pdsplit.sources import FrameSource, is_a, source_of
from pdsplit.sources.frame import per_column
from pdsplit.tally.bins import Bins, Intervals
from pdsplit.tally.column import Column
from pdsplit.tally.sums import Tally

Output: TypeAlias = Literal["woe", "bin"]

UNSEEN = "(unseen)"
_NEW_WORDS = 10  # more than this, and no number among them, is another kind of column


@dataclass(frozen=True)
class Encoding:
    """What each slot becomes, a WoE or a label, and the slots that fitting never saw."""

    name: Hashable
    bins: Bins
    outputs: Values
    unseen: Mask

    @property
    def labelled(self) -> bool:
        """Whether the outputs are labels."""
        return bool(self.outputs.dtype == object)


def woe_encoding(column: Column, event: int = 1) -> Encoding:
    """Each slot's WoE, of one class against the others."""
    layers = column.require_bins().tally.layers
    two = np.stack([np.delete(layers, event, axis=-1).sum(axis=-1), layers[..., event]], axis=-1)
    return _encoding(column, np.append(scores.woe(Tally(two).counts), 0.0))


def label_encoding(column: Column) -> Encoding:
    """Each slot's label."""
    return _encoding(
        column, np.array(told_apart([*column.require_bins().bins.labels, UNSEEN]), object)
    )


def _encoding(column: Column, outputs: Values) -> Encoding:
    binned = column.require_bins()
    unseen = np.ones(len(outputs), bool)
    unseen[binned.shown] = False
    return Encoding(column.name, binned.bins, outputs, unseen)


def slots_of(name: Hashable, bins: Bins, values: Values) -> Codes:
    """Each row's slot, or an error if the column is no longer what it was in fitting."""
    try:
        if isinstance(bins, Intervals):
            points = points_of(values, bins.scale)
            slots = bins.assign(points)
            changed = len(points.words) > (_NEW_WORDS if bins.written else 0)
            held = f"{bins.scale.form}s"
        else:
            slots = bins.assign(values)
            was = "number" if bins.numbers else "text"
            changed = form_of(values.dtype) not in (was, "category", "flag")
            held = "other levels"
        if changed and len(slots) and slots.min() >= bins.missing and slots.max() > bins.missing:
            raise UnreadableError(f"holds {values.dtype} cells, and none is like the {held} it had")
    except UnreadableError as error:
        raise ValueError(f"{quoted(name)} {error}. Convert it to what it was in fitting.") from None
    return slots


def transform(data: Any, encodings: Sequence[Encoding]) -> Any:
    """A frame of each row's outputs, with one warning for whatever fitting never saw."""
    if not isinstance(data, pd.DataFrame):
        return _transform_arrow(data, encodings)
    columns, unseen = encode(FrameSource(data), encodings)
    warn_of_unseen(unseen)
    frame = pd.DataFrame(dict(enumerate(columns)), data.index, copy=False)
    frame.columns = index_of(each.name for each in encodings)
    return frame


def _transform_arrow(data: Any, encodings: Sequence[Encoding]) -> Any:
    """Polars and Arrow frames go through pandas, with no copy of their numbers."""
    kinds = (
        ("polars", "DataFrame"),
        ("polars", "LazyFrame"),
        ("pyarrow", "Table"),
        ("pyarrow", "RecordBatch"),
    )
    if not any(is_a(data, *kind) for kind in kinds):
        kind_name = f"{type(data).__module__.partition('.')[0]} {type(data).__name__}"
        raise TypeError(
            f"transform takes a pandas, Polars or Arrow frame, not a {kind_name}. "
            "To encode data where it lies, run report.to_sql(table, dialect) on your engine."
        )
    source = source_of(data)
    names = [source.column(each.name, "feature") for each in encodings]
    from pdsplit.sources import arrow  # only now is PyArrow known to be installed

    return arrow.through_pandas(data, names, lambda frame: transform(frame, encodings))


def encode(
    source: FrameSource, encodings: Sequence[Encoding]
) -> tuple[list[Values], dict[Hashable, int]]:
    """Each encoding's column, and how many rows of each feature were unseen."""
    columns = source.values(each.name for each in encodings)
    unseen = dict.fromkeys(columns, 0)

    def encoded(encoding: Encoding) -> Values:
        slots = slots_of(encoding.name, encoding.bins, columns[encoding.name])
        if len(slots) and encoding.unseen[: int(slots.max()) + 1].any():
            unseen[encoding.name] = int(np.count_nonzero(encoding.unseen.take(slots)))
        if encoding.labelled:
            return pd.Categorical.from_codes(
                slots, pd.Index(encoding.outputs.tolist()), ordered=True
            )
        output = np.empty(len(slots))
        for block in (slice(start, start + BLOCK) for start in range(0, len(slots), BLOCK)):
            encoding.outputs.take(slots[block], out=output[block], mode="clip")
        return output

    return per_column(encoded, encodings, len(source.frame)), unseen


def warn_of_unseen(unseen: dict[Hashable, int]) -> None:
    """One warning that counts them by feature."""
    if counted := [f"{rows:,} in {quoted(name)}" for name, rows in unseen.items() if rows]:
        warn(f"Values that fitting never saw get WoE 0: {', '.join(counted)}.")
