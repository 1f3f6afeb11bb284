"""Writes a job package: the rendered job, its scripts, the runtime, a manifest and a README."""

import json
import shlex
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ppl.runtime import __version__
from ppl.runtime.bundle import (
    LIBRARIES,
    WHEELS,
    files_in,
    install_libraries,
    runtime_files,
    write_zip,
)
from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.job import Job, Stage
from ppl.runtime.jvm.jars import absent, resolve
from ppl.runtime.records.job import PipelineJob
from ppl.runtime.steps import Step
from ppl.targets import TARGETS
from ppl.targets.forms import fields_of, plain_name
from ppl.targets.manifest import FORMAT_VERSION, MANIFEST
from ppl.targets.source import Names, Printer

_ENGINE_WHEELS = {"spark": ["pyspark>=4.3"], "mapreduce": ["mrjob==0.7.4"], "pig": []}
_JAR_FETCHERS = ("jgo>=3.2", "lxml>=6.2")
# What the engine starts for each stage. The copy at the top of a package is the one that it uses.
_ENGINE_SCRIPTS = {"mapreduce": "mr_stage.py", "pig": "stage.pig"}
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
        names = Names("bundled", "steps", "main", "Path", "workflow")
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


@dataclass(frozen=True, kw_only=True)
class Additions:
    oozie: bool
    cloudgene: bool
    libraries: bool


def _manifest(job: Job, target: str, jars: Sequence[Path], additions: Additions) -> dict[str, Any]:
    needs = job.needs()
    later = absent(needs.jars, jars)
    wheels = {*WHEELS, *_ENGINE_WHEELS[target], *needs.wheels, *(_JAR_FETCHERS if later else ())}
    built_for = {"python": sysconfig.get_python_version(), "platform": sysconfig.get_platform()}
    return {
        "version": FORMAT_VERSION,
        "ppl": __version__,
        "target": target,
        "workflow": job.name,
        "fingerprint": job.fingerprint,
        "inputs": {port.name: port.depth for port in job.workflow.inputs},
        "outputs": {port.name: port.depth for port in job.workflow.outputs},
        "python": ">=3.15",
        "wheels": sorted(wheels),
        "bundled": built_for if additions.libraries else None,
        "programs": list(needs.programs),
        "jars": [f"lib/{jar.name}" for jar in jars],
        "jars_to_download": later,
    }


def _rendered(job: Job, manifest: dict[str, Any], additions: Additions) -> dict[str, bytes]:
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"printable": _printable, "shell": shlex.quote, "plain": plain_name}
    modules, target = _Modules(job), manifest["target"]
    # Each file's template and its own variables.
    wanted: dict[str, tuple[str, dict[str, Any]]] = {
        "steps.py": ("common/steps.py", modules.steps()),
        "job.py": ("common/pipeline.py", modules.pipeline(job))
        if isinstance(job, PipelineJob)
        else (f"{target}/job.py", modules.job()),
        "README.md": (f"{target}/README.md", {"additions": additions}),
        "run": ("common/run", {}),
    }
    if additions.libraries:
        wanted["bundled.py"] = "common/bundled.py", {}
    forms = {"oozie/workflow.xml": additions.oozie, "oozie/job.properties": additions.oozie}
    forms |= {"cloudgene.yaml": additions.cloudgene, "form.py": True}
    if additions.oozie or additions.cloudgene:
        form = {"fields": fields_of(job)}
        wanted |= {name: (f"forms/{Path(name).name}", form) for name in forms if forms[name]}
    texts = {
        name: templates.get_template(f"{source}.j2").render(
            manifest=manifest, scripts=modules.scripts, **variables
        )
        for name, (source, variables) in wanted.items()
    }
    texts |= {f"scripts/{name}": text for name, text in modules.scripts.items()}
    if isinstance(job, PipelineJob):
        texts |= {f"modules/{name}": text for name, text in job.modules.items()}
    texts["requirements.txt"] = "".join(f"{wheel}\n" for wheel in manifest["wheels"])
    return {name: text.encode(errors="surrogatepass") for name, text in texts.items()}


def _libraries(wheels: Sequence[str]) -> dict[str, bytes]:
    """Spark is not among them: a cluster has its own."""
    with tempfile.TemporaryDirectory(prefix="ppl-wheels-") as folder:
        install_libraries([w for w in wheels if w not in _ENGINE_WHEELS["spark"]], Path(folder))
        return dict(files_in(Path(folder), f"{LIBRARIES}/"))


def _files(job: Job, target: str, jars: Sequence[Path], additions: Additions) -> dict[str, bytes]:
    manifest = _manifest(job, target, jars, additions)
    files = _rendered(job, manifest, additions)
    files |= runtime_files(pipelines=isinstance(job, PipelineJob))
    if script := _ENGINE_SCRIPTS.get(target):
        files[script] = files[f"ppl/runtime/engines/{script}"]
    files |= {f"lib/{jar.name}": jar.read_bytes() for jar in jars}
    if additions.libraries:
        files |= _libraries(manifest["wheels"])
    # Last, so that a folder with a manifest is a whole package.
    return files | {MANIFEST: (json.dumps(manifest, indent=2) + "\n").encode()}


def write_package(
    job: Job, target: str, folder: Path, jar_folders: Sequence[Path], additions: Additions
) -> None:
    if target not in TARGETS:
        raise UsageError(f"there is no target '{target}'. {suggestion(target, TARGETS)}")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty. Give --out a new folder.")
        # A stranger's file names the jars, so they are downloaded only on request.
        jars = resolve(job.needs().jars, jar_folders, download=additions.libraries)
        files = _files(job, target, jars, additions)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        (folder / "run").chmod(0o755)
        if additions.oozie:
            write_zip(folder / "oozie" / "job.zip", files.items())
    except OSError as error:
        raise UsageError(f"cannot write the package to {folder}: {error}") from None
