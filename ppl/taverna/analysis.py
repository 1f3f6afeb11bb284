"""Finds out whether and how each processor can run: its depths, its activities and its faults.

A nested workflow is analysed once for each use, since stand-ins and constants differ between them.
Nothing is executed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ppl.runtime.activities.base import Activity, ListRule, Port
from ppl.runtime.activities.constant import Constant
from ppl.runtime.steps import Loop
from ppl.taverna import depths, limits
from ppl.taverna.depths import DepthError, Iteration
from ppl.taverna.diagnostics import Diagnostic, Findings, WorkflowError
from ppl.taverna.expansion import Expansion
from ppl.taverna.graph import Feed, Graph, walk
from ppl.taverna.loops import build_loop, fed_back
from ppl.taverna.model import Binding, Document, End, Nested, Processor, Workflow
from ppl.taverna.overrides import Override, Overrides
from ppl.taverna.replay import Recording
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.component import Component, refuse_error_channel
from ppl.taverna.services.script import Script
lazy from ppl.taverna import stand_ins

_RESAVE = "Open the workflow in Taverna Workbench and save it again, or correct the file by hand."
# Taverna starts a workflow with a fault between a processor and its activity, but cannot finish it.
_REBIND = "Correct it in Taverna Workbench, or give the processor a stand-in with --overrides FILE."


@dataclass(frozen=True)
class Choices:
    """What the user says about a workflow, besides its file."""

    overrides: Overrides = field(default_factory=Overrides)
    replay: Recording = field(default_factory=dict)
    registries: Sequence[Path] = ()
    jars: Sequence[Path] = ()
    force_jvm: bool = False


@dataclass(frozen=True)
class Target:
    """An activity or nested workflow. `inputs` has the processor's port for each of its own."""

    runs: Activity | Scope
    inputs: Mapping[str, str]
    # The other way round: the target's port for each of the processor's.
    outputs: Mapping[str, str]


@dataclass
class Node:
    """One use of a processor. What could not be worked out is left empty."""

    path: str
    processor: Processor
    kind: str
    # As the activity gets them.
    inputs: tuple[Port, ...]
    incoming: Mapping[str, int]
    iteration: Iteration | None = None
    targets: list[Target] = field(default_factory=list)
    nested: list[Scope] = field(default_factory=list)
    loop: Loop | None = None
    stand_in: bool = False
    max_jobs: int | None = None
    list_rule: ListRule | None = None

    @property
    def activities(self) -> list[Activity]:
        return [target.runs for target in self.targets if isinstance(target.runs, Activity)]

    @property
    def mode(self) -> str | None:
        """How its script runs, if it has one."""
        return self.activities[0].mode() if self.activities else None

    @property
    def declined(self) -> str:
        """Why its script is not in a faster mode."""
        return str(getattr(self.activities[0], "declined", "")) if self.mode else ""


@dataclass
class Scope:
    """One use of a workflow."""

    workflow: Workflow
    graph: Graph
    nodes: list[Node] = field(default_factory=list)
    # For each workflow input and processor output.
    depths: dict[End, int] = field(default_factory=dict)
    constants: dict[End, str] = field(default_factory=dict)

    def all_nodes(self) -> Iterator[Node]:
        for node in self.nodes:
            yield node
            for scope in node.nested:
                yield from scope.all_nodes()

    def depth_at(self, sink: End) -> int | None:
        feed = self.graph.feeds.get(sink, Feed((), False))
        found = {self.depths.get(source) for source in feed.sources}
        depth = found.pop() if len(found) == 1 else None
        return None if depth is None else depth + feed.merge

    def constant_at(self, sink: End) -> str | None:
        feed = self.graph.feeds.get(sink)
        return self.constants.get(feed.sources[0]) if feed and not feed.merge else None

    @property
    def inputs(self) -> tuple[Port, ...]:
        """Those that something is linked to."""
        used = {source for feed in self.graph.feeds.values() for source in feed.sources}
        return tuple(port for port in self.workflow.inputs if End(None, port.name) in used)

    @property
    def outputs(self) -> tuple[Port, ...]:
        return tuple(
            Port(name, self.depth_at(End(None, name)) or 0) for name in self.workflow.outputs
        )


def _kind(processor: Processor) -> str:
    if not processor.activities:
        return "none"
    service = processor.activities[0].service
    return "nested" if isinstance(service, Nested) else service.kind


