"""Loads CRAM. Containers stay compressed until a column is used, and then htslib decodes that."""

import os
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from ppl.runtime.data.columns import Positions
from ppl.runtime.data.files import open_file
from ppl.runtime.errors import RunError
from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.reads import containers, htslib
from ppl.runtime.formats.reads.alignments import AlignmentBatch, Detail, unpack
from ppl.runtime.formats.reads.containers import Container, DamagedContainerError
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.packed import Packed
from ppl.runtime.formats.reads.reference import IndexedFasta, ReferenceSetting, path_of
from ppl.runtime.formats.reads.sam import header_of
from ppl.runtime.records.batches import Values

# htslib's bits for the fields of SAM: FLAG to PNEXT, then QUAL, then QNAME. For TLEN it would load
# the reference, in a slice of several contigs.
_FIELDS = {Detail.PLACES: 0xFE, Detail.QUALITIES: 0x4FE, Detail.NAMES: 0x4FF}
_PLACE_OF_REFERENCE = re.compile(rb"\tUR:(?:file:)?([^\t\r\n]*)")
_CHECKSUM_OF_REFERENCE = re.compile(rb"\tM5:[^\t\r\n]*")
# About what a decoded record needs, besides its bases and qualities.
_RECORD_BYTES = 100


def _version(location: str, definition: bytes) -> int:
    if not definition.startswith(containers.MAGIC) or len(definition) < containers.DEFINITION_BYTES:
        raise RunError(f"{location}, at byte 0: this is not a CRAM file, or only the start of one")
    if definition[4] not in (2, 3):
        raise RunError(f"{location}, at byte 4: CRAM {definition[4]} is not read, only 2 and 3")
    return definition[4]


def _offline(text: bytes) -> bytes:
    """The header without anything by which htslib could find a reference on the network."""
    if re.search(r"//|URL=|https?:|ftp:", os.environ.get("REF_PATH", "")):
        text = _CHECKSUM_OF_REFERENCE.sub(b"", text)
    return _PLACE_OF_REFERENCE.sub(b"", text)


class _File:
    """What is needed to decode any of a file's containers."""

    def __init__(self, location: str, file: BinaryIO, reference: ReferenceSetting | None) -> None:
        self.location, self._reference = location, reference
        definition = file.read(containers.DEFINITION_BYTES)
        self.version = _version(location, definition)
        # Version 2.0 had no container to mark the end.
        self.marks_end = tuple(definition[4:6]) > (2, 0)
        try:
            text = containers.read_header_text(file, self.version)
        except DamagedContainerError as error:
            raise self.damaged(len(definition), error) from None
        self.body_start = file.tell()
        self.header = header_of(text, location)
        self._start = definition + containers.header_container(_offline(text), self.version)

    def damaged(self, position: int, reason: object) -> RunError:
        return RunError(f"{self.location} is damaged at byte {position}: {reason}")

    @cached_property
    def _fasta(self) -> IndexedFasta | None:
        """The one given, or else a local one that the header names."""
        named = (os.fsdecode(name) for name in _PLACE_OF_REFERENCE.findall(self.header.text))
        local = (Path(name).absolute() for name in dict.fromkeys(named) if os.path.isfile(name))  # noqa: PTH113
        path = path_of(self._reference) or next(local, None)
        return IndexedFasta(path) if path else None

    def decode(self, parts: list[bytes], detail: Detail) -> Packed:
        # Reads that were stored without names are named after the file, as samtools names them.
        options = [f"name_prefix={self.location.rpartition('/')[2]}"]
        if detail is not Detail.ALL:
            options.append(f"required_fields={_FIELDS[detail]}")
        elif self._fasta:
            options.append(f"reference={self._fasta.path}")
        end = containers.end_container(self.version)
        with htslib.quiet(), htslib.opened(self._start, *parts, end, options=options) as source:
            return unpack(htslib.to_bam(source.header, htslib.reads_in(source)))[1]


class _UndecodableError(RunError):
    pass


