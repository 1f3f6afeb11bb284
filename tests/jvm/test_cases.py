"""JVM mode against values captured from BeanShell and recorded by Taverna."""

import json

import pytest

from ppl.runtime.activities.base import ActivityError, Port, Workspace
from ppl.runtime.jvm.script import JvmScript
from ppl.runtime.values import Error, from_json, to_json
from tests.jvm.oracle import ports
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared


def cases(path):
    if not SHARED.is_dir():
        return []
    return [json.loads(line) for line in (SHARED / path).read_bytes().splitlines()]


def comparable(value):
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return Error if isinstance(value, Error) else to_json(value)


def as_bytes(value):
    if isinstance(value, list):
        return [as_bytes(item) for item in value]
    return value.encode() if isinstance(value, str) else value


@pytest.mark.parametrize("case", cases("reference/beanshell-cases.jsonl"), ids=lambda c: c["name"])
def test_captured_case(case):
    expected = case.get("outputs", {})
    script = JvmScript(text=case["script"], inputs=ports(case["inputs"]), outputs=ports(expected))
    invoke = script.open(Workspace())
    for _ in range(2):
        if case.get("fails"):
            with pytest.raises(ActivityError):
                invoke(*case["inputs"].values())
        else:
            assert invoke(*case["inputs"].values()) == list(expected.values())


@pytest.mark.parametrize(
    "case",
    [case for case in cases("recorded/activities.jsonl") if case["kind"] != "xpath"],
    ids=lambda case: case["processor"],
)
def test_recorded_invocation(case):
    inputs = {name: from_json(value) for name, value in case["inputs"].items()}
    inputs |= {name: as_bytes(inputs[name]) for name in case.get("byte_inputs", ())}
    script = JvmScript(
        text=case["script"],
        inputs=tuple(Port(name, case["input_depths"][name]) for name in inputs),
        outputs=tuple(Port(name, case["output_depths"][name]) for name in case["outputs"]),
    )
    try:
        results = script.open(Workspace())(*inputs.values())
    except ActivityError as error:
        results = [Error(str(error))] * len(script.outputs)
    assert comparable(results) == comparable(from_json(list(case["outputs"].values())))
