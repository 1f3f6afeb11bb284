"""Feature vectors, and the cosine distances between them. Items may be any keys."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy from scipy.sparse import csr_array

from ppl.pipeline import Batch, Collection, Keyed, Operation, Side, resolved
from ppl.runtime.data.columns import Positions
from ppl.runtime.records.batches import Values, records

type Vector = Mapping[str, float]

# The most distances that are worked out at once.
_CELLS = 2**21
# So that equal vectors are at 0, and a threshold is not decided by rounding.
_DIGITS = 12


@dataclass
class CountFeatures:
    least: int | Side[int]

    def __call__[K](self, item: K, features: Iterator[str]) -> Iterator[tuple[K, Vector]]:
        counts = Counter(features)
        if counts.total() >= resolved(self.least):
            yield item, dict(counts.most_common())


def feature_vectors[K](
    features: Collection[tuple[K, str]], least: int | Side[int] = 1
) -> Collection[tuple[K, Vector]]:
    """How often each item has each feature. Items with under `least` in all are left out."""
    return features.summarize(CountFeatures(least))


class Matrix:
    """All vectors as the rows of a sparse matrix, each of length 1."""

    def __init__(self, vectors: Sequence[tuple[Any, Vector]]) -> None:
        self.items = [item for item, _ in vectors]
        self.rows = {item: row for row, item in enumerate(self.items)}
        if len(self.rows) < len(self.items):
            raise ValueError("an item has two vectors")
        numbers: dict[str, int] = {}
        columns = [numbers.setdefault(name, len(numbers)) for _, v in vectors for name in v]
        weights = np.array([weight for _, v in vectors for weight in v.values()], np.float64)
        if not np.isfinite(weights).all():
            raise ValueError("a feature's weight is not a finite number")
        rows = np.repeat(np.arange(len(vectors)), [len(vector) for _, vector in vectors])
        lengths = np.sqrt(np.bincount(rows, weights**2, len(vectors)))
        weights /= np.where(lengths, lengths, 1)[rows]
        self.features = list(numbers)
        self.units = csr_array((weights, (rows, columns)), (len(vectors), len(numbers)))
        self.transposed = self.units.T.tocsr()

    def rows_of(self, items: Values) -> Positions:
        if isinstance(items, Items):
            return items.numbered(self.rows.__getitem__)
        return np.array([self.rows[item] for item in records(items)], np.int64)


@dataclass(frozen=True)
class Items(Batch):
    """A batch in which a few items recur, as positions among them."""

    distinct: Sequence[Any]
    positions: Positions

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def nbytes(self) -> int:
        return self.positions.nbytes

    def records(self) -> Sequence[Any]:
        return [self.distinct[n] for n in self.positions.tolist()]

    def take(self, positions: Positions) -> Self:
        taken, used = self.positions[positions], np.zeros(len(self.distinct), bool)
        used[taken] = True
        distinct = [self.distinct[n] for n in np.flatnonzero(used).tolist()]
        return type(self)(distinct, (np.cumsum(used) - 1)[taken])

    def joined(self, others: Sequence[Self]) -> Self:
        numbers: dict[Any, int] = {}
        positions = [
            b.numbered(lambda item: numbers.setdefault(item, len(numbers))) for b in (self, *others)
        ]
        return type(self)(list(numbers), np.concatenate(positions))

    def numbered(self, number: Callable[[Any], int]) -> Positions:
        return np.array(list(map(number, self.distinct)), np.int64)[self.positions]


@dataclass
class CosineDistances(Operation):
    batched = True
    takes = gives = "builtins.tuple"
    wheels = ("scipy>=1.18",)
    costly = True

    matrix: Side[Matrix]

    def __call__(self, batch: Values) -> Iterator[Keyed]:
        matrix = self.matrix.value
        rows = matrix.rows_of([item for item, _ in records(batch)])
        step = max(_CELLS // len(matrix.items), 1)
        for start in range(0, len(rows), step):
            products = matrix.units[rows[start : start + step]] @ matrix.transposed
            products.sort_indices()
            found = products.tocoo()
            first, second = rows[start + found.row], found.col
            ends = Items(matrix.items, first), Items(matrix.items, second)
            distances = np.maximum(1 - found.data, 0).round(_DIGITS)
            yield Keyed(ends, distances).take(np.flatnonzero(first < second))


def cosine_distances[K](
    vectors: Collection[tuple[K, Vector]],
) -> Collection[tuple[tuple[K, K], float]]:
    """The distance matrix above its diagonal. Items that share no feature, at 1, are left out."""
    stored = vectors.cache()
    return stored.transform(CosineDistances(stored.collect(Matrix)))
