"""Loads and saves FASTQ."""

import re
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from ppl.runtime.formats import bgzf
from ppl.runtime.formats.base import Extent, Loader, Piece, PieceWriter, Saver, Split
from ppl.runtime.formats.framing import BadRecordError, read_records
from ppl.runtime.formats.reads import htslib
from ppl.runtime.formats.reads.fastq_batch import PHRED_OFFSET, FastqBatch, interleaved, line_bounds
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.ragged import Array, Ragged
from ppl.runtime.records.batches import Values

# Blank lines, and a byte order mark.
_GAP = re.compile(rb"(?:[ \t]*\r?\n|\xef\xbb\xbf)*")
_TITLE_START = re.compile(rb"^@", re.MULTILINE)
_VISIBLE = re.compile(rb"[!-\x7f]*")
# A guess needs this many records in a row.
_CHAIN = 2


class _IncompleteError(Exception):
    pass


class _Lines:
    """Parses one record at a time, with every liberty: blank, padded and wrapped lines."""

    def __init__(self, data: bytes, start: int, is_last: bool) -> None:
        self._data, self._is_last = data, is_last
        self.at = start

    def _next(self) -> bytes:
        end = self._data.find(b"\n", self.at)
        if end < 0:
            if not self._is_last or self.at > len(self._data):
                raise _IncompleteError
            end = len(self._data)
        line, self.at = self._data[self.at : end], end + 1
        return line.removesuffix(b"\r")

    def skip_gap(self) -> int:
        gap = _GAP.match(self._data, min(self.at, len(self._data)))
        assert gap
        self.at = gap.end()
        return self.at

    def record(self) -> bytes:
        """As four lines."""
        start = self.at
        if not (title := self._next()).startswith(b"@"):
            raise BadRecordError(start, "a FASTQ record must start with '@'")
        bases = bytearray()
        while not (line := self._next()).startswith(b"+"):
            if line.startswith(b"@") or not _VISIBLE.fullmatch(line := line.rstrip()):
                raise BadRecordError(start, "this record's bases are not followed by a '+' line")
            bases += line
        qualities = bytearray(self._next().rstrip())
        while len(qualities) < len(bases):
            qualities += self._next().rstrip()
        if len(qualities) != len(bases) or not _VISIBLE.fullmatch(qualities):
            raise BadRecordError(start, "this record does not have one quality for each base")
        return b"\n".join([title, bases, line, qualities, b""])


def _are_regular(data: Array, bounds: Array) -> Array:
    """Whether each four lines are a record."""
    starts, ends = bounds[:-1], bounds[1:] - 1
    ends = ends - ((data[ends - 1] == ord("\r")) & (ends > starts))
    firsts, lengths = data[starts], ends - starts
    regular: Array = (firsts[0::4] == ord("@")) & (firsts[2::4] == ord("+"))
    regular &= (lengths[1::4] == lengths[3::4]) & ~np.isin(firsts[1::4], list(b"@+"))
    # As signed bytes, those beyond ASCII are low too.
    ranges = np.stack([starts[1::2], ends[1::2]], axis=1).ravel()
    lowest = np.minimum.reduceat(data[: bounds[-1]].view(np.int8), ranges)[::2]
    visible = (lowest >= PHRED_OFFSET) | (lengths[1::2] == 0)
    regular &= visible[0::2] & visible[1::2]
    return regular


class _Framing:
    def guess(self, data: bytes, is_last: bool) -> int | None:
        for title in _TITLE_START.finditer(data):
            lines = _Lines(data, title.start(), is_last)
            try:
                for _ in range(_CHAIN):
                    if lines.skip_gap() < len(data) or not is_last:
                        lines.record()
            except BadRecordError:
                continue
            except _IncompleteError:
                if is_last:
                    continue
                return None
            return title.start()
        return None

    def cut(
        self, data: bytes, start: int, stop: int, is_last: bool
    ) -> tuple[FastqBatch | None, int]:
        array = np.frombuffer(data, np.uint8, offset=start)
        bounds = line_bounds(array)
        count = int(np.searchsorted(bounds[:-4:4], stop - start))
        bounds = bounds[: 4 * count + 1]
        if not (count and _are_regular(array, bounds).all()):
            return self._cut_slowly(data, start, stop, is_last)
        end = start + int(bounds[-1])
        if data.find(b"\r", start, end) >= 0:
            return FastqBatch.from_text(data[start:end].replace(b"\r\n", b"\n")), end
        return FastqBatch(Ragged(array[: end - start], bounds)), end

    def _cut_slowly(
        self, data: bytes, start: int, stop: int, is_last: bool
    ) -> tuple[FastqBatch | None, int]:
        lines, records = _Lines(data, start, is_last), []
        try:
            while (start := lines.skip_gap()) < stop:
                records.append(lines.record())
        except _IncompleteError:
            pass
        return FastqBatch.from_text(b"".join(records)) if records else None, start


class _Writer(PieceWriter):
    def __init__(self, target: BinaryIO | bgzf.BlockWriter) -> None:
        self._target = target

    def write(self, batch: Values) -> None:
        self._target.write(interleaved(batch).lines.values.data)

    def close(self) -> None:
        self._target.flush()


@dataclass(frozen=True)
class Fastq(Loader[pysam.FastxRecord], Saver):
    """With `compressed` it saves BGZF, which is gzip that can be split. Pairs are interleaved."""

    compressed: bool = False

    record_type = htslib.FASTQ
    wheels = htslib.WHEELS

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        return htslib.splits(location, size, split_bytes)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent]:
        return read_records(split, batch_bytes, _Framing())

    @property
    def suffix(self) -> str:
        return ".fastq.gz" if self.compressed else ".fastq"

    def open(self, file: BinaryIO) -> PieceWriter:
        return _Writer(bgzf.BlockWriter(file) if self.compressed else file)

    def join(self, pieces: Sequence[Piece], file: BinaryIO) -> None:
        super().join(pieces, file)
        if self.compressed:
            file.write(bgzf.END)
