"""Reads Taverna 2's .t2flow: one XML document that holds a workflow and all nested in it."""

from collections.abc import Iterator

from lxml import etree

from ppl.runtime.activities.base import Port
from ppl.taverna import limits
from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError
from ppl.taverna.model import (
    Binding,
    ControlLink,
    End,
    Link,
    Loop,
    Nested,
    PortNode,
    Processor,
    Product,
    Strategy,
    Workflow,
)
from ppl.taverna.readers import beans, dispatch
from ppl.taverna.readers.documents import Element, parse_xml, port_depth, position_of, unreadable
from ppl.taverna.readers.nesting import Nesting
from ppl.taverna.services.base import Service
from ppl.taverna.services.faulty import Misconfigured

_T2FLOW = "{http://taverna.sf.net/2008/xml/t2flow}"
_SCUFL = "{http://org.embl.ebi.escience/xscufl/0.1alpha}"


def _check_root(root: Element, position: Position) -> None:
    if root.tag == _SCUFL + "scufl":
        raise WorkflowError(
            Diagnostic(
                "taverna-1",
                "invalid",
                "This is a Taverna 1 workflow (SCUFL), written for an engine with other rules.",
                "Open it in Taverna Workbench 2 and save it as a .t2flow.",
                position=position,
            )
        )
    if root.tag != _T2FLOW + "workflow":
        raise unreadable(
            f"It is XML, but no Taverna workflow: its root element is {root.tag}.",
            position,
            "Give a .t2flow file, or a whole .wfbundle.",
        )


def _children(parent: Element, *path: str) -> Iterator[Element]:
    """The elements at `path` below `parent`."""
    for child in parent.iterchildren(_T2FLOW + path[0]):
        if len(path) == 1:
            yield child
        else:
            yield from _children(child, *path[1:])


