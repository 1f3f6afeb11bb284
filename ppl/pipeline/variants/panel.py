"""Compares a study's allele frequencies with a reference panel's, as is done before imputation.

The two meet a stretch of the genome at a time, so neither has to fit in memory.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from pysam import VariantRecord

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation
from ppl.runtime.formats import arrays
from ppl.runtime.formats.variants import info
from ppl.runtime.formats.variants.alleles import alternates_of
from ppl.runtime.formats.variants.batch import RECORD_TYPE, VariantBatch
from ppl.runtime.records.batches import Keyed, Values
from ppl.runtime.records.task import Side, count, resolved

type Status = Literal["match", "switched", "flipped", "flipped and switched", "mismatch", "absent"]
type Locus = tuple[str, int]

_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}
_STRETCH_BASES = 1_000_000


@dataclass(frozen=True)
class FrequencyCheck:
    """One alternate allele of the study."""

    ref: str
    alt: str
    status: Status
    frequency: float | None
    # That of the same allele, however the panel writes it.
    panel_frequency: float | None = None
    chi_square: float | None = None
    outlier: bool = False


class _Allele(NamedTuple):
    in_panel: bool
    position: int
    ref: str
    alt: str
    ref_frequency: float | None
    frequency: float | None
    # How many alleles were called at its site, or 0 if that is not known.
    called: int


@dataclass(frozen=True)
class AlleleFigures(Operation):
    """Batches whose columns are those of `_Allele`, under the key of their stretch."""

    in_panel: bool

    batched = native = True
    takes = RECORD_TYPE
    gives = "tuple"

    def __call__(self, batch: Values) -> Iterator[Keyed]:
        for run in VariantBatch.runs(batch):
            shares = np.asarray(run.allele_frequencies.flatten())
            if not run.samples and np.isnan(shares).any():
                shares = np.where(np.isnan(shares), info.by_allele(run, "AF", 1), shares)
            sites, *places = alternates_of(run.alleles)
            columns = [
                np.full(len(sites), self.in_panel),
                run.positions[sites],
                *(run.alleles.flatten().take(arrays.as_arrow(at)) for at in places),
                *(arrays.as_arrow(shares[at], ~np.isnan(shares[at])) for at in places),
                run.called_alleles[sites],
            ]
            key = run.contigs.take(arrays.as_arrow(sites)), run.positions[sites] // _STRETCH_BASES
            yield Keyed(key, pa.record_batch(columns, names=_Allele._fields))


def _spellings(ref: str, alt: str) -> Iterator[tuple[Status, str, str, bool]]:
    """REF and ALT as a panel might have them, likeliest first, and whether they are exchanged."""
    yield "match", ref, alt, False
    # Exchanging an indel's alleles makes an insertion of a deletion, which is another variant.
    if ref in _COMPLEMENT and alt in _COMPLEMENT:
        yield "switched", alt, ref, True
        yield "flipped", _COMPLEMENT[ref], _COMPLEMENT[alt], False
        yield "flipped and switched", _COMPLEMENT[alt], _COMPLEMENT[ref], True


def _look_up(ours: _Allele, panel: list[_Allele]) -> tuple[Status, float | None, int]:
    for status, ref, alt, is_switched in _spellings(ours.ref.upper(), ours.alt.upper()):
        for theirs in panel:
            if theirs.ref.upper() == ref and theirs.alt.upper() == alt:
                share = theirs.ref_frequency if is_switched else theirs.frequency
                return status, share, theirs.called
    return "mismatch" if panel else "absent", None, 0


def _chi_square(ours: float, our_size: int, theirs: float, their_size: int) -> float:
    """Pearson's, for the two-by-two table of allele counts."""
    pooled = (ours * our_size + theirs * their_size) / (our_size + their_size)
    variance = pooled * (1 - pooled) * (1 / our_size + 1 / their_size)
    return (ours - theirs) ** 2 / variance if variance else 0.0


def _check(ours: _Allele, panel: list[_Allele], limit: float) -> FrequencyCheck:
    status, theirs, their_size = _look_up(ours, panel)
    known = ours.ref, ours.alt, status, ours.frequency, theirs
    if ours.frequency is None or theirs is None or not ours.called:
        return FrequencyCheck(*known)
    chi_square = _chi_square(ours.frequency, ours.called, theirs, their_size or ours.called)
    return FrequencyCheck(*known, chi_square, chi_square > limit)


def _alleles_in(table: pa.Table) -> Iterator[_Allele]:
    return map(_Allele, *table.to_pydict().values())


@dataclass(frozen=True)
class CompareWithPanel(Operation):
    limit: float | Side[float]

    batched = True
    gives = "tuple"

    def __call__(
        self, stretch: Locus, batches: Iterator[pa.RecordBatch]
    ) -> Iterator[tuple[Locus, FrequencyCheck]]:
        both, limit = pa.Table.from_batches(batches), resolved(self.limit)
        study = both.filter(pc.invert(both["in_panel"])).sort_by("position")
        # A panel has far more sites than a study, and the others need never become objects.
        is_shared = pc.and_(both["in_panel"], pc.is_in(both["position"], study["position"]))
        panel = defaultdict(list)
        for allele in _alleles_in(both.filter(is_shared)):
            panel[allele.position].append(allele)
        for allele in _alleles_in(study):
            check = _check(allele, panel[allele.position], limit)
            count(check.status)
            count("outlier", check.outlier)
            yield (stretch[0], allele.position), check


def check_frequencies(
    study: Collection[VariantRecord],
    panel: Collection[VariantRecord],
    limit: float | Side[float] = 300,
) -> Collection[tuple[Locus, FrequencyCheck]]:
    """A check for each of the study's alternate alleles, under the key (contig, position).

    Frequencies come from genotypes, or from INFO in a file without samples. An allele whose
    chi-square is above `limit` is an outlier.
    """
    ours: Collection[Any] = study.transform(AlleleFigures(in_panel=False))
    both: Collection[Any] = ours.union(panel.transform(AlleleFigures(in_panel=True)))
    return both.summarize(CompareWithPanel(limit))
