"""Evaluate the ordinary part of Spark SQL on Arrow batches, exactly as Spark would.

That part is comparisons, IN, BETWEEN, LIKE and IS NULL, of columns, a few functions of them and
plain literals of one kind, joined by AND, OR and NOT. Anything else raises NeedsSparkError.
"""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import sqlglot
from sqlglot import exp

from scglib.parallel.corpus.column_types import TYPES

Read = Callable[[pa.RecordBatch], Any]  # gives an array, or one scalar for all of the rows

COMPARISONS = {
    exp.EQ: "equal",
    exp.NEQ: "not_equal",
    exp.LT: "less",
    exp.LTE: "less_equal",
    exp.GT: "greater",
    exp.GTE: "greater_equal",
}

_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ].*)?)?)?", re.ASCII)
_WHOLE = re.compile(r"-?[0-9]{1,18}")
_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,15})?")
_EXACT = pa.decimal128(34, 15)


class NeedsSparkError(Exception):
    """The condition is outside the ordinary part."""


class UnknownColumnError(Exception):
    pass


class Column(NamedTuple):
    kind: str  # one of `TYPES`, or any other word if only Spark can read the column
    read: Read


def _date_in(text: str) -> str | None:
    """A column that is used as dates has been put in ISO's form by now."""
    found = _DATE.fullmatch(text)
    return "-".join(found.groups("01")) if found else None


def _part_of_date(place: int) -> Callable[[str], int | None]:
    return lambda text: int(date.split("-")[place]) if (date := _date_in(text)) else None


# Functions of a string: the kind that each gives, and how. Arrow's lower and upper are not Java's.
FUNCTIONS: dict[type, tuple[str, Callable[[str], Any]]] = {
    exp.Lower: ("string", str.lower),
    exp.Upper: ("string", str.upper),
    exp.Length: ("bigint", len),
    exp.Year: ("bigint", _part_of_date(0)),
    exp.Month: ("bigint", _part_of_date(1)),
    exp.Day: ("bigint", _part_of_date(2)),
}


def parse(where: str) -> exp.Expression | None:
    """Return a condition's tree, or None if only Spark can say what it means."""
    try:
        (tree,) = sqlglot.parse(where, dialect="spark")
    except (sqlglot.errors.SqlglotError, ValueError, RecursionError):
        return None
    return tree  # type: ignore[return-value]


def compiled(where: str, columns: Mapping[str, Column]) -> Read:
    """Return the test of a batch, which gives null where SQL does. `columns` are in lower case."""
    # Spark's versions and settings differ in what an escape, or a doubled quote, stands for.
    has_escapes = "\\" in where or re.search(r"""[^\s(,=<>](''|"")|(''|"")[^\s),]""", where)
    if has_escapes or (tree := parse(where)) is None:
        raise NeedsSparkError
    return _Compiler(columns).test(tree)


