"""Writes small Taverna workflows, for the samples and the tests.

    flow = workflow(
        "greet",
        inputs="names:1",
        links=["names -> Join.b", "Hello.value -> Join.a", "Join.out -> greetings"],
        Hello=constant("Hello, "),
        Join=script("out = a + b;", "a b", "out").having(strategy=cross("b", "a")),
    )
    save(flow, folder / "greet.t2flow")  # or greet.wfbundle

Ports are listed as `name`, `name:depth` or `name:depth:bytes`. A merge is `A.out, B.out => sink`.
The workflow's outputs, and the ports of each processor, are those that the links name.
"""

from pathlib import Path

from tools.authoring.activities import (
    activity,
    constant,
    nested,
    rest,
    script,
    tool,
    xpath,
)
from tools.authoring.bundle import bundle_bytes
from tools.authoring.design import Flow, cross, dot, workflow
from tools.authoring.t2flow import t2flow_bytes

__all__ = [
    "activity",
    "constant",
    "cross",
    "dot",
    "nested",
    "rest",
    "save",
    "script",
    "tool",
    "workflow",
    "xpath",
]


def save(flow: Flow, path: Path) -> Path:
    path.write_bytes(bundle_bytes(flow) if path.suffix == ".wfbundle" else t2flow_bytes(flow))
    return path
