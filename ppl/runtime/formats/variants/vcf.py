"""Variants as lines of text."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray
lazy from pysam import VariantRecord

from ppl.runtime.data.columns import Positions
from ppl.runtime.data.lines import Block
from ppl.runtime.data.scanning import places_of
from ppl.runtime.errors import RunError
from ppl.runtime.formats import arrays, split_lines, streams
from ppl.runtime.formats.arrays import Bytes, Fractions, Marks, Mask
from ppl.runtime.formats.base import Extent, Split
from ppl.runtime.formats.variants import genotypes, info
from ppl.runtime.formats.variants.batch import Column, VariantBatch
from ppl.runtime.formats.variants.genotypes import Genotypes
from ppl.runtime.formats.variants.header import COLUMNS, Header
from ppl.runtime.formats.variants.sample_text import BadGenotypeError, SampleText
from ppl.runtime.records.task import count
lazy from ppl.runtime.formats.variants.htslib import lines_of, readable

_TAB, _LF, _CR, _HASH, _DOT, _COMMA = b"\t\n\r#.,"
_CHROM, _POS, _ID, _REF, _ALT, _QUAL, _FILTER, _INFO, _FORMAT, _SAMPLES = range(10)
_NAMES = ("CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")


def _content_ends(data: Bytes, stops: Positions) -> Positions:
    """Leaves out the line ending, and a tab before it."""
    ends = stops - 1
    ends -= data[ends - 1] == _CR
    ends -= data[ends - 1] == _TAB
    return ends


def _field_starts(tabs: Marks, starts: Positions, ends: Positions, fields: int) -> Positions:
    """For each line, where its first `fields` start, and where it would have one more."""
    numbers = tabs.before(starts)[:, None] + np.arange(fields - 1)
    return np.column_stack([starts, tabs.place(numbers) + 1, ends + 1])


class VcfBatch(VariantBatch):
    """Every line has all of its columns, and ends with a line feed."""

    @staticmethod
    def of_records(header: Header, sites: Sequence[VariantRecord]) -> VcfBatch:
        text = lines_of(sites)
        return VcfBatch.parse(header, Block(memoryview(text), "a batch of pysam's records", 0))

    @staticmethod
    def parse(header: Header, block: Block, source: str | None = None) -> VcfBatch:
        data = np.frombuffer(block.data, np.uint8)
        if len(data) and data[-1] != _LF:
            # An editor leaves a file so, but so may a copy that broke off in the last column.
            count("files whose last line has no line break")
            data = np.append(data, np.uint8(_LF))
        stops = places_of(_LF, data) + 1
        starts = stops - np.diff(stops, prepend=0)

        def damaged(start: int, reason: str) -> RunError:
            return RunError(f"{block.location} is damaged at byte {block.offset + start}: {reason}")

        first = data[starts]
        is_header = first == _HASH
        for start, stop in zip(starts[is_header].tolist(), stops[is_header].tolist(), strict=True):
            if not header.admits(bytes(data[start:stop]).rstrip(b"\t\r\n")):
                raise damaged(
                    start, "a second header differs from the first. Keep the files apart."
                )
        is_site = ~is_header & (stops - starts > 1 + (first == _CR))
        starts, stops = starts[is_site], stops[is_site]

        tabs, ends = Marks(data == _TAB), _content_ends(data, stops)
        found = tabs.before(ends) - tabs.before(starts) + 1
        wanted = _SAMPLES + len(header.names) if header.names else len(COLUMNS)
        # Without samples, a FORMAT column is idle but harmless.
        is_wrong = (found < wanted) | (found > wanted + (not header.names))
        if is_wrong.any():
            row = is_wrong.argmax()
            reason = f"the line has {found[row]} columns, and the header has {wanted}"
            raise damaged(starts[row], reason)
        batch = VcfBatch(header, data, starts, stops, source or block.location)
        batch._columns["_fields"] = batch._find_fields(tabs), None
        batch._require(batch.positions >= 0, "POS is negative")
        return batch

    def _find_fields(self, tabs: Marks) -> Positions:
        fields = _SAMPLES + 1 if self.header.names else len(COLUMNS)
        return _field_starts(tabs, self._starts, _content_ends(self._data, self._stops), fields)

    @Column
    def _fields(self) -> Positions:
        return self._find_fields(Marks(self._data == _TAB))

    def _file_header(self) -> bytes:
        return readable(bytes(self.header))

    def lines(self) -> bytes:
        text = self._content()
        if (self._fields[:, -1] == self._stops).all():
            return text
        return text.replace(b"\r\n", b"\n").replace(b"\t\n", b"\n")

    def _site(self, row: int) -> str:
        contig, position, _ = bytes(self._data[self._starts[row] : self._stops[row]]).split(
            b"\t", 2
        )
        return (contig[:80] + b":" + position[:80]).decode(errors="backslashreplace")

    def _is_missing(self, starts: Positions, lengths: Positions) -> Mask:
        is_missing: Mask = (lengths == 0) | ((lengths == 1) & (self._data[starts] == _DOT))
        return is_missing

    def _span(self, field: int) -> tuple[Positions, Positions]:
        starts = self._fields[:, field]
        return starts, self._fields[:, field + 1] - 1 - starts

    def _strings(self, starts: Positions, lengths: Positions, nulls: bool = True) -> pa.Array:
        is_present = ~self._is_missing(starts, lengths) if nulls else None
        return arrays.strings(self._data[arrays.ranges(starts, lengths)], lengths, is_present)

    def _text(self, field: int, nulls: bool = True) -> pa.Array:
        return self.checked(self._strings(*self._span(field), nulls), _NAMES[field])

    def _numbers(
        self, text: pa.Array, dtype: DTypeLike, name: str, rows: Positions | None = None
    ) -> NDArray[Any]:
        return np.asarray(self.cast(text, pa.from_numpy_dtype(dtype), name, rows))

    def _contigs(self) -> pa.Array:
        return self._text(_CHROM, nulls=False)

    def _positions(self) -> Positions:
        return self._numbers(self._strings(*self._span(_POS), nulls=False), np.int64, "POS")

    def _ids(self) -> pa.Array:
        return self._text(_ID)

    def _qualities(self) -> NDArray[np.float32]:
        return self._numbers(self._strings(*self._span(_QUAL)), np.float32, "QUAL")

    def _alleles(self) -> pa.Array:
        (starts, lengths), alternates = self._span(_REF), self._span(_ALT)
        lengths = lengths + (1 + alternates[1]) * ~self._is_missing(*alternates)
        text = self._data[arrays.ranges(starts, lengths)]
        text[text == _TAB] = _COMMA
        return arrays.split(self.checked(arrays.strings(text, lengths), "an allele"), ",")

    def _filters(self) -> pa.Array:
        return arrays.split(self._text(_FILTER), ";")

    def _info(self, key: str) -> info.Found:
        return info.in_text(self._strings(*self._span(_INFO)), key)

    def _places_of(self, key: str) -> Positions:
        """Which of each site's FORMAT keys this is, or -1."""
        if not self.header.names:
            return np.full(len(self), -1)
        formats = self._text(_FORMAT, nulls=False).dictionary_encode()
        keys = [text.split(":") for text in formats.dictionary.to_pylist()]
        places = np.array([own.index(key) if key in own else -1 for own in keys], np.int64)
        return np.asarray(places.take(arrays.as_numpy(formats.indices, np.int32)))

    def _sample_text(self, rows: Positions) -> SampleText:
        starts, ends = self._fields[rows, _SAMPLES], self._fields[rows, -1] - 1
        return SampleText(self._data, starts, ends, len(self.header.names))

    def sample_values(self, key: str) -> Fractions:
        values = np.full((len(self), len(self.header.names)), np.nan)
        places = self._places_of(key)
        if len(rows := np.flatnonzero(places >= 0)):
            (lines, samples), starts, lengths = self._sample_text(rows).values(places[rows])
            text, sites = self._strings(starts, lengths), rows[lines]
            # As in BCF and in pysam's records, a Float has 32 bits.
            dtype = np.float32 if self.header.shape("FORMAT", key)[1] == "Float" else np.float64
            values[sites, samples] = self._numbers(text, dtype, f"FORMAT/{key}", sites)
        return values

    def _genotypes(self) -> Genotypes:
        places = self._places_of("GT")
        found = []
        for place in np.unique(places[places >= 0]).tolist():
            rows = np.flatnonzero(places == place)
            try:
                found.append((rows, self._sample_text(rows).genotypes(place)))
            except BadGenotypeError as error:
                line, sample = error.cell
                reason = f"the genotype of sample {self.samples[sample]} cannot be read"
                raise self._damaged(int(rows[line]), reason) from None
        return genotypes.assembled(len(self), len(self.header.names), found)


def read_header(location: str) -> Header:
    lines: list[bytes] = []
    blocks = split_lines.read_lines(
        streams.whole(location), streams.GLANCE, lambda b: bytes(b.data)
    )
    with closing(blocks):
        for line in (own.rstrip(b"\r") for block in blocks for own in block.split(b"\n")):
            if line.startswith(b"#") and b"\r" in line:
                raise RunError(f"{location}: its lines end in CR alone. Save it with LF or CRLF.")
            if line.startswith(b"#"):
                lines.append(line)
            if line and not line.startswith(b"##"):
                break
    return Header.parse(b"\n".join(lines), location)


def read(split: Split, batch_bytes: int) -> Generator[VcfBatch, None, Extent | None]:
    header = read_header(split.location)

    def parse(block: Block) -> VcfBatch | None:
        return VcfBatch.parse(header, block, split.location) or None

    if split.start == 0:
        yield VcfBatch.empty(header, split.location)
    return (yield from split_lines.read_lines(split, batch_bytes, parse))
