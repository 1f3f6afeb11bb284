"""How many reads there are of each length.

ppl run sample_workflows/read_length.py -i data=sample_workflows/reads/reads_1.fastq
"""

from ppl.pipeline import Pipeline, batched
from ppl.pipeline.reads import Reads

pipeline = Pipeline("read length")
pipeline.load("data", Reads()).map(batched(lambda reads: reads.lengths)).count().save("result")
