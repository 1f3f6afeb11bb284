"""The cases captured from BeanShell, and the invocations that Taverna recorded."""

import json
from dataclasses import replace
from typing import NamedTuple

from ppl.runtime.activities.base import Port
from ppl.runtime.values import from_json
from tests.beanshell.modes import FAILS, ports
from tests.shared import SHARED


class Case(NamedTuple):
    name: str
    text: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    row: tuple
    expected: object


def _lines(path):
    lines = (SHARED / path).read_bytes().splitlines() if SHARED.is_dir() else []
    return map(json.loads, lines)


def captured():
    for case in _lines("reference/beanshell-cases.jsonl"):
        inputs, outputs = case["inputs"], case.get("outputs", {"out": ""})
        expected = FAILS if case.get("fails") else list(outputs.values())
        row = tuple(inputs.values())
        yield Case(case["name"], case["script"], ports(inputs), ports(outputs), row, expected)


def invocations():
    for case in _lines("recorded/activities.jsonl"):
        if case["kind"] != "xpath":
            values = {name: from_json(value) for name, value in case["inputs"].items()}
            for name in case.get("byte_inputs", ()):
                values[name] = (
                    values[name].encode() if isinstance(values[name], str) else values[name]
                )
            inputs = tuple(replace(p, depth=case["input_depths"][p.name]) for p in ports(values))
            outputs = tuple(Port(name, case["output_depths"][name]) for name in case["outputs"])
            expected = from_json(list(case["outputs"].values()))
            yield Case(
                case["processor"], case["script"], inputs, outputs, (*values.values(),), expected
            )
