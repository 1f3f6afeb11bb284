"""Loaders, a saver and built-in operations for VCF and BCF. docs/variants.md has the conventions.

pipeline.load("data", Variants()).filter(MinMaf(0.01)).save("common", Vcf(compressed=True))
"""

from ppl.pipeline.variants.filters import (
    DropDuplicates,
    DropIndels,
    DropInvalidAlleles,
    DropMonomorphic,
    MinCallRate,
    MinMaf,
    VariantFilter,
)
from ppl.pipeline.variants.measures import AlleleFrequency, CallRate
from ppl.pipeline.variants.ordering import Chunks, sort_sites
from ppl.pipeline.variants.panel import FrequencyCheck, check_frequencies
from ppl.runtime.formats.variants.alleles import AlleleType
from ppl.runtime.formats.variants.batch import VariantBatch
from ppl.runtime.formats.variants.genotypes import ABSENT, MISSING
from ppl.runtime.formats.variants.loader import Variants
from ppl.runtime.formats.variants.saver import Vcf

__all__ = [
    "ABSENT",
    "MISSING",
    "AlleleFrequency",
    "AlleleType",
    "CallRate",
    "Chunks",
    "DropDuplicates",
    "DropIndels",
    "DropInvalidAlleles",
    "DropMonomorphic",
    "FrequencyCheck",
    "MinCallRate",
    "MinMaf",
    "VariantBatch",
    "VariantFilter",
    "Variants",
    "Vcf",
    "check_frequencies",
    "sort_sites",
]
