"""Runs bcftools on each chunk of a VCF file, and puts the results together as one file.

ppl run sample_workflows/vcf_chunks.py -i data=sample_workflows/variants.vcf -i bases=5000 --out out
"""

from ppl.pipeline import Pipeline
from ppl.pipeline.variants import Chunks, Variants, Vcf

pipeline = Pipeline("bcftools for each chunk", programs=["bcftools"])
bases = pipeline.parameter("bases", int, default=1_000_000)
(
    pipeline.load("data", Variants())
    .split(Chunks(bases))
    .execute('bcftools +fill-tags "$INPUT" --no-version -- -t AC,AN,HWE', Vcf(), Variants())
    .values()
    .save("result", Vcf(compressed=True))
)
