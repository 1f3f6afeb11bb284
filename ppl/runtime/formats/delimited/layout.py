"""Reads the top of a file: its delimiter, its columns, and where its data starts."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ppl.runtime.errors import RunError, suggestion
from ppl.runtime.formats import streams
from ppl.runtime.formats.delimited.dialect import Dialect, Scan
from ppl.runtime.formats.framing import BadRecordError
from ppl.runtime.sizes import KIB, MIB

_DELIMITERS = ",", ";", "\t", "|"
_HEAD_BYTES = 64 * KIB, 16 * MIB
_SAMPLE_ROWS = 40


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    # Empty for the columns without a name that a spreadsheet leaves on the right.
    names: tuple[str, ...]
    header_bytes: int
    titles: int = 0
    # Whether a space follows each delimiter, as in a table that was typed.
    is_spaced: bool = False


@dataclass(frozen=True)
class Given:
    """What the user has said about the files."""

    delimiter: str | None
    quote: str | None
    encoding: str
    names: Sequence[str] | None
    # Columns that must be there.
    wanted: Sequence[str]
    skip: int


class _Row(NamedTuple):
    cells: list[str]
    stop: int
    precedes_blank: bool
    is_spaced: bool


class _Reading(NamedTuple):
    """What one delimiter makes of the file."""

    layout: Layout
    is_even: bool


def _as_wanted(cells: list[str], given: Given) -> list[str]:
    """A column is found whatever the case of its name, and takes the user's spelling."""
    spellings = {name.casefold(): name for name in given.wanted if name not in cells}
    return [
        cell if cell in given.wanted else spellings.get(cell.casefold(), cell) for cell in cells
    ]


def _rows(data: bytes, start: int, given: Given, dialect: Dialect, is_last: bool) -> Iterator[_Row]:
    scan = Scan(memoryview(data)[start:], dialect, is_last)
    for first, stop in zip(scan.starts[:_SAMPLE_ROWS] + start, scan.stops + start, strict=False):
        try:
            cells = dialect.cells(text := dialect.decode(data[first:stop], first))
        except csv.Error:
            # A field too long for a header.
            return
        if any(cells):
            following = data[stop : stop + 8].decode(dialect.encoding, "replace")
            precedes_blank = following.startswith(("\n\n", "\r\r", "\r\n\r\n"))
            is_spaced = text.count(f"{dialect.delimiter} ") == text.count(dialect.delimiter) > 0
            yield _Row(_as_wanted(cells, given), int(stop), precedes_blank, is_spaced)


def _header(rows: Sequence[_Row], given: Given) -> int:
    if given.wanted:
        return next((n for n, row in enumerate(rows) if set(given.wanted) <= set(row.cells)), 0)
    first = next((n for n, row in enumerate(rows) if any(row.cells[1:])), 0)
    # A title fills only its first cell. It is padded to the table's width, or a blank line follows.
    is_padded = all(len(row.cells) > 1 for row in rows[:first])
    return first if is_padded or rows[first - 1].precedes_blank else 0


def _read(rows: Sequence[_Row], start: int, given: Given, dialect: Dialect) -> _Reading:
    if given.names:
        layout = Layout(dialect, tuple(given.names), start)
    else:
        at = _header(rows, given)
        cells = rows[at].cells
        last = max(n for n, name in enumerate(cells) if name)
        names = [name or f"column {n + 1}" * (n < last) for n, name in enumerate(cells)]
        rows = rows[at:]
        layout = Layout(dialect, tuple(names), rows[0].stop, at, rows[0].is_spaced)
    return _Reading(layout, all(len(row.cells) == len(layout.names) for row in rows))


def _choose(readings: Sequence[_Reading], given: Given) -> Layout:
    def merit(reading: _Reading) -> tuple[bool, ...]:
        names = reading.layout.names
        return set(given.wanted) <= set(names), len(names) > 1, reading.is_even

    best = [reading for reading in readings if merit(reading) == max(map(merit, readings))]
    if len(best) > 1 and len(best[0].layout.names) > 1:
        choices = " or ".join(repr(reading.layout.dialect.delimiter) for reading in best)
        raise BadRecordError(0, f"the delimiter may be {choices}. Name it with delimiter=")
    is_unsure = len(best[0].layout.names) == 1 and not (given.wanted or given.names)
    if is_unsure and not all(reading.is_even for reading in readings):
        raise BadRecordError(
            0,
            "the first row has one field, but later ones may have more. "
            "If it is a title, pass over it with skip=1. If not, name the delimiter=",
        )
    return best[0].layout


def _preamble(data: bytes, given: Given) -> tuple[int, str, Sequence[str]]:
    """Passes a byte order mark, Excel's `sep=` line, and the lines to be skipped."""
    encoding = codecs.lookup(given.encoding).name.removesuffix("-sig")
    if encoding == "utf-16":
        encoding += "-be" if data.startswith(codecs.BOM_UTF16_BE) else "-le"
    mark = "\ufeff".encode(encoding, "ignore")
    start = len(mark) if data.startswith(mark) else 0
    text = data[start:].decode(encoding, "ignore")
    lines = re.match(rf'("?sep=([ -~\t])"?(?:\r\n?|\n))?(.*?(\r\n?|\n|\Z)){{{given.skip}}}', text)
    assert lines
    delimiter = given.delimiter or lines[2]
    length = len(lines[0].encode(encoding))
    Dialect(",", None, encoding).decode(data[start : start + length], start)
    return start + length, encoding, [delimiter] if delimiter else _DELIMITERS


def _find(location: str, given: Given) -> Layout | None:
    for size in _HEAD_BYTES:
        data = streams.head(location, size)
        start, encoding, delimiters = _preamble(data, given)
        dialects = [Dialect(delimiter, given.quote, encoding) for delimiter in delimiters]
        samples = {d: list(_rows(data, start, given, d, len(data) < size)) for d in dialects}
        if readings := [_read(rows, start, given, d) for d, rows in samples.items() if rows]:
            return _choose(readings, given)
        if given.names:
            return Layout(dialects[0], tuple(given.names), start)
        if not dialects[0].decode(data[start:], start).strip():
            return None
    raise BadRecordError(start, "no header row ends within 16 MiB, or its quote is never closed")


def find_layout(location: str, given: Given) -> Layout | None:
    """None for a file with nothing in it."""
    try:
        layout = _find(location, given)
    except BadRecordError as error:
        raise RunError(f"{location}, at byte {error.offset}: {error}") from None
    if layout:
        names = list(filter(None, layout.names))
        for name in (name for name in given.wanted if name not in names):
            raise RunError(f"{location} has no column '{name}'. {suggestion(name, names)}")
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise RunError(
                f"{location} has two columns named '{twice}'. Give others with names= and skip=1."
            )
    return layout
