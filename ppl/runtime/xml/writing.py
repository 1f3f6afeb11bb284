"""Writes XML character for character as dom4j's `asXML` and JDOM's `XMLOutputter` do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from ppl.runtime.xml.tree import XML_NAMESPACE, CData, Comment, Content, Element, Instruction

_MARKUP = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
type _Scope = Mapping[str, str]


class Writer(ABC):
    """Both libraries declare a namespace on the outermost element that needs or declared it."""

    text_escapes: ClassVar[dict[int, str]]
    attribute_escapes: ClassVar[dict[int, str]]
    empty_end: ClassVar[str]
    outer_scope: ClassVar[_Scope]

    @abstractmethod
    def content(self, element: Element) -> Sequence[Content] | None:
        """What goes between the tags of `element`, or None if it is written as one tag."""

    @abstractmethod
    def instruction(self, node: Instruction) -> str: ...

    def write(self, top: Content) -> str:
        parts: list[str] = []
        # A stack instead of recursion, since data can be nested deeper than Python's calls.
        open_elements: list[tuple[Iterator[Content], _Scope, str]] = [
            (iter([top]), self.outer_scope, "")
        ]
        while open_elements:
            nodes, scope, end_tag = open_elements[-1]
            match node := next(nodes, None):
                case str():
                    parts.append(node.translate(self.text_escapes))
                case Element():
                    start, inner_scope = self._start_tag(node, scope)
                    if (content := self.content(node)) is None:
                        parts.append(start + self.empty_end)
                    else:
                        parts.append(start + ">")
                        open_elements.append((iter(content), inner_scope, f"</{node.name}>"))
                case CData(text):
                    parts.append(f"<![CDATA[{text}]]>")
                case Comment(text):
                    parts.append(f"<!--{text}-->")
                case Instruction():
                    parts.append(self.instruction(node))
                case None:
                    parts.append(end_tag)
                    open_elements.pop()
        return "".join(parts)

    def _start_tag(self, element: Element, scope: _Scope) -> tuple[str, _Scope]:
        parts = [f"<{element.name}"]

        def add(name: str, value: str) -> None:
            parts.append(f'{name}="{value.translate(self.attribute_escapes)}"')

        def declare(prefix: str, uri: str) -> None:
            nonlocal scope
            if scope.get(prefix) != uri:
                scope = {**scope, prefix: uri}
                add(declaration_name(prefix), uri)

        if element.name.uri or "" in scope:
            declare(element.name.prefix, element.name.uri)
        for prefix, uri in element.declarations:
            if prefix != element.name.prefix:
                declare(prefix, uri)
        for name, value in element.attributes:
            if name.uri:
                declare(name.prefix, name.uri)
            add(str(name), value)
        return " ".join(parts), scope


def declaration_name(prefix: str) -> str:
    return f"xmlns:{prefix}" if prefix else "xmlns"


class _Dom4j(Writer):
    text_escapes = str.maketrans(_MARKUP)
    attribute_escapes = str.maketrans({**_MARKUP, '"': "&quot;"})
    empty_end = "/>"
    outer_scope = frozendict({"xml": XML_NAMESPACE, "": ""})

    def content(self, element: Element) -> Sequence[Content] | None:
        # To dom4j a declaration is a child.
        return element.content if element.content or element.declarations else None

    def instruction(self, node: Instruction) -> str:
        return f"<?{node.target} {node.text}?>"


class _Jdom(Writer):
    text_escapes = str.maketrans({**_MARKUP, "\r": "&#xD;", "\n": "\r\n"})
    attribute_escapes = str.maketrans(
        {**_MARKUP, '"': "&quot;", "\t": "&#x9;", "\n": "&#xA;", "\r": "&#xD;"}
    )
    empty_end = " />"
    outer_scope = frozendict({"xml": XML_NAMESPACE})

    def content(self, element: Element) -> Sequence[Content] | None:
        nodes: list[Content] = []
        for node in element.content:
            if isinstance(node, CData) and nodes and isinstance(last := nodes[-1], CData):
                nodes[-1] = CData(last.text + node.text)
            elif node != CData(""):
                nodes.append(node)
        return nodes or None

    def instruction(self, node: Instruction) -> str:
        return f"<?{node.target} {node.text}?>" if node.text else f"<?{node.target}?>"


DOM4J: Writer = _Dom4j()
JDOM: Writer = _Jdom()
