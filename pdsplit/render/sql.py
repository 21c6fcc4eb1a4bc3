"""`transform` as a SELECT. sqlglot does all the quoting, and most of the dialects."""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from sqlglot import Dialect, exp
from sqlglot.dialects import DIALECT_MODULE_NAMES

from pdsplit._utils.messages import quoted, unknown
from pdsplit.binning.bins import USUAL_SPACES, Levels, Ranges
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.scales import Scale
from pdsplit.reading.spelling import BLANKS, NUMBER_BLANKS
from pdsplit.reading.text import CASTABLE
from pdsplit.reading.time_scales import DateScale
from pdsplit.results.encoding import Encoding

Sql = Any  # a sqlglot expression

_LARGEST = sys.float_info.max
_ALIASES = {"postgresql": "postgres", "mssql": "tsql"}
_NAN_EQUALS_ITSELF = {"duckdb", "postgres", "redshift", "snowflake", "spark", "databricks"}
_FLAGS = {"True": ("true", "1", "1.0"), "False": ("false", "0", "0.0")}  # as engines cast to text


def select(table: str | tuple[str, ...], dialect: str, encodings: Sequence[Encoding]) -> str:
    """The query. A table's name is split at its dots; a tuple gives the parts as they are."""
    dialect = _ALIASES.get(str(dialect).lower(), str(dialect).lower())
    if dialect not in DIALECT_MODULE_NAMES:
        raise unknown("dialect", dialect, sorted(DIALECT_MODULE_NAMES))
    parts = table.split(".") if isinstance(table, str) else table
    if not (isinstance(parts, list | tuple) and 1 <= len(parts) <= 3 and all(parts)):
        raise ValueError(
            f'table must be a name such as "loans" or "risk.loans", not {quoted(table)}.'
        )
    if not encodings:
        raise ValueError("No feature is left to select: see the report's verdicts.")
    columns = [_Column(each, dialect).named() for each in encodings]
    source = exp.table_(*map(_name, reversed(parts)))
    query = exp.Select(expressions=columns).from_(source, copy=False)
    return query.sql(Dialect.get_or_raise(dialect), pretty=True, copy=False)


def _name(name: object) -> Sql:
    return exp.Identifier(this=str(name), quoted=True)


def _text(text: str) -> Sql:
    return exp.Literal.string(text)


def _number(value: float) -> Sql:
    """A literal that every engine reads as this very float. With no exponent it is a decimal."""
    digits = repr(value)
    exact = isinstance(value, int) or "e" in digits
    return exp.Literal(this=digits if exact else f"{digits}e0", is_string=False)


def _call(function: str, *arguments: Sql) -> Sql:
    return exp.Anonymous(this=function, expressions=list(arguments))


def _case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql, subject: Sql = None) -> Sql:
    ifs = [exp.If(this=test, true=result) for test, result in branches]
    return exp.Case(this=subject, ifs=ifs, default=otherwise) if ifs else otherwise


