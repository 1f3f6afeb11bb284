"""One function for each kind of activity. Each gives a processor that holds it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lxml import etree

from ppl.runtime.activities.base import Port
from tools.authoring.design import Activity, Flow, Step, ports
from tools.authoring.markup import E, Element

_PACKAGE = "net.sf.taverna.t2.activities"
_PORT_BEAN = (
    "net.sf.taverna.t2.workflowmodel.processor.activity.config.Activity{}PortDefinitionBean"
)
_TOOL_BEAN = "de.uni__luebeck.inb.knowarc.usecases.Script{}"
_LOCAL_MECHANISM = "789663B8-DA91-428A-9F7D-B3F3DA185FD4"


def activity(
    java_class: str,
    bean: str | Element,
    inputs: str = "",
    outputs: str = "",
    *,
    type_name: str = "unknown",
    configuration: Mapping[str, Any] | None = None,
    flow: Flow | None = None,
) -> Step:
    """Any activity, from its class (such as "wsdl.WSDLActivity") and its bean's XML."""
    xml = bean if isinstance(bean, str) else etree.tostring(bean, encoding="unicode")
    made = Activity(
        ports(inputs),
        ports(outputs),
        f"{_PACKAGE}.{java_class}",
        xml,
        type_name,
        configuration,
        flow,
    )
    return Step((made,), made.inputs, made.outputs)


def constant(value: str) -> Step:
    return activity(
        "stringconstant.StringConstantActivity",
        E(f"{_PACKAGE}.stringconstant.StringConstantConfigurationBean", E.value(value)),
        outputs="value",
        type_name="constant",
        configuration={"string": value},
    )


def script(text: str, inputs: str = "", outputs: str = "", *, jars: Sequence[str] = ()) -> Step:
    """`jars` are the names of local files."""
    bean = E(
        f"{_PACKAGE}.beanshell.BeanshellActivityConfigurationBean",
        E.script(text),
        E.dependencies(),
        E.classLoaderSharing("workflow"),
        E.localDependencies(*map(E.string, jars)),
        E.artifactDependencies(),
        E.inputs(*(_definition("Input", port) for port in ports(inputs))),
        E.outputs(*(_definition("Output", port) for port in ports(outputs))),
    )
    return activity(
        "beanshell.BeanshellActivity",
        bean,
        inputs,
        outputs,
        type_name="beanshell",
        configuration={"script": text, **({"localDependency": list(jars)} if jars else {})},
    )


def _definition(side: str, port: Port) -> Element:
    java_type = "[B" if port.leaf == "bytes" else "java.lang.String"
    return E(
        _PORT_BEAN.format(side),
        E.name(port.name),
        E.depth(port.depth),
        E.mimeTypes(),
        E.translatedElementType(java_type) if side == "Input" else E.granularDepth(port.depth),
    )


def nested(flow: Flow, outputs: str | None = None) -> Step:
    """`outputs` gives the depths of the workflow's outputs, if they are not all 0."""
    return activity(
        "dataflow.DataflowActivity",
        "",
        " ".join(f"{port.name}:{port.depth}" for port in flow.inputs),
        " ".join(flow.outputs) if outputs is None else outputs,
        type_name="nested-workflow",
        configuration={"nestedWorkflow": flow.name},
        flow=flow,
    )


def xpath(expression: str, **namespaces: str) -> Step:
    bean = E(
        f"{_PACKAGE}.xpath.XPathActivityConfigurationBean",
        E.xmlDocument(),
        E.xpathExpression(expression),
        E.xpathNamespaceMap(*(E.entry(*map(E.string, pair)) for pair in namespaces.items())),
    )
    mappings = [{"prefix": prefix, "uri": uri} for prefix, uri in namespaces.items()]
    return activity(
        "xpath.XPathActivity",
        bean,
        "xml_text",
        "nodelist:1 nodelistAsXML:1 firstNode firstNodeAsXML",
        type_name="xpath",
        configuration={"xpathExpression": expression, "xpathNamespaceMap": mappings},
    )


