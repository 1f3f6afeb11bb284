"""Everything that `ppl check` finds out about one file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ppl.runtime.activities.base import Effect, Needs
from ppl.runtime.driver.names import is_folder_name
from ppl.runtime.errors import UsageError, suggestion
from ppl.runtime.job import Job
from ppl.runtime.steps import effects_of, needs_of
from ppl.taverna import limits
from ppl.taverna.analysis import Analysis, Choices, Node, Scope
from ppl.taverna.diagnostics import Diagnostic, Position, Status, WorkflowError, status_of
from ppl.taverna.hazards import limit_writers_of_fixed_files, tools_in_different_tasks
from ppl.taverna.model import Nested, Workflow
from ppl.taverna.readers import read
lazy from ppl.taverna.fingerprint import fingerprint
lazy from ppl.taverna.lowering import lower


@dataclass
class Report:
    path: Path
    choices: Choices
    diagnostics: list[Diagnostic]
    # None if the file could not be read.
    scope: Scope | None = None
    components: Sequence[Workflow] = ()

    @property
    def status(self) -> Status:
        return status_of(self.diagnostics)

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "warning"]

    @property
    def nodes(self) -> list[Node]:
        return list(self.scope.all_nodes()) if self.scope else []

    @property
    def needs(self) -> Needs:
        """Of the processors that are not blocked."""
        conditions = (node.loop.condition for node in self.nodes if node.loop)
        return needs_of([*(a for node in self.nodes for a in node.activities), *conditions])

    def require_translatable(self) -> None:
        if errors := self.errors:
            raise UsageError("\n".join([f"{self.path} is {self.status}:", *map(self.line, errors)]))

    @cached_property
    def job(self) -> Job:
        """Raises UsageError unless the workflow is translatable."""
        self.require_translatable()
        assert self.scope
        return lower(self.scope, fingerprint(self.path, self.scope, self.choices, self.components))

    def line(self, diagnostic: Diagnostic) -> str:
        return diagnostic.as_line(self.path)


def _paths(workflow: Workflow, prefix: str = "") -> Iterator[str]:
    for processor in workflow.processors:
        yield prefix + processor.name
        for binding in processor.activities:
            if isinstance(binding.service, Nested):
                yield from _paths(binding.service.workflow, f"{prefix}{processor.name}/")


def _check_choices(report: Report, workflow: Workflow, choices: Choices) -> Iterator[Diagnostic]:
    if not (choices.overrides.processors or choices.replay):
        return
    nodes = {node.path: node for node in report.nodes}
    paths = {*_paths(workflow), *nodes}
    for what, named in [("overrides", choices.overrides.processors), ("replay", choices.replay)]:
        for path in (path for path in named if path not in paths):
            reason = f"The {what} file names '{path}', but the workflow has no such processor."
            yield Diagnostic("stand-in", "blocked", reason, suggestion(path, paths))
    for path, override in choices.overrides.processors.items():
        inputs = [port.name for port in nodes[path].inputs] if path in nodes else override.ports
        for port in (port for port in override.ports if port not in inputs):
            reason = f"The overrides file marks '{port}', but it has no such input."
            yield Diagnostic("stand-in", "blocked", reason, suggestion(port, inputs), path)


def _check_output_names(workflow: Workflow) -> Iterator[Diagnostic]:
    for name in workflow.outputs:
        if not is_folder_name(name):
            reason = f"The output {name!r} cannot be the name of a folder in the run folder."
            yield Diagnostic("port-name", "blocked", reason, "Rename it.", None, workflow.position)


def check_file(path: Path, choices: Choices) -> Report:
    try:
        return _check(path, choices)
    except WorkflowError as error:
        fault = error.diagnostic
    except (MemoryError, RecursionError) as error:
        lack = "memory" if isinstance(error, MemoryError) else "levels of recursion"
        fault = limits.refusal(
            f"Checking it takes more {lack} than this process may use.", Position()
        ).diagnostic
    return Report(path, choices, [fault])


def _check(path: Path, choices: Choices) -> Report:
    document = read(path)
    analysis = Analysis(choices)
    scope = analysis.whole(document.workflow)
    diagnostics = [*document.diagnostics, *analysis.diagnostics]
    report = Report(path, choices, diagnostics, scope, analysis.fetched)
    report.diagnostics += _check_choices(report, document.workflow, choices)
    report.diagnostics += _check_output_names(document.workflow)
    tools = [node for node in report.nodes if Effect.PROCESS in effects_of(node.activities)]
    if any(node.mode is None for node in tools):
        report.diagnostics += limit_writers_of_fixed_files(scope)
    if len(tools) > 1 and report.status == "translatable":
        positions = {node.path: node.processor.position for node in report.nodes}
        report.diagnostics += tools_in_different_tasks(report.job, positions)
    return report
