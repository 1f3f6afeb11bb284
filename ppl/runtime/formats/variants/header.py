"""A VCF header, kept as it was written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ppl.runtime.errors import RunError

COLUMNS = (b"#CHROM", b"POS", b"ID", b"REF", b"ALT", b"QUAL", b"FILTER", b"INFO")
FIRST_LINE = b"##fileformat=VCF"

_STRUCTURED = re.compile(rb"##([^=]+)=<(.*)>\s*")
_ATTRIBUTE = re.compile(rb'\s*([^=,]+)=("(?:[^"\\]|\\.)*"|[^,]*)')
# What two definitions of one thing must agree in, for their records to share a file.
_ESSENTIAL = (b"Type", b"length")


def _attributes(line: bytes) -> dict[bytes, bytes]:
    structured = _STRUCTURED.fullmatch(line)
    return dict(_ATTRIBUTE.findall(structured[2])) if structured else {}


def _subject(line: bytes) -> bytes:
    """What a line defines, such as `##INFO DP`. For a remark, the line itself."""
    name = _attributes(line).get(b"ID")
    return line if name is None else line.partition(b"=")[0] + b" " + name


def _reconciled(kept: bytes, other: bytes) -> bytes:
    ours, theirs = _attributes(kept), _attributes(other)
    if any(ours[key] != theirs[key] for key in _ESSENTIAL if key in ours and key in theirs):
        raise RunError(
            "variants whose headers contradict each other cannot share a file: "
            f"{kept.decode(errors='replace')} and {other.decode(errors='replace')}"
        )
    if b"Number" in ours and ours[b"Number"] != theirs.get(b"Number"):
        return kept.replace(b"Number=" + ours[b"Number"], b"Number=.", 1)
    return other if ours.keys() < theirs.keys() else kept


@dataclass(frozen=True)
class Header:
    # The lines before #CHROM, without their endings.
    lines: tuple[bytes, ...] = (FIRST_LINE + b"v4.2",)
    names: tuple[bytes, ...] = ()

    @staticmethod
    def parse(text: bytes, location: str) -> Header:
        *lines, last = [line for line in text.splitlines() if line] or [b""]
        if not (lines or [last])[0].startswith(FIRST_LINE):
            raise RunError(f"{location} is not a VCF file: it does not start with ##fileformat=VCF")
        columns = tuple(last.rstrip(b"\t").split(b"\t"))
        if columns[:8] != COLUMNS or columns[8:9] not in ((), (b"FORMAT",)):
            raise RunError(
                f"{location} is damaged at line {len(lines) + 1}: the header does not end with "
                "the tab-separated columns #CHROM, POS, ID, REF, ALT, QUAL, FILTER and INFO"
            )
        if len(set(names := columns[9:])) < len(names):
            raise RunError(f"{location}, line {len(lines) + 1}: two samples have the same name")
        return Header(tuple(lines), names)

    @staticmethod
    def merge(headers: Iterable[Header]) -> Header:
        """Every definition and every sample, in the order of their first appearance."""
        distinct = list(dict.fromkeys(headers)) or [Header()]
        if len(distinct) == 1:
            return distinct[0]
        lines: dict[bytes, bytes] = {}
        for line in dict.fromkeys(line for header in distinct for line in header.lines[1:]):
            subject = _subject(line)
            lines[subject] = _reconciled(lines[subject], line) if subject in lines else line
        version = max(header.lines[0] for header in distinct)
        names = dict.fromkeys(name for header in distinct for name in header.names)
        return Header((version, *lines.values()), tuple(names))

    def shared_with(self, others: Sequence[Header]) -> Header | None:
        """A header under which the records of these different ones keep their meaning, if any."""
        if any(other.names != self.names for other in others):
            return None
        try:
            merged = Header.merge([self, *others])
        except RunError:
            return None
        lines = {*header.lines for header in (self, *others)}
        return merged if all(map(merged.admits, lines)) else None

    @cached_property
    def samples(self) -> tuple[str, ...]:
        return tuple(name.decode(errors="backslashreplace") for name in self.names)

    @cached_property
    def column_line(self) -> bytes:
        return b"\t".join([*COLUMNS, b"FORMAT", *self.names] if self.names else COLUMNS)

    def __bytes__(self) -> bytes:
        return b"\n".join([*self.lines, self.column_line, b""])

    @cached_property
    def _definitions(self) -> dict[bytes, bytes]:
        return {_subject(line): line for line in self.lines}

    def shape(self, section: str, key: str) -> tuple[str, str]:
        """Number and Type of an INFO or FORMAT field. One that is not declared is a string."""
        declared = _attributes(self._definitions.get(f"##{section} {key}".encode(), b""))
        number, kind = declared.get(b"Number", b"1"), declared.get(b"Type", b"String")
        return number.decode(errors="replace"), kind.decode(errors="replace")

    def admits(self, line: bytes) -> bool:
        """Whether records under a later header with this line can be read under this header."""
        if not line.startswith(b"##"):
            return line.startswith(COLUMNS[0]) and tuple(line.split(b"\t")[9:]) == self.names
        if not line.startswith((b"##INFO=", b"##FORMAT=")):
            return True
        ours, theirs = _attributes(self._definitions.get(_subject(line), b"")), _attributes(line)
        return all(ours.get(key) == theirs.get(key) for key in (b"Number", b"Type"))
