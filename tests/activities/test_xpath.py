import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.runtime.activities.base import ActivityError, Port, Workspace
from ppl.runtime.values import Error
from ppl.runtime.xml.nodes import DocumentNode
from ppl.runtime.xml.parsing import parse
from ppl.runtime.xml.query import Query
from ppl.runtime.xml.tree import element_of
from ppl.runtime.xml.writing import JDOM
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.services.base import Site
from ppl.taverna.services.xpath import XPath
from tests.activities.support import call, java
from tests.shared import SHARED, needs_shared

LIBRARIES = ("dom4j:dom4j:1.6.1", "jaxen:jaxen:1.1.6", "org.jdom:jdom:1.1.3")
NAMESPACES = {"p": "urn:one", "default": "urn:two", "none": ""}
ALL_PORTS = "nodelist:1 nodelistAsXML:1 firstNode firstNodeAsXML"


def select(xml, expression, workspace=None):
    return call(XPath(expression, NAMESPACES), ALL_PORTS, workspace, xml_text=xml)


def lists(xml, expression):
    outputs = select(xml, expression)
    return outputs["nodelist"], outputs["nodelistAsXML"]


def dom4j_lists(xml, expression):
    helper, node = (java(f"org.dom4j.{name}", *LIBRARIES) for name in ("DocumentHelper", "Node"))
    query = helper.createXPath(expression)
    query.setNamespaceURIs(NAMESPACES)
    found = list(query.selectNodes(helper.parseText(xml)))
    if found and not isinstance(found[0], node):
        return [str(found[0].toString())], []
    texts = [str(item.getStringValue()) for item in found]
    return [text for text in texts if text], [str(item.asXML()) for item in found]


TEXT = st.sampled_from(
    [
        "x",
        " ",
        "12",
        "é",
        ">",
        '"',
        "&amp;",
        "&lt;",
        "&#233;",
        "&#13;",
        "<![CDATA[<&amp;]]>",
        "<![CDATA[]]>",
        "<!--&c;-->",
        "<?go a&b?>",
        "<?go?>",
    ]
)
DECLARATIONS = st.sampled_from(
    [
        "",
        "",
        ' xmlns="urn:two"',
        ' xmlns=""',
        ' xmlns:p="urn:one"',
        ' xmlns:q="urn:one"',
        ' xmlns:p="urn:3"',
    ]
)
ATTRIBUTES = st.sampled_from(
    ["", ' k="1"', " k='\"&amp;>[&#10;&#9;'", ' k="" p:k="2"', ' xml:lang="en"']
)


def elements(content):
    return st.builds(
        lambda name, declared, attributes, inside: (
            f"<{name}{declared}{attributes}>{''.join(inside)}</{name}>"
        ),
        st.sampled_from(["a", "b", "p:a"]),
        DECLARATIONS,
        ATTRIBUTES,
        st.lists(content, max_size=4),
    )


DOCUMENTS = elements(st.recursive(TEXT, elements, max_leaves=8)).map(
    '<r xmlns:p="urn:one">{}</r>'.format
)
EXPRESSIONS = [
    "/", ".", "r", "r/..", "//*", "//a", "//p:a", "//default:*", "//none:b", "//@*", "//text()",
    "//text()[2]", "//*[text()='&']", "//*[. = 'x&']",
    "//comment()", "//processing-instruction('go')",
    "//processing-instruction()", "count(//text())", "string(//a)", "name()", "name(//p:a)",
    "boolean(//b)", "//a | //b", "(//*)[last()]",
    "//b/ancestor::*", "//a/following-sibling::text()[1]",
    "upper-case(/)", "//*[ends-with(., 'x')]", "string-length()", "sum(//@p:k) div 3",
    "concat(count(//*) div 7, ',', count(//*) * 3000000000)",
]  # fmt: skip


@settings(max_examples=60)
@given(DOCUMENTS)
def test_agrees_with_dom4j(xml):
    for expression in EXPRESSIONS:
        assert lists(xml, expression) == dom4j_lists(xml, expression), expression


@settings(max_examples=100)
@given(DOCUMENTS.map(lambda xml: xml.replace("12", "1\n2")))
def test_writes_as_jdom_does(xml):
    reader = java("java.io.StringReader")(xml)
    theirs = java("org.jdom.input.SAXBuilder", *LIBRARIES)().build(reader).getRootElement()
    outputter = java("org.jdom.output.XMLOutputter", *LIBRARIES)()
    ours = element_of(parse(xml))
    assert JDOM.write(ours) == str(outputter.outputString(theirs))
    assert JDOM.write(ours.children[0]) == str(outputter.outputString(theirs.getChildren()[0]))
    assert ours.children[0].text == str(theirs.getChildren()[0].getText())


