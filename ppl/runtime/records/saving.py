"""Writes a pipeline's records as an output."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ppl.runtime.data.columns import Column, to_arrow
from ppl.runtime.data.indexes import Table
from ppl.runtime.data.lines import Block
from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit, Saved, Task
from ppl.runtime.execution.settings import Settings
from ppl.runtime.execution.work import Work
from ppl.runtime.operations import Save
from ppl.runtime.outputs.writers import LinesWriter, bytes_of, escape_json, join_texts
from ppl.runtime.records.batches import Keyed, Values, records
from ppl.runtime.records.encoding import as_json, as_line, utf8
from ppl.runtime.records.keys import as_pairs
from ppl.runtime.records.tables import TableWriter

# A Saved's note, for JSON lines that hold only values. Their indexes come from committed counts.
UNNUMBERED = "unnumbered"


def _is_text(batch: Any) -> bool:
    return (
        isinstance(batch, pa.Array)
        and batch.type in (pa.string(), pa.large_string())
        and not batch.null_count
    )


def _texts(batch: Values | tuple[Values, ...], *, json: bool) -> pa.Array:
    array: Any = (
        to_arrow(batch)
        if isinstance(batch, np.ndarray) and batch.dtype.kind == "i" and batch.ndim == 1
        else batch
    )
    if _is_text(array):
        text = array.cast(pa.large_string())
        return join_texts('"', escape_json(text), '"') if json else text
    if isinstance(array, pa.Array) and pa.types.is_integer(array.type) and not array.null_count:
        return array.cast(pa.large_string())
    if isinstance(batch, np.ndarray) and batch.dtype == np.float64 and batch.ndim == 1:
        # Writing a float is slow, and shares and means repeat.
        bits, rows = np.unique(batch.view(np.int64), return_inverse=True)
        return _texts(bits.view(np.float64).tolist(), json=json).take(to_arrow(rows))
    if isinstance(batch, Keyed | tuple):
        parts = (batch.keys, batch.values) if isinstance(batch, Keyed) else batch
        between = ", " if json else "\t"
        texts = [piece for part in parts for piece in (between, _texts(part, json=json))][1:]
        return join_texts("[", *texts, "]") if json else join_texts(*texts)
    items = records(batch)
    if isinstance(batch, list) and set(map(type, batch)) == {str}:
        with suppress(UnicodeEncodeError):
            return _texts(pa.array(batch, pa.large_string(), from_pandas=False), json=json)
    if json:
        encoded = [as_json(item).encode(errors="backslashreplace") for item in items]
    else:
        encoded = [utf8(as_line(item)) for item in items]
    return pa.array(encoded, pa.large_binary()).view(pa.large_string())


class RecordSink:
    def __init__(self, save: Save, file: str, settings: Settings, cleanup: ExitStack) -> None:
        self._save, self._name, self._format = save, file, settings.format
        self._path = settings.work_folder / file
        self._files = cleanup.enter_context(ExitStack())
        self._saved = Saved()
        self._writer: Any = None
        self._keyed: bool | None = None

    def add(self, batch: Values) -> None:
        self._saved.values += len(batch)
        if saver := self._save.saver:
            self._writer = self._writer or saver.open(
                self._files.enter_context(self._path.open("wb"))
            )
            self._writer.write(batch)
        elif len(batch):
            pairs = as_pairs(batch)
            if self._keyed not in (None, pairs is not None):
                raise RunError(f"only some records of '{self._save.port}' are (key, value) pairs")
            self._keyed = pairs is not None
            write = {"jsonl": self._json, "lines": self._lines, "parquet": self._parquet}[
                self._format
            ]
            write(batch if pairs is None else pairs)

    def _json(self, batch: Values) -> None:
        self._writer = self._writer or self._files.enter_context(self._path.open("wb"))
        if isinstance(batch, Keyed):
            key, value = _texts(batch.keys, json=True), _texts(batch.values, json=True)
            lines = join_texts('{"key": ', key, ', "value": ', value, "}\n")
        else:
            lines, self._saved.note = join_texts(_texts(batch, json=True), "\n"), UNNUMBERED
        self._writer.write(bytes_of(lines))

    def _lines(self, batch: Values) -> None:
        if self._writer is None:
            self._writer = LinesWriter(self._path, self._save.port)
            self._files.callback(self._writer.close)
        if isinstance(batch, Keyed):
            lines = join_texts(
                _texts(batch.keys, json=False), "\t", _texts(batch.values, json=False)
            )
        else:
            lines = _texts(batch, json=False)
        self._writer.write(Table(np.empty((len(batch), 0), np.int64), Column.from_arrow(lines)))

    def _parquet(self, batch: Values) -> None:
        if self._writer is None:
            self._writer = TableWriter(self._path, self._save.port)
            self._files.callback(self._writer.close)
        self._writer.write(batch)

    def commit(self, commit: Commit) -> None:
        if self._writer is not None:
            if self._save.saver:
                self._saved.note = self._writer.close()
            self._saved.file = self._name
            commit.files[self._name] = 0
        self._files.close()
        commit.saved.append(self._saved)


@dataclass(frozen=True)
class NumberWork(Work):
    """Gives unnumbered JSON lines their indexes. Each file comes with that of its first line."""

    files: tuple[tuple[str, int], ...]

    @property
    def light(self) -> bool:
        sizes = ((self.settings.work_folder / file).stat().st_size for file, _ in self.files)
        return sum(sizes) < 64 * self.settings.sizes.light_bytes

    def _identity(self) -> object:
        return self.files

    def _attempt(self, task: Task, prefix: str) -> Commit:
        (name, position), folder = self.files[task.start], self.settings.work_folder
        with (folder / name).open("rb") as source, (folder / prefix).open("wb") as target:
            while data := source.read(self.settings.sizes.batch_bytes):
                values = Block(memoryview(data + source.readline()), name, 0).lines().array
                numbers = to_arrow(np.arange(position, position := position + len(values)))
                index = numbers.cast(pa.large_string())
                target.write(
                    bytes_of(join_texts('{"index": [', index, '], "value": ', values, "}\n"))
                )
        return Commit(task.number, saved=[Saved(prefix)], files={prefix: 0})