class Analysis:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._components: list[Component] = []
        self._expansion = Expansion()
        self.diagnostics: list[Diagnostic] = []
        # The workflows that came from registries.
        self.fetched: list[Workflow] = []

    def whole(self, workflow: Workflow) -> Scope:
        """Raises LimitError."""
        self._expansion.use(workflow, "")
        return self._scope(workflow)

    def _scope(
        self, workflow: Workflow, path: str = "", constants: Mapping[str, str] | None = None
    ) -> Scope:
        findings = Findings(self.diagnostics, path)
        scope = Scope(workflow, walk(workflow, findings))
        scope.depths = {End(None, port.name): port.depth for port in workflow.inputs}
        scope.constants = {End(None, port): text for port, text in (constants or {}).items()}
        scope.nodes = [
            self._node(scope, processor, findings) for processor in scope.graph.processors
        ]
        for sink, feed in scope.graph.feeds.items():
            known = {str(end): scope.depths[end] for end in feed.sources if end in scope.depths}
            if feed.merge and len(set(known.values())) > 1:
                listing = ", ".join(f"'{end}' has {depth}" for end, depth in known.items())
                findings.invalid(
                    "merge-depths",
                    f"The values merged into '{sink}' differ in depth: {listing}.",
                    "Flatten or wrap them until they are equally deep.",
                    next(link for link in workflow.links if link.sink == sink),
                    sink.processor,
                )
        return scope

    def _node(self, scope: Scope, processor: Processor, findings: Findings) -> Node:
        name = processor.name
        arriving = {port.name: scope.depth_at(End(name, port.name)) for port in processor.inputs}
        incoming = {port: depth for port, depth in arriving.items() if depth is not None}
        inputs = tuple(Port(*pair) for pair in depths.job_depths(processor).items())
        node = Node(findings.path_of(name), processor, _kind(processor), inputs, incoming)
        if len(incoming) == len(arriving):
            try:
                node.iteration = depths.infer(processor, incoming)
            except DepthError as error:
                findings.invalid(error.code, error.reason, error.advice, processor, name)
            else:
                for port in processor.outputs:
                    scope.depths[End(name, port.name)] = port.depth + node.iteration.depth
                deepest = node.iteration.depth + max(
                    (p.depth for p in processor.outputs), default=0
                )
                what = f"The depth of the lists that '{node.path}' makes"
                limits.enforce(deepest, limits.PORT_DEPTH, what, processor.position)
        site = self._site(scope, node)
        try:
            self._bind(scope, node, site)
        except limits.LimitError:
            raise
        except WorkflowError as error:
            self.diagnostics.append(error.diagnostic)
        self.diagnostics += site.warnings
        return node

    def _site(self, scope: Scope, node: Node) -> Site:
        """With the processor's own port names."""
        processor, overrides = node.processor, self._choices.overrides
        override = overrides.processors.get(node.path, Override())
        changing = fed_back(processor)
        fixed = (port.name for port in node.inputs if port.depth == 0 and port.name not in changing)
        texts = {port: scope.constant_at(End(processor.name, port)) for port in fixed}
        node.max_jobs = override.max_jobs
        return Site(
            processor=node.path,
            inputs=node.inputs,
            outputs=processor.outputs,
            position=processor.position,
            constants={port: text for port, text in texts.items() if text is not None},
            marks=override.ports,
            relocate=overrides.relocate if overrides.paths else str,
            run_locally=override.local,
            force_jvm=self._choices.force_jvm,
            jars=self._choices.jars,
        )

    def _stand_in(self, site: Site) -> Activity | None:
        replay, overrides = self._choices.replay, self._choices.overrides.processors
        if site.processor not in replay and site.processor not in overrides:
            return None
        if site.processor in replay:
            return stand_ins.from_replay(replay[site.processor], site)
        return stand_ins.from_override(overrides[site.processor], site)

    def _bind(self, scope: Scope, node: Node, site: Site) -> None:
        processor = node.processor
        if stand_in := self._stand_in(site):
            node.stand_in = True
            same = ({port.name: port.name for port in side} for side in (site.inputs, site.outputs))
            node.targets = [Target(stand_in, *same)]
        elif not processor.activities:
            raise site.blocked("no-activity", "It has no activity, so it never finishes.", _REBIND)
        else:
            node.targets = [self._target(node, binding, site) for binding in processor.activities]
            self._pass_on_constants(scope, node)
        # A recording holds what the whole loop gave.
        if processor.loop and node.path not in self._choices.replay:
            node.loop = build_loop(processor.loop, site)

    def _pass_on_constants(self, scope: Scope, node: Node) -> None:
        target = node.targets[0]
        for port, inner in target.outputs.items():
            text = target.runs.value if isinstance(target.runs, Constant) else None
            if isinstance(target.runs, Scope):
                text = target.runs.constant_at(End(None, inner))
            if text is not None:
                scope.constants[End(node.processor.name, port)] = text

    def _target(self, node: Node, binding: Binding, outer: Site) -> Target:
        depth_of = {port.name: port.depth for port in outer.inputs}
        inputs = {inner: port for port, inner in binding.input_map.items() if port in depth_of}
        made = {port: inner for inner, port in binding.output_map.items()}
        for port in (port.name for port in outer.outputs if port.name not in made):
            raise outer.blocked(
                "port-map", f"Its activity feeds nothing to output '{port}'.", _REBIND
            )
        site = replace(
            outer,
            inputs=tuple(Port(inner, depth_of[port]) for inner, port in inputs.items()),
            outputs=tuple(Port(made[port.name], port.depth) for port in outer.outputs),
            constants={i: outer.constants[p] for i, p in inputs.items() if p in outer.constants},
            marks={i: outer.marks[p] for i, p in inputs.items() if p in outer.marks},
            position=binding.position if binding.position.line else outer.position,
        )
        runs = self._build(node, binding.service, site)
        _check_inputs(runs, site)
        _check_outputs(runs, site)
        alone = len(node.processor.activities) == len(site.outputs) == 1 and not node.processor.loop
        if alone and isinstance(binding.service, Script) and isinstance(runs, Activity):
            # --keep-going needs the law even when the script is made to run in the JVM.
            unforced = replace(site, force_jvm=False, warnings=[])
            rule = (binding.service.build(unforced) if site.force_jvm else runs).list_rule()
            node.list_rule = rule and ListRule(inputs[rule.port], rule.law)
        return Target(runs, inputs, {port.name: made[port.name] for port in outer.outputs})

    def _locate(self, component: Component, site: Site) -> Document | None:
        try:
            return component.locate(self._choices.registries)
        except WorkflowError as error:
            raise site.blocked(
                "component", error.diagnostic.reason, error.diagnostic.advice
            ) from None

    def _component(
        self, node: Node, component: Component, found: Document, site: Site
    ) -> Activity | Scope:
        if component in self._components:
            raise site.invalid("cycle", f"The component '{component.name}' uses itself.", _RESAVE)
        refuse_error_channel(found, site)
        first = len(self.diagnostics)
        self.diagnostics += (replace(d, processor=node.path) for d in found.diagnostics)
        self._expansion.use(found.workflow, node.path)
        self._components.append(component)
        self.fetched.append(found.workflow)
        scope = self._build(node, Nested(found.workflow), site)
        self._components.pop()
        # Their own lines are those of another file.
        inside = self.diagnostics[first:]
        self.diagnostics[first:] = (replace(d, position=site.position) for d in inside)
        return scope

    def _build(self, node: Node, service: Service | Nested, site: Site) -> Activity | Scope:
        if isinstance(service, Nested):
            node.nested.append(self._scope(service.workflow, node.path, site.constants))
            return node.nested[-1]
        if isinstance(service, Component) and (found := self._locate(service, site)):
            return self._component(node, service, found, site)
        self._expansion.paste(site)
        activity = service.build(site)
        if isinstance(activity, Constant):
            return replace(activity, value=site.relocate(activity.value))
        return activity


