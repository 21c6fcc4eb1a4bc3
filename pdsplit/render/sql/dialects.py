"""What each SQL engine needs in order to read cells as pdsplit does.

Each method takes and returns pieces of SQL. `Dialect` itself has only what is standard, which is
enough for numbers. The engines that the tests run have the rest.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from sqlglot import exp

from pdsplit._utils.messages import quoted
from pdsplit.reading.calendar import Part

_MICROSECONDS = 1_000_000


class UnsupportedError(Exception):
    """What a column holds, that a dialect cannot be trusted with."""


class Dialect:
    """An engine that is known only from its manual."""

    nan_equals_itself = False

    def __init__(self, name: str, nan_equals_itself: bool | None = None) -> None:
        self.name, self.double = name, exp.DataType.build("double").sql(name)
        if nan_equals_itself is not None:
            self.nan_equals_itself = nan_equals_itself

    def identifier(self, name: object) -> str:
        return exp.Identifier(this=str(name), quoted=True).sql(self.name)

    def literal(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.name)

    def is_nan(self, number: str) -> str:
        if self.nan_equals_itself:
            return f"{number} = CAST('NaN' AS {self.double})"
        return f"{number} <> {number}"

    def is_single(self, number: str) -> str | None:
        """Whether a number is stored in single precision, if the engine can tell."""
        return None

    def text(self, cell: str) -> str:
        raise UnsupportedError("text")

    def trimmed(self, text: str, spaces: str) -> str:
        return f"TRIM({text}, {self._characters(spaces)})"

    def single_spaced(self, text: str) -> str:
        return f"REGEXP_REPLACE({text}, ' +', ' ')"

    def exact(self, text: str) -> str:
        """Text that equals only the very same characters."""
        return text

    def character(self, letter: str) -> str:
        plain = letter.isascii() and letter.isprintable()
        return self.literal(letter) if plain else f"CHR({ord(letter)})"

    def read(self, text: str, kind: str, pattern: str) -> tuple[str, str]:
        """Text cast to a "double", "bigint" or "timestamp", and the test that it is none."""
        value = f"TRY_CAST({text} AS {exp.DataType.build(kind).sql(self.name)})"
        return value, f"(NOT {self._matches(text, pattern)} OR {value} IS NULL)"

    def before(self, cell: str, moment: str, zoned: bool) -> str:
        """Whether a date lies before a moment, which is ISO text, in UTC if `zoned`."""
        raise UnsupportedError("dates")

    def shorter(self, cell: str, microseconds: int) -> str:
        raise UnsupportedError("durations")

    def part(self, cell: str, part: Part, zone: str | None) -> str:
        """A date's hour, its weekday from Monday or its month, each counted from 0."""
        raise UnsupportedError("dates")

    def _characters(self, letters: str) -> str:
        return " || ".join(map(self.character, letters))

    def _matches(self, text: str, pattern: str) -> str:
        return f"({text} REGEXP '^{pattern}$')"


class _Tested(Dialect):
    def text(self, cell: str) -> str:
        return f"CAST({cell} AS {exp.DataType.build('text').sql(self.name)})"

    def is_single(self, number: str) -> str | None:
        # A single is printed with fewer digits than would give the same double again.
        return f"CAST({self.text(number)} AS {self.double}) <> {number}"


