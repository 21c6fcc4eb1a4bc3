"""A Spark frame. Partitions are counted and summed on the executors, through `mapInArrow`."""

import pickle
import re
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import to_arrow_type

from pdsplit._utils.progress import Meter
from pdsplit.sources import arrow
from pdsplit.sources.arrow_types import dtypes_of
from pdsplit.sources.batched import BatchedSource, BatchJob, counted, sum_of

_RETURNED = 4  # sums that come back to the driver, at most
_SUMMARIES = "summary binary"

# Java's own names for zones, from ZoneId.SHORT_IDS.
_SHORT_ZONES = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
    "Z": "UTC",
}


class SparkSource(BatchedSource):
    """Timestamps are on the clock of the session's time zone."""

    def __init__(self, frame: Any) -> None:
        (zone,) = frame.sparkSession.sql("SELECT current_timezone()").first()
        self._frame, self._zone = frame, (zone := _python_zone(zone))
        fields = ((each.name, _arrow_type(each.dataType, zone)) for each in frame.schema)
        self.dtypes = dtypes_of(pa.schema(fields))

    def _sum(self, job: BatchJob, columns: list[Hashable], meter: Meter) -> Any:
        escaped = ("`{}`".format(str(name).replace("`", "``")) for name in columns)
        plain = (f"c{place}" for place in range(len(columns)))  # dots trip mapInArrow
        chosen = self._frame.select(*escaped).toDF(*plain)
        by_partition = chosen.mapInArrow(partial(_summarise, job, columns, self._zone), _SUMMARIES)
        sums = by_partition.repartition(_RETURNED).mapInArrow(_add_up, _SUMMARIES).collect()
        return sum_of(counted((pickle.loads(row.summary) for row in sums), meter))


def _python_zone(zone: str) -> str:
    if offset := re.fullmatch(r"(?:GMT|UTC|UT)?([-+])(\d\d?):?(\d\d)?", zone):
        return f"{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}"
    return _SHORT_ZONES.get(zone, zone)


def _arrow_type(kind: Any, zone: str) -> pa.DataType:
    if kind.typeName() == "timestamp":
        return pa.timestamp("us", zone)
    try:
        return to_arrow_type(kind)
    except TypeError:
        return pa.struct([])  # such as a vector: unusable, and never read


def _summarise(
    job: BatchJob, columns: list[Hashable], zone: str, pieces: Iterable[Any]
) -> Iterator[Any]:
    named = (_in_zone(piece, zone).rename_columns(columns) for piece in pieces)
    yield _packed(sum_of(map(job, arrow.rebatched(named, columns))))


def _in_zone(piece: Any, zone: str) -> Any:
    zoned = (
        each.with_type(pa.timestamp("us", zone)) if getattr(each.type, "tz", None) else each
        for each in piece.schema
    )
    return piece.cast(pa.schema(zoned))


def _add_up(pieces: Iterable[Any]) -> Iterator[Any]:
    cells = (cell.as_py() for piece in pieces for cell in piece.column(0))
    yield _packed(sum_of(map(pickle.loads, cells)))


def _packed(summary: Any) -> Any:
    return pa.record_batch({"summary": [pickle.dumps(summary)]})
