"""Draws a workflow's processors and links. A nested workflow is a frame around its own."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count

from ppl.explaining.drawing import ALARM, COLOURS, MUTED, Drawing, quoted, styled
from ppl.explaining.subject import Subject, iteration, traits
from ppl.runtime.activities.constant import Constant
from ppl.taverna.analysis import Node, Scope
from ppl.taverna.model import End

# Nested workflows are opened, level by level, as long as the picture stays below this.
_MOST_PROCESSORS = 250


def colour_name(node: Node, stopped: bool) -> str:
    return "stopped" if stopped else node.mode or ("tool" if node.kind == "tool" else "other")


def _levels_to_open(scope: Scope) -> int:
    shown, level = len(scope.nodes), scope.nodes
    for levels in count():
        level = [inner for node in level for nested in node.nested for inner in nested.nodes]
        shown += len(level)
        if not level or shown > _MOST_PROCESSORS:
            break
    return levels


def _opens(node: Node) -> bool:
    """Whether it is one nested workflow, and each of its ports leads to one of that."""
    return (
        len(node.targets) == 1
        and isinstance(node.targets[0].runs, Scope)
        and bool(node.nested[0].nodes)
        and len(node.targets[0].inputs) == len(node.inputs)
        and set(node.targets[0].inputs) <= {port.name for port in node.nested[0].workflow.inputs}
    )


class WorkflowGraph:
    def __init__(self, drawing: Drawing, subject: Subject, anchors: Mapping[str, str]) -> None:
        """`anchors` has a link for each processor, if the picture is for a page."""
        self._drawing, self._anchors, self._run = drawing, anchors, subject.run
        self._stopped = subject.stopped
        self._names = (f"w{number}" for number in count())

    def draw(self, scope: Scope) -> None:
        self._scope(scope, _levels_to_open(scope), inner=False)

    def _scope(
        self, scope: Scope, levels: int, *, inner: bool
    ) -> tuple[dict[End, str], dict[End, str], str]:
        """Returns the shapes that its links start and end at, and any one shape."""
        drawing = self._drawing
        sources: dict[End, str] = {}
        sinks: dict[End, str] = {}
        # For control links: a shape of each processor, and the frame to stop at if it has one.
        bodies: dict[str, tuple[str, str]] = {}
        for ends, ports in (sources, scope.workflow.inputs), (sinks, scope.outputs):
            for port in ports:
                ends[End(None, port.name)] = name = next(self._names)
                drawing.port(
                    name, f"{port.name} {'[' * port.depth}{']' * port.depth}".rstrip(), inner=inner
                )
        for node in scope.nodes:
            name, processor = next(self._names), node.processor
            if levels and _opens(node):
                target = node.targets[0]
                border = f'"{COLOURS["other"].border}"'
                with drawing.cluster(
                    name,
                    self._rows(node),
                    style='"rounded,filled"',
                    fillcolor='"#94a3b814"',
                    color=border,
                    **self._link(node),
                ):
                    entries, exits, shape = self._scope(node.nested[0], levels - 1, inner=True)
                sinks |= {
                    End(processor.name, p): entries[End(None, i)] for i, p in target.inputs.items()
                }
                sources |= {
                    End(processor.name, p): exits[End(None, i)] for p, i in target.outputs.items()
                }
                bodies[processor.name] = shape, f"cluster_{name}"
            else:
                colour = COLOURS[colour_name(node, node.path in self._stopped)]
                drawing.card(name, self._rows(node), colour, **self._link(node))
                sinks |= {End(processor.name, port.name): name for port in processor.inputs}
                sources |= {End(processor.name, port.name): name for port in processor.outputs}
                bodies[processor.name] = name, '""'
        self._data_links(scope, sources, sinks)
        for target_name, controllers in scope.graph.controllers.items():
            for controller in controllers:
                (tail, ltail), (head, lhead) = bodies[controller], bodies[target_name]
                tooltip = quoted(f"{target_name} waits for {controller}")
                drawing.edge(
                    tail,
                    head,
                    style="dashed",
                    arrowhead="odot",
                    ltail=ltail,
                    lhead=lhead,
                    tooltip=tooltip,
                )
        return sources, sinks, next((shape for shape, _ in bodies.values()), "")

    def _data_links(
        self, scope: Scope, sources: Mapping[End, str], sinks: Mapping[End, str]
    ) -> None:
        drawing = self._drawing
        for sink, feed in scope.graph.feeds.items():
            # Of two processors with one name, which is an error, only one is drawn.
            if not (head := sinks.get(sink)):
                continue
            if feed.merge:
                drawing.port(merge := next(self._names), "merge", inner=True)
                drawing.edge(merge, head, penwidth=2.2, tooltip=quoted(f"to {sink}"))
                head = merge
            for source in filter(sources.__contains__, feed.sources):
                depth = scope.depths.get(source)
                tooltip = quoted(f"{source} → {sink} (depth {'?' if depth is None else depth})")
                drawing.edge(sources[source], head, penwidth=2.2 if depth else 1, tooltip=tooltip)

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
