"""The header of SAM, BAM and CRAM."""

import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

from ppl.runtime.errors import RunError

MAGIC = b"BAM\x01"
MINIMAL = b"@HD\tVN:1.6\n"
_NUMBER = struct.Struct("<I")
_ORDER = re.compile(rb"\t(SO|SS|GO):[^\t\n]*")


def _field(line: bytes, tag: bytes) -> bytes:
    found = re.search(rb"\t" + tag + rb":([^\t]*)", line)
    return found[1] if found else b""


@dataclass(frozen=True)
class Header:
    text: bytes = b""
    # Names and lengths.
    contigs: tuple[tuple[str, int], ...] = ()

    @staticmethod
    def decode(bam: bytes) -> tuple[Header, int]:
        """The header of a decompressed BAM file, and its size. Raises struct.error if it is cut."""
        (size,) = _NUMBER.unpack_from(bam, len(MAGIC))
        text, at = bam[8 : 8 + size].partition(b"\0")[0], 8 + size
        (number,) = _NUMBER.unpack_from(bam, at)
        contigs, at = [], at + 4
        for _ in range(number):
            (size,) = _NUMBER.unpack_from(bam, at)
            name, at = bam[at + 4 : at + 3 + size], at + 8 + size
            contigs.append((name.decode(errors="replace"), _NUMBER.unpack_from(bam, at - 4)[0]))
        return Header(text, tuple(contigs)), at

    @cached_property
    def encoded(self) -> bytes:
        parts = [MAGIC, _NUMBER.pack(len(self.text)), self.text, _NUMBER.pack(len(self.contigs))]
        for name, length in self.contigs:
            stored = name.encode() + b"\0"
            parts += _NUMBER.pack(len(stored)), stored, _NUMBER.pack(length)
        return b"".join(parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return decoded, (self.encoded,)

    @cached_property
    def contig_ids(self) -> dict[str, int]:
        return {name: number for number, (name, _) in enumerate(self.contigs)}

    def batch_bytes(self, wanted: int) -> int:
        """htslib parses the header for each batch, so a draft genome's needs larger ones."""
        return wanted * min(1 + len(self.contigs) // 10_000, 16)

    def extends(self, other: Header) -> bool:
        """Whether the other's contigs have the same numbers here."""
        return self.contigs[: len(other.contigs)] == other.contigs

    def lines(self, kind: bytes) -> list[bytes]:
        return [line for line in self.text.splitlines() if line.startswith(kind)]

    def stating(self, *, is_sorted: bool) -> Header:
        """With `SO:coordinate` or `SO:unknown`, in place of what it said about the order."""
        text = self.text if self.text.startswith(b"@HD") else MINIMAL + self.text
        first, _, rest = text.partition(b"\n")
        order = b"\tSO:coordinate\n" if is_sorted else b"\tSO:unknown\n"
        return replace(self, text=_ORDER.sub(b"", first.rstrip()) + order + rest)


@lru_cache(16)
def decoded(encoded: bytes) -> Header:
    """Batches that were stored apart share one header again."""
    return Header.decode(encoded)[0]


def _contig_lines(headers: Sequence[Header]) -> tuple[dict[str, int], list[bytes]]:
    lengths: dict[str, int] = {}
    lines = []
    for header in headers:
        stated = {_field(line, b"SN"): line for line in header.lines(b"@SQ")}
        for name, length in header.contigs:
            if name not in lengths:
                lines.append(stated.get(name.encode(), f"@SQ\tSN:{name}\tLN:{length}".encode()))
            if lengths.setdefault(name, length) != length:
                raise RunError(
                    f"reads of different references cannot be put together: {name} is "
                    f"{lengths[name]} bases long in one header and {length} in another"
                )
    return lengths, lines


def _read_groups(lines: Iterable[bytes]) -> Iterable[bytes]:
    groups: dict[bytes, bytes] = {}
    for line in lines:
        name = _field(line, b"ID")
        if set(groups.setdefault(name, line).split(b"\t")) != set(line.split(b"\t")):
            raise RunError(
                f"two inputs define the read group '{name.decode(errors='replace')}' differently, "
                "so their reads could not be told apart. Rename one with samtools addreplacerg."
            )
    return groups.values()


def _programs(lines: Iterable[bytes]) -> Iterable[bytes]:
    """Different programs with one ID are told apart by a number."""
    programs: dict[bytes, bytes] = {}
    taken: set[bytes] = set()
    for line in lines:
        name = _field(line, b"ID")
        if (description := line.replace(b"\tID:" + name, b"")) not in programs:
            names = (b"%s-%d" % (name, number) if number > 1 else name for number in count(1))
            taken.add(free := next(other for other in names if other not in taken))
            programs[description] = line.replace(b"\tID:" + name, b"\tID:" + free)
    return programs.values()


def merged(headers: Iterable[Header]) -> Header:
    """Everything that these say, in the order in which it first appears."""
    distinct = list(dict.fromkeys(headers))
    if len(distinct) < 2:
        return distinct[0] if distinct else Header()

    def every(kind: bytes) -> list[bytes]:
        return list(dict.fromkeys(line for header in distinct for line in header.lines(kind)))

    lengths, contig_lines = _contig_lines(distinct)
    groups, programs = _read_groups(every(b"@RG")), _programs(every(b"@PG"))
    lines = [*every(b"@HD")[:1], *contig_lines, *groups, *programs, *every(b"@CO")]
    return Header(b"".join(line + b"\n" for line in lines), tuple(lengths.items()))
