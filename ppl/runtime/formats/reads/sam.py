"""Loads SAM, which htslib parses."""

import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from ppl.runtime.data.lines import Block
from ppl.runtime.errors import RunError
from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.reads import htslib
from ppl.runtime.formats.reads.alignments import AlignmentBatch, pack_reads, unpack
from ppl.runtime.formats.reads.header import MINIMAL, Header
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
_LATER_NOT_RECORD = re.compile(rb"\n[@\n\r]")


class BadLineError(ValueError):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def parse(header: Header, lines: bytes | memoryview) -> Packed:
    # Without a header, htslib would have to recognise the format by the first record.
    text = header.text or MINIMAL
    if all(length < _LONGEST_CONTIG for _, length in header.contigs):
        with suppress(*htslib.REFUSALS), htslib.opened(text, lines) as source:
            return unpack(htslib.to_bam(source.header, htslib.reads_in(source)))[1]
    # Holding the reads is slower, but allows for large positions, and tells which line is bad.
    reads: list[pysam.AlignedSegment] = []
    with htslib.opened(text, lines) as source:
        try:
            reads += htslib.reads_in(source)
        except htslib.REFUSALS:
            raise BadLineError(len(reads)) from None
        return pack_reads(source.header, reads)[1]


def made_up_contigs(names: Iterable[bytes], *, is_reported: bool = True) -> bytes:
    """Header lines for contigs of which only the names are known."""
    distinct = [name for name in dict.fromkeys(names) if name not in (b"*", b"=")]
    count("contigs of unknown length, in a file without a header", len(distinct) * is_reported)
    return b"".join(b"@SQ\tSN:%s\tLN:%d\n" % (name, _LONGEST_CONTIG) for name in distinct)


def _contigs_used(location: str) -> Iterator[bytes]:
    for found in read_lines(streams.whole(location), MIB, lambda b: _CONTIGS.findall(b.data)):
        yield from chain.from_iterable(dict.fromkeys(found))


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
        # `samtools view` prints no header unless it is asked to.
        text = b"\n".join([*lines, b""]) or MINIMAL + made_up_contigs(_contigs_used(location))
        self.header = header_of(text, location)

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
        data: bytes | memoryview = block.data
        if data[:1] in _NOT_RECORDS or _LATER_NOT_RECORD.search(data):
            data = b"".join(line + b"\n" for _, line in self._lines(block))
        try:
            return AlignmentBatch(self.header, parse(self.header, data)) if data else None
        except BadLineError as error:
            offset, line = list(self._lines(block))[error.number]
            raise RunError(
                f"{block.location}, at byte {offset}: this is not a valid SAM record: "
                f"{line[:80].decode(errors='replace')!r}"
            ) from None


@dataclass(frozen=True)
class Sam(Loader[pysam.AlignedSegment]):
    record_type = htslib.ALIGNMENT
    wheels = htslib.WHEELS

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        # Without a header, the contigs are known only to a task that has seen the whole file.
        has_header = streams.head(location, 4).removeprefix(BOM_UTF8).startswith(b"@")
        return htslib.splits(location, size, split_bytes if has_header else size)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent | None]:
        parser = _Parser(split.location)
        if split.start == 0:
            yield AlignmentBatch(parser.header, Packed.empty())
        return (yield from read_lines(split, parser.header.batch_bytes(batch_bytes), parser.parse))
