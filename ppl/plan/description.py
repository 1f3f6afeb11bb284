"""A job's stages in words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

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


def _argument(argument: Argument) -> str:
    match argument:
        case Literal(value):
            text = repr(value)
            return text if len(text) <= 30 else f"{text[:27]}..."
        case Lookup(column):
            return column
    return argument


def _operation(operation: Operation | Scan) -> str:
    match operation:
        case Load(port):
            return f"load       {port}"
        case Scan(column):
            return f"scan       {column}"
        case Transform(step, inputs=inputs):
            name = "each job's inner iteration" if isinstance(step, Program) else step.processor
            given = ", ".join(f"{port}={_argument(argument)}" for port, argument in inputs.items())
            return f"transform  {name}({given})"
        case Merge(items):
            return f"merge      [{', '.join(map(_argument, items))}]"
        case Expand(column):
            return f"expand     {column}"
        case Pack(column):
            return f"combine    {column}, batch by batch"
        case Group(column, rank):
            return f"group      {column} by {rank} level(s) of its index"
        case Summarize(column):
            return f"summarize  {column}"
        case Join(columns):
            return f"join       {', '.join(columns)}"
        case Cross(columns):
            return f"cross      {', '.join(columns)}"
        case Union(columns):
            return f"union      {', '.join(columns)}"
        case Concatenate(column):
            return f"renumber   {column}"
        case Check(whole, inside):
            return f"check      {', '.join(whole + inside) or 'nothing'} for errors"
        case Gate(column, check):
            return f"gate       {column} by {check}"
        case Read(port, loader):
            return f"load       {port} with {type(loader).__name__}"
        case Apply(Function(name, kind) as function, column):
            return f"{kind:10} {name}({column}){', by batch' * function.batched}"
        case Apply(Sort(aggregate=aggregate), column):
            return f"{'combine' if aggregate else 'sort':10} {column} by key"
        case Apply(operator, column):
            return f"workflow   {operator.name}({column})"
        case GroupByKey(column, reducer, name):
            return f"group      {column}" + f", then summarize with {name}" * bool(reducer)
        case JoinByKey(columns):
            return f"join       {', '.join(columns)} by key"
        case Save(column, port, prefix=prefix):
            return f"save       {column} as {port}{list(prefix) if prefix else ''}"


def _operations(operations: Iterable[Operation | Scan], indent: str) -> Iterator[str]:
    for operation in operations:
        yield indent + _operation(operation)
        if isinstance(operation, Transform):
            step = operation.step
            for target in [step] if isinstance(step, Program) else [c.target for c in step.calls]:
                if isinstance(target, Program):
                    yield from _operations(target.operations, f"{indent}  | ")


def _heading(stage: Stage) -> str:
    traits = ["one task" if stage.source is None else "parallel"]
    if stage.source and stage.max_tasks:
        traits = [f"at most {stage.max_tasks} task(s) at a time"]
    if stage.effects & SIDE_EFFECTS:
        traits.append("side effects, committed item by item")
    return ", ".join(traits)


def describe(job: Job) -> Iterator[str]:
    stages = [stage for stage in job.stages if isinstance(stage, Stage)]
    shuffles = sum(isinstance(stage.source, Shuffle) for stage in stages)
    count = f"{len(stages)} stage{'s' * (len(stages) != 1)}"
    yield f"Plan: {count}, {shuffles or 'no'} shuffle{'s' * (shuffles > 1)}"
    number = 0
    for stage in job.stages:
        if isinstance(stage, Stage):
            number += 1
            yield f"  Stage {number} ({_heading(stage)})"
            yield from _operations(filter(None, [stage.source, *stage.operations]), "    ")
        else:
            yield f"  {_operation(stage)}"
    if job.workflow.inputs and job.workflow.calls:
        yield ""
        yield "If an input is deeper than its port, all of this runs for each of its items, in one"
        yield "parallel stage."
