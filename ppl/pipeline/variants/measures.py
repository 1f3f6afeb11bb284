"""Figures for each site."""

import numpy as np

from ppl.pipeline.operations import Operation
from ppl.runtime.formats import arrays
from ppl.runtime.formats.arrays import Fractions
from ppl.runtime.formats.variants.alleles import alternates_of
from ppl.runtime.formats.variants.batch import RECORD_TYPE, VariantBatch
from ppl.runtime.outputs.writers import join_texts
from ppl.runtime.records.batches import Keyed, Values, concat


def _or_none(shares: Fractions) -> Values:
    """JSON has no NaN."""
    is_undefined = np.isnan(shares)
    return arrays.as_arrow(shares, ~is_undefined) if is_undefined.any() else shares


class CallRate(Operation):
    """Gives CHROM:POS, and the share of samples that have no missing allele."""

    batched = native = True
    takes = RECORD_TYPE

    def __call__(self, batch: Values) -> Keyed:
        runs = VariantBatch.runs(batch)
        rates = np.concatenate([run.call_rates for run in runs])
        return Keyed(concat([run.loci for run in runs]), _or_none(rates))


class AlleleFrequency(Operation):
    """For `transform`: CHROM:POS:REF:ALT for each ALT, and its share of the alleles called."""

    batched = native = True
    takes = RECORD_TYPE

    def __call__(self, batch: Values) -> Keyed:
        keys, shares = [], []
        for run in VariantBatch.runs(batch):
            sites, refs, alts = alternates_of(run.alleles)
            ref, alt = (run.alleles.flatten().take(arrays.as_arrow(at)) for at in (refs, alts))
            keys.append(join_texts(run.loci.take(arrays.as_arrow(sites)), ":", ref, ":", alt))
            shares.append(np.asarray(run.allele_frequencies.flatten())[alts])
        return Keyed(concat(keys), _or_none(np.concatenate(shares)))
