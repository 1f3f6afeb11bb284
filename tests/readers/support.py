"""A workflow that uses every feature, and ways to damage and compare what is read."""

import dataclasses
import io
import zipfile
from collections.abc import Mapping

import pytest

from ppl.runtime.activities.base import Port
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.model import Processor, Retry, Workflow
from ppl.taverna.readers import read
from tools.authoring import constant, cross, dot, nested, rest, script, tool, workflow, xpath

INNER = workflow(
    "inner", "x", ["x -> Echo.x", "Echo.y -> y"], Echo=script("y = x;", "x", "y", jars=["a.jar"])
)
EVERYTHING = workflow(
    "everything",
    inputs="a:1 b:1 xml",
    links=[
        "a -> Mix.p",
        "b -> Mix.q",
        "Text.value -> Mix.r",
        "xml -> Find.xml_text",
        "Find.firstNode -> First.x",
        "First.y -> Second.x",
        "Second.y -> Call.id",
        "Call.status -> Run.word",
        "Run.STDOUT, Text.value, Run.STDOUT => merged",
        "Mix.out -> mixed",
    ],
    controls=[("Mix", "Run")],
    Text=constant(" é\r\n<&> "),
    Mix=script("out = p + q;", "p q r:0:bytes unlinked", "out").having(
        strategy=cross(dot("q", "p"), "r"),
        retry=Retry(2, 10, 20, 1.5),
        failover=[script('out = "";', "p", "out")],
        loop=script('loop = "false";', "out", "loop"),
        run_first=False,
        max_jobs=3,
    ),
    Find=xpath("//n:a", n="urn:n"),
    First=nested(INNER),
    Second=nested(INNER),
    Call=rest("http://service.invalid/{id}", "POST", headers={"X-Id": "{id}"}, binary=True),
    Run=tool("echo %%word%%", "word"),
)


def outline(node):
    """The model as plain data, without positions, or orders and settings that have no effect."""
    if dataclasses.is_dataclass(node):
        if isinstance(node, Workflow):
            node = dataclasses.replace(
                node,
                processors=sorted(node.processors, key=lambda processor: processor.name),
                links=sorted(node.links, key=lambda link: str(link.sink)),
                outputs=sorted(node.outputs),
                controls=sorted(node.controls, key=lambda link: (link.controller, link.target)),
            )
        if isinstance(node, Processor):
            node = dataclasses.replace(
                node,
                retry=node.retry if node.retry.max_retries else Retry(),
                strategies=node.strategies if node.inputs else (),
            )
        fields = {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
        fields.pop("position", None)
        return type(node).__name__, outline(fields)
    if isinstance(node, Mapping):
        return {key: outline(value) for key, value in node.items()}
    if isinstance(node, tuple | list):
        items = [outline(item) for item in node]
        return sorted(items, key=str) if node and isinstance(node[0], Port) else items
    return node


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def unpack(entries, folder):
    for name, content in entries.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def edited(entries, name, old, new):
    assert old.encode() in entries[name]
    return {**entries, name: entries[name].replace(old.encode(), new.encode())}


def written(folder, content, name="workflow"):
    (folder / name).write_bytes(content)
    return folder / name


def refusal(path):
    with pytest.raises(WorkflowError) as raised:
        read(path)
    assert raised.value.diagnostic.verdict == "invalid"
    return raised.value.diagnostic


def named(workflow, name):
    (processor,) = (processor for processor in workflow.processors if processor.name == name)
    return processor
