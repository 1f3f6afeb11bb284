"""Loaders, savers and built-in operations for sequencing reads. docs/reads.md has the conventions.

pipeline.load("data", Reads()).filter(MinLength(50)).save("long", Fastq(compressed=True))
"""

from ppl.pipeline.reads.aligning import align
from ppl.pipeline.reads.base_counts import count_bases
from ppl.pipeline.reads.calling import FindVariants
from ppl.pipeline.reads.chunks import chunks_by_region, chunks_by_size
from ppl.pipeline.reads.filters import (
    AlignmentFilter,
    DropUnmapped,
    Flags,
    InRegion,
    MaxLength,
    MinLength,
    MinMappingQuality,
    MinMeanQuality,
    ReadFilter,
)
from ppl.pipeline.reads.pairing import Paired, pair
from ppl.pipeline.reads.sorting import sort_by_position
from ppl.runtime.formats.reads.adam import Adam
from ppl.runtime.formats.reads.alignments import AlignmentBatch, Flag
from ppl.runtime.formats.reads.bam import Bam
from ppl.runtime.formats.reads.batch import ReadBatch
from ppl.runtime.formats.reads.cram import Cram
from ppl.runtime.formats.reads.detection import Reads
from ppl.runtime.formats.reads.fastq import Fastq
from ppl.runtime.formats.reads.fastq_batch import FastqBatch, PairBatch, ReadPair
from ppl.runtime.formats.reads.ragged import Ragged
from ppl.runtime.formats.reads.sam import Sam

__all__ = [
    "Adam",
    "AlignmentBatch",
    "AlignmentFilter",
    "Bam",
    "Cram",
    "DropUnmapped",
    "Fastq",
    "FastqBatch",
    "FindVariants",
    "Flag",
    "Flags",
    "InRegion",
    "MaxLength",
    "MinLength",
    "MinMappingQuality",
    "MinMeanQuality",
    "PairBatch",
    "Paired",
    "Ragged",
    "ReadBatch",
    "ReadFilter",
    "ReadPair",
    "Reads",
    "Sam",
    "align",
    "chunks_by_region",
    "chunks_by_size",
    "count_bases",
    "pair",
    "sort_by_position",
]
