"""Takes a column apart into the rows of an output.

An error or an empty list may stand at a shorter index than the leaves. Its index is then padded
with -1.
"""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np

from ppl.runtime.data import indexes
from ppl.runtime.data.columns import Column
from ppl.runtime.data.indexes import Index, Key, Table
from ppl.runtime.values import Error, Value

_EMPTY: Value = []
_EMPTY_ROWS = 10_000


def _padded(index: Index, width: int) -> Index:
    return np.pad(index, ((0, 0), (0, width - index.shape[1])), constant_values=-1)


def _index_of(keys: Iterable[Key], width: int) -> Index:
    return indexes.index_of([key + (-1,) * (width - len(key)) for key in keys], width)


def _empty_at(index: Index) -> Table:
    return Table(index, Column.of([_EMPTY] * len(index)))


def empty_lists(keys: Iterable[Key], prefix: Key) -> Iterator[Table]:
    for some in batched((prefix + key for key in keys), _EMPTY_ROWS, strict=False):
        yield _empty_at(_index_of(some, max(map(len, some))))


def to_rows(table: Table, prefix: Key, step: int, *, gaps: bool) -> Iterator[Table]:
    width = table.rows.shape[1] + table.column.depth
    empty = [_index_of(indexes.gaps(table.rows) if gaps else (), width)]
    while table.column.depth:
        lengths, items = table.column.items()
        empty.append(_padded(table.rows[lengths == 0], width))
        table = Table(indexes.extend(table.rows, lengths), items)
    opened = [(i, e.opened) for i, e in table.column.odd.items() if type(e) is Error and e.opened]
    if opened:
        table = Table(table.rows.copy(), table.column)
        for row, levels in opened:
            table.rows[row, width - levels :] = -1
    if any(map(len, empty)):
        index, column = indexes.stack([table, _empty_at(np.concatenate(empty))])
        order = np.lexsort(index.T[::-1])
        table = Table(index[order], column.take(order))
    if prefix:
        table = Table(indexes.under(prefix, table.rows), table.column)
    for start in range(0, table.column.size, step):
        yield table.slice(start, start + step)


def short_key(padded: Iterable[int]) -> list[int]:
    return [position for position in padded if position >= 0]
