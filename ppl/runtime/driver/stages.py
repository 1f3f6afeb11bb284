"""Runs a job's stages in order, and keeps track of the columns that they store."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ppl.runtime.data import views
from ppl.runtime.data.datasets import Dataset
from ppl.runtime.data.lines import CompressedText, TextRange
from ppl.runtime.driver import loading, tasks
from ppl.runtime.driver.binding import Bound
from ppl.runtime.driver.iteration import iterating
from ppl.runtime.driver.ledger import Ledger
from ppl.runtime.driver.scheduler import Scheduler
from ppl.runtime.errors import RunError
from ppl.runtime.execution import sources
from ppl.runtime.execution.commits import Commit
from ppl.runtime.execution.journal import JournalFile
from ppl.runtime.execution.settings import Settings
from ppl.runtime.execution.stage_work import StageWork
from ppl.runtime.job import Job, Scan, Stage, Store
from ppl.runtime.operations import (
    ONCE,
    Cross,
    Expand,
    Load,
    Merge,
    RowOperation,
    Save,
    Summarize,
    reads,
)
from ppl.runtime.steps import SIDE_EFFECTS, effects_of, steps_in


class Execution:
    def __init__(
        self,
        job: Job,
        bound: Sequence[Bound],
        combine: str | None,
        settings: Settings,
        scheduler: Scheduler,
        ledger: Ledger,
    ) -> None:
        self._iterates = any(item.extra for item in bound)
        self._job = iterating(job, bound, combine) if self._iterates else job
        self._bound = {item.port.name: item for item in bound}
        self._settings, self._scheduler, self._ledger = settings, scheduler, ledger
        self._has_side_effects = bool(job.effects() & SIDE_EFFECTS)
        self._datasets: dict[str, Dataset] = {}
        # By column: its port, and the text that the column's only reader will count as it goes.
        self._uncounted: dict[str, tuple[str, tuple[TextRange, ...]]] = {}

    def run(self) -> None:
        ledger = self._ledger
        # All inputs come first, so that damaged data is found before any side effect.
        for number, load in enumerate(s for s in self._job.stages if isinstance(s, Load)):
            self._load(load, f"input-{number + 1}")
        for stage in self._job.stages:
            if isinstance(stage, Stage):
                self._run_stage(stage, f"stage-{len(ledger.stages) + 1}")
            elif not isinstance(stage, Load):
                dataset = views.evaluate(stage, self._datasets, self._settings.keep_going)
                self._datasets[stage.into], ledger.rows[stage.into] = dataset, dataset.rows
        for dot in self._job.dots:
            ledger.counts[dot.processor]["dropped"] += dot.dropped(Counter(ledger.rows))

    def _load(self, load: Load, name: str) -> None:
        item, settings = self._bound[load.port], self._settings
        depth = item.port.depth + item.extra
        rank = item.extra if self._iterates else min(depth, 1)
        if not isinstance(item.content, tuple):
            dataset = loading.store_value(item.content, depth, rank, name, settings)
            self._ledger.inputs[load.port] = {"items": dataset.rows}
        else:
            pieces = loading.cut_up(item.content, name, settings)
            self._ledger.inputs[load.port] = {"files": len(item.content), "items": 0}
            if rank == depth == 1 and (ranges := self._need_no_positions(load.into, pieces)):
                self._uncounted[load.into] = load.port, ranges
                self._datasets[load.into] = Dataset(1, 0, ())
                return
            dataset = loading.count_lines(pieces, name, settings, self._scheduler)
            self._ledger.inputs[load.port]["items"] = dataset.rows
            if not rank == depth == 1:
                dataset = self._as_one_cell(dataset, depth, rank, name)
        self._datasets[load.into], self._ledger.rows[load.into] = dataset, dataset.rows

    def _need_no_positions(
        self, column: str, pieces: Sequence[TextRange | CompressedText]
    ) -> tuple[TextRange, ...]:
        """The pieces, if order is all that their lines need and so they can be read just once."""
        ranges = tuple(piece for piece in pieces if isinstance(piece, TextRange))
        large = sum(piece.size for piece in ranges) >= self._settings.sizes.uncounted_bytes
        if self._settings.format != "lines" or self._has_side_effects:
            return ()
        readers = [
            stage
            for stage in self._job.stages
            if column in (stage.reads if isinstance(stage, Stage) else reads(stage))
        ]
        match readers:
            case [Stage(source=Scan(column=scanned), stores=()) as stage] if scanned == column:
                usable = column not in stage.lookups and not stage.effects
                return ranges if usable and large and len(ranges) == len(pieces) else ()
        return ()

    def _as_one_cell(self, lines: Dataset, depth: int, rank: int, name: str) -> Dataset:
        """For a port that takes the lines wrapped in further lists, or whole for every item."""
        operations: list[RowOperation] = [Summarize("lines", "depth 1")]
        operations += [Merge((f"depth {n}",), f"depth {n + 1}") for n in range(1, depth)]
        store = Store(f"depth {depth}")
        if rank:
            operations.append(Expand(store.column, "items"))
            store = Store("items", "items")
        stage = Stage(None, tuple(operations), (store,))
        work = StageWork(f"{name}-whole", self._settings, stage, {"lines": lines})
        (commit,), _ = self._scheduler.run(work, tasks.for_stage(work, 1), "reading lines")
        return Dataset(rank, depth - rank, tuple(commit.parts[store.column]))

    def _applies(self, save: Save) -> bool:
        def failed(check: str) -> bool:
            return self._datasets[check].parts[0].error is not None

        return not any(map(failed, save.unless)) and (not save.only_error or failed(save.column))

    def _run_stage(self, stage: Stage, name: str) -> None:
        started, settings, ledger = time.monotonic(), self._settings, self._ledger
        operations = (
            op for op in stage.operations if not isinstance(op, Save) or self._applies(op)
        )
        stage = replace(stage, operations=tuple(operations))
        port, ranges = None, None
        if isinstance(stage.source, Scan):
            port, ranges = self._uncounted.get(stage.source.column, (None, None))
        work = StageWork(
            name,
            settings,
            stage,
            {column: self._datasets[column] for column in sorted(stage.reads)},
            # What a side effect was given must not change on resuming, so reads are journaled too.
            by_item=self._has_side_effects and bool(stage.effects),
            earlier_journals=tuple(JournalFile.all_in(settings.work_folder / name)),
            uncounted=ranges,
        )
        spans = tasks.for_stage(work, self._scheduler.workers)
        watched = [s.processor for s in steps_in(stage.operations) if effects_of(s.activities())]
        total = sum(isinstance(other, Stage) for other in self._job.stages)
        title = f"stage {len(ledger.stages) + 1} of {total}"
        commits, reused = self._scheduler.run(work, spans, title, watched)

        rows = sum(commit.rows.get(stage.rows, 0) for commit in commits)
        if port is not None:
            ledger.inputs[port]["items"] = rows
        elif stage.rows == ONCE or isinstance(stage.source, Scan | Cross):
            expected = sources.positions(stage.source, work.datasets)
            if rows != expected:
                raise RunError(f"{name} was given {expected} rows, but its tasks did {rows}")
        self._keep_results(stage, commits)
        ledger.stages.append(
            {
                "source": type(stage.source).__name__.lower() if stage.source else "once",
                "processors": [path for path in stage.processors if path],
                "rows": rows,
                "tasks": len(spans),
                "tasks_resumed": reused,
                "seconds": round(time.monotonic() - started, 3),
            }
        )

    def _keep_results(self, stage: Stage, commits: Sequence[Commit]) -> None:
        for store in stage.stores:
            parts = tuple(part for commit in commits for part in commit.parts[store.column])
            self._datasets[store.column] = Dataset(store.rank, store.depth, parts)
        for number, save in enumerate(stage.saves):
            self._ledger.saves.append((save, [commit.saved[number] for commit in commits]))
