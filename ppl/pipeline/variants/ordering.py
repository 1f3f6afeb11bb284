"""Keys by place in the genome."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
lazy from pysam import VariantRecord

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation, PipelineError
from ppl.runtime.data.columns import Positions
from ppl.runtime.formats.variants.batch import RECORD_TYPE, VariantBatch
from ppl.runtime.records.batches import Values, concat
from ppl.runtime.records.task import Side, resolved

_SEX_AND_ORGANELLE = ("X", "Y", "M", "MT")


def _places(batch: Values) -> tuple[pa.Array, Positions]:
    runs = VariantBatch.runs(batch)
    return concat([run.contigs for run in runs]), np.concatenate([run.positions for run in runs])


@dataclass(frozen=True)
class Chunks(Operation):
    """For `split`: the key (contig, first, last) of the stretch of `bases` that holds POS."""

    bases: int | Side[int] = 20_000_000

    batched = native = True
    takes = RECORD_TYPE

    def __post_init__(self) -> None:
        if not isinstance(self.bases, Side):
            self.setup()

    def setup(self) -> None:
        if not isinstance(bases := resolved(self.bases), int) or not 1 <= bases <= 2**60:
            raise PipelineError(f"Chunks takes a whole number of bases from 1, not {bases}")

    def __call__(self, batch: Values) -> tuple[Values, Values, Values]:
        (contigs, positions), bases = _places(batch), resolved(self.bases)
        # Position 0, a telomere, goes with the first chunk.
        before = np.maximum(positions - 1, 0) // bases * bases
        return contigs, before + 1, before + bases


def _sortable(contig: str) -> str:
    """It follows from the name alone, since the headers of several files may disagree."""
    name = contig.removeprefix("chr")
    if name in _SEX_AND_ORGANELLE:
        return f"1{_SEX_AND_ORGANELLE.index(name)}\t{contig}"
    padded = re.sub("[0-9]+", lambda number: number[0].zfill(12), name)
    return f"{0 if name.isdecimal() else 2}{padded}\t{contig}"


class GenomeOrder(Operation):
    batched = native = True
    takes = RECORD_TYPE

    def __call__(self, batch: Values) -> tuple[Values, Values]:
        contigs, positions = _places(batch)
        encoded = contigs.dictionary_encode()
        names = pa.array(map(_sortable, encoded.dictionary.to_pylist()), pa.large_string())
        return names.take(encoded.indices), positions


def sort_sites(variants: Collection[VariantRecord]) -> Collection[VariantRecord]:
    """By contig (1, 2, ..., 10, ..., X, Y, M, then the others), and then by position."""
    keyed: Collection[tuple[Any, VariantRecord]] = variants.split(GenomeOrder)
    return keyed.sort().values()
