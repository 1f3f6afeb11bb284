"""Where a stage's rows come from.

A source counts positions, and a task is a span of them: the rows of a stored column, the rows of a
dot's largest side, or the combinations of a cross.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ppl.runtime.data import indexes
from ppl.runtime.data.datasets import Dataset
from ppl.runtime.data.indexes import Index, key_at
from ppl.runtime.data.reader import Reader
from ppl.runtime.job import Scan
from ppl.runtime.operations import Cross, Group, Join, Source, reads


def leader(source: Scan | Source, datasets: Mapping[str, Dataset]) -> str:
    """The stored column whose rows are the positions."""
    columns = [source.column] if isinstance(source, Scan) else reads(source)
    return max(columns, key=lambda column: datasets[column].nbytes)


def positions(source: Scan | Source | None, datasets: Mapping[str, Dataset]) -> int:
    match source:
        case None:
            return 1
        case Cross(columns):
            return math.prod(datasets[column].rows for column in columns)
    return datasets[leader(source, datasets)].rows


def _groups(source: Group, reader: Reader, start: int, stop: int) -> Iterator[Index]:
    """A group belongs to the span with its first row, as do the empty lists before it."""
    after = None
    if start:
        after = key_at(next(reader.scan(source.column, start - 1, start)), 0)[: source.rank]
    for index in reader.scan(source.column, start, stop):
        yield indexes.group(index, source.rank, after)
        after = key_at(index, -1)[: source.rank]


def _matches(source: Join, reader: Reader, start: int, stop: int) -> Iterator[Index]:
    first = leader(source, reader.datasets)
    for index in reader.scan(first, start, stop):
        for column in source.columns:
            if column != first and len(index):
                index = index[reader.has(column, index)]
        yield index


def _combinations(
    source: Cross, reader: Reader, start: int, stop: int, step: int
) -> Iterator[Index]:
    sizes = [reader.datasets[column].rows for column in source.columns]
    for first in range(start, stop, step):
        digits = indexes.combinations(np.arange(first, min(first + step, stop)), sizes)
        yield np.column_stack(list(map(reader.index_at, source.columns, digits)))


def read(
    source: Scan | Source | None, reader: Reader, start: int, stop: int, step: int
) -> Iterator[Index]:
    match source:
        case None:
            return iter([indexes.index_of([()], 0)])
        case Scan(column):
            return reader.scan(column, start, stop)
        case Group():
            return _groups(source, reader, start, stop)
        case Join():
            return _matches(source, reader, start, stop)
        case Cross():
            return _combinations(source, reader, start, stop, step)
    raise TypeError(f"{source} has no index")
