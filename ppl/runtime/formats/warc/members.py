"""Splits gzip files that are made of many members, as a WARC file with one for each record is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from isal import isal_zlib

from ppl.runtime.data.files import open_file
from ppl.runtime.formats.base import Split
from ppl.runtime.formats.streams import GLANCE, Stream
from ppl.runtime.sizes import KIB, MIB

_MAGIC = b"\x1f\x8b\x08"
_GZIP_BITS = 31
_STEP = 64 * KIB


def has_members(location: str) -> bool:
    """Whether the first member is a small one. If not, the file is taken to be just that one."""
    with open_file(location) as file:
        member = isal_zlib.decompressobj(_GZIP_BITS)
        try:
            member.decompress(file.read(256 * KIB), MIB)
        except isal_zlib.error:
            return False
        return bool(member.eof)


def _find_member(file: BinaryIO, start: int) -> int:
    """Where the next member seems to be that starts a record, or else the end of the file."""
    while True:
        file.seek(start)
        window, at = file.read(_STEP + GLANCE), -1
        while 0 <= (at := window.find(_MAGIC, at + 1)) < _STEP:
            try:
                member = isal_zlib.decompressobj(_GZIP_BITS)
                if member.decompress(window[at : at + GLANCE], 5) == b"WARC/":
                    return start + at
            except isal_zlib.error:
                pass
        if len(window) <= _STEP:
            return start + len(window)
        start += _STEP


class _Members(Stream):
    """A split owns the members that start in it. `_at` stays at a member's start until its end."""

    def __init__(self, file: BinaryIO, split: Split, boundary: int) -> None:
        super().__init__(file, split, boundary)
        self._member: Any = None
        self._input, self._taken = b"", boundary

    def _read_rest_as(self, compression: str) -> None:
        """The members are read one by one instead."""

    def _fill(self) -> bool:
        if not self._input:
            self._input = self._file.read(_STEP)
            self._taken += len(self._input)
        return bool(self._input)

    def _piece(self, size: int, limit: int) -> bytes | None:
        has_input = self._fill()
        if self._member is None:
            if not has_input:
                return None
            self._member = isal_zlib.decompressobj(_GZIP_BITS)
            self._block_offsets.append(self.offset)
            self._block_places.append(self._at)
        try:
            data: bytes = self._member.decompress(self._input, max(size, _STEP))
        except isal_zlib.error as error:
            raise self._damaged(f"this gzip member cannot be decompressed: {error}") from None
        if self._member.eof:
            self._input, self._member = self._member.unused_data, None
            self._at = self._taken - len(self._input)
        elif has_input or data:
            self._input = self._member.unconsumed_tail
        else:
            raise self._damaged("the file ends inside this gzip member")
        return data


@contextmanager
def open_members(split: Split, boundary: int | None = None) -> Iterator[Stream]:
    with open_file(split.location) as file:
        if boundary is None:
            boundary = split.start and _find_member(file, split.start)
        yield _Members(file, split, boundary)
