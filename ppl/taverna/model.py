"""The one model that both readers produce.

It records what the file says, valid or not: links may dangle and strategies may name no port.
Finding that out is the job of the checks.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ppl.runtime.activities.base import Port
from ppl.runtime.steps import Retry as Retry
from ppl.taverna.diagnostics import Diagnostic, Position
from ppl.taverna.services.base import Service


@dataclass(frozen=True)
class PortNode:
    port: str
    depth: int


@dataclass(frozen=True)
class Product:
    kind: Literal["dot", "cross"]
    children: tuple[Strategy, ...]


type Strategy = PortNode | Product


@dataclass(frozen=True)
class Nested:
    workflow: Workflow


@dataclass(frozen=True)
class Binding:
    """One activity of a processor, and how their ports correspond."""

    service: Service | Nested
    # Processor port to activity port, and activity port to processor port.
    input_map: Mapping[str, str] = field(default_factory=dict)
    output_map: Mapping[str, str] = field(default_factory=dict)
    position: Position = Position()


@dataclass(frozen=True)
class Loop:
    # The ports of the condition are those that its service declares.
    condition: Service
    run_first: bool = True
    position: Position = Position()


@dataclass(frozen=True)
class Processor:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # In failover order.
    activities: tuple[Binding, ...]
    # The iteration strategy stack, outermost stage first.
    strategies: tuple[Strategy, ...] = ()
    retry: Retry = Retry()
    loop: Loop | None = None
    max_jobs: int = 1
    position: Position = Position()


@dataclass(frozen=True)
class End:
    """One end of a link. Without a processor it is a port of the workflow."""

    processor: str | None
    port: str

    def __str__(self) -> str:
        return self.port if self.processor is None else f"{self.processor}.{self.port}"


@dataclass(frozen=True)
class Link:
    source: End
    sink: End
    merge: bool = False
    position: Position = Position()


@dataclass(frozen=True)
class ControlLink:
    controller: str
    target: str
    position: Position = Position()


# Compared by identity: processors that nest the same workflow share one object.
@dataclass(frozen=True, eq=False)
class Workflow:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[str, ...]
    processors: tuple[Processor, ...]
    # Links into one merge stand in merge order.
    links: tuple[Link, ...]
    controls: tuple[ControlLink, ...] = ()
    position: Position = Position()


@dataclass(frozen=True)
class Document:
    """A file's main workflow, and the warnings from reading it."""

    workflow: Workflow
    diagnostics: tuple[Diagnostic, ...] = ()
