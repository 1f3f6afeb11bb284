"""Iteration as arithmetic on indexes. An index is a matrix: one sorted row for each row of data."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppl.runtime.data.columns import Column, Positions, concat

type Index = NDArray[np.int64]
type Key = tuple[int, ...]


class Table(NamedTuple):
    rows: Index
    column: Column

    def slice(self, start: int, stop: int) -> Table:
        return Table(self.rows[start:stop], self.column.slice(start, stop))


def numbered(start: int, stop: int) -> Index:
    return np.arange(start, stop, dtype=np.int64)[:, None]


def index_of(keys: Sequence[Sequence[int]], rank: int) -> Index:
    return np.array(keys, dtype=np.int64).reshape(len(keys), rank)


def key_at(index: Index, row: int) -> Key:
    return tuple(index[row].tolist())


def stack(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    return Table(
        np.concatenate([table.rows for table in tables]), concat([table.column for table in tables])
    )


def _comparable(*indexes: Index) -> list[Positions]:
    """Each row as one number, in the same order as the rows."""
    rank = indexes[0].shape[1]
    if rank == 1:
        return [index[:, 0] for index in indexes]
    if rank == 0:
        return [np.zeros(len(index), np.int64) for index in indexes]
    shape = [max(int(index[:, i].max(initial=0)) for index in indexes) + 1 for i in range(rank)]
    if math.prod(shape) < 2**62:
        return [np.ravel_multi_index(tuple(index.T), shape) for index in indexes]
    ranks = np.unique(np.concatenate(indexes), axis=0, return_inverse=True)[1].ravel()
    return np.split(ranks, np.cumsum([len(index) for index in indexes[:-1]]))


def search(index: Index, keys: Index, *, after: bool = False) -> Positions:
    """Where each key stands in `index`, or would. With `after`, where its rows end."""
    index = index[:, : keys.shape[1]]
    if len(keys) <= 2:
        bisect = bisect_right if after else bisect_left
        found = [bisect(index, key, key=np.ndarray.tolist) for key in keys.tolist()]
        return np.array(found, np.int64)
    have, want = _comparable(index, keys)
    return np.searchsorted(have, want, "right" if after else "left")


def look_up(table: Table, keys: Index) -> Column:
    """The cells at these keys, all of which the table has."""
    rows, column = table
    if len(rows) == 1:
        return column.repeat(len(keys))
    if not len(keys):
        return column.slice(0, 0)
    dense = rows.shape[1] == 1 and rows[-1, 0] - rows[0, 0] == len(rows) - 1
    positions = keys[:, 0] - rows[0, 0] if dense else search(rows, keys)
    start, stop = int(positions[0]), int(positions[-1]) + 1
    if stop - start == len(keys) and (len(keys) < 3 or (np.diff(positions) == 1).all()):
        return column.slice(start, stop)
    return column.take(positions)


def has(index: Index, keys: Index) -> NDArray[np.bool_]:
    """Which of the keys `index` holds."""
    return search(index, keys) < search(index, keys, after=True)


def _ramps(lengths: Positions) -> Positions:
    """0 to n - 1 for each length n, one after another."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def extend(index: Index, lengths: Positions) -> Index:
    return np.column_stack([np.repeat(index, lengths, axis=0), _ramps(lengths)])


def under(prefix: Key, index: Index) -> Index:
    return np.column_stack([np.tile(prefix, (len(index), 1)), index])


def expand(table: Table) -> Table:
    lengths, items = table.column.items()
    return Table(extend(table.rows, lengths), items)


def _last_of_each(index: Index) -> NDArray[np.bool_]:
    last = np.ones(len(index), bool)
    last[:-1] = (index[1:] != index[:-1]).any(axis=1)
    return last


def group(index: Index, rank: int, after: Key | None = None) -> Index:
    """The prefixes of length `rank` beyond `after`, and the unused positions before each."""
    prefixes = index[:, :rank]
    ends = prefixes[_last_of_each(prefixes[:, :-1])]
    starts = np.zeros(len(ends), np.int64)
    if after is not None and len(ends) and key_at(ends, 0)[:-1] == after[:-1]:
        starts[0] = after[-1] + 1
    lengths = ends[:, -1] + 1 - starts
    groups = extend(ends[:, :-1], lengths)
    groups[:, -1] += np.repeat(starts, lengths)
    return groups


def summarize(table: Table, groups: Index) -> Column:
    """One list for each group, of the table's cells under it. No other cells may be there."""
    rows, column = table
    for rank in range(rows.shape[1] - 1, groups.shape[1] - 1, -1):
        parents = groups if rank == groups.shape[1] else group(rows, rank)
        column = column.nest(np.diff(search(rows, parents, after=True), prepend=0))
        rows = parents
    return column


def combinations(offsets: Positions, sizes: Sequence[Positions | int]) -> list[Positions]:
    """For each side of a cross product, which of its rows stands at each offset."""
    digits = []
    for size in reversed(sizes):
        offsets, digit = np.divmod(offsets, size)
        digits.append(digit)
    return digits[::-1]


def cross_within(sides: Sequence[Index], scopes: int) -> Index:
    """The cross product of rows that share their first level, which counts up to `scopes`."""
    sizes = [np.bincount(side[:, 0], minlength=scopes) for side in sides]
    lengths = np.prod(sizes, axis=0)
    owner = np.repeat(np.arange(scopes), lengths)
    digits = combinations(_ramps(lengths), [size[owner] for size in sizes])
    chosen = (
        side[(np.cumsum(size) - size)[owner] + digit, 1:]
        for side, size, digit in zip(sides, sizes, digits, strict=True)
    )
    return np.column_stack([owner, *chosen])


def gaps_between(previous: Key | None, key: Key) -> Iterator[Key]:
    """Where empty lists stand between two neighbouring rows, or before the first."""
    split = 0 if previous is None else next(i for i, at in enumerate(key) if at != previous[i])
    for level in range(split, len(key) - 1):
        start = previous[level] + 1 if previous is not None and level == split else 0
        for position in range(start, key[level]):
            yield (*key[:level], position)


def gaps(index: Index) -> Iterator[Key]:
    """Where empty lists stand between the first row and the last."""
    if index.shape[1] < 2:
        return
    before, after = index[:-1, :-1], index[1:, :-1]
    # Without a gap, one level goes up by one and those beneath it start again.
    differs = np.logical_or.accumulate(before != after, axis=1)
    beneath = np.column_stack([np.zeros(len(before), bool), differs[:, :-1]])
    expected = np.where(beneath, 0, before + differs)
    for row in np.flatnonzero((after != expected).any(axis=1)).tolist():
        yield from gaps_between(key_at(index, row), key_at(index, row + 1))
