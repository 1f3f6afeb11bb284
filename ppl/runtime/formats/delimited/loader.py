"""The loader. `Scan` cuts a file into whole rows, and Arrow parses those."""

import codecs
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow import csv

from ppl.runtime.data.columns import Positions
from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, Split
from ppl.runtime.formats.delimited.cells import BadCellError, Conventions
from ppl.runtime.formats.delimited.dialect import Scan
from ppl.runtime.formats.delimited.layout import Given, Layout, find_layout
from ppl.runtime.formats.framing import BadRecordError, read_records
from ppl.runtime.formats.rows import Rows
from ppl.runtime.records.task import count
from ppl.runtime.sizes import MIB

_LONGEST_ROW = 64 * MIB
# A guess tries this many line breaks, and believes one that this many sound rows follow.
_CANDIDATES = 200
_PROOF_ROWS = 8


class Delimited(Loader[dict[str, Any]]):
    """Rows as dicts, in batches of `Rows`. Values are text unless `types` says otherwise.

    `names` is for files without a header row, and `skip` passes over lines at the top. `pad`
    accepts rows that lack their last fields. `missing` and `decimal` apply to typed columns.
    """

    record_type = "builtins.dict"
    native = True

    def __init__(
        self,
        delimiter: str | None = None,
        *,
        columns: Sequence[str] | None = None,
        types: Mapping[str, Callable[[str], Any]] | None = None,
        names: Sequence[str] | None = None,
        skip: int = 0,
        quote: str | None = '"',
        encoding: str = "utf-8",
        decimal: str | None = None,
        missing: Sequence[str] = ("NA", "N/A", "n/a", "#N/A", "NULL", "null"),
        pad: bool = False,
    ) -> None:
        for mark in (mark for mark in (delimiter, quote) if mark is not None):
            if len(mark) != 1 or not mark.isascii() or mark in "\r\n\0" or delimiter == quote:
                raise UsageError(f"a delimiter or a quote is one ASCII character, not {mark!r}")
        if decimal not in (None, ".", ","):
            raise UsageError(f'decimal is "." or ",", not {decimal!r}')
        if skip < 0 or any(isinstance(texts, str) for texts in (columns, names, missing)):
            raise UsageError("columns, names and missing are lists of text, and skip is a count")
        try:
            codec = codecs.lookup(encoding).name
        except LookupError:
            raise UsageError(f"there is no encoding {encoding!r}") from None
        if codec.startswith(("utf-32", "utf-7", "iso2022")) or b"\n" not in "\n".encode(codec):
            raise UsageError(f"rows cannot be found in {encoding}. Convert the files to UTF-8.")
        self.columns, self.types = columns, dict(types or {})
        self.decimal, self.missing, self.pad = decimal, ("", *missing), pad
        wanted = [*(columns or ()), *self.types]
        self._given = Given(delimiter, quote, encoding, names, wanted, skip)

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        if not (layout := find_layout(location, self._given)):
            return []
        # In the middle of UTF-16 there is no telling which byte starts a character.
        step = split_bytes if layout.dialect.unit.itemsize == 1 else size
        return streams.splits(location, size, step, layout)

    def read(self, split: Split, batch_bytes: int) -> Generator[Rows, None, Extent]:
        layout: Layout = split.detail
        count("title_rows_skipped", 0 if split.start else layout.titles)
        framing = _RowFraming(self, layout)
        reading = read_records(split, batch_bytes, framing, layout.header_bytes, framing.open)
        return (yield from reading)


def _is_blank(texts: pa.Array) -> Any:
    lengths = pc.binary_length(pc.ascii_trim_whitespace(texts))
    return lengths.to_numpy() == 0


