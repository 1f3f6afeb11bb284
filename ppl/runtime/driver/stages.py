"""Runs a job's stages in order, and keeps track of the columns that they store."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ppl.runtime.data import views
from ppl.runtime.data.datasets import Dataset
from ppl.runtime.data.lines import TextRange, WholeText
from ppl.runtime.driver import loading, publishing, tasks
from ppl.runtime.driver.binding import Bound, bind
from ppl.runtime.driver.iteration import iterating
from ppl.runtime.driver.ledger import Ledger
from ppl.runtime.driver.scheduler import Scheduler
from ppl.runtime.errors import RunError
from ppl.runtime.execution import sources
from ppl.runtime.execution.commits import Commit, Task
from ppl.runtime.execution.journal import JournalFile
from ppl.runtime.execution.settings import Settings
from ppl.runtime.execution.stage_work import StageWork
from ppl.runtime.job import Job, Scan, Stage, Store
from ppl.runtime.operations import (
    Cross,
    Expand,
    Load,
    Merge,
    RowOperation,
    Save,
    Summarize,
    reads,
)
from ppl.runtime.options import RunOptions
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
        self._stage_count = sum(isinstance(stage, Stage) for stage in self._job.stages)
        self._datasets: dict[str, Dataset] = {}
        # By a stage's rows: their port, and the text that the stage will count as it goes.
        self._uncounted: dict[str, tuple[str, tuple[TextRange, ...]]] = {}

    @staticmethod
    def bind(job: Any, options: RunOptions) -> list[Bound]:
        return bind(job.workflow.inputs, options.inputs, options.combine)

    @staticmethod
    def stage_outputs(
        ledger: Ledger, ports: Sequence[str], format: str, staged: Path
    ) -> Mapping[str, Mapping[str, Any]]:
        return publishing.stage_outputs(ledger, ports, format, staged)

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
            self._ledger.notes += loading.doubts(load.port, pieces)
            self._ledger.inputs[load.port] = {"files": len(item.content), "items": 0}
            if rank == depth == 1 and (reader := self._sole_reader(load.into, pieces)):
                rows, ranges = reader.rows, tuple(p for p in pieces if isinstance(p, TextRange))
                self._uncounted[rows] = load.port, ranges
                self._datasets[load.into] = Dataset(1, 0, ())
                return
            dataset = loading.count_lines(pieces, name, settings, self._scheduler)
            self._ledger.inputs[load.port]["items"] = dataset.rows
            if not rank == depth == 1:
                dataset = self._as_one_cell(dataset, depth, rank, name)
        self._datasets[load.into], self._ledger.rows[load.into] = dataset, dataset.rows

    def _sole_reader(self, column: str, pieces: Sequence[TextRange | WholeText]) -> Stage | None:
        """The stage, if the lines' order is all that it needs, so that they are read just once."""
        large = sum(piece.size for piece in pieces) >= self._settings.sizes.uncounted_bytes
        plain = all(isinstance(piece, TextRange) for piece in pieces)
        if not (large and plain and self._settings.format == "lines") or self._has_side_effects:
            return None
        readers = [
            stage
            for stage in self._job.stages
            if column in (stage.reads if isinstance(stage, Stage) else reads(stage))
        ]
        match readers:
            case [Stage(source=Scan(column=scanned), stores=()) as stage] if scanned == column:
                return None if column in stage.lookups or stage.effects else stage
        return None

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

    def _stage_work(self, stage: Stage, name: str) -> StageWork:
        settings = self._settings
        folder = settings.work_folder / name
        return StageWork(
            name,
            settings,
            stage,
            {column: self._datasets[column] for column in sorted(stage.reads)},
            # What a side effect was given must not change on resuming, so reads are journaled too.
            by_item=self._has_side_effects and bool(stage.effects),
            earlier_journals=tuple(JournalFile.all_in(folder)) if settings.round else (),
            uncounted=self._uncounted.get(stage.rows, (None, None))[1],
            last=len(self._ledger.stages) + 1 == self._stage_count,
        )

    def _prepare(self, stage: Stage, name: str) -> tuple[StageWork, list[Task]]:
        work = self._stage_work(stage, name)
        return work, tasks.for_stage(work, self._scheduler.workers)

    def _account(self, work: StageWork, commits: Sequence[Commit], rows: int) -> None:
        """Rows that an engine has lost fail the run."""
        source = work.stage.source
        if work.uncounted is not None:
            self._ledger.inputs[self._uncounted[work.stage.rows][0]]["items"] = rows
        elif source is None or isinstance(source, Scan | Cross):
            expected = sources.positions(source, work.datasets)
            if rows != expected:
                raise RunError(f"{work.name} was given {expected} rows, but its tasks did {rows}")

    def _run_stage(self, stage: Stage, name: str) -> None:
        started, ledger = time.monotonic(), self._ledger
        operations = (
            op for op in stage.operations if not isinstance(op, Save) or self._applies(op)
        )
        stage = replace(stage, operations=tuple(operations))
        work, spans = self._prepare(stage, name)
        watched = [s.processor for s in steps_in(stage.operations) if effects_of(s.activities())]
        watched += [stage.rows] if stage.effects and not watched else []
        title = f"stage {len(ledger.stages) + 1} of {self._stage_count}"
        commits, reused = self._scheduler.run(work, spans, title, watched)
        rows = sum(commit.rows.get(stage.rows, 0) for commit in commits)
        self._account(work, commits, rows)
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
