"""A table in parts that differ in every way that a source must not notice."""

import os
import sys
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tests.helpers import assert_same_report, mixed_frame

ROWS = 12_000
BOUNDS = [0, 0, 700, 3000, 3000, 3001, 9000, ROWS]


def table():
    frame, rng = mixed_frame(ROWS), np.random.default_rng(1)
    frame.loc[:699, "y"] = 0  # a part with one class
    frame["typed"] = frame["typed"].replace("refused", "7")
    frame.loc[ROWS - 30 :, ["text", "typed"]] = ["mauve", "refused"]  # only in the last part
    frame["sparse"] = frame["text"].copy()
    frame["whole"] = frame["small"].astype("Int64")
    frame.loc[700:2999, ["gaps", "sparse", "whole"]] = None  # all null in one part
    frame["zoned"] = frame["when"].dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")
    frame["grade"] = pd.Categorical(rng.choice(["b", "B", "a"], ROWS), ["b", "unused", "B", "a"])
    frame["weight"] = rng.uniform(0.5, 2, ROWS)
    frame["name"] = [f"n{row}" for row in range(ROWS)]
    frame["a.b c"] = rng.random(ROWS)
    prices = pa.array(
        [Decimal(int(cents)) / 100 for cents in rng.integers(0, 40, ROWS)], pa.decimal128(9, 2)
    )
    whole = pa.Table.from_pandas(frame, preserve_index=False).append_column("price", prices)
    return whole.append_column("day", whole["when"].cast("date32")).replace_schema_metadata()


def write(whole, folder):
    for number, (start, stop) in enumerate(pairwise(BOUNDS)):
        pq.write_table(
            whole[start:stop],
            folder / f"part-{number}.parquet",
            row_group_size=2500,
            coerce_timestamps="us",
        )


OPTIONS = [
    {"target": "y"},
    {"target": "y", "method": "optimal", "weights": "weight", "special": {"small": [2]}},
    {"target": "normal", "method": "mdl", "counts": "small"},
    {"target": "text", "method": "width", "positive": "blue", "bins": 4},
]


def assert_same(report, expected):
    """Equal bins, counts and verdicts. An engine may order unordered categories its own way."""
    if not report["grade"].table.index.equals(expected["grade"].table.index):
        groups = [["a"], ["b"], ["B"]]
        report, expected = report.rebin("grade", groups), expected.rebin("grade", groups)
    assert_same_report(report, expected)


def local_spark(warehouse):
    """A session on two local cores, in a zone that is not a whole hour from UTC."""
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.sql.warehouse.dir": str(warehouse),
    }
    return SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
