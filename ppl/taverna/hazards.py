"""Hazards that come from how a workflow is divided into tasks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ppl.runtime.activities.base import Effect
from ppl.runtime.job import Job, Stage
from ppl.runtime.operations import Operation, reads, writes
from ppl.runtime.steps import effects_of, steps_in
from ppl.taverna.analysis import Node, Scope
from ppl.taverna.diagnostics import Diagnostic, Position
from ppl.taverna.model import End
from ppl.taverna.services.script import Script
from ppl.taverna.shell.fixed_files import fixed_file_warning

_FILE = re.compile(r"/[^\0\n]*[^/]\.(?!log$)\w+")


def _fixed_files(scope: Scope) -> Iterator[tuple[Node, str]]:
    """The scripts that write, each with a file that a constant or a literal names in full."""
    for node in scope.nodes:
        for inner in node.nested:
            yield from _fixed_files(inner)
        processor = node.processor
        if node.mode and Effect.WRITES in effects_of(node.activities):
            texts = [scope.constant_at(End(processor.name, port.name)) for port in node.inputs]
            for service in (binding.service for binding in processor.activities):
                if isinstance(service, Script):
                    texts += re.findall(r'[(=]\s*"([^"]*)"\s*[,;)]', service.text)
            if path := next((text for text in texts if text and _FILE.fullmatch(text)), None):
                yield node, path


def limit_writers_of_fixed_files(scope: Scope) -> Iterator[Diagnostic]:
    """Beside tools, scripts run in parallel. Those that may hand over in one file must not."""
    for node, path in _fixed_files(scope):
        if node.max_jobs is None:
            node.max_jobs = max(node.processor.max_jobs, 1)
            reason, advice = fixed_file_warning(f"The script may overwrite {path}")
            position = node.processor.position
            yield Diagnostic("tool-fixed-file", "warning", reason, advice, node.path, position)


def _tools(operation: Operation) -> list[str]:
    return [
        step.processor
        for step in steps_in([operation])
        if any(Effect.PROCESS in activity.effects() for activity in step.activities())
    ]


def tools_in_different_tasks(job: Job, positions: Mapping[str, Position]) -> Iterator[Diagnostic]:
    # For each column: the nearest tools that it comes from, with their stages.
    origins: defaultdict[str, dict[str, int]] = defaultdict(dict)
    reached: dict[str, str] = {}
    for number, stage in enumerate(job.stages):
        for operation in stage.operations if isinstance(stage, Stage) else [stage]:
            upstream = {
                tool: at for column in reads(operation) for tool, at in origins[column].items()
            }
            if tools := _tools(operation):
                reached = {
                    tool: tools[0] for tool, at in upstream.items() if at != number
                } | reached
                upstream = {tools[-1]: number}
            origins.update(dict.fromkeys(writes(operation), upstream))
    for tool, other in reached.items():
        yield Diagnostic(
            "shared-storage",
            "warning",
            f"Its output reaches the tool '{other}' in another task, which on a cluster may run "
            "on another machine.",
            "If it passes a path, put that on shared storage: with [paths] in an overrides file, "
            "or with --scratch for a tool's own folder.",
            tool,
            positions[tool],
        )
