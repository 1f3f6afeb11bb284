"""Runs a pipeline's stage: batches from its source are pushed through its operations."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Any

from ppl.runtime.errors import RunError
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.journal import Journal, JournalFile
from ppl.runtime.execution.stage_work import StageWork
from ppl.runtime.execution.work import Work
from ppl.runtime.formats.base import Split
from ppl.runtime.formats.text import Text
from ppl.runtime.job import Scan
from ppl.runtime.operations import Apply, Cross, GroupByKey, JoinByKey, Read
from ppl.runtime.records import (
    aggregates,
    keys,
    pairing,
    parts,
    pickling,
    running,
    shuffle,
    text_functions,
)
from ppl.runtime.records.batches import Values, gathered, unshared
from ppl.runtime.records.embedded import RunningWorkflow
from ppl.runtime.records.functions import Running
from ppl.runtime.records.keys import Bound
from ppl.runtime.records.operators import Embedded, Execute, Function, Operator, Sort
from ppl.runtime.records.programs import execute_each
from ppl.runtime.records.saving import RecordSink
from ppl.runtime.records.task import current

_MOST_ITEMS = 2**62


@dataclass(frozen=True)
class RecordWork(StageWork):
    # What a task's span counts: splits for a loader, and ranges between bounds for a shuffle.
    splits: tuple[Split, ...] = ()
    bounds: tuple[Bound, ...] = ()
    sides: Mapping[str, Any] = field(default_factory=dict)
    large: bool = False

    def __getstate__(self) -> bytes:
        """It holds the user's operations, which take more than cloudpickle can do."""
        return pickling.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def _identity(self) -> object:
        stored = [self.stage.stores, self.datasets, self.splits, self.bounds, self.sides]
        saves = [save.port for save in self.stage.saves]
        return self.settings.format, self.settings.keep_going, saves, stored

    @property
    def native(self) -> bool:
        source, stage = self.stage.source, self.stage
        operators = (op.operator for op in stage.operations if isinstance(op, Apply))
        users = [getattr(op, "target", op) for op in operators if not isinstance(op, Sort)]
        users += [save.saver for save in stage.saves if save.saver]
        match source:
            case Read(loader=Text()):
                users = [user for user in users if not text_functions.has(user)]
            case Read(loader=loader):
                users.append(loader)
            case GroupByKey(reducer=str()):
                pass
            case _:
                return False
        return all(getattr(user, "native", False) for user in users)

    @property
    def costly(self) -> bool:
        return self.large or bool(self.stage.effects)

    def _few_rows(self) -> bool:
        return sum(split.nbytes for split in self.splits) < self.settings.sizes.light_bytes

    def follows(self, task: Task) -> bool:
        """Whether the task starts inside a file, where its loader may have to guess."""
        splits, at = self.splits, task.start
        return 0 < at < len(splits) and splits[at - 1].location == splits[at].location

    def _attempt(self, task: Task, prefix: str) -> Commit:
        try:
            with ExitStack() as cleanup:
                return _Attempt(self, task, prefix, cleanup).run()
        except Exception as error:
            if not self.follows(task):
                raise
            # It counts only once the task is known to have started at a record.
            reason = str(error) if isinstance(error, RunError) else f"{self.name}: {error!r}"
            return Commit(task.number, cut_short=True, error=reason)

    def amended(self, tasks: Sequence[Task], done: Mapping[int, Commit]) -> tuple[Work, list[Task]]:
        splits, again = list(self.splits), []
        for task in filter(self.follows, tasks):
            commit, before = done[task.number], done[task.number - 1]
            expected = before.extent[1] if before.extent else None
            began = commit.extent[0] if commit.extent else splits[task.start].begin
            if expected is not None and expected not in (began, splits[task.start].begin):
                splits[task.start] = replace(splits[task.start], begin=expected)
                again.append(task)
            elif expected is not None and commit.error is None and began != expected:
                # It was told where to begin. If no record starts in it, the next is told the same.
                done[task.number].extent = [expected, (commit.extent or [0, None])[1] or expected]
            elif commit.error and not again:
                raise RunError(commit.error)
        return replace(self, splits=tuple(splits)), again


