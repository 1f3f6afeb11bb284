"""Python and column mode against the values captured from BeanShell and recorded by Taverna."""

import pytest

from ppl.runtime.values import from_json, to_json
from tests.beanshell.modes import ERROR, FAILS, build, compiled_outcomes, without_messages
from tests.beanshell.recorded import captured, invocations
from tests.shared import CORPUS, needs_shared
from tools.script_modes import shares, survey

pytestmark = needs_shared


def built(case):
    return build(case.text, case.inputs, case.outputs)


@pytest.mark.parametrize("case", list(captured()), ids=lambda case: case.name)
def test_captured_case(case):
    activity = built(case)
    (outcomes,) = compiled_outcomes(activity, [case.row])
    assert outcomes or activity.declined
    assert outcomes == dict.fromkeys(outcomes, case.expected)


def test_few_captured_cases_are_left_to_the_jvm():
    assert sum(built(case).mode() == "jvm" for case in captured()) <= 29


@pytest.mark.parametrize("case", list(invocations()), ids=lambda case: case.name)
def test_recorded_invocation(case):
    (outcomes,) = compiled_outcomes(built(case), [case.row])
    assert "python" in outcomes
    for found in outcomes.values():
        values = [ERROR] * len(case.outputs) if found == FAILS else from_json(to_json(found))
        assert values == without_messages(case.expected)


def test_shares_of_the_corpus():
    uses, distinct = shares(survey(CORPUS))
    assert uses["jvm"] <= 0.05 * uses.total()
    assert distinct["jvm"] <= 0.10 * distinct.total()
    assert uses["column"] >= 0.45 * uses.total()
