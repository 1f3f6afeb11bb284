"""Draws a workflow's processors and links. A nested workflow is a frame around its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from ppl.explaining.drawing import ALARM, COLOURS, MUTED, Drawing, quoted, styled
from ppl.explaining.subject import Subject, iteration, traits
from ppl.runtime.activities.constant import Constant
from ppl.taverna.analysis import Node, Scope, Target
from ppl.taverna.model import End

# Nested workflows are opened, level by level, as long as the picture stays below this.
_MOST_PROCESSORS = 250
_THICK = 2.2
_FRAME = {"style": '"rounded,filled"', "fillcolor": '"#94a3b812"', "color": '"#94a3b8"'}
_WAIT = {"style": "dashed", "arrowhead": "odot"}


def colour_name(node: Node, stopped: bool) -> str:
    return "stopped" if stopped else node.mode or ("tool" if node.kind == "tool" else "other")


def _levels_to_open(nodes: Sequence[Node], room: int) -> int:
    inside = [inner for node in nodes for scope in node.nested for inner in scope.nodes]
    room -= len(nodes)
    return 1 + _levels_to_open(inside, room) if 0 < len(inside) <= room else 0


def _opens(node: Node) -> bool:
    """Whether it is one nested workflow, and each of its ports leads to one of that."""
    match node.targets:
        case [Target(Scope(workflow, nodes=[_, *_]), inputs)]:
            known = {port.name for port in workflow.inputs}
            return len(inputs) == len(node.inputs) and known.issuperset(inputs)
    return False


@dataclass
class _Shapes:
    """Where the links of one workflow start and end."""

    sources: dict[End, str] = field(default_factory=dict)
    sinks: dict[End, str] = field(default_factory=dict)
    # For control links: a shape of each processor, and the frame to stop at if it has one.
    bodies: dict[str, tuple[str, str]] = field(default_factory=dict)


class WorkflowGraph:
    def __init__(self, drawing: Drawing, subject: Subject, anchors: Mapping[str, str]) -> None:
        """`anchors` has a link for each processor, if the picture is for a page."""
        self._drawing, self._anchors, self._run = drawing, anchors, subject.run
        self._stopped = subject.stopped
        self._names = (f"w{number}" for number in count())

    def draw(self, scope: Scope) -> None:
        self._scope(scope, _levels_to_open(scope.nodes, _MOST_PROCESSORS), inner=False)

    def _scope(self, scope: Scope, levels: int, *, inner: bool) -> _Shapes:
        shapes = _Shapes()
        for ends, ports in (shapes.sources, scope.workflow.inputs), (shapes.sinks, scope.outputs):
            for port in ports:
                ends[End(None, port.name)] = name = next(self._names)
                brackets = "[" * port.depth + "]" * port.depth
                self._drawing.port(name, f"{port.name} {brackets}".rstrip(), inner=inner)
        for node in scope.nodes:
            if levels and _opens(node):
                self._frame(node, shapes, levels - 1)
            else:
                self._card(node, shapes)
        self._data_links(scope, shapes)
        self._control_links(scope, shapes)
        return shapes

    def _card(self, node: Node, shapes: _Shapes) -> None:
        name, processor = next(self._names), node.processor
        colour = COLOURS[colour_name(node, node.path in self._stopped)]
        self._drawing.card(name, self._rows(node), colour, **self._link(node))
        shapes.sinks |= {End(processor.name, port.name): name for port in processor.inputs}
        shapes.sources |= {End(processor.name, port.name): name for port in processor.outputs}
        shapes.bodies[processor.name] = name, '""'

    def _frame(self, node: Node, shapes: _Shapes, levels: int) -> None:
        name, processor, target = next(self._names), node.processor.name, node.targets[0]
        with self._drawing.cluster(name, self._rows(node), **_FRAME, **self._link(node)):
            inside = self._scope(node.nested[0], levels, inner=True)
        for inner, port in target.inputs.items():
            shapes.sinks[End(processor, port)] = inside.sources[End(None, inner)]
        for port, inner in target.outputs.items():
            shapes.sources[End(processor, port)] = inside.sinks[End(None, inner)]
        shapes.bodies[processor] = next(iter(inside.bodies.values()))[0], f"cluster_{name}"

    def _data_links(self, scope: Scope, shapes: _Shapes) -> None:
        drawing = self._drawing
        for sink, feed in scope.graph.feeds.items():
            # Of two processors with one name, which is an error, only one is drawn.
            if not (head := shapes.sinks.get(sink)):
                continue
            if feed.merge:
                drawing.port(merge := next(self._names), "merge", inner=True)
                drawing.edge(merge, head, penwidth=_THICK, tooltip=quoted(f"to {sink}"))
                head = merge
            for source in (source for source in feed.sources if source in shapes.sources):
                depth = scope.depths.get(source)
                tooltip = quoted(f"{source} → {sink} (depth {'?' if depth is None else depth})")
                width = _THICK if depth else 1
                drawing.edge(shapes.sources[source], head, penwidth=width, tooltip=tooltip)

    def _control_links(self, scope: Scope, shapes: _Shapes) -> None:
        for target, controllers in scope.graph.controllers.items():
            for controller in controllers:
                (tail, ltail), (head, lhead) = shapes.bodies[controller], shapes.bodies[target]
                tooltip = quoted(f"{target} waits for {controller}")
                self._drawing.edge(tail, head, **_WAIT, ltail=ltail, lhead=lhead, tooltip=tooltip)

    def _link(self, node: Node) -> dict[str, str]:
        link = {"href": f'"#{self._anchors[node.path]}"'} if self._anchors else {}
        return {"tooltip": quoted(node.path), **link}

    def _rows(self, node: Node) -> list[str]:
        name = node.processor.name
        if node.activities and isinstance(constant := node.activities[0], Constant):
            value = constant.value if len(constant.value) < 24 else f"{constant.value[:22]}…"
            return [styled(name, 10), styled(f'"{value}"', 10, MUTED)]
        rows = [styled(name, bold=True), styled(" · ".join(traits(node)), 10, MUTED)]
        if iterates := iteration(node):
            rows.append(styled(iterates, 10, MUTED))
        if self._run and (counted := self._run.counted(node.path)):
            rows.append(styled(counted, 10, ALARM if self._run.failed(node.path) else MUTED))
        return rows
