"""Turns bound inputs into stored columns."""

import shutil
from collections.abc import Iterator, Sequence
from itertools import islice

from ppl.runtime.data import indexes
from ppl.runtime.data.columns import Column
from ppl.runtime.data.datasets import Dataset
from ppl.runtime.data.files import SourceFile, compression_of, open_file
from ppl.runtime.data.indexes import Table
from ppl.runtime.data.lines import TextRange, WholeText
from ppl.runtime.data.store import PartWriter
from ppl.runtime.driver import tasks
from ppl.runtime.driver.scheduler import Scheduler
from ppl.runtime.execution.line_work import LINES, LineWork
from ppl.runtime.execution.settings import Settings
from ppl.runtime.sizes import KIB
from ppl.runtime.values import Value

_FEW_FILES = 16
_TINY_BYTES = 64 * KIB


def store_value(value: Value, depth: int, rank: int, name: str, settings: Settings) -> Dataset:
    table = Table(indexes.index_of([()], 0), Column.of([value], depth))
    for _ in range(rank):
        table = indexes.expand(table)
    writer = PartWriter(settings.work_folder, f"{name}.arrow", settings.sizes)
    writer.write(table)
    return Dataset(rank, depth - rank, tuple(writer.close({})))


def seekable(file: SourceFile, copy: str, settings: Settings) -> SourceFile:
    """A pipe can be read only once, and only here."""
    if file.size is not None:
        return file
    path = settings.work_folder / copy
    with open_file(file.location) as pipe, path.open("wb") as target:
        shutil.copyfileobj(pipe, target)
    return SourceFile(str(path), path.stat().st_size, file.version)


def cut_up(
    files: Sequence[SourceFile], name: str, settings: Settings
) -> list[TextRange | WholeText]:
    pieces: list[TextRange | WholeText] = []
    step = settings.sizes.batch_bytes
    for number, given in enumerate(files):
        file = seekable(given, f"{name}.{number}.copy", settings)
        size = file.size or 0
        # Reading a file's start here, and each piece twice, pays only if the file is large.
        if (len(files) > _FEW_FILES and size < _TINY_BYTES) or compression_of(file.location):
            pieces.append(WholeText(file.location, size))
        else:
            starts = range(0, size, step)
            pieces += (TextRange(file.location, at, min(at + step, size)) for at in starts)
    return pieces


def doubts(port: str, pieces: Sequence[TextRange | WholeText]) -> Iterator[str]:
    """Valid UTF-8 can still be another kind of list. The first few plain files are looked at."""
    starts = (piece for piece in pieces if isinstance(piece, TextRange) and piece.start == 0)
    for piece in islice(starts, _FEW_FILES):
        with open_file(piece.location) as file:
            head = file.read(4 * KIB)
        if b"\0" in head:
            doubt = "holds NUL bytes, as UTF-16 and the output of find -print0 do"
        elif b"\r" in head[:-1] and b"\n" not in head:
            doubt = "seems to end its lines with CR alone"
        else:
            continue
        yield f"input '{port}': {piece.location} {doubt}. It was read as UTF-8 and split at LF."


def count_lines(
    pieces: Sequence[TextRange | WholeText],
    name: str,
    settings: Settings,
    scheduler: Scheduler,
) -> Dataset:
    spans = tasks.by_bytes([piece.size for piece in pieces], scheduler.workers, settings.sizes)
    commits, _ = scheduler.run(LineWork(name, settings, tuple(pieces)), spans, "reading lines")
    return Dataset(
        1, 0, tuple(part for commit in commits for part in commit.parts[LINES])
    ).numbered()
