"""Merges, control links, nesting, retry, failover and loops."""

import pytest

from ppl.runtime.steps import Retry
from tests.semantics.scripts import FLATTEN, JOIN, PAIR, PICKY, PIECES, SAME, SOMETIMES
from tests.support import E, checked, outputs, plain, run
from tools.authoring import constant, dot, nested, script, tool, workflow


def one_step(step, inputs="a", output="out"):
    names = [port.partition(":")[0] for port in inputs.split()]
    links = [*(f"{name} -> P.{name}" for name in names), f"P.{output} -> out"]
    return workflow("one", inputs, links, P=step)


def logging(log, word):
    return tool(f"sleep 0.02; echo {word}%%a%% >> '{log}'", "a")


def test_a_merge_lists_its_sources_in_declared_order_with_errors_in_place():
    flow = workflow(
        "merge", "a:1 b:1", ["a -> P.a", "b, P.out, b => all", "a => one"], P=PICKY.step
    )
    assert outputs(flow, a=["x", "y"], b=[]) == {"all": [[], [E, "y!"], []], "one": [["x", "y"]]}


def test_a_control_link_waits_for_every_iteration(tmp_path):
    log = tmp_path / "log"
    flow = workflow(
        "control",
        "a:1",
        ["a -> Second.a", "a -> First.a"],
        [("First", "Second")],
        Second=logging(log, "second"),
        First=logging(log, "first"),
    )
    assert run(flow, {"a": [*"1234"]}).exit_status == 0
    assert [word[:-1] for word in log.read_text().split()] == ["first"] * 4 + ["second"] * 4


def test_a_control_link_from_a_flatten_waits_for_what_makes_its_list(tmp_path):
    log = tmp_path / "log"
    flow = workflow(
        "control",
        "a:2 b",
        ["b -> Second.a", "a -> First.a", "First.STDOUT -> Flatten.a", "Flatten.out -> out"],
        [("Flatten", "Second")],
        Second=logging(log, "second"),
        First=logging(log, "first"),
        Flatten=FLATTEN.step,
    )
    run(flow, {"a": [["1"], ["2"]], "b": "0"})
    assert log.read_text().split()[2:] == ["second0"]


def test_a_control_link_from_a_flatten_outlasts_a_tool_that_starts_late(tmp_path):
    log = tmp_path / "log"
    links = ["b -> Early.a", "Early.out -> Split.a", "Split.out -> Again.a", "b -> Second.a"]
    flow = workflow(
        "control",
        "b",
        [*links, "Again.out -> First.a", "First.STDOUT -> Flatten.a", "Flatten.out -> out"],
        [("Flatten", "Second")],
        Second=logging(log, "second"),
        Early=SAME.step,
        Split=PIECES.step,
        Again=script("out = new ArrayList(); out.add(a);", "a", "out:1"),
        First=logging(log, "first"),
        Flatten=FLATTEN.step,
    )
    run(flow, {"b": "-1-2"})
    assert log.read_text().split()[2:] == ["second-1-2"]


def test_a_control_link_holds_back_what_a_constant_feeds(tmp_path):
    log = tmp_path / "log"
    flow = workflow(
        "control",
        "a:1",
        ["Go.value -> Second.a", "a -> First.a"],
        [("First", "Go")],
        Second=logging(log, "second"),
        Go=constant("0"),
        First=logging(log, "first"),
    )
    run(flow, {"a": [*"12"]})
    assert log.read_text().split()[2:] == ["second0"]


@pytest.mark.parametrize("controlling", [["x"], [E], []])
def test_a_failed_bounced_or_idle_controller_still_releases(controlling):
    flow = workflow(
        "control",
        "a:1 b",
        ["a -> First.a", "b -> Second.a", "Second.out -> out"],
        [("First", "Second")],
        First=PICKY.step,
        Second=SAME.step,
    )
    assert outputs(flow, a=controlling, b="b") == {"out": "b"}


