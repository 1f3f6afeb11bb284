"""org.dom4j."""

from ppl.runtime.java import dom4j
from ppl.runtime.java.dom4j import Document, Element, Node
from ppl.runtime.java.table import define

_ANY = "Element|Document|Node$Leaf"

define("org.dom4j.DocumentException", dom4j.DocumentException, extends="Exception")
define("org.dom4j.Namespace", dom4j.Namespace, members={"new(String, String)": dom4j.Namespace})
define(
    "org.dom4j.Node",
    Node,
    members={
        "String asXML()": Node.as_xml,
        "String getStringValue()": Node.string_value,
        "String getText()": Node.text,
        f"ArrayList<{_ANY}> selectNodes(String)": Node.select_nodes,
        f"{_ANY}? selectSingleNode(String)": Node.select_first,
        "String valueOf(String)": Node.value_of,
    },
)
define("org.dom4j.Node$Leaf", dom4j.Leaf, extends="Node")
define(
    "org.dom4j.Document",
    Document,
    extends="Node",
    members={
        "Element getRootElement()": Document.root,
    },
)
define(
    "org.dom4j.Element",
    Element,
    extends="Node",
    members={
        "void add(Namespace)": Element.declare,
        "String getName()": Element.name,
        "String getTextTrim()": Element.trimmed_text,
        "String? attributeValue(String)": Element.attribute_value,
        "Element? element(String)": Element.element,
        "String? elementText(String)": Element.element_text,
        "ArrayList<Element> elements()": Element.elements,
        "ArrayList<Element> elements(String)": Element.elements,
    },
)
