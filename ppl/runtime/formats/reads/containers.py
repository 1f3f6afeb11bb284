"""CRAM's outer structure: containers of blocks. Each container can be decoded by itself."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from deflate import crc32

from ppl.runtime.sizes import KIB

MAGIC = b"CRAM"
# The magic, the version and a name.
DEFINITION_BYTES = 26
_DECOMPRESSORS: dict[int, Callable[[bytes], bytes]] = {
    0: bytes,
    1: gzip.decompress,
    2: bz2.decompress,
    3: lzma.decompress,
}
# The start position that marks the container at the end of a file: "EOF".
_END = 0x454F46
# A size of less than 64 MiB, which is all that a guess has to go by until the checksum.
_LIKELY = re.compile(rb"(?=...[\0-\3])", re.DOTALL)
_WINDOW, _LIKELY_HEADER = 256 * KIB, KIB


class DamagedContainerError(ValueError):
    pass


class _Reader:
    """Remembers what it has read, for the checksum that follows it from version 3 on."""

    def __init__(self, file: BinaryIO, version: int) -> None:
        self._file, self._version = file, version
        self.seen = bytearray()

    def take(self, size: int) -> bytes:
        if len(data := self._file.read(size)) < size:
            raise DamagedContainerError("the data ends inside this container")
        self.seen += data
        return data

    def number(self, longest: int = 4) -> int:
        """Leading one bits count the bytes that follow: at most 4 in ITF8, and 8 in LTF8."""
        (first,) = self.take(1)
        more = min(8 - (first ^ 0xFF).bit_length(), longest)
        rest = int.from_bytes(self.take(more))
        if more == longest == 4:
            return (first & 15) << 28 | rest >> 8 << 4 | rest & 15
        return (first & 0xFF >> more) << 8 * more | rest

    def verify(self) -> None:
        expected = crc32(self.seen).to_bytes(4, "little")
        if self._version >= 3 and self.take(4) != expected:
            raise DamagedContainerError("a checksum in this container is wrong")


@dataclass(frozen=True)
class Container:
    """What its header says."""

    header: bytes
    size: int
    records: int
    bases: int
    is_end: bool

    @staticmethod
    def read(file: BinaryIO, version: int) -> Container:
        reader = _Reader(file, version)
        size = int.from_bytes(reader.take(4), "little")
        _contig, start, _span, records = (reader.number() for _ in range(4))
        _counter, bases, _blocks = reader.number(8), reader.number(8), reader.number()
        slices = reader.number()
        if slices > max(records, 1) + 1:
            raise DamagedContainerError("no container starts here")
        for _ in range(slices):
            reader.number()
        reader.verify()
        return Container(bytes(reader.seen), size, records, bases, not records and start == _END)

    def read_body(self, file: BinaryIO, version: int) -> bytes:
        """htslib checks only the blocks that it needs, and does not say where they are."""
        body = _Reader(file, version).take(self.size)
        blocks = io.BytesIO(body)
        while blocks.tell() < len(body):
            _read_block(blocks, version)
        return body


def _read_block(file: BinaryIO, version: int) -> tuple[int, bytes]:
    """The compression method, and the compressed content."""
    reader = _Reader(file, version)
    method, _kind = reader.take(2)
    _content_id, size, _plain_size = (reader.number() for _ in range(3))
    content = reader.take(size)
    reader.verify()
    return method, content


def read_header_text(file: BinaryIO, version: int) -> bytes:
    """Reads the first container, which holds the SAM header and perhaps room for it to grow."""
    end = Container.read(file, version).size + file.tell()
    method, content = _read_block(file, version)
    # In version 2, htslib states a size that is less than its block's.
    file.seek(max(end, file.tell()))
    try:
        content = _DECOMPRESSORS[method](content)
    except KeyError, OSError, EOFError, lzma.LZMAError:
        raise DamagedContainerError("the header cannot be decompressed") from None
    return content[4 : 4 + int.from_bytes(content[:4], "little")].partition(b"\0")[0]


def _itf8(number: int) -> bytes:
    for more in range(4):
        if number < 1 << 7 * (more + 1):
            return ((0xFF00 >> more & 0xFF) << 8 * more | number).to_bytes(more + 1)
    return (0xF << 36 | number >> 4 << 8 | number & 15).to_bytes(5)


def _container(fields: bytes, kind: int, content: bytes, version: int) -> bytes:
    """One without records, of one uncompressed block. `fields` are its contig and start."""

    def sealed(data: bytes) -> bytes:
        return data + crc32(data).to_bytes(4, "little") if version >= 3 else data

    block = sealed(bytes([0, kind, 0]) + 2 * _itf8(len(content)) + content)
    return sealed(len(block).to_bytes(4, "little") + fields + b"\0\0\0\0\1\0") + block


def header_container(text: bytes, version: int) -> bytes:
    return _container(bytes(2), 0, len(text).to_bytes(4, "little") + text, version)


def end_container(version: int) -> bytes:
    """Its block is a compression header of three empty maps."""
    return _container(_itf8(2**32 - 1) + _itf8(_END), 1, 3 * b"\1\0", version)


def find_container(file: BinaryIO, start: int) -> int:
    """A guess at the first container from `start` on, in version 3. Or the end of the file."""
    while True:
        file.seek(start)
        window = file.read(_WINDOW + _LIKELY_HEADER)
        for match in _LIKELY.finditer(window, 0, _WINDOW + 3):
            at = match.start()
            try:
                Container.read(io.BytesIO(window[at : at + _LIKELY_HEADER]), 3)
            except DamagedContainerError:
                continue
            return start + at
        if len(window) <= _WINDOW:
            return start + len(window)
        start += _WINDOW