@pytest.mark.parametrize("depth", [0, 1])
def test_an_input_error_bounces_all_of_a_nested_workflow(tmp_path, depth):
    log = tmp_path / "log"
    inner = workflow(
        "inner",
        f"a b:{depth}",
        ["a -> Log.a", "a -> same", "b -> other"],
        Log=logging(log, "ran"),
    )
    links = ["a -> N.a", "b -> N.b", "N.same -> same"]
    flow = workflow("outer", f"a b:{depth}", links, N=nested(inner, f"same other:{depth}"))
    assert outputs(flow, a="a", b=["b", E] if depth else E) == {"same": E}
    assert not log.exists()


@pytest.mark.parametrize(("depth", "expected"), [(1, E), (2, [E, ["b!"]])])
def test_a_nested_list_that_holds_an_error_becomes_one(depth, expected):
    inner = workflow("inner", "a:1", ["a -> P.a", "P.out -> out"], P=PICKY.step)
    given = ["a", "x"] if depth == 1 else [["a", "x"], ["b"]]
    assert outputs(one_step(nested(inner, "out:1"), f"a:{depth}"), a=given) == {"out": expected}


def test_a_nested_workflows_outputs_wait_for_all_of_its_steps(tmp_path):
    log = tmp_path / "log"
    inner = workflow("inner", "a:1", ["a -> Log.a", "a -> out"], Log=logging(log, "inner"))
    flow = workflow(
        "outer",
        "a:1",
        ["a -> N.a", "N.out -> Log.a"],
        Log=logging(log, "outer"),
        N=nested(inner, "out:1"),
    )
    run(flow, {"a": [*"123"]})
    assert [word[:-1] for word in log.read_text().split()] == ["inner"] * 3 + ["outer"] * 3


def test_an_unset_output_fails_that_port_alone():
    flow = workflow("w", "a", ["a -> P.a", "P.out -> out", "P.other -> other"], P=SOMETIMES.step)
    result = run(flow, {"a": "y"})
    assert plain(result.outputs) == {"out": E, "other": "oy"}
    assert [(failure["processor"], failure["port"]) for failure in result.failures] == [
        ("P", "out")
    ]
    assert result.outputs["out"].message.startswith("Processor 'P' - Port 'out': ")


@pytest.mark.parametrize(("retries", "expected"), [(1, E), (2, "3\n")])
def test_retry(tmp_path, retries, expected):
    log = tmp_path / "log"
    third_time = tool(f"echo >> '{log}'; n=$(wc -l < '{log}'); [ $n -ge 3 ] && echo $n")
    step = third_time.having(retry=Retry(retries, initial_delay_ms=1))
    assert plain(run(one_step(step, "", "STDOUT")).outputs) == {"out": expected}
    assert log.read_text() == "\n" * (retries + 1)


def test_retry_delays_grow_up_to_the_limit():
    assert list(Retry(4, 1000, 5000, 2.5).delays()) == [1.0, 2.5, 5.0, 5.0]


def test_failover_gives_each_activity_all_of_its_retries(tmp_path):
    log = tmp_path / "log"
    first, second = tool(f"echo 1 >> '{log}'; false"), tool(f"echo 2 >> '{log}'; false")
    step = first.having(retry=Retry(1, 1), failover=[second, tool("printf third")])
    result = run(one_step(step, "", "STDOUT"))
    assert (result.outputs, result.exit_status) == ({"out": "third"}, 0)
    assert log.read_text().split() == [*"1122"]


def test_a_failure_inside_a_nested_workflow_triggers_no_failover():
    step = nested(one_step(PICKY.step)).having(failover=[SAME.step])
    flow = workflow("outer", "a:1", ["a -> N.a", "N.out -> out"], N=step)
    assert outputs(flow, a=["x", "b"]) == {"out": [E, "b!"]}


def test_failover_to_a_nested_workflow():
    step = PICKY.step.having(failover=[nested(one_step(SAME.step))])
    flow = workflow("outer", "a:1", ["a -> N.a", "N.out -> out"], N=step)
    assert outputs(flow, a=["x", "b"]) == {"out": ["x", "b!"]}


def test_a_loop_feeds_back_and_keeps_the_other_inputs():
    condition = script('loop = out.length() < 4 ? "TRUE" : "no"; a = out;', "out", "loop a")
    flow = one_step(PAIR.step.having(loop=condition), "a:1 b")
    assert outputs(flow, a=["", "abc", "abcde"], b="+") == {"out": ["++++", "abc+", "abcde+"]}


