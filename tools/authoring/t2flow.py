"""Writes a workflow as a .t2flow."""

from collections.abc import Sequence

from lxml import etree

from ppl.runtime.activities.base import Port
from ppl.taverna.model import End, Link, PortNode, Retry, Strategy
from tools.authoring.design import Activity, Flow, Step
from tools.authoring.markup import E, Element, document, factory

T = factory("http://taverna.sf.net/2008/xml/t2flow")
_LAYERS = "net.sf.taverna.t2.workflowmodel.processor.dispatch.layers"


def t2flow_bytes(top: Flow) -> bytes:
    dataflows = (_dataflow(flow, "top" if flow is top else "nested") for flow in top.with_nested())
    return document(T.workflow(*dataflows, version="1", producedBy="ppl"))


def _dataflow(flow: Flow, role: str) -> Element:
    return T.dataflow(
        T.name(flow.name),
        T.inputPorts(*map(_granular_port, flow.inputs)),
        T.outputPorts(*(T.port(T.name(name)) for name in flow.outputs)),
        T.processors(*(_processor(name, step) for name, step in flow.steps.items())),
        T.conditions(*(T.condition(control=first, target=then) for first, then in flow.controls)),
        T.datalinks(*map(_link, flow.links)),
        id=flow.identifier,
        role=role,
    )


def _granular_port(port: Port) -> Element:
    return T.port(T.name(port.name), T.depth(port.depth), T.granularDepth(port.depth))


def _link(link: Link) -> Element:
    return T.datalink(_end("sink", link.sink, link.merge), _end("source", link.source, False))


def _end(tag: str, end: End, merge: bool) -> Element:
    owner = [T.processor(end.processor)] if end.processor else []
    kind = "merge" if merge else "processor" if owner else "dataflow"
    return T(tag, *owner, T.port(end.port), type=kind)


def _processor(name: str, step: Step) -> Element:
    stages = [T.strategy(_strategy(stage)) for stage in step.strategies or ()] or [T.strategy()]
    return T.processor(
        T.name(name),
        T.inputPorts(*(T.port(T.name(port.name), T.depth(port.depth)) for port in step.inputs)),
        T.outputPorts(*map(_granular_port, step.outputs)),
        T.activities(*(_activity(a, step.inputs, step.outputs) for a in step.activities)),
        T.dispatchStack(
            _layer("Parallelize", "ParallelizeConfig", E.maxJobs(step.max_jobs)),
            _layer("ErrorBounce"),
            *([_loop(step.condition, step.run_first)] if step.condition else []),
            _layer("Failover"),
            _layer(
                "Retry", "RetryConfig", *(E(*pair) for pair in retry_settings(step.retry).items())
            ),
            _layer("Invoke"),
        ),
        T.iterationStrategyStack(T.iteration(*stages)),
    )


def retry_settings(retry: Retry) -> dict[str, float]:
    return {
        "backoffFactor": retry.backoff_factor,
        "initialDelay": retry.initial_delay_ms,
        "maxDelay": retry.max_delay_ms,
        "maxRetries": retry.max_retries,
    }


def _strategy(node: Strategy) -> Element:
    if isinstance(node, PortNode):
        return T.port(name=node.port, depth=str(node.depth))
    return T(node.kind, *map(_strategy, node.children))


def _activity(activity: Activity, inputs: Sequence[Port], outputs: Sequence[Port]) -> Element:
    def same_names(used: Sequence[Port], declared: Sequence[Port]) -> list[Element]:
        names = {port.name for port in declared}
        return [T.map({"from": p.name, "to": p.name}) for p in used if p.name in names]

    return T.activity(
        T("class", activity.java_class),
        T.inputMap(*same_names(inputs, activity.inputs)),
        T.outputMap(*same_names(outputs, activity.outputs)),
        T.configBean(T.dataflow(ref=activity.flow.identifier), encoding="dataflow")
        if activity.flow
        else _config(etree.fromstring(activity.bean)),
    )


def _loop(condition: Activity, run_first: bool) -> Element:
    xml = etree.tostring(_activity(condition, (), ()), encoding="unicode")
    fields = E.conditionXML(xml), E.runFirst(run_first), E.properties()
    return _layer("Loop", "LoopConfiguration", *fields)


def _layer(name: str, bean: str = "", *fields: Element) -> Element:
    config = E(f"{_LAYERS}.{bean}", *fields) if bean else E.null()
    return T.dispatchLayer(T("class", f"{_LAYERS}.{name}"), _config(config))


def _config(bean: Element) -> Element:
    # Without this declaration lxml would let the bean fall into the document's default namespace.
    unqualified = etree.Element(bean.tag, dict(bean.attrib), nsmap={None: ""})  # type: ignore[dict-item]
    unqualified.extend(bean)
    return T.configBean(unqualified, encoding="xstream")
