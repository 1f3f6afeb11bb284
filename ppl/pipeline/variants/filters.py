"""Quality control. Like every filter, each is true for the sites that it keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ppl.pipeline.operations import Operation, PipelineError
from ppl.runtime.formats import arrays
from ppl.runtime.formats.arrays import Mask
from ppl.runtime.formats.variants.alleles import AlleleType
from ppl.runtime.formats.variants.batch import RECORD_TYPE, VariantBatch
from ppl.runtime.records.batches import Values
from ppl.runtime.records.task import Side, count, resolved


class VariantFilter(Operation, ABC):
    """A base for filters that look at columns, whatever form the variants arrive in."""

    batched = native = True
    takes = RECORD_TYPE

    @abstractmethod
    def keeps(self, variants: VariantBatch) -> Mask: ...

    def __call__(self, batch: Values) -> Mask:
        return np.concatenate(list(map(self.keeps, VariantBatch.runs(batch))))


def _report_uncalled(variants: VariantBatch) -> None:
    """A file without genotypes would otherwise lose every site in silence."""
    count("sites with no allele called", int((variants.called_alleles == 0).sum()))


class DropMonomorphic(VariantFilter):
    """Drops sites where no alternate allele is called."""

    def keeps(self, variants: VariantBatch) -> Mask:
        _report_uncalled(variants)
        return variants.called_alternates > 0


class DropDuplicates(VariantFilter):
    """Drops sites that have DUP among their filters."""

    def keeps(self, variants: VariantBatch) -> Mask:
        return ~variants.has_filter("DUP")


class DropIndels(VariantFilter):
    """Drops sites where any alternate allele, called or not, is an insertion or a deletion."""

    def keeps(self, variants: VariantBatch) -> Mask:
        is_free: Mask = variants.types & AlleleType.INDEL.value == 0
        return is_free


class DropInvalidAlleles(VariantFilter):
    """Drops sites where an allele has anything but A, C, G and T, in either case."""

    def keeps(self, variants: VariantBatch) -> Mask:
        is_valid = pc.match_substring_regex(variants.alleles.flatten(), "^[ACGTacgt]+$")
        counts = arrays.lengths_of(variants.alleles)
        return arrays.by_list(np.logical_and, np.asarray(is_valid), counts)


@dataclass(frozen=True)
class _Threshold(VariantFilter):
    least: float | Side[float]

    def __post_init__(self) -> None:
        if not isinstance(self.least, Side):
            self.setup()

    def setup(self) -> None:
        if not 0 <= (least := resolved(self.least)) <= 1:
            raise PipelineError(f"{type(self).__name__} takes a share from 0 to 1, not {least}")


class MinCallRate(_Threshold):
    """Keeps sites where at least this share of the samples has no missing allele."""

    def keeps(self, variants: VariantBatch) -> Mask:
        return variants.call_rates >= resolved(self.least)


class MinMaf(_Threshold):
    """Keeps sites where the second most common allele has at least this share of those called."""

    def keeps(self, variants: VariantBatch) -> Mask:
        _report_uncalled(variants)
        return variants.minor_allele_frequencies >= resolved(self.least)