def test_a_loops_condition_sees_the_original_input():
    condition = script('loop = "" + !out.equals(a + "!!!"); a = out;', "a out", "loop a")
    assert outputs(one_step(PICKY.step.having(loop=condition)), a="a") == {"out": "a!!!"}


def test_a_loop_that_tests_first_fails_if_it_never_runs():
    condition = script('loop = "" + (out == void && a.length() > 0);', "a out", "loop")
    flow = one_step(PICKY.step.having(loop=condition, run_first=False), "a:1")
    assert outputs(flow, a=["a", ""]) == {"out": ["a!", E]}


@pytest.mark.parametrize(
    "text", ['loop = "true"; a = "x";', 'throw new Exception("no");', "a = out;"]
)
def test_a_loop_fails_with_its_body_or_its_condition(text):
    flow = one_step(PICKY.step.having(loop=script(text, "out", "loop a")))
    result = run(flow, {"a": "a"})
    assert (plain(result.outputs), result.exit_status) == ({"out": E}, 1)


def test_dropped_items_are_counted_and_reported():
    flow = one_step(PAIR.step.having(strategy=dot("a", "b")), "a:2 b:2")
    inputs = {"a": [[*"ab"], ["c"], ["d"], ["e"]], "b": [["1"], [], [*"34"], []]}
    outer = workflow(
        "outer", "a:3 b:2", ["a -> N.a", "b -> N.b", "N.out -> out"], N=nested(flow, "out:2")
    )
    result = run(flow, inputs)
    assert result.notes == ["'P': the dot product dropped 4 unpaired item(s)"]
    assert result.exit_status == 0
    twice = run(outer, inputs | {"a": [inputs["a"]] * 2})
    assert twice.report["processors"]["N/P"]["dropped"] == 8


class TestKeepGoing:
    CHAIN = workflow(
        "chain",
        "a:1",
        [
            "a -> Pieces.a",
            "Pieces.out -> Flatten.a",
            "Flatten.out -> flat",
            "Flatten.out -> Join.a",
            "Join.out -> joined",
        ],
        Pieces=PIECES.step,
        Flatten=FLATTEN.step,
        Join=JOIN.step,
    )
    NESTED = workflow(
        "outer",
        "a:1",
        ["a -> N.a", "N.flat -> flat", "N.joined -> joined"],
        N=nested(CHAIN, "flat:1 joined"),
    )
    ITEMS = ("-a-b", "y", "-c")

    def test_without_it_one_item_fails_all(self):
        assert outputs(self.CHAIN, a=list(self.ITEMS)) == {"flat": E, "joined": E}

    @pytest.mark.parametrize("flow", [CHAIN, NESTED])
    def test_flatten_keeps_the_error_in_place_and_a_merge_leaves_it_out(self, flow):
        result = run(flow, {"a": list(self.ITEMS)}, keep_going=True)
        assert plain(result.outputs) == {"flat": ["a", "b", E, "c"], "joined": "a-b-c"}
        assert result.exit_status == 1
        assert any("1 failed item(s) were left out" in note for note in result.notes)

    def test_the_same_within_each_item_and_for_errors_that_come_in(self):
        result = run(self.CHAIN, {"a": [list(self.ITEMS), [E, "-d"], E]}, keep_going=True)
        assert plain(result.outputs) == {
            "flat": [["a", "b", E, "c"], [E, "d"], E],
            "joined": ["a-b-c", "d", E],
        }

    def test_other_list_steps_still_fail(self):
        flow = one_step(script('out = "" + a.size();', "a:1", "out"), "a:1")
        assert plain(run(flow, {"a": ["a", E]}, keep_going=True).outputs) == {"out": E}


def test_a_processor_that_reaches_no_output_runs(tmp_path):
    flow = workflow("idle", Touch=tool(f"touch '{tmp_path}/ran'"))
    assert checked(flow).status == "translatable"
    assert run(flow).outputs == {}
    assert (tmp_path / "ran").exists()
