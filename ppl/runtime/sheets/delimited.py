"""CSV in Taverna's dialect. The csv module cannot trim a field only where it has no quotes."""

import re
from collections.abc import Iterator, Sequence

from ppl.runtime.sheets import Row


def delimiter_of(text: str) -> str:
    """A comma, unless the first line has none and every line has a semicolon, or a tab."""
    lines = [line for line in re.sub(r'"[^"]*"', "_", text).splitlines() if line]
    if not lines or "," in lines[0]:
        return ","
    return next((mark for mark in ";\t" if all(mark in line for line in lines)), ",")


def read_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Raises ValueError for a quoted field that does not end properly."""
    space = " \t".replace(delimiter, "")
    field = re.compile(
        rf'[{space}]*+(?:"((?:[^"]++|"")*+)"[{space}]*+|(?!")([^{delimiter}\r\n]*+))'
        rf"([{delimiter}]|\r\n?|\n|\Z)"
    )
    row: Row = []
    position = 0
    while row or position < len(text):
        if not (found := field.match(text, position)):
            line = text.count("\n", 0, position) + 1
            raise ValueError(
                f"a field on line {line} starts with a quote but does not end with one"
            )
        quoted, bare, end = found.groups()
        row.append((bare.rstrip(space) if quoted is None else quoted.replace('""', '"')) or None)
        position = found.end()
        if end != delimiter:
            yield row
            row = []


def write_row(cells: Sequence[str], delimiter: str) -> str:
    def needs_quotes(cell: str, first: bool) -> bool:
        return (
            any(mark in cell for mark in (delimiter, '"', "\r", "\n"))
            or cell != cell.strip(" \t")
            or (first and cell[:1] in ("", "#"))
        )

    fields = (
        '"' + cell.replace('"', '""') + '"' if needs_quotes(cell, column == 0) else cell
        for column, cell in enumerate(cells)
    )
    return delimiter.join(fields) + "\n"
