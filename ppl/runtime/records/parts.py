"""Stored records: pickled batches, one after another in a file."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ppl.runtime.data.datasets import Dataset, Part, Pickled
from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit
from ppl.runtime.execution.settings import Settings
from ppl.runtime.records import pickling
from ppl.runtime.records.batches import Keyed, Values, concat, nbytes, piece, take
from ppl.runtime.records.keys import Bound, bound_at

# A run has at least this many parts, so that its keys can be shared out among tasks.
_PARTS_PER_RUN = 32


@dataclass(frozen=True)
class SortedRun(Keyed):
    """Is stored with the first and last key of each of its parts."""


def read_part(folder: Path, part: Part) -> Values:
    assert isinstance(part.content, Pickled)
    with (folder / part.content.file).open("rb") as file:
        file.seek(part.content.offset)
        batch: Values = pickle.loads(file.read(part.content.length))
    return batch


def scan(folder: Path, dataset: Dataset, start: int, stop: int) -> Iterator[Values]:
    while start < stop:
        number = dataset.part_at(start)
        origin, end = dataset.starts[number], min(stop, dataset.starts[number + 1])
        yield piece(read_part(folder, dataset.parts[number]), start - origin, end - origin)
        start = end


class RecordStore:
    def __init__(self, column: str, file: str, settings: Settings) -> None:
        self._column, self._name, self._settings = column, file, settings
        self._file: BinaryIO | None = None
        self._parts: list[Part] = []
        self._pending: list[Values] = []
        self._pending_bytes = 0

    def add(self, batch: Values) -> None:
        if not len(batch):
            return
        if isinstance(batch, SortedRun):
            count = max(_PARTS_PER_RUN, 4 * batch.nbytes // self._settings.sizes.batch_bytes)
            for rows in np.array_split(np.arange(len(batch)), min(count, len(batch))):
                run = batch.take(rows)
                self._write(
                    Keyed(run.keys, run.values, run.weights), bound_at(run, 0), bound_at(run, -1)
                )
            return
        self._pending.append(batch)
        self._pending_bytes += nbytes(batch)
        if self._pending_bytes >= self._settings.sizes.batch_bytes // 2:
            self._flush()

    def _flush(self) -> None:
        if self._pending:
            batch = concat(self._pending)
            # A slice would bring along all of the array that it was cut from.
            self._write(batch if isinstance(batch, list) else take(batch, np.arange(len(batch))))
        self._pending, self._pending_bytes = [], 0

    def _write(self, batch: Values, first: Bound = (), last: Bound = ()) -> None:
        try:
            data = pickling.dumps(batch)
        except (TypeError, pickle.PicklingError) as error:
            raise RunError(f"records that pass between stages must be picklable: {error}") from None
        if self._file is None:
            self._file = (self._settings.work_folder / self._name).open("wb")
        content = Pickled(self._name, self._file.tell(), len(data))
        self._file.write(data)
        self._parts.append(Part(content, len(batch), max(len(data), nbytes(batch)), first, last))

    def commit(self, commit: Commit) -> None:
        self._flush()
        commit.parts[self._column] = self._parts
        if self._file:
            self._file.close()
            commit.files[self._name] = 0
