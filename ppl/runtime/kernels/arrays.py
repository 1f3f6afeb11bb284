"""Moving between Arrow arrays and the NumPy views of their buffers."""

from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

type Array = Any
# An array, or a scalar that stands for the same value in every row.
type Column = Any
type Ints = npt.NDArray[np.int64]
type Bytes = npt.NDArray[np.uint8]
type Mask = npt.NDArray[np.bool_]

TEXT = pa.large_string()


class Unsupported(Exception):
    """The batch as a whole is outside a kernel's guards."""


def text_scalar(text: str) -> Column:
    return pa.scalar(text, TEXT)


def as_array(column: Column, rows: int) -> Array:
    if not isinstance(column, pa.Scalar):
        return column
    if rows == 1 and isinstance(column, pa.ListScalar) and column.is_valid:
        return make_lists(np.array([0, len(column)]), column.values, known(1))  # with no copy
    return pa.repeat(column, rows) if rows else pa.nulls(0, column.type)


def as_numpy(column: Column, rows: int) -> npt.NDArray[Any]:
    """Numbers or truths, with zero where they are unknown."""
    if isinstance(column, pa.Scalar):
        return np.full(rows, column.as_py() or 0, column.type.to_pandas_dtype())
    if column.null_count:
        column = column.fill_null(pa.scalar(0).cast(column.type))
    return np.asarray(column.to_numpy(zero_copy_only=False))


def as_ints(column: Column, rows: int) -> Ints:
    return as_numpy(column, rows).astype(np.int64, copy=False)


def known(rows: int, *columns: Column) -> Mask:
    """The rows in which none of the columns is null."""
    valid = np.ones(rows, bool)
    for column in columns:
        if isinstance(column, pa.Scalar):
            valid &= column.is_valid
        elif column.null_count:
            valid &= column.is_valid().to_numpy(zero_copy_only=False)
    return valid


def _bitmap(valid: Mask) -> Any:
    return None if valid.all() else pa.py_buffer(np.packbits(valid, bitorder="little"))


def from_numpy(values: npt.NDArray[Any], valid: Mask | None = None) -> Array:
    # pa.array would do, but it imports pandas, where that is installed, to look at its argument.
    kind = pa.from_numpy_dtype(values.dtype)
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None if valid is None else _bitmap(valid), pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(kind, len(values), buffers)


def only(valid: Mask, array: Array) -> Array:
    """`array`, unknown in the other rows."""
    return array if valid.all() else array.take(from_numpy(np.arange(len(array)), valid))


def patch(array: Array, rows: Ints, values: Array) -> Array:
    """`array`, with `values` in the given rows."""
    order = np.arange(len(array))
    order[rows] = len(array) + np.arange(len(rows))
    return pa.concat_arrays([array, values]).take(from_numpy(order))


def running_total(counts: npt.NDArray[Any]) -> Ints:
    """The offsets of runs with these lengths."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def owners(offsets: Ints) -> Ints:
    """For each element, the run that it is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def _offsets(array: Array) -> Ints:
    if len(array) == 0:
        return np.zeros(1, np.int64)
    return np.frombuffer(array.buffers()[1], np.int64, len(array) + 1, 8 * array.offset)


def open_text(text: Array) -> tuple[Ints, Bytes]:
    """The offsets, from 0, and the UTF-8 bytes."""
    offsets = _offsets(text)
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    return (offsets - offsets[0] if offsets[0] else offsets), data


def make_text(offsets: Ints, data: Bytes, valid: Mask | None = None) -> Array:
    buffers = [None if valid is None else _bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def cut(data: Bytes, starts: Ints, ends: Ints, valid: Mask | None = None) -> Array:
    """The text of each span. Spans are in order and do not overlap, whether valid or not."""
    # The spans and the gaps between them make an array without a copy; every other row is taken.
    bounds = np.zeros(2 * len(starts) + 1, np.int64)
    bounds[1::2], bounds[2::2] = starts, ends
    return make_text(bounds, data).take(from_numpy(np.arange(1, len(bounds), 2), valid))


def open_lists(lists: Array) -> tuple[Ints, Array]:
    """The offsets, from 0, and the items."""
    offsets = _offsets(lists)
    items = lists.values[offsets[0] : offsets[-1]]
    return (offsets - offsets[0] if offsets[0] else offsets), items


def make_lists(offsets: Ints, items: Array, valid: Mask) -> Array:
    """A list with an unknown item is unknown."""
    if items.null_count:
        valid = valid & all_within(offsets, known(len(items), items))
    buffers = [_bitmap(valid), pa.py_buffer(offsets)]
    kind = pa.large_list(items.type)
    return pa.Array.from_buffers(kind, len(offsets) - 1, buffers, children=[items])


def all_within(offsets: Ints, holds: Mask) -> Mask:
    """For each run, whether all of its elements are true."""
    result = np.ones(len(offsets) - 1, bool)
    result[np.searchsorted(offsets, np.flatnonzero(~holds), "right") - 1] = False
    return result
