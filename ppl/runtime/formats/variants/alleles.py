"""What an alternate allele does to the reference, as htslib and bcftools decide it."""

from enum import IntFlag
from functools import lru_cache
from itertools import takewhile
from operator import eq

import numpy as np
import pyarrow as pa

from ppl.runtime.data.columns import Positions, offsets_of, to_arrow
from ppl.runtime.formats.arrays import Bytes, lengths_of, offsets_for

_NO_VARIATION = (".", "X", "<X>", "<*>", "<NON_REF>")


class AlleleType(IntFlag):
    REF = 0
    SNP = 1
    MNP = 2
    INDEL = 4
    OTHER = 8
    BREAKEND = 16
    OVERLAP = 32


@lru_cache(maxsize=4096)
def type_of(ref: str, alt: str) -> AlleleType:
    if alt == "*":
        return AlleleType.OVERLAP
    if len(ref) == len(alt) == 1:
        return AlleleType.REF if alt == ref or alt in _NO_VARIATION else AlleleType.SNP
    if alt.startswith("<"):
        return AlleleType.REF if alt in _NO_VARIATION else AlleleType.OTHER
    if alt.startswith(("[", "]")) or alt.endswith(("[", "]")):
        return AlleleType.BREAKEND
    ref, alt = ref.upper(), alt.upper()
    prefix = sum(takewhile(bool, map(eq, ref, alt)))
    shorter, longer = sorted((ref[prefix:], alt[prefix:]), key=len)
    if longer.endswith(shorter):
        return AlleleType.REF if shorter == longer else AlleleType.INDEL
    if len(shorter) < len(longer):
        return AlleleType.OTHER
    return AlleleType.SNP if shorter[1:] == longer[1:] else AlleleType.MNP


def alternates_of(alleles: pa.Array) -> tuple[Positions, Positions, Positions]:
    """For each ALT in these lists: its site, and where its REF and itself are once flattened."""
    counts = lengths_of(alleles)
    sites = np.repeat(np.arange(len(counts)), counts - 1)
    return sites, offsets_for(counts)[sites], np.arange(len(sites)) + sites + 1


def types_of(alleles: pa.Array) -> Bytes:
    """The type of every allele in these lists, each of which starts with its REF."""
    (_, refs, alts), flat = alternates_of(alleles), alleles.flatten()
    # Nearly all are one letter in place of another, which needs no look at the strings.
    text, offsets = np.frombuffer(flat.buffers()[2] or b"\0", np.uint8), offsets_of(flat)
    letters = text.take(offsets[:-1], mode="clip")
    is_single = np.diff(offsets) == 1
    is_snp = is_single[alts] & is_single[refs] & (letters[alts] != letters[refs])
    is_snp &= (letters[alts] >= ord("A")) & (letters[alts] != ord("X"))
    types = np.zeros(len(flat), np.uint8)
    types[alts] = AlleleType.SNP
    pairs = (flat.take(to_arrow(places[~is_snp])).to_pylist() for places in (refs, alts))
    types[alts[~is_snp]] = np.fromiter(map(type_of, *pairs), np.uint8)
    return types
