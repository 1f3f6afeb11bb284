"""Records travel in batches, in whatever form their maker found quickest.

A batch is a list, a NumPy array, an Arrow array, an Arrow record batch (whose records are dicts),
or a `Batch`, such as `Keyed` or the reads of a BAM file. Per-record operations never see the
difference. Batches are pickled when they are stored between stages.
"""

import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ppl.runtime.data.columns import Positions, to_arrow
from ppl.runtime.records import pickling

_SAMPLES = 8
_IMMUTABLE = {str, bytes, int, float, bool, type(None)}


class Batch(ABC):
    """Records that are decoded only as far as someone asks. It may be empty."""

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Roughly the memory that it needs, and its size when pickled."""

    @abstractmethod
    def records(self) -> Sequence[Any]:
        """Every record as a Python object."""

    @abstractmethod
    def take(self, positions: Positions) -> Self:
        """These records, in this order. Pickling the result must not store the others."""

    @abstractmethod
    def joined(self, others: Sequence[Self]) -> Self | None:
        """This batch, then the others. None if they cannot be one, as with different headers."""


type Values = list[Any] | np.ndarray[Any, Any] | pa.Array | pa.RecordBatch | Batch


@dataclass(frozen=True)
class Keyed(Batch):
    """A batch of (key, value) pairs, as two batches of equal length.

    For keys that are tuples, `keys` may be a tuple of batches. `weights` is for `mean` and `count`:
    it says that each value is already the sum of that many.
    """

    keys: Values | tuple[Values, ...]
    values: Values
    weights: np.ndarray[Any, Any] | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def key_parts(self) -> tuple[Values, ...]:
        return self.keys if isinstance(self.keys, tuple) else (self.keys,)

    def _with(self, parts: Sequence[Values], values: Values, weights: Any) -> Self:
        return type(self)(
            tuple(parts) if isinstance(self.keys, tuple) else parts[0], values, weights
        )

    @property
    def nbytes(self) -> int:
        return sum(map(nbytes, (*self.key_parts, self.values)))

    def key_records(self) -> Sequence[Any]:
        if isinstance(self.keys, tuple):
            return list(zip(*map(records, self.keys), strict=True))
        return records(self.keys)

    def records(self) -> Sequence[Any]:
        return list(zip(self.key_records(), records(self.values), strict=True))

    def take(self, positions: Positions) -> Self:
        weights = None if self.weights is None else self.weights[positions]
        parts = [take(part, positions) for part in self.key_parts]
        return self._with(parts, take(self.values, positions), weights)

    def joined(self, others: Sequence[Self]) -> Self | None:
        batches = [self, *others]
        if len({(type(b.keys) is tuple, len(b.key_parts)) for b in batches}) > 1:
            return None
        parts = [concat(part) for part in zip(*(b.key_parts for b in batches), strict=True)]
        return self._with(parts, concat([batch.values for batch in batches]), weights_of(batches))


def weights_of(batches: Sequence[Keyed]) -> np.ndarray[Any, Any] | None:
    if all(batch.weights is None for batch in batches):
        return None
    return np.concatenate(
        [np.ones(len(b), np.int64) if b.weights is None else b.weights for b in batches]
    )


def records(batch: Values) -> Sequence[Any]:
    if isinstance(batch, list):
        return batch
    if isinstance(batch, Batch):
        return batch.records()
    if isinstance(batch, np.ndarray):
        return list(batch) if batch.ndim > 1 else batch.tolist()
    return list(batch.to_pylist())


def take(batch: Values, positions: Positions) -> Values:
    if isinstance(batch, list):
        return [batch[i] for i in positions.tolist()]
    if isinstance(batch, np.ndarray):
        return batch[positions]
    return batch.take(positions if isinstance(batch, Batch) else to_arrow(positions))


def piece(batch: Values, start: int, stop: int) -> Values:
    if start == 0 and stop >= len(batch):
        return batch
    if isinstance(batch, list):
        return batch[start:stop]
    return take(batch, np.arange(start, min(stop, len(batch))))


def concat(batches: Sequence[Values]) -> Values:
    first, *others = [batch for batch in batches if len(batch)] or batches[:1]
    if not others:
        return first
    if all(type(other) is type(first) for other in others):
        alike: list[Any] = [first, *others]
        if isinstance(first, Batch) and (joined := first.joined(alike[1:])) is not None:
            return joined
        if isinstance(first, np.ndarray) and len({(b.dtype.kind, b.shape[1:]) for b in alike}) == 1:
            return np.concatenate(alike)
        if isinstance(first, pa.Array) and len({batch.type for batch in alike}) == 1:
            return pa.concat_arrays(alike)
        if isinstance(first, pa.RecordBatch) and all(b.schema == first.schema for b in alike):
            return pa.concat_batches(alike)
    return [*records(batch) for batch in batches]


def unshared(batch: Values) -> Values:
    """A batch whose records can be changed without changing these."""
    if isinstance(batch, Keyed):
        return batch._with(
            list(map(unshared, batch.key_parts)), unshared(batch.values), batch.weights
        )
    if isinstance(batch, np.ndarray):
        return batch.copy()
    if not isinstance(batch, list):
        return batch
    if not set(map(type, batch)) <= _IMMUTABLE:
        # What cannot be copied, such as a match of a pattern, stays shared.
        with suppress(TypeError, pickle.PicklingError):
            batch = list(pickle.loads(pickling.dumps(batch)))
    return list(batch)


def gathered(batches: Iterable[Values], least_bytes: int) -> Iterator[Values]:
    """Joins small arrays, such as the lines of tiny files. Other batches may differ in headers."""
    pending: list[Values] = []
    size = 0
    for batch in batches:
        joins = isinstance(batch, pa.Array) and batch.nbytes < least_bytes
        if pending and (size >= least_bytes or not joins):
            yield concat(pending)
            pending, size = [], 0
        if joins:
            pending.append(batch)
            size += nbytes(batch)
        else:
            yield batch
    yield from [concat(pending)] if pending else []


def _size_of(record: Any) -> int:
    if isinstance(record, dict | frozendict):
        return sys.getsizeof(record) + nbytes(list(record.values()))
    if isinstance(record, list | tuple):
        return sys.getsizeof(record) + nbytes(list(record))
    if is_dataclass(record) and not isinstance(record, type):
        return sys.getsizeof(record) + nbytes([getattr(record, f.name) for f in fields(record)])
    # An object of a library or of the user hides its size.
    return max(sys.getsizeof(record), 0 if type(record).__module__ == "builtins" else 512)


def nbytes(batch: Values) -> int:
    """An estimate, for a list."""
    if not isinstance(batch, list):
        return int(batch.nbytes)
    sample = batch[:: max(1, len(batch) // _SAMPLES)]
    return len(batch) * sum(map(_size_of, sample)) // max(1, len(sample))
