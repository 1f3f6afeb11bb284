"""org.dom4j."""

from ppl.runtime.java import dom4j
from ppl.runtime.java.dom4j import Document, Element, Node
from ppl.runtime.java.table import Implementation, define

_ANY = "Element|Document|Node$Leaf"
_XPATH_ERRORS = (dom4j.XPathException, dom4j.InvalidXPathException)
_NODE: dict[str, Implementation] = {
    "String asXML()": Node.as_xml,
    "String getStringValue()": Node.string_value,
    "String getText()": Node.text,
    f"ArrayList<{_ANY}> selectNodes(String)": Node.select_nodes,
    f"{_ANY}? selectSingleNode(String)": Node.select_first,
    "String valueOf(String)": Node.value_of,
}

define("org.dom4j.DocumentException", dom4j.DocumentException, extends="Exception")
define(
    "org.dom4j.InvalidXPathException",
    dom4j.InvalidXPathException,
    extends="IllegalArgumentException",
)
define("org.dom4j.XPathException", dom4j.XPathException, extends="RuntimeException")
define(
    "org.dom4j.Namespace",
    dom4j.Namespace,
    extends="Node",
    members={**dict.fromkeys(_NODE), "new(String, String)": dom4j.Namespace},
)
define("org.dom4j.Node", Node, members=_NODE)
define("org.dom4j.Node$Leaf", dom4j.Leaf, extends="Node")
define(
    "org.dom4j.Document",
    Document,
    extends="Node",
    rewords=_XPATH_ERRORS,
    members={
        "Element getRootElement()": Document.root,
    },
)
define(
    "org.dom4j.Element",
    Element,
    extends="Node",
    rewords=_XPATH_ERRORS,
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
define(
    "org.dom4j.DocumentHelper",
    rewords=(dom4j.DocumentException,),
    members={"static Document parseText(String)": dom4j.parse_text},
)