class T2flow:
    """The document `root`, which is a whole file or the `entry` of a bundle."""

    def __init__(self, root: Element, entry: str = "") -> None:
        _check_root(root, position_of(root, entry))
        self._root = root
        self._entry = entry
        self._nesting = Nesting(self._workflow)
        self._dataflows = {flow.get("id"): flow for flow in _children(root, "dataflow")}

    def main(self) -> Workflow:
        tops = [flow for flow in _children(self._root, "dataflow") if flow.get("role") == "top"]
        if len(tops) != 1:
            raise unreadable(
                f'It must have one dataflow with role="top", but has {len(tops)}.',
                self._at(self._root),
            )
        return self._nesting.workflow(tops[0], self._at(tops[0]))

    def by_identifier(self) -> dict[str, Workflow]:
        return {
            flow.get("id", ""): self._nesting.workflow(flow, self._at(flow))
            for flow in _children(self._root, "dataflow")
        }

    def _workflow(self, dataflow: Element) -> Workflow:
        return Workflow(
            name=self._text(dataflow, "name"),
            inputs=self._ports(dataflow, "inputPorts"),
            outputs=tuple(
                self._text(port, "name") for port in _children(dataflow, "outputPorts", "port")
            ),
            processors=tuple(map(self._processor, _children(dataflow, "processors", "processor"))),
            links=tuple(map(self._link, _children(dataflow, "datalinks", "datalink"))),
            controls=tuple(map(self._control, _children(dataflow, "conditions", "condition"))),
            position=self._at(dataflow),
        )

    def _ports(self, owner: Element, side: str) -> tuple[Port, ...]:
        return tuple(
            Port(self._text(port, "name"), port_depth(self._text(port, "depth"), self._at(port)))
            for port in _children(owner, side, "port")
        )

    def _link(self, link: Element) -> Link:
        source, sink = self._child(link, "source"), self._child(link, "sink")
        return Link(self._end(source), self._end(sink), sink.get("type") == "merge", self._at(link))

    def _end(self, end: Element) -> End:
        processor = None if end.get("type") == "dataflow" else end.findtext(_T2FLOW + "processor")
        return End(processor, self._text(end, "port"))

    def _control(self, condition: Element) -> ControlLink:
        return ControlLink(
            self._attribute(condition, "control"),
            self._attribute(condition, "target"),
            self._at(condition),
        )

    def _processor(self, processor: Element) -> Processor:
        position = self._at(processor)
        inputs = self._ports(processor, "inputPorts")
        outputs = self._ports(processor, "outputPorts")
        layers = {
            beans.short_name(self._text(layer, "class")): layer
            for layer in _children(processor, "dispatchStack", "dispatchLayer")
        }
        stages = _children(processor, "iterationStrategyStack", "iteration", "strategy")
        return Processor(
            name=self._text(processor, "name"),
            inputs=inputs,
            outputs=outputs,
            activities=tuple(
                self._binding(activity, inputs, outputs)
                for activity in _children(processor, "activities", "activity")
            ),
            strategies=tuple(self._strategy(node) for stage in stages for node in stage),
            retry=dispatch.retry(_settings(layers.get("Retry")), position),
            loop=self._loop(layers["Loop"]) if "Loop" in layers else None,
            max_jobs=dispatch.max_jobs(_settings(layers.get("Parallelize")), position),
            position=position,
        )

    def _strategy(self, node: Element, level: int = 1) -> Strategy:
        position = self._at(node)
        limits.enforce(level, limits.STRATEGY_DEPTH, "The depth of an iteration strategy", position)
        match node.tag.removeprefix(_T2FLOW):
            case "port":
                depth = port_depth(self._attribute(node, "depth"), position)
                return PortNode(self._attribute(node, "name"), depth)
            case "dot" | "cross" as kind:
                return Product(kind, tuple(self._strategy(child, level + 1) for child in node))
            case other:
                raise unreadable(
                    f"An iteration strategy holds <{other}>.",
                    position,
                    "Build the strategy from cross, dot and port alone.",
                )

    def _loop(self, layer: Element) -> Loop | None:
        settings = _settings(layer)
        if not (xml := settings.get("conditionXML", "").strip()):
            return None
        condition: Service
        try:
            condition = self._service(parse_xml(xml.encode(), self._entry))
        except WorkflowError as error:
            condition = Misconfigured("loop condition", error.diagnostic.reason.rstrip("."))
        return Loop(condition, settings.get("runFirst", "").strip() != "false", self._at(layer))

    def _binding(
        self, activity: Element, inputs: tuple[Port, ...], outputs: tuple[Port, ...]
    ) -> Binding:
        input_names = {port.name for port in inputs}
        output_names = {port.name for port in outputs}
        reference = next(_children(activity, "configBean", "dataflow"), None)
        # Taverna leaves a port in the maps after it has been removed from the processor.
        return Binding(
            self._service(activity) if reference is None else self._nested(reference),
            {old: new for old, new in self._map(activity, "inputMap") if old in input_names},
            {old: new for old, new in self._map(activity, "outputMap") if new in output_names},
            self._at(activity),
        )

    def _map(self, activity: Element, side: str) -> Iterator[tuple[str, str]]:
        for pair in _children(activity, side, "map"):
            yield self._attribute(pair, "from"), self._attribute(pair, "to")

    def _service(self, activity: Element) -> Service:
        # Older versions write a loop's condition without the namespace.
        return beans.service(activity.findtext("{*}class", ""), activity.find("{*}configBean/*"))

    def _nested(self, reference: Element) -> Service | Nested:
        identifier = reference.get("ref", "")
        if (dataflow := self._dataflows.get(identifier)) is None:
            return Misconfigured("workflow", f"the file has no dataflow with the id {identifier!r}")
        return Nested(self._nesting.workflow(dataflow, self._at(reference)))

    def _at(self, element: Element) -> Position:
        return position_of(element, self._entry)

    def _child(self, parent: Element, name: str) -> Element:
        for child in parent.iterchildren(_T2FLOW + name):
            return child
        raise self._lacks(parent, f"<{name}>")

    def _text(self, parent: Element, name: str) -> str:
        return self._child(parent, name).text or ""

    def _attribute(self, element: Element, name: str) -> str:
        if (value := element.get(name)) is None:
            raise self._lacks(element, f"attribute '{name}'")
        return value

    def _lacks(self, element: Element, part: str) -> WorkflowError:
        return unreadable(f"<{etree.QName(element).localname}> has no {part}.", self._at(element))


def _settings(layer: Element | None) -> dict[str, str]:
    if layer is None:
        return {}
    return {
        field.tag.rpartition("}")[2]: field.text or ""
        for config in _children(layer, "configBean")
        for bean in config
        for field in bean
    }
