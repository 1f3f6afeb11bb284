"""The explanation for a terminal."""

from collections.abc import Iterator, Sequence

from ppl.explaining.runs import Run
from ppl.explaining.subject import Subject, iteration, plural, port_depths, traits
from ppl.plan.description import describe
from ppl.runtime.activities.base import Port
from ppl.taverna.analysis import Scope
from ppl.taverna.diagnostics import printable


def _ports(ports: Sequence[Port]) -> str:
    return ", ".join(f"{port.name} (depth {port.depth})" for port in ports) or "none"


def _workflow(scope: Scope) -> Iterator[str]:
    yield f"  inputs:  {_ports(scope.workflow.inputs)}"
    yield f"  outputs: {_ports(scope.outputs)}"
    yield from ("", "Processors")
    for node in scope.all_nodes():
        yield f"  {node.path}: {', '.join(traits(node))}"
        for side, name, depth, whole in port_depths(node):
            verb = "given" if side == "in" else "gives"
            yield f"    {side:3} {name}: depth {depth}, {verb} {whole}"
        if iterates := iteration(node):
            yield f"    {iterates}"
        if node.declined:
            yield f"    not in a faster mode: {node.declined}"


def _run(run: Run) -> Iterator[str]:
    yield f"Run: {run.status} in {run.seconds:.2f} s on the {run.engine} engine"
    for number, stage in enumerate(run.stages, 1):
        work = f"{plural(stage.rows, 'row')}, {plural(stage.tasks, 'task')}, {stage.seconds:.2f} s"
        yield f"  Stage {number} ({work}): {', '.join(stage.processors)}".removesuffix(": ")
    yield from (f"  {processor}: {run.counted(processor)}" for processor in run.counts)
    for port, (values, errors) in run.outputs.items():
        yield f"  Output {port}: {plural(values, 'value')}, {plural(errors, 'error')}"
    yield from (f"  Note: {note}" for note in run.notes)


def render(subject: Subject) -> str:
    title = f"{subject.kind.capitalize()} {subject.name}" + f": {subject.status}" * bool(
        subject.status
    )
    sections = [
        [title, *(_workflow(subject.scope) if subject.scope else ())],
        list(describe(subject.job)) if subject.job else [],
        list(map(subject.report.line, subject.report.diagnostics)) if subject.report else [],
        list(_run(subject.run)) if subject.run else [],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)
