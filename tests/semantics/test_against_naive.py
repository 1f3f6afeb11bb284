import os
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.runtime.driver.binding import bind
from ppl.taverna.model import PortNode, Product
from tests.semantics.generated import Generator, value
from tests.semantics.naive import Evaluator, holds_error
from tests.support import TINY, checked, plain, run

EXAMPLES = int(os.environ.get("PPL_EXAMPLES", "250"))


def whole_workflow_strategy(ports, extra, combine):
    nodes = {port.name: PortNode(port.name, port.depth) for port in ports}
    deep = tuple(node for name, node in nodes.items() if extra[name])
    single = (node for name, node in nodes.items() if not extra[name])
    return Product("cross", (Product(combine, deep), *single)) if deep else None


@settings(max_examples=EXAMPLES)
@given(st.integers(0, 2**32))
def test_the_plan_gives_what_the_naive_evaluator_gives(seed):
    random = Random(seed)
    report = checked(Generator(random).flow()[0])
    model, job = report.scope.workflow, report.job
    for iterates in (False, False, True):
        errors, more = random.random() < 0.4, random.randint(1, 2) * iterates
        inputs = {
            port.name: value(random, min(3, port.depth + more * random.randint(0, 1)), errors)
            for port in model.inputs
        }
        # An input with no leaves says nothing of its depth, so the product's reading is taken.
        extra = {item.port.name: item.extra for item in bind(model.inputs, inputs, "cross")}
        depths = {port.name: port.depth + extra[port.name] for port in model.inputs}
        combine = random.choice(["dot", "cross"]) if len(set(extra.values()) - {0}) < 2 else "cross"
        naive = Evaluator()
        strategy = whole_workflow_strategy(model.inputs, extra, combine)
        expected = naive.run(model, inputs, depths, strategy)
        for options in ({}, {"sizes": TINY, "workers": 1}):
            result = run(job, inputs, combine=combine, **options)
            assert plain(result.outputs) == expected
            assert result.exit_status == (naive.failed or holds_error(list(expected.values())))
            dropped = any("dropped" in counts for counts in result.report["processors"].values())
            assert dropped == naive.dropped
