"""The stage runner. Every engine runs every stage through this."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass

from ppl.runtime.data.datasets import Dataset
from ppl.runtime.data.indexes import Index, Table, key_at, numbered
from ppl.runtime.data.lines import TextRange
from ppl.runtime.data.reader import Reader
from ppl.runtime.execution import sources
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.items import ItemRunner, only_waits
from ppl.runtime.execution.journal import Journal, JournalFile
from ppl.runtime.execution.runner import Batch, Runner, blank
from ppl.runtime.execution.sinks import SaveSink, Sink, StoreSink
from ppl.runtime.execution.work import Work
from ppl.runtime.job import Scan, Stage
from ppl.runtime.operations import Save

# Until text is counted, a line's index is its range's number times this, plus its place in there.
RANGE_STRIDE = 2**40
# Even the quickest Python takes longer for these than worker processes take to start.
_MANY_ROWS = 1_000_000
_FEW_ROWS = 10_000


@dataclass(frozen=True)
class StageWork(Work):
    stage: Stage
    # The stored columns that the stage reads.
    datasets: Mapping[str, Dataset]
    # Its invocations are journaled item by item.
    by_item: bool = False
    earlier_journals: tuple[JournalFile, ...] = ()
    # The scanned column, if it is text that nobody has counted. Tasks then span these ranges.
    uncounted: tuple[TextRange, ...] | None = None

    @property
    def light(self) -> bool:
        limit = self.settings.sizes.light_bytes
        small = sum(dataset.nbytes for dataset in self.datasets.values()) < limit
        return small and self._few_rows() and not self.costly

    def _few_rows(self) -> bool:
        return sources.positions(self.stage.source, self.datasets) < _FEW_ROWS

    def _identity(self) -> object:
        settings = self.settings
        options = settings.format, settings.keep_going, settings.record
        return (
            options,
            self.stage.source,
            self.stage.stores,
            self.stage.saves,
            self.datasets,
            self.uncounted,
        )

    @property
    def native(self) -> bool:
        return self.stage.native

    @property
    def waits(self) -> bool:
        return only_waits(self.stage)

    @property
    def costly(self) -> bool:
        many = sources.positions(self.stage.source, self.datasets) >= _MANY_ROWS
        return many or self.uncounted is not None or bool(self.stage.effects)

    @property
    def max_tasks(self) -> int | None:
        return self.stage.max_tasks

    def _attempt(self, task: Task, prefix: str) -> Commit:
        with ExitStack() as cleanup:
            return _Attempt(self, task, prefix, cleanup).run()


class _Attempt:
    def __init__(self, work: StageWork, task: Task, prefix: str, cleanup: ExitStack) -> None:
        settings, stage = work.settings, work.stage
        self._work, self._task, self._cleanup = work, task, cleanup
        self._commit = Commit(task.number)
        self._reader = Reader(settings.work_folder, work.datasets)
        self._context = Context.of(settings, prefix)
        self._sinks: list[tuple[str, str, Sink]] = [
            (store.column, store.rows, StoreSink(store.column, f"{prefix}.{i}.arrow", settings))
            for i, store in enumerate(stage.stores)
        ]
        self._sinks += [
            (save.column, save.rows, SaveSink(save, f"{prefix}.{i}.output", settings))
            for i, save in enumerate(stage.saves)
        ]
        operations = [op for op in stage.operations if not isinstance(op, Save)]
        self._runner = Runner(operations, {column for column, _, _ in self._sinks}, self._context)
        self._rows: Counter[str] = Counter()

    def run(self) -> Commit:
        if self._work.by_item:
            self._run_items()
        else:
            self._run_batches()
        for _, _, sink in self._sinks:
            sink.commit(self._commit)
        self._context.close(self._commit, self._rows)
        return self._commit

    def _read(self) -> Iterator[tuple[Index, Table | None]]:
        """The task's rows, with the scanned lines if they cannot be looked up by index."""
        work, task = self._work, self._task
        if work.uncounted is None:
            step = work.settings.sizes.batch_rows
            for index in sources.read(work.stage.source, self._reader, task.start, task.stop, step):
                yield index, None
            return
        for number in range(task.start, task.stop):
            lines = work.uncounted[number].read().lines()
            self._commit.lines.append(lines.size)
            index = numbered(number * RANGE_STRIDE, number * RANGE_STRIDE + lines.size)
            yield index, Table(index, lines)

    def _process(self, index: Index, scanned: Table | None = None) -> list[Table]:
        stage = self._work.stage
        batch = Batch({stage.rows: index}, reader=self._reader)
        if not isinstance(stage.source, Scan):
            batch.tables[stage.rows] = blank(index)
        elif scanned:
            batch.tables[stage.source.column] = scanned
        self._runner.run(batch)
        for name, rows in batch.rows.items():
            self._rows[name] += len(rows)
        tables = [batch.table(column, rows) for column, rows, _ in self._sinks]
        for (_, _, sink), table in zip(self._sinks, tables, strict=True):
            sink.add(table)
        return tables

    def _run_batches(self) -> None:
        """What a row turns into is unknown, so batches start small and follow what is seen."""
        sizes, context = self._work.settings.sizes, self._context
        size = 1 if self._work.stage.effects else sizes.first_batch_rows
        for index, scanned in self._read():
            start = 0
            while start < len(index):
                rows, context.peak_bytes = index[start : start + size], 1
                self._process(rows, scanned and scanned.slice(start, start + size))
                if context.over_the_limit():
                    return
                start += size
                fitting = 2 * sizes.batch_bytes * len(rows) // context.peak_bytes
                size = max(1, min(fitting, max(size, 32 * len(rows)), sizes.batch_rows))

    def _run_items(self) -> None:
        work, context = self._work, self._context
        pieces = [index for index, _ in self._read() if len(index)]
        if not pieces:
            return
        ends = key_at(pieces[0], 0), key_at(pieces[-1], -1)
        total = sources.positions(work.stage.source, work.datasets)
        own = JournalFile(work.settings.round, *ends, total)
        journal = context.journal = self._cleanup.enter_context(
            closing(Journal(work.folder, own, work.earlier_journals))
        )
        ItemRunner(work.stage, context, journal, self._reader).run(pieces, self._process)
