"""Runs an external program on each group."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ppl.runtime.activities import processes
from ppl.runtime.activities.base import ActivityError
from ppl.runtime.formats.base import Piece
from ppl.runtime.records.batches import Keyed, Values
from ppl.runtime.records.encoding import as_line
from ppl.runtime.records.operators import Execute
from ppl.runtime.records.task import resolved
from ppl.runtime.storage import copy
from ppl.runtime.values import Value
lazy from ppl.runtime.records.running import Task

_WHOLE_FILE = 2**62


def _write_group(execute: Execute, batches: Iterator[Values], folder: Path) -> Path:
    piece, whole = folder / "piece", folder / f"input{execute.saver.suffix}"
    with piece.open("wb") as file:
        writer = execute.saver.open(file)
        for batch in batches:
            writer.write(batch)
        note = writer.close()
    with whole.open("wb") as file:
        execute.saver.join([Piece.at(piece, note)], file)
    piece.unlink()
    return whole


def _run(execute: Execute, task: Task, given: Path, key: str, _digest: str) -> Sequence[Value]:
    """Returns where in the run folder the output is kept, which is all that the journal needs."""
    if "\0" in key:
        raise ActivityError("The key holds a NUL character, which no variable can take")
    folder, output = given.parent, given.parent / "output"
    settings = {name: resolved(setting) for name, setting in execute.settings.items()}
    settings |= {"INPUT": given, "OUTPUT": output, "KEY": key}
    environment = os.environb | {name.encode(): os.fsencode(str(v)) for name, v in settings.items()}
    # In sh a pipe hides the failure of all but its last program.
    shell = [b"bash", b"-o", b"pipefail"] if shutil.which("bash") else [b"/bin/sh"]
    command = b"exec > .stdout\n" + execute.command.encode()
    code, _, stderr = processes.run(
        [*shell, b"-e", b"-c", command],
        folder,
        environment=environment,
        keep_stdout=False,
        keep_stderr=False,
        time_limit=task.context.settings.time_limit,
    )
    if code != 0:
        text = stderr.decode(errors="replace")
        reason = "The time limit passed" if code is None else f"Exit code {code}"
        raise ActivityError(f"{reason}: {text[-500:]}", exit_code=code, stderr=text)
    kept = task.new_file("output")
    copy(
        output if output.exists() else folder / ".stdout", task.context.settings.work_folder / kept
    )
    return [kept]


def _read(execute: Execute, task: Task, path: Path) -> Iterator[Values]:
    loader, following = execute.loader, None
    for split in loader.splits(str(path), path.stat().st_size, _WHOLE_FILE):
        batch_bytes = task.context.settings.sizes.batch_bytes
        extent = yield from loader.read(replace(split, begin=following), batch_bytes)
        following = extent and extent.following


def execute_each(
    execute: Execute, task: Task, groups: Iterator[tuple[Any, Iterator[Values]]]
) -> Iterator[Values]:
    """A group whose program fails is listed as a failure, and gives no records."""
    context = task.context
    for key, batches in groups:
        task.operation = execute.name
        task.count("invocations")
        folder = context.scratch.new_folder()
        given, text = _write_group(execute, batches, folder), as_line(key)
        with given.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        try:
            (kept,) = task.next_item().wrap(execute.name, partial(_run, execute, task, given), ())(
                text, digest
            )
        except ActivityError as error:
            task.failure(execute.name, text, error)
            continue
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        for batch in _read(execute, task, context.settings.work_folder / str(kept)):
            yield Keyed([key] * len(batch), batch)
