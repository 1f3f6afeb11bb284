import subprocess
import sys

import pytest

from ppl.runtime.activities.base import Port
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.model import End, PortNode, Product, Retry
from ppl.taverna.readers import read
from ppl.taverna.services.base import Site
from ppl.taverna.services.external import External
from ppl.taverna.services.faulty import Misconfigured, Unconfigured
from tests.activities.support import processors
from tests.readers.support import EVERYTHING, named, outline, refusal, written
from tests.shared import CORPUS, SAMPLES, needs_shared
from tools.authoring import activity, save, workflow
from tools.authoring.t2flow import t2flow_bytes

CLEAN = t2flow_bytes(EVERYTHING)


def test_everything_is_read(tmp_path):
    flow = read(written(tmp_path, CLEAN)).workflow
    assert flow.inputs == (Port("a", 1), Port("b", 1), Port("xml"))
    assert flow.outputs == ("merged", "mixed")
    merged = [link.source for link in flow.links if link.merge]
    assert merged == [End("Run", "STDOUT"), End("Text", "value"), End("Run", "STDOUT")]
    assert [(link.controller, link.target) for link in flow.controls] == [("Mix", "Run")]
    assert named(flow, "Text").activities[0].service.value == " é\r\n<&> "

    mix = named(flow, "Mix")
    pairs = Product("dot", (PortNode("q", 0), PortNode("p", 0)))
    assert mix.strategies == (Product("cross", (pairs, PortNode("r", 0))),)
    assert (mix.retry, mix.max_jobs, mix.loop.run_first) == (Retry(2, 10, 20, 1.5), 3, False)
    assert mix.loop.condition.outputs == (Port("loop"),)
    assert [binding.service.text for binding in mix.activities] == ["out = p + q;", 'out = "";']
    assert mix.activities[0].service.inputs[2:] == (Port("r", 0, "bytes"), Port("unlinked"))
    assert b"<name>Mix</name>" in CLEAN.split(b"\n")[mix.position.line]

    first, second = (named(flow, name).activities[0].service for name in ("First", "Second"))
    assert first.workflow is second.workflow


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mon flux é.XML", CLEAN),
        ("misnamed.wfbundle", CLEAN),
        ("bom", b"\xef\xbb\xbf" + CLEAN),
        ("crlf", CLEAN.replace(b"\n", b"\r\n")),
        ("utf-16", CLEAN.decode().replace("'UTF-8'", "'UTF-16'").encode("utf-16")),
        ("comment", CLEAN.replace(b"out = p", b"out <!-- here -->= p")),
        ("renamed packages", CLEAN.replace(b"net.sf.taverna.t2.", b"org.apache.taverna.")),
        ("padded class", CLEAN.replace(b"</class>", b"\n</class>")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them(tmp_path, name, content):
    clean = read(written(tmp_path, CLEAN))
    assert outline(read(written(tmp_path, content, name))) == outline(clean)


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (
            b'<scufl xmlns="http://org.embl.ebi.escience/xscufl/0.1alpha"/>',
            "taverna-1",
            "Taverna 1",
        ),
        (b"<html/>", "unreadable", "root element is html"),
        (b"", "unreadable", "empty"),
        (CLEAN[:2000], "unreadable", "not well-formed"),
        (CLEAN.decode().encode("latin-1"), "unreadable", "encoding"),
        (CLEAN.replace(b'"top"', b'"nested"'), "unreadable", "has 0"),
        (CLEAN.replace(b"<depth>1", b"<depth>one"), "unreadable", "'one'"),
        (CLEAN.replace(b"<maxRetries>2", b"<maxRetries>-2"), "unreadable", "maxRetries"),
        (CLEAN.replace(b"<name>Mix</name>", b""), "unreadable", "<processor> has no <name>"),
        (CLEAN.replace(b"dot>", b"prefix>"), "unreadable", "<prefix>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_explained(tmp_path, content, code, words):
    diagnostic = refusal(written(tmp_path, content))
    assert diagnostic.code == code
    assert words in diagnostic.reason


def test_a_missing_file(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent").reason


@pytest.mark.parametrize(
    ("java_class", "bean", "code", "words"),
    [
        (
            "WSDLActivity",
            "<b><wsdl>http://h.invalid</wsdl><operation>go</operation></b>",
            "web-service",
            "go at http://h.invalid",
        ),
        (
            "InteractionActivity",
            "<b><presentationOrigin>ask</presentationOrigin></b>",
            "interaction",
            "page ask",
        ),
        ("other.Activity", "<b/>", "plug-in", "other.Activity"),
        ("StringConstantActivity", "<b/>", "bad-configuration", "no <value>"),
        (
            "XMLInputSplitterActivity",
            "<b><wrappedTypeXML>&lt;</wrappedTypeXML></b>",
            "bad-configuration",
            "well-formed",
        ),
    ],
)
def test_an_activity_that_cannot_run_says_why_when_built(tmp_path, java_class, bean, code, words):
    path = save(workflow("w", P=activity(java_class, bean)), tmp_path / "w.t2flow")
    service = read(path).workflow.processors[0].activities[0].service
    with pytest.raises(WorkflowError, match="--overrides FILE") as raised:
        service.build(Site("P", (), ()))
    assert raised.value.diagnostic.code == code
    assert words in raised.value.diagnostic.reason


def test_a_t2flow_loads_no_slow_library():
    program = (
        "import pathlib, sys, ppl.taverna.readers as readers;"
        "readers.read(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, SAMPLES / "loop.t2flow"])
    assert not {b"rdflib", b"numpy", b"pyarrow", b"openpyxl", b"jpype"} & set(loaded.split())


@needs_shared
def test_every_activity_in_the_corpus_is_understood():
    paths = [*CORPUS.rglob("*.t2flow"), *CORPUS.rglob("*.wfbundle")]
    assert len(paths) == 296
    for path in paths:
        for name, processor in processors(read(path).workflow):
            for service in (binding.service for binding in processor.activities):
                assert not isinstance(service, Misconfigured), (path, name)
                if isinstance(service, External):
                    assert service.target and service.kind != "plug-in", (path, name)
                if isinstance(service, Unconfigured):
                    assert path.name == "clone-error.wfbundle"


@needs_shared
def test_links_that_lack_a_merge_are_kept():
    links = read(CORPUS / "taverna-language/missing_merge.t2flow").workflow.links
    assert len({link.sink for link in links}) < len(links)
