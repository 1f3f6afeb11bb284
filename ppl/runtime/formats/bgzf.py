"""BGZF: gzip in independent blocks, each of which states its own size, so a file can be split."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

import deflate

from ppl.runtime.sizes import KIB

_HEADER = struct.Struct("<4s6x6sH")
_FOOTER = struct.Struct("<II")
_MAGIC = b"\x1f\x8b\x08\x04"
_SIZE_FIELD = b"\x06\x00BC\x02\x00"
HEADER_BYTES = _HEADER.size
_LARGEST = 64 * KIB
# What a block is given to hold. It leaves room for data that does not compress.
_CAPACITY = _LARGEST - 256


class DamagedBlockError(ValueError):
    pass


def starts_block(header: bytes) -> bool:
    return header.startswith(_MAGIC) and header.startswith(_SIZE_FIELD, 10)


def read_block(file: BinaryIO, header: bytes) -> bytearray:
    """The content of the block whose header has just been read."""
    if len(header) < HEADER_BYTES:
        raise DamagedBlockError("the file ends inside a block")
    size = _HEADER.unpack(header)[2] + 1 - HEADER_BYTES
    if size <= _FOOTER.size:
        raise DamagedBlockError("the block states an impossible size")
    body = memoryview(file.read(size))
    if len(body) < size:
        raise DamagedBlockError("the file ends inside a block")
    checksum, length = _FOOTER.unpack(body[-_FOOTER.size :])
    try:
        # A limit of 0 would be believed without a look at the data.
        data = deflate.deflate_decompress(body[: -_FOOTER.size], min(length + 1, _LARGEST))
    except deflate.DeflateError:
        raise DamagedBlockError("the block cannot be decompressed") from None
    if len(data) != length or deflate.crc32(data) != checksum:
        raise DamagedBlockError("the block's checksum is wrong")
    return data


def read_blocks(file: BinaryIO, size: int) -> Iterator[bytearray]:
    """The contents of the blocks that fill the next `size` bytes."""
    stop = file.tell() + size
    while file.tell() < stop:
        yield read_block(file, file.read(HEADER_BYTES))


def find_block(file: BinaryIO, start: int) -> int:
    """Where the first sound block at or after `start` is, or else the end of the file.

    It is a guess, since a block may hold the bytes of another.
    """
    while True:
        file.seek(start)
        window = file.read(_LARGEST)
        at = window.find(_MAGIC)
        if at < 0:
            if len(window) < _LARGEST:
                return start + len(window)
            start += _LARGEST - len(_MAGIC)
            continue
        file.seek(start + at)
        try:
            if starts_block(header := file.read(HEADER_BYTES)):
                read_block(file, header)
                return start + at
        except DamagedBlockError:
            pass
        start += at + 1


def _block(content: bytes | memoryview, deflated: bytes | bytearray) -> bytes:
    size = HEADER_BYTES + len(deflated) + _FOOTER.size
    header = _MAGIC + b"\0\0\0\0\0\xff" + _SIZE_FIELD + (size - 1).to_bytes(2, "little")
    return header + deflated + _FOOTER.pack(deflate.crc32(content), len(content))


# The empty block that ends a file.
END = _block(b"", b"\x03\x00")


class BlockWriter:
    """Writes blocks, and no end marker, so that what several write can be put end to end."""

    def __init__(self, file: BinaryIO, level: int = 6) -> None:
        self._file, self._level = file, level
        self._pending = bytearray()

    def write(self, data: bytes | bytearray | memoryview) -> None:
        self._pending += data
        self._write(len(self._pending) - len(self._pending) % _CAPACITY)

    def flush(self) -> None:
        self._write(len(self._pending))

    def _write(self, size: int) -> None:
        for start in range(0, size, _CAPACITY):
            content = bytes(self._pending[start : start + _CAPACITY])
            self._file.write(_block(content, deflate.deflate_compress(content, self._level)))
        del self._pending[:size]
