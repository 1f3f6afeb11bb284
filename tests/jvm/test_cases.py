"""JVM mode against values captured from BeanShell and recorded by Taverna."""

import pytest

from ppl.runtime.activities.base import ActivityError, Workspace
from ppl.runtime.jvm import machine, versions
from ppl.runtime.jvm.script import JvmScript
from ppl.runtime.values import Error, to_json
from tests.beanshell.modes import FAILS
from tests.beanshell.recorded import captured, invocations
from tests.shared import needs_shared

pytestmark = needs_shared

CHANGED_SINCE_17 = {
    "double-to-string-not-shortest": "printed_doubles",
    "regex-word-boundary": "word_boundaries",
}


def comparable(value):
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return Error if isinstance(value, Error) else to_json(value)


@pytest.mark.parametrize("case", list(captured()), ids=lambda case: case.name)
def test_captured_case(case):
    outputs, workspace = () if case.expected == FAILS else case.outputs, Workspace()
    invoke = JvmScript(text=case.text, inputs=case.inputs, outputs=outputs).open(workspace)
    for _ in range(2):
        if case.expected == FAILS:
            with pytest.raises(ActivityError):
                invoke(*case.row)
        elif invoke(*case.row) != case.expected:
            assert machine.version() > versions.REFERENCE
            assert any(name.startswith(CHANGED_SINCE_17[case.name]) for name in workspace.counts)


@pytest.mark.parametrize("case", list(invocations()), ids=lambda case: case.name)
def test_recorded_invocation(case):
    script = JvmScript(text=case.text, inputs=case.inputs, outputs=case.outputs)
    try:
        results = script.open(Workspace())(*case.row)
    except ActivityError as error:
        results = [Error(str(error))] * len(script.outputs)
    assert comparable(results) == comparable(case.expected)
