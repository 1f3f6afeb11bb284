"""Brings equal keys together.

Each task of one stage writes sorted runs. Each task of the next takes a range of keys from all of
them, and merges that range a wave at a time. So keys come in order, a key's values keep the order
of the input, and a key with more values than fit in memory is streamed.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

from ppl.runtime.data.datasets import Dataset, Part
from ppl.runtime.errors import RunError
from ppl.runtime.records import aggregates, keys
from ppl.runtime.records.batches import Keyed, Values, concat, piece, records
from ppl.runtime.records.keys import KEY_RULE, Bound
from ppl.runtime.records.operators import Sort
from ppl.runtime.records.parts import SortedRun, read_part

# Comes before every key.
BEFORE_ALL: Bound = ()


def _sorted(batches: Sequence[Values]) -> Keyed:
    joined = concat(batches)
    if not isinstance(joined, Keyed):
        raise RunError(f"{KEY_RULE}, but only some are tuples")
    return keys.sort(joined)


class Sorter:
    def __init__(self, sort: Sort, run_bytes: int) -> None:
        self._sort, self._limit = sort, run_bytes
        self._pending: list[Keyed] = []
        self._combined: list[Keyed] = []
        self._pending_bytes = 0

    def process(self, batch: Values) -> Iterator[Values]:
        if not len(batch):
            return
        pairs = keys.as_pairs(batch)
        if pairs is None and self._sort.aggregate != "count":
            record = records(piece(batch, 0, 1))[0]
            raise RunError(
                f"'{self._sort.name}' needs (key, value) pairs, but got {record!r:.80}. "
                "Give the records a key with split."
            )
        if self._sort.aggregate == "count":
            pairs = aggregates.to_be_counted(batch if pairs is None else pairs)
        assert pairs is not None
        self._pending.append(keys.with_key_arrays(pairs))
        self._pending_bytes += self._pending[-1].nbytes
        if self._pending_bytes >= self._limit:
            self._combine()
            if sum(batch.nbytes for batch in self._combined) >= self._limit // 2 or self._pending:
                yield from self.finish()

    def _combine(self) -> None:
        if (kind := self._sort.aggregate) and self._pending:
            # Totals may be of another type than the values that are added to them. Counts are not.
            apart = self._combined and kind != "count"
            new = [aggregates.combine(self._pending, kind)] if apart else self._pending
            self._combined = [aggregates.combine([*self._combined, *new], kind)]
            self._pending, self._pending_bytes = [], 0

    def finish(self) -> Iterator[Values]:
        self._combine()
        batches = self._combined or self._pending
        self._pending, self._combined, self._pending_bytes = [], [], 0
        if batches:
            run = _sorted(batches)
            yield SortedRun(run.keys, run.values, run.weights)


def cut_keys(parts: Iterable[Part], nbytes: int, low: Bound, high: Bound | None) -> list[Bound]:
    """Keys from `low` to `high` with about `nbytes` between two. Each ends a range."""
    try:
        ordered = sorted((part for part in parts if part.last > low), key=lambda part: part.last)
    except TypeError:
        raise RunError(f"{KEY_RULE}, but they differ between tasks") from None
    high = high or (ordered[-1].last if ordered else low)
    cuts, seen = [low], 0
    for part in ordered:
        seen += part.nbytes
        if seen >= nbytes and cuts[-1] < part.last < high:
            cuts, seen = [*cuts, part.last], 0
    return [*cuts, high] if ordered else cuts


class Runs:
    """The sorted runs of one stored collection, as far as they reach into a task's range."""

    def __init__(self, folder: Path, dataset: Dataset, low: Bound, high: Bound) -> None:
        self._folder = folder
        self.parts = [part for part in dataset.parts if part.last > low and part.first <= high]
        self._open: dict[int, Keyed] = {}

    def _read(self, part: Part, high: Bound) -> Keyed:
        batch = self._open.pop(id(part), None) or read_part(self._folder, part)
        assert isinstance(batch, Keyed)
        if part.first < high <= part.last or part.last > high:
            self._open[id(part)] = batch
        return batch

    def _cut(self, part: Part, low: Bound, high: Bound, *, closed: bool) -> Keyed:
        batch = self._read(part, high)
        start = keys.position_of(batch, low, after=True) if part.first <= low else 0
        return cast(Keyed, piece(batch, start, keys.position_of(batch, high, after=closed)))

    def pieces(self, low: Bound, high: Bound, *, closed: bool = True) -> list[Keyed]:
        """Each run's records after key `low`, up to key `high`, and its own if `closed`."""
        reaching = (
            p
            for p in self.parts
            if p.last > low and (p.first < high or (closed and p.first == high))
        )
        pieces = [cut for part in reaching if len(cut := self._cut(part, low, high, closed=closed))]
        if closed:
            self._forget(high)
        return pieces

    def between(self, low: Bound, high: Bound, *, closed: bool = True) -> Keyed | None:
        """The pieces, merged."""
        pieces = self.pieces(low, high, closed=closed)
        return _sorted(pieces) if pieces else None

    def _forget(self, key: Bound) -> None:
        for part in (part for part in self.parts if part.last <= key):
            self._open.pop(id(part), None)

    def wave(self, low: Bound, high: Bound) -> Iterator[Keyed]:
        """As `between`, but the last key's records come a part at a time: it may be a huge one."""
        if batch := self.between(low, high, closed=False):
            yield batch
        for part in (part for part in self.parts if part.first <= high <= part.last):
            whole = self._read(part, high)
            ends = (keys.position_of(whole, high, after=after) for after in (False, True))
            if isinstance(rest := piece(whole, *ends), Keyed) and len(rest):
                yield rest
        self._forget(high)


def waves(
    runs: Sequence[Runs], nbytes: int, low: Bound, high: Bound
) -> Iterator[tuple[Bound, Bound]]:
    return pairwise(cut_keys((part for side in runs for part in side.parts), nbytes, low, high))


def groups(batches: Iterable[Keyed], *, batched: bool) -> Iterator[tuple[Any, Iterator[Any]]]:
    """Each key, with its values or with batches of them. They can be read only once."""

    def pieces() -> Iterator[tuple[Any, Values]]:
        for batch in batches:
            starts = keys.group_starts(batch)
            names = Keyed(batch.keys, batch.key_parts[0]).take(starts).key_records()
            values = batch.values if batched else list(records(batch.values))
            for key, span in zip(names, pairwise([*starts.tolist(), len(batch)]), strict=True):
                yield key, piece(values, *span)

    for key, found in groupby(pieces(), itemgetter(0)):
        values = map(itemgetter(1), found)
        yield key, values if batched else chain.from_iterable(values)
