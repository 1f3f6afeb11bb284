"""One run, from its options to its report."""

import json
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ppl.runtime import __version__, engines, extras
from ppl.runtime.activities.base import Effect
from ppl.runtime.driver import binding, publishing
from ppl.runtime.driver.folder import FORMAT_VERSION, RunFolder
from ppl.runtime.driver.ledger import Ledger
from ppl.runtime.driver.named_files import digest_of_named_files
from ppl.runtime.driver.names import FAILURES, is_run
from ppl.runtime.driver.requirements import find_jars
from ppl.runtime.driver.result import Result, describe_failure, notes, read_port
from ppl.runtime.driver.scheduler import Scheduler, TooManyFailures
from ppl.runtime.driver.stages import Execution
from ppl.runtime.errors import RunError, UsageError, suggestion
from ppl.runtime.execution.scratch import remove_all
from ppl.runtime.execution.settings import Settings
from ppl.runtime.job import Job
from ppl.runtime.options import FORMATS, RunOptions
from ppl.runtime.records.job import PipelineJob
from ppl.runtime.storage import copy
lazy from ppl.runtime.driver.pipelines import PipelineExecution


def _check(options: RunOptions) -> None:
    if options.format not in FORMATS:
        raise UsageError(
            f"there is no format '{options.format}'. {suggestion(options.format, FORMATS)}"
        )
    if options.resume and options.out is None:
        raise UsageError("--resume needs the run's --out folder")
    continues = options.resume and options.out and is_run(options.out)
    if options.record and options.record.exists() and not continues:
        raise UsageError(f"{options.record} exists. Give --record a new file.")
    if options.record and not options.record.absolute().parent.is_dir():
        raise UsageError(f"there is no folder for --record {options.record}")


def _chosen(options: RunOptions) -> dict[str, Any]:
    """The options that shape the outputs."""
    return {"format": options.format, "keep_going": options.keep_going}


def _execution_of(job: Job) -> type[Execution]:
    return PipelineExecution if isinstance(job, PipelineJob) else Execution


def run_job(job: Job, options: RunOptions) -> Result:
    """Raises UsageError before anything has run, and RunError if the run breaks off."""
    started = time.monotonic()
    _check(options)
    bound = _execution_of(job).bind(job, options)
    with ExitStack() as cleanup:
        if options.out is None:
            path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ppl-run-")))
            options, inputs = replace(options, format="jsonl"), ""
        else:
            path, inputs = options.out.absolute(), binding.fingerprint(bound, options.combine)
            if not isinstance(job, PipelineJob):
                inputs += digest_of_named_files(job, bound)
        folder = RunFolder(path, job.fingerprint, inputs)
        if report := folder.inspect(options.resume):
            if report["options"] != _chosen(options) or options.record:
                raise UsageError(
                    f"the run in {path} is complete. For other options, use a new folder."
                )
            folder.remove_work()
            return Result(report, options.out)
        if options.engine == "local":
            extras.require(job.needs().wheels)
        jars = find_jars(job, options.jars)
        engine = cleanup.enter_context(engines.create(options, job.name, job.needs().wheels))
        try:
            state = cleanup.enter_context(folder.claim(options, engine.workers))
            if options.engine != "local" and jars:
                jars = tuple(copy(jar, folder.work / jar.name) for jar in jars)
            settings = Settings(
                work_folder=folder.work,
                scratch=Path(state.scratch),
                round=state.round,
                format=options.format,
                keep_going=options.keep_going,
                record=options.record is not None,
                time_limit=options.time_limit,
                max_failures=options.max_failures,
                jars=jars,
                uses_scratch=Effect.PROCESS in job.effects(),
                modules=job.modules,
                sizes=options.sizes,
            )
            run = _Run(job, options, folder, settings, engine)
            run.execute(bound, state.workers)
            fingerprints = {"job": job.fingerprint, "inputs": inputs}
            return run.finish(fingerprints, started)
        except OSError as error:
            raise RunError(f"the run broke off: {error}") from error


class _Run:
    def __init__(
        self,
        job: Job,
        options: RunOptions,
        folder: RunFolder,
        settings: Settings,
        engine: engines.Engine,
    ) -> None:
        self._job, self._options, self._folder = job, options, folder
        self._settings, self._engine = settings, engine
        self._ledger = Ledger(folder.work)
        self._execution = _execution_of(job)

    def execute(self, bound: list[binding.Bound], workers: int) -> None:
        ledger, options = self._ledger, self._options
        scheduler = Scheduler(self._engine, ledger, workers)
        try:
            self._execution(
                self._job, bound, options.combine, self._settings, scheduler, ledger
            ).run()
        except TooManyFailures as error:
            message = f"{error}."
            if first := next(ledger.failures(), None):
                message += f"\nThe first: {describe_failure(first)}"
            if options.out:
                publishing.write_failures(ledger, self._folder.path / FAILURES)
                message += f"\nSee {options.out / FAILURES}. --resume continues the run."
            raise RunError(message) from None
        finally:
            if options.out is None and not ledger.keeps_scratch:
                self._remove_scratch()

    def _remove_scratch(self) -> None:
        if self._settings.uses_scratch:
            roots = {self._settings.scratch, *self._ledger.scratch}
            with suppress(RunError):
                self._engine.on_workers(partial(remove_all, roots))

    def finish(self, fingerprints: dict[str, str], started: float) -> Result:
        job, options, ledger, folder = self._job, self._options, self._ledger, self._folder
        staged = folder.work / f"outputs-{self._settings.round}"
        staged.mkdir()
        ports = [port.name for port in job.workflow.outputs]
        outputs = self._execution.stage_outputs(ledger, ports, options.format, staged)
        failed = ledger.total("failed") > 0 or any(port["errors"] for port in outputs.values())
        report: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "ppl": __version__,
            "workflow": job.name,
            "kind": "pipeline" if isinstance(job, PipelineJob) else "workflow",
            "status": "finished with failures" if failed else "finished",
            "exit_status": int(failed),
            "engine": options.engine,
            "options": _chosen(options),
            "inputs": ledger.inputs,
            "outputs": outputs,
            "processors": {
                name or "(workflow)": dict(counts)
                for name in [*(step.processor for step in job.steps()), *ledger.counts]
                if (counts := +ledger.counts[name])
            },
            "stages": ledger.stages,
            "fingerprints": fingerprints,
        }
        table = options.out and options.out / FAILURES
        report["notes"] = [*ledger.notes, *notes(report, ledger.failures(), table), *self._record()]
        if ledger.keeps_scratch:
            roots = ", ".join(map(str, sorted(ledger.scratch)))
            report["notes"].append(f"an output names a tool's folder, so {roots} is kept")
        report["seconds"] = round(time.monotonic() - started, 3)
        if options.out is None:
            printed = {port: read_port(report, staged / port) for port in ports}
            return Result(report, None, printed, list(map(json.loads, ledger.failures())))
        publishing.write_failures(ledger, staged / FAILURES)
        folder.publish(staged, report)
        # Only a step that touches the outside world can do better on --resume.
        if not (failed and job.effects()):
            folder.remove_work()
            if not ledger.keeps_scratch:
                self._remove_scratch()
        return Result(report, options.out)

    def _record(self) -> list[str]:
        if self._options.record is None:
            return []
        recorded = [step.processor for step in self._job.steps() if step.recorded]
        return [
            f"'{processor}' gave different results for equal inputs; the last is recorded"
            for processor in publishing.write_recording(
                self._ledger, recorded, self._options.record
            )
        ]
