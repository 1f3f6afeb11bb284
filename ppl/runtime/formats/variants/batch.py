"""A batch of variants, and the columns that VCF and BCF derive alike."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import groupby
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
lazy from pysam import VariantRecord

from ppl.runtime.data.columns import Positions, to_arrow
from ppl.runtime.errors import RunError
from ppl.runtime.formats import arrays
from ppl.runtime.formats.arrays import Bytes, Fractions, Mask
from ppl.runtime.formats.variants import genotypes, info
from ppl.runtime.formats.variants.alleles import types_of
from ppl.runtime.formats.variants.genotypes import Genotypes
from ppl.runtime.formats.variants.header import Header
from ppl.runtime.outputs.writers import join_texts
from ppl.runtime.records.batches import Batch, Values, records, take
lazy from ppl.runtime.formats.variants import htslib
lazy from ppl.runtime.formats.variants.vcf import VcfBatch

RECORD_TYPE = "pysam.libcbcf.VariantRecord"
WHEELS = ("pysam>=0.24",)


class Column[T]:
    """A property with a row for each site. It is decoded once, and handed down by `take`."""

    def __init__(self, decode: Callable[[Any], T]) -> None:
        self._decode, self.__doc__ = decode, decode.__doc__

    def __get__(self, batch: VariantBatch | None, _: object = None) -> T:
        column: Any = self
        if batch is not None:
            name = self._decode.__name__
            column, rows = batch._columns.get(name) or (self._decode(batch), None)
            column = column if rows is None else take(column, rows)
            if isinstance(column, np.ndarray):
                # The records would not follow a change.
                column.flags.writeable = False
            batch._columns[name] = column, None
        return column  # type: ignore[no-any-return]


class VariantBatch(Batch):
    """Sites that share a header. Columns of text and of lists are Arrow's, and the rest NumPy's."""

    def __init__(
        self, header: Header, data: Bytes, starts: Positions, stops: Positions, source: str
    ) -> None:
        self.header = header
        self._data, self._starts, self._stops, self._source = data, starts, stops, source
        # Each with the rows of it that are this batch's, if not all.
        self._columns: dict[str, tuple[Values, Positions | None]] = {}

    @staticmethod
    def runs(batch: Values) -> list[VariantBatch]:
        """Any batch of variants in this form, cut wherever the samples change. At least one."""
        if isinstance(batch, VariantBatch):
            return [batch]
        with htslib.as_text():
            cut = _by_samples(records(batch)) if len(batch) else [(Header(), [])]
            return [VcfBatch.of_records(header, run) for header, run in cut]

    @staticmethod
    def of(batch: Values) -> VariantBatch:
        """Any batch of variants in this form. All must have the same samples."""
        first, *others = VariantBatch.runs(batch)
        if others:
            raise ValueError("these variants have different samples; use VariantBatch.runs")
        return first

    def __len__(self) -> int:
        return len(self._starts)

    @property
    def nbytes(self) -> int:
        return int((self._stops - self._starts).sum())

    def take(self, positions: Positions) -> Self:
        taken = copy(self)
        taken._starts, taken._stops = self._starts[positions], self._stops[positions]
        taken._columns = {
            name: (column, positions if rows is None else rows[positions])
            for name, (column, rows) in self._columns.items()
        }
        return taken

    def joined(self, others: Sequence[Self]) -> Self | None:
        batches = [self, *others]
        first, *rest = dict.fromkeys(batch.header for batch in batches)
        if (header := first.shared_with(rest) if rest else first) is None:
            return None
        data = b"".join(batch._content() for batch in batches)
        lengths = np.concatenate([batch._stops - batch._starts for batch in batches])
        sources = " or ".join(dict.fromkeys(batch._source for batch in batches))
        return self._packed(header, data, lengths, sources)

    @classmethod
    def empty(cls, header: Header, source: str) -> Self:
        return cls._packed(header, b"", np.zeros(0, np.int64), source)

    @classmethod
    def _packed(cls, header: Header, data: bytes, lengths: Positions, source: str) -> Self:
        offsets = arrays.offsets_for(lengths)
        return cls(header, np.frombuffer(data, np.uint8), offsets[:-1], offsets[1:], source)

    def __reduce__(self) -> tuple[Any, ...]:
        lengths = self._stops - self._starts
        return self._packed, (self.header, self._content(), lengths, self._source)

    def __copy__(self) -> Self:
        return type(self)(self.header, self._data, self._starts, self._stops, self._source)

    def _content(self) -> bytes:
        """The records as stored, end to end."""
        if not len(self):
            return b""
        gaps = np.flatnonzero(self._starts[1:] != self._stops[:-1])
        starts, stops = self._starts[np.r_[0, gaps + 1]], self._stops[np.r_[gaps, -1]]
        view = self._data.data
        return b"".join([view[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True)])

    @property
    def samples(self) -> tuple[str, ...]:
        return self.header.samples

    @abstractmethod
    def lines(self) -> bytes:
        """The records as lines of VCF."""

    @abstractmethod
    def sample_values(self, key: str) -> Fractions:
        """A numeric FORMAT field's first value, as sites by samples. NaN where it is missing."""

    @abstractmethod
    def _file_header(self) -> bytes: ...

    @abstractmethod
    def _site(self, row: int) -> str:
        """CHROM:POS for a message, however damaged the batch is."""

    @abstractmethod
    def _contigs(self) -> pa.Array: ...

    @abstractmethod
    def _positions(self) -> Positions: ...

    @abstractmethod
    def _ids(self) -> pa.Array: ...

    @abstractmethod
    def _alleles(self) -> pa.Array: ...

    @abstractmethod
    def _qualities(self) -> NDArray[np.float32]: ...

    @abstractmethod
    def _filters(self) -> pa.Array: ...

    @abstractmethod
    def _info(self, key: str) -> info.Found: ...

    @abstractmethod
    def _genotypes(self) -> Genotypes: ...

    def _damaged(self, row: int, reason: str) -> RunError:
        return RunError(f"{self._source} is damaged at site {self._site(row)}: {reason}")

    def _require(self, is_sound: Mask, reason: str, rows: Positions | None = None) -> None:
        if not is_sound.all():
            first = int(is_sound.argmin())
            raise self._damaged(first if rows is None else int(rows[first]), reason)

    def checked(self, strings: pa.Array, name: str, rows: Positions | None = None) -> pa.Array:
        try:
            strings.validate(full=True)
        except pa.ArrowInvalid:
            texts = (text or b"" for text in strings.view(pa.large_binary()).to_pylist())
            is_text = [text.decode(errors="ignore").encode() == text for text in texts]
            self._require(np.array(is_text), f"{name} is not valid UTF-8", rows)
        return strings

    def cast(
        self, values: pa.Array, wanted: pa.DataType, name: str, rows: Positions | None = None
    ) -> pa.Array:
        try:
            return values.cast(wanted)
        except pa.ArrowInvalid:
            # Arrow takes no plus sign before an integer.
            values = pc.utf8_ltrim(self.checked(values.cast(pa.large_string()), name, rows), "+")
        try:
            return values.cast(wanted)
        except pa.ArrowInvalid:
            first = _first_failure(values, wanted)
            kind = "a whole number" if pa.types.is_integer(wanted) else "a number"
            row = first if rows is None else int(rows[first])
            raise self._damaged(row, f"{name} is not {kind}") from None

    def records(self) -> list[VariantRecord]:
        found: list[VariantRecord] = []
        if len(self):
            with (
                suppress(ValueError, OSError),
                htslib.opened(self._file_header(), self._content()) as file,
            ):
                # The list keeps what came before a failure.
                found.extend(file)
        if len(found) < len(self):
            raise self._damaged(len(found), "htslib cannot read it")
        return found

    @Column
    def contigs(self) -> pa.Array:
        return self._contigs()

    @Column
    def positions(self) -> Positions:
        """POS, which counts from 1."""
        return self._positions()

    @Column
    def loci(self) -> pa.Array:
        """CHROM:POS."""
        return join_texts(self.contigs, ":", to_arrow(self.positions).cast(pa.large_string()))

    @Column
    def ids(self) -> pa.Array:
        """Null where missing."""
        return self._ids()

    @Column
    def alleles(self) -> pa.Array:
        """A list for each site: REF, and then each ALT."""
        return self._alleles()

    @Column
    def allele_types(self) -> pa.Array:
        """The AlleleType of each of `alleles`."""
        return arrays.lists(types_of(self.alleles), arrays.lengths_of(self.alleles))

    @Column
    def types(self) -> Bytes:
        """The AlleleType flags of all of a site's alleles."""
        each = arrays.as_numpy(self.allele_types.flatten(), np.uint8)
        return arrays.by_list(np.bitwise_or, each, arrays.lengths_of(self.allele_types))

    @Column
    def qualities(self) -> NDArray[np.float32]:
        """NaN where missing."""
        return self._qualities()

    @Column
    def filters(self) -> pa.Array:
        """A list of names for each site. It is empty where FILTER is missing."""
        return self._filters()

    def has_filter(self, name: str) -> Mask:
        names = self.filters.flatten().dictionary_encode()
        is_wanted = np.array([known == name for known in names.dictionary.to_pylist()], np.bool_)
        each = is_wanted[arrays.as_numpy(names.indices, np.int32)]
        return arrays.by_list(np.logical_or, each, arrays.lengths_of(self.filters))

    def info(self, key: str, shape: tuple[str, str] | None = None) -> pa.Array:
        """An INFO field: a list unless its Number is 0 or 1, and null where it is absent.

        `shape` is a Number and a Type to use instead of the header's.
        """
        number, kind = shape or self.header.shape("INFO", key)
        return info.column(self, self._info(key), f"INFO/{key}", number, kind)

    @Column
    def genotypes(self) -> Genotypes:
        """Allele numbers as sites by samples by ploidy, with MISSING and ABSENT."""
        calls = self._genotypes()
        alleles = arrays.lengths_of(self.alleles)
        # The specification's own test files call an alternate allele where ALT is missing.
        is_known = (genotypes.highest_alleles(calls) < alleles) | (alleles == 1)
        self._require(is_known, "a genotype names an allele that the site does not have")
        return calls

    @Column
    def allele_counts(self) -> pa.Array:
        """How often each of `alleles` is called. A file without samples says so in AC and AN."""
        alleles = arrays.lengths_of(self.alleles)
        if self.header.names:
            return arrays.lists(genotypes.count_alleles(self.genotypes, alleles), alleles)
        stated = info.by_allele(self, "AC", np.asarray(self.info("AN", ("1", "Real"))))
        return arrays.lists(np.nan_to_num(stated, posinf=0, neginf=0).astype(np.int64), alleles)

    def _flat_counts(self) -> tuple[Positions, Positions]:
        counts = self.allele_counts
        return arrays.as_numpy(counts.flatten(), np.int64), arrays.lengths_of(counts)

    @Column
    def called_alleles(self) -> Positions:
        """The sum of `allele_counts`, known as AN."""
        return arrays.by_list(np.add, *self._flat_counts())

    @Column
    def called_alternates(self) -> Positions:
        """The same without REF."""
        counts, alleles = self._flat_counts()
        alternates: Positions = self.called_alleles - counts[arrays.offsets_for(alleles)[:-1]]
        return alternates

    @Column
    def called_samples(self) -> Positions:
        """How many samples have no missing allele."""
        return genotypes.count_complete(self.genotypes)

    @Column
    def call_rates(self) -> Fractions:
        """NaN if there are no samples."""
        return _share(self.called_samples, len(self.header.names))

    @Column
    def allele_frequencies(self) -> pa.Array:
        """The share of each of `alleles` among those called. NaN if none is."""
        counts, alleles = self._flat_counts()
        return arrays.lists(_share(counts, np.repeat(self.called_alleles, alleles)), alleles)

    @Column
    def minor_allele_frequencies(self) -> Fractions:
        """The share of the second most common allele. NaN if none is called."""
        counts, alleles = self._flat_counts()
        falling = counts[np.lexsort((-counts, np.repeat(np.arange(len(self)), alleles)))]
        second = falling.take(arrays.offsets_for(alleles)[:-1] + 1, mode="clip")
        return _share(second * (alleles > 1), self.called_alleles)


def _first_failure(strings: pa.Array, wanted: pa.DataType) -> int:
    low, high = 0, len(strings)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            strings[low:middle].cast(wanted)
            low = middle
        except pa.ArrowInvalid:
            high = middle
    return low


def _share(part: Positions, whole: Positions | int) -> Fractions:
    with np.errstate(invalid="ignore"):
        return part / whole


def _by_samples(sites: Sequence[VariantRecord]) -> Iterator[tuple[Header, list[VariantRecord]]]:
    headers = {
        own: htslib.header_of(own) for own in dict.fromkeys(map(attrgetter("header"), sites))
    }
    numbers: dict[tuple[bytes, ...], int] = {}
    cohorts = {own: numbers.setdefault(h.names, len(numbers)) for own, h in headers.items()}
    for _, group in groupby(sites, lambda site: cohorts[site.header]):
        run = list(group)
        owners = dict.fromkeys(site.header for site in run)
        yield Header.merge(headers[own] for own in owners), run
