"""Spreadsheet import."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice, repeat
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ppl.runtime.activities.base import (
    Activity,
    ActivityError,
    Effect,
    Invoke,
    Needs,
    Port,
    Workspace,
)
from ppl.runtime.sheets import Row, delimited, workbooks
from ppl.runtime.values import Error, Value
lazy from ppl.runtime.web import exchange

# The size of Excel's grid.
MAX_ROWS, MAX_COLUMNS = 2**20, 2**14
SOURCE = Port("fileurl", leaf="bytes")


@dataclass(frozen=True)
class Span:
    """Rows or columns from `start` to `end` inclusive, counted from 0. An end below 0 is open."""

    start: int
    end: int
    excludes: tuple[Span, ...] = ()

    def __contains__(self, index: int) -> bool:
        within = self.start <= index and (self.end < 0 or index <= self.end)
        return within and not any(index in excluded for excluded in self.excludes)

    def indexes(self) -> list[int]:
        return [index for index in range(self.start, self.end + 1) if index in self]


def column_label(column: int) -> str:
    leading, last = divmod(column, 26)
    return (column_label(leading - 1) if leading else "") + chr(ord("A") + last)


def column_index(label: str) -> int:
    return reduce(lambda index, letter: (index + 1) * 26 + ord(letter) - ord("A"), label, -1)


def _is_a_file(value: bytes) -> bool:
    """Where Taverna passes a reference to a file, ppl passes its content. No path is like it."""
    return b"\0" in value or len(value.splitlines()) > 1


@dataclass(frozen=True, kw_only=True)
class SpreadsheetImport(Activity):
    rows: Span
    columns: Span
    # The column of each output, unless there is a delimiter: then the one output is CSV text.
    output_columns: tuple[int, ...] = ()
    delimiter: str | None = None
    # What an empty cell gives. None is an error.
    empty_cell: str | None = ""
    ignore_blank_rows: bool = False
    inputs: tuple[Port, ...] = (SOURCE,)

    def open(self, workspace: Workspace) -> Invoke:
        columns = self.columns.indexes()

        def invoke(source: bytes) -> list[Value]:
            content = source if _is_a_file(source) else self._load(os.fsdecode(source), workspace)
            try:
                rows = list(self._selected(self._sheet(content, workspace), columns))
            except UnicodeDecodeError as error:
                raise ActivityError(
                    f"The file is neither a workbook nor UTF-8 text (see byte {error.start}). "
                    "Save it as .xlsx or as CSV in UTF-8"
                ) from error
            # The libraries raise errors of many kinds for a damaged file.
            except Exception as error:
                raise ActivityError(f"The spreadsheet cannot be read: {error}") from error
            if self.delimiter is not None:
                return [self._csv(rows, self.delimiter)]
            return [
                [self._cell(cells[column], column, index) for index, cells in rows]
                for column in self.output_columns
            ]

        return invoke

    def effects(self) -> Effect:
        return Effect.READS

    def needs(self) -> Needs:
        return Needs(wheels=("openpyxl", "python-calamine", "xlrd"))

    def _load(self, place: str, workspace: Workspace) -> bytes:
        scheme = place.partition(":")[0].lower()
        if scheme in ("http", "https"):
            response = exchange("GET", place, {}, None, workspace.time_limit)
            if response.status != 200:
                raise ActivityError(f"GET {place} gave the HTTP status {response.status}")
            return response.body
        try:
            return Path(unquote(urlsplit(place).path) if scheme == "file" else place).read_bytes()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise ActivityError(
                f"The spreadsheet {place!r:.200} cannot be opened: {reason}"
            ) from error

    def _sheet(self, content: bytes, workspace: Workspace) -> Iterable[Row]:
        length = self.rows.end + 1 if self.rows.end >= 0 else None
        if read := workbooks.reader_for(content):
            # Unlike a CSV file, a workbook has blank rows below its data.
            return islice(chain(read(content), repeat([], min(length or 0, MAX_ROWS))), length)
        text = content.decode("utf-8-sig")
        # Excel obeys this first line, and does not show it.
        if declared := re.match(r"sep=([,;|\t])(\r\n?|\n)", text):
            delimiter, text = declared[1], text[declared.end() :]
        else:
            delimiter = delimited.delimiter_of(text) if self.columns.end > 0 else ","
        if delimiter != ",":
            workspace.counts["spreadsheet_not_comma_separated"] += 1
        return islice(delimited.read_rows(text, delimiter), length)

    def _selected(
        self, sheet: Iterable[Row], columns: list[int]
    ) -> Iterator[tuple[int, dict[int, str | None]]]:
        for index, row in enumerate(sheet):
            if index in self.rows:
                cells = {column: row[column] if column < len(row) else None for column in columns}
                if not self.ignore_blank_rows or any(cell is not None for cell in cells.values()):
                    yield index, cells

    def _cell(self, text: str | None, column: int, row: int) -> Value:
        if text is not None:
            return text
        if self.empty_cell is None:
            return Error(f"Missing data for spreadsheet cell {column_label(column)}{row + 1}")
        return self.empty_cell

    def _csv(self, rows: list[tuple[int, dict[int, str | None]]], delimiter: str) -> str:
        empty = "ERROR" if self.empty_cell is None else self.empty_cell
        return "".join(
            delimited.write_row(
                [empty if cell is None else cell for cell in cells.values()], delimiter
            )
            for _, cells in rows
        )
