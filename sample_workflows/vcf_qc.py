"""The call rate of each site that passes quality control.

ppl run sample_workflows/vcf_qc.py -i data=sample_workflows/variants.vcf
"""

from ppl.pipeline import Pipeline
from ppl.pipeline.variants import CallRate, DropDuplicates, DropIndels, DropMonomorphic, Variants

pipeline = Pipeline("VCF quality control")
(
    pipeline.load("data", Variants())
    .filter(DropMonomorphic)
    .filter(DropDuplicates)
    .filter(DropIndels)
    .map(CallRate)
    .save("result")
)
