"""What is explained, and the facts that every format shows."""

from dataclasses import dataclass

from ppl.explaining.runs import Run
from ppl.runtime.errors import UsageError
from ppl.runtime.job import Job
from ppl.runtime.wording import plural
from ppl.taverna import depths
from ppl.taverna.analysis import Node, Scope
from ppl.taverna.report import Report


@dataclass(frozen=True)
class Subject:
    """A blocked workflow has no job, a pipeline no report, and a run on its own neither."""

    name: str
    kind: str
    status: str = ""
    report: Report | None = None
    job: Job | None = None
    run: Run | None = None

    def __post_init__(self) -> None:
        if self.run and self.report:
            self.report.require_translatable()
        if self.run and self.job and self.run.fingerprint != self.job.fingerprint:
            raise UsageError(
                f"the run in {self.run.folder} is not of this {self.kind} with these stand-ins. "
                "Give the options that it was run with, or explain the run's folder on its own."
            )

    @staticmethod
    def of_workflow(report: Report, run: Run | None) -> Subject:
        if report.scope is None:
            report.require_translatable()
        assert report.scope
        job = report.job if report.status == "translatable" else None
        return Subject(report.scope.workflow.name, "workflow", report.status, report, job, run)

    @property
    def scope(self) -> Scope | None:
        return self.report.scope if self.report else None

    @property
    def stopped(self) -> set[str | None]:
        """The processors that have errors."""
        return {error.processor for error in self.report.errors} if self.report else set()


def traits(node: Node) -> list[str]:
    processor = node.processor
    found = [node.kind, *["stand-in"] * node.stand_in, *[f"{node.mode} mode"] * bool(node.mode)]
    if len(processor.activities) > 1:
        found.append(plural(len(processor.activities) - 1, "failover"))
    if processor.retry.max_retries:
        found.append(f"up to {processor.retry.max_retries + 1} attempts")
    return found + ["loop"] * bool(processor.loop)


def iteration(node: Node) -> str:
    """Empty if it runs once."""
    if not (node.iteration and node.iteration.depth):
        return ""
    strategy = ", then ".join(map(depths.describe, node.processor.strategies))
    return f"iterates {plural(node.iteration.depth, 'level')}: {strategy}"


def port_depths(node: Node) -> list[tuple[str, str, int, int | str]]:
    """Each port's side, name and depth, and the depth of the whole value on its link."""
    processor, levels = node.processor, node.iteration
    return [
        *(("in", p.name, p.depth, node.incoming.get(p.name, "?")) for p in processor.inputs),
        *(
            ("out", p.name, p.depth, p.depth + levels.depth if levels else "?")
            for p in processor.outputs
        ),
    ]
