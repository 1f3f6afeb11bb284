"""What a query selects, with the string value and the XML that dom4j gives each kind of node."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from lxml import etree

from ppl.runtime.xml.parsing import Parsed, precedes_cdata
from ppl.runtime.xml.tree import CData, attribute_name, content_of
from ppl.runtime.xml.writing import DOM4J, declaration_name

_string_value = etree.XPath("string()", smart_strings=False)


@dataclass(frozen=True, slots=True)
class Node(ABC):
    # What lxml's XPath gave.
    source: Parsed

    def string_value(self) -> str:
        return str(self.source)

    @abstractmethod
    def as_xml(self) -> str: ...


class TextNode(Node):
    def as_xml(self) -> str:
        if self.source.is_tail and precedes_cdata(self.source.getparent()):
            return DOM4J.write(CData(self.string_value()))
        return self.string_value()


class AttributeNode(Node):
    def as_xml(self) -> str:
        return f'{attribute_name(self.source.getparent(), self.source.attrname)}="{self.source}"'


class NamespaceNode(Node):
    def string_value(self) -> str:
        return str(self.source[1])

    def as_xml(self) -> str:
        return f'{declaration_name(self.source[0])}="{self.string_value()}"'


class MarkupNode(Node):
    """An element, a comment or a processing instruction."""

    def string_value(self) -> str:
        return str(_string_value(self.source)) if len(self.source) else self.source.text or ""

    def as_xml(self) -> str:
        return DOM4J.write(content_of(self.source))


class DocumentNode(MarkupNode):
    """Its source is the root element."""

    def as_xml(self) -> str:
        root = self.source
        top = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
        body = "".join(DOM4J.write(content_of(node)) for node in top)
        doctype = root.getroottree().docinfo.doctype
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}{body}'


def node_of(selected: Parsed) -> Node:
    if isinstance(selected, tuple):
        return NamespaceNode(selected)
    if not isinstance(selected, str):
        return MarkupNode(selected)
    return AttributeNode(selected) if selected.is_attribute else TextNode(selected)  # type: ignore[attr-defined]