class _Attempt:
    def __init__(self, work: RecordWork, task: Task, prefix: str, cleanup: ExitStack) -> None:
        settings, stage = work.settings, work.stage
        self._work, self._span, self._commit = work, task, Commit(task.number)
        self._context = Context.of(settings, prefix)
        self._task = running.Task(self._context, prefix, task.start, work.sides)
        cleanup.callback(current.reset, current.set(self._task))
        if work.by_item:
            own = JournalFile(settings.round, (task.start, 0), (task.start, _MOST_ITEMS))
            journal = Journal(work.folder, own, work.earlier_journals)
            self._context.journal = cleanup.enter_context(closing(journal))
        self._rows: Counter[str] = Counter()
        self._consumers: defaultdict[str, list[Callable[[Values], None]]] = defaultdict(list)
        self._operators = [self._connect(op) for op in stage.operations if isinstance(op, Apply)]
        self._sinks: list[tuple[str, parts.RecordStore | RecordSink]] = [
            (
                store.column,
                parts.RecordStore(store.column, self._task.new_file("records"), settings),
            )
            for store in stage.stores
        ]
        self._sinks += [
            (save.column, RecordSink(save, self._task.new_file("output"), settings, cleanup))
            for save in stage.saves
        ]
        for column, sink in self._sinks:
            self._consumers[column].append(sink.add)

    def _open(self, operator: Operator) -> Running | shuffle.Sorter | RunningWorkflow:
        match operator:
            case Function():
                return Running(operator, self._task)
            case Sort():
                return shuffle.Sorter(operator, self._work.settings.sizes.run_bytes)
            case Embedded():
                return RunningWorkflow(operator, self._task)

    def _connect(self, apply: Apply) -> tuple[str, Running | shuffle.Sorter | RunningWorkflow]:
        opened = self._open(apply.operator)
        consumers = self._consumers[apply.column]

        def consume(batch: Values) -> None:
            # A function may change its records, and other consumers may still hold them.
            is_shared = len(consumers) > 1 and isinstance(opened, Running)
            self._emit(apply.into, opened.process(unshared(batch) if is_shared else batch))

        consumers.append(consume)
        return apply.into, opened

    def _emit(self, column: str, batches: Iterator[Values]) -> None:
        for batch in batches:
            self._rows[column] += len(batch)
            for consume in self._consumers[column]:
                consume(batch)
            if self._context.over_the_limit():
                return

    def run(self) -> Commit:
        self._emit(self._work.stage.rows, self._source())
        for column, opened in self._operators:
            self._emit(column, opened.finish())
        for _, sink in self._sinks:
            sink.commit(self._commit)
        self._context.close(self._commit, self._rows)
        return self._commit

    def _source(self) -> Iterator[Values]:
        work, span = self._work, self._span
        folder, source = work.settings.work_folder, work.stage.source
        match source:
            case Read():
                return gathered(self._read(source), work.settings.sizes.batch_bytes // 16)
            case Scan(column):
                return parts.scan(folder, work.datasets[column], span.start, span.stop)
            case Cross((left, right)):
                outer = parts.scan(folder, work.datasets[left], span.start, span.stop)
                return pairing.cross(folder, outer, work.datasets[right], work.settings.sizes)
            case GroupByKey():
                return self._group(source)
            case JoinByKey():
                return self._join(source)
        raise TypeError(f"{source} is no source of records")

    def _read(self, read: Read) -> Iterator[Values]:
        for split in self._work.splits[self._span.start : self._span.stop]:
            self._task.operation = read.into
            extent = yield from read.loader.read(split, self._work.settings.sizes.batch_bytes)
            self._commit.extent = extent and list(extent)

    def _waves(self, *columns: str) -> tuple[list[shuffle.Runs], Iterator[tuple[Bound, Bound]]]:
        work = self._work
        low, high = work.bounds[self._span.start], work.bounds[self._span.stop]
        folder, nbytes = work.settings.work_folder, work.settings.sizes.run_bytes
        runs = [shuffle.Runs(folder, work.datasets[column], low, high) for column in columns]
        return runs, shuffle.waves(runs, nbytes, low, high)

    def _group(self, group: GroupByKey) -> Iterator[Values]:
        (runs,), waves = self._waves(group.column)
        ordered = (*runs.wave(*wave) for wave in waves)
        match group.reducer:
            case None:
                yield from ordered
            case str(kind):
                for pieces in filter(None, (runs.pieces(*wave) for wave in waves)):
                    yield aggregates.conclude(keys.sort(aggregates.combine(pieces, kind)), kind)
            case Function() as function:
                groups = shuffle.groups(ordered, batched=function.batched)
                yield from Running(function, self._task).summarize(groups)
            case Execute() as execute:
                yield from execute_each(execute, self._task, shuffle.groups(ordered, batched=True))

    def _join(self, join: JoinByKey) -> Iterator[Values]:
        (left, right), waves = self._waves(*join.columns)
        step = self._work.settings.sizes.batch_rows
        for wave in waves:
            partners = right.between(*wave)
            for batch in left.wave(*wave):
                yield from pairing.join(
                    batch, partners, keep_unmatched=join.keep_unmatched, step=step
                )