class _Postgres(_Tested):
    nan_equals_itself = True

    def literal(self, text: str) -> str:
        if "\0" in text:
            raise UnsupportedError("a NUL character")
        return super().literal(text)

    def single_spaced(self, text: str) -> str:
        return f"REGEXP_REPLACE({text}, ' +', ' ', 'g')"

    def read(self, text: str, kind: str, pattern: str) -> tuple[str, str]:
        value = f"CAST({text} AS {exp.DataType.build(kind).sql(self.name)})"
        return value, f"NOT {self._matches(text, pattern)}"

    def before(self, cell: str, moment: str, zoned: bool) -> str:
        if zoned:
            return f"{cell} < TIMESTAMPTZ '{moment}+00:00'"
        return f"CAST({cell} AS TIMESTAMP) < TIMESTAMP '{moment}'"

    def shorter(self, cell: str, microseconds: int) -> str:
        return f"{cell} < INTERVAL '{microseconds} microseconds'"

    def part(self, cell: str, part: Part, zone: str | None) -> str:
        clock = f"CAST({cell} AS TIMESTAMP)"
        if zone:
            clock = f"({cell} AT TIME ZONE {self.literal(_place(zone))})"
        field = {"hour": "HOUR", "weekday": "ISODOW", "month": "MONTH"}[part]
        return f"EXTRACT({field} FROM {clock})" + ("" if part == "hour" else " - 1")

    def _matches(self, text: str, pattern: str) -> str:
        return f"({text} ~ '^{pattern}$')"


class _DuckDB(_Postgres):
    read = Dialect.read

    def literal(self, text: str) -> str:
        parts = [Dialect.literal(self, part) for part in text.split("\0")]
        return parts[0] if len(parts) == 1 else f"({' || CHR(0) || '.join(parts)})"


class _SQLite(_Tested):
    def literal(self, text: str) -> str:
        if "\0" in text:  # its text functions stop there
            raise UnsupportedError("a NUL character")
        return super().literal(text)

    def is_single(self, number: str) -> str | None:
        return None  # it has only doubles

    def character(self, letter: str) -> str:
        return super().character(letter).replace("CHR(", "CHAR(")

    def single_spaced(self, text: str) -> str:
        # Mark each space, take out the marks that meet, and then the rest.
        marked = f"REPLACE({text}, ' ', ' ' || CHAR(1))"
        return f"REPLACE(REPLACE({marked}, CHAR(1) || ' ', ''), CHAR(1), '')"

    def read(self, text: str, kind: str, pattern: str) -> tuple[str, str]:
        if kind == "timestamp":
            return text, f"(JULIANDAY({text}) IS NULL OR {text} NOT LIKE '____-__-__%')"
        # It casts any text to a number, but only a well-formed one then equals it.
        value = f"CAST({text} AS {'REAL' if kind == 'double' else 'INTEGER'})"
        return value, f"{value} <> {text}"

    def before(self, cell: str, moment: str, zoned: bool) -> str:
        if zoned:
            return f"JULIANDAY({cell}) < JULIANDAY('{moment}')"
        # Dates are ISO text, which sorts in time order if the moment has no needless zeros.
        shortest = re.sub(r"( 00:00:00|:00)?\.0+$|0+$", "", moment)
        return f"REPLACE({cell}, 'T', ' ') < '{shortest}'"

    def part(self, cell: str, part: Part, zone: str | None) -> str:
        if zone not in (None, "UTC"):
            raise UnsupportedError("dates in a time zone")
        letter = {"hour": "H", "weekday": "w", "month": "m"}[part]
        field = f"CAST(STRFTIME('%{letter}', {cell}) AS INTEGER)"
        return {"hour": field, "weekday": f"({field} + 6) % 7", "month": f"{field} - 1"}[part]


