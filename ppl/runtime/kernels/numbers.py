"""Java's arithmetic, comparisons and conversions. An int is int32, a long int64."""

from collections.abc import Callable
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppl.runtime.kernels.arrays import (
    TEXT,
    Array,
    Column,
    as_numpy,
    from_numpy,
    known,
    only,
    text_scalar,
)
from ppl.runtime.kernels.registry import function
from ppl.runtime.kernels.text import concat

# Arrow's unchecked arithmetic wraps round, as Java's does.
function("add", symmetric=True)(lambda *numbers: reduce(pc.add, numbers))
for _name in ("subtract", "multiply", "negate", "abs", "equal", "less", "less_equal"):
    function(_name, symmetric=True)(getattr(pc, _name))
function("not")(pc.invert)
function("known")(pc.is_valid)
function("min", symmetric=True)(lambda *both: pc.min_element_wise(*both, skip_nulls=False))
function("max", symmetric=True)(lambda *both: pc.max_element_wise(*both, skip_nulls=False))
for _name in ("floor", "ceil", "sqrt"):
    function(_name)(getattr(pc, _name))


@function()
def divide(dividend: Array, divisor: Column) -> Array:
    if pa.types.is_floating(dividend.type):
        return _ignoring_faults(np.divide, dividend, divisor)
    # What is left is a multiple of the divisor, so it does not matter how NumPy rounds.
    whole = pc.subtract(dividend, remainder(dividend, divisor))
    return _ignoring_faults(np.floor_divide, whole, divisor)


@function()
def remainder(dividend: Array, divisor: Column) -> Array:
    result = _ignoring_faults(np.fmod, dividend, divisor)
    if pa.types.is_floating(dividend.type):
        return result
    return only(as_numpy(divisor, len(dividend)) != 0, result)


def _ignoring_faults(operation: Callable[..., Array], left: Array, right: Column) -> Array:
    rows = len(left)
    with np.errstate(all="ignore"):
        result = operation(as_numpy(left, rows), as_numpy(right, rows))
    return from_numpy(result, known(rows, left, right))


@function("int")
def to_int(number: Array) -> Array:
    return _to_whole(number, np.int32)


@function("long")
def to_long(number: Array) -> Array:
    return _to_whole(number, np.int64)


def _to_whole(number: Array, kind: type[np.int32 | np.int64]) -> Array:
    values, valid = as_numpy(number, len(number)), known(len(number), number)
    if values.dtype == np.float64:
        valid &= np.abs(values) < np.iinfo(kind).max
        values = np.where(valid, values, 0)
    return from_numpy(values.astype(kind), valid)


@function("double")
def to_double(number: Array) -> Array:
    return number.cast(pa.float64(), safe=False)


@function("round")
def round_half_up(number: Array) -> Array:
    below = pc.floor(number)
    return to_long(pc.add(below, pc.greater_equal(pc.subtract(number, below), 0.5).cast("double")))


@function()
def parse_int(text: Array) -> Array:
    number = parse_long(text)
    values = as_numpy(number, len(text))
    narrow = values.astype(np.int32)
    return from_numpy(narrow, known(len(text), number) & (narrow == values))


@function()
def parse_long(text: Array) -> Array:
    plain = pc.and_(pc.ascii_is_decimal(text), pc.less_equal(pc.binary_length(text), 18))
    if plain.false_count:
        plain = pc.match_substring_regex(text, "^-?[0-9]{1,18}$")
    return only(as_numpy(plain, len(text)), text).cast(pa.int64())


@function()
def parse_double(text: Array) -> Array:
    plain = pc.match_substring_regex(text, r"^-?[0-9]{1,30}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?$")
    return only(as_numpy(plain, len(text)), text).cast(pa.float64())


@function("text")
def to_text(value: Array) -> Array:
    """Java's `toString` of a number or a truth."""
    text = value.cast(TEXT)
    if not pa.types.is_floating(value.type):
        return text
    # Between these bounds Java prints the shortest digits, with no exponent, as Arrow does.
    numbers = np.abs(as_numpy(value, len(value)))
    plain = (numbers == 0) | ((numbers >= 1e-3) & (numbers < 1e7))
    whole = from_numpy(np.floor(numbers) == numbers)
    return only(plain, pc.if_else(whole, concat(text, text_scalar(".0")), text))