def _check_inputs(runs: Activity | Scope, site: Site) -> None:
    given = {port.name: port.depth for port in site.inputs}
    for port in runs.inputs:
        if port.name not in given:
            raise site.blocked(
                "unfed-input",
                f"Nothing is linked to its input '{port.name}', without which it never finishes.",
                "Link a value or a string constant to it, or give the processor a stand-in with "
                "--overrides FILE.",
            )
        _check_depth(port.name, given[port.name], port.depth, site)


def _check_outputs(runs: Activity | Scope, site: Site) -> None:
    made = {port.name: port.depth for port in runs.outputs}
    for port in site.outputs:
        if port.name not in made:
            raise site.blocked("port-map", f"Its activity has no output '{port.name}'.", _REBIND)
        # If a depth inside a nested workflow is unknown, the reason has been reported.
        if isinstance(runs, Activity) or runs.depth_at(End(None, port.name)) is not None:
            _check_depth(port.name, port.depth, made[port.name], site)


def _check_depth(port: str, outside: int, inside: int, site: Site) -> None:
    """The processor's ports and its activity's are stored apart, and can disagree."""
    if inside != outside:
        reason = f"Its port '{port}' has depth {outside}, but its activity's has {inside}."
        raise site.blocked("port-map", reason, _REBIND)
