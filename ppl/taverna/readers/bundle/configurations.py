"""The configuration of each kind of activity, as a bundle holds it: JSON."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from ppl.runtime.activities.base import Port
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.readers import beans
from ppl.taverna.readers.bundle.rdf import last_segment
from ppl.taverna.readers.documents import parse_xml
from ppl.taverna.services.base import Service
from ppl.taverna.services.component import Component
from ppl.taverna.services.constant import Constant
from ppl.taverna.services.external import External
from ppl.taverna.services.faulty import Misconfigured, Unconfigured
from ppl.taverna.services.script import Script
lazy from ppl.runtime.activities.spreadsheet import Span
lazy from ppl.taverna.services import splitter, tool
lazy from ppl.taverna.services.rest import Rest
lazy from ppl.taverna.services.spreadsheet import Spreadsheet
lazy from ppl.taverna.services.xpath import XPath


@dataclass(frozen=True)
class Configuration:
    settings: Mapping[str, Any]
    # From the oldest generation's RDF, whose vocabulary matches the JSON only for some activities.
    inline: bool = False


@dataclass(frozen=True)
class _Activity:
    settings: Mapping[str, Any]
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


def service(
    type_name: str,
    configuration: Configuration | None,
    inputs: tuple[Port, ...],
    outputs: tuple[Port, ...],
) -> Service:
    """`type_name` is the end of the activity's type URI, such as "xml-splitter/in"."""
    if external := _EXTERNAL.get(type_name):
        return _external(configuration.settings if configuration else {}, *external)
    if type_name not in _READERS:
        return External("plug-in", type_name)
    kind, read = _READERS[type_name]
    if configuration is None or (configuration.inline and kind not in ("beanshell", "constant")):
        return Unconfigured(kind)
    try:
        return read(_Activity(configuration.settings, inputs, outputs)) or Unconfigured(kind)
    except ValueError as error:
        return Misconfigured(kind, str(error))
    except WorkflowError as error:
        return Misconfigured(kind, error.diagnostic.reason.rstrip("."))


def _get[Field](owner: object, key: str, kind: type[Field], default: Field | None = None) -> Field:
    value = owner.get(key) if isinstance(owner, dict) else None
    value = default if value is None else value
    if not isinstance(value, kind):
        raise ValueError(f"'{key}' is missing, or is not of the type {kind.__name__}")
    return value


def _each(owner: Mapping[str, Any], key: str) -> list[Any]:
    """Inline RDF cannot tell a list of one from its item."""
    value = owner.get(key) or []
    return value if isinstance(value, list) else [value]


def _mapping(owner: Mapping[str, Any], key: str, name: str, value: str) -> dict[str, str]:
    return {_get(pair, name, str, ""): _get(pair, value, str, "") for pair in _each(owner, key)}


def _constant(activity: _Activity) -> Service:
    return Constant(_get(activity.settings, "string", str))


def _script(activity: _Activity) -> Service:
    settings = activity.settings
    binary = {
        last_segment(_get(definition, "definesInputPort", str))
        for definition in _each(settings, "inputPortDefinition")
        if _get(definition, "dataType", str, "") in ("java:[B", "java:%5BB")
    }
    artifacts = [
        ":".join(_get(artifact, part, str) for part in beans.COORDINATES)
        for artifact in _each(settings, "mavenDependency")
    ]
    return Script(
        text=_get(settings, "script", str),
        inputs=tuple(replace(p, leaf="bytes") if p.name in binary else p for p in activity.inputs),
        outputs=activity.outputs,
        jars=(*artifacts, *map(str, _each(settings, "localDependency"))),
    )


def _tool(activity: _Activity) -> Service | None:
    return tool.from_json(activity.settings)


def _xpath(activity: _Activity) -> Service:
    namespaces = _mapping(activity.settings, "xpathNamespaceMap", "prefix", "uri")
    return XPath(_get(activity.settings, "xpathExpression", str), namespaces)


