"""Draws a job's stages, a pipeline's operations, and the stages of a run."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from ppl.explaining.drawing import COLOURS, MUTED, Drawing, cell, quoted, styled, table
from ppl.explaining.runs import Run
from ppl.plan.description import Line, heading, lines
from ppl.runtime.job import Job, Scan, Stage
from ppl.runtime.operations import (
    Apply,
    GroupByKey,
    Load,
    Operation,
    Read,
    Save,
    Shuffle,
    reads,
    writes,
)
from ppl.runtime.records.operators import Embedded, Function

_MOST_ROWS = 30
_ACCENT = "#4338ca"
_OUTER_PATH = re.compile(r"(?<![^\[, ])[^\[, ]*/")


def _connect(
    drawing: Drawing, prefix: str, shapes: Mapping[str, Sequence[Operation | Scan]]
) -> None:
    """Adds the ports, and an edge wherever a shape reads a column that another has written."""
    makers: dict[str, str] = {}
    ports: dict[tuple[bool, str], str] = {}
    edges: dict[tuple[str, str], bool] = {}

    def port(name: str, *, saved: bool) -> str:
        if (saved, name) not in ports:
            ports[saved, name] = f"{prefix}_port{len(ports)}"
            drawing.port(ports[saved, name], name)
        return ports[saved, name]

    for shape, operations in shapes.items():
        for operation in operations:
            for column in [operation.column] if isinstance(operation, Scan) else reads(operation):
                if makers.get(column, shape) != shape:
                    edge = makers[column], shape
                    edges[edge] = edges.get(edge, False) or isinstance(operation, Shuffle)
            if isinstance(operation, Load):
                makers[operation.into] = port(operation.port, saved=False)
            elif not isinstance(operation, Scan):
                makers |= dict.fromkeys(writes(operation), shape)
            if isinstance(operation, Read):
                edges[port(operation.port, saved=False), shape] = False
            if isinstance(operation, Save):
                edges[shape, port(operation.port, saved=True)] = False
    shuffle = {"color": f'"{_ACCENT}"', "penwidth": 2.2, "tooltip": "shuffle"}
    for (tail, head), shuffled in edges.items():
        drawing.edge(tail, head, **(shuffle if shuffled else {}))


def _stage(
    drawing: Drawing, name: str, title: str, about: Iterable[str], rows: Sequence[str]
) -> None:
    wide = 'colspan="2"'
    head = [cell(styled(title, 12, _ACCENT, bold=True), wide)]
    head += (cell(styled(text, 10, MUTED), wide) for text in about)
    if len(rows) > _MOST_ROWS:
        more = cell(styled(f"… and {len(rows) - _MOST_ROWS + 1} more", 10, MUTED), wide)
        rows = [*rows[: _MOST_ROWS - 1], more]
    label = table([*head, cell("", f'{wide} height="4"'), *rows], 'cellpadding="2"')
    drawing.node(name, label=label, fillcolor='"#eef2ff"', color='"#6366f1"', tooltip=quoted(title))


def _row(line: Line, anchors: Mapping[str, str]) -> str:
    link = f'href="#{anchors[line.subject]}"' if line.subject in anchors else ""
    verb = styled(f"{'· ' * line.level}{line.verb} ", 10, MUTED)
    return cell(verb) + cell(styled(_OUTER_PATH.sub("", line.subject), 11), link)


def draw_stages(drawing: Drawing, job: Job, anchors: Mapping[str, str]) -> None:
    shapes: dict[str, Sequence[Operation | Scan]] = {}
    numbers = count(1)
    alone = sum(isinstance(stage, Stage) for stage in job.stages) == 1
    for stage in job.stages:
        name = f"s{len(shapes)}"
        if isinstance(stage, Stage):
            shapes[name] = [*filter(None, [stage.source]), *stage.operations]
            rows = [_row(line, anchors) for line in lines(shapes[name])]
            about = heading(stage)
            if alone and stage.source is None and job.workflow.inputs:
                about[0] += ", or parallel for a list"
            if isinstance(stage.source, Shuffle):
                about[0] += ", after a shuffle"
            _stage(drawing, name, f"Stage {next(numbers)}", about, rows)
            continue
        shapes[name] = [stage]
        if not isinstance(stage, Load):
            line = next(lines([stage]))
            drawing.card(
                name, [styled(line.verb, 10, MUTED)], COLOURS["other"], tooltip=quoted(line.text)
            )
    _connect(drawing, "s", shapes)


def draw_operations(drawing: Drawing, job: Job, run: Run | None) -> None:
    shapes: dict[str, Sequence[Operation | Scan]] = {}
    for stage in job.stages:
        operations = [stage.source, *stage.operations] if isinstance(stage, Stage) else [stage]
        for operation in (op for op in operations if op and not isinstance(op, Scan)):
            shapes[name := f"o{len(shapes)}"] = [operation]
            line = next(lines([operation]))
            rows, colour = [styled(line.verb, 11)], COLOURS["other"]
            match operation:
                case Read(loader=loader):
                    rows = [styled(f"load with {type(loader).__name__}", 11)]
                case Apply(Function() | Embedded()) | GroupByKey() if line.verb != "group":
                    counted = [run.counted(line.subject)] if run else []
                    notes = (styled(note, 10, MUTED) for note in [line.verb, *counted] if note)
                    rows, colour = [styled(line.subject, bold=True), *notes], COLOURS["python"]
            drawing.card(name, rows, colour, tooltip=quoted(line.text))
    _connect(drawing, "o", shapes)


def draw_run(drawing: Drawing, run: Run) -> None:
    for number, stage in enumerate(run.stages, 1):
        rows = [
            cell(styled(p, 11)) + cell(styled(run.counted(p), 10, MUTED)) for p in stage.processors
        ]
        _stage(drawing, f"r{number}", f"Stage {number}", [stage.work], rows)
        if number > 1:
            drawing.edge(f"r{number - 1}", f"r{number}")
