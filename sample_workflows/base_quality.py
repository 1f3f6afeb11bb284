"""The mean Phred quality at each position of the reads, counted from 0.

ppl run sample_workflows/base_quality.py -i data=sample_workflows/reads/reads_1.fastq
"""

import numpy as np

from ppl.pipeline import Keyed, Pipeline, batched
from ppl.pipeline.reads import ReadBatch, Reads


@batched
def qualities_by_position(reads: ReadBatch) -> Keyed:
    totals, counts = reads.qualities.sums_by_position()
    return Keyed(np.arange(len(totals)), totals, weights=counts)


pipeline = Pipeline("base quality")
pipeline.load("data", Reads()).transform(qualities_by_position).mean().save("result")
