"""The configuration of each kind of activity, as a .t2flow holds it: a serialised Java bean."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ppl.runtime.activities.base import Port
from ppl.taverna.diagnostics import Position, WorkflowError
from ppl.taverna.readers.documents import Element, port_depth
from ppl.taverna.services.base import Service
from ppl.taverna.services.component import Component
from ppl.taverna.services.constant import Constant
from ppl.taverna.services.external import External
from ppl.taverna.services.faulty import Misconfigured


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


def _port(definition: Element) -> Port:
    binary = definition.findtext("translatedElementType", "").strip() == "[B"
    depth = port_depth(_text(definition, "depth"), Position())
    return Port(_text(definition, "name"), depth, "bytes" if binary else "text")


def _constant(bean: Element) -> Service:
    return Constant(_text(bean, "value"))


def _script(bean: Element) -> Service:
    from ppl.taverna.services.script import Script

    artifacts = [
        ":".join(_text(artifact, part).strip() for part in ("groupId", "artifactId", "version"))
        for artifact in bean.iterfind("artifactDependencies/*")
    ]
    listed = [*bean.iterfind("dependencies/*"), *bean.iterfind("localDependencies/*")]
    return Script(
        text=_text(bean, "script"),
        inputs=tuple(map(_port, bean.iterfind("inputs/*"))),
        outputs=tuple(map(_port, bean.iterfind("outputs/*"))),
        jars=tuple(dict.fromkeys([*artifacts, *(jar.text.strip() for jar in listed if jar.text)])),
    )


def _tool(bean: Element) -> Service:
    from ppl.taverna.services import tool

    return tool.from_bean(bean)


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
    "ComponentActivity": ("component", _component),
    **{name: (entry[0], partial(_external, *entry)) for name, entry in _EXTERNAL.items()},
}
