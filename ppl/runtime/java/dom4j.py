"""Reading XML and querying it with dom4j. The only change allowed is to declare a prefix."""

import functools
import re
import threading
from dataclasses import dataclass, field

from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.lists import ArrayList
from ppl.runtime.java.readers import Reader, StringReader
from ppl.runtime.java.throwables import IllegalArgumentException, JavaException, RuntimeException
from ppl.runtime.java.utf16 import from_units, to_units
lazy from ppl.runtime.xml import nodes
lazy from ppl.runtime.xml.parsing import XmlError, parse
lazy from ppl.runtime.xml.query import Query

# To dom4j, a declaration that was added is a child of its element.
_MAY_SELECT_DECLARATION = re.compile(r"node\s*\(|namespace\s*::|//\s*\.")

_DECLARED_ENCODING = re.compile(r"""<\?xml[^>]*encoding\s*=\s*["']([^"']*)""")


class DocumentException(JavaException, package="org.dom4j"): ...


class InvalidXPathException(IllegalArgumentException, package="org.dom4j"): ...


class XPathException(RuntimeException, package="org.dom4j"): ...


@dataclass(frozen=True)
class Namespace:
    prefix: str
    uri: str


@dataclass
class _Notes:
    """What all the nodes of a document share."""

    # The prefixes that the script declared on the root.
    added: dict[str, str] = field(default_factory=dict)
    encoding: str = "UTF-8"


class Node:
    def __init__(self, node: nodes.Node, notes: _Notes) -> None:
        self.node = node
        self.notes = notes

    def string_value(self) -> str:
        return to_units(self.node.string_value())

    def as_xml(self) -> str:
        return to_units(self.node.as_xml())

    def text(self) -> str:
        return self.string_value()

    def select_nodes(self, expression: str) -> ArrayList:
        return ArrayList(self._select(expression))

    def select_first(self, expression: str) -> Node | None:
        return next(iter(self._select(expression)), None)

    def value_of(self, expression: str) -> str:
        self._evaluate(expression)  # it must be an expression by itself
        return to_units(str(self._evaluate(f"string({expression})")))

    def _select(self, expression: str) -> list[Node]:
        found = self._evaluate(expression)
        if not isinstance(found, list):
            raise Unsupported(f"the XPath {expression}, which gives no nodes,")
        return [self._wrap(node) for node in found]

    def _evaluate(self, expression: str) -> list[nodes.Node] | str | float | bool:
        raise Unsupported("an XPath that starts at neither a document nor an element")

    def _wrap(self, node: nodes.Node) -> Node:
        if isinstance(node, nodes.DocumentNode):
            return Document(node, self.notes)
        is_element = isinstance(node, nodes.MarkupNode) and isinstance(node.source.tag, str)
        return (Element if is_element else Leaf)(node, self.notes)


class Leaf(Node):
    """Text, an attribute, a comment or an instruction."""


class _Branch(Node):
    def as_xml(self) -> str:
        if self.notes.added and self.node.source.getparent() is None:
            raise Unsupported("writing out an element that was changed")
        return super().as_xml()

    def _evaluate(self, expression: str) -> list[nodes.Node] | str | float | bool:
        if self.notes.added and _MAY_SELECT_DECLARATION.search(expression):
            raise Unsupported(f"the XPath {expression}, on a document that was changed,")
        prefixes = tuple((self.notes.added | self.node.source.nsmap).items())
        try:
            return _query(expression, prefixes, threading.get_ident()).select(self.node)
        except XmlError as error:
            raise XPathException(to_units(str(error))) from None


class Document(_Branch):
    def as_xml(self) -> str:
        if self.notes.encoding != "UTF-8":
            raise Unsupported(f"writing out a document in {self.notes.encoding}")
        return super().as_xml()

    def text(self) -> str:
        return ""

    def root(self) -> Element:
        return Element(nodes.MarkupNode(self.node.source), self.notes)


class Element(_Branch):
    def declare(self, namespace: Namespace) -> None:
        if self.node.source.getparent() is not None or not namespace.uri:
            raise Unsupported("declaring that namespace")
        self.notes.added.setdefault(namespace.prefix, from_units(namespace.uri))

    def name(self) -> str:
        return to_units(self.node.source.tag.rpartition("}")[2])

    def text(self) -> str:
        source = self.node.source
        return to_units("".join([source.text or "", *(child.tail or "" for child in source)]))

    def trimmed_text(self) -> str:
        return " ".join(re.findall(r"[^ \t\n\r\f]+", self.text()))

    def attribute_value(self, name: str) -> str | None:
        items = self.node.source.items()
        return next((to_units(v) for key, v in items if key.rpartition("}")[2] == name), None)

    def _children(self, name: str | None) -> list[Element]:
        found = map(nodes.MarkupNode, self.node.source.iterchildren("*"))
        children = (Element(node, self.notes) for node in found)
        return [child for child in children if name is None or child.name() == name]

    def elements(self, name: str | None = None) -> ArrayList:
        return ArrayList(self._children(name))

    def element(self, name: str) -> Element | None:
        return next(iter(self._children(name)), None)

    def element_text(self, name: str) -> str | None:
        return child.text() if (child := self.element(name)) else None


class SAXReader:
    def __init__(self, validates: bool = False) -> None:
        if validates:
            raise Unsupported("validating XML")

    def include_declarations(self, wanted: bool) -> None:
        if wanted:
            raise Unsupported("keeping a DTD's declarations")

    def read(self, source: Reader) -> Document:
        try:
            return Document(nodes.DocumentNode(parse(from_units(source.read_rest()))), _Notes())
        except XmlError as error:
            raise DocumentException(to_units(str(error))) from None
        finally:
            source.close()


def parse_text(text: str) -> Document:
    document = SAXReader().read(StringReader(text))
    declared = _DECLARED_ENCODING.match(text.lstrip())
    document.notes.encoding = declared[1] if declared else "UTF-8"
    return document


@functools.lru_cache(maxsize=128)
def _query(expression: str, prefixes: tuple[tuple[str, str], ...], _thread: int) -> Query:
    try:
        return Query(from_units(expression), dict(prefixes))
    except XmlError as error:
        raise InvalidXPathException(to_units(str(error))) from None
