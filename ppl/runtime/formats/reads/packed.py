"""Alignment records in BAM's layout, which is how SAM and CRAM are held in memory too."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ppl.runtime.data.columns import Positions
from ppl.runtime.formats.arrays import at_every_byte, numbers_at
from ppl.runtime.formats.framing import BadRecordError
from ppl.runtime.formats.reads.header import Header
from ppl.runtime.formats.reads.ragged import Array, Ragged
from ppl.runtime.sizes import MIB

# What every record starts with. `size` counts the bytes after itself.
FIXED = np.dtype(
    [
        ("size", "<u4"),
        ("contig", "<i4"),
        ("position", "<i4"),
        ("name_size", "u1"),
        ("mapping_quality", "u1"),
        ("bin", "<u2"),
        ("cigar_size", "<u2"),
        ("flag", "<u2"),
        ("length", "<u4"),
        ("mate_contig", "<i4"),
        ("mate_position", "<i4"),
        ("template_length", "<i4"),
    ]
)
WIDE_FIELDS = "position", "mate_position", "template_length"
_SIZE = struct.Struct("<I")
_NAME = re.compile(rb"[!-~]+\0+")
NO_QUALITY = 0xFF
_CODES = np.frombuffer(b"=ACMGRSVTWYHKDBN", np.uint8)
# The two bases that each byte stands for.
_BASE_PAIRS = np.stack([np.repeat(_CODES, 16), np.tile(_CODES, 16)], axis=1).view("u2").ravel()
# A guess needs this many likely records in a row, none of them larger than this.
_CHAIN, _LARGEST_GUESS = 3, 32 * MIB


def _offset_of(field: str) -> int:
    assert FIXED.fields
    return FIXED.fields[field][1]


def _fixed_at(data: Array, starts: Positions) -> Array:
    # NumPy copies opaque items much faster than structured ones.
    return numbers_at(data, starts, f"V{FIXED.itemsize}").view(FIXED)


def _is_consistent(fixed: Array, contigs: int) -> Array:
    length = fixed["length"].astype(np.int64)
    needed = 4 * fixed["cigar_size"].astype(np.int64) + fixed["name_size"] + (3 * length + 1) // 2
    consistent: Array = (fixed["size"] >= FIXED.itemsize - 4 + needed) & (fixed["name_size"] > 0)
    for contig in fixed["contig"], fixed["mate_contig"]:
        consistent &= (contig >= -1) & (contig < contigs)
    return consistent


def _has_name(data: bytes, record: int) -> bool:
    """Or may have, if the data ends too soon to say."""
    start = record + FIXED.itemsize
    stop = start + data[record + _offset_of("name_size")]
    return stop > len(data) or _NAME.fullmatch(data, start, stop) is not None


@dataclass(frozen=True, eq=False)
class Packed:
    records: Ragged
    # A row of WIDE_FIELDS for each record, if any is too large for its place there. SAM allows it.
    wide: Array | None = None

    @staticmethod
    def concat(parts: Sequence[Packed]) -> Packed:
        records = Ragged.concat([part.records for part in parts])
        if all(part.wide is None for part in parts):
            return Packed(records)
        rows = [np.stack([part.column(name) for name in WIDE_FIELDS], 1) for part in parts]
        return Packed(records, np.concatenate(rows))

    @staticmethod
    def empty() -> Packed:
        return Packed(Ragged(np.empty(0, np.uint8), np.zeros(1, np.int64)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self.records, self.wide)

    def take(self, positions: Positions) -> Packed:
        return Packed(
            self.records.take(positions), None if self.wide is None else self.wide[positions]
        )

    @cached_property
    def fixed(self) -> Array:
        return _fixed_at(self.records.values, self.records.offsets[:-1])

    def column(self, name: str) -> Positions:
        if self.wide is not None and name in WIDE_FIELDS:
            return self.wide[:, WIDE_FIELDS.index(name)]
        return self.fixed[name].astype(np.int64)

    @cached_property
    def _cigar_starts(self) -> Positions:
        return self.records.offsets[:-1] + FIXED.itemsize + self.column("name_size")

    @cached_property
    def _base_starts(self) -> Positions:
        return self._cigar_starts + 4 * self.column("cigar_size")

    def names(self) -> Ragged:
        starts = self.records.offsets[:-1] + FIXED.itemsize
        return Ragged.gather(self.records.values, starts, self._cigar_starts - 1 - starts)

    def cigars(self) -> Ragged:
        sizes = self._base_starts - self._cigar_starts
        stored = Ragged.gather(self.records.values, self._cigar_starts, sizes)
        return Ragged(stored.values.view("<u4"), stored.offsets // 4)

    def bases(self) -> Ragged:
        lengths = self.column("length")
        stored = Ragged.gather(self.records.values, self._base_starts, (lengths + 1) // 2)
        padded = _BASE_PAIRS[stored.values].view(np.uint8)
        return Ragged.gather(padded, 2 * stored.offsets[:-1], lengths)

    def qualities(self) -> Ragged:
        data, lengths = self.records.values, self.column("length")
        starts = self._base_starts + (lengths + 1) // 2
        lengths[data.take(starts, mode="clip") == NO_QUALITY] = 0
        return Ragged.gather(data, starts, lengths)

    def renumbered(self, old: Header, new: Header) -> Packed:
        """For a header that has at least the contigs of the old one."""
        if new.extends(old):
            return self
        lookup = np.array([*(new.contig_ids[name] for name, _ in old.contigs), -1])
        data = self.records.values.copy()
        numbers = at_every_byte(data, "<i4")
        for field in "contig", "mate_contig":
            places = self.records.offsets[:-1] + _offset_of(field)
            numbers[places] = lookup[numbers[places]]
        return Packed(self.records.with_values(data), self.wide)


@dataclass(frozen=True)
class BamFraming:
    contigs: int

    def guess(self, data: bytes, is_last: bool) -> int | None:
        array = np.frombuffer(data, np.uint8)
        fixed = at_every_byte(array, FIXED)
        starts = np.flatnonzero(fixed["size"] < _LARGEST_GUESS)
        starts = starts[_is_consistent(_fixed_at(array, starts), self.contigs)]
        sizes = zip(starts.tolist(), fixed["size"][starts].tolist(), strict=True)
        ends: dict[int, int] = {at: at + 4 + size for at, size in sizes if _has_name(data, at)}
        for start in ends:
            at = start
            for _ in range(_CHAIN):
                at = ends.get(at, -1) if at < len(fixed) else at
            if 0 <= at < len(fixed) or (is_last and at == len(data)):
                return start
            if at >= 0 and not is_last:
                return None
        return None

    def cut(self, data: bytes, start: int, stop: int, is_last: bool) -> tuple[Packed | None, int]:
        bounds, at, stop = [start], start, min(stop, len(data) - 3)
        # The only step that is taken record by record.
        append, size_at = bounds.append, _SIZE.unpack_from
        while at < stop:
            at += size_at(data, at)[0] + 4
            append(at)
        if at > len(data):
            bounds.pop()
        if len(bounds) == 1:
            return None, start
        offsets = np.array(bounds) - start
        packed = Packed(Ragged(np.frombuffer(data, np.uint8, offsets[-1], start), offsets))
        sound = packed.records.lengths >= FIXED.itemsize
        if sound.all():
            sound = _is_consistent(packed.fixed, self.contigs)
        if not sound.all():
            raise BadRecordError(bounds[sound.argmin()], "this is not a valid BAM record")
        return packed, bounds[-1]
