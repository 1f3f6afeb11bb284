"""What `ppl explain` prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ppl.plan.description import describe
from ppl.runtime.activities.base import Port
from ppl.taverna import depths
from ppl.taverna.analysis import Node
from ppl.taverna.report import Report


def _ports(ports: Sequence[Port]) -> str:
    return ", ".join(f"{port.name} (depth {port.depth})" for port in ports) or "none"


def _processor(node: Node) -> Iterator[str]:
    processor = node.processor
    traits = [node.kind, *["stand-in"] * node.stand_in, *[f"{node.mode} mode"] * bool(node.mode)]
    if len(processor.activities) > 1:
        traits.append(f"{len(processor.activities) - 1} failover(s)")
    if processor.retry.max_retries:
        traits.append(f"up to {processor.retry.max_retries} retries")
    if processor.loop:
        traits.append("loop")
    yield f"  {node.path}: {', '.join(traits)}"
    for port in processor.inputs:
        yield f"    in  {port.name}: depth {port.depth}, given {node.incoming.get(port.name, '?')}"
    for port in processor.outputs:
        total = port.depth + node.iteration.depth if node.iteration else "?"
        yield f"    out {port.name}: depth {port.depth}, gives {total}"
    if node.iteration and node.iteration.depth:
        strategy = ", then ".join(map(depths.describe, processor.strategies))
        yield f"    iterates {node.iteration.depth} level(s): {strategy}"
    if node.declined:
        yield f"    not in a faster mode: {node.declined}"


def explain(report: Report) -> str:
    """A blocked workflow has its processors described, but no plan."""
    if report.scope is None:
        report.require_translatable()
    assert report.scope
    lines = [
        f"Workflow {report.scope.workflow.name}: {report.status}",
        f"  inputs:  {_ports(report.scope.workflow.inputs)}",
        f"  outputs: {_ports(report.scope.outputs)}",
        "",
        "Processors",
        *(line for node in report.nodes for line in _processor(node)),
    ]
    if report.status == "translatable":
        lines += ["", *describe(report.job)]
    if report.diagnostics:
        lines += ["", *map(report.line, report.diagnostics)]
    return "\n".join(lines)
