"""Builds the model from a bundle's graph."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from rdflib.term import Node

from ppl.taverna import limits
from ppl.taverna.diagnostics import Position
from ppl.taverna.model import (
    Binding,
    ControlLink,
    Document,
    End,
    Link,
    Loop,
    Nested,
    PortNode,
    Processor,
    Product,
    Strategy,
    Workflow,
)
from ppl.taverna.readers import dispatch
from ppl.taverna.readers.archives import ROOT_DOCUMENT, Archive
from ppl.taverna.readers.bundle.original import Original, completed
from ppl.taverna.readers.bundle.profile import Layers, Profile, depth_of, ports, type_name
from ppl.taverna.readers.bundle.rdf import Graph, Resource, last_segment
from ppl.taverna.readers.documents import number, port_depth, unreadable
from ppl.taverna.readers.nesting import Nesting
from ppl.taverna.services.base import Service
from ppl.taverna.services.faulty import Misconfigured, Unconfigured


class Bundle:
    def __init__(self, archive: Archive) -> None:
        graph = Graph(archive)
        start = Position(entry=ROOT_DOCUMENT)
        graph.load(ROOT_DOCUMENT, start)
        if not (bundles := graph.instances("WorkflowBundle")):
            raise unreadable(f"{ROOT_DOCUMENT} describes no workflow bundle.", start)
        bundle = bundles[0]
        profile = _main(bundle, "mainProfile", "profile")
        for part in (*bundle.all("workflow"), *filter(None, [profile])):
            for document in part.see_also()[:1]:
                graph.load(document.entry(), part.position)
        if (main := _main(bundle, "mainWorkflow", "workflow")) is None:
            raise unreadable("The bundle does not say which workflow is its main one.", start)
        self._main = main
        self._workflows = {workflow.text("name"): workflow for workflow in bundle.all("workflow")}
        self._profile = Profile(graph, profile)
        self._original = Original(archive)
        self._nesting = Nesting(self._workflow)

    def document(self) -> Document:
        workflow = self._nesting.workflow(self._main, self._main.position)
        return Document(workflow, self._original.diagnostics())

    def _workflow(self, workflow: Resource) -> Workflow:
        processors = workflow.all("processor")
        ends = _ends(workflow, None, "Workflow")
        for processor in processors:
            ends |= _ends(processor, processor.text("name"), "Processor")
        links = sorted(workflow.all("datalink"), key=_merge_position)
        return Workflow(
            name=workflow.text("name"),
            inputs=ports(workflow, "inputWorkflowPort"),
            outputs=tuple(port.text("name") for port in workflow.all("outputWorkflowPort")),
            processors=tuple(self._processor(processor, workflow) for processor in processors),
            links=tuple(_link(link, ends) for link in links),
            controls=tuple(
                ControlLink(_name(c.one("untilFinished")), _name(c.one("block")), c.position)
                for c in workflow.all("control")
            ),
            position=workflow.position,
        )

    def _processor(self, resource: Resource, workflow: Resource) -> Processor:
        name, position = resource.text("name"), resource.position
        original = self._original.processor(workflow, name)
        layers = self._profile.layers(resource)
        stack = resource.optional("iterationStrategyStack")
        processor = Processor(
            name=name,
            inputs=ports(resource, "inputProcessorPort"),
            outputs=ports(resource, "outputProcessorPort"),
            activities=tuple(
                self._binding(binding, name, _service_at(original, rank))
                for rank, binding in enumerate(self._profile.bindings(resource))
            ),
            strategies=tuple(map(_strategy, stack.members("iterationStrategies") if stack else ())),
            retry=dispatch.retry(layers.settings.get("retry") or {}, position),
            loop=self._loop(layers, name, original, position),
            max_jobs=dispatch.max_jobs(layers.settings.get("parallelize") or {}, position),
            position=position,
        )
        if layers.configured or original is None:
            return processor
        restored = replace(
            processor, retry=original.retry, loop=original.loop, max_jobs=original.max_jobs
        )
        if restored != processor:
            self._original.note_use(name)
        return restored

    def _binding(
        self, binding: Resource, processor: str, original: Service | Nested | None
    ) -> Binding:
        activity = binding.one("bindActivity")
        return Binding(
            self._nested(activity, processor, original)
            if type_name(activity) == "nested-workflow"
            else self._service(activity, processor, original),
            _port_map(
                binding, "inputPortBinding", "bindInputProcessorPort", "bindInputActivityPort"
            ),
            _port_map(
                binding, "outputPortBinding", "bindOutputActivityPort", "bindOutputProcessorPort"
            ),
            activity.position,
        )

    def _service(
        self, activity: Resource, processor: str, original: Service | Nested | None
    ) -> Service:
        own = self._profile.service(activity)
        service = completed(own, original)
        if service != own:
            self._original.note_use(processor)
        return service

    def _nested(
        self, activity: Resource, processor: str, original: Service | Nested | None
    ) -> Service | Nested:
        configuration = self._profile.configuration(activity)
        settings: Mapping[str, Any] = configuration.settings if configuration else {}
        if name := settings.get("nestedWorkflow") or last_segment(
            str(settings.get("workflow", ""))
        ):
            if (workflow := self._workflows.get(str(name))) is None:
                return Misconfigured("workflow", f"the bundle has no workflow named {name!r}")
        elif isinstance(original, Nested) and original.workflow in self._by_original:
            workflow = self._by_original[original.workflow]
            self._original.note_use(processor)
        else:
            return Unconfigured("workflow")
        return Nested(self._nesting.workflow(workflow, activity.position))

    @cached_property
    def _by_original(self) -> dict[Workflow | None, Resource]:
        return {self._original.twin(workflow): workflow for workflow in self._workflows.values()}

    def _loop(
        self, layers: Layers, processor: str, original: Processor | None, position: Position
    ) -> Loop | None:
        if "loop" not in layers.settings:
            return None
        settings = layers.settings["loop"]
        was = original.loop if original else None
        if settings and (
            activity := self._profile.activity_named(settings.get("conditionActivity"))
        ):
            condition = self._service(activity, processor, was.condition if was else None)
            return Loop(condition, settings.get("runFirst") not in (False, "false"), position)
        if settings is not None and not any(key.startswith("condition") for key in settings):
            return None
        if original is None:
            return Loop(Unconfigured("loop condition"), position=position)
        if was:
            self._original.note_use(processor)
        return was


def _main(bundle: Resource, main: str, listing: str) -> Resource | None:
    listed = bundle.all(listing)
    return bundle.optional(main) or (listed[0] if len(listed) == 1 else None)


def _service_at(processor: Processor | None, rank: int) -> Service | Nested | None:
    if processor is None or rank >= len(processor.activities):
        return None
    return processor.activities[rank].service


def _name(resource: Resource) -> str:
    """A reference that dangles is kept, under the name that it implies, for the checks to find."""
    name = resource.optional("name")
    return str(name.node) if name else resource.last_segment


def _port_map(binding: Resource, side: str, key: str, value: str) -> dict[str, str]:
    return {_name(pair.one(key)): _name(pair.one(value)) for pair in binding.all(side)}


def _ends(owner: Resource, processor: str | None, kind: str) -> dict[Node, End]:
    both = (*owner.all(f"input{kind}Port"), *owner.all(f"output{kind}Port"))
    return {port.node: End(processor, port.text("name")) for port in both}


def _merge_position(link: Resource) -> int:
    given = link.optional("mergePosition")
    return number(int, given.node, "mergePosition", link.position) if given else -1


def _link(link: Resource, ends: Mapping[Node, End]) -> Link:
    def end(port: Resource) -> End:
        if port.node not in ends:
            raise unreadable(
                f"A link names {port.label}, which is no port of its workflow.", link.position
            )
        return ends[port.node]

    source, sink = end(link.one("receiveFrom")), end(link.one("sendTo"))
    return Link(source, sink, _merge_position(link) >= 0, link.position)


def _strategy(node: Resource, level: int = 1) -> Strategy:
    limits.enforce(
        level, limits.STRATEGY_DEPTH, "The depth of an iteration strategy", node.position
    )
    if node.is_a("DotProduct") or node.is_a("CrossProduct"):
        children = tuple(_strategy(child, level + 1) for child in node.members("productOf"))
        return Product("dot" if node.is_a("DotProduct") else "cross", children)
    port = node.optional("iterateOverInputPort") or node
    desired = node.optional("desiredDepth")
    return PortNode(
        _name(port), port_depth(desired.node, node.position) if desired else depth_of(port)
    )
