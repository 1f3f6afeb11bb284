"""Every row of the reference's tables of iteration and of errors."""

from dataclasses import replace

import pytest

from ppl.runtime.activities.base import Port
from ppl.taverna.model import PortNode
from tests.support import E, checked, outputs, run
from tools.authoring import cross, dot, script, workflow

FAILS_ON_M = (
    'if (a.equals("m")) throw new RuntimeException("m"); out = new ArrayList(); out.add(a);'
)


def flow_of(step, depths):
    ports = " ".join(f"{name}:{depth}" for name, depth in depths.items())
    links = [*(f"{name} -> P.{name}" for name in depths), "P.out -> out"]
    return workflow("table", ports, links, P=step)


def concatenating(strategy, depths):
    step = script(f"out = {' + '.join(depths)};", " ".join(depths), "out")
    return flow_of(step.having(strategy=strategy), depths)


A, AB = cross("a"), cross("a", "b")
ITERATION = [
    (A, {"a": (1, [])}, []),
    (A, {"a": (2, [["a"], []])}, [["a"]]),
    (A, {"a": (2, [[], ["a"]])}, [[], ["a"]]),
    (A, {"a": (2, [[], []])}, []),
    (A, {"a": (3, [[[], []], [["a"]]])}, [[], [["a"]]]),
    (A, {"a": (3, [[["a"]], [], [[], ["b"], []], [[]]])}, [[["a"]], [], [[], ["b"]]]),
    (PortNode("a", 0), {"a": (2, [[], ["a"], []])}, [[], ["a"], []]),
    (AB, {"a": (1, [*"ab"]), "b": (1, [*"123"])}, [["a1", "a2", "a3"], ["b1", "b2", "b3"]]),
    (
        cross("b", "a"),
        {"a": (1, [*"ab"]), "b": (1, [*"123"])},
        [["a1", "b1"], ["a2", "b2"], ["a3", "b3"]],
    ),
    (AB, {"a": (1, [*"ab"]), "b": (0, "1")}, ["a1", "b1"]),
    (AB, {"a": (1, [*"ab"]), "b": (1, [])}, []),
    (dot("a", "b"), {"a": (1, [*"abc"]), "b": (1, [*"12"])}, ["a1", "b2"]),
    (dot("a", "b"), {"a": (0, "a"), "b": (0, "1")}, "a1"),
    (
        dot("a", "b"),
        {"a": (2, [[*"ab"], ["c"], ["d"], ["e"]]), "b": (2, [["1"], [], [*"34"], []])},
        [["a1"], [], ["d3"]],
    ),
    (
        cross(dot("a", "b"), "c"),
        {"a": (1, [*"ab"]), "b": (1, [*"12"]), "c": (1, [*"xy"])},
        [["a1x", "a1y"], ["b2x", "b2y"]],
    ),
    (
        dot(AB, "c"),
        {"a": (1, [*"ab"]), "b": (1, [*"12"]), "c": (2, [[*"wx"], [*"yz"]])},
        [["a1w", "a2x"], ["b1y", "b2z"]],
    ),
    (dot(AB, "c"), {"a": (1, [*"ab"]), "b": (0, "1"), "c": (1, [*"xy"])}, ["a1x", "b1y"]),
]
ERRORS = [
    (A, {"a": (1, ["a", E, "b"])}, ["a", E, "b"]),
    (A, {"a": (1, E)}, [E]),
    (A, {"a": (2, E)}, [[E]]),
    (A, {"a": (2, [["a"], E])}, [["a"], [E]]),
    (dot("a", "b"), {"a": (1, E), "b": (1, [*"123"])}, [E]),
    (AB, {"a": (1, E), "b": (1, [*"12"])}, [[E, E]]),
    (AB, {"a": (0, E), "b": (1, [])}, []),
    (dot("a", "b"), {"a": (1, ["a", E]), "b": (1, ["1"])}, ["a1"]),
]


@pytest.mark.parametrize(("strategy", "inputs", "expected"), ITERATION + ERRORS)
def test_row(strategy, inputs, expected):
    flow = concatenating(strategy, {name: depth for name, (depth, _) in inputs.items()})
    assert outputs(flow, **{name: value for name, (_, value) in inputs.items()}) == {
        "out": expected
    }


def invocations(flow, **inputs):
    return run(flow, inputs).report["processors"].get("P", {}).get("invocations", 0)


def test_an_empty_list_invokes_nothing_and_its_depth_adds_to_the_ports():
    flow = flow_of(script(FAILS_ON_M, "a", "out:1"), {"a": 1})
    assert outputs(flow, a=[]) == {"out": []}
    assert checked(flow).scope.outputs == (Port("out", 2),)
    assert invocations(flow, a=[]) == 0


def test_a_list_port_is_also_given_an_empty_list():
    flow = flow_of(script("out = a.toString();", "a:1", "out"), {"a": 2})
    assert outputs(flow, a=[["a"], []]) == {"out": ["[a]", "[]"]}


@pytest.mark.parametrize("depths", [{"a": 1, "b": 0}, {"a": 2, "b": 1}])
def test_a_dot_of_unequal_depths_is_invalid(depths):
    report = checked(concatenating(dot("a", "b"), depths))
    assert report.status == "invalid"
    assert [(d.code, d.processor) for d in report.diagnostics] == [("dot-depths", "P")]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([[*"ab"], ["c"]], [[*"12"], ["3"]], [[["a1", "a2"], ["b1", "b2"]], [["c3"]]]),
        ([["a"], ["c"]], [["1"], []], [[["a1"]], []]),
    ],
)
def test_staged_strategies(a, b, expected):
    step = script("out = a + b;", "a b", "out").having(
        strategy=[dot("a", "b"), cross("a:0", "b:0")]
    )
    step = replace(step, inputs=(Port("a", 1), Port("b", 1)))
    assert outputs(flow_of(step, {"a": 2, "b": 2}), a=a, b=b) == {"out": expected}


def test_a_failed_job_leaves_one_error_in_place_of_its_list():
    flow = flow_of(script(FAILS_ON_M, "a", "out:1"), {"a": 1})
    assert outputs(flow, a=[*"amb"]) == {"out": [["a"], E, ["b"]]}


def test_a_list_that_holds_an_error_is_not_invoked():
    flow = flow_of(script("out = a.toString();", "a:1", "out"), {"a": 1})
    assert outputs(flow, a=["a", E]) == {"out": E}
    assert invocations(flow, a=["a", E]) == 0


@pytest.mark.parametrize(
    ("depth", "given", "seen"), [(0, "a", "[[a]]"), (1, [*"ab"], "[[a, b]]"), (1, [], "[[]]")]
)
def test_a_shallow_value_is_wrapped_whole(depth, given, seen):
    flow = flow_of(script("out = a.toString();", "a:2", "out"), {"a": depth})
    assert outputs(flow, a=given) == {"out": seen}
