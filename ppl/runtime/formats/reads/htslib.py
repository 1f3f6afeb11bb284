"""pysam, and what it lacks: reading and writing in memory, and records that can be pickled."""

import copyreg
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.extras import install_command
from ppl.runtime.formats import bgzf, streams
from ppl.runtime.formats.base import Split

try:
    import pysam as pysam
except ImportError:
    raise UsageError(
        f"genomics formats need pysam. Install it with: {install_command('bio')}"
    ) from None

WHEELS = ("pysam>=0.24",)
ALIGNMENT, FASTQ = "pysam.AlignedSegment", "pysam.FastxRecord"
# What pysam raises for data that htslib refuses.
REFUSALS = OSError, ValueError, OverflowError
_INDEXES = ".bai", ".crai", ".csi", ".tbi", ".gzi", ".fai"
_NEVER_EMPTY = ".bam", ".cram", ".parquet", ".gz", ".bgz"


def is_index(location: str) -> bool:
    """A folder or a glob brings these along. No loader needs them."""
    return location.endswith(_INDEXES)


def splits(location: str, size: int, split_bytes: int) -> Iterable[Split]:
    # By its content alone, this would pass for FASTQ without reads.
    if not size and location.endswith(_NEVER_EMPTY):
        raise RunError(f"{location} ends at byte 0, so it was cut short")
    return () if is_index(location) else streams.splits(location, size, split_bytes)


@contextmanager
def opened(*parts: Any, options: Sequence[str] = ()) -> Iterator[pysam.AlignmentFile]:
    """A SAM, BAM or CRAM file made of these buffers."""
    with tempfile.TemporaryFile() as file:
        file.writelines(parts)
        file.seek(0)
        encoded: Any = [option.encode() for option in options]
        # With a descriptor, htslib has no name by which to look for an index.
        source = pysam.AlignmentFile(file.fileno(), check_sq=False, format_options=encoded)
        try:
            yield source
        finally:
            # This would repeat an error of reading, and hide it.
            with suppress(OSError):
                source.close()


def reads_in(source: pysam.AlignmentFile) -> Iterator[pysam.AlignedSegment]:
    """Plain iteration is refused for a file that has no contigs."""
    return source if source.nreferences else source.fetch(until_eof=True)


def to_bam(header: pysam.AlignmentHeader, reads: Iterable[pysam.AlignedSegment]) -> bytes:
    """A BAM file, decompressed."""
    with tempfile.TemporaryFile() as file:
        with pysam.AlignmentFile(file.fileno(), "wb0", header=header) as target:
            for read in reads:
                target.write(read)
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        return b"".join(bgzf.read_blocks(file, size))


@contextmanager
def quiet(level: int = 0) -> Iterator[None]:
    """htslib warns, for one, that decompressed BAM has no end marker."""
    verbosity = pysam.set_verbosity(level)
    try:
        yield
    finally:
        pysam.set_verbosity(verbosity)


# In the order in which they must be set: a new sequence clears the qualities.
_FIELDS = (
    "query_name",
    "flag",
    "reference_id",
    "reference_start",
    "mapping_quality",
    "cigartuples",
    "next_reference_id",
    "next_reference_start",
    "template_length",
    "query_sequence",
    "query_qualities",
)


def _tag(name: str, value: Any, kind: str) -> tuple[Any, ...]:
    if kind == "B":
        return name, value
    # pysam gives large unsigned values as negative ones.
    return name, value % 2**32 if kind == "I" else value, kind


def _rebuild_read(
    header: pysam.AlignmentHeader | None, values: Sequence[Any], tags: Sequence[Any]
) -> pysam.AlignedSegment:
    read = pysam.AlignedSegment(header)
    for field, value in zip(_FIELDS, values, strict=True):
        setattr(read, field, value)
    read.set_tags([_tag(*tag) for tag in tags])
    return read


def _reduce_read(read: pysam.AlignedSegment) -> tuple[Any, ...]:
    """SAM text would be shorter to write, but it rounds floats and rewrites odd flags."""
    values = [getattr(read, field) for field in _FIELDS]
    return _rebuild_read, (read.header, values, read.get_tags(with_value_type=True))


@lru_cache(16)
def _rebuild_header(bam: bytes) -> pysam.AlignmentHeader:
    with quiet(), opened(bam) as source:
        return source.header


def _reduce_header(header: pysam.AlignmentHeader) -> tuple[Any, ...]:
    return _rebuild_header, (to_bam(header, ()),)


copyreg.pickle(pysam.AlignedSegment, _reduce_read)
copyreg.pickle(pysam.AlignmentHeader, _reduce_header)
