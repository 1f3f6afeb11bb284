"""Writes a workflow as a .wfbundle of the final generation."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ppl.runtime.activities.base import Port
from ppl.taverna.model import End, PortNode, Retry, Strategy
from tools.authoring.design import Activity, Flow, Step
from tools.authoring.markup import Element, document, factory
from tools.authoring.t2flow import retry_settings, t2flow_bytes

_TAVERNA = "http://ns.taverna.org.uk/2010/"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_MEDIA_TYPE = "application/vnd.taverna.scufl2.workflow-bundle"
_COLLECTION = {f"{{{_RDF}}}parseType": "Collection"}

S = factory(f"{_TAVERNA}scufl2#", rdf=_RDF, rdfs=_RDFS, xsi=_XSI)


def bundle_bytes(top: Flow) -> bytes:
    archive = io.BytesIO()
    # Not compressed, so that the bytes do not depend on the version of zlib.
    with zipfile.ZipFile(archive, "w") as bundle:
        for name, content in entries(top).items():
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o644 << 16
            bundle.writestr(info, content)
    return archive.getvalue()


def entries(top: Flow) -> dict[str, bytes]:
    flows = top.with_nested()
    profile = _Profile(flows)
    container = factory("urn:oasis:names:tc:opendocument:xmlns:container")
    root_file = {"full-path": "workflowBundle.rdf", "media-type": "application/rdf+xml"}
    files = {
        "mimetype": _MEDIA_TYPE.encode(),
        "META-INF/container.xml": document(
            container.container(container.rootFiles(container.rootFile(root_file)))
        ),
        "workflowBundle.rdf": _document("WorkflowBundle", "./", _bundle(flows)),
        **{
            f"workflow/{f.name}.rdf": _document("Workflow", f"{f.name}/", _workflow(f))
            for f in flows
        },
        "profile/main.rdf": _document("Profile", "main/", *profile.elements()),
        **profile.files,
    }
    if profile.needs_original:
        files[f"history/{top.identifier}.t2flow"] = t2flow_bytes(top)
    return files


def _document(kind: str, base: str, *elements: Element) -> bytes:
    attributes = {
        f"{{{_XSI}}}type": f"{kind}Document",
        "{http://www.w3.org/XML/1998/namespace}base": base,
    }
    return document(S(f"{{{_RDF}}}RDF", attributes, *elements))


def _about(uri: str) -> dict[str, str]:
    return {f"{{{_RDF}}}about": uri}


def _refer(tag: str, uri: str) -> Element:
    return S(tag, {f"{{{_RDF}}}resource": uri})


def _see_also(uri: str) -> Element:
    return _refer(f"{{{_RDFS}}}seeAlso", uri)


def _integer(tag: str, value: int) -> Element:
    return S(tag, value, {f"{{{_RDF}}}datatype": "http://www.w3.org/2001/XMLSchema#integer"})


def _owned(kind: str, uri: str, *properties: Element) -> Element:
    """A resource inside the property that is named after its class."""
    return S(kind[0].lower() + kind[1:], S(kind, _about(uri), *properties))


def _bundle(flows: Sequence[Flow]) -> Element:
    return S.WorkflowBundle(
        _about(""),
        S.name(flows[0].name),
        _refer("globalBaseURI", f"{_TAVERNA}workflowBundle/{flows[0].identifier}/"),
        _refer("mainWorkflow", f"workflow/{flows[0].name}/"),
        *(
            _owned("Workflow", f"workflow/{f.name}/", _see_also(f"workflow/{f.name}.rdf"))
            for f in flows
        ),
        _refer("mainProfile", "profile/main/"),
        _owned("Profile", "profile/main/", _see_also("profile/main.rdf")),
    )


def _ports(
    owner: str, uri: str, inputs: Sequence[Port], outputs: Sequence[Port]
) -> Iterator[Element]:
    for port in inputs:
        depth = _integer("portDepth", port.depth)
        yield _owned(f"Input{owner}Port", f"{uri}in/{port.name}", S.name(port.name), depth)
    for port in outputs:
        depths = (_integer(tag, port.depth) for tag in ("portDepth", "granularPortDepth"))
        yield _owned(f"Output{owner}Port", f"{uri}out/{port.name}", S.name(port.name), *depths)


def _workflow(flow: Flow) -> Element:
    return S.Workflow(
        _about(""),
        S.name(flow.name),
        _refer("workflowIdentifier", f"{_TAVERNA}workflow/{flow.identifier}/"),
        *_ports("Workflow", "", flow.inputs, ()),
        *(_owned("OutputWorkflowPort", f"out/{name}", S.name(name)) for name in flow.outputs),
        *(_processor(name, step) for name, step in flow.steps.items()),
        *_links(flow),
        *(_control(f"processor/{first}/", f"processor/{then}/") for first, then in flow.controls),
        _see_also(f"../{flow.name}.rdf"),
    )


def _processor(name: str, step: Step) -> Element:
    uri = f"processor/{name}/"
    processor = [S.name(name), *_ports("Processor", uri, step.inputs, step.outputs)]
    if step.strategies:
        stack = f"{uri}iterationstrategy/"
        stages = _strategies("iterationStrategies", step.strategies, stack, uri)
        processor.append(_owned("IterationStrategyStack", stack, stages))
    return _owned("Processor", uri, *processor)


def _strategies(tag: str, nodes: Sequence[Strategy], parent: str, processor: str) -> Element:
    collection = S(tag, _COLLECTION)
    for index, node in enumerate(nodes):
        uri = f"{parent}{index}/"
        if isinstance(node, PortNode):
            port = _refer("iterateOverInputPort", f"{processor}in/{node.port}")
            collection.append(S.PortNode(_about(uri), port, _integer("desiredDepth", node.depth)))
        else:
            children = _strategies("productOf", node.children, uri, processor)
            collection.append(S(f"{node.kind.title()}Product", _about(uri), children))
    return collection


def _links(flow: Flow) -> Iterator[Element]:
    merged: Counter[End] = Counter()
    for link in flow.links:
        source, sink = _end(link.source, "in", "out"), _end(link.sink, "out", "in")
        uri = f"datalink?from={source}&to={sink}"
        properties = [_refer("receiveFrom", source), _refer("sendTo", sink)]
        if link.merge:
            uri += f"&mergePosition={merged[link.sink]}"
            properties.append(_integer("mergePosition", merged[link.sink]))
            merged[link.sink] += 1
        yield S.datalink(S.DataLink(_about(uri), *properties))


def _end(end: End, workflow_side: str, processor_side: str) -> str:
    if end.processor is None:
        return f"{workflow_side}/{end.port}"
    return f"processor/{end.processor}/{processor_side}/{end.port}"


def _control(first: str, then: str) -> Element:
    uri = f"control?block={then}&untilFinished={first}"
    return S.control(S.Blocking(_about(uri), _refer("block", then), _refer("untilFinished", first)))


class _Profile:
    def __init__(self, flows: Sequence[Flow]) -> None:
        self.files: dict[str, bytes] = {}
        self.needs_original = False
        self._activities: list[Element] = []
        self._bindings: dict[str, Element] = {}
        self._configurations: dict[str, Element] = {}
        for flow in flows:
            for name, step in flow.steps.items():
                self._add_step(
                    f"{flow.name}-{name}", f"../../workflow/{flow.name}/processor/{name}/", step
                )

    def elements(self) -> list[Element]:
        profile = S.Profile(
            _about(""),
            S.name("main"),
            *(_refer("processorBinding", uri) for uri in self._bindings),
            *(_refer("activateConfiguration", uri) for uri in self._configurations),
        )
        return [
            profile,
            *self._activities,
            *self._bindings.values(),
            *self._configurations.values(),
        ]

    def _add_step(self, name: str, processor: str, step: Step) -> None:
        for position, activity in enumerate(step.activities):
            self._add_activity(f"{name}-{position}", activity)
            self._bind(f"{name}-{position}", activity, position, processor, step)
        settings: dict[str, Any] = {}
        if step.max_jobs != 1:
            settings["parallelize"] = {"maximumJobs": step.max_jobs}
        if step.retry != Retry():
            settings["retry"] = retry_settings(step.retry)
        if step.condition:
            self._add_activity(f"{name}-loop", step.condition)
            settings["loop"] = {"conditionActivity": f"{name}-loop", "runFirst": step.run_first}
        self._configure(f"{name}-proc", f"{_TAVERNA}scufl2#ProcessorConfig", processor, settings)

    def _add_activity(self, name: str, activity: Activity) -> None:
        uri, kind = f"activity/{name}/", f"{_TAVERNA}activity/{activity.type_name}"
        ports = _ports("Activity", uri, activity.inputs, activity.outputs)
        self._activities.append(
            S.Activity(_about(uri), _refer(f"{{{_RDF}}}type", kind), S.name(name), *ports)
        )
        if activity.configuration is not None:
            self._configure(name, f"{kind}#Config", uri, activity.configuration)
        binary = any(port.leaf == "bytes" for port in activity.inputs)
        self.needs_original |= binary or activity.configuration is None

    def _bind(
        self, name: str, activity: Activity, position: int, processor: str, step: Step
    ) -> None:
        uri = f"processorbinding/{name}/"
        self._bindings[uri] = S.ProcessorBinding(
            _about(uri),
            S.name(name),
            _refer("bindActivity", f"activity/{name}/"),
            _refer("bindProcessor", processor),
            _integer("activityPosition", position),
            *(
                _owned(
                    f"{side}PortBinding",
                    f"{uri}{folder}/{port.name}",
                    _refer(f"bind{side}ActivityPort", f"activity/{name}/{folder}/{port.name}"),
                    _refer(f"bind{side}ProcessorPort", f"{processor}{folder}/{port.name}"),
                )
                for side, folder, used, declared in (
                    ("Input", "in", step.inputs, activity.inputs),
                    ("Output", "out", step.outputs, activity.outputs),
                )
                for port in used
                if any(port.name == other.name for other in declared)
            ),
        )

    def _configure(self, name: str, kind: str, target: str, settings: Mapping[str, Any]) -> None:
        uri = f"configuration/{name}"
        self.files[f"profile/main/{uri}.json"] = json.dumps(settings).encode()
        self._configurations[f"{uri}/"] = S.Configuration(
            _about(f"{uri}/"),
            _refer(f"{{{_RDF}}}type", kind),
            _see_also(f"{uri}.json"),
            S.name(name),
            _refer("configure", target),
        )
