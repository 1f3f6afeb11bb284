"""The alleles of a study whose frequency or strand disagrees with a reference panel.

ppl run sample_workflows/panel_check.py -i data=sample_workflows/variants.vcf \\
    -i panel=sample_workflows/panel.vcf
"""

from ppl.pipeline import Pipeline
from ppl.pipeline.variants import DropInvalidAlleles, MinCallRate, Variants, check_frequencies

pipeline = Pipeline("allele-frequency check")
study = pipeline.load("data", Variants()).filter(DropInvalidAlleles).filter(MinCallRate(0.75))
checks = check_frequencies(study, pipeline.load("panel", Variants()), limit=20)
checks.filter(lambda pair: pair[1].outlier or pair[1].status != "match").save("result")
