"""Loads reads of any format, which it tells by their content."""

import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any

from ppl.runtime.errors import RunError
from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.reads import containers, header, htslib
from ppl.runtime.formats.reads.adam import Adam
from ppl.runtime.formats.reads.bam import Bam
from ppl.runtime.formats.reads.cram import Cram
from ppl.runtime.formats.reads.fastq import Fastq
from ppl.runtime.formats.reads.reference import ReferenceSetting
from ppl.runtime.formats.reads.sam import Sam
from ppl.runtime.records.batches import Values
from ppl.runtime.sizes import KIB

_SAM = re.compile(rb"@(HD|SQ|RG|PG)\t\w\w:|@CO\t|[^@\t\n][^\t\n]*\t\w+\t[^\t\n]+\t\d+\t\d+\t")
# Parquet, and the Avro files that ADAM puts beside it.
_ADAM = b"PAR1", b"Obj\x01"


@dataclass(frozen=True)
class Reads(Loader[Any]):
    """FASTQ, SAM, BAM, CRAM or ADAM. Indexes that lie among the files are passed over."""

    reference: ReferenceSetting | None = None

    record_type = f"{htslib.ALIGNMENT} | {htslib.FASTQ}"
    wheels = Adam.wheels

    def _loader_for(self, location: str) -> Loader[Any]:
        head = streams.head(location, KIB)
        text = head.removeprefix(BOM_UTF8)
        if head.startswith(header.MAGIC):
            return Bam()
        if head.startswith(containers.MAGIC) and not head[4:5].decode("latin-1").isprintable():
            return Cram(self.reference)
        if head.startswith(_ADAM) and not head[:5].decode("latin-1").isprintable():
            return Adam()
        if b"\r" in text[:-1] and b"\n" not in text and text.isascii():
            raise RunError(f"{location}, from byte 0: lines must end with LF or CRLF, not CR alone")
        if _SAM.match(text):
            return Sam()
        if text.lstrip()[:1] in (b"@", b""):
            return Fastq()
        raise RunError(f"{location}, at byte 0: this is not FASTQ, SAM, BAM, CRAM or Parquet")

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        if htslib.is_index(location):
            return ()
        return self._loader_for(location).splits(location, size, split_bytes)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent | None]:
        return self._loader_for(split.location).read(split, batch_bytes)
