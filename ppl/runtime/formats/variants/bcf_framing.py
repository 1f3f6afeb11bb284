"""Finds the records of a BCF file."""

import struct
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.formats import streams
from ppl.runtime.formats.arrays import Bytes, Mask, rows_at
from ppl.runtime.formats.base import Extent, Split
from ppl.runtime.formats.framing import BadRecordError, read_records
from ppl.runtime.formats.variants.bcf import FIXED, MAGIC, BcfBatch, BcfHeader, parse_header

_LENGTHS = struct.Struct("<II")
# The magic, and the length of the header's text.
_PREFACE = len(MAGIC) + 4
# pysam asserts that a header's tables are whole.
_BAD_HEADER = OSError, ValueError, AssertionError


def _header_bytes(preface: bytes) -> int:
    return _PREFACE + int.from_bytes(preface[len(MAGIC) : _PREFACE], "little")


@dataclass(frozen=True)
class _Framing:
    header: BcfHeader
    location: str

    def _inspect(self, data: Bytes, starts: Positions) -> tuple[Mask, Positions]:
        """Whether a record's fixed fields could be at each start, and where it would stop."""
        fixed = rows_at(data, starts, FIXED.itemsize).view(FIXED)[:, 0]
        is_contig = np.array([False, *map(bool, self.header.contigs), False])
        is_sound = is_contig.take(fixed["contig"].astype(np.int64) + 1, mode="clip")
        is_sound &= fixed["samples"] & 0xFFFFFF == len(self.header.names)
        is_sound &= (fixed["start"] >= -1) & (fixed["alleles"] > 0)
        # An ID, the alleles and the filters take at least a byte each.
        least = FIXED.itemsize - _LENGTHS.size + 2 + fixed["alleles"].astype(np.int64)
        is_sound &= fixed["shared"] >= least
        return is_sound, starts + _LENGTHS.size + fixed["shared"] + fixed["individual"]

    def guess(self, data: bytes, is_last: bool) -> int | None:
        """The first place that looks like a record, and is followed by another."""
        array, last = np.frombuffer(data, np.uint8), len(data) - FIXED.itemsize
        samples = array[FIXED.itemsize - 4 : -3]
        starts = np.flatnonzero(samples == len(self.header.names) & 0xFF)
        is_sound, stops = self._inspect(array, starts)
        starts, stops = starts[is_sound], stops[is_sound]
        is_followed = (stops == len(data)) & is_last
        is_followed[stops <= last] = self._inspect(array, stops[stops <= last])[0]
        return int(starts[is_followed.argmax()]) if is_followed.any() else None

    def _after_header(self, data: bytes, start: int) -> tuple[BcfBatch | None, int]:
        """Where files have been put end to end."""
        stop = start + _header_bytes(data[start : start + _PREFACE])
        if stop > len(data):
            return None, start
        try:
            is_alike = self.header.numbers_like(parse_header(data[start + _PREFACE : stop]))
        except _BAD_HEADER:
            is_alike = False
        if not is_alike:
            raise BadRecordError(start, "a second header differs from the first")
        return BcfBatch.empty(self.header, self.location), stop

    def cut(self, data: bytes, start: int, stop: int, is_last: bool) -> tuple[BcfBatch | None, int]:
        if data.startswith(MAGIC, start):
            return self._after_header(data, start)
        found, at, last = [], start, min(stop, len(data) - FIXED.itemsize + 1)
        lengths_at, preface = _LENGTHS.unpack_from, _LENGTHS.size
        while at < last:
            found.append(at)
            shared, individual = lengths_at(data, at)
            at += preface + shared + individual
        array, starts = np.frombuffer(data, np.uint8), np.array(found, np.int64)
        is_sound, stops = self._inspect(array, starts)
        whole = len(found) - (at > len(data)) if is_sound.all() else int(is_sound.argmin())
        if not whole:
            if not is_sound[:1].all():
                raise BadRecordError(start, "this is no record of this BCF file")
            return None, start
        batch = BcfBatch(self.header, array, starts[:whole], stops[:whole], self.location)
        return batch, int(stops[whole - 1])


def read(split: Split, batch_bytes: int) -> Generator[BcfBatch, None, Extent]:
    preface = streams.head(split.location, _PREFACE)
    if not preface.startswith(MAGIC):
        raise RunError(f"{split.location} is not of BCF version 2.2, the one that can be read")
    stored = streams.head(split.location, size := _header_bytes(preface))
    if len(stored) < size:
        raise RunError(f"{split.location} ends inside its header, at byte {len(stored)}")
    try:
        header = parse_header(stored[_PREFACE:])
    except _BAD_HEADER:
        raise RunError(f"{split.location} is damaged in its header, before byte {size}") from None
    if split.start == 0:
        yield BcfBatch.empty(header, split.location)
    return (yield from read_records(split, batch_bytes, _Framing(header, split.location), size))
