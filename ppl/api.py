"""The Python API. The command is a thin layer over it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict, Unpack

from ppl.runtime.driver.result import Result
from ppl.runtime.errors import PplError, RunError, UsageError
from ppl.runtime.options import File, Input, Lines, RunOptions
from ppl.runtime.values import Error
from ppl.taverna import report
from ppl.taverna.analysis import Choices
from ppl.taverna.overrides import Overrides, read_overrides
from ppl.taverna.replay import read_replay
from ppl.taverna.report import Report

__all__ = [
    "Error",
    "File",
    "Lines",
    "PplError",
    "Report",
    "Result",
    "RunError",
    "UsageError",
    "check",
    "explain",
    "run",
    "translate",
]

Location: TypeAlias = str | os.PathLike[str]


class Reading(TypedDict, total=False):
    """How to read a workflow. Every function takes these keywords."""

    overrides: Location | None
    replay: Location | None
    registries: Sequence[Location]
    jars: Sequence[Location]
    force_jvm: bool


def _existing(location: Location) -> Path:
    if not Path(location).exists():
        raise UsageError(f"there is no file or folder {location}")
    return Path(location)


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def choices(
    *,
    overrides: Location | None = None,
    replay: Location | None = None,
    registries: Sequence[Location] = (),
    jars: Sequence[Location] = (),
    force_jvm: bool = False,
) -> Choices:
    return Choices(
        overrides=read_overrides(Path(overrides)) if overrides else Overrides(),
        replay=read_replay(Path(replay)) if replay else {},
        registries=tuple(map(_existing, registries)),
        jars=tuple(map(_existing, jars)),
        force_jvm=force_jvm,
    )


def check(workflow: Location, **reading: Unpack[Reading]) -> Report:
    """Says whether a workflow can run, and why not. Executes nothing."""
    return report.check(_existing(workflow), choices(**reading))


def explain(workflow: Location, **reading: Unpack[Reading]) -> str:
    """Describes a workflow's processors, and the stages that they are fused into."""
    from ppl.taverna.explanation import explain

    return explain(check(workflow, **reading))


def translate(
    workflow: Location | Report,
    out: Location | None = None,
    *,
    target: str = "spark",
    **reading: Unpack[Reading],
) -> Path:
    """Writes a job package to a new or empty folder, by default NAME-TARGET, and returns that."""
    from ppl.targets.package import write_package

    checked = workflow if isinstance(workflow, Report) else check(workflow, **reading)
    folder = Path(out or f"{checked.path.resolve().stem}-{target}")
    write_package(checked.job, target, folder, checked.choices.jars)
    return folder


def run(
    workflow: Location | Report,
    inputs: Mapping[str, Input] | None = None,
    *,
    combine: Literal["dot", "cross"] | None = None,
    out: Location | None = None,
    format: str = "jsonl",
    resume: bool = False,
    keep_going: bool = False,
    record: Location | None = None,
    max_failures: float | None = None,
    time_limit: float | None = None,
    scratch: Location | None = None,
    engine: str = "local",
    master: str | None = None,
    workers: int | None = None,
    **reading: Unpack[Reading],
) -> Result:
    """Runs a workflow, which executes its code. Failed items are in the result; they do not raise.

    Raises UsageError if nothing was run, and RunError if the run broke off.
    """
    from ppl.runtime.driver.run import run_job

    checked = workflow if isinstance(workflow, Report) else check(workflow, **reading)
    options = RunOptions(
        inputs=inputs or {},
        combine=combine,
        out=_path(out),
        format=format,
        resume=resume,
        keep_going=keep_going,
        record=_path(record),
        max_failures=max_failures,
        time_limit=time_limit,
        scratch=_path(scratch),
        jars=checked.choices.jars,
        engine=engine,
        master=master,
        workers=workers,
    )
    return run_job(checked.job, options)
