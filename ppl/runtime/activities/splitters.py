"""The XML splitters, which build the messages of a SOAP service and take them apart."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ppl.runtime.activities.base import Activity, ActivityError, Invoke, Needs, Port, Workspace
from ppl.runtime.values import Value
from ppl.runtime.xml.parsing import XmlError, parse
from ppl.runtime.xml.tree import Element, Name, element_of
from ppl.runtime.xml.writing import JDOM

type Leaf = Literal["text", "xml", "base64"]

_NIL = ((Name("nil", "http://www.w3.org/2001/XMLSchema-instance", "xsi"), "true"),)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_JAVA_SPACE = "".join(map(chr, range(0x21)))


@dataclass(frozen=True)
class Member:
    """A child or an attribute of the message's root, as the service's schema describes it."""

    name: str
    namespace: str = ""
    leaf: Leaf = "text"
    optional: bool = False
    # A wrapped array is one element around its items. An unwrapped one repeats the element.
    array: Literal["wrapped", "unwrapped"] | None = None
    item_name: str = "item"


@dataclass(frozen=True)
class Message:
    name: str
    namespace: str
    # An array has one member, which is named after its port.
    members: tuple[Member, ...]
    attributes: tuple[Member, ...] = ()
    is_array: bool = False


@dataclass(frozen=True, kw_only=True)
class _Splitter(Activity):
    message: Message

    def needs(self) -> Needs:
        return Needs(wheels=("lxml",))


@dataclass(frozen=True, kw_only=True)
class InputSplitter(_Splitter):
    def open(self, workspace: Workspace) -> Invoke:
        names = [port.name for port in self.inputs]
        build = self._array if self.message.is_array else self._structure
        return lambda *values: (JDOM.write(build(dict(zip(names, values, strict=True)))),)

    def _array(self, values: Mapping[str, Any]) -> Element:
        (member,) = self.message.members
        if not isinstance(value := values[member.name], list):
            return Element(Name(self.message.name), (self._element(member.name, value),))
        return self._wrapper(member.name, [self._element(member.name, item) for item in value])

    def _structure(self, values: Mapping[str, Any]) -> Element:
        children = [
            child
            for member in self.message.members
            if member.name in values or not member.optional
            for child in self._children(member, values.get(member.name, ""))
        ]
        name = Name(self.message.name, self.message.namespace)
        return Element(name, tuple(children), tuple(self._attributes(values)))

    def _attributes(self, values: Mapping[str, Any]) -> Iterator[tuple[Name, str]]:
        for attribute in self.message.attributes:
            # The digit sets an attribute's port apart from that of a child with the same name.
            if (value := values.get(f"1{attribute.name}", values.get(attribute.name))) is None:
                continue
            if attribute.namespace:
                raise ActivityError(f"The attribute {attribute.name} has a namespace but no prefix")
            yield Name(attribute.name), _checked(value)

    def _children(self, member: Member, value: Any) -> Sequence[Element]:
        if not isinstance(value, list):
            return [self._element(member.name, value)]
        name = member.name if member.array == "unwrapped" else member.item_name
        items = [self._element(name, item) for item in value]
        if member.array == "wrapped":
            return [
                self._wrapper(
                    member.name,
                    [_renamed(item, item.name.local, member.namespace) for item in items],
                )
            ]
        return [_renamed(item, name, member.namespace) for item in items]

    def _wrapper(self, name: str, items: Sequence[Element]) -> Element:
        empty = self._element(name, "")
        return replace(empty, content=(*empty.content, *items))

    def _element(self, name: str, text: str) -> Element:
        member = next((member for member in self.message.members if member.name == name), None)
        if member and member.leaf == "xml":
            element = _parsed(text) if text else Element(Name(name))
        elif text == "xsi:nil":
            element = Element(Name(name), attributes=_NIL)
        else:
            element = Element(Name(name), (_checked(text),))
        if member and member.namespace:
            return _renamed(element, element.name.local, member.namespace)
        return element


@dataclass(frozen=True, kw_only=True)
class OutputSplitter(_Splitter):
    def open(self, workspace: Workspace) -> Invoke:
        members = {member.name: member for member in self.message.members}
        ports = {port.name: port for port in self.outputs}

        def invoke(xml: str) -> list[Value]:
            root = _parsed(xml)
            if self.message.is_array:
                return [_items(root, self.message.members[0])]
            found: dict[str, Value] = {}
            for child in root.children:
                name = child.name.local
                if name in ports and (member := members.get(name)):
                    if member.array == "unwrapped":
                        # As in Taverna, it takes all of the root's children, whatever their names.
                        found[name] = _items(root, member)
                        break
                    found[name] = _value(child, member, ports[name])
            for attribute, text in root.attributes:
                numbered = f"1{attribute.local}"
                found[numbered if numbered in ports else attribute.local] = text
            return [
                found.get(name, _absent(port, members.get(name))) for name, port in ports.items()
            ]

        return invoke


def _value(element: Element, member: Member, port: Port) -> Value:
    if member.leaf == "xml":
        return [JDOM.write(element)] if port.depth else JDOM.write(element)
    if port.depth:
        return _items(element, member)
    if member.leaf == "text":
        return element.text
    try:
        return base64.b64decode(element.text)
    except ValueError as error:
        raise ActivityError(f"<{member.name}> does not hold base64: {error}") from error


def _items(parent: Element, member: Member) -> Value:
    if member.leaf == "xml":
        return [JDOM.write(child) for child in parent.children]
    return [child.text.strip(_JAVA_SPACE) for child in parent.children]


def _absent(port: Port, member: Member | None) -> Value:
    if port.depth:
        return []
    return f"<{port.name} />" if member and member.leaf == "xml" else ""


def _parsed(xml: str) -> Element:
    try:
        return element_of(parse(xml))
    except XmlError as error:
        raise ActivityError(str(error)) from error


def _renamed(element: Element, local: str, namespace: str) -> Element:
    others = tuple(pair for pair in element.declarations if pair[0] != element.name.prefix)
    return replace(element, name=Name(local, namespace), declarations=others)


def _checked(text: str) -> str:
    if found := _NOT_XML.search(text):
        raise ActivityError(f"XML cannot hold the character U+{ord(found[0]):04X}")
    return text
