"""Rows of numbers that differ in length, such as the qualities of a batch of reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ppl.runtime.data.columns import Positions, offsets_of, to_arrow
from ppl.runtime.formats.arrays import offsets_for

type Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`. The rows cover `values` exactly."""

    values: Array
    offsets: Positions

    @staticmethod
    def gather(data: Array, starts: Array, lengths: Array) -> Ragged:
        """Copies these ranges of `data`. They must be in order, and must not overlap."""
        # The ranges and the gaps between them alternate.
        bounds = np.full(2 * len(starts) + 1, len(data), np.int64)
        bounds[:-1:2], bounds[1::2] = starts, starts + lengths
        return Ragged(data, bounds).take(np.arange(0, 2 * len(starts), 2))

    @staticmethod
    def of_text(text: pa.Array) -> Ragged:
        """The bytes of large Arrow strings."""
        offsets = offsets_of(text)
        values = np.frombuffer(text.buffers()[2], np.uint8)[offsets[0] : offsets[-1]]
        return Ragged(values, offsets - offsets[0])

    @staticmethod
    def concat(parts: Sequence[Ragged]) -> Ragged:
        lengths = np.concatenate([part.lengths for part in parts])
        return Ragged(np.concatenate([part.values for part in parts]), offsets_for(lengths))

    def __reduce__(self) -> tuple[Any, ...]:
        return Ragged, (self.values, self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def lengths(self) -> Positions:
        return np.diff(self.offsets)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.offsets.nbytes

    def with_values(self, values: Array) -> Ragged:
        """The same rows with other values, as in `bases.with_values(bases.values == ord("N"))`."""
        return Ragged(values, self.offsets)

    def _as(self, kind: pa.DataType) -> pa.Array:
        buffers = [pa.py_buffer(self.offsets * self.values.itemsize), pa.py_buffer(self.values)]
        return pa.Array.from_buffers(kind, len(self), [None, *buffers])

    def take(self, rows: Positions) -> Ragged:
        taken = self._as(pa.large_binary()).take(to_arrow(rows))
        offsets = offsets_of(taken) // self.values.itemsize
        values = np.frombuffer(taken.buffers()[2], self.values.dtype, offsets[-1])
        return Ragged(values, offsets)

    def text(self) -> pa.Array:
        """Rows of characters as Arrow strings."""
        return self._as(pa.large_string())

    def to_arrow(self) -> pa.Array:
        """The rows as Arrow lists."""
        return pa.LargeListArray.from_arrays(to_arrow(self.offsets), self.values)

    @property
    def _wide(self) -> type[np.number[Any]]:
        return np.float64 if self.values.dtype.kind == "f" else np.int64

    def sums(self) -> Array:
        """The total of each row."""
        totals, filled = np.zeros(len(self), self._wide), np.flatnonzero(self.lengths)
        totals[filled] = np.add.reduceat(self.values, self.offsets[filled], dtype=self._wide)
        return totals

    def means(self) -> Array:
        """The mean of each row, which is NaN for an empty one."""
        with np.errstate(invalid="ignore"):
            return np.true_divide(self.sums(), self.lengths)

    def _matrices(self) -> Iterator[Array]:
        """The rows of each length, as a matrix."""
        lengths = self.lengths
        if len(self) and (lengths == lengths[0]).all():
            yield self.values.reshape(len(self), lengths[0])
        elif len(self):
            order = np.argsort(lengths)
            for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
                yield sliding_window_view(self.values, lengths[rows[0]])[self.offsets[rows]]

    def sums_by_position(self) -> tuple[Array, Positions]:
        """For each position in a row, the total there and the number of rows that reach it."""
        longest = self.lengths.max(initial=0)
        totals, counts = np.zeros(longest, self._wide), np.zeros(longest, np.int64)
        for matrix in self._matrices():
            rows, length = matrix.shape
            totals[:length] += matrix.sum(axis=0, dtype=self._wide)
            counts[:length] += rows
        return totals, counts