class _Spark(_Tested):
    nan_equals_itself = True

    def identifier(self, name: object) -> str:
        if "${" in str(name):  # it would put a variable's value there, even between quotes
            raise ValueError(f"Spark cannot quote the name {quoted(name)}. Rename it.")
        return super().identifier(name)

    def literal(self, text: str) -> str:
        def escaped(letter: str) -> str:
            odd = letter in "\\'$" or (letter <= "\uffff" and not letter.isprintable())
            return f"\\u{ord(letter):04x}" if odd else letter

        return f"'{''.join(map(escaped, text))}'"

    def character(self, letter: str) -> str:
        return self.literal(letter)

    def trimmed(self, text: str, spaces: str) -> str:
        return f"BTRIM({text}, {self.literal(spaces)})"

    def read(self, text: str, kind: str, pattern: str) -> tuple[str, str]:
        return super().read(text, kind.replace("timestamp", "timestampntz"), pattern)

    def before(self, cell: str, moment: str, zoned: bool) -> str:
        if zoned:
            return f"{cell} < TIMESTAMP '{moment}+00:00'"
        return f"CAST({cell} AS TIMESTAMP_NTZ) < TIMESTAMP_NTZ '{moment}'"

    def shorter(self, cell: str, microseconds: int) -> str:
        return f"{cell} < MAKE_DT_INTERVAL(0, 0, 0, {Decimal(microseconds) / _MICROSECONDS:f})"

    def part(self, cell: str, part: Part, zone: str | None) -> str:
        if zone:
            utc = f"TIMESTAMP_NTZ '1970-01-01' + MAKE_DT_INTERVAL(0, 0, 0, UNIX_SECONDS({cell}))"
            cell = f"CONVERT_TIMEZONE('UTC', {self.literal(_place(zone))}, {utc})"
        return _named_part(cell, part)


class _MySQL(_Tested):
    def literal(self, text: str) -> str:
        if text.isascii() and text.isprintable() and "\\" not in text:
            return "'{}'".format(text.replace("'", "''"))
        # Neither the connection's character set nor the server's mode changes what this means.
        return f"_utf8mb4 X'{text.encode().hex()}'"

    def character(self, letter: str) -> str:
        return self.literal(letter)

    def text(self, cell: str) -> str:
        return f"CONVERT(CONCAT({cell}) USING utf8mb4)"  # without CONCAT a number stays one

    def trimmed(self, text: str, spaces: str) -> str:
        return f"REGEXP_REPLACE({text}, {self.literal(f'^[{spaces}]+|[{spaces}]+$')}, '')"

    def exact(self, text: str) -> str:
        return f"CAST({text} AS BINARY)"  # its collations ignore case, accents or trailing spaces

    def read(self, text: str, kind: str, pattern: str) -> tuple[str, str]:
        types = {"double": "DOUBLE", "bigint": "SIGNED", "timestamp": "DATETIME(6)"}
        value = f"CAST({text} AS {types[kind]})"
        return value, f"(NOT {self._matches(text, pattern)} OR {value} IS NULL)"

    def before(self, cell: str, moment: str, zoned: bool) -> str:
        if zoned:
            raise UnsupportedError("dates in a time zone")
        return f"{cell} < TIMESTAMP '{moment}'"

    def part(self, cell: str, part: Part, zone: str | None) -> str:
        if zone:
            raise UnsupportedError("dates in a time zone")
        return _named_part(cell, part)


def _named_part(cell: str, part: Part) -> str:
    return f"{part.upper()}({cell})" + (" - 1" if part == "month" else "")


def _place(zone: str) -> str:
    """A zone that engines agree on. They differ on the sign of a bare offset."""
    if zone != "UTC" and "/" not in zone:
        raise UnsupportedError("dates at a fixed offset from UTC")
    return zone.removeprefix("dateutil/")


DIALECTS: dict[str, Callable[[], Dialect]] = {
    "duckdb": partial(_DuckDB, "duckdb"),
    "sqlite": partial(_SQLite, "sqlite"),
    **dict.fromkeys(("postgres", "postgresql"), partial(_Postgres, "postgres")),
    **dict.fromkeys(("spark", "databricks"), partial(_Spark, "spark")),
    **dict.fromkeys(("mysql", "mariadb"), partial(_MySQL, "mysql")),
    **dict.fromkeys(("tsql", "mssql"), partial(Dialect, "tsql")),
    **{name: partial(Dialect, name) for name in ("bigquery", "trino", "presto", "athena")},
    **{name: partial(Dialect, name, nan_equals_itself=True) for name in ("snowflake", "redshift")},
}
