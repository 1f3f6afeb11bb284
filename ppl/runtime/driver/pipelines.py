"""What the driver does differently for a pipeline: its inputs, its tasks and its outputs."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet as pq

from ppl.runtime.data.files import SourceFile, find_files
from ppl.runtime.driver import loading, tasks
from ppl.runtime.driver.binding import Bound, check_names
from ppl.runtime.driver.ledger import Ledger
from ppl.runtime.driver.publishing import name_parts
from ppl.runtime.driver.stages import Execution
from ppl.runtime.errors import RunError, UsageError
from ppl.runtime.execution.commits import Commit, Saved, Task
from ppl.runtime.execution.stage_work import StageWork
from ppl.runtime.formats.base import Loader, Piece, Saver, Split
from ppl.runtime.job import Stage
from ppl.runtime.operations import Apply, Concatenate, Cross, GroupByKey, JoinByKey, Read, reads
from ppl.runtime.options import File, Input, Lines, RunOptions
from ppl.runtime.outputs.writers import WRITERS
from ppl.runtime.records import shuffle
from ppl.runtime.records.batches import take
from ppl.runtime.records.job import REQUIRED, PipelineJob
from ppl.runtime.records.saving import UNNUMBERED, NumberWork, RecordSink
from ppl.runtime.records.tables import with_one_schema
from ppl.runtime.records.work import RecordWork
from ppl.runtime.sizes import KIB, MIB
from ppl.runtime.storage import arrow_file, is_url, share_with_companions

_SPLITS_PER_WORKER = 4
_SPLIT_BYTES = 2 * MIB, 128 * MIB
# Even the quickest loader takes longer for this than worker processes take to start.
_LARGE_BYTES = 48 * MIB


def _locations(name: str, given: Input) -> list[str]:
    if isinstance(given, Lines | File):
        return [os.fspath(given.location)]
    items: Sequence[Any] = given if isinstance(given, list) else [given]
    if not all(isinstance(item, str | bytes | os.PathLike) for item in items):
        raise UsageError(f"input '{name}' must be a path, a folder, a glob or a URL")
    return list(map(os.fsdecode, items))


def bind(job: PipelineJob, options: RunOptions) -> list[Bound]:
    savers = [s.port for st in job.stages if isinstance(st, Stage) for s in st.saves if s.saver]
    if options.format == "taverna":
        raise UsageError("--format taverna is for Taverna workflows")
    if savers and options.out is None:
        raise UsageError(f"output '{savers[0]}' is a file, so the pipeline needs --out")
    optional = [name for name, setting in job.settings.items() if setting.default is not REQUIRED]
    check_names(job.workflow.inputs, options.inputs, optional)
    bound = []
    for port in (port for port in job.workflow.inputs if port.name in options.inputs):
        given, setting = options.inputs[port.name], job.settings.get(port.name)
        if setting and setting.kind == "text":
            try:
                setting.convert(str(given))
            except ValueError as error:
                raise UsageError(f"input '{port.name}' is not valid: {error}") from None
            bound.append(Bound(port, str(given), 0))
            continue
        files = tuple(file for place in _locations(port.name, given) for file in find_files(place))
        if setting and len(files) != 1:
            raise UsageError(f"input '{port.name}' must be one file, but names {len(files)}")
        bound.append(Bound(port, files, 0))
    return bound


def _whole_file(saver: Saver, saved: Sequence[Saved], work_folder: Path, path: Path) -> Path:
    pieces = [Piece.at(work_folder / s.file, s.note) for s in saved if s.file]
    with path.open("wb") as file:
        saver.join(pieces, file)
    return path


def _without_records(format: str, path: Path) -> Path:
    path.write_bytes(b"")
    if format == "parquet":
        with arrow_file(path, "wb") as file:
            pq.write_table(pa.table({"value": pa.nulls(0)}), file)
    return path


def stage_outputs(
    ledger: Ledger, ports: Sequence[str], format: str, staged: Path
) -> Mapping[str, dict[str, Any]]:
    summary: dict[str, dict[str, Any]] = {}
    for save, saved in ledger.saves:
        folder = staged / save.port
        folder.mkdir()
        summary[save.port] = {"values": sum(piece.values for piece in saved), "errors": 0}
        if save.saver:
            parts = [_whole_file(save.saver, saved, ledger.work_folder, folder / "whole")]
            summary[save.port]["file"] = name_parts(parts, folder, save.saver.suffix)[0].name
        else:
            parts = [ledger.work_folder / piece.file for piece in saved if piece.file]
            if format == "parquet":
                parts = list(with_one_schema(parts, save.port))
            name_parts(
                parts or [_without_records(format, folder / "none")], folder, WRITERS[format].suffix
            )
    return {port: summary[port] for port in ports}


class PipelineExecution(Execution):
    _job: PipelineJob
    bind = staticmethod(bind)
    stage_outputs = staticmethod(stage_outputs)

    def _files(self, port: str) -> list[SourceFile]:
        content = self._bound[port].content
        assert isinstance(content, tuple)
        name = f"input-{list(self._bound).index(port) + 1}"
        return [
            loading.seekable(f, f"{name}.{n}.copy", self._settings) for n, f in enumerate(content)
        ]

    def run(self) -> None:
        self._sides: dict[str, Any] = {}
        self._first_splits: list[tuple[Loader[Any], Split]] = []
        for number, (name, setting) in enumerate(self._job.settings.items()):
            if name not in self._bound:
                self._sides[name] = "default", setting.default
            elif setting.kind == "text":
                self._sides[name] = "text", self._bound[name].content
            else:
                location, shared = self._files(name)[0].location, self._settings.work_folder
                if is_url(str(shared)) and not is_url(location):
                    location = share_with_companions(location, shared / f"side-{number}")
                self._sides[name] = "file", location
        super().run()
        self._keep_headers()
        self._number_outputs()

    def _keep_headers(self) -> None:
        """If no record got through a shuffle, a saver still needs its input's header."""
        for number, (save, saved) in enumerate(self._ledger.saves):
            if save.saver is None or any(piece.file for piece in saved):
                continue
            kind, name = save.saver.record_type, f"header-{number}-{self._settings.round}"
            batches = (
                batch
                for loader, split in self._first_splits
                if loader.record_type == kind
                for batch in loader.read(split, KIB)
            )
            with ExitStack() as cleanup:
                sink, commit = RecordSink(save, name, self._settings, cleanup), Commit(0)
                for batch in islice(batches, 1):
                    sink.add(take(batch, np.empty(0, np.int64)))
                sink.commit(commit)
            saved += commit.saved

    def _splits(self, read: Read) -> list[Split]:
        files = self._files(read.port)
        share = sum(file.size or 0 for file in files) // (
            self._scheduler.workers * _SPLITS_PER_WORKER
        )
        size = self._settings.sizes.split_bytes or min(max(share, _SPLIT_BYTES[0]), _SPLIT_BYTES[1])
        return [split for f in files for split in read.loader.splits(f.location, f.size or 0, size)]

    def _split_tasks(self, splits: Sequence[Split], costly: bool) -> list[Task]:
        """Small files share a task. A piece of a file is alone, since it may be done again."""
        cuts, seen = [0], 0
        least = 0 if costly else self._settings.sizes.split_bytes or _SPLIT_BYTES[0]
        for _, same_file in groupby(enumerate(splits), lambda pair: pair[1].location):
            numbers = [number for number, _ in same_file]
            seen += splits[numbers[0]].nbytes
            if len(numbers) > 1:
                cuts, seen = [*cuts, *numbers, numbers[-1] + 1], 0
            elif seen >= least:
                cuts, seen = [*cuts, numbers[0] + 1], 0
        return tasks.between([*cuts, len(splits)])

    def _prepare(self, stage: Stage, name: str) -> tuple[StageWork, list[Task]]:
        plain = self._stage_work(stage, name)
        views = (view for view in self._job.stages if isinstance(view, Concatenate))
        collected = {
            view.into: self._datasets[view.into] for view in views if view.into in self._datasets
        }
        work = RecordWork(**vars(plain), sides=self._sides | collected)
        names = {stage.rows, *(op.into for op in stage.operations if isinstance(op, Apply))}
        costly = bool(stage.effects or names & self._job.costly)
        sizes, workers, source = self._settings.sizes, self._scheduler.workers, stage.source
        nbytes = sum(dataset.nbytes for dataset in work.datasets.values())
        match source:
            case Read():
                splits = self._splits(source)
                self._first_splits += [(source.loader, split) for split in splits[:1]]
                nbytes = sum(split.nbytes for split in splits)
                work, spans = replace(work, splits=tuple(splits)), self._split_tasks(splits, costly)
            case GroupByKey() | JoinByKey():
                share = min(nbytes // (workers * _SPLITS_PER_WORKER), sizes.task_bytes)
                stored = [part for column in reads(source) for part in work.datasets[column].parts]
                share = share // 4 if costly else max(share, sizes.batch_bytes // 4)
                bounds = shuffle.cut_keys(stored, share, shuffle.BEFORE_ALL, None)
                work, spans = replace(work, bounds=tuple(bounds)), tasks.between(range(len(bounds)))
            case Cross((left, right)):
                outer, inner = work.datasets[left].rows, work.datasets[right].rows
                count = min(
                    outer, workers * _SPLITS_PER_WORKER, -(-outer * inner // sizes.batch_rows)
                )
                spans = tasks.between(
                    [outer * n // count for n in range(count + 1)] if count else []
                )
                nbytes = 64 * outer * inner
            case _:
                spans = tasks.for_stage(work, workers)
        return replace(work, large=costly or nbytes >= _LARGE_BYTES), spans

    def _account(self, work: StageWork, commits: Sequence[Commit], rows: int) -> None:
        source, ledger = work.stage.source, self._ledger
        if isinstance(source, Read):
            content = self._bound[source.port].content
            assert isinstance(content, tuple)
            ledger.inputs[source.port] = {"files": len(content), "items": rows}
        else:
            super()._account(work, commits, rows)
        for apply in (op for op in work.stage.operations if isinstance(op, Apply)):
            counts = ledger.counts[apply.operator.name]
            counts["records_in"] += sum(commit.rows.get(apply.column, 0) for commit in commits)
            counts["records_out"] += sum(commit.rows.get(apply.into, 0) for commit in commits)

    def _number_outputs(self) -> None:
        for number, (save, saved) in enumerate(self._ledger.saves):
            pieces = [piece for piece in saved if piece.file]
            if save.saver or not any(piece.note == UNNUMBERED for piece in pieces):
                continue
            if not all(piece.note == UNNUMBERED for piece in pieces):
                raise RunError(f"only some records of '{save.port}' are (key, value) pairs")
            starts = accumulate((piece.values for piece in pieces), initial=0)
            files = tuple(
                (str(piece.file), start) for piece, start in zip(pieces, starts, strict=False)
            )
            work = NumberWork(f"output-{number + 1}", self._settings, files)
            commits, _ = self._scheduler.run(
                work, tasks.between(range(len(files) + 1)), "numbering"
            )
            for piece, commit in zip(pieces, commits, strict=True):
                piece.file = commit.saved[0].file
