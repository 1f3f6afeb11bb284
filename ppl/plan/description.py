"""A job's stages in words."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppl.runtime.job import Job, Scan, Stage
from ppl.runtime.operations import (
    Apply,
    Argument,
    Check,
    Concatenate,
    Cross,
    Expand,
    Gate,
    Group,
    GroupByKey,
    Join,
    JoinByKey,
    Literal,
    Load,
    Lookup,
    Merge,
    Operation,
    Pack,
    Program,
    Read,
    Save,
    Shuffle,
    Summarize,
    Transform,
    Union,
)
from ppl.runtime.records.operators import Function, Sort
from ppl.runtime.steps import SIDE_EFFECTS
from ppl.runtime.wording import plural

FOR_DEEPER_INPUTS = (
    "If an input is deeper than its port, all of this runs for each item, in one parallel stage."
)


class Line(NamedTuple):
    verb: str
    # A processor, a function or a column.
    subject: str
    detail: str = ""
    # How many nested workflows it lies in.
    level: int = 0

    @property
    def text(self) -> str:
        return f"{'  | ' * self.level}{self.verb:10} {self.subject}{self.detail}"


def _argument(argument: Argument) -> str:
    match argument:
        case Literal(value):
            text = repr(value)
            return text if len(text) <= 30 else f"{text[:27]}..."
        case Lookup(column):
            return column
    return argument


def _line(operation: Operation | Scan) -> Line:
    match operation:
        case Load(port):
            return Line("load", port)
        case Scan(column):
            return Line("scan", column)
        case Transform(step, inputs=inputs):
            name = "each job's inner iteration" if isinstance(step, Program) else step.processor
            given = ", ".join(f"{port}={_argument(argument)}" for port, argument in inputs.items())
            return Line("transform", name, f"({given})")
        case Merge(items):
            return Line("merge", f"[{', '.join(map(_argument, items))}]")
        case Expand(column):
            return Line("expand", column)
        case Pack(column):
            return Line("combine", column, ", batch by batch")
        case Group(column, rank):
            return Line("group", column, f" by {rank} level(s) of its index")
        case Summarize(column):
            return Line("summarize", column)
        case Join(columns):
            return Line("join", ", ".join(columns))
        case Cross(columns):
            return Line("cross", ", ".join(columns))
        case Union(columns):
            return Line("union", ", ".join(columns))
        case Concatenate(column):
            return Line("renumber", column)
        case Check(whole, inside):
            return Line("check", ", ".join(whole + inside) or "nothing", " for errors")
        case Gate(column, check):
            return Line("gate", column, f" by {check}")
        case Read(port, loader):
            return Line("load", port, f" with {type(loader).__name__}")
        case Apply(Function(name, kind) as function, column):
            return Line(kind, name, f"({column}){', by batch' * function.batched}")
        case Apply(Sort(aggregate=aggregate), column):
            return Line("combine" if aggregate else "sort", column, " by key")
        case Apply(operator, column):
            return Line("workflow", operator.name, f"({column})")
        case GroupByKey(column, reducer, name):
            return (
                Line("summarize", name, f"({column}), by key") if reducer else Line("group", column)
            )
        case JoinByKey(columns):
            return Line("join", ", ".join(columns), " by key")
        case Save(column, port, prefix=prefix):
            return Line("save", port, f"{list(prefix) if prefix else ''} from {column}")


def lines(operations: Iterable[Operation | Scan], level: int = 0) -> Iterator[Line]:
    """One for each operation, followed by those of a nested workflow."""
    for operation in operations:
        yield _line(operation)._replace(level=level)
        if isinstance(operation, Transform):
            step = operation.step
            for target in [step] if isinstance(step, Program) else [c.target for c in step.calls]:
                if isinstance(target, Program):
                    yield from lines(target.operations, level + 1)


def heading(stage: Stage) -> list[str]:
    traits = ["one task" if stage.source is None else "parallel"]
    if stage.source and stage.max_tasks:
        traits = [f"at most {stage.max_tasks} task(s) at a time"]
    if stage.effects & SIDE_EFFECTS:
        traits.append("side effects, committed item by item")
    return traits


def totals(job: Job) -> str:
    stages = [stage for stage in job.stages if isinstance(stage, Stage)]
    shuffles = sum(isinstance(stage.source, Shuffle) for stage in stages)
    shuffled = plural(shuffles, "shuffle") if shuffles else "no shuffle"
    return f"{plural(len(stages), 'stage')}, {shuffled}"


def describe(job: Job) -> Iterator[str]:
    yield f"Plan: {totals(job)}"
    number = 0
    for stage in job.stages:
        if isinstance(stage, Stage):
            number += 1
            yield f"  Stage {number} ({', '.join(heading(stage))})"
            operations = filter(None, [stage.source, *stage.operations])
            yield from (f"    {line.text}" for line in lines(operations))
        else:
            yield f"  {_line(stage).text}"
    if job.workflow.inputs and job.workflow.calls:
        yield from ("", FOR_DEEPER_INPUTS)
