"""Where a task's batches go: to later stages, or into an output."""

from abc import ABC, abstractmethod

from ppl.runtime.data.indexes import Table, gaps_between, key_at, stack
from ppl.runtime.data.store import PartWriter
from ppl.runtime.execution.commits import Commit, Saved
from ppl.runtime.execution.scratch import mentions
from ppl.runtime.execution.settings import Settings
from ppl.runtime.operations import Save
from ppl.runtime.outputs.rows import empty_lists, to_rows
from ppl.runtime.outputs.writers import WRITERS


class Sink(ABC):
    """Gathers small batches, so that single items do not become tiny parts."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pending: list[Table] = []
        self._rows = self._bytes = 0

    def add(self, table: Table) -> None:
        if not table.column.size:
            return
        self._pending.append(table)
        self._rows += table.column.size
        self._bytes += table.column.nbytes
        sizes = self._settings.sizes
        if self._rows >= sizes.batch_rows // 4 or self._bytes >= sizes.batch_bytes // 2:
            self._flush()

    def _flush(self) -> None:
        if self._pending:
            self._write(stack(self._pending))
        self._pending, self._rows, self._bytes = [], 0, 0

    def commit(self, commit: Commit) -> None:
        self._flush()
        self._close(commit)

    @abstractmethod
    def _write(self, table: Table) -> None: ...

    @abstractmethod
    def _close(self, commit: Commit) -> None: ...


class StoreSink(Sink):
    def __init__(self, column: str, file: str, settings: Settings) -> None:
        super().__init__(settings)
        self._column = column
        self._writer = PartWriter(settings.work_folder, file, settings.sizes)

    def _write(self, table: Table) -> None:
        self._writer.write(table)

    def _close(self, commit: Commit) -> None:
        commit.parts.setdefault(self._column, []).extend(self._writer.close(commit.files))


class SaveSink(Sink):
    def __init__(self, save: Save, file: str, settings: Settings) -> None:
        super().__init__(settings)
        self._save, self._file = save, file
        self._writer = WRITERS[settings.format](settings.work_folder / file, save.port)
        self._saved = Saved()
        self._keeps_scratch = False

    def _write(self, table: Table) -> None:
        saved, prefix, first = self._saved, self._save.prefix, key_at(table.rows, 0)
        gaps = self._writer.shows_gaps
        if saved.last is None:
            saved.first = first
        elif gaps:
            for rows in empty_lists(gaps_between(saved.last, first), prefix):
                self._writer.write(rows)
        saved.last = key_at(table.rows, -1)
        for rows in to_rows(table, prefix, self._settings.sizes.batch_rows, gaps=gaps):
            self._writer.write(rows)
        if self._settings.uses_scratch and not self._keeps_scratch:
            self._keeps_scratch = mentions(table.column, self._settings.scratch)

    def _close(self, commit: Commit) -> None:
        saved, writer = self._saved, self._writer
        saved.values, saved.errors = writer.values, writer.errors
        if writer.close():
            saved.file = self._file
            commit.files[self._file] = 0
        commit.saved.append(saved)
        commit.keeps_scratch |= self._keeps_scratch