@pytest.mark.parametrize(
    ("xml", "expression"),
    [
        ("<a>1&amp;2<b/><!--c--></a>", "/a/node()"),
        ("<a>1&amp;2<b/></a>", "/a/node()[4]"),
        ("<a>1&amp;2</a>", "count(//.)"),
        ("<a>node() //.</a>", "/a[. = 'node() //.']"),
        ('<!DOCTYPE a [<!-- \' --><!ATTLIST a k CDATA "&amp;">]><!--c--><a>&lt;</a><?p?>', "/"),
        ('<a xmlns:p="urn:one"/>', "/a/namespace::p"),
        ("<a/>", "string(0.00000001)"),
        ("<a/>", "concat(-0, 0 div 0, -1 div 0, 100)"),
        ("<a/>", "count(/a) * 10000000"),
        ("<a/>", "string(/b)"),
        ("<div><mod>1</mod></div>", "concat(div/mod div (3), div/*, *[1], (*) * 3000000000)"),
        ("<a>3000000000</a>", "concat(a + 1 >= 2, -a, (sum(a)), .5, . mod 7 and 1, / = 1)"),
    ],
)
def test_particular_cases_agree_with_dom4j(xml, expression):
    assert lists(xml, expression) == dom4j_lists(xml, expression)


@needs_shared
def test_recorded_invocations():
    lines = (SHARED / "recorded/activities.jsonl").read_text().splitlines()
    for case in (case for case in map(json.loads, lines) if case["kind"] == "xpath"):
        service = XPath(case["expression"], case["namespaces"])
        assert call(service, " ".join(case["outputs"]), **case["inputs"]) == case["outputs"]


def test_empty_nodes_are_left_out_of_the_text_alone():
    assert select("<r><a/><a> x </a></r>", "//a") == {
        "nodelist": [" x "],
        "nodelistAsXML": ["<a/>", "<a> x </a>"],
        "firstNode": " x ",
        "firstNodeAsXML": "<a/>",
    }


@pytest.mark.parametrize("xml", ["", "<b/>"])
def test_no_match_is_counted(xml):
    workspace = Workspace()
    outputs = select(xml, "/a", workspace)
    assert outputs["nodelist"] == []
    assert isinstance(outputs["firstNode"], Error)
    assert workspace.counts == {"xpath_no_match": 1}


@pytest.mark.parametrize(
    ("xml", "expression"),
    [
        ("<a>", "/"),
        (" ", "/"),
        ("<a>&x;</a>", "/"),
        ("<a>&</a>", "/"),
        ("<a>\ud800</a>", "/"),
        ("<a/>", "/x:a"),
        ("<a/>", "$v"),
        ("<a/>", "document('f')"),
        ("<a/>", "upper-case()"),
    ],
)
def test_failures(xml, expression):
    with pytest.raises(ActivityError):
        select(xml, expression)


def test_text_is_not_decoded_again():
    assert lists('\ufeff<?xml version="1.0" encoding="UTF-16"?><a>é</a>', "/a")[0] == ["é"]


def test_nothing_external_is_loaded(tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "dtd").write_text('<!ATTLIST a k CDATA "secret">')
    assert lists(f'<!DOCTYPE a SYSTEM "{tmp_path}/dtd"><a>x</a>', "/a") == (["x"], ["<a>x</a>"])
    with pytest.raises(ActivityError):
        select(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{tmp_path}/secret">]><a>&e;</a>', "/a")
    with pytest.raises(ActivityError):
        select(f'<!DOCTYPE a SYSTEM "{tmp_path}/dtd"><a>&defined_there;</a>', "/a")


def test_entities_expand_within_bounds():
    assert lists('<!DOCTYPE a [<!ENTITY e "x">]><a>1&e;</a>', "/a")[0] == ["1x"]
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(ActivityError):
        select(f'<!DOCTYPE a [<!ENTITY e0 "lol">{levels}]><a>&e12;</a>', "/a")


def test_deep_documents():
    xml = "<a>" * 1500 + "x" + "</a>" * 1500
    assert lists(xml, "/a") == (["x"], [xml])


def test_a_query_can_start_at_an_element():
    (first, _) = Query("//a", {}).select(
        DocumentNode(parse("<r><a><b>1</b></a><a><b>2</b></a></r>"))
    )
    assert [node.as_xml() for node in Query("b", {}).select(first)] == ["<b>1</b>"]


def test_check_finds_bad_expressions():
    site = Site("P", (Port("xml_text"),), ())
    with pytest.raises(WorkflowError, match="not an XPath expression"):
        XPath("/a[", {}).build(site)
    XPath("/x:a/p:b[. = 'y:z']", NAMESPACES).build(site)
    assert [w.reason.rpartition(": ")[2] for w in site.warnings] == ["x."]
