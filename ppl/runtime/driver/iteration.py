"""The stage in which a whole workflow iterates over inputs that are deeper than their ports."""

from collections.abc import Sequence
from dataclasses import replace

from ppl.runtime.driver.binding import Bound
from ppl.runtime.job import Job, Scan, Stage
from ppl.runtime.operations import Argument, Cross, Dot, Join, Load, Lookup, Save, Transform

_ITEMS = "(items)"


def iterating(job: Job, bound: Sequence[Bound], combine: str | None) -> Job:
    """The job as if its workflow were nested in another, which has these inputs."""
    columns = {item.port.name: f"input {item.port.name}" for item in bound}
    deep = {item.port.name: item.extra for item in bound if item.extra}
    sides = tuple(columns[name] for name in deep)
    inputs: dict[str, Argument] = {name: Lookup(column) for name, column in columns.items()}
    source: Scan | Join | Cross
    if len(deep) > 1 and combine == "cross":
        source, level = Cross(sides, _ITEMS), 0
        for name, extra in deep.items():
            inputs[name] = Lookup(columns[name], level, level + extra)
            level += extra
    else:
        source = Join(sides, _ITEMS) if len(deep) > 1 else Scan(sides[0], _ITEMS)
        inputs |= {name: columns[name] for name in deep}
    outputs = {port.name: f"output {port.name}" for port in job.workflow.outputs}
    stage = Stage(
        source,
        (
            Transform(job.workflow, _ITEMS, inputs, outputs),
            *(Save(column, port, _ITEMS) for port, column in outputs.items()),
        ),
    )
    return replace(
        job,
        stages=(*(Load(name, column) for name, column in columns.items()), stage),
        dots=(Dot(job.workflow.processor, sides, _ITEMS),) if isinstance(source, Join) else (),
    )
