"""Loads reads from Parquet in ADAM's layout: a column for each field, and the header in Avro."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import fastavro

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError
from ppl.runtime.formats.base import Loader, Split
from ppl.runtime.formats.parquet import Parquet
from ppl.runtime.formats.reads import htslib, sam
from ppl.runtime.formats.reads.alignments import AlignmentBatch, Detail, Flag
from ppl.runtime.formats.reads.fastq_batch import PHRED_OFFSET
from ppl.runtime.formats.reads.header import MINIMAL, Header
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.formats.reads.packed import Packed
from ppl.runtime.formats.reads.ragged import Array, Ragged
from ppl.runtime.formats.rows import Rows
from ppl.runtime.records.batches import Values
from ppl.runtime.storage import path_of

# What ADAM called these columns, files and fields before version 1.
_FORMER_NAMES = {
    "referenceName": ["contigName"],
    "mateReferenceName": ["mateContigName"],
    "mappingQuality": ["mapq"],
    "qualityScores": ["quality", "qual"],
    "originalQualityScores": ["originalQuality", "origQual"],
    "originalCigar": ["oldCigar"],
    "originalStart": ["oldPosition"],
    "insertSize": ["inferredInsertSize"],
    "readGroupId": ["recordGroupName"],
    "_references.avro": ["_seqdict.avro"],
    "_readGroups.avro": ["_rgdict.avro"],
    "name": ["contigName"],
    "length": ["contigLength"],
    "md5": ["contigMD5"],
    "index": ["referenceIndex"],
    "id": ["name"],
    "sampleId": ["sample"],
}
_HEADER_LINES = {
    "_references.avro": ("@SQ", {"SN": "name", "LN": "length", "M5": "md5", "AS": "assembly"}),
    "_readGroups.avro": (
        "@RG",
        {
            "ID": "id",
            "SM": "sampleId",
            "LB": "library",
            "PL": "platform",
            "PM": "platformModel",
            "PU": "platformUnit",
            "CN": "sequencingCenter",
            "DS": "description",
        },
    ),
    "_processingSteps.avro": (
        "@PG",
        {"ID": "id", "PN": "programName", "PP": "previousId", "VN": "version", "CL": "commandLine"},
    ),
}
_TEXT = pa.large_string()


def _names_of(name: str) -> list[str]:
    return [name, *_FORMER_NAMES.get(name, ())]


def _joined(*parts: Any, separator: str = "", skip_nulls: bool = False) -> pa.Array:
    texts = (pa.scalar(p, _TEXT) if isinstance(p, str) else p for p in (*parts, separator))
    return pc.binary_join_element_wise(*texts, null_handling="skip" if skip_nulls else "emit_null")


@dataclass(frozen=True)
class _Fields:
    """A column that the file lacks counts as null."""

    rows: Rows

    def column(self, name: str, kind: pa.DataType = _TEXT) -> pa.Array:
        stored = next((known for known in _names_of(name) if known in self.rows.names), None)
        return self.rows[stored].cast(kind) if stored else pa.nulls(len(self.rows), kind)

    def numbers(self, name: str, absent: int) -> Array:
        return np.asarray(self.column(name, pa.int64()).fill_null(absent))

    def characters(self, name: str) -> Ragged:
        text = self.column(name)
        return Ragged.of_text(pc.if_else(pc.equal(text, "*"), "", text).fill_null(""))

    def _flags(self) -> Array:
        def holds(name: str, absent: bool = False) -> Array:
            return self.numbers(name, int(absent)).astype(bool)

        is_paired, is_mapped = holds("readPaired"), holds("readMapped")
        is_secondary = holds("secondaryAlignment") | is_mapped & ~holds("primaryAlignment", True)
        number = self.numbers("readInFragment", 0)
        flags = {
            Flag.PAIRED: is_paired,
            Flag.PROPER_PAIR: is_paired & holds("properPair"),
            Flag.UNMAPPED: ~is_mapped,
            Flag.MATE_UNMAPPED: is_paired & ~holds("mateMapped"),
            Flag.REVERSE: holds("readNegativeStrand"),
            Flag.MATE_REVERSE: is_paired & holds("mateNegativeStrand"),
            Flag.FIRST: is_paired & (number == 0),
            Flag.SECOND: is_paired & (number == 1),
            Flag.SECONDARY: is_secondary,
            Flag.FAILED_QC: holds("failedVendorQualityChecks"),
            Flag.DUPLICATE: holds("duplicateRead"),
            Flag.SUPPLEMENTARY: holds("supplementaryAlignment"),
        }
        return np.asarray(sum(flag.value * is_set for flag, is_set in flags.items()))

    def _tags(self) -> Iterator[pa.Array]:
        others = self.column("attributes")
        yield pc.if_else(pc.equal(others, ""), None, others)
        has_group = pc.match_substring_regex(others, "(^|\t)RG:").fill_null(False)
        yield _joined("RG:Z:", pc.if_else(has_group, None, self.column("readGroupId")))
        yield _joined("MD:Z:", self.column("mismatchingPositions"))
        yield _joined("OQ:Z:", self.column("originalQualityScores"))
        yield _joined("OC:Z:", self.column("originalCigar"))
        yield _joined("OP:i:", pc.add(self.column("originalStart", pa.int64()), 1).cast(_TEXT))

    def sam(self, detail: Detail) -> Array:
        """Lines of SAM, with "*" for what is beyond `detail`."""

        def text(name: str, needed_from: Detail = Detail.PLACES) -> Any:
            if detail < needed_from:
                return "*"
            return pc.if_else(pc.equal(stored := self.column(name), ""), "*", stored).fill_null("*")

        flags, quality = self._flags(), self.numbers("mappingQuality", -1)
        unstated = np.where(flags & Flag.UNMAPPED.value, 0, 255)
        fields = [
            text("readName", Detail.NAMES),
            flags,
            text("referenceName"),
            self.numbers("start", -1) + 1,
            np.where(quality < 0, unstated, quality),
            text("cigar"),
            text("mateReferenceName"),
            self.numbers("mateAlignmentStart", -1) + 1,
            self.numbers("insertSize", 0),
            text("sequence", Detail.ALL),
            text("qualityScores", Detail.ALL),
            *(self._tags() if detail is Detail.ALL else ()),
        ]
        texts = (pa.array(f).cast(_TEXT) if isinstance(f, np.ndarray) else f for f in fields)
        return Ragged.of_text(
            _joined(_joined(*texts, separator="\t", skip_nulls=True), "\n")
        ).values


class _AdamBatch(AlignmentBatch):
    def __init__(self, header: Header, rows: Rows, location: str) -> None:
        self.header = header
        self._fields, self._location = _Fields(rows), location
        self._best: tuple[Detail, Packed] | None = None

    def packed(self, detail: Detail = Detail.ALL) -> Packed:
        if self._best is None or self._best[0] < detail:
            self._best = detail, self._parse(detail)
        return self._best[1]

    def _parse(self, detail: Detail) -> Packed:
        try:
            packed = sam.parse(self.header, self._fields.sam(detail).data)
        except sam.BadLineError as error:
            raise self._invalid(min(error.number, len(self) - 1)) from None
        except pa.ArrowException as error:
            raise RunError(f"{self._location} is not in ADAM's layout: {error}") from None
        if len(packed.records) != len(self):
            raise RunError(f"{self._location}: a field of a read holds a line break")
        return packed

    def _invalid(self, row: int) -> RunError:
        return RunError(f"{self._location}: the read '{self.names[row]}' is not valid")

    def contents(self) -> tuple[Packed, str]:
        return self.packed(), ""

    def __len__(self) -> int:
        return len(self._fields.rows)

    @property
    def nbytes(self) -> int:
        return self._fields.rows.nbytes

    def take(self, positions: Positions) -> Self:
        return type(self)(self.header, self._fields.rows.take(positions), self._location)

    @cached_property
    def names(self) -> pa.Array:
        return self._fields.column("readName").fill_null("*")

    @cached_property
    def lengths(self) -> Positions:
        return self._fields.characters("sequence").lengths

    @cached_property
    def qualities(self) -> Ragged:
        stored = self._fields.characters("qualityScores")
        if stored.values.view(np.int8).min(initial=PHRED_OFFSET) < PHRED_OFFSET:
            is_bad = stored.with_values(stored.values.view(np.int8) < PHRED_OFFSET).sums() > 0
            raise self._invalid(int(is_bad.argmax()))
        return stored.with_values(stored.values - PHRED_OFFSET)


def _described(location: str, name: str) -> list[dict[str, Any]]:
    """The records of one of the Avro files that lie above any folders named COLUMN=VALUE."""
    folder = path_of(location).parent
    while "=" in folder.name and not any((folder / n).exists() for n in _names_of(name)):
        folder = folder.parent
    for path in (path for known in _names_of(name) if (path := folder / known).exists()):
        try:
            with path.open("rb") as file:
                found: list[Any] = list(fastavro.reader(file))
        except (ValueError, EOFError, IndexError) as error:
            raise RunError(f"{path} cannot be read as Avro: {error}") from None
        return sorted(found, key=lambda record: _value(record, "index") or 0)
    return []


def _value(record: dict[str, Any], name: str) -> Any:
    return next((record[known] for known in _names_of(name) if known in record), None)


def _header_lines(location: str) -> Iterator[str]:
    for name, (kind, fields) in _HEADER_LINES.items():
        for record in _described(location, name):
            values = ((tag, _value(record, field)) for tag, field in fields.items())
            stated = (f"{tag}:{' '.join(str(v).split())}" for tag, v in values if v is not None)
            yield "\t".join([kind, *stated]) + "\n"


def _contigs_used(split: Split) -> Iterator[bytes]:
    for rows in Parquet().read(replace(split, start=0, stop=split.detail), 2**26):
        for name in "referenceName", "mateReferenceName":
            yield from (
                _Fields(rows).column(name, pa.large_binary()).unique().drop_null().to_pylist()
            )


def _header(split: Split) -> Header:
    text = "".join(_header_lines(split.location)).encode()
    if not text.startswith(b"@SQ"):
        text = sam.made_up_contigs(_contigs_used(split), is_reported=split.start == 0) + text
    return sam.header_of(MINIMAL + text, split.location)


class Adam(Loader[pysam.AlignedSegment]):
    """The folder that ADAM saves alignments in, or any of its Parquet files."""

    record_type = htslib.ALIGNMENT
    wheels = (*htslib.WHEELS, "fastavro>=1.16")

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        return Parquet().splits(location, size, split_bytes)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values]:
        header = _header(split)
        if split.start == 0:
            yield AlignmentBatch(header, Packed.empty())
        for rows in Parquet().read(split, batch_bytes):
            if not {"readName", "sequence"} <= set(rows.names):
                raise RunError(f"{split.location} lacks ADAM's columns readName and sequence")
            yield _AdamBatch(header, rows, split.location)
