"""Text files as lists of lines. A line belongs to the byte range in which it starts."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO
lazy import lzma

import numpy as np
lazy import pyarrow as pa

from ppl.runtime.data.columns import Column, to_arrow
from ppl.runtime.data.files import compression_in, decompress, open_file
from ppl.runtime.data.scanning import places_of
from ppl.runtime.errors import RunError
from ppl.runtime.sizes import KIB

_LF, _CR = b"\n\r"
# Enough, as a rule, to find the end of a range's last line in the same read.
_SLACK = 4 * KIB
# Less than this is not worth loading Arrow for.
_SMALL = 256 * KIB


@dataclass(frozen=True)
class Block:
    """Whole lines, and where they come from."""

    data: memoryview
    location: str
    offset: int

    @staticmethod
    def of(data: bytes, start: int, stop: int, location: str, offset: int) -> Block:
        if offset == 0 and data.startswith(BOM_UTF8, start, stop):
            start, offset = start + len(BOM_UTF8), len(BOM_UTF8)
        return Block(memoryview(data)[start:stop], location, offset)

    def _text(self) -> str:
        try:
            return str(self.data, "utf-8")
        except UnicodeDecodeError as error:
            raise RunError(
                f"{self.location} is not valid UTF-8 at byte {self.offset + error.start} "
                f"({error.reason}). Save it as UTF-8, for example with iconv."
            ) from None

    def _validate(self, data: Any) -> None:
        if data.max(initial=0) >= 0x80:
            self._text()

    def count(self) -> int:
        data = np.frombuffer(self.data, np.uint8)
        self._validate(data)
        return int(np.count_nonzero(data[:-1] == _LF)) + (len(data) > 0)

    def lines(self) -> Column:
        if len(self.data) < _SMALL:
            lines = self._text().replace("\r\n", "\n").split("\n")
            return Column.of(lines if lines[-1] else lines[:-1])
        data = np.frombuffer(self.data, np.uint8)
        self._validate(data)
        breaks = places_of(_LF, data)
        # Lines and their endings alternate, over the bytes as they were read.
        offsets = np.empty(2 * len(breaks) + 2, np.int64)
        offsets[0], offsets[-1] = 0, len(data)
        offsets[1:-1:2] = breaks - (data[np.maximum(breaks - 1, 0)] == _CR)
        offsets[2::2] = breaks + 1
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self.data)]
        pieces = pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)
        count = len(breaks) + (data[-1] != _LF)
        return Column.from_arrow(pieces.take(to_arrow(np.arange(0, 2 * count, 2))))


@dataclass(frozen=True)
class TextRange:
    location: str
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start

    def read(self) -> Block:
        # The byte before the range tells whether a line starts with the range.
        origin = max(self.start - 1, 0)
        last = self.stop - 1 - origin
        with open_file(self.location) as file:
            file.seek(origin)
            data = file.read(last + _SLACK)
            if len(data) <= last:
                raise RunError(f"{self.location} became shorter while it was being read")
            first = data.find(b"\n", 0, last) + 1 if self.start else 0
            if self.start and not first:
                return Block(memoryview(b""), self.location, self.start)
            end = data.find(b"\n", last) + 1
            if not end:
                data += file.readline()
                end = len(data)
        return Block.of(data, first, end, self.location, origin + first)


@dataclass(frozen=True)
class WholeText:
    """A file that one task reads all of, because it is compressed or tiny."""

    location: str
    size: int

    def blocks(self, size: int) -> Iterator[Block]:
        with open_file(self.location) as file:
            compression = compression_in(file)
            if compression == "zip":
                raise RunError(f"{self.location} is a zip archive, not text. Unpack it first.")
            if compression is None:
                data = file.read()
                yield Block.of(data, 0, len(data), self.location, 0)
                return
            with decompress(file, compression) as stream:
                yield from self._decompressed(stream, size)

    def _decompressed(self, stream: BinaryIO, size: int) -> Iterator[Block]:
        name, offset = f"{self.location} (decompressed)", 0
        pending: list[bytes] = []
        for chunk in self._chunks(stream, size):
            pending.append(chunk)
            if chunk and b"\n" not in chunk:
                continue
            data = b"".join(pending)
            end = data.rfind(b"\n") + 1 if chunk else len(data)
            yield Block.of(data, 0, end, name, offset)
            pending, offset = [data[end:]], offset + end

    def _chunks(self, stream: BinaryIO, size: int) -> Iterator[bytes]:
        """Ends with an empty one."""
        try:
            yield from iter(lambda: stream.read(size), b"")
        except (OSError, EOFError, lzma.LZMAError) as error:
            raise RunError(f"{self.location} is damaged: {error}") from None
        yield b""
