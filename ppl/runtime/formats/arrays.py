"""Cuts columns out of a buffer, a whole batch at a time."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from ppl.runtime.data.columns import Positions, offsets_of, to_arrow

type Bytes = NDArray[np.uint8]
type Mask = NDArray[np.bool_]
type Fractions = NDArray[np.float64]

_WORD = 64
# To look one mark up takes as long as to list this many.
_WORTH_LISTING = 16
_ONE = np.uint64(1)


class Marks:
    """The places where a mask is true, looked up without listing them all."""

    def __init__(self, mask: Mask) -> None:
        self._mask, packed = mask, np.packbits(mask, bitorder="little")
        self._words = np.zeros(len(mask) // _WORD + 1, "<u8")
        self._words.view(np.uint8)[: len(packed)] = packed
        self._before = offsets_for(np.bitwise_count(self._words))

    def before(self, places: Positions) -> Positions:
        """How many marks precede each place."""
        word, bit = np.divmod(places, _WORD)
        lower = self._words[word] & ((_ONE << bit.astype(np.uint64)) - _ONE)
        return self._before[word] + np.bitwise_count(lower)

    def place(self, numbers: Positions) -> Positions:
        """Where the marks with these numbers are. The first has number 0."""
        if numbers.size * _WORTH_LISTING > self._before[-1]:
            return np.flatnonzero(self._mask)[numbers]
        word = self._before.searchsorted(numbers, "right") - 1
        bits, left = self._words[word], (numbers - self._before[word]).astype(np.uint8)
        bit = np.zeros(numbers.shape, np.uint8)
        for width in (32, 16, 8, 4, 2, 1):
            lower = np.bitwise_count((bits >> bit) & np.uint64((1 << width) - 1))
            is_higher = left >= lower
            left -= lower * is_higher
            bit += np.uint8(width) * is_higher
        return word * _WORD + bit


def offsets_for(lengths: NDArray[Any]) -> Positions:
    """Where pieces of these lengths start when put end to end, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Positions, lengths: Positions, step: Positions | None = None) -> Positions:
    """Each start and the places after it, end to end."""
    offsets = offsets_for(lengths)
    if step is None:
        return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    within = ranges(np.zeros_like(starts), lengths)
    steps: Positions = within * np.repeat(step, lengths)
    return np.repeat(starts, lengths) + steps


def at_every_byte(data: Bytes, dtype: DTypeLike) -> NDArray[Any]:
    """A view, whose item `i` is the value that starts at byte `i`, aligned or not."""
    return np.ndarray(max(len(data) - np.dtype(dtype).itemsize + 1, 0), dtype, data, strides=1)


def numbers_at(data: Bytes, places: Positions, dtype: DTypeLike) -> NDArray[Any]:
    return np.asarray(at_every_byte(data, dtype)[places])


def rows_at(data: NDArray[Any], starts: Positions, width: int) -> NDArray[Any]:
    """A matrix of the `width` items that follow each start."""
    shape = (max(len(data) - width + 1, 0), width)
    return np.ndarray(shape, data.dtype, data, strides=data.strides * 2)[starts]


def count_by_row(mask: Mask) -> Positions:
    # Several times as quick as count_nonzero along an axis.
    counts: Positions = np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64)
    return counts


def _bitmap(mask: Mask | None) -> pa.Buffer | None:
    return None if mask is None else pa.py_buffer(np.packbits(mask, bitorder="little"))


def strings(text: Bytes, lengths: Positions, is_present: Mask | None = None) -> pa.Array:
    """Cuts text into pieces. It is not checked to be UTF-8."""
    buffers = [_bitmap(is_present), pa.py_buffer(offsets_for(lengths)), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(lengths), buffers)


def split(text: pa.Array, separator: str) -> pa.Array:
    """A null gives an empty list."""
    pieces = pc.split_pattern(text, separator)
    return lists(pieces.values, np.diff(as_numpy(pieces.offsets, np.int32)))


def as_arrow(values: NDArray[Any], is_present: Mask | None = None) -> pa.Array:
    buffers = [_bitmap(is_present), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def as_numpy(array: pa.Array, dtype: DTypeLike) -> NDArray[Any]:
    """Whatever lies beneath a null is kept."""
    offset = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), offset)


def lists(items: pa.Array | NDArray[Any], lengths: Positions) -> pa.Array:
    items = as_arrow(items) if isinstance(items, np.ndarray) else items
    return pa.LargeListArray.from_arrays(to_arrow(offsets_for(lengths)), items)


def lengths_of(array: pa.Array) -> Positions:
    """Of each list or string."""
    return np.diff(offsets_of(array))


def by_list(reduce: np.ufunc, items: NDArray[Any], lengths: Positions) -> NDArray[Any]:
    """Reduces each list's items to one. An empty list gives 0."""
    results = np.zeros(len(lengths), items.dtype)
    is_filled = lengths > 0
    results[is_filled] = reduce.reduceat(items, offsets_for(lengths)[:-1][is_filled])
    return results
