"""The explanation for a terminal."""

from collections.abc import Iterator

from ppl.explaining.runs import Run
from ppl.explaining.subject import Subject, iteration, port_depths, traits
from ppl.plan.description import describe
from ppl.runtime.wording import plural, ports_with_depths
from ppl.taverna.analysis import Scope
from ppl.taverna.diagnostics import printable


def _workflow(scope: Scope) -> Iterator[str]:
    yield f"  inputs:  {ports_with_depths(scope.workflow.inputs)}"
    yield f"  outputs: {ports_with_depths(scope.outputs)}"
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
        yield f"  Stage {number} ({stage.work}): {', '.join(stage.processors)}".removesuffix(": ")
    yield from (f"  {processor}: {run.counted(processor)}" for processor in run.counts)
    for port, (values, errors) in run.outputs.items():
        yield f"  Output {port}: {plural(values, 'value')}, {plural(errors, 'error')}"
    yield from (f"  Note: {note}" for note in run.notes)


def render(subject: Subject) -> str:
    title = f"{subject.kind.capitalize()} {subject.name}"
    if subject.status:
        title += f": {subject.status}"
    sections = [
        [title, *(_workflow(subject.scope) if subject.scope else ())],
        list(describe(subject.job)) if subject.job else [],
        list(map(subject.report.line, subject.report.diagnostics)) if subject.report else [],
        list(_run(subject.run)) if subject.run else [],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)
