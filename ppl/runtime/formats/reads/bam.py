"""Loads and saves BAM."""

import struct
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np

from ppl.runtime.errors import RunError
from ppl.runtime.formats import bgzf, streams
from ppl.runtime.formats.base import Extent, Loader, Piece, PieceWriter, Saver, Split
from ppl.runtime.formats.framing import read_records
from ppl.runtime.formats.reads import htslib
from ppl.runtime.formats.reads.alignments import AlignmentBatch
from ppl.runtime.formats.reads.header import MAGIC, Header, decoded, merged
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.packed import BamFraming, Packed
from ppl.runtime.records.batches import Values
from ppl.runtime.sizes import MIB

_COPY_BYTES = MIB


def _read_header(location: str) -> tuple[Header, int]:
    with streams.open_split(streams.whole(location)) as stream:
        data = stream.read(streams.GLANCE)
        if not data.startswith(MAGIC):
            raise RunError(f"{stream.where(0)}: this is not a BAM file")
        while True:
            try:
                return Header.decode(data)
            except struct.error:
                known = len(data)
            if len(data := stream.read(3 * known, data)) == known:
                raise RunError(f"{stream.where(known)}: the file ends inside its header")


@dataclass(frozen=True)
class _Batches(BamFraming):
    header: Header

    def cut(self, data: bytes, start: int, stop: int, is_last: bool) -> tuple[Any, int]:
        packed, end = super().cut(data, start, stop, is_last)
        return packed and AlignmentBatch(self.header, packed), end


@dataclass
class _Segment:
    """Records of one header. A piece holds the plain header, and then the records' blocks."""

    header_size: int
    size: int = 0
    # The places of its first and last record, and whether all were in the order of their places.
    first: int | None = None
    last: int | None = None
    is_sorted: bool = True

    def add(self, batch: AlignmentBatch) -> None:
        # Reads without a contig come last.
        places = batch.contig_ids % 2**31 << 32 | batch.positions + 1
        if self.last is None:
            self.first = self.last = int(places[0])
        self.is_sorted &= bool((np.diff(places, prepend=self.last) >= 0).all())
        self.last = int(places[-1])


class _Writer(PieceWriter):
    def __init__(self, file: BinaryIO, level: int) -> None:
        self._file, self._blocks = file, bgzf.BlockWriter(file, level)
        self._segments: list[_Segment] = []
        self._header: Header | None = None
        self._start = 0

    def write(self, batch: Values) -> None:
        if not (len(batch) or isinstance(batch, AlignmentBatch)):
            return
        reads = AlignmentBatch.of(batch)
        if reads.header != self._header:
            self._end_segment()
            self._header = reads.header
            self._file.write(reads.header.encoded)
            self._segments.append(_Segment(len(reads.header.encoded)))
            self._start = self._file.tell()
        if len(reads):
            if (packed := reads.packed()).wide is not None:
                raise RunError(
                    "BAM cannot hold positions beyond 2,147,483,647, as these reads have"
                )
            self._blocks.write(packed.records.values.data)
            self._segments[-1].add(reads)

    def _end_segment(self) -> None:
        if self._segments:
            self._blocks.flush()
            self._segments[-1].size = self._file.tell() - self._start

    def close(self) -> Any:
        self._end_segment()
        return list(map(astuple, self._segments))


def _segments(pieces: Sequence[Piece]) -> Iterator[tuple[_Segment, Header, BinaryIO]]:
    """Each with its piece's file, which stands at the segment's blocks."""
    for piece in pieces:
        with piece.open() as file:
            for segment in (_Segment(*fields) for fields in piece.note):
                header = decoded(file.read(segment.header_size))
                end = file.tell() + segment.size
                yield segment, header, file
                file.seek(end)


def _renumbered(blocks: Iterator[bytearray], old: Header, new: Header) -> Iterator[Packed]:
    data, end = b"", 0
    for block in blocks:
        data = data[end:] + block
        packed, end = BamFraming(len(old.contigs)).cut(data, 0, len(data), False)
        if packed:
            yield packed.renumbered(old, new)


@dataclass(frozen=True)
class Bam(Loader[pysam.AlignedSegment], Saver):
    """`level` is the compression, from 0 to 12, with which it saves."""

    level: int = 6

    record_type = htslib.ALIGNMENT
    wheels = htslib.WHEELS

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        return htslib.splits(location, size, split_bytes)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent]:
        header, size = _read_header(split.location)
        if split.start == 0:
            yield AlignmentBatch(header, Packed.empty())
        framing = _Batches(len(header.contigs), header)
        return (yield from read_records(split, header.batch_bytes(batch_bytes), framing, size))

    @property
    def suffix(self) -> str:
        return ".bam"

    def open(self, file: BinaryIO) -> PieceWriter:
        return _Writer(file, self.level)

    def join(self, pieces: Sequence[Piece], file: BinaryIO) -> None:
        found = [(segment, header) for segment, header, _ in _segments(pieces)]
        header = merged(header for _, header in found)
        places = [p for segment, _ in found for p in (segment.first, segment.last) if p is not None]
        is_sorted = all(a <= b for a, b in pairwise(places)) and all(
            segment.is_sorted and header.extends(own) for segment, own in found
        )
        blocks = bgzf.BlockWriter(file, self.level)
        blocks.write(header.stating(is_sorted=is_sorted and bool(header.contigs)).encoded)
        blocks.flush()
        for segment, own, source in _segments(pieces):
            if header.extends(own):
                for left in range(segment.size, 0, -_COPY_BYTES):
                    file.write(source.read(min(left, _COPY_BYTES)))
                continue
            for packed in _renumbered(bgzf.read_blocks(source, segment.size), own, header):
                blocks.write(packed.records.values.data)
            blocks.flush()
        file.write(bgzf.END)
