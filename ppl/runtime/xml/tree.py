"""An XML tree as dom4j and JDOM hold it: names carry their namespace wherever they are moved."""

from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from ppl.runtime.xml.parsing import Parsed, is_marker, precedes_cdata

XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"


class Name(NamedTuple):
    local: str
    uri: str = ""
    prefix: str = ""

    def __str__(self) -> str:
        return f"{self.prefix}:{self.local}" if self.prefix else self.local


@dataclass(frozen=True, slots=True)
class CData:
    text: str


@dataclass(frozen=True, slots=True)
class Comment:
    text: str


@dataclass(frozen=True, slots=True)
class Instruction:
    target: str
    text: str


@dataclass(frozen=True, slots=True)
class Element:
    name: Name
    content: tuple[Content, ...] = ()
    attributes: tuple[tuple[Name, str], ...] = ()
    # The prefixes and URIs declared on this very element, used or not.
    declarations: tuple[tuple[str, str], ...] = ()

    @property
    def children(self) -> list[Element]:
        return [node for node in self.content if isinstance(node, Element)]

    @property
    def text(self) -> str:
        """The text directly inside this element."""
        return "".join(
            node if isinstance(node, str) else node.text
            for node in self.content
            if isinstance(node, str | CData)
        )


type Content = str | CData | Comment | Instruction | Element


def content_of(node: Parsed) -> Content:
    if node.tag is etree.Comment:
        return Comment(node.text or "")
    if node.tag is etree.PI:
        return Instruction(node.target, node.text or "")
    return element_of(node)


def element_of(root: Parsed) -> Element:
    # Only a walk tells an element's own declarations from those that it inherits.
    events = ("start-ns", "start", "end", "comment", "pi")
    declared: list[tuple[str, str]] = []
    declarations: list[tuple[tuple[str, str], ...]] = []
    contents: list[list[Content]] = [[]]
    node: Parsed
    for event, node in etree.iterwalk(root, events):
        if event == "start-ns":
            declared.append(node)
        elif event == "start":
            declarations.append(tuple(declared))
            declared.clear()
            contents.append([node.text] if node.text else [])
        elif event == "end":
            uri, local = _split(node.tag)
            element = Element(
                Name(local, uri, node.prefix or ""),
                tuple(contents.pop()),
                tuple((attribute_name(node, key), value) for key, value in node.items()),
                declarations.pop(),
            )
            if node is root:
                break
            contents[-1] += [element, *_tail(node)]
        else:
            contents[-1] += _tail(node) if is_marker(node) else [content_of(node), *_tail(node)]
    return element


def _tail(node: Parsed) -> list[Content]:
    if precedes_cdata(node):
        return [CData(node.tail or "")]
    return [node.tail] if node.tail else []


def attribute_name(element: Parsed, key: str) -> Name:
    uri, local = _split(key)
    if not uri:
        return Name(local)
    # Several prefixes can stand for one namespace, and only XPath reveals which was written.
    written = element.xpath(
        "name(@*[local-name() = $local and namespace-uri() = $uri])", local=local, uri=uri
    )
    return Name(local, uri, written.partition(":")[0])


def _split(tag: str) -> tuple[str, str]:
    uri, _, local = tag.rpartition("}")
    return uri[1:], local
