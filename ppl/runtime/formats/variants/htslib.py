"""Makes pysam's records from bytes, and lets them be pickled."""

from __future__ import annotations

import copyreg
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.variants.header import Header
from ppl.runtime.sizes import KIB

if TYPE_CHECKING:
    from pysam import VariantHeader, VariantRecord

_ERRORS_ONLY = 1
# More than htslib looks ahead to recognise a format.
_PADDING = b"\n" * (8 * KIB)


@contextmanager
def _quiet() -> Iterator[None]:
    """htslib would warn of every undeclared contig and field, once a batch."""
    before = pysam.set_verbosity(_ERRORS_ONLY)
    try:
        yield
    finally:
        pysam.set_verbosity(before)


@contextmanager
def opened(*content: bytes | memoryview) -> Iterator[pysam.VariantFile]:
    """A VCF or BCF file with this content. pysam can parse nothing but files."""
    with NamedTemporaryFile() as file, _quiet():
        file.writelines(content)
        file.flush()
        with pysam.VariantFile(file.name) as variants:
            yield variants


def readable(header: bytes) -> bytes:
    """pysam cannot show a header that is not UTF-8."""
    return header.decode(errors="backslashreplace").encode()


def header_of(header: VariantHeader) -> Header:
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
        with _quiet():
            self._variants = files.enter_context(pysam.VariantFile(self._file.name))
        self.header = self._variants.header

    def _append(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()

    def parse(self, line: str) -> VariantRecord:
        self._append(line.encode())
        return next(self._variants)


# One object for a header, so that pickle stores it once for all of its records.
@lru_cache(maxsize=64)
class _Shared:
    def __init__(self, header: VariantHeader) -> None:
        self._header = header

    def __reduce__(self) -> tuple[Any, ...]:
        return _LineParser, (str(self._header),)


def _exact(value: Any) -> str:
    numbers = value if isinstance(value, tuple) else (value,)
    return ",".join("." if number is None else f"{number:.9g}" for number in numbers) or "."


def _is_float(definitions: Any, key: str) -> bool:
    return key in definitions and definitions[key].type == "Float"


def _is_readable_float(info: Any, key: str) -> bool:
    """pysam refuses an INFO field that has a value for each genotype."""
    return _is_float(info, key) and info[key].number != "G"


def _exact_line(record: VariantRecord) -> str:
    """htslib writes six digits of a float, and a record must not change between two stages."""
    cells, header = str(record)[:-1].split("\t"), record.header
    cells[5] = _exact(record.qual)
    fields = (field.partition("=") for field in cells[7].split(";"))
    cells[7] = ";".join(
        key
        + sign
        + (_exact(record.info[key]) if sign and _is_readable_float(header.info, key) else text)
        for key, sign, text in fields
    )
    keys = cells[8].split(":") if len(cells) > 9 else []
    if floats := [(at, key) for at, key in enumerate(keys) if _is_float(header.formats, key)]:
        for column, sample in enumerate(record.samples.values(), 9):
            values = cells[column].split(":")
            for at, key in floats:
                values[at] = _exact(sample[key])
            cells[column] = ":".join(values)
    return "\t".join(cells) + "\n"


def _reduce_record(record: VariantRecord) -> tuple[Any, ...]:
    return _LineParser.parse, (_Shared(record.header), _exact_line(record))


copyreg.pickle(pysam.VariantHeader, lambda header: (getattr, (_Shared(header), "header")))
copyreg.pickle(pysam.VariantRecord, _reduce_record)
