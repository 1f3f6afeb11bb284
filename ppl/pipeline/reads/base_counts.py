"""Counts the bases that reads show at each position of the reference.

Each batch of reads is tallied where it is read, so only tallies are shuffled. They travel by window
of the reference, as a list of numbers that each hold a cell (position and kind) and its count.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ppl.pipeline.builder import Collection
from ppl.pipeline.operations import Operation
from ppl.runtime.data.columns import to_arrow
from ppl.runtime.errors import RunError
from ppl.runtime.formats.arrays import offsets_for, ranges
from ppl.runtime.formats.reads.alignments import (
    ON_READ,
    ON_REFERENCE,
    AlignmentBatch,
    Flag,
    operations,
)
from ppl.runtime.formats.reads.htslib import ALIGNMENT
from ppl.runtime.formats.reads.packed import NO_QUALITY
from ppl.runtime.formats.reads.ragged import Array, Ragged
from ppl.runtime.records.batches import Keyed, Values
from ppl.runtime.records.task import Side, resolved

KINDS = "A", "C", "G", "T", "N", "deleted"
_KIND_OF = np.full(256, KINDS.index("N"), np.uint8)
_KIND_OF[list(b"ACGT")] = range(4)
_MATCHES, _DELETIONS = operations("M=X"), operations("D")
# The fields of a cell, from the lowest bit: its kind, its position, and its contig.
_KIND_BITS, _POSITION_BITS, _CONTIG_BITS = 3, 35, 25
_WINDOW_BITS, _COUNT_BITS = 16 + _KIND_BITS, 40
# Arrays with an item for each base stay in the processor's cache.
_BASES_AT_ONCE = 200_000
_MOST_PENDING = 16

UNRELIABLE = Flag.UNMAPPED | Flag.SECONDARY | Flag.FAILED_QC | Flag.DUPLICATE


def _low_bits(numbers: Any, bits: int) -> Any:
    return numbers & (1 << bits) - 1


def _summed(cells: Array, counts: Array) -> tuple[Array, Array]:
    """Each cell once, in order."""
    order = np.argsort(cells, kind="stable")
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    return cells[order[starts]], np.add.reduceat(counts[order], starts)


def _advances(cigars: Ragged, along: Array) -> tuple[Array, Array]:
    """How far each operation starts into its read, and how far each read goes."""
    passed = offsets_for((cigars.values >> 4) * along[cigars.values & 15])
    origins = passed[cigars.offsets]
    return passed[:-1] - np.repeat(origins[:-1], cigars.lengths), np.diff(origins)


def _qualities_of_all(reads: AlignmentBatch) -> Array:
    """One for each base. As in samtools, an unknown quality is never too low."""
    is_known = reads.qualities.lengths > 0
    if is_known.all():
        return reads.qualities.values
    qualities = np.full(len(reads.bases.values), NO_QUALITY, np.uint8)
    qualities[np.repeat(is_known, reads.lengths)] = reads.qualities.values
    return qualities


def _cells(reads: AlignmentBatch, least_quality: int) -> Array:
    """One for each base or deletion that counts."""
    cigars, bases, qualities = reads.cigars, reads.bases, _qualities_of_all(reads)
    sizes, codes = (cigars.values >> 4).astype(np.int64), cigars.values & 15
    owners = np.repeat(np.arange(len(reads)), cigars.lengths)
    in_read, lengths = _advances(cigars, ON_READ)
    for row in np.flatnonzero(lengths != reads.lengths)[:1]:
        raise RunError(f"the read '{reads.names[row]}' has another length than its CIGAR states")
    origins = reads.contig_ids << _POSITION_BITS | reads.positions
    places = origins[owners] + _advances(cigars, ON_REFERENCE)[0]
    firsts = bases.offsets[owners] + in_read

    matches = np.flatnonzero(_MATCHES[codes])
    shown = ranges(firsts[matches], sizes[matches])
    cells = shown + np.repeat((places - firsts)[matches], sizes[matches]) << _KIND_BITS
    cells |= _KIND_OF[bases.values[shown]]

    # As in samtools, a deletion has the quality of the base after it, or else 0.
    gaps = np.flatnonzero(_DELETIONS[codes])
    has_next = in_read[gaps] < lengths[owners[gaps]]
    gaps = gaps[qualities.take(firsts[gaps], mode="clip") * has_next >= least_quality]
    deleted = ranges(places[gaps], sizes[gaps]) << _KIND_BITS | KINDS.index("deleted")
    return np.concatenate([cells[qualities[shown] >= least_quality], deleted])


@dataclass(frozen=True)
class _Tallies(Operation):
    min_quality: int | Side[int]
    excluded: int

    batched = True
    takes = ALIGNMENT
    costly = True
    __name__ = "tally bases"

    def __call__(self, batch: Values) -> Keyed | None:
        reads, least = AlignmentBatch.of(batch), resolved(self.min_quality)
        is_placed = (reads.contig_ids >= 0) & (reads.positions >= 0) & (reads.cigars.lengths > 0)
        is_wanted = reads.flags & int(self.excluded | Flag.UNMAPPED) == 0
        rows = np.flatnonzero(is_placed & is_wanted & (reads.lengths > 0))
        if not len(rows):
            return None
        if reads.ends.max() >> _POSITION_BITS or reads.contig_ids.max() >> _CONTIG_BITS:
            raise RunError(
                f"bases are counted on up to 2^{_CONTIG_BITS} contigs of 2^{_POSITION_BITS} bases"
            )
        cuts = np.flatnonzero(np.diff(np.cumsum(reads.lengths[rows]) // _BASES_AT_ONCE)) + 1
        whole = AlignmentBatch(reads.header, reads.packed())
        tallies = [
            np.unique(_cells(whole.take(some), least), return_counts=True)
            for some in np.split(rows, cuts)
        ]
        cells, counts = _summed(*map(np.concatenate, zip(*tallies, strict=True)))
        starts = np.flatnonzero(np.diff(cells >> _WINDOW_BITS, prepend=-1))
        origins = cells[starts] >> _WINDOW_BITS << _WINDOW_BITS >> _KIND_BITS
        contigs = [reads.header.contigs[n][0] for n in (origins >> _POSITION_BITS).tolist()]
        packed = _low_bits(cells, _WINDOW_BITS) << _COUNT_BITS | counts
        by_window = Ragged(packed, np.append(starts, len(cells)))
        return Keyed((contigs, _low_bits(origins, _POSITION_BITS)), by_window.to_arrow())


class _Tables(Operation):
    """Takes tallies in the order of their windows, and gives a batch for each window."""

    batched = True
    __name__ = "count bases"

    def __init__(self) -> None:
        self._window: tuple[str, int] = "", 0
        self._pending: list[Array] = []

    def __call__(self, batch: Keyed) -> Iterator[Keyed]:
        tallies: pa.Array = batch.values
        for window, tally in zip(batch.key_records(), tallies, strict=True):
            if window != self._window:
                yield from self.finish()
                self._window = window
            if len(self._pending) >= _MOST_PENDING:
                cells, counts = self._take_pending()
                self._pending.append(cells << _COUNT_BITS | counts)
            self._pending.append(tally.values.to_numpy())

    def _take_pending(self) -> tuple[Array, Array]:
        packed, self._pending = np.concatenate(self._pending), []
        return _summed(packed >> _COUNT_BITS, _low_bits(packed, _COUNT_BITS))

    def finish(self) -> Iterator[Keyed]:
        if not self._pending:
            return
        (contig, origin), (cells, counts) = self._window, self._take_pending()
        positions, rows = np.unique(cells >> _KIND_BITS, return_inverse=True)
        table = np.zeros((len(KINDS), len(positions)), np.int64)
        table[_low_bits(cells, _KIND_BITS), rows] = counts
        contigs = pa.repeat(pa.scalar(contig, pa.large_string()), len(positions))
        columns = pa.record_batch(list(map(to_arrow, table)), KINDS)
        yield Keyed((contigs, origin + positions + 1), columns)


def count_bases(
    reads: Collection[Any], *, min_quality: int | Side[int] = 13, excluded: int = UNRELIABLE
) -> Collection[tuple[tuple[str, int], dict[str, int]]]:
    """Gives (contig, position from 1), and how many reads show each of KINDS there.

    Bases below `min_quality`, and reads with any `excluded` flag, are left out.
    """
    tallies: Collection[Any] = reads.transform(_Tallies(min_quality, excluded))
    return tallies.sort().transform(_Tables())
