"""Each activity from its place in a workflow file, in both formats, through the real command."""

import json
import subprocess
import sys
from xml.sax.saxutils import escape

import pytest

from tests.activities.support import serving
from tests.activities.test_splitters import PERSON
from tools.authoring import activity, rest, save, workflow, xpath
from tools.authoring.design import ports

both_formats = pytest.mark.parametrize("suffix", [".t2flow", ".wfbundle"])


def run(path, *options):
    command = [sys.executable, "-c", "from ppl.cli import main; main()", "run", path, *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def splitter(direction, inputs, outputs):
    def listed(listing):
        return "".join(
            f"<p><name>{p.name}</name><depth>{p.depth}</depth></p>" for p in ports(listing)
        )

    description = f"<extensions>{PERSON}</extensions>"
    return activity(
        f"wsdl.xmlsplitter.XML{direction.title()}putSplitterActivity",
        f"<bean><wrappedTypeXML>{escape(description)}</wrappedTypeXML>"
        f"<inputs>{listed(inputs)}</inputs><outputs>{listed(outputs)}</outputs></bean>",
        inputs,
        outputs,
        type_name=f"xml-splitter/{direction}",
        configuration={"wrappedType": description},
    )


SHEET = activity(
    "spreadsheet.SpreadsheetImportActivity",
    "<bean><columnRange><start>0</start><end>1</end></columnRange>"
    "<rowRange><start>1</start><end>-1</end>"
    "<excludes><exclude><start>2</start><end>2</end></exclude></excludes></rowRange>"
    "<columnNames><entry><string>B</string><string>who</string></entry></columnNames></bean>",
    "fileurl",
    "who:1",
    type_name="spreadsheet-import",
    configuration={
        "columnRange": {"start": 0, "end": 1},
        "rowRange": {"start": 1, "end": -1, "excludes": [{"start": 2, "end": 2}]},
        "columnNames": [{"column": "B", "port": "who"}],
    },
)
COMPONENT = activity(
    "component.ComponentActivity",
    "<bean><registryBase>http://registry.invalid</registryBase><familyName>F</familyName>"
    "<componentName>C</componentName><componentVersion>1</componentVersion></bean>",
    "xml",
    "text",
    type_name="component",
    configuration={
        "registryBase": "http://registry.invalid",
        "familyName": "F",
        "componentName": "C",
        "componentVersion": 1,
    },
)


@both_formats
def test_a_chain_of_every_activity(tmp_path, suffix):
    (tmp_path / "sheet.csv").write_text("id,name\n1,Ann\n2,left out\n3,B&B\n")
    (folder := tmp_path / "F/C/1").mkdir(parents=True)
    links = ["xml -> Find.xml_text", "Find.firstNode -> text"]
    save(workflow("C", "xml", links, Find=xpath("//p:name", p="urn:p")), folder / "dataflow.t2flow")
    with serving() as server:
        flow = workflow(
            "chain",
            "sheet",
            [
                "sheet -> Sheet.fileurl",
                "Sheet.who -> Build.name",
                "Build.output -> Post.inputBody",
                "Build.output -> Split.input",
                "Build.output -> Component.xml",
                "Post.status -> statuses",
                "Split.name -> split",
                "Component.text -> found",
            ],
            Sheet=SHEET,
            Build=splitter("in", "name", "output"),
            Post=rest(server.url, "POST"),
            Split=splitter("out", "input", "name"),
            Component=COMPONENT,
        )
        options = ["--input-file", f"sheet={tmp_path}/sheet.csv", "--registry", tmp_path]
        outputs = run(save(flow, tmp_path / f"chain{suffix}"), *options)
    assert outputs == {"statuses": ["200", "200"], "split": ["Ann", "B&B"], "found": ["Ann", "B&B"]}
    assert server.requests[1].body.endswith(b"<name>B&amp;B</name></person>")