class _Compiler:
    def __init__(self, columns: Mapping[str, Column]) -> None:
        self.columns = columns

    def test(self, node: Any) -> Read:
        given = {name for name, value in node.args.items() if value not in (None, False, [])}
        if "negate" in given:
            return _call("invert", self._test(node, given - {"negate"}))
        return self._test(node, given)

    def _test(self, node: Any, given: set[str]) -> Read:
        kind, this, other = type(node), node.args.get("this"), node.args.get("expression")
        if kind is exp.Paren:
            return self.test(this)
        if kind is exp.Not:
            return _call("invert", self.test(this))
        if kind in (exp.And, exp.Or):
            name = "and_kleene" if kind is exp.And else "or_kleene"
            return _call(name, self.test(this), self.test(other))
        if kind in COMPARISONS:
            return self._compared(COMPARISONS[kind], this, other)
        if kind is exp.Between and given == {"this", "low", "high"}:
            low = self._compared("greater_equal", this, node.args["low"])
            return _call("and_kleene", low, self._compared("less_equal", this, node.args["high"]))
        if kind is exp.In and given == {"this", "expressions"}:
            return self._among(this, node.expressions)
        if kind is exp.Is and type(other) is exp.Null:
            return _call("is_null", self._column(this).read)
        if kind is exp.Like and given == {"this", "expression"} and other.is_string:
            pattern, read = other.this, self._column(this, "string").read
            return lambda batch: pc.match_like(read(batch), pattern)
        if kind is exp.ILike and given == {"this", "expression"} and other.is_string:
            pattern = exp.Literal.string(other.this.lower())
            return self.test(exp.Like(this=exp.Lower(this=this), expression=pattern))
        return self._column(node, "boolean").read

    def _column(self, node: Any, kind: str | None = None) -> Column:
        if type(node) in FUNCTIONS and kind in (None, FUNCTIONS[type(node)][0]):
            inner = node.this
            is_implied = type(inner) is exp.TsOrDsToDate and not inner.args.get("format")
            argument = self._column(inner.this if is_implied else inner, "string")
            return _mapped(argument, *FUNCTIONS[type(node)])
        if type(node) is not exp.Column or node.table:
            raise NeedsSparkError
        if (column := self.columns.get(node.name.lower())) is None:
            raise UnknownColumnError(node.name)
        if column.kind not in TYPES or kind not in (None, column.kind):
            raise NeedsSparkError
        return column

    def _compared(self, function: str, left: Any, right: Any) -> Read:
        is_left, is_right = (type(side) in (exp.Column, *FUNCTIONS) for side in (left, right))
        if is_left and is_right:
            column = self._column(left)
            return _call(function, column.read, self._column(right, column.kind).read)
        column, literal = self._column(left if is_left else right), right if is_left else left
        if column.kind == "string" and _is_date(literal):
            column, literal = _mapped(column, "string", _date_in), literal.this
        value = _value(literal, column.kind)
        read = _cast(column.read, value.type)
        sides = (read, _fixed(value)) if is_left else (_fixed(value), read)
        return _call(function, *sides)

    def _among(self, node: Any, choices: list[Any]) -> Read:
        column = self._column(node)
        if len({choice.is_string for choice in choices}) > 1:
            raise NeedsSparkError
        values = [_value(choice, column.kind) for choice in choices]
        if column.kind != "string":
            tests = (_call("equal", _cast(column.read, own.type), _fixed(own)) for own in values)
            return _any_of(list(tests))
        wanted = pa.array([value.as_py() for value in values])

        def test(batch: pa.RecordBatch) -> pa.Array:
            cells = column.read(batch)
            return pc.if_else(cells.is_valid(), pc.is_in(cells, wanted), None)

        return test


def _value(node: Any, kind: str) -> pa.Scalar:
    """Return a literal as the type in which Spark compares it with a column of this kind."""
    if type(node) is exp.Boolean and kind == "boolean":
        return pa.scalar(node.this)
    is_negative = type(node) is exp.Neg
    literal = node.this if is_negative else node
    if type(literal) is not exp.Literal or (is_negative and literal.is_string):
        raise NeedsSparkError
    written = "-" * is_negative + literal.this
    if kind == "string" and literal.is_string:
        return pa.scalar(written)
    if kind == "boolean" and literal.is_string and written.lower() in ("true", "false"):
        return pa.scalar(written.lower() == "true")
    if kind == "bigint" and _WHOLE.fullmatch(written):
        return pa.scalar(int(written))
    if kind == "bigint" and _DECIMAL.fullmatch(written) and not literal.is_string:
        return pa.scalar(Decimal(written), _EXACT)
    if kind == "double" and _DECIMAL.fullmatch(written):
        return pa.scalar(float(written))
    raise NeedsSparkError


def _is_date(node: Any) -> bool:
    """Tell DATE '2024-01-31'."""
    is_cast = isinstance(node, exp.Cast) and node.to.is_type("date") and node.this.is_string
    return is_cast and _date_in(node.this.this) == node.this.this


def _mapped(column: Column, kind: str, function: Callable[[str], Any]) -> Column:
    def read(batch: pa.RecordBatch) -> pa.Array:
        values = (
            cell if cell is None else function(cell) for cell in column.read(batch).to_pylist()
        )
        return pa.array(values, pa.string() if kind == "string" else pa.int64())

    return Column(kind, read)


def _call(function: str, *reads: Read) -> Read:
    return lambda batch: pc.call_function(function, [read(batch) for read in reads])


def _cast(read: Read, kind: pa.DataType) -> Read:
    return lambda batch: read(batch).cast(kind)


def _fixed(value: pa.Scalar) -> Read:
    return lambda _: value


def _any_of(tests: list[Read]) -> Read:
    return lambda batch: reduce(pc.or_kleene, (test(batch) for test in tests))
