"""Reads stored columns by position or by index.

Everything is stored in index order, so a task finds the rows that it needs from the parts'
descriptions alone. That is why a dot, a cross or a group needs no sort and no hash exchange.
"""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ppl.runtime.data import indexes
from ppl.runtime.data.columns import Column, Positions, weave
from ppl.runtime.data.datasets import ArrowBatch, Dataset, Inline, Part
from ppl.runtime.data.indexes import Index, Table, key_at
from ppl.runtime.data.lines import TextRange
from ppl.runtime.data.store import read_batch
from ppl.runtime.errors import RunError
from ppl.runtime.sizes import MIB
from ppl.runtime.values import Error, Value

_CACHE_BYTES = 48 * MIB


def read_part(folder: Path, part: Part, depth: int) -> Table:
    match part.content:
        case ArrowBatch():
            rows, column = read_batch(folder, part.content, depth)
        case Inline(keys, values):
            rows, column = indexes.index_of(keys, len(keys[0])), Column.of(values, depth)
        case TextRange(location):
            rows, column = indexes.numbered(0, part.rows), part.content.read().lines()
            if column.size != part.rows:
                raise RunError(f"{location} changed while it was being read")
        case _:
            raise TypeError(f"{part.content} has no index")
    if part.base is not None:
        rows = indexes.numbered(part.base, part.base + part.rows)
        # An opened error is now one item of the new list.
        cells: dict[int, Value] = {
            i: replace(cell, opened=0)
            for i, cell in column.odd.items()
            if isinstance(cell, Error) and cell.opened
        }
        column = column.patch(cells)
    if part.prefix:
        rows = indexes.under(part.prefix, rows)
    return Table(rows, column)


class Reader:
    """One task's view of the stored columns. It keeps the parts that it read last."""

    def __init__(self, folder: Path, datasets: Mapping[str, Dataset]) -> None:
        self.datasets = datasets
        self._folder = folder
        self._cache: OrderedDict[tuple[str, int], Table] = OrderedDict()
        self._cached_bytes = 0

    def part(self, name: str, number: int) -> Table:
        key, dataset = (name, number), self.datasets[name]
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        while self._cached_bytes > _CACHE_BYTES and len(self._cache) > len(self.datasets):
            (old_name, old_number), _ = self._cache.popitem(last=False)
            self._cached_bytes -= self.datasets[old_name].parts[old_number].nbytes
        self._cache[key] = read_part(self._folder, dataset.parts[number], dataset.depth)
        self._cached_bytes += dataset.parts[number].nbytes
        return self._cache[key]

    def scan(self, name: str, start: int, stop: int) -> Iterator[Index]:
        """The index of the rows from position `start` to `stop`, a part at a time."""
        dataset = self.datasets[name]
        while start < stop:
            number = dataset.part_at(start)
            origin, end = dataset.starts[number], min(stop, dataset.starts[number + 1])
            yield self._index(name, number)[start - origin : end - origin]
            start = end

    def _index(self, name: str, number: int) -> Index:
        dataset = self.datasets[name]
        if dataset.rank == 1:
            # The last level of an index has no gaps.
            return indexes.numbered(*dataset.starts[number : number + 2])
        return self.part(name, number).rows

    def index_at(self, name: str, positions: Positions) -> Index:
        dataset = self.datasets[name]
        if dataset.rank == 1:
            return positions[:, None]
        found = np.empty((len(positions), dataset.rank), np.int64)
        for number, rows in _by_part(np.searchsorted(dataset.starts, positions, "right") - 1):
            found[rows] = self._index(name, number)[positions[rows] - dataset.starts[number]]
        return found

    def has(self, name: str, keys: Index) -> NDArray[np.bool_]:
        """Which of these sorted keys the column has."""
        dataset = self.datasets[name]
        if dataset.rank == 1:
            return keys[:, 0] < dataset.rows
        found = np.zeros(len(keys), bool)
        for number in dataset.parts_under(key_at(keys, 0), key_at(keys, -1)):
            found |= indexes.has(self._index(name, number), keys)
        return found

    def look_up(self, name: str, keys: Index) -> Column:
        """The cells at these keys, in any order."""
        dataset = self.datasets[name]
        if len(dataset.parts) == 1:
            return indexes.look_up(self.part(name, 0), keys)
        if not len(keys):
            return Column.of([], dataset.depth)
        least, greatest = tuple(keys.min(axis=0).tolist()), tuple(keys.max(axis=0).tolist())
        numbers = dataset.parts_under(least, greatest)
        if len(numbers) == 1:
            return indexes.look_up(self.part(name, numbers[0]), keys)
        lasts = indexes.index_of([dataset.parts[number].last for number in numbers], dataset.rank)
        return weave(
            [
                (rows, indexes.look_up(self.part(name, number), keys[rows]))
                for number, rows in _by_part(indexes.search(lasts, keys) + numbers.start)
            ]
        )

    def under(self, name: str, groups: Index) -> Table:
        """The rows whose index starts with a key from the first of `groups` to the last."""
        dataset = self.datasets[name]
        ends, tables = groups[[0, -1]], []
        for number in dataset.parts_under(key_at(ends, 0), key_at(ends, 1)):
            table = self.part(name, number)
            start = indexes.search(table.rows, ends)[0]
            tables.append(table.slice(start, indexes.search(table.rows, ends, after=True)[1]))
        if not tables:
            return Table(indexes.index_of([], dataset.rank), Column.of([], dataset.depth))
        return indexes.stack(tables)


def _by_part(numbers: Positions) -> Iterator[tuple[int, Positions]]:
    for number in np.flatnonzero(np.bincount(numbers)).tolist():
        yield number, np.flatnonzero(numbers == number)
