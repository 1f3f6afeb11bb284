"""Makes pysam's records from bytes and lines from records, and lets records be pickled."""

import copyreg
import struct
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any

import numpy as np

from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads.htslib import pysam, quiet
from ppl.runtime.formats.variants.header import Header
from ppl.runtime.sizes import KIB

# htslib would warn of every undeclared contig and field, once a batch.
_ERRORS_ONLY = 1
# More than htslib looks ahead to recognise a format.
_PADDING = b"\n" * (8 * KIB)
_bits = struct.Struct("f").pack


@contextmanager
def opened(*content: bytes | memoryview) -> Iterator[pysam.VariantFile]:
    """A VCF or BCF file with this content. pysam can parse nothing but files."""
    with TemporaryFile() as file, quiet(_ERRORS_ONLY):
        file.writelines(content)
        file.seek(0)
        # Given a name, htslib would look for an index and complain of its absence.
        descriptor: Any = file.fileno()
        with pysam.VariantFile(descriptor) as variants:
            yield variants


@contextmanager
def as_text(source: str = "a variant") -> Iterator[None]:
    """Around the showing of records, which pysam can do only in UTF-8."""
    try:
        yield
    except UnicodeDecodeError as error:
        start = error.object[:40].decode(errors="replace")
        raise RunError(f"{source} is not valid UTF-8 in the text that starts {start!r}") from None


def readable(header: bytes) -> bytes:
    """pysam cannot show a header that is not UTF-8."""
    return header.decode(errors="backslashreplace").encode()


def header_of(header: pysam.VariantHeader) -> Header:
    return _parsed(str(header))


@lru_cache(maxsize=16)
def _parsed(text: str) -> Header:
    return Header.parse(text.encode(), "a record's header")


class _LineParser:
    """Parses lines one by one under a single header, from a file that grows as it is read."""

    def __init__(self, header: str) -> None:
        first, _, rest = header.encode().partition(b"\n")
        files = ExitStack()
        weakref.finalize(self, files.close)
        self._file = files.enter_context(NamedTemporaryFile())  # noqa: SIM115
        # Once htslib has met the end of a file, it reads no more.
        self._append(first + _PADDING + rest)
        with quiet(_ERRORS_ONLY):
            self._variants = files.enter_context(pysam.VariantFile(self._file.name))
        self.header = self._variants.header

    def _append(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()

    def parse(self, line: str) -> pysam.VariantRecord:
        self._append(line.encode())
        return next(self._variants)


@dataclass(frozen=True)
class _Shared:
    """A header's text, and which of its fields are floats. It is unpickled as a parser."""

    text: str
    infos: frozenset[str]
    formats: frozenset[str]

    def __reduce__(self) -> tuple[Any, ...]:
        return _LineParser, (self.text,)


@lru_cache(maxsize=64)
def _interned(shared: _Shared) -> _Shared:
    """Each batch has its own header. With one object for all, pickle stores it once."""
    return shared


@lru_cache(maxsize=64)
def _shared_while(header: pysam.VariantHeader, _lines: int) -> _Shared:
    # pysam refuses to give an INFO field that has a value for each genotype.
    infos = (f.name for f in header.info.values() if f.type == "Float" and f.number != "G")
    formats = (f.name for f in header.formats.values() if f.type == "Float")
    return _interned(_Shared(str(header), frozenset(infos), frozenset(formats)))


def _shared(header: pysam.VariantHeader) -> _Shared:
    return _shared_while(header, len(header.records))


def _exact(shown: str, value: Any) -> str:
    """What htslib shows, unless its six digits make another float of it."""
    items = shown.split(",")
    for at, number in enumerate(value if isinstance(value, tuple) else [value]):
        if isinstance(number, float) and _bits(float(items[at])) != _bits(number):
            items[at] = str(np.float32(number))
    return ",".join(items)


def _site_cells(record: pysam.VariantRecord, header: _Shared) -> list[str]:
    """The line's columns, with all samples as one, and with exact floats in QUAL and INFO."""
    cells = str(record)[:-1].split("\t", 9)
    cells[5], fields = _exact(cells[5], record.qual), cells[7].split(";")
    for at, field in enumerate(fields):
        key, _, shown = field.partition("=")
        if shown and key in header.infos:
            fields[at] = f"{key}={_exact(shown, record.info[key])}"
    cells[7] = ";".join(fields)
    return cells


def lines_of(records: Iterable[pysam.VariantRecord]) -> bytes:
    """The samples' floats keep htslib's six digits, since looking at each takes far too long."""
    lines = []
    for own, run in groupby(records, attrgetter("header")):
        header = _shared(own)
        lines += ["\t".join(_site_cells(record, header)) + "\n" for record in run]
    return "".join(lines).encode()


def _nine_digits(value: Any) -> str:
    """Quicker than `_exact`, for text that nobody sees."""
    if isinstance(value, tuple):
        return ",".join(map(_nine_digits, value)) or "."
    return "." if value is None else f"{value:.9g}"


def _exact_line(record: pysam.VariantRecord, header: _Shared) -> str:
    """With the samples' floats too, since a record must not change between two stages."""
    cells = _site_cells(record, header)
    keys = cells[8].split(":") if len(cells) > 9 else []
    if floats := [(at, key) for at, key in enumerate(keys) if key in header.formats]:
        for text, sample in zip(cells.pop().split("\t"), record.samples.values(), strict=True):
            values = text.split(":")
            for at, key in floats:
                values[at] = _nine_digits(sample[key])
            cells.append(":".join(values))
    return "\t".join(cells) + "\n"


def _reduce_record(record: pysam.VariantRecord) -> tuple[Any, ...]:
    with as_text():
        header = _shared(record.header)
        return _LineParser.parse, (header, _exact_line(record, header))


copyreg.pickle(pysam.VariantHeader, lambda header: (getattr, (_shared(header), "header")))
copyreg.pickle(pysam.VariantRecord, _reduce_record)
