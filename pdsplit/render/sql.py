"""`transform` as a SELECT. sqlglot does all the quoting, and most of the dialects."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlglot import Dialect, exp
from sqlglot.dialects import DIALECT_MODULE_NAMES

from pdsplit.messages import quoted, unknown
from pdsplit.reading.scales import DateScale, NumberScale, Scale
from pdsplit.reading.spelling import BLANKS, NUMBER_BLANKS
from pdsplit.reading.text import CASTABLE
from pdsplit.tally.bins import USUAL_SPACES, Groups, Intervals

if TYPE_CHECKING:
    from pdsplit.encoding import Encoding

Sql = Any  # a sqlglot expression

_ALIASES = {"postgresql": "postgres", "mssql": "tsql"}
_NAN_EQUALS_ITSELF = {"duckdb", "postgres", "redshift", "snowflake", "spark", "databricks"}
_FLAGS = {"True": ("true", "1"), "False": ("false", "0")}  # as engines cast a boolean to text


def select(table: str | tuple[str, ...], dialect: str, encodings: Sequence["Encoding"]) -> str:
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
    columns = [
        _Column(each, dialect).case().as_(_name(each.name), copy=False) for each in encodings
    ]
    query = exp.Select(expressions=columns).from_(
        exp.table_(*map(_name, reversed(parts))), copy=False
    )
    return query.sql(Dialect.get_or_raise(dialect), pretty=True, copy=False)


def _name(name: object) -> Sql:
    return exp.Identifier(this=str(name), quoted=True)


def _text(text: str) -> Sql:
    return exp.Literal.string(text)


def _number(value: float) -> Sql:
    """A literal that every engine reads as this very float. With no exponent it is a decimal."""
    digits = repr(value)
    return exp.Literal(
        this=digits if isinstance(value, int) or "e" in digits else f"{digits}e0", is_string=False
    )


def _case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql, subject: Sql = None) -> Sql:
    ifs = [exp.If(this=test, true=result) for test, result in branches]
    return exp.Case(this=subject, ifs=ifs, default=otherwise) if ifs else otherwise


class _Column:
    """Builds one feature's CASE."""

    def __init__(self, encoding: "Encoding", dialect: str) -> None:
        self.encoding, self.dialect = encoding, dialect
        self.missing = encoding.bins.missing

    def case(self) -> Sql:
        bins = self.encoding.bins
        case = self._intervals(bins) if isinstance(bins, Intervals) else self._groups(bins)
        return (
            case if self.encoding.labelled else exp.Cast(this=case, to=exp.DataType.build("double"))
        )

    def _output(self, slot: int) -> Sql:
        output = self.encoding.outputs[slot]
        return _text(output) if self.encoding.labelled else _number(float(output))

    def _cell(self) -> Sql:
        return exp.Column(this=_name(self.encoding.name))

    def _trimmed(self) -> Sql:
        codes = map(ord, USUAL_SPACES[1:] + getattr(self.encoding.bins, "spaces", ""))
        spaces = [_text(" "), *(exp.Chr(expressions=[_number(code)]) for code in codes)]
        joined = reduce(lambda left, right: exp.DPipe(this=left, expression=right), spaces)
        return exp.Trim(this=exp.cast(self._cell(), "text"), expression=joined)

    def _no_number(self, value: Callable[[], Sql]) -> Sql:
        cell = value()
        nan = cell.neq(cell)
        if self.dialect in _NAN_EQUALS_ITSELF:
            nan = cell.eq(exp.cast(_text("NaN"), "double"))
        return exp.or_(cell.is_(exp.null()), nan)

    def _blank(self, blanks: Iterable[str]) -> Sql:
        spelled = exp.Lower(this=self._trimmed()).isin(*map(_text, sorted(blanks)))
        return exp.or_(self._cell().is_(exp.null()), spelled)

    def _groups(self, bins: Groups) -> Sql:
        slots = {text: slot for text, slot in bins.slots.items() if slot < bins.missing}
        unseen, absent = self._output(self.missing + 1), self._cell().is_(exp.null())
        if bins.numbers:
            scale, exact = (
                NumberScale(),
                all(map(str.isdigit, slots)) and max(map(len, slots), default=0) > 15,
            )

            def cell() -> Sql:  # categories are often stored as text, such as "1.0"
                return self._cell() if exact else exp.cast(self._cell(), "double")

            absent = self._no_number(cell)
            tests = (
                (
                    cell().eq(_number(int(text)))
                    if exact
                    else self._equals(cell, scale, scale.point(text)),
                    slots[text],
                )
                for text in slots
            )
            match = _case(((test, self._output(slot)) for test, slot in tests), unseen)
        elif bins.spelling.rule == "exact" and not slots.keys() <= _FLAGS.keys():
            levels = ((_text(text), self._output(slot)) for text, slot in slots.items())
            match = _case(levels, unseen, exp.cast(self._cell(), "text"))
        else:
            if slots.keys() <= _FLAGS.keys():
                slots = {text: slots[flag] for flag in slots for text in _FLAGS[flag]}
            absent = self._blank(BLANKS.difference(bins.spelling.kept))
            match = self._spellings(slots, bins.spelling.rule != "codes", unseen)
        return _case([(absent, self._output(self.missing))], match)

    def _spellings(self, slots: dict[str, int], fold: bool, otherwise: Sql) -> Sql:
        if not fold:
            levels = ((_text(text), self._output(slot)) for text, slot in slots.items())
            return _case(levels, otherwise, self._trimmed())
        # Engines differ on the case of other alphabets, so there the engine folds both sides.
        slots = {text.lower() if text.isascii() else text: slot for text, slot in slots.items()}
        levels = (
            (_text(text) if text.isascii() else exp.Lower(this=_text(text)), self._output(slot))
            for text, slot in slots.items()
        )
        return _case(levels, otherwise, exp.Lower(this=self._trimmed()))

    def _intervals(self, bins: Intervals) -> Sql:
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

        cell: Callable[[], Sql] = self._cell
        absent = self._no_number(cell) if scale.form == "number" else self._cell().is_(exp.null())
        words = []
        if bins.written:
            absent = self._blank(NUMBER_BLANKS.difference(bins.words.spelling.kept))
            cell, unreadable = self._cast(scale)
            slots = {text: slot + bins.first_word for text, slot in bins.words.slots.items()}
            slots = {text: slot for text, slot in slots.items() if slot < bins.missing}
            words = [(unreadable, self._spellings(slots, True, self._output(self.missing + 1)))]
        specials = [
            (self._equals(cell, scale, point), self._output(slot))
            for slot, point in enumerate(bins.specials, bins.regular)
        ]
        ranges = [
            (self._below(cell(), scale, edge), self._output(slot))
            for slot, edge in enumerate(bins.edges)
        ]
        branches = [(absent, self._output(self.missing)), *words, *specials, *ranges]
        return _case(branches, self._output(len(bins.edges)))

    def _cast(self, scale: Scale) -> tuple[Callable[[], Sql], Sql]:
        """The text as a value, and the test for text that is none."""
        kind = (
            "timestamp"
            if scale.form == "date"
            else "bigint"
            if getattr(scale, "origin", 0)
            else "double"
        )

        def value() -> Sql:
            keeps_text = self.dialect == "sqlite" and scale.form == "date"
            return self._trimmed() if keeps_text else exp.cast(self._trimmed(), kind)

        if self.dialect == "sqlite":
            # SQLite casts any text to a number, but only a well-formed one then equals it.
            no_date = exp.Anonymous(this="JULIANDAY", expressions=[value()]).is_(exp.null())
            return value, no_date if scale.form == "date" else value().neq(self._trimmed())
        pattern = _text(f"^{CASTABLE[scale.form]}$")
        return value, exp.not_(exp.RegexpLike(this=self._trimmed(), expression=pattern))

    def _equals(self, cell: Callable[[], Sql], scale: Scale, point: float) -> Sql:
        if isinstance(scale, NumberScale) and not scale.float32 and math.isfinite(point):
            return cell().eq(_number(scale.value(point)))
        if math.isinf(point):
            return (
                cell() < _number(-sys.float_info.max)
                if point < 0
                else cell() > _number(sys.float_info.max)
            )
        step = float(np.spacing(np.float32(abs(point)))) if isinstance(scale, NumberScale) else 1
        after = max(point + step, math.nextafter(point, math.inf))
        return exp.and_(
            exp.not_(self._below(cell(), scale, point)), self._below(cell(), scale, after)
        )

    def _below(self, cell: Sql, scale: Scale, point: float) -> Sql:
        if math.isinf(point):
            return cell <= _number(sys.float_info.max)
        if isinstance(scale, NumberScale):
            if not scale.float32:
                return cell < _number(scale.value(point))
            # Engines compare in double precision, so the edge is where rounding to single turns.
            edge = np.float32(point)
            return cell < _number(
                (float(edge) + float(np.nextafter(edge, np.float32(-np.inf)))) / 2
            )
        if not isinstance(scale, DateScale):
            return cell < exp.cast(_text(f"{math.ceil(point)} microseconds"), "interval")
        if self.dialect != "sqlite":
            moment = _text(str(scale.value(point)))
            return cell < exp.cast(moment, "timestamptz" if scale.zone else "timestamp")
        if scale.zone:
            moments = (cell, _text(str(scale.value(point))))
            left, right = (exp.Anonymous(this="JULIANDAY", expressions=[each]) for each in moments)
            return left < right
        # SQLite keeps dates as ISO text, which sorts in time order.
        return exp.Anonymous(this="REPLACE", expressions=[cell, _text("T"), _text(" ")]) < _text(
            scale.label(point)
        )
