"""Which operations share a stage."""

import ppl
from ppl.runtime.job import Stage
from ppl.runtime.operations import Literal, Summarize, Transform
from tests.semantics.scripts import DISTINCT, FILTER, FLATTEN, JOIN, PAIR, PIECES, SAME, SOMETIMES
from tests.shared import CORPUS, needs_shared
from tests.support import checked
from tools.authoring import constant, dot, nested, tool, workflow

DOT = PAIR.step.having(strategy=dot("a", "b"))


def stages(flow):
    return [stage for stage in checked(flow).job.stages if isinstance(stage, Stage)]


def layout(flow):
    return [
        (type(stage.source).__name__ if stage.source else "Once", *stage.processors)
        for stage in stages(flow)
    ]


def test_forks_dots_and_constants_of_one_list_are_one_map_only_stage():
    links = ["a -> A.a", "A.out -> B.a", "A.out -> C.a", "K.value -> C.b", "B.out -> D.a"]
    links += ["C.out -> D.b", "D.out -> out"]
    flow = workflow(
        "w", "a:1", links, A=SAME.step, B=SAME.step, C=PAIR.step, D=DOT, K=constant("k")
    )
    (stage,) = stages(flow)
    assert layout(flow) == [("Scan", *"ABCD")]
    assert stage.stores == ()
    assert stage.operations[2].inputs["b"] == Literal("k")


def test_a_computed_single_value_is_broadcast_without_cutting_the_chain():
    links = ["a -> A.a", "b -> Once.a", "A.out -> B.a", "Once.out -> B.b", "B.out -> out"]
    flow = workflow("w", "a:1 b", links, A=SAME.step, Once=SAME.step, B=PAIR.step)
    assert layout(flow) == [("Once", "Once"), ("Scan", "A", "B")]


def test_a_dot_with_one_of_its_own_sides_needs_no_second_join():
    links = ["a -> A.a", "b -> A.b", "A.out -> B.a", "a -> B.b", "B.out -> out"]
    assert layout(workflow("w", "a:1 b:1", links, A=DOT, B=DOT)) == [("Join", "A", "B")]


def test_a_list_that_comes_from_a_single_value_is_spread():
    links = ["a -> Split.a", "Split.out -> Each.a", "Each.out -> out"]
    flow = workflow("w", "a", links, Split=PIECES.step, Each=SAME.step)
    assert layout(flow) == [("Once", "Split"), ("Scan", "Each")]


def test_costly_items_are_spread_but_an_items_tools_stay_together():
    links = ["Split.out -> Second.a", "Second.STDOUT -> out"]
    steps = {"Split": PIECES.step, "Second": tool("echo %%a%%", "a")}
    pure = workflow("w", "a:1", [*links, "a -> Split.a"], **steps)
    assert layout(pure) == [("Scan", "Split"), ("Scan", "Second")]
    links += ["a -> First.a", "First.STDOUT -> Split.a"]
    tools = workflow("w", "a:1", links, First=tool("echo %%a%%", "a"), **steps)
    assert layout(tools) == [("Scan", "First", "Split", "Second")]
    assert not checked(tools).warnings


def test_a_tool_whose_output_reaches_another_task_draws_a_warning():
    links = ["Dir.STDOUT -> Each.dir", "a -> Each.a"]
    flow = workflow("w", "a:1", links, Dir=tool("pwd"), Each=tool('ls "%%dir%%/%%a%%"', "dir a"))
    assert [(d.code, d.processor) for d in checked(flow).warnings] == [("shared-storage", "Dir")]


def test_groups_inside_an_iterated_nested_workflow_need_no_shuffle():
    links = ["a -> Split.a", "Split.out -> Each.a", "Each.out -> Join.a", "Join.out -> out"]
    inner = workflow("inner", "a", links, Split=PIECES.step, Each=SAME.step, Join=JOIN.step)
    flow = workflow("w", "a:1", ["a -> N.a", "N.out -> out"], N=nested(inner))
    assert layout(flow) == [("Scan", "N/Split", "N/Each", "N/Join", "N")]


def test_a_nested_workflow_that_runs_once_has_its_lists_spread():
    inner = workflow("inner", "a:1", ["a -> Each.a", "Each.out -> out"], Each=SAME.step)
    flow = workflow("w", "a:1", ["a -> N.a", "N.out -> out"], N=nested(inner, "out:1"))
    assert ("Scan", "N/Each") in layout(flow)


def test_flattening_filtering_and_merging_gather_nothing():
    links = ["a, b => Flatten.a", "Flatten.out -> Filter.a", "K.value -> Filter.b"]
    links += ["Filter.out, a => out"]
    flow = workflow(
        "w", "a:1 b:1", links, Flatten=FLATTEN.step, Filter=FILTER.step, K=constant("x")
    )
    operations = [operation for stage in stages(flow) for operation in stage.operations]
    assert not any(isinstance(operation, Summarize) for operation in operations)


def test_stripping_duplicates_has_a_combiner():
    flow = workflow("w", "a:1", ["a -> D.a", "D.out -> out"], D=DISTINCT.step)
    assert layout(flow) == [("Scan", "D"), ("Once", "D")]


def test_unused_columns_are_dropped():
    flow = workflow(
        "w", "a:1", ["a -> P.a", "P.out -> out", "P.other -> Q.a"], P=SOMETIMES.step, Q=SAME.step
    )
    transforms = [op for op in stages(flow)[0].operations if isinstance(op, Transform)]
    assert [list(op.outputs) for op in transforms] == [["out", "other"], []]


@needs_shared
def test_the_demonstration_is_one_stage_in_column_mode():
    path = CORPUS / "ppl-prototype" / "split_concat.t2flow"
    assert "Plan: 1 stage, no shuffle" in ppl.explain(path)
    assert [node.mode for node in ppl.check(path).nodes] == ["column", "column"]
