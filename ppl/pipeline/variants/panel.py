"""Compares a study's allele frequencies with a reference panel's, as is done before imputation.

Both are sorted by position and read side by side, so neither has to fit in memory.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation
from ppl.runtime.formats.variants.batch import RECORD_TYPE, VariantBatch
from ppl.runtime.records.batches import Values
from ppl.runtime.records.task import Side, count, resolved

if TYPE_CHECKING:
    from pysam import VariantRecord

Status = Literal["match", "switched", "flipped", "flipped and switched", "mismatch", "absent"]
Locus = tuple[str, int]

_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}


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


class _Site(NamedTuple):
    in_panel: bool
    alleles: list[str]
    # Of each allele. None if they are not known.
    frequencies: list[float] | None
    # How many alleles were called, if that is known.
    called: int | None


def _numbers(value: Any) -> list[float]:
    """An INFO field's, whether or not the header declares it. None of them if one is missing."""
    items = value.split(",") if isinstance(value, str) else value
    items = items if isinstance(items, list) else [items]
    return [] if None in items or "." in items else list(map(float, items))


def _stated(alleles: int, ac: Any, an: Any, af: Any) -> tuple[list[float] | None, int | None]:
    counts, called = _numbers(ac), int(sum(_numbers(an)))
    shares = [n / called for n in counts] if counts and called else _numbers(af)
    if len(shares) != alleles - 1:
        return None, None
    return [max(1 - sum(shares), 0.0), *shares], called or None


def _frequencies(variants: VariantBatch) -> Iterator[tuple[list[float] | None, int | None]]:
    if variants.samples:
        shares, called = variants.allele_frequencies.to_pylist(), variants.called_alleles.tolist()
        return ((own if n else None, n) for own, n in zip(shares, called, strict=True))
    fields = (variants.info(key).to_pylist() for key in ("AC", "AN", "AF"))
    return map(_stated, map(len, variants.alleles.to_pylist()), *fields)


@dataclass(frozen=True)
class SiteFrequencies(Operation):
    in_panel: bool

    batched = True
    takes = RECORD_TYPE
    gives = "tuple"

    def __call__(self, batch: Values) -> list[tuple[Locus, _Site]]:
        return [
            ((contig, position), _Site(self.in_panel, alleles, *figures))
            for run in VariantBatch.runs(batch)
            for contig, position, alleles, figures in zip(
                run.contigs.to_pylist(),
                run.positions.tolist(),
                run.alleles.to_pylist(),
                _frequencies(run),
                strict=True,
            )
        ]


def _spellings(ref: str, alt: str) -> Iterator[tuple[Status, str, str, bool]]:
    """REF and ALT as a panel might have them, likeliest first, and whether they have changed places."""
    yield "match", ref, alt, False
    # To exchange the alleles of an indel makes an insertion of a deletion, which is another variant.
    if ref in _COMPLEMENT and alt in _COMPLEMENT:
        yield "switched", alt, ref, True
        yield "flipped", _COMPLEMENT[ref], _COMPLEMENT[alt], False
        yield "flipped and switched", _COMPLEMENT[alt], _COMPLEMENT[ref], True


def _look_up(ref: str, alt: str, panel: list[_Site]) -> tuple[Status, float | None, int | None]:
    for status, their_ref, their_alt, is_switched in _spellings(ref.upper(), alt.upper()):
        for site in panel:
            alleles = [allele.upper() for allele in site.alleles]
            if alleles[0] == their_ref and their_alt in alleles[1:]:
                number = 0 if is_switched else alleles.index(their_alt, 1)
                return status, site.frequencies[number] if site.frequencies else None, site.called
    return "mismatch" if panel else "absent", None, None


def _chi_square(ours: float, our_size: int, theirs: float, their_size: int) -> float:
    """Pearson's, for the two-by-two table of allele counts."""
    pooled = (ours * our_size + theirs * their_size) / (our_size + their_size)
    variance = pooled * (1 - pooled) * (1 / our_size + 1 / their_size)
    return (ours - theirs) ** 2 / variance if variance else 0.0


@dataclass(frozen=True)
class CompareWithPanel(Operation):
    limit: float | Side[float]

    gives = "tuple"

    def __call__(self, at: Locus, sites: Iterator[_Site]) -> Iterator[tuple[Locus, FrequencyCheck]]:
        here = list(sites)
        panel = [site for site in here if site.in_panel]
        for site in (site for site in here if not site.in_panel):
            for number in range(1, len(site.alleles)):
                check = self._check(site, number, panel)
                count(check.status)
                count("outlier", check.outlier)
                yield at, check

    def _check(self, site: _Site, number: int, panel: list[_Site]) -> FrequencyCheck:
        ref, alt = site.alleles[0], site.alleles[number]
        ours = site.frequencies[number] if site.frequencies else None
        status, theirs, their_size = _look_up(ref, alt, panel)
        if ours is None or theirs is None or not site.called:
            return FrequencyCheck(ref, alt, status, ours, theirs)
        chi_square = _chi_square(ours, site.called, theirs, their_size or site.called)
        is_outlier = chi_square > resolved(self.limit)
        return FrequencyCheck(ref, alt, status, ours, theirs, chi_square, is_outlier)


def check_frequencies(
    study: Collection[VariantRecord],
    panel: Collection[VariantRecord],
    limit: float | Side[float] = 300,
) -> Collection[tuple[Locus, FrequencyCheck]]:
    """A check for each of the study's alternate alleles, under the key (contig, position).

    Frequencies come from genotypes, or from INFO in a file without samples. An allele whose
    chi-square is above `limit` is an outlier.
    """
    ours: Collection[Any] = study.transform(SiteFrequencies(in_panel=False))
    both = ours.union(panel.transform(SiteFrequencies(in_panel=True)))
    return both.summarize(CompareWithPanel(limit))
