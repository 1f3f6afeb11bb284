"""Hierarchical agglomerative clustering on a sparse distance matrix."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
lazy from scipy.cluster.hierarchy import fcluster, linkage
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from ppl.pipeline import Collection, Operation, PipelineError, Side, batched, resolved
from ppl.pipeline.web.vectors import Items, Matrix, Vector
from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.records.batches import Keyed, Values, records
from ppl.runtime.records.float_sums import Floats

type Linkage = Literal["average", "complete", "single"]

# SciPy holds every distance of a group twice: 3.2 GB for this many.
_LARGEST_GROUP = 20_000
_FEATURES_SHOWN = 5


@dataclass(frozen=True)
class Cluster:
    size: int
    # Those that weigh most in its members' vectors.
    features: list[str]
    members: list[Any]


def _by_label(labels: Positions, count: int) -> list[Positions]:
    """The positions that hold each label from 0."""
    ends = np.cumsum(np.bincount(labels, minlength=count))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def _agglomerate(
    size: int, ends: Positions, distances: Floats, threshold: float, method: Linkage
) -> list[Positions]:
    if size > _LARGEST_GROUP:
        raise RunError(
            f"{size:,} items are linked within the threshold, but {_LARGEST_GROUP:,} can be "
            'clustered at once. Lower the threshold, leave out rare items, or use linkage="single".'
        )
    low, high = ends.min(axis=1), ends.max(axis=1)
    condensed = np.ones(size * (size - 1) // 2)
    condensed[size * low - low * (low + 1) // 2 + high - low - 1] = distances
    labels = fcluster(linkage(condensed, method), threshold, "distance") - 1
    return _by_label(labels, 0)


def clusters_of(
    size: int, ends: Positions, distances: Floats, threshold: float, method: Linkage
) -> Iterator[Positions]:
    """Clusters merge only if two of their items are within the threshold.

    So each connected group is clustered alone, and the whole matrix is never in memory.
    """
    near = ends[distances <= threshold]
    graph = coo_array((np.ones(len(near), bool), tuple(near.T)), (size, size))
    count, labels = connected_components(graph, directed=False)
    inner = np.flatnonzero((labels[ends[:, 0]] == labels[ends[:, 1]]) & (ends[:, 0] != ends[:, 1]))
    edges = _by_label(labels[ends[inner, 0]], count)
    for members, own in zip(_by_label(labels, count), edges, strict=True):
        if method == "single" or len(members) < 3:
            yield members
            continue
        local = np.searchsorted(members, ends[inner[own]])
        for found in _agglomerate(len(members), local, distances[inner[own]], threshold, method):
            yield members[found]


@dataclass
class Agglomerate(Operation):
    batched = True
    wheels = ("scipy>=1.18",)

    matrix: Side[Matrix]
    threshold: float | Side[float]
    linkage: Linkage

    def _edges(self, batch: Values) -> tuple[Positions, Floats]:
        if not (isinstance(batch, Keyed) and isinstance(batch.keys, tuple)):
            pairs, values = zip(*records(batch), strict=True)
            batch = Keyed(tuple(map(list, zip(*pairs, strict=True))), list(values))
        ends = np.column_stack(list(map(self.matrix.value.rows_of, batch.key_parts)))
        return ends.astype(np.int32), np.asarray(batch.values, np.float64)

    def __call__(self, _: int, batches: Iterator[Values]) -> Iterator[Cluster]:
        matrix, threshold = self.matrix.value, _checked(resolved(self.threshold), RunError)
        ends, distances = map(np.concatenate, zip(*map(self._edges, batches), strict=True))
        found = clusters_of(len(matrix.items), ends, distances, threshold, self.linkage)
        for members in sorted(found, key=lambda members: (-len(members), members[0])):
            items = [matrix.items[row] for row in members]
            yield Cluster(len(items), _heaviest(matrix, members), items)


def _heaviest(matrix: Matrix, rows: Positions) -> list[str]:
    units, weights = matrix.units, Counter[int]()
    for row in rows:
        span = slice(units.indptr[row], units.indptr[row + 1])
        weights.update(dict(zip(units.indices[span].tolist(), units.data[span], strict=True)))
    return [matrix.features[column] for column, _ in weights.most_common(_FEATURES_SHOWN)]


def _checked(threshold: float, error: type[Exception]) -> float:
    if not 0 <= threshold < 1:
        raise error(f"a threshold is a distance from 0 to below 1, not {threshold}")
    return threshold


@batched
def one_group(batch: Values) -> Positions:
    return np.zeros(len(batch), np.int64)


@batched
def diagonal(vectors: Values) -> Keyed:
    items = Items([item for item, _ in records(vectors)], np.arange(len(vectors)))
    return Keyed((items, items), np.zeros(len(vectors)))


def cluster[K](
    vectors: Collection[tuple[K, Vector]],
    distances: Collection[tuple[tuple[K, K], float]],
    threshold: float | Side[float] = 0.5,
    linkage: Linkage = "average",
) -> Collection[Cluster]:
    """The clusters that remain when those within the threshold are merged, the largest first.

    Each item is in one. A distance that is not given is 1.
    """
    if linkage not in get_args(Linkage.__value__):
        raise PipelineError(f"a linkage is 'average', 'complete' or 'single', not {linkage!r}")
    if not isinstance(threshold, Side):
        _checked(threshold, PipelineError)
    agglomerate = Agglomerate(vectors.collect(Matrix), threshold, linkage)
    # With the diagonal there is a group even if no two items are related.
    matrix = vectors.map(diagonal).union(distances)
    return matrix.split(one_group).summarize(agglomerate)
