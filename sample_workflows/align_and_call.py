"""Pairs and aligns FASTQ reads, and finds the bases in which they differ from the reference.

ppl run sample_workflows/align_and_call.py -i 'data=sample_workflows/reads/*.fastq' \\
    -i reference=sample_workflows/reads/reference.fa --out out
"""

from ppl.pipeline import Pipeline, reads
from ppl.pipeline.variants import Vcf

pipeline = Pipeline("align and call variants")
reference = pipeline.side_file("reference")
pairs = reads.pair(pipeline.load("data", reads.Fastq())).pairs
aligned = reads.align(pairs.filter(reads.MinMeanQuality(20)), reference)
reads.sort_by_position(aligned).save("alignments", reads.Bam())
counts = reads.count_bases(aligned.filter(reads.MinMappingQuality(20)))
counts.transform(reads.FindVariants(reference)).save("variants", Vcf())
