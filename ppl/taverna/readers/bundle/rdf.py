"""A bundle's RDF/XML documents as one graph that remembers where each resource is described."""

import logging
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urljoin
from xml.sax import SAXException

import rdflib
from lxml import etree
from rdflib import RDF, RDFS, Literal, URIRef
from rdflib.exceptions import ParserError
from rdflib.term import Node

from ppl.taverna import limits
from ppl.taverna.diagnostics import Position
from ppl.taverna.readers.archives import Archive, outside
from ppl.taverna.readers.documents import Element, markup_in, parse_xml, position_of, unreadable

_SCUFL2 = "http://ns.taverna.org.uk/2010/scufl2#"
# Only a name: references resolve against it, and none is ever fetched.
_BASE = "http://bundle.invalid/root/"
_ABOUT, _DATATYPE, _PARSE_TYPE = (f"{{{RDF}}}{name}" for name in ("about", "datatype", "parseType"))
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_CHARACTERS_PER_VISIT = 200

# Otherwise its remarks on a file's URIs would reach standard error.
logging.getLogger("rdflib").addHandler(logging.NullHandler())


class Graph:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.triples = rdflib.Graph(store="SimpleMemory", bind_namespaces="none")
        self.positions: dict[Node, Position] = {}
        self._loaded: set[str] = set()
        self._markup = 0
        self._visits = 0

    def load(self, entry: str, named_at: Position) -> None:
        if entry in self._loaded:
            return
        self._loaded.add(entry)
        if (content := self.archive.read(entry)) is None:
            raise unreadable(f"The bundle lacks its document {entry}.", named_at)
        start = Position(entry=entry)
        self._markup += markup_in(content)
        limits.enforce(self._markup, limits.RDF_MARKUP, "The number of tags and attributes", start)
        root = parse_xml(content, entry)
        try:
            self._survey(root, _BASE + entry, entry)
            self.triples.parse(data=etree.tostring(root), format="xml", publicID=_BASE + entry)
        except (ParserError, SAXException, ValueError, TypeError) as error:
            raise unreadable(f"{entry} is not valid RDF/XML: {error}.", start) from error

    def _survey(self, element: Element, base: str, entry: str) -> None:
        """Notes positions, and turns every literal into plain text."""
        if (relative := element.get(_XML_BASE)) is not None:
            base = urljoin(base, relative)
            limits.enforce(
                len(base), limits.URI_LENGTH, "A URI's length", position_of(element, entry)
            )
        if (about := element.get(_ABOUT)) is not None:
            self.positions[URIRef(urljoin(base, about))] = position_of(element, entry)
        element.attrib.pop(_DATATYPE, "")
        if element.get(_PARSE_TYPE) not in (None, "Collection", "Resource"):
            text = "".join(etree.tostring(child, encoding="unicode") for child in list(element)[:1])
            element.clear()
            element.text = text
        for child in element:
            self._survey(child, base, entry)

    def instances(self, kind: str) -> list[Resource]:
        return self.resources(list(self.triples.subjects(RDF.type, URIRef(_SCUFL2 + kind))))

    def resources(self, nodes: list[Node], near: Position | None = None) -> list[Resource]:
        # RDF can share a resource among many others, so a small file can describe a huge tree.
        self._visits += sum(1 + len(str(node)) // _CHARACTERS_PER_VISIT for node in nodes)
        near = near or Position()
        limits.enforce(self._visits, limits.REFERENCES, "The number of references followed", near)
        return [Resource(self, node, self.positions.get(node, near)) for node in nodes]


@dataclass(frozen=True)
class Resource:
    """A node of the graph. Properties go by their names in the SCUFL2 vocabulary."""

    graph: Graph
    node: Node
    position: Position = field(compare=False)

    def all(self, name: str) -> list[Resource]:
        """In the order of the document, which the store keeps."""
        return self._objects(URIRef(_SCUFL2 + name))

    def optional(self, name: str) -> Resource | None:
        return next(iter(self.all(name)), None)

    def one(self, name: str) -> Resource:
        if (found := self.optional(name)) is None:
            raise unreadable(f"{self.label} has no {name}.", self.position)
        return found

    def text(self, name: str) -> str:
        return str(self.one(name).node)

    def members(self, name: str) -> list[Resource]:
        """The items of the collection that is the property `name`."""
        items = []
        rest = self.all(name)
        while rest and rest[0].node != RDF.nil:
            items += rest[0]._objects(RDF.first)
            rest = rest[0]._objects(RDF.rest)
        return items

    def referrers(self, name: str) -> list[Resource]:
        subjects = self.graph.triples.subjects(URIRef(_SCUFL2 + name), self.node)
        return self.graph.resources(list(subjects), self.position)

    def types(self) -> list[str]:
        return [str(kind.node) for kind in self._objects(RDF.type)]

    def is_a(self, kind: str) -> bool:
        return _SCUFL2 + kind in self.types()

    def see_also(self) -> list[Resource]:
        return self._objects(RDFS.seeAlso)

    @property
    def label(self) -> str:
        return unquote(str(self.node).removeprefix(_BASE)) or "The bundle"

    @property
    def last_segment(self) -> str:
        return last_segment(str(self.node))

    def entry(self) -> str:
        """The file of the bundle that this resource is."""
        if not str(self.node).startswith(_BASE) or ".." in self.label.split("/"):
            raise outside(self.label.replace(urljoin(_BASE, "/"), "../"), self.position)
        return self.label

    def as_json(self, levels: int = 3) -> Any:
        """Inline RDF, in the shape of the JSON that replaced it. Repeated properties are lists."""
        if isinstance(self.node, Literal) or not levels:
            return str(self.node)
        fields: dict[str, list[Any]] = {}
        for predicate in dict.fromkeys(self.graph.triples.predicates(self.node)):
            if predicate != RDF.type:
                fields[str(predicate).rpartition("#")[2]] = [
                    str(value.node) if isinstance(value.node, URIRef) else value.as_json(levels - 1)
                    for value in self._objects(predicate)
                ]
        return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}

    def _objects(self, predicate: Node) -> list[Resource]:
        objects = self.graph.triples.objects(self.node, predicate)
        return self.graph.resources(list(objects), self.position)


def last_segment(uri: str) -> str:
    return unquote(uri.rstrip("/").rpartition("/")[2])
