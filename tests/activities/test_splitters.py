import json

import pytest
from lxml import etree

from ppl.runtime.activities.base import ActivityError
from ppl.runtime.values import to_json
from ppl.taverna.readers import read
from ppl.taverna.services.splitter import Splitter, from_description
from tests.activities.support import call, invoke, processors, site_of
from tests.shared import CORPUS, SHARED, needs_shared
from tools.authoring.design import ports

SCHEMA = "{http://www.w3.org/2001/XMLSchema}"
STRING = '<basetype name="{}" typename="string" qname="{}string" optional="{}"/>'
PERSON = f"""
<complextype name="person" typename="Person" qname="{{urn:p}}Person"><elements>
  {STRING.format("name", SCHEMA, "false")}
  {STRING.format("note", "{}", "true")}
  <basetype name="photo" typename="base64Binary" qname="{SCHEMA}base64Binary" optional="true"/>
  <complextype name="home" typename="Address" qname="{{urn:a}}Address" optional="true"/>
  <complextype name="work" id="{{urn:a}}Address" optional="true"/>
  <arraytype name="tags" qname="{{urn:p}}Tags" optional="true" unbounded="false">
    <elementtype>{STRING.format("", SCHEMA, "false")}</elementtype>
  </arraytype>
  <arraytype name="phone" qname="{{urn:p}}phone" optional="true" unbounded="true">
    <elementtype>{STRING.format("", SCHEMA, "false")}</elementtype>
  </arraytype>
</elements><attributes><attribute name="name" qname="{{}}name"/></attributes></complextype>"""
PARTS = "name note photo home work tags:1 phone:1 1name"
NAMES = f"""<arraytype name="names" typename="Names" qname="{{urn:p}}Names">
  <elementtype>{STRING.format("", SCHEMA, "false")}</elementtype></arraytype>"""


def splitter(direction, description, inputs, outputs):
    extensions = etree.fromstring(f'<extensions xmlns="urn:s">{description}</extensions>')
    return from_description(direction, extensions, ports(inputs), ports(outputs))


def build(**inputs):
    return call(splitter("input", PERSON, PARTS, "output"), "output", **inputs)["output"]


def split(xml):
    return call(splitter("output", PERSON, "input", PARTS), PARTS, input=xml)


@pytest.mark.parametrize(
    ("inputs", "after_name"),
    [
        ({}, ""),
        ({"note": "a\nb<"}, '<note xmlns="">a\r\nb&lt;</note>'),
        (
            {"note": "xsi:nil"},
            f'<note xmlns="" xmlns:xsi="{SCHEMA[1:-1]}-instance" xsi:nil="true" />',
        ),
        (
            {"home": "<x:flat xmlns:x='urn:x'><n/></x:flat>"},
            '<flat xmlns="urn:a"><n xmlns="" /></flat>',
        ),
        ({"work": ""}, '<work xmlns="urn:a" />'),
        (
            {"phone": ["1", "2"], "tags": ["t"]},
            "<tags><string>t</string></tags><phone>1</phone><phone>2</phone>",
        ),
        ({"phone": [], "tags": []}, "<tags></tags>"),
    ],
)
def test_input_splitter(inputs, after_name):
    assert build(**inputs) == f'<person xmlns="urn:p"><name></name>{after_name}</person>'


def test_an_attribute_can_share_a_name_with_a_child():
    xml = build(**{"name": "child", "1name": "attribute"})
    assert xml == '<person xmlns="urn:p" name="attribute"><name>child</name></person>'
    assert (split(xml)["name"], split(xml)["1name"]) == ("child", "attribute")


@pytest.mark.parametrize("inputs", [{"home": "<open>"}, {"name": "\0"}])
def test_what_is_not_xml_fails(inputs):
    with pytest.raises(ActivityError):
        build(**inputs)


def test_root_arrays():
    built = call(splitter("input", NAMES, "names:1", "output"), "output", names=["a", " b "])
    assert built == {"output": "<names><names>a</names><names> b </names></names>"}
    taken = call(splitter("output", NAMES, "input", "names:1"), "names:1", input=built["output"])
    assert taken == {"names": ["a", "b"]}


def test_output_splitter():
    xml = (
        '<r xmlns:u="urn:u"><name>1</name><u:name> a<i>b</i>&amp; </u:name><photo>/w\n==</photo>'
        "<home><u:n></u:n></home><tags><t> 1 </t></tags></r>"
    )
    assert split(xml) == {
        "name": " a& ",
        "note": "",
        "photo": b"\xff",
        "home": '<home><u:n xmlns:u="urn:u" /></home>',
        "work": "<work />",
        "tags": ["1"],
        "phone": [],
        "1name": "",
    }


def test_an_unwrapped_array_takes_every_child_and_ends_the_scan():
    outputs = split("<r><name>n</name><phone>1</phone><note>x</note></r>")
    assert (outputs["name"], outputs["phone"], outputs["note"]) == ("n", ["n", "1", "x"], "")


@needs_shared
def test_recorded_invocations():
    checked = 0
    for run in sorted((SHARED / "recorded/runs").iterdir()):
        workflow = read(CORPUS / json.loads((run / "case.json").read_text())["workflow"]).workflow
        replay = json.loads((run / "replay.json").read_text())
        for path, processor in processors(workflow):
            binding = processor.activities[0]
            if isinstance(binding.service, Splitter):
                activity = binding.service.build(site_of(processor, binding))
                for entry in replay[path]:
                    inputs = {binding.input_map[name]: v for name, v in entry["inputs"].items()}
                    outputs = invoke(activity, inputs)
                    mapped = {new: to_json(outputs[old]) for old, new in binding.output_map.items()}
                    assert mapped == entry["outputs"], (run.name, path)
                    checked += 1
    assert checked == 293


@needs_shared
def test_a_type_implies_the_mime_types_that_a_t2flow_stores():
    """So a bundle, which stores none, lacks nothing."""
    leaves = {"text/plain": "text", "text/xml": "xml", "application/octet-stream": "base64"}
    checked = 0
    for path in CORPUS.rglob("*.t2flow"):
        if b"wrappedTypeXML" not in path.read_bytes():
            continue
        for description in etree.parse(path).iter("wrappedTypeXML"):
            bean = description.getparent()
            is_input = "XMLInput" in bean.getparent().getparent().findtext("{*}class")
            stored = {
                port.findtext("name"): leaves[port.findtext("mimeTypes/*").split("'")[1]]
                for port in bean.find("inputs" if is_input else "outputs")
            }
            extensions = etree.fromstring(description.text)
            message = from_description(
                "input", extensions, ports(" ".join(stored)), ports("o")
            ).message
            for member in message.members:
                assert stored.get(member.name, member.leaf) == member.leaf, (path, member)
                checked += 1
    assert checked > 300
