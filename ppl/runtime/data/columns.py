"""A batch of cells, as Python values or as an Arrow array, whichever its producer made.

Each form is derived from the other only when someone asks, so a chain of column-mode steps never
builds Python strings and a chain of Python-mode steps never loads Arrow. Arrow holds only text.
Any other cell is **odd**: it is null in the array and kept beside it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa

from ppl.runtime.values import Error, Value, first_error

type Positions = NDArray[np.int64]

_SURROGATE = re.compile("[\ud800-\udfff]")


def arrow_type(depth: int) -> pa.DataType:
    return pa.large_list(arrow_type(depth - 1)) if depth else pa.large_string()


def to_arrow(positions: Positions) -> pa.Array:
    # pa.array would import pandas, if it is installed, to ask whether this is a Series.
    buffer = pa.py_buffer(np.ascontiguousarray(positions, dtype=np.int64))
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, buffer])


def offsets_of(array: pa.Array) -> Positions:
    """Where each item of a large_string or large_list array starts, and where the last ends."""
    return np.frombuffer(array.buffers()[1], np.int64, len(array) + 1, array.offset * 8)


def _is_text(values: Sequence[Any], depth: int) -> bool:
    if depth == 0:
        return set(map(type, values)) <= {str}
    return set(map(type, values)) <= {list} and _is_text(
        list(chain.from_iterable(values)), depth - 1
    )


def _has_surrogate(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_has_surrogate, value))
    return isinstance(value, str) and not value.isascii() and bool(_SURROGATE.search(value))


def _size_of(value: Value) -> int:
    if isinstance(value, list):
        return 8 + sum(map(_size_of, value))
    return 8 + len(value.message if isinstance(value, Error) else value)


class Column:
    def __init__(self, size: int, depth: int, repeated: Column | None = None) -> None:
        self.size = size
        self.depth = depth
        self.constant = repeated is not None
        self._repeated = repeated

    @property
    def single(self) -> Column:
        """For a constant column, the one cell that it repeats. Otherwise the column itself."""
        return self._repeated or self

    @staticmethod
    def of(values: Sequence[Value], depth: int = 0) -> Column:
        column = Column(len(values), depth)
        column.values = values
        return column

    @staticmethod
    def from_arrow(array: pa.Array, depth: int = 0, odd: dict[int, Value] | None = None) -> Column:
        column = Column(len(array), depth)
        wanted = arrow_type(depth)
        column.array = array if array.type == wanted else array.cast(wanted)
        column.odd = odd or {}
        return column

    def repeat(self, size: int) -> Column:
        """This column's only cell, `size` times."""
        return self.single if size == 1 else Column(size, self.depth, self.single)

    @property
    def in_python(self) -> bool:
        return "values" in self.single.__dict__

    @cached_property
    def values(self) -> Sequence[Value]:
        if self.constant:
            return [self.single.values[0]] * self.size
        values: list[Value] = self.array.to_pylist()
        for position, value in self.odd.items():
            values[position] = value
        return values

    @cached_property
    def odd(self) -> dict[int, Value]:
        if self.constant:
            return dict.fromkeys(range(self.size), self.single.odd[0]) if self.single.odd else {}
        if _is_text(self.values, self.depth):
            return {}
        if self.depth == 0:
            return {i: value for i, value in enumerate(self.values) if type(value) is not str}
        return {
            i: value for i, value in enumerate(self.values) if not _is_text([value], self.depth)
        }

    @cached_property
    def array(self) -> pa.Array:
        if self.constant:
            array = self.single.array.take(to_arrow(np.zeros(self.size, np.int64)))
            self.__dict__.pop("odd", None)
            return array
        odd = self.odd
        text = [None if i in odd else v for i, v in enumerate(self.values)] if odd else self.values
        try:
            return pa.array(text, arrow_type(self.depth), from_pandas=False)
        except UnicodeEncodeError:
            # Java's strings may hold half of a surrogate pair, which UTF-8 cannot.
            self.odd = odd | {i: v for i, v in enumerate(self.values) if _has_surrogate(v)}
            return self.array

    def in_arrow(self) -> tuple[pa.Array, dict[int, Value]]:
        """The array, and every cell that is null in it."""
        array = self.array
        return array, self.odd

    @cached_property
    def errors(self) -> dict[int, Error]:
        """The first error of each cell that holds one."""
        return {i: error for i, value in self.odd.items() if (error := first_error(value))}

    @cached_property
    def nbytes(self) -> int:
        """Roughly how much data it holds."""
        if self.constant:
            return self.single.nbytes * self.size
        if not self.in_python:
            return int(self.array.nbytes) + sum(map(_size_of, self.odd.values()))
        if self.odd:
            return sum(map(_size_of, self.values))
        nbytes = 0
        items: Sequence[Any] = self.values
        for _ in range(self.depth):
            nbytes, items = nbytes + 8 * len(items), list(chain.from_iterable(items))
        return nbytes + 8 * len(items) + sum(map(len, items))

    def cell(self, position: int) -> Value:
        if self.constant:
            return self.single.values[0]
        if self.in_python:
            return self.values[position]
        value: Value = self.odd[position] if position in self.odd else self.array[position].as_py()
        return value

    def slice(self, start: int, stop: int) -> Column:
        stop = min(stop, self.size)
        if stop - start == self.size:
            return self
        if self.constant:
            return self.repeat(stop - start)
        if self.in_python:
            return Column.of(self.values[start:stop], self.depth)
        odd = {i - start: value for i, value in self.odd.items() if start <= i < stop}
        return Column.from_arrow(self.array.slice(start, stop - start), self.depth, odd)

    def take(self, positions: Positions) -> Column:
        if self.constant or self.size == 1:
            return self.repeat(len(positions))
        if self.in_python and "array" not in self.__dict__:
            values = self.values
            return Column.of([values[i] for i in positions.tolist()], self.depth)
        odd = {}
        if self.odd:
            moved = np.flatnonzero(np.isin(positions, list(self.odd)))
            odd = {
                new: self.odd[old]
                for new, old in zip(moved.tolist(), positions[moved].tolist(), strict=True)
            }
        return Column.from_arrow(self.array.take(to_arrow(positions)), self.depth, odd)

    def patch(self, cells: dict[int, Value]) -> Column:
        """A copy in which these cells are replaced."""
        if not cells:
            return self
        if self.in_python:
            values = list(self.values)
            for position, value in cells.items():
                values[position] = value
            return Column.of(values, self.depth)
        order = np.arange(self.size)
        order[list(cells)] = np.arange(self.size, self.size + len(cells))
        return concat([self, Column.of(list(cells.values()), self.depth)]).take(order)

    def items(self) -> tuple[Positions, Column]:
        """The length of each cell, and all of their items. An error is a list of one error."""
        if not self.in_python and not self.odd:
            return np.diff(offsets_of(self.array)), Column.from_arrow(
                self.array.flatten(), self.depth - 1
            )
        cells: Sequence[Any] = self.values
        if self.errors:
            cells = [
                [replace(cell, opened=cell.opened + 1)] if type(cell) is Error else cell
                for cell in cells
            ]
        lengths = np.fromiter(map(len, cells), np.int64, self.size)
        return lengths, Column.of(list(chain.from_iterable(cells)), self.depth - 1)

    def nest(self, lengths: Positions) -> Column:
        """The inverse of `items`."""
        if not self.in_python and not self.odd:
            offsets = to_arrow(np.concatenate([[0], np.cumsum(lengths)]))
            lists = pa.LargeListArray.from_arrays(offsets, self.array)
            return Column.from_arrow(lists, self.depth + 1)
        values, sizes = list(self.values), lengths.tolist()
        cells: list[Any] = [
            values[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True)
        ]
        if self.errors:
            cells = [
                replace(cell[0], opened=cell[0].opened - 1)
                if len(cell) == 1 and type(cell[0]) is Error and cell[0].opened
                else cell
                for cell in cells
            ]
        return Column.of(cells, self.depth + 1)


def concat(columns: Sequence[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    depth = columns[0].depth
    if all(column.in_python for column in columns):
        return Column.of(list(chain.from_iterable(column.values for column in columns)), depth)
    array = pa.concat_arrays([column.array for column in columns])
    starts = accumulate((column.size for column in columns), initial=0)
    odd = {
        start + i: value
        for column, start in zip(columns, starts, strict=False)
        for i, value in column.odd.items()
    }
    return Column.from_arrow(array, depth, odd)


def weave(pieces: Sequence[tuple[Positions, Column]]) -> Column:
    """Puts each piece's cells at its positions, which together cover every row once."""
    pieces = [piece for piece in pieces if piece[1].size] or pieces[:1]
    if len(pieces) == 1:
        return pieces[0][1]
    positions = np.concatenate([positions for positions, _ in pieces])
    order = np.empty_like(positions)
    order[positions] = np.arange(len(positions))
    return concat([column for _, column in pieces]).take(order)


def merge(columns: Sequence[Column]) -> Column:
    """In each row, the list of these columns' cells."""
    size, count = columns[0].size, len(columns)
    items = weave([(np.arange(size) * count + i, column) for i, column in enumerate(columns)])
    return items.nest(np.full(size, count))
