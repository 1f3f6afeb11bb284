"""The .t2flow that a bundle was converted from, which Taverna keeps under history/."""

from dataclasses import replace
from functools import cached_property

from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError
from ppl.taverna.model import Nested, Processor, Workflow
from ppl.taverna.readers.archives import Archive
from ppl.taverna.readers.bundle.rdf import Resource
from ppl.taverna.readers.documents import parse_xml
from ppl.taverna.readers.t2flow import T2flow
from ppl.taverna.services.base import Service
from ppl.taverna.services.external import External
from ppl.taverna.services.faulty import Unconfigured
from ppl.taverna.services.script import Script


class Original:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._borrowers: dict[str, None] = {}
        self._faults: list[Diagnostic] = []

    def processor(self, workflow: Resource, name: str) -> Processor | None:
        twin = self.twin(workflow)
        return self._processors[twin].get(name) if twin else None

    def twin(self, workflow: Resource) -> Workflow | None:
        """The original of one of the bundle's workflows. An edit changes its identifier."""
        identifier = workflow.optional("workflowIdentifier")
        if identifier and identifier.last_segment in self._workflows:
            return self._workflows[identifier.last_segment]
        return self._by_unique_name.get(workflow.text("name"))

    def note_use(self, processor: str) -> None:
        self._borrowers[processor] = None

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        if not self._borrowers:
            return tuple(self._faults)
        names = list(self._borrowers)
        listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
        used = Diagnostic(
            "original-used",
            "warning",
            f"The bundle's own documents lack settings of {listed}, so these come from the "
            "original .t2flow that it holds.",
            "If the bundle was edited after it was converted, check that they are still right.",
            position=Position(entry=next(iter(self._workflows.values())).position.entry),
        )
        return (*self._faults, used)

    @cached_property
    def _workflows(self) -> dict[str, Workflow]:
        workflows: dict[str, Workflow] = {}
        for entry in self._archive.names("history"):
            if entry.endswith(".t2flow") and (content := self._archive.read(entry)):
                try:
                    workflows |= T2flow(parse_xml(content, entry), entry).by_identifier()
                except WorkflowError as error:
                    reason = f"The original, {entry}, is ignored. {error.diagnostic.reason}"
                    self._faults.append(
                        replace(
                            error.diagnostic,
                            code="original-unreadable",
                            verdict="warning",
                            reason=reason,
                        )
                    )
        return workflows

    @cached_property
    def _by_unique_name(self) -> dict[str, Workflow | None]:
        named: dict[str, Workflow | None] = {}
        for workflow in self._workflows.values():
            named[workflow.name] = None if workflow.name in named else workflow
        return named

    @cached_property
    def _processors(self) -> dict[Workflow, dict[str, Processor]]:
        return {flow: {p.name: p for p in flow.processors} for flow in self._workflows.values()}


def completed(own: Service, original: Service | Nested | None) -> Service:
    """`own`, with whatever it lacks that the same activity of the original has."""
    if not isinstance(original, Service) or original.kind != own.kind:
        return own
    match own, original:
        case (Unconfigured() | External(target=""), _):
            return original
        case (Script() as script, Script(inputs=inputs, jars=jars)):
            binary = {port.name for port in inputs if port.leaf == "bytes"}
            typed = (replace(p, leaf="bytes") if p.name in binary else p for p in script.inputs)
            return replace(script, inputs=tuple(typed), jars=script.jars or jars)
    return own
