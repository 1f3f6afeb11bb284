"""Filters for reads. Like every filter, each is true for the records that it keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ppl.pipeline.operations import Operation
from ppl.runtime.errors import RunError, suggestion
from ppl.runtime.formats.reads.alignments import AlignmentBatch, Flag
from ppl.runtime.formats.reads.batch import ReadBatch
from ppl.runtime.formats.reads.fastq_batch import PairBatch
from ppl.runtime.formats.reads.htslib import ALIGNMENT, FASTQ
from ppl.runtime.formats.reads.ragged import Array
from ppl.runtime.records.batches import Values
from ppl.runtime.records.task import Side, resolved


class ReadFilter(Operation, ABC):
    """A base for filters of any format's columns. A pair is kept only if both its reads are."""

    batched = True
    takes = FASTQ, ALIGNMENT

    @abstractmethod
    def keeps(self, reads: ReadBatch) -> Array: ...

    def __call__(self, batch: Values) -> Array:
        if PairBatch.holds(batch):
            pairs = PairBatch.of(batch)
            both: Array = self.keeps(pairs.first) & self.keeps(pairs.second)
            return both
        return self.keeps(ReadBatch.of(batch))


@dataclass(frozen=True)
class MinLength(ReadFilter):
    bases: int | Side[int]

    def keeps(self, reads: ReadBatch) -> Array:
        return reads.lengths >= resolved(self.bases)


@dataclass(frozen=True)
class MaxLength(ReadFilter):
    bases: int | Side[int]

    def keeps(self, reads: ReadBatch) -> Array:
        return reads.lengths <= resolved(self.bases)


@dataclass(frozen=True)
class MinMeanQuality(ReadFilter):
    """By the arithmetic mean of the Phred scores. Reads without qualities are dropped."""

    least: float | Side[float]

    def keeps(self, reads: ReadBatch) -> Array:
        return reads.qualities.means() >= resolved(self.least)


class AlignmentFilter(Operation, ABC):
    """A base for filters of the columns that only alignments have."""

    batched = True
    takes = ALIGNMENT

    @abstractmethod
    def keeps(self, reads: AlignmentBatch) -> Array: ...

    def __call__(self, batch: Values) -> Array:
        return self.keeps(AlignmentBatch.of(batch))


@dataclass(frozen=True)
class Flags(AlignmentFilter):
    """Keeps reads that have all `required` flags and none of the `excluded`."""

    required: int = 0
    excluded: int = 0

    def keeps(self, reads: AlignmentBatch) -> Array:
        required, excluded = int(self.required), int(self.excluded)
        kept: Array = (reads.flags & required == required) & (reads.flags & excluded == 0)
        return kept


class DropUnmapped(Flags):
    def __init__(self) -> None:
        super().__init__(excluded=Flag.UNMAPPED)


@dataclass(frozen=True)
class MinMappingQuality(AlignmentFilter):
    """As in samtools, 255, which stands for "unavailable", passes."""

    least: int | Side[int]

    def keeps(self, reads: AlignmentBatch) -> Array:
        return reads.mapping_qualities >= resolved(self.least)


@dataclass(frozen=True)
class InRegion(AlignmentFilter):
    """Keeps reads that overlap the region. Its ends count from 1, and both belong to it."""

    contig: str | Side[str]
    first: int | Side[int] = 1
    last: int | Side[int] = np.iinfo(np.int64).max

    def keeps(self, reads: AlignmentBatch) -> Array:
        contig, known = resolved(self.contig), reads.header.contig_ids
        if contig not in known:
            raise RunError(
                f"the reads have no contig '{contig}'. {suggestion(contig, list(known))}"
            )
        overlaps = (reads.ends >= resolved(self.first)) & (reads.positions < resolved(self.last))
        kept: Array = overlaps & (reads.contig_ids == known[contig])
        return kept
