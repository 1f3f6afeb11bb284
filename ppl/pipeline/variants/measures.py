"""Figures for each site, and keys for chunks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ppl.pipeline.operations import Operation, PipelineError
from ppl.runtime.formats.variants import arrays
from ppl.runtime.formats.variants.batch import RECORD_TYPE, Fractions, VariantBatch
from ppl.runtime.records.batches import Keyed, Values, concat
from ppl.runtime.records.task import Side, resolved


def _or_none(shares: Fractions) -> Values:
    """JSON has no NaN."""
    is_undefined = np.isnan(shares)
    if not is_undefined.any():
        return shares
    return [None if no else share for share, no in zip(shares.tolist(), is_undefined, strict=True)]


def _runs(batch: Values) -> list[VariantBatch]:
    """At least one."""
    return list(VariantBatch.runs(batch)) or [VariantBatch.of(batch)]


class CallRate(Operation):
    """Gives CHROM:POS, and the share of samples that have no missing allele."""

    batched = True
    takes = RECORD_TYPE

    def __call__(self, batch: Values) -> Keyed:
        runs = _runs(batch)
        rates = np.concatenate([run.call_rates for run in runs])
        return Keyed(concat([run.loci for run in runs]), _or_none(rates))


class AlleleFrequency(Operation):
    """Gives CHROM:POS:REF:ALT for each alternate allele, and its share of the alleles called."""

    batched = True
    takes = RECORD_TYPE

    def __call__(self, batch: Values) -> Keyed:
        runs = _runs(batch)
        keys = [
            f"{locus}:{ref}:{alt}"
            for run in runs
            for locus, (ref, *alts) in zip(run.loci, run.alleles.to_pylist(), strict=True)
            for alt in alts
        ]
        return Keyed(keys, _or_none(np.concatenate(list(map(self._of_alternates, runs)))))

    @staticmethod
    def _of_alternates(variants: VariantBatch) -> Fractions:
        shares = variants.allele_frequencies
        refs = arrays.offsets_for(arrays.lengths_of(shares))[:-1]
        return np.delete(arrays.as_numpy(shares.flatten(), np.float64), refs)


@dataclass(frozen=True)
class Chunks(Operation):
    """For `split`: the key (contig, first, last) of the stretch of this many bases that holds POS."""

    bases: int | Side[int] = 20_000_000

    batched = True
    takes = RECORD_TYPE

    def __post_init__(self) -> None:
        if not isinstance(self.bases, Side):
            self.setup()

    def setup(self) -> None:
        if not isinstance(bases := resolved(self.bases), int) or bases < 1:
            raise PipelineError(f"Chunks takes a whole number of bases from 1, not {bases}")

    def __call__(self, batch: Values) -> tuple[Values, Values, Values]:
        runs, bases = _runs(batch), resolved(self.bases)
        positions = np.concatenate([run.positions for run in runs])
        # Position 0, a telomere, goes with the first chunk.
        before = np.maximum(positions - 1, 0) // bases * bases
        return concat([run.contigs for run in runs]), before + 1, before + bases