class _RowFraming:
    def __init__(self, loader: Delimited, layout: Layout) -> None:
        self._loader, self._dialect, self._names = loader, layout.dialect, layout.names
        self._kept = list(loader.columns or filter(None, layout.names))
        self._unnamed = [n for n, name in enumerate(layout.names) if not name]
        self._is_spaced = layout.is_spaced
        has_semicolons = layout.dialect.delimiter == ";"
        self._conventions = Conventions(loader.missing, loader.decimal, has_semicolons)

    @contextmanager
    def open(self, split: Split, boundary: int | None) -> Iterator[streams.Stream]:
        """Keeps the stream, to say where a value is that fails when its column is first used."""
        with streams.open_split(split, boundary) as self._stream:
            yield self._stream

    def guess(self, data: bytes, is_last: bool) -> int | None:
        units = np.frombuffer(data, np.uint8)
        starts = (np.flatnonzero((units == ord("\n")) | (units == ord("\r"))) + 1).tolist()
        for start in starts[:_CANDIDATES]:
            scan = Scan(memoryview(data)[start:], self._dialect, is_last)
            widths = scan.widths()[:_PROOF_ROWS]
            fits = widths <= len(self._names) if self._loader.pad else widths == len(self._names)
            if scan.stray is None and fits.all() and not (is_last and scan.is_open):
                return int(start) if len(widths) or is_last else None
        return int(starts[0]) if len(starts) > _CANDIDATES else None

    def cut(self, data: bytes, start: int, stop: int, is_last: bool) -> tuple[Rows | None, int]:
        view = memoryview(data)[start:]
        scan = Scan(view, self._dialect, is_last)
        ends = scan.ends[: np.searchsorted(scan.ends, stop - start) + 1]
        end = int(ends[-1]) if len(ends) else len(view)
        if scan.stray is not None and scan.stray < end:
            raise BadRecordError(
                start + scan.stray,
                "text follows a closing quote. Either an earlier quote was never closed, "
                "or quotes are plain text in this file, which quote=None says",
            )
        if len(ends):
            try:
                return self._rows(view[:end], scan, self._stream.offset - len(view)), start + end
            except BadRecordError as error:
                raise BadRecordError(start + error.offset, str(error)) from None
        if is_last and scan.is_open:
            raise BadRecordError(start, "this row has a quote that is never closed")
        if len(view) > _LONGEST_ROW:
            raise BadRecordError(start, "this row is longer than 64 MiB, or a quote is not closed")
        return None, start

    def _utf8(self, data: bytes | memoryview) -> bytes:
        # The line break keeps Arrow from taking a row's first character for a byte order mark.
        text = b"\n" + data
        if self._dialect.unit.itemsize == 1 and text.isascii():
            return text
        decoded = self._dialect.decode(data, 0)
        return text if self._dialect.encoding == "utf-8" else b"\n" + decoded.encode()

    def _parse(self, text: bytes, wanted: Iterable[int]) -> dict[int, pa.Array]:
        names, included = list(map(str, range(len(self._names)))), list(map(str, wanted))
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=self._dialect.delimiter,
                quote_char=self._dialect.quote or False,
                newlines_in_values=True,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                include_columns=included,
                column_types=dict.fromkeys(included, pa.large_string()),
            ),
        )
        return {int(name): table[name].combine_chunks() for name in included}

    def _padded(self, data: memoryview, scan: Scan) -> bytes:
        """With the fields that rows lack, where that is allowed."""
        widths, dialect, done = scan.widths(), self._dialect, 0
        pieces: list[bytes | memoryview] = []
        for row in np.flatnonzero((widths != len(self._names)) & (scan.starts < len(data))):
            start, stop = int(scan.starts[row]), int(scan.stops[row])
            lacking = len(self._names) - int(widths[row])
            is_blank = not dialect.decode(data[start:stop], start).strip(f" \t{dialect.delimiter}")
            if is_blank:
                kept, added = start, dialect.delimiter * (len(self._names) - 1) or " "
            elif lacking > 0 and self._loader.pad:
                kept, added = stop, dialect.delimiter * lacking
            else:
                fix = ". pad=True fills in empty ones" if lacking > 0 else ""
                raise BadRecordError(
                    start,
                    f"this row has {widths[row]} field(s) between {dialect.delimiter!r}, "
                    f"but the table has {len(self._names)}{fix}",
                )
            pieces += [data[done:kept], added.encode(dialect.encoding)]
            done = stop
        return b"".join([*pieces, data[done:]])

    def _filled(self, text: bytes, columns: Mapping[int, pa.Array]) -> Positions | None:
        """The rows that have something in them, unless all do."""
        blank: Any = True
        for number in [*columns, *range(len(self._names))]:
            if number not in columns:
                columns = self._parse(text, range(len(self._names)))
            if not (blank := blank & _is_blank(columns[number])).any():
                return None
        count("empty_rows_skipped", int(blank.sum()))
        return np.flatnonzero(~blank)

    def _rows(self, data: memoryview, scan: Scan, origin: int) -> Rows:
        numbers = {name: self._names.index(name) for name in self._kept}
        wanted, text = [*numbers.values(), *self._unnamed], self._utf8(data)
        try:
            columns = self._parse(text, wanted)
        except pa.ArrowInvalid:
            columns = self._parse(text := self._utf8(self._padded(data, scan)), wanted)
        starts = scan.starts
        if (filled := self._filled(text, columns)) is not None:
            starts, columns = starts[filled], {n: c.take(filled) for n, c in columns.items()}
        for number in self._unnamed:
            if not (blank := _is_blank(columns[number])).all():
                raise BadRecordError(
                    int(starts[blank.argmin()]),
                    f"column {number + 1} has a value but no name. If the header is further "
                    "down, say so with skip=, or name a column in columns=",
                )

        def decode(name: str) -> pa.Array:
            texts = columns[numbers[name]]
            texts = pc.ascii_ltrim(texts, " ") if self._is_spaced else texts
            try:
                return self._conventions.convert(texts, self._loader.types.get(name, str))
            except BadCellError as error:
                where = self._stream.where(origin + int(starts[error.row]))
                raise RunError(f"{where}: column '{name}' {error}") from None

        kept = list(columns.values())
        return Rows(self._kept, len(kept[0]), sum(column.nbytes for column in kept), decode)
