"""Saves variants as one VCF file.

No task knows the file's header, since others may hold other inputs. A piece is therefore lines
alone, in sections that each have one list of samples, and then a table of its headers and sections.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from ppl.runtime.errors import RunError
from ppl.runtime.formats import bgzf
from ppl.runtime.formats.base import Piece, PieceWriter, Saver
from ppl.runtime.formats.variants.batch import RECORD_TYPE, WHEELS, VariantBatch
from ppl.runtime.formats.variants.header import Header
from ppl.runtime.records.batches import Values
from ppl.runtime.sizes import MIB

# Any bytes are text in it, so that JSON can hold them.
_TRANSPARENT = "latin-1"
_SITE_COLUMNS = 8


class _Writer(PieceWriter):
    def __init__(self, file: BinaryIO, compressed: bool) -> None:
        self._file = file
        self._lines = bgzf.BlockWriter(file) if compressed else file
        self._headers: dict[Header, int] = {}
        self._names: tuple[bytes, ...] | None = None
        # The number of a header with each section's samples, and the section's start.
        self._sections: list[tuple[int, int]] = []

    def write(self, batch: Values) -> None:
        # An empty list has no header to give.
        for run in (
            VariantBatch.runs(batch) if len(batch) or isinstance(batch, VariantBatch) else ()
        ):
            number = self._headers.setdefault(run.header, len(self._headers))
            if len(run):
                if run.header.names != self._names:
                    self._names = run.header.names
                    self._sections.append((number, self._flush()))
                self._lines.write(run.lines())

    def _flush(self) -> int:
        self._lines.flush()
        return self._file.tell()

    def close(self) -> int:
        """Returns where the table starts."""
        start = self._flush()
        headers = [bytes(header).decode(_TRANSPARENT) for header in self._headers]
        self._file.write(json.dumps([headers, self._sections]).encode())
        return start


def _table(piece: Piece) -> tuple[list[Header], list[tuple[int, int]]]:
    with piece.open() as file:
        file.seek(piece.note)
        headers, sections = json.load(file)
    return [Header.parse(text.encode(_TRANSPARENT), "a piece") for text in headers], sections


def _chunks(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size:
        if not (chunk := file.read(min(size, MIB))):
            raise RunError("a piece of the output was cut short")
        size -= len(chunk)
        yield chunk


def _rearranged(
    chunks: Iterator[bytes | bytearray], own: Sequence[bytes], wanted: Sequence[bytes]
) -> Iterator[bytes]:
    """Puts each sample in its column. One that the lines lack is missing."""
    numbers = {name: number for number, name in enumerate(own, _SITE_COLUMNS + 1)}
    order = [*range(_SITE_COLUMNS + 1), *(numbers.get(name, -1) for name in wanted)]
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            cells = line.split(b"\t") if own else [*line.split(b"\t")[:_SITE_COLUMNS], b"GT"]
            cells.append(b".")
            yield b"\t".join([cells[number] for number in order]) + b"\n"


@dataclass(frozen=True)
class Vcf(Saver):
    """One VCF file, in the order of the records. Compressed, it is BGZF."""

    compressed: bool = False

    record_type = RECORD_TYPE
    wheels = WHEELS

    @property
    def suffix(self) -> str:
        return ".vcf.gz" if self.compressed else ".vcf"

    def open(self, file: BinaryIO) -> PieceWriter:
        return _Writer(file, self.compressed)

    def join(self, pieces: Sequence[Piece], file: BinaryIO) -> None:
        merged = Header.merge(header for piece in pieces for header in _table(piece)[0])
        lines = bgzf.BlockWriter(file) if self.compressed else file
        lines.write(bytes(merged))
        for piece in pieces:
            headers, sections = _table(piece)
            stops = [*(start for _, start in sections[1:]), piece.note]
            with piece.open() as content:
                for (number, start), stop in zip(sections, stops, strict=False):
                    if (names := headers[number].names) == merged.names:
                        lines.flush()
                        file.writelines(_chunks(content, stop - start))
                        continue
                    chunks = (bgzf.read_blocks if self.compressed else _chunks)(
                        content, stop - start
                    )
                    for line in _rearranged(chunks, names, merged.names):
                        lines.write(line)
        lines.flush()
        if self.compressed:
            file.write(bgzf.END)
