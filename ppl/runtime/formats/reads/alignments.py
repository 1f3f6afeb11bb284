"""Batches of SAM, BAM and CRAM records."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ppl.runtime.data.columns import Positions, to_arrow
from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads import htslib
from ppl.runtime.formats.reads.batch import ReadBatch
from ppl.runtime.formats.reads.header import MINIMAL, Header, merged
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.packed import BamFraming, Packed
from ppl.runtime.formats.reads.ragged import Array, Ragged

_OPERATIONS = "MIDNSHP=X"


def operations(letters: str) -> Array:
    """A table by CIGAR code, which is true for these operations."""
    return np.isin(np.arange(16), [_OPERATIONS.index(letter) for letter in letters])


ON_REFERENCE, ON_READ = operations("MDN=X"), operations("MIS=X")


class Flag(IntFlag):
    PAIRED = 0x1
    PROPER_PAIR = 0x2
    UNMAPPED = 0x4
    MATE_UNMAPPED = 0x8
    REVERSE = 0x10
    MATE_REVERSE = 0x20
    FIRST = 0x40
    SECOND = 0x80
    SECONDARY = 0x100
    FAILED_QC = 0x200
    DUPLICATE = 0x400
    SUPPLEMENTARY = 0x800


class Detail(IntEnum):
    """How much of the records is wanted. Each level includes those before it."""

    PLACES = 1
    QUALITIES = 2
    NAMES = 3
    # Bases, tags and template lengths, for which CRAM needs the reference.
    ALL = 4


def unpack(bam: bytes) -> tuple[Header, Packed]:
    """A whole decompressed BAM file."""
    header, start = Header.decode(bam)
    packed, _ = BamFraming(len(header.contigs)).cut(bam, start, len(bam), True)
    return header, packed or Packed.empty()


def _with_positions(read: pysam.AlignedSegment, values: Sequence[int]) -> pysam.AlignedSegment:
    read.reference_start, read.next_reference_start, read.template_length = values
    return read


def pack_reads(
    header: pysam.AlignmentHeader, reads: Sequence[pysam.AlignedSegment]
) -> tuple[Header, Packed]:
    with htslib.quiet():
        try:
            return unpack(htslib.to_bam(header, reads))
        except OSError:
            wide = np.array(
                [(r.reference_start, r.next_reference_start, r.template_length) for r in reads]
            )
            if abs(wide).max(initial=0) < 2**31:
                raise
    own, packed = unpack(
        htslib.to_bam(header, (_with_positions(copy(r), (0, 0, 0)) for r in reads))
    )
    return own, Packed(packed.records, wide)


class AlignmentBatch(ReadBatch):
    """Positions count from 0, as in pysam. A contig or position that is absent is -1."""

    record_class = pysam.AlignedSegment

    def __init__(self, header: Header, packed: Packed, lack: str = "") -> None:
        """`lack` says why bases and tags could not be decoded, if they could not."""
        self.header = header
        self._packed, self._lack = packed, lack

    @classmethod
    def pack(cls, reads: Sequence[pysam.AlignedSegment]) -> AlignmentBatch:
        rows_by_header = defaultdict(list)
        for row, read in enumerate(reads):
            rows_by_header[id(read.header)].append(row)
        parts = []
        for rows in rows_by_header.values():
            source = reads[rows[0]].header or pysam.AlignmentHeader.from_text(MINIMAL.decode())
            parts.append(AlignmentBatch(*pack_reads(source, [reads[row] for row in rows])))
        if len(parts) < 2:
            return parts[0] if parts else AlignmentBatch(Header(), Packed.empty())
        header = merged(part.header for part in parts)
        joined = Packed.concat([part.packed_for(header) for part in parts])
        order = np.argsort(np.concatenate(list(rows_by_header.values())))
        return AlignmentBatch(header, joined.take(order))

    def packed(self, detail: Detail = Detail.ALL) -> Packed:
        if self._lack and detail is Detail.ALL:
            raise RunError(self._lack)
        return self._packed

    def packed_for(self, header: Header) -> Packed:
        """The records, for a header that has at least their contigs."""
        return self.packed().renumbered(self.header, header)

    def contents(self) -> tuple[Packed, str]:
        """All that can be decoded, and what is lacking."""
        return self._packed, self._lack

    def __reduce__(self) -> tuple[Any, ...]:
        return AlignmentBatch, (self.header, *self.contents())

    def __len__(self) -> int:
        return len(self._packed.records)

    @property
    def nbytes(self) -> int:
        return self._packed.records.nbytes

    def records(self) -> list[pysam.AlignedSegment]:
        packed = self.packed()
        reads: list[pysam.AlignedSegment] = []
        with htslib.quiet(), htslib.opened(self.header.encoded, packed.records.values) as source:
            try:
                reads += htslib.reads_in(source)
            except htslib.REFUSALS:
                raise RunError(f"the read '{self.names[len(reads)]}' is not valid") from None
        return (
            reads
            if packed.wide is None
            else list(map(_with_positions, reads, packed.wide.tolist()))
        )

    def take(self, positions: Positions) -> Self:
        return type(self)(self.header, self._packed.take(positions), self._lack)

    def joined(self, others: Sequence[AlignmentBatch]) -> Any:
        batches = [self, *others]
        try:
            header = merged(batch.header for batch in batches)
        except RunError:
            return None
        parts, lacks = zip(*(batch.contents() for batch in batches), strict=True)
        renumbered = [
            part.renumbered(batch.header, header)
            for part, batch in zip(parts, batches, strict=True)
        ]
        return AlignmentBatch(header, Packed.concat(renumbered), max(lacks))

    def _column(self, name: str) -> Positions:
        return self.packed(Detail.PLACES).column(name)

    @cached_property
    def names(self) -> pa.Array:
        return self.packed(Detail.NAMES).names().text()

    @cached_property
    def lengths(self) -> Positions:
        return self.packed(Detail.QUALITIES).column("length")

    @cached_property
    def bases(self) -> Ragged:
        return self.packed().bases()

    @cached_property
    def qualities(self) -> Ragged:
        return self.packed(Detail.QUALITIES).qualities()

    @cached_property
    def flags(self) -> Positions:
        return self._column("flag")

    @cached_property
    def mapping_qualities(self) -> Positions:
        return self._column("mapping_quality")

    @cached_property
    def contig_ids(self) -> Positions:
        """Indexes into `header.contigs`."""
        return self._column("contig")

    @cached_property
    def contigs(self) -> pa.Array:
        """Names, with "*" for none."""
        ids, rows = np.unique(self.contig_ids, return_inverse=True)
        names = [self.header.contigs[number][0] if number >= 0 else "*" for number in ids.tolist()]
        return pa.array(names, pa.large_string()).take(to_arrow(rows))

    @cached_property
    def positions(self) -> Positions:
        return self._column("position")

    @cached_property
    def ends(self) -> Positions:
        """Just past the last aligned position. As in samtools, every read covers at least one."""
        stored = self.packed(Detail.PLACES).cigars()
        spans = stored.with_values((stored.values >> 4) * ON_REFERENCE[stored.values & 15]).sums()
        return self.positions + np.where(self.flags & Flag.UNMAPPED.value, 1, np.maximum(spans, 1))

    @cached_property
    def mate_contig_ids(self) -> Positions:
        return self._column("mate_contig")

    @cached_property
    def mate_positions(self) -> Positions:
        return self._column("mate_position")

    @cached_property
    def template_lengths(self) -> Positions:
        return self.packed().column("template_length")

    @cached_property
    def cigars(self) -> Ragged:
        """Each value is a length times 16, plus the index of its operation in "MIDNSHP=X"."""
        stored = self.packed(Detail.PLACES).cigars()
        # A very long CIGAR is in the CG tag, and a clip and a skip stand in for it.
        rows = np.flatnonzero(stored.lengths == 2)
        codes = stored.take(rows).values.reshape(-1, 2) & 15
        rows = rows[(codes == [_OPERATIONS.index("S"), _OPERATIONS.index("N")]).all(axis=1)]
        if not len(rows):
            return stored
        parts, order = [stored], np.arange(len(self))
        for read in self.take(rows).records():
            cigar = np.array([size << 4 | code for code, size in read.cigartuples or ()], "<u4")
            parts.append(Ragged(cigar, np.array([0, len(cigar)])))
        order[rows] = len(self) + np.arange(len(rows))
        return Ragged.concat(parts).take(order)
