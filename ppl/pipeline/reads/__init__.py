"""Loaders, savers and built-in operations for sequencing reads. docs/reads.md has the conventions.

pipeline.load("data", Reads()).filter(MinLength(50)).save("long", Fastq(compressed=True))
"""

from ppl.runtime.formats.reads.alignments import AlignmentBatch
from ppl.runtime.formats.reads.bam import Bam
from ppl.runtime.formats.reads.batch import ReadBatch
from ppl.runtime.formats.reads.cram import Cram
from ppl.runtime.formats.reads.detection import Reads
from ppl.runtime.formats.reads.fastq import Fastq
from ppl.runtime.formats.reads.fastq_batch import FastqBatch
from ppl.runtime.formats.reads.ragged import Ragged
from ppl.runtime.formats.reads.sam import Sam

__all__ = [
    "AlignmentBatch",
    "Bam",
    "Cram",
    "Fastq",
    "FastqBatch",
    "Ragged",
    "ReadBatch",
    "Reads",
    "Sam",
]
