"""Text, with one record a line."""

from collections.abc import Generator, Iterable
from typing import BinaryIO

from ppl.runtime.formats import streams
from ppl.runtime.formats.base import Extent, Loader, PieceWriter, Saver, Split
from ppl.runtime.formats.split_lines import read_lines
from ppl.runtime.records.batches import Values, records
from ppl.runtime.records.encoding import as_line, utf8


class Text(Loader[str]):
    """Reads lines as --input-lines does. Its batches are Arrow arrays."""

    record_type = "builtins.str"

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        return streams.splits(location, size, split_bytes)

    def read(self, split: Split, batch_bytes: int) -> Generator[Values, None, Extent | None]:
        return (yield from read_lines(split, batch_bytes, lambda block: block.lines().array))


class _LineWriter(PieceWriter):
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, batch: Values) -> None:
        self._file.write(utf8("".join(f"{as_line(record)}\n" for record in records(batch))))

    def close(self) -> None:
        return None


class TextFile(Saver):
    """One file, with a line break after each record. Text may hold further ones."""

    record_type = "builtins.object"
    suffix = ".txt"

    def open(self, file: BinaryIO) -> PieceWriter:
        return _LineWriter(file)
