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
from pdsplit.reading.later import later_points
from pdsplit.reading.spelling import MISSING
from pdsplit.sources import FrameSource, is_arrow_like, source_of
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


def woe_encoding(column: Column) -> Encoding:
    """Each slot's WoE or, with more than two classes, that of each class against the others."""
    tally = column.require_bins().tally
    if tally.cells.shape[-1] > 2:
        own = tally.layers.swapaxes(1, 2)
        tally = Tally(np.stack([own.sum(axis=1, keepdims=True) - own, own], axis=-1))
    woe = scores.woe(tally.counts).T
    return _encoding(column, np.concatenate([woe, np.zeros_like(woe[:1])]))


def label_encoding(column: Column) -> Encoding:
    """Each slot's label."""
    labels = told_apart([*column.require_bins().bins.labels, UNSEEN])
    return _encoding(column, np.array(labels, object))


def _encoding(column: Column, outputs: Values) -> Encoding:
    binned = column.require_bins()
    unseen = np.ones(len(outputs), bool)
    unseen[binned.shown] = False
    return Encoding(column.name, binned.bins, outputs, unseen)


def slots_of(name: Hashable, bins: Bins, values: Values) -> Codes:
    """Each row's slot, or an error if the column is no longer what it was in fitting."""
    try:
        if isinstance(bins, Intervals):
            points = later_points(name, values, bins.scale, bool(bins.written), bins.edges)
            slots = bins.assign(points)
            changed = len(points.words) > (_NEW_WORDS if bins.written else 0)
            held = f"{bins.scale.form}s"
        else:
            slots = bins.assign(values)
            was = "number" if bins.numbers else "flag" if bins.flags else "text"
            changed = form_of(values.dtype) not in (was, "category")
            held = "other levels"
        if changed and len(slots) and slots.min() >= bins.missing and slots.max() > bins.missing:
            raise UnreadableError(f"holds {values.dtype} cells, and none is like the {held} it had")
    except UnreadableError as error:
        raise ValueError(f"{quoted(name)} {error}. Convert it to what it was in fitting.") from None
    return slots


def transform(data: Any, encodings: Sequence[Encoding]) -> Any:
    """A frame of each row's outputs, with one warning for whatever fitting never saw."""
    if is_arrow_like(data):
        source = source_of(data)
        names = [source.column(each.name, "feature") for each in encodings]
        from pdsplit.sources import arrow  # only now is PyArrow known to be installed

        return arrow.like(data, transform(arrow.as_pandas(data, names), encodings))
    if isinstance(data, pd.Series):
        raise TypeError("transform takes a frame. For one row, pass df.loc[[label]].")
    if not isinstance(data, pd.DataFrame):
        kind = f"{type(data).__module__.partition('.')[0]} {type(data).__name__}"
        raise TypeError(
            f"transform takes a pandas, Polars or Arrow frame, not a {kind}. "
            "To encode data where it lies, run report.to_sql(table, dialect) on your engine."
        )
    columns = encode(FrameSource(data), encodings)
    frame = pd.DataFrame(dict(enumerate(columns)), data.index, copy=False)
    frame.columns = index_of(each.name for each in encodings)
    return frame


def encode(source: FrameSource, encodings: Sequence[Encoding], quiet: bool = False) -> list[Values]:
    """Each encoding's column. Unless `quiet`, one warning counts the unseen values by feature."""
    columns = source.values(each.name for each in encodings)
    unseen = dict.fromkeys(columns, 0)

    def encoded(encoding: Encoding) -> Values:
        slots = slots_of(encoding.name, encoding.bins, columns[encoding.name])
        if len(slots) and encoding.unseen[: int(slots.max()) + 1].any():
            unseen[encoding.name] = int(np.count_nonzero(encoding.unseen.take(slots)))
        if encoding.labelled:
            labels = pd.Index(encoding.outputs.tolist())
            return pd.Categorical.from_codes(slots, labels, ordered=True)
        output = np.empty((len(slots), *encoding.outputs.shape[1:]))
        for block in (slice(start, start + BLOCK) for start in range(0, len(slots), BLOCK)):
            encoding.outputs.take(slots[block], axis=0, out=output[block], mode="clip")
        return output

    outputs = per_column(encoded, encodings, len(source.frame))
    counted = [f"{rows:,} in {quoted(name)}" for name, rows in unseen.items() if rows]
    if counted and not quiet:
        fate = f'are "{UNSEEN}" or "{MISSING}"' if encodings[0].labelled else "get WoE 0"
        warn(f"Values that fitting never saw {fate}: {', '.join(counted)}.")
    return outputs