def _rest(activity: _Activity) -> Service:
    request = _get(activity.settings, "request", dict)
    headers = _mapping(request, "headers", "header", "value")
    content_type = headers.pop("Content-Type", "")
    headers.pop("Expect", None)
    return Rest(
        method=_get(request, "httpMethod", str),
        url=_get(request, "absoluteURITemplate", str).strip(),
        headers={
            name: text for name, text in headers.items() if name and (text or name != "Accept")
        },
        content_type=content_type,
        binary=activity.settings.get("outgoingDataFormat") == "Binary",
        escape=_get(activity.settings, "escapeParameters", bool, True),
    )


def _spreadsheet(activity: _Activity) -> Service:
    settings = activity.settings
    return Spreadsheet(
        rows=_span(_get(settings, "rowRange", dict)),
        columns=_span(_get(settings, "columnRange", dict)),
        port_names=_mapping(settings, "columnNames", "column", "port"),
        ignore_blank_rows=_get(settings, "ignoreBlankRows", bool, False),
        empty_cell_policy=_get(settings, "emptyCellPolicy", str, "EMPTY_STRING"),
        empty_cell_value=_get(settings, "emptyCellValue", str, ""),
        output_format=_get(settings, "outputFormat", str, "PORT_PER_COLUMN"),
        delimiter=_get(settings, "csvDelimiter", str, ","),
    )


def _span(span: Mapping[str, Any]) -> Span:
    excludes = (Span(_get(s, "start", int), _get(s, "end", int)) for s in _each(span, "excludes"))
    return Span(_get(span, "start", int), _get(span, "end", int), tuple(excludes))


def _splitter(direction: Literal["input", "output"], activity: _Activity) -> Service:
    description = parse_xml(_get(activity.settings, "wrappedType", str).encode())
    return splitter.from_description(direction, description, activity.inputs, activity.outputs)


def _component(activity: _Activity) -> Service:
    settings = activity.settings
    return Component(
        _get(settings, "registryBase", str),
        _get(settings, "familyName", str),
        _get(settings, "componentName", str),
        _get(settings, "componentVersion", int) if "componentVersion" in settings else None,
    )


def _external(settings: Mapping[str, Any], protocol: str, *paths: str) -> Service:
    def at(path: str) -> str:
        value: Any = settings
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    if protocol == "biomart":
        try:
            return beans.service("BiomartActivity", parse_xml(at("martQuery").encode()))
        except WorkflowError, UnicodeError:
            return External(protocol, "")
    if protocol == "apiconsumer":
        found = [".".join(filter(None, map(at, paths)))]
    else:
        found = [at(path) for path in paths]
    return External(protocol, *found)


# By type: the protocol, and the paths of what is called and where that is.
_EXTERNAL = {
    "wsdl": ("wsdl", "operation.name", "operation.wsdl"),
    "soaplab": ("soaplab", "endpoint"),
    "biomart": ("biomart",),
    "biomoby/service": ("biomoby", "serviceName", "mobyEndpoint"),
    "biomoby/object": ("biomoby", "serviceName", "mobyEndpoint"),
    "biomoby/parser": ("biomoby", "datatypeName", "registryEndpoint"),
    "rshell": ("rshell", "connection.hostname"),
    "interaction": ("interaction", "presentationOrigin"),
    "apiconsumer": ("apiconsumer", "className", "methodName"),
}

_READERS: dict[str, tuple[str, Callable[[_Activity], Service | None]]] = {
    "constant": ("constant", _constant),
    "beanshell": ("beanshell", _script),
    "tool": ("tool", _tool),
    "xpath": ("xpath", _xpath),
    "rest": ("rest", _rest),
    "spreadsheet-import": ("spreadsheet", _spreadsheet),
    "xml-splitter/in": ("xml-input-splitter", partial(_splitter, "input")),
    "xml-splitter/out": ("xml-output-splitter", partial(_splitter, "output")),
    "component": ("component", _component),
}
