"""Feature vectors, and the cosine distances between them. Items may be any keys."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from ppl.pipeline import Batch, Collection, Operation, Side, resolved
from ppl.runtime.data.columns import Positions
from ppl.runtime.records.batches import Values, records

K = TypeVar("K")
Vector: TypeAlias = Mapping[str, float]

# The most distances that are worked out at once.
_CELLS = 2**21
# So that equal vectors are at 0, and a threshold is not decided by rounding.
_DIGITS = 12


@dataclass
class CountFeatures:
    least: int | Side[int]

    def __call__(self, item: K, features: Iterator[str]) -> Iterator[tuple[K, Vector]]:
        counts = Counter(features)
        if counts.total() >= resolved(self.least):
            yield item, dict(counts.most_common())


def feature_vectors(
    features: Collection[tuple[K, str]], least: int | Side[int] = 1
) -> Collection[tuple[K, Vector]]:
    """How often each item has each feature. Items with under `least` in all are left out."""
    return features.summarize(CountFeatures(least))


class Matrix:
    """All vectors as the rows of a sparse matrix, each of length 1."""

    def __init__(self, vectors: Sequence[tuple[Any, Vector]]) -> None:
        from scipy.sparse import csr_array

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


@dataclass(frozen=True)
class Distances(Batch):
    """((item, item), distance) records. `ends` has two positions in `items` for each."""

    items: Sequence[Any]
    ends: Positions
    distances: np.ndarray[Any, Any]

    @classmethod
    def of(cls, batch: Values) -> Distances:
        if isinstance(batch, Distances):
            return batch
        found = records(batch)
        items = [item for (first, second), _ in found for item in (first, second)]
        return cls(items, np.arange(len(items)).reshape(-1, 2), np.array([d for _, d in found]))

    def __len__(self) -> int:
        return len(self.distances)

    @property
    def nbytes(self) -> int:
        return self.ends.nbytes + self.distances.nbytes

    def records(self) -> Sequence[Any]:
        ends = (map(self.items.__getitem__, side) for side in self.ends.T.tolist())
        return list(zip(zip(*ends, strict=True), self.distances.tolist(), strict=True))

    def take(self, positions: Positions) -> Self:
        ends, used = self.ends[positions], np.zeros(len(self.items), bool)
        used[ends] = True
        items = [self.items[n] for n in np.flatnonzero(used).tolist()]
        return type(self)(items, (np.cumsum(used) - 1)[ends], self.distances[positions])

    def joined(self, others: Sequence[Self]) -> Self:
        numbers: dict[Any, int] = {}
        ends = [
            np.array([numbers.setdefault(item, len(numbers)) for item in b.items], np.int64)[b.ends]
            for b in (self, *others)
        ]
        distances = np.concatenate([batch.distances for batch in (self, *others)])
        return type(self)(list(numbers), np.concatenate(ends), distances)


@dataclass
class CosineDistances(Operation):
    batched = True
    takes = gives = "builtins.tuple"
    wheels = ("scipy>=1.14",)
    costly = True

    matrix: Side[Matrix]

    def __call__(self, batch: Values) -> Iterator[Distances]:
        matrix = self.matrix.value
        rows = np.array([matrix.rows[item] for item, _ in records(batch)])
        step = max(_CELLS // len(matrix.items), 1)
        for start in range(0, len(rows), step):
            products = matrix.units[rows[start : start + step]] @ matrix.transposed
            products.sort_indices()
            found = products.tocoo()
            ends = np.column_stack([rows[start + found.row], found.col])
            distances = np.maximum(1 - found.data, 0).round(_DIGITS)
            yield Distances(matrix.items, ends, distances).take(
                np.flatnonzero(ends[:, 0] < ends[:, 1])
            )


def cosine_distances(
    vectors: Collection[tuple[K, Vector]],
) -> Collection[tuple[tuple[K, K], float]]:
    """The distance matrix above its diagonal. Items that share no feature, at 1, are left out."""
    stored = vectors.cache()
    return stored.transform(CosineDistances(stored.collect(Matrix)))
