"""Puts reads in chunks, for `execute` or `summarize`. No chunk depends on how a run is split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation, PipelineError
from ppl.runtime.formats.arrays import ranges
from ppl.runtime.formats.reads.alignments import AlignmentBatch
from ppl.runtime.formats.reads.htslib import ALIGNMENT
from ppl.runtime.formats.reads.ragged import Array
from ppl.runtime.records.batches import Keyed, Values
from ppl.runtime.records.task import Side, current, resolved


@dataclass
class _Sized(Operation):
    size: int | Side[int]

    batched = True

    def __post_init__(self) -> None:
        if not isinstance(self.size, Side):
            self._checked_size()

    def _checked_size(self) -> int:
        if not isinstance(size := resolved(self.size), int) or size < 1:
            raise PipelineError(f"the size of a chunk is a whole number from 1, not {size!r}")
        return size


class _Consecutive(_Sized):
    __name__ = "chunks by size"

    def setup(self) -> None:
        self._position = current.get().position

    def __call__(self, batch: Values) -> Array:
        start, self._position = self._position, self._position + len(batch)
        return np.arange(start, self._position) // self._checked_size()


def chunks_by_size[T](reads: Collection[T], size: int | Side[int]) -> Collection[tuple[int, T]]:
    """The first `size` records get the key 0, the next get 1, and so on."""
    # Only committed records have known positions.
    chunks: Collection[Any] = reads.cache().split(_Consecutive(size))
    return chunks


@dataclass
class _Regions(_Sized):
    overlapping: bool

    takes = ALIGNMENT
    __name__ = "chunks by region"

    def __call__(self, batch: Values) -> Keyed:
        reads, size = AlignmentBatch.of(batch), self._checked_size()
        chunks = np.maximum(reads.positions, 0) // size
        if self.overlapping:
            lasts = np.where(reads.contig_ids < 0, chunks, np.maximum(reads.ends - 1, 0) // size)
            reads = reads.take(np.repeat(np.arange(len(reads)), lasts - chunks + 1))
            chunks = ranges(chunks, lasts - chunks + 1)
        is_placed = reads.contig_ids >= 0
        ends = (chunks * size + 1) * is_placed, (chunks + 1) * size * is_placed
        return Keyed((reads.contigs, *ends), reads)


def chunks_by_region[T](
    reads: Collection[T], bases: int | Side[int], *, overlapping: bool = False
) -> Collection[tuple[tuple[str, int, int], T]]:
    """Keys are (contig, first, last), counted from 1, and ("*", 0, 0) for reads without a contig.

    A read goes to the region in which it starts, or with `overlapping` to all that it touches.
    """
    chunks: Collection[Any] = reads.transform(_Regions(bases, overlapping))
    return replace(chunks, value_type=reads.record_type)
