"""Splits files in which the start of a record can only be guessed, such as BAM and FASTQ.

A record belongs to the split that holds its first byte.
"""

import sys
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from typing import Protocol

from ppl.runtime.errors import RunError
from ppl.runtime.formats.base import Extent, Split
from ppl.runtime.formats.streams import GLANCE, Stream, open_split
from ppl.runtime.sizes import MIB

# A position is a stream's boundary in the file, times this, plus an offset in that stream.
_OFFSETS = 2**48
# After this much a guess is given up, and the split waits for the one before it.
_LONGEST_SEARCH = 64 * MIB


class BadRecordError(ValueError):
    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(reason)
        self.offset = offset


class Framing[T](Protocol):
    """`is_last` says that the file ends where `data` does."""

    def guess(self, data: bytes, is_last: bool) -> int | None:
        """Where the first record seems to start. None if it takes more data to say."""

    def cut(self, data: bytes, start: int, stop: int, is_last: bool) -> tuple[T | None, int]:
        """A batch of whole records that start from `start` and before `stop`, and where it ends.

        It may take fewer than there are, but none only if the first is incomplete. It raises
        BadRecordError for damage.
        """


class _Window:
    """The part of a stream that is in memory. `at` is where the unread part of `data` starts."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.data, self.at = b"", 0
        # How many bytes the split owns, once that is known.
        self.own = sys.maxsize
        self.is_last = False

    @property
    def origin(self) -> int:
        return self._stream.offset - len(self.data)

    def advance(self, size: int) -> None:
        stream, before = self._stream, self._stream.offset
        kept, self.at = memoryview(self.data)[self.at :], max(self.at - len(self.data), 0)
        # Doubling keeps the copying of a very long record linear.
        if before < self.own:
            self.data = stream.read(max(size, len(kept)), kept)
            if stream.offset == before:
                self.own = before
        else:
            self.data = stream.read_on(max(GLANCE, len(kept)), kept)
            self.is_last = stream.offset == before


def _guess[T](window: _Window, framing: Framing[T]) -> int | None:
    while not window.is_last and len(window.data) < _LONGEST_SEARCH:
        window.advance(GLANCE)
        if (found := framing.guess(window.data, window.is_last)) is not None:
            return found
    return len(window.data) if window.is_last else None


def _batches[T](window: _Window, framing: Framing[T], size: int) -> Generator[T]:
    while window.origin + window.at < window.own:
        batch = None
        if window.at < len(window.data):
            stop = min(window.own - window.origin, len(window.data))
            batch, window.at = framing.cut(window.data, window.at, stop, window.is_last)
        if batch is not None:
            yield batch
        elif not window.is_last:
            window.advance(size)
        elif window.at != len(window.data):
            raise BadRecordError(window.at, "the file ends inside this record")


def read_records[T](
    split: Split,
    batch_bytes: int,
    framing: Framing[T],
    header_bytes: int = 0,
    opener: Callable[[Split, int | None], AbstractContextManager[Stream]] = open_split,
) -> Generator[T, None, Extent]:
    """`header_bytes` is how much of the decompressed file comes before its first record."""
    boundary, start = (None, None) if split.begin is None else divmod(split.begin, _OFFSETS)
    with opener(split, boundary) as stream:
        window = _Window(stream)
        if start is None:
            start = _guess(window, framing) if split.start else header_bytes
        if start is None:
            return Extent(None, None)
        window.at = start
        try:
            yield from _batches(window, framing, batch_bytes)
        except BadRecordError as error:
            raise RunError(f"{stream.where(window.origin + error.offset)}: {error}") from None
        overhang = window.origin + window.at - window.own
        return Extent(stream.first * _OFFSETS + start, stream.following * _OFFSETS + overhang)
