"""Parquet files, and the folders of them that Spark, Hive and ADAM write."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
lazy import pyarrow.parquet as pq

from ppl.runtime.data.files import open_file
from ppl.runtime.errors import RunError, suggestion
from ppl.runtime.formats.base import Loader, Split
from ppl.runtime.formats.rows import Rows
from ppl.runtime.sizes import MIB
from ppl.runtime.storage import is_url

# Markers and metadata, such as _SUCCESS and ADAM's _seqdict.avro, and what a failed job left.
_NOT_DATA = re.compile(r"/_[^/]*(?<!\.parquet)$|/_temporary/\d+/")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# A column of repeated values is stored in next to nothing, so its size does not bound a batch.
_MOST_ROWS = 16_384


def _partitions(location: str) -> dict[str, str | None]:
    """The columns that folders named NAME=VALUE stand for."""
    folders = takewhile(lambda name: "=" in name[1:], reversed(location.split("/")[:-1]))
    pairs = reversed([folder.split("=", 1) for folder in folders])
    return {unquote(k): None if v == _NULL_PARTITION else unquote(v) for k, v in pairs}


@contextmanager
def _reading(where: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise RunError(f"{where} cannot be read as Parquet: {error}".strip()) from None


class _Column:
    """Reads one column of a row group onwards, so that the whole is never in memory."""

    def __init__(self, file: Any, group: int, name: str, step: int, location: str) -> None:
        self._open = partial(file.iter_batches, step, [group], [name], use_threads=False)
        self._name, self._where = name, f"{location}, row group {group}, column '{name}',"
        self._batches: Iterator[pa.RecordBatch] = iter(())
        self._next: int | None = None

    def read(self, number: int, length: int) -> pa.Array:
        with _reading(self._where):
            if self._next is None or number < self._next:
                self._batches, self._next = self._open(), 0
            for _ in range(self._next, number + 1):
                batch = next(self._batches, None)
            self._next = number + 1
            if batch is None or len(batch) != length:
                raise OSError("it has another number of rows than the footer states")
            column = batch.column(self._name)
            column.validate(full=True)
            return column


class Parquet(Loader[dict[str, Any]]):
    """Rows as dicts, in batches of `Rows`. With `columns`, records have only those."""

    record_type = "builtins.dict"
    native = True

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        self.columns = [columns] if isinstance(columns, str) else columns

    def splits(self, location: str, size: int, split_bytes: int) -> Iterable[Split]:
        if _NOT_DATA.search(location):
            return
        for start in range(0, max(size, 1), split_bytes):
            stop = min(start + split_bytes, size)
            yield Split(location, start, stop, stop - start, detail=size)

    def read(self, split: Split, batch_bytes: int) -> Generator[Rows]:
        location = split.location
        with _reading(f"{location}, whose footer should end at byte {split.detail},"):
            # It closes with its last batch, which may be decoded after this function has ended.
            source = open_file(location) if is_url(location) else pa.OSFile(location)
            file = pq.ParquetFile(
                source, buffer_size=MIB, pre_buffer=False, page_checksum_verification=True
            )
            stored, metadata = file.schema_arrow.names, file.metadata
        constants = {k: v for k, v in _partitions(location).items() if k not in stored}
        known = [*stored, *constants]
        for name in self.columns or known:
            if name not in known:
                raise RunError(f"{location} has no column '{name}'. {suggestion(name, known)}")
            if known.count(name) > 1:
                raise RunError(f"{location} has two columns named '{name}'")
        # Writers disagree about offsets, so a group's place is its share of the rows.
        rows = [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)]
        before, total = 0, sum(rows)
        if total != metadata.num_rows or min(rows, default=0) < 0:
            raise RunError(f"{location} is damaged: its footer's counts of rows disagree")
        for group, length in enumerate(rows):
            if length and split.start <= before * split.detail // total < split.stop:
                yield from _batches(
                    file, group, self.columns or known, constants, batch_bytes, location
                )
            before += length


def _batches(
    file: Any,
    group: int,
    names: Sequence[str],
    constants: dict[str, str | None],
    batch_bytes: int,
    location: str,
) -> Iterator[Rows]:
    described = file.metadata.row_group(group)
    row_bytes = max(described.total_byte_size // described.num_rows, 8 * len(names), 1)
    step = min(max(batch_bytes // row_bytes, 1), _MOST_ROWS)
    columns = {name: _Column(file, group, name, step, location) for name in names}

    def decode(number: int, length: int, name: str) -> pa.Array:
        if name in constants:
            return pa.repeat(pa.scalar(constants[name], pa.string()), length)
        return columns[name].read(number, length)

    for number, start in enumerate(range(0, described.num_rows, step)):
        length = min(step, described.num_rows - start)
        yield Rows(names, length, length * row_bytes, partial(decode, number, length))