class _Column:
    """Builds one feature's CASE."""

    def __init__(self, encoding: Encoding, dialect: str) -> None:
        self.encoding, self.dialect = encoding, dialect
        self.missing = encoding.bins.missing

    def named(self) -> Sql:
        bins = self.encoding.bins
        case = self._ranges(bins) if isinstance(bins, Ranges) else self._levels(bins)
        if not self.encoding.labelled:
            case = exp.Cast(this=case, to=exp.DataType.build("double"))
        return case.as_(_name(self.encoding.name), copy=False)

    def _output(self, code: int) -> Sql:
        output = self.encoding.outputs[code]
        return _text(output) if self.encoding.labelled else _number(float(output))

    def _cell(self) -> Sql:
        return exp.Column(this=_name(self.encoding.name))

    def _trimmed(self) -> Sql:
        codes = map(ord, USUAL_SPACES[1:] + getattr(self.encoding.bins, "spaces", ""))
        spaces = [_text(" "), *(exp.Chr(expressions=[_number(code)]) for code in codes)]
        joined = reduce(lambda left, right: exp.DPipe(this=left, expression=right), spaces)
        return exp.Trim(this=exp.cast(self._cell(), "text"), expression=joined)

    def _no_number(self, cell: Sql) -> Sql:
        nan = cell.neq(cell)
        if self.dialect in _NAN_EQUALS_ITSELF:
            nan = cell.eq(exp.cast(_text("NaN"), "double"))
        return exp.or_(cell.is_(exp.null()), nan)

    def _blank(self, blanks: Iterable[str]) -> Sql:
        spelled = exp.Lower(this=self._trimmed()).isin(*map(_text, sorted(blanks)))
        return exp.or_(self._cell().is_(exp.null()), spelled)

    def _levels(self, bins: Levels) -> Sql:
        codes = {text: code for text, code in bins.codes.items() if code < bins.missing}
        unseen, absent = self._output(self.missing + 1), self._cell().is_(exp.null())
        if bins.numbers:
            absent, match = self._numbered_levels(codes, unseen)
        elif bins.spelling.rule == "exact" and not bins.flags:
            levels = ((_text(text), self._output(code)) for text, code in codes.items())
            match = _case(levels, unseen, exp.cast(self._cell(), "text"))
        else:
            if bins.flags:
                codes = {text: codes[flag] for flag in codes for text in _FLAGS[flag]}
            absent = self._blank(BLANKS.difference(bins.spelling.kept))
            match = self._spellings(codes, bins.spelling.rule != "codes", unseen)
        return _case([(absent, self._output(self.missing))], match)

    def _numbered_levels(self, codes: dict[str, int], otherwise: Sql) -> tuple[Sql, Sql]:
        """The test for a missing number, and the CASE for levels that are numbers."""
        cell, scale = self._cell(), NumberScale()
        if all(map(str.isdigit, codes)) and max(map(len, codes), default=0) > 15:
            tests = [cell.eq(_number(int(text))) for text in codes]  # a double would round these
        else:
            cell = exp.cast(cell, "double")  # categories are often stored as text, such as "1.0"
            tests = [_equals(cell, scale, scale.point(text), self.dialect) for text in codes]
        outputs = map(self._output, codes.values())
        return self._no_number(cell), _case(zip(tests, outputs, strict=True), otherwise)

    def _spellings(self, codes: dict[str, int], fold: bool, otherwise: Sql) -> Sql:
        if not fold:
            levels = ((_text(text), self._output(code)) for text, code in codes.items())
            return _case(levels, otherwise, self._trimmed())
        # Engines differ on the case of other alphabets, so there the engine folds both sides.
        codes = {text.lower() if text.isascii() else text: code for text, code in codes.items()}
        levels = (
            (_text(text) if text.isascii() else exp.Lower(this=_text(text)), self._output(code))
            for text, code in codes.items()
        )
        return _case(levels, otherwise, exp.Lower(this=self._trimmed()))

    def _ranges(self, bins: Ranges) -> Sql:
        scale, name = bins.scale, quoted(self.encoding.name)
        leave_out = "or leave it out with features="
        if bins.written == "styled":
            raise ValueError(
                f"{name} is text that a plain SQL cast would not read as pdsplit does. "
                f"Store it as {scale.form}s and fit on that, {leave_out}."
            )
        if scale.form == "duration" and self.dialect == "sqlite":
            raise ValueError(
                f"{name} holds durations, and SQLite has none. Store it as seconds, {leave_out}."
            )

        cell = self._cell()
        absent = self._no_number(cell) if scale.form == "number" else cell.is_(exp.null())
        words = []
        if bins.written:
            absent = self._blank(NUMBER_BLANKS.difference(bins.words.spelling.kept))
            cell, unreadable = self._cast(scale)
            codes = {text: code + bins.first_level for text, code in bins.words.codes.items()}
            codes = {text: code for text, code in codes.items() if code < bins.missing}
            # Such as 0000-00-00, which has the form of a date and would stop the cast.
            if odd := [_text(text) for text in codes if re.fullmatch(CASTABLE[scale.form], text)]:
                unreadable = exp.or_(unreadable, self._trimmed().isin(*odd))
            words = [(unreadable, self._spellings(codes, True, self._output(self.missing + 1)))]
        specials = [
            (_equals(cell, scale, point, self.dialect), self._output(code))
            for code, point in enumerate(bins.specials, bins.regular)
        ]
        ranges = [
            (_below(cell, scale, edge, self.dialect), self._output(code))
            for code, edge in enumerate(bins.edges)
        ]
        branches = [(absent, self._output(self.missing)), *words, *specials, *ranges]
        return _case(branches, self._output(len(bins.edges)))

    def _cast(self, scale: Scale) -> tuple[Sql, Sql]:
        """The text as a value, and the test for text that is none."""
        text, whole = self._trimmed(), isinstance(scale, NumberScale) and scale.origin
        number = "bigint" if whole else "double"
        value = exp.cast(text, "timestamp" if scale.form == "date" else number)
        if self.dialect != "sqlite":
            pattern = _text(f"^{CASTABLE[scale.form]}$")
            return value, exp.not_(exp.RegexpLike(this=text, expression=pattern))
        if scale.form == "date":
            return text, _call("JULIANDAY", text.copy()).is_(exp.null())
        # SQLite casts any text to a number, but only a well-formed one then equals it.
        return value, value.neq(text)


def _equals(cell: Sql, scale: Scale, point: float, dialect: str) -> Sql:
    if math.isinf(point):
        return cell < _number(-_LARGEST) if point < 0 else cell > _number(_LARGEST)
    if isinstance(scale, NumberScale) and not scale.float32:
        return cell.eq(_number(scale.value(point)))
    step = float(np.spacing(np.float32(abs(point)))) if isinstance(scale, NumberScale) else 1
    after = max(point + step, math.nextafter(point, math.inf))
    too_low, below_next = (_below(cell, scale, each, dialect) for each in (point, after))
    return exp.and_(exp.not_(too_low), below_next)


def _below(cell: Sql, scale: Scale, point: float, dialect: str) -> Sql:
    if math.isinf(point):
        return cell <= _number(_LARGEST)
    if isinstance(scale, NumberScale) and scale.float32:
        # Engines compare in double precision, so the edge is where rounding to single turns.
        edge = np.float32(point)
        before = np.nextafter(edge, np.float32(-np.inf))
        return cell < _number((float(edge) + float(before)) / 2)
    if isinstance(scale, NumberScale):
        return cell < _number(scale.value(point))
    if not isinstance(scale, DateScale):
        return cell < exp.cast(_text(f"{math.ceil(point)} microseconds"), "interval")
    moment = _text(str(scale.value(point)))
    if dialect != "sqlite":
        return cell < exp.cast(moment, "timestamptz" if scale.zone else "timestamp")
    if scale.zone:
        return _call("JULIANDAY", cell.copy()) < _call("JULIANDAY", moment)
    # SQLite keeps dates as ISO text, which sorts in time order.
    return _call("REPLACE", cell.copy(), _text("T"), _text(" ")) < _text(scale.label(point))
