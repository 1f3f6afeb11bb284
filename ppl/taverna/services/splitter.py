"""The XML splitters. Their message's type is described in an XML dialect of Taverna's own."""

from dataclasses import dataclass, replace
from typing import Literal

from lxml import etree

from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.activities.splitters import InputSplitter, Leaf, Member, Message, OutputSplitter
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.ports import connected, failure_without


@dataclass(frozen=True)
class Splitter(Service):
    direction: Literal["input", "output"]
    message: Message
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]

    @property
    def kind(self) -> str:
        return f"xml-{self.direction}-splitter"

    def build(self, site: Site) -> Activity:
        required = self.inputs if self.direction == "output" or self.message.is_array else ()
        if failure := failure_without(site, (port.name for port in required)):
            return failure
        runtime = InputSplitter if self.direction == "input" else OutputSplitter
        return runtime(
            message=self.message, inputs=connected(self.inputs, site.inputs), outputs=self.outputs
        )


def from_description(
    direction: Literal["input", "output"],
    extensions: etree._Element,
    inputs: tuple[Port, ...],
    outputs: tuple[Port, ...],
) -> Splitter:
    """Raises ValueError if the description or the ports are not a splitter's."""
    parts, whole = (inputs, outputs) if direction == "input" else (outputs, inputs)
    if not len(extensions) or len(whole) != 1 or whole[0].depth or any(p.depth > 1 for p in parts):
        raise ValueError("its type or its ports are not those of a splitter")
    types = _Types(extensions)
    root = extensions[0]
    name, namespace = root.get("name") or root.get("typename", ""), _namespace(root)
    if _is_array(root):
        if len(parts) != 1:
            raise ValueError("a splitter for an array must have one port for it")
        only = Member(parts[0].name, leaf=types.leaf(root))
        message = Message(name, namespace, (only,), is_array=True)
    else:
        message = Message(
            name,
            namespace,
            tuple(types.member(child, namespace) for child in root.iterfind("{*}elements/*")),
            tuple(
                Member(attribute.get("name", ""), _namespace(attribute))
                for attribute in root.iterfind("{*}attributes/*")
            ),
        )
    return Splitter(direction, message, tuple(replace(p, leaf="text") for p in inputs), outputs)


class _Types:
    """A type is described where it first occurs. Later, an `id` refers to its `qname`."""

    def __init__(self, extensions: etree._Element) -> None:
        self._arrays = {array.get("qname"): array for array in extensions.iter("{*}arraytype")}

    def member(self, node: etree._Element, root_namespace: str) -> Member:
        namespace = _namespace(node)
        # Early versions recorded the namespace of a simple child's type in place of its own.
        if _is_simple(node) and "XMLSchema" in namespace and "http://www.w3.org" in namespace:
            namespace = root_namespace
        optional = _flag(node, "optional")
        member = Member(node.get("name", ""), namespace, self.leaf(node), optional)
        if not _is_array(node):
            return member
        array, item = self._definition(node), self._item(node)
        wrapped = _flag(array, "wrapped") if array.get("wrapped") else not _flag(array, "unbounded")
        return replace(
            member,
            array="wrapped" if wrapped else "unwrapped",
            item_name=item.get("name") or item.get("typename", ""),
        )

    def leaf(self, node: etree._Element) -> Leaf:
        if _is_array(node):
            return "text" if _is_simple(self._item(node)) else "xml"
        if not _is_simple(node):
            return "xml"
        return "base64" if node.get("typename") == "base64Binary" else "text"

    def _definition(self, array: etree._Element) -> etree._Element:
        return self._arrays.get(array.get("id", ""), array)

    def _item(self, array: etree._Element) -> etree._Element:
        if (item := self._definition(array).find("{*}elementtype/*")) is None:
            raise ValueError(f"the array {array.get('name')!r} has no type for its items")
        return item


def _is_array(node: etree._Element) -> bool:
    return node.tag.endswith("arraytype")


def _is_simple(node: etree._Element) -> bool:
    return node.tag.endswith("basetype")


def _flag(node: etree._Element, name: str) -> bool:
    return node.get(name, "").lower() == "true"


def _namespace(node: etree._Element) -> str:
    return (node.get("id") or node.get("qname", "")).rpartition("}")[0].removeprefix("{")
