"""The Python API. The command is a thin layer over it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from ppl.runtime.driver.names import is_run
from ppl.runtime.driver.result import Result
from ppl.runtime.errors import PplError, RunError, UsageError, suggestion
from ppl.runtime.job import Job
from ppl.runtime.options import File, Input, Lines, RunOptions
from ppl.runtime.storage import path_of, refuse_empty
from ppl.runtime.values import Error
lazy from ppl.checking.pipelines import diagnostic_of
lazy from ppl.explaining import FORMATS
lazy from ppl.explaining.runs import read_run
lazy from ppl.explaining.subject import Subject
lazy from ppl.pipeline import Pipeline
lazy from ppl.pipeline.compiling import compile_pipeline, load
lazy from ppl.runtime.driver.run import run_job
lazy from ppl.targets.package import Additions, write_package
lazy from ppl.taverna.analysis import Choices
lazy from ppl.taverna.overrides import Overrides, read_overrides
lazy from ppl.taverna.replay import read_replay
lazy from ppl.taverna.report import Report, check_file

__all__ = [
    "Error",
    "File",
    "Lines",
    "PplError",
    "Result",
    "RunError",
    "UsageError",
    "check",
    "explain",
    "run",
    "translate",
]

type Location = str | os.PathLike[str]


class Reading(TypedDict, total=False):
    """How to read a Taverna workflow. Every function takes these keywords."""

    overrides: Location | None
    replay: Location | None
    registries: Sequence[Location]
    jars: Sequence[Location]
    force_jvm: bool


@dataclass(frozen=True)
class Prepared:
    """A workflow or a pipeline that is ready to run."""

    job: Job
    stem: str
    jars: Sequence[Path]
    warnings: Sequence[str]


type Runnable = Location | Pipeline | Prepared


def _existing(location: Location) -> Path:
    refuse_empty(location)
    if not Path(location).exists():
        raise UsageError(f"there is no file or folder {location}")
    return Path(location)


def _path(location: Location | None) -> Path | None:
    return None if location is None else path_of(location)


def is_pipeline(workflow: Runnable) -> bool:
    is_path = isinstance(workflow, str | os.PathLike)
    return not is_path or str(workflow).lower().endswith(".py")


def _choices(
    *,
    overrides: Location | None = None,
    replay: Location | None = None,
    registries: Sequence[Location] = (),
    jars: Sequence[Location] = (),
    force_jvm: bool = False,
) -> Choices:
    return Choices(
        overrides=Overrides() if overrides is None else read_overrides(_existing(overrides)),
        replay={} if replay is None else read_replay(_existing(replay)),
        registries=tuple(map(_existing, registries)),
        jars=tuple(map(_existing, jars)),
        force_jvm=force_jvm,
    )


def check(workflow: Location, **reading: Unpack[Reading]) -> Report:
    """Says whether a workflow can run, and why not. Only a pipeline's file is executed."""
    path = _existing(workflow)
    if not is_pipeline(path):
        return check_file(path, _choices(**reading))
    try:
        _prepare_pipeline(path, reading)
    except UsageError as error:
        return Report(path, _choices(), [diagnostic_of(error, path)])
    return Report(path, _choices(), [])


def _prepare_pipeline(source: Location | Pipeline, reading: Reading) -> Prepared:
    if given := [key for key, value in reading.items() if value and key != "jars"]:
        raise UsageError(
            f"'{given[0]}' is for Taverna workflows. In a pipeline, give it to .workflow()."
        )
    pipeline = source if isinstance(source, Pipeline) else load(_existing(source))
    inner = [prepare(one.path, **one.reading) for one in pipeline.workflows.values()]
    also = " ".join(one.job.fingerprint for one in inner)
    return Prepared(
        compile_pipeline(pipeline, [one.job.workflow for one in inner], also),
        pipeline.name if isinstance(source, Pipeline) else Path(source).stem,
        [*map(_existing, reading.get("jars", ())), *(jar for one in inner for jar in one.jars)],
        [warning for one in inner for warning in one.warnings],
    )


def prepare(workflow: Runnable, **reading: Unpack[Reading]) -> Prepared:
    """Raises UsageError if it cannot run. A pipeline's file is executed."""
    if isinstance(workflow, Prepared):
        return workflow
    if is_pipeline(workflow) or not isinstance(workflow, str | os.PathLike):
        return _prepare_pipeline(workflow, reading)
    report = check(workflow, **reading)
    warnings = list(map(report.line, report.warnings))
    return Prepared(report.job, report.path.resolve().stem, report.choices.jars, warnings)


def explain(
    workflow: Location | Pipeline,
    *,
    format: str = "text",
    run: Location | None = None,
    **reading: Unpack[Reading],
) -> str:
    """Describes the processors or operations, and their stages, as text, dot, svg or html.

    `run` adds the finished run in that folder. Such a folder can also be explained on its own.
    """
    if format not in FORMATS:
        raise UsageError(f"there is no format '{format}'. {suggestion(format, FORMATS)}")
    finished = read_run(path_of(run)) if run else None
    if is_pipeline(workflow) or not isinstance(workflow, str | os.PathLike):
        job = prepare(workflow, **reading).job
        subject = Subject(job.name, "pipeline", job=job, run=finished)
    elif not finished and is_run(path_of(workflow)):
        finished = read_run(path_of(workflow))
        subject = Subject(finished.name, finished.kind, run=finished)
    else:
        subject = Subject.of_workflow(check(workflow, **reading), finished)
    return str(import_module(f"ppl.explaining.{format}").render(subject))


def translate(
    workflow: Runnable,
    out: Location | None = None,
    *,
    target: str = "spark",
    oozie: bool = False,
    cloudgene: bool = False,
    bundle_wheels: bool = False,
    **reading: Unpack[Reading],
) -> Path:
    """Writes a job package to a new or empty folder, by default NAME-TARGET, and returns that."""
    prepared = prepare(workflow, **reading)
    folder = Path(out or f"{prepared.stem}-{target}")
    additions = Additions(oozie=oozie, cloudgene=cloudgene, libraries=bundle_wheels)
    write_package(prepared.job, target, folder, prepared.jars, additions)
    return folder


def _input(given: Input | os.PathLike[str] | float) -> Input:
    if isinstance(given, bool):
        # As Java writes it, since scripts compare with "true".
        return str(given).lower()
    return str(given) if isinstance(given, os.PathLike | int | float) else given


def run(
    workflow: Runnable,
    inputs: Mapping[str, Input | os.PathLike[str] | float] | None = None,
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
    engine_options: Sequence[str] = (),
    worker_python: str | None = None,
    bundle_wheels: bool = False,
    **reading: Unpack[Reading],
) -> Result:
    """Runs a workflow or a pipeline, which executes its code. Failed items do not raise.

    A path, a number or a boolean among the inputs is taken as its text. Raises UsageError if
    nothing was run, and RunError if the run broke off.
    """
    prepared = prepare(workflow, **reading)
    options = RunOptions(
        inputs={port: _input(given) for port, given in (inputs or {}).items()},
        combine=combine,
        out=_path(out),
        format=format,
        resume=resume,
        keep_going=keep_going,
        record=_path(record),
        max_failures=max_failures,
        time_limit=time_limit,
        scratch=_path(scratch),
        jars=prepared.jars,
        engine=engine,
        master=master,
        workers=workers,
        engine_options=engine_options,
        worker_python=worker_python,
        bundle_wheels=bundle_wheels,
    )
    return run_job(prepared.job, options)
