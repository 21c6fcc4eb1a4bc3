"""The whole query."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

from pdsplit._utils.messages import listing, quoted, unknown
from pdsplit._utils.names import as_names
from pdsplit.render.sql.cases import Case
from pdsplit.render.sql.dialects import DIALECTS, Dialect, UnsupportedError
from pdsplit.results.encoding import Encoding

Table: TypeAlias = str | tuple[str, ...]


def select(table: Table, dialect: str, encodings: Sequence[Encoding], keep: Any = None) -> str:
    """A column for each encoding, after those of the table that are to be kept."""
    engine = _dialect(dialect)
    columns = [f"{_case(each, engine)} AS {engine.identifier(each.name)}" for each in encodings]
    return _query(table, engine, columns, keep, [each.name for each in encodings])


def select_sum(
    table: Table, dialect: str, encodings: Sequence[Encoding], name: str, keep: Any
) -> str:
    """One column that adds up the encodings."""
    engine = _dialect(dialect)
    total = "\n  + ".join(_case(each, engine) for each in encodings)
    return _query(table, engine, [f"{total} AS {engine.identifier(name)}"], keep, [name])


def _dialect(name: str) -> Dialect:
    if (key := str(name).lower()) not in DIALECTS:
        raise unknown("dialect", key, sorted(DIALECTS))
    return DIALECTS[key]()


def _case(encoding: Encoding, dialect: Dialect) -> str:
    try:
        case = "\n    ".join(["CASE", *Case(encoding, dialect).lines()]) + "\n  END"
    except UnsupportedError as held:
        raise ValueError(
            f"{quoted(encoding.name)} holds {held}, which to_sql cannot match exactly in "
            f"{dialect.name}. Store it as numbers and fit on that, or leave it out with features=."
        ) from None
    return case if encoding.labelled else f"CAST({case} AS {dialect.double})"


def _query(
    table: Table, dialect: Dialect, columns: list[str], keep: Any, names: list[Hashable]
) -> str:
    """A table's name is split at its dots; a tuple gives the parts as they are."""
    parts = table.split(".") if isinstance(table, str) else table
    if not (isinstance(parts, list | tuple) and 1 <= len(parts) <= 3 and all(parts)):
        raise ValueError(
            f'table must be a name such as "loans" or "risk.loans", not {quoted(table)}.'
        )
    if not columns:
        raise ValueError("No feature is left to select: see the report's verdicts.")
    kept = [] if keep is None else as_names(keep, ())
    if twice := [name for name in kept if name in names]:
        raise ValueError(f"keep= names {listing(twice)}, which the query already gives.")
    selected = ",\n  ".join([*map(dialect.identifier, kept), *columns])
    return f"SELECT\n  {selected}\nFROM {'.'.join(map(dialect.identifier, parts))}"
