"""Real SQL engines, each of which can store a frame and run a query on it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

TABLE = 'it\'s "new"'
TYPES = {"f": "double precision", "i": "bigint", "b": "boolean", "M": "timestamp", "m": "interval"}
MYSQL_TYPES = {"timestamp": "datetime(6)", "real": "float"}


class Sql:
    def __init__(self, dialect, connection):
        self.dialect = dialect
        self.cursor = connection if dialect == "duckdb" else connection.cursor()

    def store(self, frame):
        columns, cells = [], []
        for name, column in frame.assign(place=range(len(frame))).items():
            dtype = column.dtype.categories.dtype if column.dtype == "category" else column.dtype
            columns.append(f"{self.quoted(name)} {self.type_of(dtype)}")
            cells.append(
                [self.cell(value, dtype, row) for row, value in enumerate(column.tolist())]
            )
        table = self.quoted(TABLE)
        self.cursor.execute(f"DROP TABLE IF EXISTS {table}")
        self.cursor.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        marks = ", ".join(["?" if self.dialect in ("sqlite", "duckdb") else "%s"] * len(columns))
        rows = list(zip(*cells, strict=True))
        self.cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def quoted(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + str(name).replace(mark, mark * 2) + mark

    def type_of(self, dtype):
        if getattr(dtype, "tz", None):
            return "timestamptz"
        kind = "real" if dtype == "float32" else TYPES.get(dtype.kind, "text")
        return MYSQL_TYPES.get(kind, kind) if self.dialect == "mysql" else kind

    def cell(self, value, dtype, row):
        """Half of the missing floats are NaN, where an engine has that, and half NULL."""
        if pd.isna(value):
            return np.nan if dtype.kind == "f" and row % 2 and self.dialect != "mysql" else None
        if dtype.kind == "M":
            return str(value.floor("us") if value.unit == "ns" else value)
        return value.to_pytimedelta() if dtype.kind == "m" else value

    def run(self, query):
        """The names of the columns, and the rows."""
        self.cursor.execute(query)
        return [column[0] for column in self.cursor.description], list(self.cursor.fetchall())


class Spark:
    dialect = "spark"

    def __init__(self, session):
        self.session = session

    def store(self, frame):
        columns = {}
        for name, column in frame.assign(place=range(len(frame))).items():
            values = pa.array(column)
            if pa.types.is_dictionary(values.type):
                values = values.dictionary_decode()
            if pa.types.is_timestamp(values.type):
                values = values.cast(pa.timestamp("us", values.type.tz), safe=False)
            columns[str(name)] = values
        from pyspark.sql.pandas.types import from_arrow_schema

        table = pa.table(columns)
        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        self.session.createDataFrame(table, schema).createOrReplaceTempView(f"`{TABLE}`")

    def run(self, query):
        found = self.session.sql(query)
        return found.columns, list(map(tuple, found.collect()))


def assert_sql_equals_transform(database, report, frame):
    database.store(frame)
    for to in ("bin", "woe"):
        expected = report.transform(frame, to, suspects=True)
        query = report.to_sql(TABLE, database.dialect, to=to, suspects=True, keep="place")
        names, rows = database.run(query)
        assert names == ["place", *map(str, expected)]
        columns = list(zip(*sorted(rows), strict=True))[1:]
        for name, found in zip(expected, columns, strict=True):
            wanted = expected[name].tolist()
            wanted = wanted if to == "bin" else pytest.approx(wanted, rel=1e-14)
            assert list(found) == wanted, name