def rest(
    url: str,
    method: str = "GET",
    *,
    headers: Mapping[str, str] | None = None,
    binary: bool = False,
    escape: bool = True,
) -> Step:
    headers = {"Accept": "text/plain", "Content-Type": "text/plain", **(headers or {})}
    others = [pair for pair in headers.items() if pair[0] not in ("Accept", "Content-Type")]
    flags = {
        "outgoingDataFormat": "Binary" if binary else "String",
        "sendHTTPExpectRequestHeader": False,
        "showRedirectionOutputPort": True,
        "showActualUrlPort": True,
        "showResponseHeadersPort": True,
        "escapeParameters": escape,
    }
    bean = E(
        f"{_PACKAGE}.rest.RESTActivityConfigurationBean",
        E.httpMethod(method),
        E.urlSignature(url),
        E.acceptsHeaderValue(headers["Accept"]),
        E.contentTypeForUpdates(headers["Content-Type"]),
        *(E(name, value) for name, value in flags.items()),
        E.otherHTTPHeaders(*(E.list(*map(E.string, pair)) for pair in others)),
        E.activityInputs(),
    )
    request = {
        "httpMethod": method,
        "absoluteURITemplate": url,
        "headers": [{"header": name, "value": value} for name, value in headers.items()],
    }
    names = dict.fromkeys(re.findall(r"\{(\w+)}", " ".join([url, *headers.values()])))
    return activity(
        "rest.RESTActivity",
        bean,
        " ".join([*names, "inputBody"] if method in ("POST", "PUT") else names),
        "responseBody status redirection actualURL responseHeaders:1",
        type_name="rest",
        configuration={"request": request, **flags},
    )


def tool(
    command: str,
    inputs: str = "",
    *,
    files: str = "",
    outputs: Mapping[str, str] | None = None,
    return_codes: Sequence[int] = (0,),
) -> Step:
    """`inputs` replace their %%tags%%, `files` are written, and `outputs` maps ports to paths."""
    produced = dict(zip(ports(" ".join(outputs or {})), (outputs or {}).values(), strict=True))
    description = E.useCaseDescription(
        E.usecaseid(),
        E.description(),
        E.command(command),
        E.preparingTimeoutInSeconds(1200),
        E.executionTimeoutInSeconds(1800),
        *map(E, ("tags", "REs", "queue__preferred", "queue__deny", "static__inputs")),
        E.inputs(
            *(_tool_input(port, file=False) for port in ports(inputs)),
            *(_tool_input(port, file=True) for port in ports(files)),
        ),
        E.outputs(*(_tool_output(port, path) for port, path in produced.items())),
        *(E(f"include{stream}", True) for stream in ("StdIn", "StdOut", "StdErr")),
        E.validReturnCodes(*map(E.int, return_codes)),
    )
    bean = E(
        f"{_PACKAGE}.externaltool.ExternalToolActivityConfigurationBean",
        E.mechanismType(_LOCAL_MECHANISM),
        E.mechanismName("default local"),
        E.mechanismXML("<localInvocation><shellPrefix>/bin/sh -c</shellPrefix></localInvocation>"),
        E.externaltoolid(),
        description,
        E.edited(False),
    )
    return activity(
        "externaltool.ExternalToolActivity",
        bean,
        f"{inputs} {files} STDIN",
        " ".join([*(outputs or {}), "STDOUT", "STDERR"]),
        type_name="tool",
    )


def _tool_input(port: Port, *, file: bool) -> Element:
    settings = E(
        _TOOL_BEAN.format("InputUser"),
        E.tag(port.name),
        E.file(file),
        E.tempFile(False),
        E.binary(port.leaf == "bytes"),
        E.charsetName("UTF-8"),
        E.forceCopy(False),
        E.list(port.depth > 0),
        E.concatenate(False),
        E.mime(),
    )
    return E.entry(E.string(port.name), settings)


def _tool_output(port: Port, path: str) -> Element:
    settings = E(
        _TOOL_BEAN.format("Output"), E.path(path), E.binary(port.leaf == "bytes"), E.mime()
    )
    return E.entry(E.string(port.name), settings)
