"""Finds single-base variants in base counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np
import pyarrow as pa

from ppl.pipeline.operations import Operation, PipelineError
from ppl.runtime.errors import RunError, suggestion
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.ragged import Array
from ppl.runtime.formats.reads.reference import IndexedFasta, ReferenceSetting, path_of
from ppl.runtime.formats.variants.batch import RECORD_TYPE, VariantBatch
from ppl.runtime.formats.variants.htslib import header_of
from ppl.runtime.formats.variants.vcf import VcfBatch
from ppl.runtime.records import keys
from ppl.runtime.records.batches import Keyed, Values, records
from ppl.runtime.records.task import Side, resolved

_BASES = "ACGT"
_FIELDS = (
    '##INFO=<ID=DP,Number=1,Type=Integer,Description="Reads that show A, C, G or T">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads that show each allele">',
)
# The most of the reference that is fetched at once.
_STRETCH = 1_000_000


@dataclass
class FindVariants(Operation):
    """For `transform`, after `count_bases`. Gives VCF records of one diploid sample.

    A base is an allele where at least `min_share` of at least `min_depth` reads show it.
    """

    reference: ReferenceSetting
    min_depth: int | Side[int] = 8
    min_share: float | Side[float] = 0.2
    sample: str | Side[str] = "sample"

    batched = True
    takes = "builtins.tuple"
    gives = RECORD_TYPE

    def setup(self) -> None:
        if not 0 < (share := resolved(self.min_share)) <= 1:
            raise PipelineError(f"min_share is above 0 and at most 1, not {share}")
        if not (path := path_of(self.reference)):
            raise RunError("variants cannot be found without a reference")
        self._fasta, self._header = IndexedFasta(path), pysam.VariantHeader()
        for name, length in zip(self._fasta.file.references, self._fasta.file.lengths, strict=True):
            self._header.contigs.add(name, length)
        for line in _FIELDS:
            self._header.add_line(line)
        self._header.add_sample(resolved(self.sample))

    def __call__(self, batch: Values) -> VariantBatch:
        pairs = keys.with_key_arrays(cast(Keyed, keys.as_pairs(batch)))
        contigs, positions = cast(tuple[pa.Array, pa.Array], pairs.key_parts)
        table = pairs.values
        if not isinstance(table, pa.RecordBatch):
            table = pa.RecordBatch.from_pylist(records(table))
        counts, positions = np.stack([table[base] for base in _BASES], 1), positions.to_numpy()
        stretches = Keyed((contigs, pa.array(positions // _STRETCH)), table)
        found: list[pysam.VariantRecord] = []
        for start, stop in pairwise([*keys.group_starts(stretches), len(pairs)]):
            found += self._found(contigs[start].as_py(), positions[start:stop], counts[start:stop])
        # Even without records, it takes the header to a saver.
        return VcfBatch.of_records(header_of(self._header), found)

    def _reference_bases(self, contig: str, positions: Array) -> Array:
        fasta, first, last = self._fasta.file, int(positions.min()), int(positions.max())
        if contig not in fasta:
            hint = suggestion(contig, fasta.references)
            raise RunError(f"the reads' contig '{contig}' is not in the reference. {hint}")
        bases = fasta.fetch(contig, first - 1, last).upper().encode()
        if len(bases) <= last - first:
            raise RunError(f"reads reach {contig}:{last}, which is past its end in the reference")
        return np.asarray(np.frombuffer(bases, np.uint8).take(positions - first))

    def _found(self, contig: str, positions: Array, counts: Array) -> Iterator[pysam.VariantRecord]:
        is_reference = self._reference_bases(contig, positions)[:, None] == list(_BASES.encode())
        depths = counts.sum(axis=1)
        is_allele = counts / np.maximum(depths, 1)[:, None] >= resolved(self.min_share)
        is_site = is_reference.any(axis=1) & (is_allele & ~is_reference).any(axis=1)
        for row in np.flatnonzero(is_site & (depths >= resolved(self.min_depth))):
            reference, position = int(is_reference[row].argmax()), int(positions[row])
            by_count: list[int] = np.argsort(-counts[row], kind="stable").tolist()
            seen = [base for base in by_count if is_allele[row, base]]
            alleles = [reference, *(base for base in seen if base != reference)]
            record = self._header.new_record(
                contig, position - 1, position, tuple(_BASES[base] for base in alleles)
            )
            record.info["DP"] = int(depths[row])
            record.samples[0]["GT"] = tuple(sorted(map(alleles.index, (2 * seen)[:2])))
            record.samples[0]["AD"] = counts[row, alleles].tolist()
            yield record
