"""Loads SAM, which htslib parses."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

from ppl.runtime.data.lines import Block
from ppl.runtime.errors import RunError
from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.reads import htslib
from ppl.runtime.formats.reads.alignments import AlignmentBatch, unpack
from ppl.runtime.formats.reads.header import Header
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.packed import Packed
from ppl.runtime.formats.split_lines import leading_lines, read_lines
from ppl.runtime.records.batches import Values
from ppl.runtime.records.task import count
from ppl.runtime.sizes import MIB

_CONTIGS = re.compile(
    rb"^[^\t\n]*\t[^\t\n]*\t([^\t\n]+)(?:\t[^\t\n]*){3}\t([^\t\n]+)", re.MULTILINE
)
_LONGEST_CONTIG = 2**31 - 1
_NOT_RECORDS = b"@", b"\n", b"\r"


def _made_up_header(location: str) -> bytes:
    """For a file without one, as `samtools view` prints it. The contigs' lengths are unknown."""
    names: dict[bytes, None] = {}
    for found in read_lines(
        streams.whole(location), MIB, lambda lines: _CONTIGS.findall(lines.data)
    ):
        names |= {name: None for pair in found for name in pair if name not in (b"*", b"=")}
    count("contigs of unknown length, in a SAM file without a header", len(names))
    lines = (b"@SQ\tSN:%s\tLN:%d\n" % (name, _LONGEST_CONTIG) for name in names)
    return b"@HD\tVN:1.6\n" + b"".join(lines)


def header_of(text: bytes, location: str) -> Header:
    if not text:
        return Header()
    try:
        with htslib.opened(text) as source:
            return Header(text, tuple(zip(source.references, source.lengths, strict=True)))
    except htslib.REFUSALS:
        raise RunError(f"{location}, from byte 0: the SAM header is not valid") from None


class _Parser:
    def __init__(self, location: str) -> None:
        lines = leading_lines(location, b"@").splitlines()
        self._ignored = {b"", *lines}
        self._text = b"\n".join([*lines, b""]) or _made_up_header(location)
        self.header = header_of(self._text, location)

    def _lines(self, block: Block) -> Iterator[tuple[int, bytes]]:
        """Those that should be records, with their offsets."""
        offset = block.offset
        for line in bytes(block.data).split(b"\n"):
            if line.removesuffix(b"\r") not in self._ignored:
                if line.startswith(b"@"):
                    raise RunError(f"{block.location}, at byte {offset}: a second header starts")
                yield offset, line
            offset += len(line) + 1

    def parse(self, block: Block) -> AlignmentBatch | None:
        data = bytes(block.data)
        if data.startswith(_NOT_RECORDS) or any(b"\n" + start in data for start in _NOT_RECORDS):
            data = b"".join(line + b"\n" for _, line in self._lines(block))
        if not data:
            return None
        done = 0

        def counted(source: pysam.AlignmentFile) -> Iterator[pysam.AlignedSegment]:
            nonlocal done
            for read in htslib.reads_in(source):
                yield read
                done += 1

        try:
            with htslib.opened(self._text, data) as source:
                _, packed = unpack(htslib.to_bam(source.header, counted(source)))
        except htslib.REFUSALS:
            offset, line = list(self._lines(block))[done]
            raise RunError(
                f"{block.location}, at byte {offset}: this is not a valid SAM record, or its "
                f"positions are too large for BAM: {line[:80].decode(errors='replace')!r}"
            ) from None
        return AlignmentBatch(self.header, packed)


@dataclass(frozen=True)
class Sam(Loader[pysam.AlignedSegment]):
    record_type = htslib.ALIGNMENT
    wheels = htslib.WHEELS

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        # Without a header, the contigs are known only to a task that has seen the whole file.
        has_header = streams.head(location, 4).removeprefix(BOM_UTF8).startswith(b"@")
        return streams.splits(location, size, split_bytes if has_header else size)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent | None]:
        parser = _Parser(split.location)
        if split.start == 0:
            yield AlignmentBatch(parser.header, Packed.empty())
        return (yield from read_lines(split, batch_bytes, parser.parse))
