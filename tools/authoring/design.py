"""A workflow as its author thinks of it, before it is written in either format."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ppl.runtime.activities.base import Port
from ppl.taverna.model import End, Link, PortNode, Product, Retry, Strategy

# A PortNode with this depth takes its port's.
_PORT_DEPTH = -1


@dataclass(frozen=True)
class Activity:
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # For a .t2flow. The class is named from the package net.sf.taverna.t2.activities on.
    java_class: str
    bean: str
    # For a bundle. Without a configuration, the bundle relies on its embedded original.
    type_name: str
    configuration: Mapping[str, Any] | None = None
    flow: Flow | None = None


@dataclass(frozen=True)
class Step:
    """A processor. It gets its name, and loses its unlinked ports, in `workflow`."""

    activities: tuple[Activity, ...]
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    strategies: tuple[Strategy, ...] | None = None
    retry: Retry = field(default_factory=Retry)
    condition: Activity | None = None
    run_first: bool = True
    max_jobs: int = 1

    def having(
        self,
        *,
        strategy: Strategy | Sequence[Strategy] | None = None,
        retry: Retry | None = None,
        failover: Sequence[Step] = (),
        loop: Step | None = None,
        run_first: bool = True,
        max_jobs: int = 1,
    ) -> Step:
        """`strategy` may list the stages of a stack. `loop` is a script with an output `loop`."""
        stages = strategy if isinstance(strategy, Sequence | None) else [strategy]
        return replace(
            self,
            activities=self.activities + tuple(step.activities[0] for step in failover),
            strategies=None if stages is None else tuple(stages),
            retry=retry or Retry(),
            condition=loop.activities[0] if loop else None,
            run_first=run_first,
            max_jobs=max_jobs,
        )


@dataclass(frozen=True, eq=False)
class Flow:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[str, ...]
    steps: Mapping[str, Step]
    links: tuple[Link, ...]
    controls: tuple[tuple[str, str], ...]

    @property
    def identifier(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, self.name))

    def with_nested(self) -> list[Flow]:
        """This workflow, then each one inside it, once."""
        flows = [self]
        for flow in flows:
            for step in flow.steps.values():
                flows += {a.flow: None for a in step.activities if a.flow and a.flow not in flows}
        if len({flow.name for flow in flows}) < len(flows):
            raise ValueError("give each workflow in a file its own name")
        return flows


def ports(listing: str) -> tuple[Port, ...]:
    return tuple(_port(*word.split(":")) for word in listing.split())


def _port(name: str, depth: str = "0", leaf: str = "text") -> Port:
    return Port(name, int(depth), "bytes" if leaf == "bytes" else "text")


def cross(*children: str | Strategy) -> Product:
    return _product("cross", children)


def dot(*children: str | Strategy) -> Product:
    return _product("dot", children)


def _product(kind: Literal["dot", "cross"], children: Sequence[str | Strategy]) -> Product:
    return Product(kind, tuple(_node(c) if isinstance(c, str) else c for c in children))


def _node(port: str) -> PortNode:
    name, _, depth = port.partition(":")
    return PortNode(name, int(depth or _PORT_DEPTH))


def workflow(
    name: str,
    /,
    inputs: str = "",
    links: Sequence[str] = (),
    controls: Sequence[tuple[str, str]] = (),
    **steps: Step,
) -> Flow:
    """Each of `controls` is a controller, then the processor that waits for it."""
    parsed = tuple(link for text in links for link in _links(text))
    return Flow(
        name,
        ports(inputs),
        tuple(dict.fromkeys(link.sink.port for link in parsed if link.sink.processor is None)),
        {key: _linked(key, step, parsed) for key, step in steps.items()},
        parsed,
        tuple(controls),
    )


def _links(text: str) -> Iterator[Link]:
    merge = "=>" in text
    sources, sink = text.split("=>" if merge else "->")
    for source in sources.split(","):
        yield Link(_end(source), _end(sink), merge)


def _end(text: str) -> End:
    processor, _, port = text.strip().rpartition(".")
    return End(processor or None, port)


def _linked(name: str, step: Step, links: Sequence[Link]) -> Step:
    sinks, sources = {link.sink for link in links}, {link.source for link in links}
    inputs = tuple(port for port in step.inputs if End(name, port.name) in sinks)
    tested = {port.name for port in step.condition.inputs} if step.condition else set()
    outputs = tuple(p for p in step.outputs if End(name, p.name) in sources or p.name in tested)
    depths = {port.name: port.depth for port in inputs}
    strategies = step.strategies
    if strategies is None:
        strategies = (cross(*depths),) if inputs else ()
    strategies = tuple(_with_depths(stage, depths) for stage in strategies)
    return replace(step, inputs=inputs, outputs=outputs, strategies=strategies)


def _with_depths(node: Strategy, depths: Mapping[str, int]) -> Strategy:
    if isinstance(node, Product):
        return Product(node.kind, tuple(_with_depths(child, depths) for child in node.children))
    return PortNode(node.port, depths.get(node.port, 0)) if node.depth == _PORT_DEPTH else node
