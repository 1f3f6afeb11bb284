"""The configuration of each kind of activity, as a .t2flow holds it: a serialised Java bean."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from ppl.runtime.activities.base import Port
from ppl.taverna.diagnostics import Position, WorkflowError
from ppl.taverna.readers.documents import Element, parse_xml, port_depth
from ppl.taverna.services.base import Service
from ppl.taverna.services.component import Component
from ppl.taverna.services.constant import Constant
from ppl.taverna.services.external import External
from ppl.taverna.services.faulty import Misconfigured
from ppl.taverna.services.script import Script
lazy from ppl.runtime.activities.spreadsheet import Span
lazy from ppl.taverna.services import splitter, tool
lazy from ppl.taverna.services.rest import Rest
lazy from ppl.taverna.services.spreadsheet import Spreadsheet
lazy from ppl.taverna.services.xpath import XPath

COORDINATES = ("groupId", "artifactId", "version")


def short_name(java_class: str) -> str:
    """Packages were renamed between versions of Taverna, but classes were not."""
    return java_class.strip().rpartition(".")[2]


def service(java_class: str, bean: Element | None) -> Service:
    if (known := _READERS.get(short_name(java_class))) is None:
        return External("plug-in", java_class.strip())
    kind, read = known
    if bean is None:
        return Misconfigured(kind, "it is empty")
    try:
        return read(bean)
    except ValueError as error:
        return Misconfigured(kind, str(error))
    except WorkflowError as error:
        return Misconfigured(kind, error.diagnostic.reason.rstrip("."))


def _text(bean: Element, path: str) -> str:
    if (text := bean.findtext(path)) is None:
        raise ValueError(f"it has no <{path}>")
    return text


def _word(bean: Element, path: str) -> str:
    return bean.findtext(path, "").strip()


def _ports(bean: Element, side: str) -> tuple[Port, ...]:
    return tuple(map(_port, bean.iterfind(f"{side}/*")))


def _pairs(bean: Element, path: str) -> list[tuple[str, str]]:
    return [(key.text or "", value.text or "") for key, value in bean.iterfind(f"{path}/*")]


def _port(definition: Element) -> Port:
    binary = _word(definition, "translatedElementType") == "[B"
    depth = port_depth(_text(definition, "depth"), Position())
    return Port(_text(definition, "name"), depth, "bytes" if binary else "text")


def _constant(bean: Element) -> Service:
    return Constant(_text(bean, "value"))


def _script(bean: Element) -> Service:
    artifacts = [
        ":".join(_text(artifact, part).strip() for part in COORDINATES)
        for artifact in bean.iterfind("artifactDependencies/*")
    ]
    listed = [*bean.iterfind("dependencies/*"), *bean.iterfind("localDependencies/*")]
    return Script(
        text=_text(bean, "script"),
        inputs=_ports(bean, "inputs"),
        outputs=_ports(bean, "outputs"),
        jars=tuple(dict.fromkeys([*artifacts, *(jar.text.strip() for jar in listed if jar.text)])),
    )


def _tool(bean: Element) -> Service:
    return tool.from_bean(bean)


def _xpath(bean: Element) -> Service:
    return XPath(_text(bean, "xpathExpression"), dict(_pairs(bean, "xpathNamespaceMap")))


def _rest(bean: Element) -> Service:
    accept = bean.findtext("acceptsHeaderValue")
    headers = {"Accept": accept} if accept else {}
    return Rest(
        method=_text(bean, "httpMethod").strip(),
        url=_text(bean, "urlSignature").strip(),
        headers=headers | {name: text for name, text in _pairs(bean, "otherHTTPHeaders") if name},
        content_type=bean.findtext("contentTypeForUpdates", ""),
        binary=_word(bean, "outgoingDataFormat") == "Binary",
        escape=_word(bean, "escapeParameters") != "false",
    )


def _spreadsheet(bean: Element) -> Service:
    return Spreadsheet(
        rows=_span(bean, "rowRange"),
        columns=_span(bean, "columnRange"),
        port_names=dict(_pairs(bean, "columnNames")),
        ignore_blank_rows=_word(bean, "ignoreBlankRows") == "true",
        empty_cell_policy=_word(bean, "emptyCellPolicy") or "EMPTY_STRING",
        empty_cell_value=bean.findtext("emptyCellValue", ""),
        output_format=_word(bean, "outputFormat") or "PORT_PER_COLUMN",
        delimiter=bean.findtext("csvDelimiter", ","),
    )


def _span(bean: Element, path: str) -> Span:
    excluded = bean.iterfind(f"{path}/excludes/*")
    excludes = tuple(Span(int(_text(e, "start")), int(_text(e, "end"))) for e in excluded)
    return Span(int(_text(bean, f"{path}/start")), int(_text(bean, f"{path}/end")), excludes)


def _splitter(direction: Literal["input", "output"], bean: Element) -> Service:
    description = parse_xml(_text(bean, "wrappedTypeXML").encode())
    return splitter.from_description(
        direction, description, _ports(bean, "inputs"), _ports(bean, "outputs")
    )


def _component(bean: Element) -> Service:
    version = bean.findtext("componentVersion")
    return Component(
        _text(bean, "registryBase"),
        _text(bean, "familyName"),
        _text(bean, "componentName"),
        int(version) if version else None,
    )


def _external(protocol: str, target: str, address: str, bean: Element) -> Service:
    return External(
        protocol, *(str(bean.xpath(f"normalize-space({q})")) for q in (target, address))
    )


# By class: the protocol, and XPath queries for what is called and where that is.
_EXTERNAL = {
    "WSDLActivity": ("wsdl", "operation", "wsdl"),
    "SoaplabActivity": ("soaplab", "endpoint", "''"),
    "BiomartActivity": (
        "biomart",
        "*[local-name()='MartDataset']/@name",
        "*[local-name()='MartService']/@location",
    ),
    "BiomobyActivity": ("biomoby", "serviceName", "mobyEndpoint"),
    "BiomobyObjectActivity": ("biomoby", "serviceName", "mobyEndpoint"),
    "MobyParseDatatypeActivity": ("biomoby", "datatypeName", "registryEndpoint"),
    "RshellActivity": ("rshell", "connectionSettings/host", "''"),
    "InteractionActivity": ("interaction", "presentationOrigin", "''"),
    "ApiConsumerActivity": ("apiconsumer", "concat(className, '.', methodName)", "''"),
}

_READERS: dict[str, tuple[str, Callable[[Element], Service]]] = {
    "StringConstantActivity": ("constant", _constant),
    "BeanshellActivity": ("beanshell", _script),
    "LocalworkerActivity": ("beanshell", _script),
    "ExternalToolActivity": ("tool", _tool),
    "XPathActivity": ("xpath", _xpath),
    "UseCaseActivity": ("tool", _tool),
    "RESTActivity": ("rest", _rest),
    "SpreadsheetImportActivity": ("spreadsheet", _spreadsheet),
    "XMLInputSplitterActivity": ("xml-input-splitter", partial(_splitter, "input")),
    "XMLOutputSplitterActivity": ("xml-output-splitter", partial(_splitter, "output")),
    "ComponentActivity": ("component", _component),
    **{name: (entry[0], partial(_external, *entry)) for name, entry in _EXTERNAL.items()},
}
