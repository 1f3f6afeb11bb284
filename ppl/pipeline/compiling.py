"""From a pipeline's file to a job."""

import hashlib
import importlib.util
import json
import sys
import traceback
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx

from ppl.pipeline.builder import Pipeline
from ppl.pipeline.operations import PipelineError
from ppl.plan.description import describe
from ppl.plan.fusion import fuse
from ppl.plan.graph import Plan
from ppl.plan.modules import local_modules
from ppl.runtime.activities.base import Port
from ppl.runtime.errors import PplError, suggestion
from ppl.runtime.modules import unique_name
from ppl.runtime.operations import Apply, GroupByKey, Save
from ppl.runtime.records.job import PipelineJob
from ppl.runtime.records.operators import Embedded, Execute
from ppl.runtime.steps import Step


def load(path: Path) -> Pipeline:
    """Executes a file that defines `pipeline`."""
    path = path.absolute()
    name = unique_name(path)
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification and specification.loader
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        cause = error if isinstance(error, PplError) else f"{type(error).__name__}: {error}"
        raise PipelineError(f"{path}{f':{lines[-1]}' if lines else ''}: {cause}") from error
    pipeline = getattr(module, "pipeline", None)
    if not isinstance(pipeline, Pipeline):
        raise PipelineError(f"{path} must define `pipeline`, a ppl.pipeline.Pipeline")
    pipeline.origin = vars(module)
    return pipeline


def _modules(origin: Mapping[str, Any]) -> tuple[str | None, dict[str, str]]:
    """The defining module's path, and the sources that workers need to import it."""
    file, name = Path(origin.get("__file__") or "").absolute(), origin["__name__"]
    if not (file.suffix.lower() == ".py" and file.is_file()):
        return None, {}
    root = file.parents[min(name.count(".") + (file.stem == "__init__"), len(file.parents) - 1)]
    try:
        sources = local_modules(file, root)
    except (SyntaxError, UnicodeError) as error:
        # Loading the pipeline has not read what it imports lazily.
        raise PipelineError(f"a module that {file.name} imports is not valid: {error}") from None
    entry = file.relative_to(root).as_posix()
    if "." not in name and name != "__main__" and file.stem != "__init__":
        sources[f"{name}.py"] = sources[entry]
    return entry, sources


def _embed(embedded: Embedded, step: Step) -> Embedded:
    inputs, outputs = ([port.name for port in side] for side in (step.inputs, step.outputs))
    given = [*filter(None, [embedded.input]), *embedded.constants]
    for names, known in [(given, inputs), (filter(None, [embedded.output]), outputs)]:
        for name in (name for name in names if name not in known):
            raise PipelineError(
                f"'{embedded.name}' has no port '{name}'. {suggestion(name, known)}"
            )
    unfed = [name for name in inputs if name not in given]
    if embedded.input and unfed:
        raise PipelineError(f"'{embedded.name}' gets nothing for '{unfed[0]}'; add it to constants")
    return replace(embedded, step=replace(step, processor=embedded.name))


def _needed(plan: Plan) -> set[int]:
    """What reaches an output or a program. Functions are taken to be pure."""
    needed = set()
    for node, operation in plan:
        match operation:
            case Save() | Apply(Embedded()) | GroupByKey(reducer=Execute()):
                needed |= {node, *nx.ancestors(plan.graph, node)}
    return needed


def compile_pipeline(
    pipeline: Pipeline, workflows: Sequence[Step] = (), also: str = ""
) -> PipelineJob:
    """Takes the steps of `pipeline.workflows`, and what else its fingerprint should depend on."""
    plan = copy(pipeline.plan)
    plan.graph = plan.graph.copy()
    steps = []
    for node, step in zip(pipeline.workflows, workflows, strict=True):
        apply = plan[node]
        assert isinstance(apply, Apply) and isinstance(apply.operator, Embedded)
        embedded = _embed(apply.operator, step)
        plan.replace(node, replace(apply, operator=embedded))
        steps.append(embedded.step)
    if not (needed := _needed(plan)):
        raise PipelineError(
            f"the pipeline '{pipeline.name}' saves nothing; end it with .save(PORT)"
        )
    plan.graph.remove_nodes_from(set(plan.graph) - needed)
    entry, modules = _modules(pipeline.origin)
    job = PipelineJob(
        name=pipeline.name,
        stages=fuse(plan),
        workflow=Step(
            "", tuple(map(Port, pipeline.inputs)), tuple(map(Port, pipeline.outputs)), ()
        ),
        modules=modules,
        settings={name: setting for name, setting in pipeline.inputs.items() if setting},
        own_needs=pipeline.needs,
        costly=frozenset(pipeline.costly),
        entry=entry if pipeline.origin.get("pipeline") is pipeline else None,
        also=also,
        embedded=tuple(steps),
    )
    identity = json.dumps([modules, list(describe(job)), also], sort_keys=True)
    return replace(job, fingerprint=hashlib.sha256(identity.encode()).hexdigest())
