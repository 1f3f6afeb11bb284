"""Finds each FASTQ read's mate by name, wherever in the input it is."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np
lazy import pyarrow.compute as pc
lazy from pysam import FastxRecord

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation, RecordType
from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads.fastq_batch import FastqBatch, PairBatch, ReadPair
from ppl.runtime.formats.reads.htslib import FASTQ
from ppl.runtime.formats.reads.ragged import Array
from ppl.runtime.records import keys
from ppl.runtime.records.batches import Keyed, Values, concat, piece, take
from ppl.runtime.records.task import count

_UNSTATED = 0
# A pair can stand wherever FASTQ records are filtered, aligned or saved.
_PAIRS = RecordType(("ReadPair", "FastxRecord", "object"))


def _stated_mates(reads: FastqBatch) -> Array:
    """1 or 2, from a name such as "r/1" or from Casava's comment, such as "1:N:0:ACGT"."""
    first, second = (
        np.asarray(pc.match_substring_regex(reads.titles, rf"^\S*(/{n}(\s|$)|\s+{n}:[YN]:)"))
        for n in (1, 2)
    )
    return np.where(first, 1, 2 * second)


@dataclass(frozen=True)
class _ByName(Operation):
    """Gives (name, (mate, read)). `mate` is for inputs that hold only one of the two."""

    mate: int = _UNSTATED

    batched = True
    takes = FASTQ
    __name__ = "read names"

    def __call__(self, batch: Values) -> Keyed:
        reads = FastqBatch.of(batch)
        names = reads.names
        has_suffix = pc.or_(pc.ends_with(names, "/1"), pc.ends_with(names, "/2"))
        names = pc.if_else(has_suffix, pc.utf8_slice_codeunits(names, 0, -2), names)
        mates = np.full(len(reads), self.mate) if self.mate else _stated_mates(reads)
        return Keyed(names, Keyed(mates.astype(np.int8), reads))


class _Matching(Operation):
    """Takes reads in the order of their names. The last name of a batch may go on in the next."""

    batched = True

    def __init__(self, *, wants_orphans: bool) -> None:
        self.__name__ = "orphans" if wants_orphans else "pair"
        self._wants_orphans = wants_orphans
        self._held: list[Values] = []

    def __call__(self, batch: Keyed) -> Values:
        named = cast(Keyed, concat([*self._held, batch]))
        starts = keys.group_starts(named)
        sizes = np.diff(starts, append=len(named))
        self._refuse(named, starts[sizes > 2])
        self._held = [piece(named, starts[-1], len(named))]
        return self._matched(named, starts[:-1], sizes[:-1])

    def finish(self) -> Values | None:
        if not self._held:
            return None
        last = cast(Keyed, self._held.pop())
        return self._matched(last, np.array([0]), np.array([len(last)]))

    @staticmethod
    def _refuse(named: Keyed, rows: Array) -> None:
        if len(rows):
            (name,) = keys.bound_at(named, rows[0])
            raise RunError(
                f"reads cannot be paired by name: more than one first or second read is named "
                f"'{name}'. Pair the files of each run apart."
            )

    def _matched(self, named: Keyed, starts: Array, sizes: Array) -> Values:
        numbered = cast(Keyed, named.values)
        mates, reads = np.asarray(numbered.keys), numbered.values
        orphans, rows = starts[sizes == 1], starts[sizes == 2]
        one, other = mates[rows], mates[rows + 1]
        self._refuse(named, rows[(one == other) & (one != _UNSTATED)])
        if self._wants_orphans:
            return take(reads, orphans)
        count("reads without a mate", len(orphans))
        is_swapped = (one == 2) | (other == 1)
        first, second = take(reads, rows + is_swapped), take(reads, rows + ~is_swapped)
        return PairBatch(FastqBatch.of(first), FastqBatch.of(second))


class Paired(NamedTuple):
    pairs: Collection[ReadPair]
    orphans: Collection[FastxRecord]


def pair(reads: Collection[Any], seconds: Collection[Any] | None = None) -> Paired:
    """Takes all reads as one collection, or the first and the second reads. Gives name order."""
    if seconds is None:
        named: Collection[Any] = reads.transform(_ByName())
    else:
        named = reads.transform(_ByName(1)).union(seconds.transform(_ByName(2)))
    ordered = named.sort()
    pairs: Collection[Any] = ordered.transform(_Matching(wants_orphans=False))
    orphans: Collection[Any] = ordered.transform(_Matching(wants_orphans=True))
    return Paired(
        replace(pairs, record_type=_PAIRS), replace(orphans, record_type=RecordType.of(FASTQ))
    )
