"""Runs bcftools on each chunk of a VCF file, and puts the results together as one file.

ppl run sample_workflows/vcf_chunks.py -i data=sample_workflows/variants.vcf -i bases=5000 --out out
"""

from ppl.pipeline import Pipeline
from ppl.pipeline.variants import Chunks, Variants, Vcf, sort_sites

pipeline = Pipeline("bcftools for each chunk", programs=["bcftools"])
bases = pipeline.parameter("bases", int, default=1_000_000)
chunks = pipeline.load("data", Variants()).split(Chunks(bases))
tagged = chunks.execute(
    'bcftools +fill-tags "$INPUT" --no-version -- -t AC,AN,AF', Vcf(), Variants()
)
sort_sites(tagged.values()).save("result", Vcf(compressed=True))
