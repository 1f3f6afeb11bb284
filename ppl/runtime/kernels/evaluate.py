"""Evaluating a formula over a batch.

Rows come in nested scopes: one row for the inputs that are scalars, then the rows of the batch,
then the items of each loop. An expression is evaluated once, in the outermost scope that has all
its variables, and its values are then spread over the rows of the scopes within.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.activities.base import Kernel, Port
from ppl.runtime.kernels import lists, numbers, patterns, replacing, splitting, text  # noqa: F401
from ppl.runtime.kernels.arrays import (
    TEXT,
    Array,
    Column,
    Ints,
    Unsupported,
    as_array,
    as_ints,
    as_numpy,
    from_numpy,
    known,
    make_lists,
    only,
    open_lists,
    owners,
)
from ppl.runtime.kernels.registry import FUNCTIONS, Function
from ppl.runtime.kernels.tree import (
    Bool,
    Call,
    Double,
    Each,
    Expr,
    Formula,
    Int,
    Literal,
    Long,
    Name,
    Position,
    Text,
    substitution,
)

_TYPES = {Text: TEXT, Bool: pa.bool_(), Int: pa.int32(), Long: pa.int64(), Double: pa.float64()}
_LOOKUPS = {"get": lists.get, "has": lists.has}
# Each distinct pattern costs a kernel call, which pays only if it serves this many rows.
_ROWS_A_PATTERN = 200
_FEW_PATTERNS = 8
# Spreading a long text over the items of a loop multiplies its size.
_MOST_SPREAD_BYTES = 1 << 28


def kernel_of(formula: Formula, inputs: Sequence[Port], outputs: Sequence[Port]) -> Kernel:
    steps: dict[Expr, Expr] = {}
    inline = substitution(steps)
    for name, step in formula.steps:
        steps[Name(name)] = inline(step)
    guard = inline(formula.guard)
    results = [inline(formula.outputs[port.name]) for port in outputs]

    def kernel(columns: Sequence[Column], rows: int) -> Sequence[Array] | None:
        scalars, arrays = {}, {}
        for port, column in zip(inputs, columns, strict=True):
            if isinstance(column, pa.Scalar):
                scalars[port.name] = lists.without_holes(as_array(column, 1))
            else:
                arrays[port.name] = lists.without_holes(column)
        batch = Scope(np.array([0, rows]), arrays, Scope(np.array([0, 1]), scalars))
        try:
            allowed = as_numpy(batch.column(guard), rows)
            return [only(allowed, batch.array(result)) for result in results]
        except Unsupported:
            return None

    return kernel


@dataclass
class Scope:
    # Which rows belong to each row of the outer scope.
    offsets: Ints
    variables: Mapping[str, Array]
    outer: Scope | None = None
    _values: dict[Expr, Column] = field(default_factory=dict)
    _loops: dict[tuple[str, Expr], tuple[Ints, Array, dict[Expr, Column]]] = field(
        default_factory=dict
    )

    @property
    def rows(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def _owners(self) -> Ints:
        return owners(self.offsets)

    def array(self, expr: Expr) -> Array:
        column = self.column(expr)
        if isinstance(column, pa.Scalar):
            _check_spread(as_array(column, 1), self.rows)
        return as_array(column, self.rows)

    def column(self, expr: Expr) -> Column:
        if expr not in self._values:
            self._values[expr] = self._compute(expr)
        return self._values[expr]

    def _compute(self, expr: Expr) -> Column:
        if self.outer and expr.names.isdisjoint(self.variables):
            return self._spread(self.outer.column(expr))
        match expr:
            case Literal(value=value):
                return pa.scalar(value, _TYPES[type(expr)])
            case Name(name):
                return self.variables[name]
            case Position():
                return lists.positions(self.offsets)
            case Each():
                return self._each(expr)
            case Call("list", ()):
                return pa.scalar([], pa.large_list(TEXT))
            case Call("if", (test, then, otherwise)):
                return self._choose(self.array(test), then, otherwise)
            case Call("and" | "or" as connective, tests):
                return self._connect(connective == "and", tests)
            case Call(name, (items, argument)) if name in _LOOKUPS:
                return _LOOKUPS[name](*self._locate(items), self.column(argument))
            case Call(name, arguments):
                return self._call(FUNCTIONS[name], arguments)
        raise TypeError(expr)

    def _spread(self, column: Column) -> Column:
        if isinstance(column, pa.Scalar):
            return column
        if len(column) == 1:
            return column if self.rows == 1 else column[0]
        _check_spread(column, self.rows)
        return column.take(from_numpy(self._owners))

    def _locate(self, expr: Expr) -> tuple[Array, Ints]:
        """The values in their own scope, and which of them each row here sees."""
        if self.outer and expr.names.isdisjoint(self.variables):
            values, which = self.outer._locate(expr)
            return values, which[self._owners]
        return self.array(expr), np.arange(self.rows)

    def _each(self, loop: Each) -> Array:
        over = self.array(loop.over)
        # One loop of the script makes an `Each` for every list that it fills. They share values,
        # but no scope is kept: the cycle would hold on to the batch until a garbage collection.
        offsets, items, values = self._loops.setdefault(
            (loop.item, loop.over), (*open_lists(over), {})
        )
        given = Scope(offsets, {loop.item: items}, self, values).array(loop.gives)
        return lists.flatten(make_lists(offsets, given, known(self.rows, over)))

    def _choose(self, test: Array, then: Expr, otherwise: Expr) -> Column:
        if test.true_count == self.rows:
            return self.column(then)
        if test.false_count == self.rows:
            return self.column(otherwise)
        return pc.if_else(test, self.column(then), self.column(otherwise))

    def _connect(self, conjunction: bool, tests: Sequence[Expr]) -> Array:
        """As in Java, a test matters only in the rows that the earlier ones leave open."""
        result = self.array(tests[0])
        for test in tests[1:]:
            if (result.false_count if conjunction else result.true_count) == self.rows:
                break
            ways = (self.column(test), result) if conjunction else (result, self.column(test))
            result = pc.if_else(result, *ways)
        return result

    def _call(self, function: Function, arguments: Sequence[Expr]) -> Array:
        columns = [self.column(argument) for argument in arguments]
        if not function.symmetric or all(isinstance(column, pa.Scalar) for column in columns):
            columns[0] = self.array(arguments[0])
        return _with_fixed(function, columns, len(columns) - function.fixed)


def _with_fixed(function: Function, columns: list[Column], place: int) -> Array:
    """Calls a function once for each value of the fixed arguments, those from `place` on."""
    if place == len(columns):
        return function.body(*columns)

    def call(value: Column, rows: Array = None) -> Array:
        if not value.is_valid:
            raise Unsupported
        some = [c.take(rows) if rows and isinstance(c, pa.Array) else c for c in columns]
        some[place] = value.as_py()
        return _with_fixed(function, some, place + 1)

    if isinstance(columns[place], pa.Scalar):
        return call(columns[place])
    count = len(columns[place])
    encoded = pc.dictionary_encode(columns[place])
    values = encoded.dictionary
    if not 0 < len(values) <= _FEW_PATTERNS + count // _ROWS_A_PATTERN:
        raise Unsupported
    valid = known(count, encoded)
    if len(values) == 1:
        return only(valid, call(values[0]))
    codes = as_ints(encoded.indices, count)
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(codes))[:-1])
    results = [call(value, from_numpy(rows)) for value, rows in zip(values, groups, strict=True)]
    back = np.empty(count, np.int64)
    back[order] = np.arange(count)
    return pa.concat_arrays(results).take(from_numpy(back, valid))


def _check_spread(values: Array, rows: int) -> None:
    if values.nbytes * (rows - len(values)) > _MOST_SPREAD_BYTES * len(values):
        raise Unsupported