@dataclass
class _Containers:
    file: _File
    position: int
    parts: list[bytes] = field(default_factory=list)
    records: int = 0
    decoded_bytes: int = 0
    _best: tuple[Detail, Packed] | None = None
    _failure: str = ""

    def add(self, container: Container, body: bytes) -> None:
        self.parts += container.header, body
        self.records += container.records
        self.decoded_bytes += container.records * _RECORD_BYTES + container.bases * 3 // 2

    def decode(self, detail: Detail) -> Packed:
        if self._best is None or self._best[0] < detail:
            self._best = detail, self._decode(detail)
        return self._best[1]

    def _decode(self, detail: Detail) -> Packed:
        if self._failure and detail is Detail.ALL:
            raise _UndecodableError(self._failure)
        try:
            packed = self.file.decode(self.parts, detail)
            if len(packed.records) == self.records:
                return packed
        except htslib.REFUSALS:
            pass
        if detail is not Detail.ALL:
            raise self.file.damaged(self.position, "the records from here on cannot be decoded")
        self.decode(Detail.NAMES)
        self._failure = (
            f"{self.file.location}, from byte {self.position}: the bases cannot be decoded without "
            "the reference that the file was written with. Give it as Reads(reference=...)."
        )
        raise _UndecodableError(self._failure)


class _CramBatch(AlignmentBatch):
    def __init__(self, source: _Containers, rows: Positions | None = None) -> None:
        self.header = source.file.header
        self._source, self._rows = source, rows

    def packed(self, detail: Detail = Detail.ALL) -> Packed:
        packed = self._source.decode(detail)
        return packed if self._rows is None else packed.take(self._rows)

    def contents(self) -> tuple[Packed, str]:
        """A missing reference matters only if the bases are asked for in the end."""
        try:
            return self.packed(), ""
        except _UndecodableError as error:
            return self.packed(Detail.NAMES), str(error)

    def __len__(self) -> int:
        return self._source.records if self._rows is None else len(self._rows)

    @property
    def nbytes(self) -> int:
        return self._source.decoded_bytes * len(self) // self._source.records

    def take(self, positions: Positions) -> Self:
        rows = np.asarray(positions) if self._rows is None else self._rows[positions]
        return type(self)(self._source, rows)


def _batches(cram: _File, file: BinaryIO, stop: int, batch_bytes: int) -> Iterator[_CramBatch]:
    """Of the containers from where the file stands, that start before `stop`."""
    pending = _Containers(cram, file.tell())
    while (position := file.tell()) < stop:
        try:
            container = Container.read(file, cram.version)
            body = container.read_body(file, cram.version)
        except DamagedContainerError as error:
            raise cram.damaged(position, error) from None
        if not container.is_end:
            _check_goes_on(cram, file)
        if container.records:
            pending.add(container, body)
        if pending.records and (pending.decoded_bytes >= batch_bytes):
            yield _CramBatch(pending)
            pending = _Containers(cram, file.tell())
    if pending.records:
        yield _CramBatch(pending)


def _check_goes_on(cram: _File, file: BinaryIO) -> None:
    position = file.tell()
    if cram.marks_end and not file.read(1):
        raise cram.damaged(position, "the file ends without CRAM's end marker, so it was cut short")
    file.seek(position)


@dataclass(frozen=True)
class Cram(Loader[pysam.AlignedSegment]):
    """The reference, a FASTA file, is needed only for bases, template lengths and whole records."""

    reference: ReferenceSetting | None = None

    record_type = htslib.ALIGNMENT
    wheels = htslib.WHEELS

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        if htslib.is_index(location):
            return ()
        with open_file(location) as file:
            version = _version(location, file.read(containers.DEFINITION_BYTES))
        # Only from version 3 on has a container a checksum, by which it can be recognised.
        return streams.splits(location, size, split_bytes if version >= 3 else size)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent]:
        with open_file(split.location) as file:
            cram = _File(split.location, file, self.reference)
            if split.start == 0:
                _check_goes_on(cram, file)
                yield AlignmentBatch(cram.header, Packed.empty())
            first = cram.body_start if split.begin is None else split.begin
            if split.begin is None and split.start > first:
                first = containers.find_container(file, split.start)
            file.seek(first)
            yield from _batches(cram, file, split.stop, cram.header.batch_bytes(batch_bytes))
            return Extent(first, file.tell())
