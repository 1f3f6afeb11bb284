"""Variants as BCF records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppl.runtime.data.columns import Positions, to_arrow
from ppl.runtime.formats import arrays
from ppl.runtime.formats.arrays import Fractions
from ppl.runtime.formats.variants import bcf_values, genotypes, htslib, info
from ppl.runtime.formats.variants.batch import VariantBatch
from ppl.runtime.formats.variants.bcf_values import BadValueError, Vectors
from ppl.runtime.formats.variants.genotypes import ABSENT, MISSING, Genotypes
from ppl.runtime.formats.variants.header import Header

MAGIC = b"BCF\x02\x02"
FIXED = np.dtype(
    [
        ("shared", "<u4"),
        ("individual", "<u4"),
        ("contig", "<i4"),
        ("start", "<i4"),
        ("length", "<i4"),
        ("quality", "<f4"),
        ("infos", "<u2"),
        ("alleles", "<u2"),
        # The number of samples in 24 bits, and then that of FORMAT fields.
        ("samples", "<u4"),
    ]
)
# The two lengths count what comes after them.
_LENGTHS = 8


@dataclass(frozen=True)
class BcfHeader(Header):
    """Records name contigs and fields by their numbers in the header."""

    stored: bytes = b""
    contigs: tuple[str | None, ...] = ()
    filters: tuple[str | None, ...] = ()
    formats: tuple[str | None, ...] = ()
    infos: tuple[str | None, ...] = ()

    def shared_with(self, others: Sequence[Header]) -> None:
        """A merged header would number things anew."""

    def numbers_like(self, other: BcfHeader) -> bool:
        tables = attrgetter("names", "contigs", "filters", "formats", "infos")
        return tables(self) == tables(other) and all(map(self.admits, other.lines))


def _numbered(definitions: Any) -> tuple[str | None, ...]:
    names = {definition.id: name for name, definition in definitions.items()}
    return tuple(map(names.get, range(max(names, default=-1) + 1)))


@lru_cache(maxsize=16)
def parse_header(text: bytes) -> BcfHeader:
    text = htslib.readable(text)
    stored = MAGIC + len(text).to_bytes(4, "little") + text
    with htslib.opened(stored) as file:
        own = file.header
        header = htslib.header_of(own)
        tables = map(_numbered, (own.contigs, own.filters, own.formats, own.info))
        return BcfHeader(header.lines, header.names, stored, *tables)


class BcfBatch(VariantBatch):
    """Every record's fixed fields have been found sound."""

    header: BcfHeader

    def _file_header(self) -> bytes:
        return self.header.stored

    def lines(self) -> bytes:
        with htslib.as_text(self._source):
            return htslib.lines_of(self.records())

    def _site(self, row: int) -> str:
        return str(self.loci[row])

    def _fixed(self, field: str) -> NDArray[Any]:
        dtype, offset, *_ = FIXED.fields[field]  # type: ignore[index]
        return arrays.numbers_at(self._data, self._starts + offset, dtype)

    def _shared_stops(self) -> Positions:
        stops: Positions = self._starts + _LENGTHS + self._fixed("shared")
        return stops

    def _vectors(self, at: Positions, limits: Positions, repeats: int = 1) -> Vectors:
        try:
            return bcf_values.vectors(self._data, at, limits, repeats)
        except BadValueError as error:
            row = int(((self._starts <= error.place) & (error.place < self._stops)).argmax())
            raise self._damaged(row, "a value does not fit its record") from None

    def _strings(self, starts: Positions, lengths: Positions) -> NDArray[np.uint8]:
        return self._data[arrays.ranges(starts, lengths)]

    def _named(self, numbers: Positions, names: tuple[str | None, ...]) -> pa.Array:
        text = [(name or "").encode() for name in names]
        lengths = np.array(list(map(len, text)), np.int64)
        table = arrays.strings(np.frombuffer(b"".join(text), np.uint8), lengths, lengths > 0)
        return table.take(to_arrow(numbers))

    def _contigs(self) -> pa.Array:
        return self._named(self._fixed("contig"), self.header.contigs)

    def _positions(self) -> Positions:
        return self._fixed("start").astype(np.int64) + 1

    def _qualities(self) -> NDArray[np.float32]:
        return bcf_values.as_floats(self._fixed("quality")).astype(np.float32)

    def _id_vectors(self) -> Vectors:
        return self._vectors(self._starts + FIXED.itemsize, self._shared_stops())

    def _ids(self) -> pa.Array:
        _, lengths, starts, _ = self._id_vectors()
        is_dot = (lengths == 1) & (self._data.take(starts, mode="clip") == ord("."))
        ids = arrays.strings(self._strings(starts, lengths), lengths, (lengths > 0) & ~is_dot)
        return self.checked(ids, "ID")

    def _allele_spans(self) -> tuple[Positions, Positions, Positions]:
        """The start and length of every allele, and where each record goes on after them."""
        counts, limits, at = self._fixed("alleles"), self._shared_stops(), self._id_vectors().stops
        offsets, rows = arrays.offsets_for(counts), np.arange(len(self))
        starts, lengths = np.zeros((2, offsets[-1]), np.int64)
        for number in range(counts.max(initial=0)):
            rows = rows[counts[rows] > number]
            places = offsets[rows] + number
            _, lengths[places], starts[places], at[rows] = self._vectors(at[rows], limits[rows])
        return starts, lengths, at

    def _alleles(self) -> pa.Array:
        starts, lengths, _ = self._allele_spans()
        counts = self._fixed("alleles").astype(np.int64)
        alleles = arrays.strings(self._strings(starts, lengths), lengths)
        rows = np.repeat(np.arange(len(self)), counts)
        return arrays.lists(self.checked(alleles, "an allele", rows), counts)

    def _filter_vectors(self) -> Vectors:
        return self._vectors(self._allele_spans()[2], self._shared_stops())

    def _filters(self) -> pa.Array:
        found = self._filter_vectors()
        places = arrays.ranges(found.starts, found.counts, found.widths)
        numbers = bcf_values.integers_at(self._data, places, np.repeat(found.kinds, found.counts))
        known = [number for number, name in enumerate(self.header.filters) if name]
        rows = np.repeat(np.arange(len(self)), found.counts)
        self._require(np.isin(numbers, known), "a filter is not in the header", rows)
        return arrays.lists(self._named(numbers, self.header.filters), found.counts)

    def _search(
        self, wanted: int, at: Positions, fields: Positions, limits: Positions, repeats: int = 1
    ) -> tuple[Positions, Vectors]:
        """The sites that have an INFO or FORMAT field of this number, and its values there."""
        rows, found = np.arange(len(self)), np.zeros((3, len(self)), np.int64)
        is_found = np.zeros(len(self), np.bool_)
        for number in range(fields.max(initial=0)):
            rows = rows[(fields[rows] > number) & ~is_found[rows]]
            keys = self._vectors(at[rows], limits[rows])
            self._require(keys.counts == 1, "a field has no name", rows)
            is_found[rows] = bcf_values.integers_at(self._data, keys.starts, keys.kinds) == wanted
            values = self._vectors(keys.stops, limits[rows], repeats)
            found[:, rows], at[rows] = values[:3], values.stops
        kinds, counts, starts = found[:, is_found]
        return np.flatnonzero(is_found), Vectors(kinds, counts, starts, at[is_found])

    def _info(self, key: str) -> info.Found:
        if key not in self.header.infos:
            return info.Found(np.zeros(0, np.int64), pa.array([], pa.large_string()))
        wanted, at = self.header.infos.index(key), self._filter_vectors().stops
        rows, found = self._search(wanted, at, self._fixed("infos"), self._shared_stops())
        is_number = np.isin(found.kinds, list(bcf_values.NUMBERS))
        if not is_number.any():
            text = self._strings(found.starts, found.counts)
            return info.Found(rows, arrays.strings(text, found.counts))
        self._require(is_number | (found.counts == 0), f"INFO/{key} is not a number", rows)
        numbers = bcf_values.floats_of(self._data, found)
        items = arrays.as_arrow(numbers, ~np.isnan(numbers))
        return info.Found(rows, arrays.lists(items, found.counts))

    def _format(self, key: str) -> Iterator[tuple[Positions, NDArray[Any]]]:
        """Sites whose field has the same shape, and its values as sites by samples by count."""
        samples = len(self.header.names)
        if key not in self.header.formats or not samples:
            return
        wanted, fields = self.header.formats.index(key), self._fixed("samples") >> 24
        rows, found = self._search(wanted, self._shared_stops(), fields, self._stops, samples)
        shapes = found.counts << 4 | found.kinds
        for shape in np.unique(shapes[found.counts > 0]).tolist():
            (count, kind), is_alike = divmod(shape, 16), shapes == shape
            if kind not in bcf_values.NUMBERS:
                raise self._damaged(rows[is_alike][0], f"FORMAT/{key} is not a number")
            dtype = np.dtype(bcf_values.NUMBERS[kind])
            width = samples * count * dtype.itemsize
            values = arrays.rows_at(self._data, found.starts[is_alike], width)
            yield rows[is_alike], values.view(dtype).reshape(-1, samples, count)

    def sample_values(self, key: str) -> Fractions:
        values = np.full((len(self), len(self.header.names)), np.nan)
        for rows, found in self._format(key):
            values[rows] = bcf_values.as_floats(found[..., 0])
        return values

    def _genotypes(self) -> Genotypes:
        parts = []
        for rows, calls in self._format("GT"):
            self._require(np.full(len(rows), calls.dtype.kind == "i"), "GT is not BCF's", rows)
            # An allele is stored as (number + 1) * 2 + phase, and padding is negative.
            calls >>= 1
            calls -= 1
            if calls.min() < MISSING:
                np.maximum(calls, ABSENT, out=calls)
                np.maximum(calls[..., 0], MISSING, out=calls[..., 0])
            parts.append((rows, calls))
        return genotypes.assembled(len(self), len(self.header.names), parts)
