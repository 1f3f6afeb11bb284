"""Genotypes as an array of sites by samples by ploidy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppl.runtime.data.columns import Positions
from ppl.runtime.formats.arrays import count_by_row, offsets_for

type Genotypes = NDArray[np.signedinteger[Any]]

MISSING = -1
# Fills up a genotype that has fewer alleles than the longest of its batch.
ABSENT = -2


def assembled(sites: int, samples: int, parts: Sequence[tuple[Any, Genotypes]]) -> Genotypes:
    """From the genotypes of some sites or samples each. All others are missing."""
    for _, calls in parts[-1:]:
        if calls.shape == (sites, samples, 2) and calls.dtype == np.int8:
            return calls
    genotypes: Genotypes = np.empty((sites, samples, 2), np.int8)
    genotypes[..., 0], genotypes[..., 1] = MISSING, ABSENT
    for where, calls in parts:
        genotypes = patched(genotypes, where, calls)
    return genotypes


def patched(genotypes: Genotypes, where: Any, calls: Genotypes) -> Genotypes:
    """Sets some sites or samples, widening the array if their ploidy or alleles need it."""
    dtype = np.promote_types(genotypes.dtype, np.min_scalar_type(-1 - int(calls.max(initial=0))))
    ploidy = max(genotypes.shape[-1], calls.shape[-1])
    genotypes = _padded(genotypes, ploidy).astype(dtype, copy=False)
    genotypes[where] = _padded(calls, ploidy)
    return genotypes


def _padded(calls: Genotypes, ploidy: int) -> Genotypes:
    if calls.shape[-1] == ploidy:
        return calls
    padded = np.full((*calls.shape[:-1], ploidy), ABSENT, calls.dtype)
    padded[..., : calls.shape[-1]] = calls
    return padded


def _by_site(genotypes: Genotypes) -> Genotypes:
    sites, samples, ploidy = genotypes.shape
    return genotypes.reshape(sites, samples * ploidy)


def highest_alleles(genotypes: Genotypes) -> Genotypes:
    highest: Genotypes = _by_site(genotypes).max(axis=1, initial=MISSING)
    return highest


def count_alleles(genotypes: Genotypes, alleles: Positions) -> Positions:
    """How often each allele is called, end to end. `alleles` is how many each site has."""
    calls, offsets = _by_site(genotypes), offsets_for(alleles)
    counts = np.zeros(offsets[-1], np.int64)
    sites = np.arange(len(calls))
    for allele in range(int(calls.max(initial=MISSING)) + 1):
        if not (has_it := alleles[sites] > allele).all():
            sites, calls = sites[has_it], calls[has_it]
        counts[offsets[sites] + allele] = count_by_row(calls == allele)
    return counts


def count_complete(genotypes: Genotypes) -> Positions:
    """How many samples of each site have no missing allele."""
    _, samples, ploidy = genotypes.shape
    is_missing = genotypes == MISSING
    # NumPy is very slow to reduce along an axis as short as two.
    lacks_any = is_missing.view(np.uint16)[..., 0] != 0 if ploidy == 2 else is_missing.any(axis=2)
    return np.asarray(samples - count_by_row(lacks_any))
