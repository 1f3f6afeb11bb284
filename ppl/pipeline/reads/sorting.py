"""Sorts alignments by position."""

from dataclasses import dataclass, replace
from typing import Any

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation
from ppl.runtime.formats.reads.alignments import AlignmentBatch, Flag
from ppl.runtime.formats.reads.header import Header, merged
from ppl.runtime.formats.reads.htslib import ALIGNMENT
from ppl.runtime.records.batches import Keyed, Values
from ppl.runtime.records.task import Side


class _Headers(Operation):
    batched = True
    takes = ALIGNMENT
    __name__ = "headers"

    def __init__(self) -> None:
        self._seen: dict[Header, None] = {}

    def __call__(self, batch: Values) -> None:
        self._seen[AlignmentBatch.of(batch).header] = None

    def finish(self) -> list[Header]:
        return list(self._seen)


@dataclass(frozen=True)
class _ByPlace(Operation):
    # Of all inputs, which may number their contigs differently.
    header: Side[Header]

    batched = True
    __name__ = "places"

    def __call__(self, batch: Values) -> Keyed:
        header = self.header.value
        reads = AlignmentBatch(header, AlignmentBatch.of(batch).packed_for(header))
        is_reverse = reads.flags & Flag.REVERSE.value != 0
        # Reads without a contig come last.
        return Keyed((reads.contig_ids % 2**31, 2 * reads.positions + is_reverse), reads)


def sort_by_position[T](reads: Collection[T]) -> Collection[T]:
    """In the order of `samtools sort`: by contig as in the header, position, and strand."""
    headers: Collection[Header] = reads.transform(_Headers())
    placed: Collection[Any] = reads.transform(_ByPlace(headers.collect(merged)))
    return replace(placed.sort().values(), record_type=reads.record_type)
