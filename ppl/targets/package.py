"""Writes a job package: the rendered job, its scripts, the runtime, a manifest and a README."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ppl.runtime import __version__
from ppl.runtime.bundle import WHEELS, runtime_files
from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.job import Job, Stage
from ppl.runtime.records.job import PipelineJob
from ppl.runtime.steps import Step
from ppl.targets import TARGETS
from ppl.targets.manifest import FORMAT_VERSION, MANIFEST
from ppl.targets.source import Names, Printer

_ENGINE_WHEELS = {"spark": "pyspark>=4.0"}
# A wheel has the templates beside this module, and a checkout at its top.
_TEMPLATES = [Path(__file__).parent / "templates", Path(__file__).parents[2] / "templates"]


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


class _Modules:
    """steps.py says what each processor does, and job.py how they are joined and fused."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._variables: dict[int, str] = {}
        self._files = Names()
        self._current = ""
        self.scripts: dict[str, str] = {}

    def steps(self) -> dict[str, Any]:
        def special(field: str, value: object) -> str | None:
            if field == "source" and isinstance(value, str):
                known = (name for name, text in self.scripts.items() if text == value)
                name = next(known, None) or f"{self._files.new(self._current)}.py"
                self.scripts[name] = value
                return f'script("{name}")'
            return self._variables.get(id(value))

        names = Names("script", "Path", "float", "frozenset")
        printer, definitions = Printer(names, special), []
        for step in self._job.steps()[:-1]:
            self._current = names.new(step.processor)
            definitions.append(printer.assignment(self._current, step))
            self._variables[id(step)] = self._current
        return {"imports": printer.imports(), "definitions": definitions}

    def pipeline(self, job: PipelineJob) -> dict[str, Any]:
        if job.entry is None:
            raise UsageError(
                "to be translated, a pipeline must be the variable `pipeline` of a file"
            )
        steps = (self._variables[id(step)] for step in job.embedded)
        embedded = ", ".join(f"steps.{name}" for name in steps)
        return {"entry": ascii(job.entry), "embedded": embedded, "also": ascii(job.also)}

    def job(self) -> dict[str, Any]:
        names = Names("steps", "job", "main", "Path", "workflow")
        local: dict[int, str] = {}

        def special(_: str, value: object) -> str | None:
            if isinstance(value, Step) and id(value) in self._variables:
                return f"steps.{self._variables[id(value)]}"
            return local.get(id(value))

        printer, stages = Printer(names, special), []
        for number, stage in enumerate((s for s in self._job.stages if isinstance(s, Stage)), 1):
            name = names.new(f"stage_{number}")
            stages.append(
                {"about": ", ".join(stage.processors), "source": printer.assignment(name, stage)}
            )
            local[id(stage)] = name
        workflow = printer.assignment("workflow", self._job.workflow)
        local[id(self._job.workflow)] = "workflow"
        job = printer.assignment("job", self._job)
        return {"imports": printer.imports(), "stages": stages, "workflow": workflow, "job": job}


def _manifest(job: Job, target: str, jars: Sequence[Path]) -> dict[str, Any]:
    needs = job.needs()
    return {
        "version": FORMAT_VERSION,
        "ppl": __version__,
        "target": target,
        "workflow": job.name,
        "fingerprint": job.fingerprint,
        "inputs": {port.name: port.depth for port in job.workflow.inputs},
        "outputs": {port.name: port.depth for port in job.workflow.outputs},
        "python": ">=3.11",
        "wheels": sorted({*WHEELS, _ENGINE_WHEELS[target], *needs.wheels}),
        "programs": list(needs.programs),
        "jars": [f"lib/{jar.name}" for jar in jars],
    }


def _render(job: Job, target: str, jars: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"printable": _printable, "shell": shlex.quote}
    manifest, modules = _manifest(job, target, jars), _Modules(job)
    is_pipeline = isinstance(job, PipelineJob)
    contexts = {"steps.py": modules.steps(), "README.md": {}, "run": {}}
    contexts["job.py"] = modules.pipeline(job) if isinstance(job, PipelineJob) else modules.job()
    for name, context in contexts.items():
        source = "pipeline.py" if is_pipeline and name == "job.py" else name
        template = templates.select_template([f"{target}/{source}.j2", f"common/{source}.j2"])
        yield name, template.render(manifest=manifest, scripts=modules.scripts, **context).encode()
    for name, text in modules.scripts.items():
        yield f"scripts/{name}", text.encode(errors="surrogatepass")
    yield from (
        (f"modules/{name}", text.encode()) for name, text in job.modules.items() if is_pipeline
    )
    yield from runtime_files(pipelines=is_pipeline)
    yield "requirements.txt", "".join(f"{wheel}\n" for wheel in manifest["wheels"]).encode()
    yield from ((f"lib/{jar.name}", jar.read_bytes()) for jar in jars)
    # Last, so that a folder with a manifest is a whole package.
    yield MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode()


@dataclass(frozen=True, kw_only=True)
class Additions:
    oozie: bool
    cloudgene: bool
    libraries: bool


def write_package(
    job: Job, target: str, folder: Path, jar_folders: Sequence[Path], additions: Additions
) -> None:
    if target not in TARGETS:
        raise UsageError(f"there is no target '{target}'. {suggestion(target, TARGETS)}")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty. Give --out a new folder.")
        jars: Sequence[Path] = ()
        if job.needs().jars:
            from ppl.runtime.jvm.jars import resolve

            jars = resolve(job.needs().jars, jar_folders)
        for name, content in list(_render(job, target, jars)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        (folder / "run").chmod(0o755)
    except OSError as error:
        raise UsageError(f"cannot write the package to {folder}: {error}") from None
