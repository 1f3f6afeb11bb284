"""Batches of FASTQ records, single and in pairs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
lazy import pyarrow.compute as pc

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads.batch import ReadBatch
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.ragged import Array, Ragged
from ppl.runtime.records.batches import Batch, Values, records
from ppl.runtime.records.task import count

PHRED_OFFSET = 33
_TITLE, _BASES, _QUALITIES = 0, 1, 3
_RECORD = re.compile(r"@([^ \t\n]*)(?:[ \t](.*))?\n(.*)\n.*\n(.*)\n")
# Whatever bytes a title has, they are saved as they were read.
_ERRORS = "surrogateescape"


def line_bounds(data: Array) -> Positions:
    """Where each complete line starts, and where the last of them ends."""
    return np.concatenate([[0], np.flatnonzero(data == ord("\n")) + 1])


def _may_be_phred_64(codes: Array) -> bool:
    """As Phred+33, no score would be below 26, and the best from 61 to 72."""
    return all(
        part.min(initial=255) >= ord(";") and ord("^") <= part.max(initial=0) <= ord("i")
        # A glance at the start settles it for any ordinary file.
        for part in (codes[:4096], codes)
    )


def _text_of(read: pysam.FastxRecord) -> str:
    title = f"{read.name} {read.comment}" if read.comment else read.name
    bases, qualities = read.sequence or "", read.quality or ""
    text = f"@{title}\n{bases}\n+\n{qualities}\n"
    if len(bases.encode()) != len(qualities.encode()) or text.count("\n") != 4:
        raise RunError(f"the read {title!r} needs one quality for each base, and no line breaks")
    return text


class FastqBatch(ReadBatch):
    record_class = pysam.FastxRecord

    def __init__(self, lines: Ragged) -> None:
        """There are four lines to a record, and each ends with a line feed."""
        self.lines = lines

    @staticmethod
    def from_text(text: bytes) -> FastqBatch:
        data = np.frombuffer(text, np.uint8)
        return FastqBatch(Ragged(data, line_bounds(data)))

    @classmethod
    def pack(cls, reads: Sequence[pysam.FastxRecord]) -> FastqBatch:
        return cls.from_text("".join(map(_text_of, reads)).encode(errors=_ERRORS))

    def __reduce__(self) -> tuple[Any, ...]:
        return FastqBatch, (self.lines,)

    def __len__(self) -> int:
        return len(self.lines) // 4

    @property
    def nbytes(self) -> int:
        return self.lines.nbytes

    def records(self) -> list[pysam.FastxRecord]:
        found = _RECORD.findall(str(self.lines.values.data, "utf-8", _ERRORS))
        return [pysam.FastxRecord(name, comment or None, *rest) for name, comment, *rest in found]

    def take(self, positions: Positions) -> Self:
        return type(self)(self.lines.take((4 * positions[:, None] + np.arange(4)).ravel()))

    def joined(self, others: Sequence[Self]) -> Self:
        return type(self)(Ragged.concat([batch.lines for batch in (self, *others)]))

    def _line(self, number: int, skipped: int = 0) -> Ragged:
        starts = self.lines.offsets[number:-1:4] + skipped
        return Ragged.gather(self.lines.values, starts, self.lines.lengths[number::4] - 1 - skipped)

    @cached_property
    def titles(self) -> pa.Array:
        """Each name with its comment."""
        return self._line(_TITLE, len("@")).text()

    @cached_property
    def names(self) -> pa.Array:
        return pc.list_element(pc.ascii_split_whitespace(self.titles, max_splits=1), 0)

    @cached_property
    def lengths(self) -> Positions:
        return self.lines.lengths[_BASES::4] - 1

    @cached_property
    def bases(self) -> Ragged:
        return self._line(_BASES)

    @cached_property
    def qualities(self) -> Ragged:
        stored = self._line(_QUALITIES)
        if _may_be_phred_64(stored.values):
            count("reads whose qualities look like Phred+64, but are taken for Phred+33", len(self))
        return stored.with_values(stored.values - PHRED_OFFSET)


@dataclass(frozen=True)
class ReadPair:
    """Not a tuple, which a pipeline would take for a key and a value."""

    first: pysam.FastxRecord
    second: pysam.FastxRecord


@dataclass(frozen=True)
class PairBatch(Batch):
    first: FastqBatch
    second: FastqBatch

    @staticmethod
    def holds(batch: Values) -> bool:
        if isinstance(batch, list):
            return bool(batch) and all(isinstance(record, ReadPair) for record in batch)
        return isinstance(batch, PairBatch)

    @staticmethod
    def of(batch: Values) -> PairBatch:
        if isinstance(batch, PairBatch):
            return batch
        pairs = records(batch)
        firsts, seconds = [pair.first for pair in pairs], [pair.second for pair in pairs]
        return PairBatch(FastqBatch.of(firsts), FastqBatch.of(seconds))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def nbytes(self) -> int:
        return self.first.nbytes + self.second.nbytes

    def records(self) -> list[ReadPair]:
        return list(map(ReadPair, self.first.records(), self.second.records()))

    def take(self, positions: Positions) -> Self:
        return type(self)(self.first.take(positions), self.second.take(positions))

    def joined(self, others: Sequence[Self]) -> Self:
        firsts, seconds = [other.first for other in others], [other.second for other in others]
        return type(self)(self.first.joined(firsts), self.second.joined(seconds))


def interleaved(batch: Values) -> FastqBatch:
    """The reads of a batch, in which each pair stands for its two reads."""
    if isinstance(batch, PairBatch):
        order = np.arange(2 * len(batch)).reshape(2, -1).T.ravel()
        return batch.first.joined([batch.second]).take(order)
    if isinstance(batch, list):
        batch = [*((r.first, r.second) if isinstance(r, ReadPair) else (r,)) for r in batch]
    return FastqBatch.of(batch)
