"""The bytes of a split, whether its file is plain, BGZF, or compressed as a whole."""

import lzma
import sys
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from isal import igzip, igzip_lib

from ppl.runtime.data.files import compression_in, decompress, open_file
from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.formats import bgzf
from ppl.runtime.formats.base import Split
from ppl.runtime.records.task import count
from ppl.runtime.sizes import KIB, MIB

_GZIP = b"\x1f\x8b"
# Reading on past a split, or a header, starts with this much.
GLANCE = 16 * KIB
_WORTH_SPLITTING = 64 * MIB


def container_of(location: str) -> str | None:
    """None for a plain file, "bgzf", or the name of another compression."""
    with open_file(location) as file:
        if bgzf.starts_block(file.read(bgzf.HEADER_BYTES)):
            return "bgzf"
        compression = compression_in(file)
    if compression == "zip":
        raise UsageError(f"{location} is a zip archive. Unpack it first.")
    return compression


def splits(location: str, size: int, split_bytes: int, detail: Any = None) -> Iterator[Split]:
    """Byte ranges of the file as it is stored; just one if it is empty or compressed as a whole."""
    step = split_bytes if container_of(location) in (None, "bgzf") else size
    for start in range(0, max(size, 1), max(step, 1)):
        stop = min(start + step, size)
        yield Split(location, start, stop, stop - start, detail=detail)


class Stream:
    """Decompressed bytes: first a split's own, and then those of the rest of the file.

    A split owns the BGZF blocks that start in it. Offsets count from its first own byte.
    """

    def __init__(self, file: BinaryIO, split: Split, boundary: int | None) -> None:
        self._file, self._stop = file, split.stop
        self.location = split.location
        self.container = container_of(split.location)
        if boundary is None:
            is_guessed = split.start and self.container == "bgzf"
            boundary = bgzf.find_block(file, split.start) if is_guessed else split.start
        # Where in the file the own bytes begin, and, once they have been read, where they end.
        self.first = self.following = boundary
        # How many bytes have been handed out.
        self.offset = 0
        self._at = file.seek(boundary)
        self._block_offsets: list[int] = []
        self._block_places: list[int] = []
        self._is_sealed = True
        self._unsplittable: Any = None
        if self.container not in (None, "bgzf"):
            if split.nbytes > _WORTH_SPLITTING:
                count(f"large {self.container} files that were not split (bgzip's can be)")
            self._read_rest_as(self.container)

    def read(self, size: int, kept: bytes | memoryview = b"") -> bytes:
        """`kept`, and then about `size` of the split's own bytes. No more once they are used up."""
        data = self._read(size, kept, self._stop)
        self.following = self._at
        return data

    def read_on(self, size: int, kept: bytes | memoryview = b"") -> bytes:
        """The same for what comes after the split. Call it only when `read` is done with."""
        return self._read(size, kept, sys.maxsize)

    def where(self, offset: int) -> str:
        """The file and a position in it, for a message."""
        if self.container is None:
            return f"{self.location}, at byte {self.first + offset}"
        if not (index := bisect_right(self._block_offsets, offset)):
            return f"{self.location}, at byte {offset} after decompression"
        inside, place = offset - self._block_offsets[index - 1], self._block_places[index - 1]
        return f"{self.location}, at byte {inside} of the block at byte {place}"

    def _read(self, size: int, kept: bytes | memoryview, limit: int) -> bytes:
        pieces: list[bytes | bytearray | memoryview] = [kept] if len(kept) else []
        goal = self.offset + size
        while self.offset < goal and self._at < limit:
            piece = self._piece(goal - self.offset, limit)
            if piece is None:
                if self._at < self._stop < sys.maxsize:
                    raise RunError(f"{self.location} became shorter while it was being read")
                break
            pieces.append(piece)
            self.offset += len(piece)
        return b"".join(pieces)

    def _piece(self, size: int, limit: int) -> bytes | bytearray | None:
        """None at the end of the file."""
        if self._unsplittable is not None:
            return self._decompressed(size)
        if self.container == "bgzf":
            return self._block()
        data = self._file.read(min(size, limit - self._at))
        self._at += len(data)
        return data or None

    def _block(self) -> bytes | bytearray | None:
        header = self._file.read(bgzf.HEADER_BYTES)
        if not header:
            self._check_end()
            return None
        self._block_offsets.append(self.offset)
        self._block_places.append(self._at)
        if not bgzf.starts_block(header):
            if not header.startswith(_GZIP):
                raise self._damaged("no compressed block starts here")
            # Someone appended plain gzip, whose end cannot be found without reading it.
            self._read_rest_as("gzip")
            return b""
        try:
            data = bgzf.read_block(self._file, header)
        except bgzf.DamagedBlockError as error:
            raise self._damaged(str(error)) from None
        self._at, self._is_sealed = self._file.tell(), not data
        if self._at >= self._stop:
            if not self._file.read(1):
                self._check_end()
            self._file.seek(self._at)
        return data

    def _check_end(self) -> None:
        if not self._is_sealed:
            raise self._damaged("the file ends without BGZF's end marker, so it was cut short")

    def _read_rest_as(self, compression: str) -> None:
        self._file.seek(self._at)
        if compression == "gzip":
            self._unsplittable = igzip.open(self._file)
        else:
            self._unsplittable = decompress(self._file, compression)

    def _decompressed(self, size: int) -> bytes | None:
        try:
            data: bytes = self._unsplittable.read(size)
        except (OSError, EOFError, lzma.LZMAError, igzip_lib.IsalError) as error:
            raise RunError(f"{self.where(self.offset)} or later: damaged data: {error}") from None
        if not data:
            self._at = self._file.tell()
        return data or None

    def _damaged(self, reason: str) -> RunError:
        return RunError(f"{self.location} is damaged at byte {self._at}: {reason}")


@contextmanager
def open_split(split: Split, boundary: int | None = None) -> Iterator[Stream]:
    """`boundary` is the `following` of the stream before, if that is known."""
    with open_file(split.location) as file:
        yield Stream(file, split, boundary)


def whole(location: str) -> Split:
    """For reading a header from the start of a file."""
    return Split(location, 0, sys.maxsize, 0)


def head(location: str, size: int) -> bytes:
    """The first `size` bytes after decompression, or all if there are fewer."""
    with open_split(whole(location)) as stream:
        return stream.read(size)[:size]
