"""The workflow beside its stages, in Graphviz's language."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ppl.explaining.drawing import MUTED, Drawing, styled
from ppl.explaining.plan_graphs import draw_operations, draw_run, draw_stages
from ppl.explaining.subject import Subject
from ppl.explaining.workflow_graph import WorkflowGraph
from ppl.plan.description import totals
from ppl.runtime.wording import plural


class Panel(NamedTuple):
    title: str
    about: str
    draw: Callable[[Drawing], None]


def panels(subject: Subject, anchors: Mapping[str, str]) -> Iterator[Panel]:
    scope, job, run = subject.scope, subject.job, subject.run
    if scope:
        about = plural(sum(1 for _ in scope.all_nodes()), "processor")
        yield Panel("Workflow", about, lambda d: WorkflowGraph(d, subject, anchors).draw(scope))
    elif job:
        yield Panel("Pipeline", "its operations", partial(draw_operations, job=job, run=run))
    elif run:
        yield Panel("Run", "its stages, in the order that they ran", partial(draw_run, run=run))
    if job:
        yield Panel("Fused plan", totals(job), partial(draw_stages, job=job, anchors=anchors))


def render(subject: Subject) -> str:
    drawing = Drawing()
    for number, panel in enumerate(panels(subject, {})):
        rows = [styled(panel.title, 15, bold=True), styled(panel.about, 11, MUTED)]
        with drawing.cluster(f"panel{number}", rows, style="rounded", color='"#e2e8f0"', margin=16):
            panel.draw(drawing)
    return drawing.source()
