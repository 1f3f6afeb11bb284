"""Runs a script both compiled and in real BeanShell. Its one output is a list, `out`."""

import itertools

from ppl.beanshell.parser import parse
from ppl.beanshell.python.compiler import compile_script
from ppl.runtime.activities.base import ActivityError, Port, Workspace
from ppl.runtime.activities.script import PythonScript
from ppl.runtime.jvm.script import JvmScript
from tests.beanshell.modes import ports

OUTPUTS = (Port("out", 1),)
FAILED, REFUSED = "failed", "refused"


def attempts(*expressions, messages=True):
    """A script that lists the text of each expression, or of what it throws."""
    caught = '"" + e' if messages else '"thrown"'
    steps = (
        f'try {{ out.add("" + ({expression})); }} catch (Exception e) {{ out.add({caught}); }}\n'
        for expression in expressions
    )
    return "out = new ArrayList();\n" + "".join(steps)


def compiled(text, inputs):
    code = compile_script(parse(text), ports(inputs), OUTPUTS, False)
    return PythonScript(
        inputs=ports(inputs), outputs=OUTPUTS, source=code.source, touches=code.effects
    )


def both(text, inputs):
    real = JvmScript(inputs=ports(inputs), outputs=OUTPUTS, text=text)
    return [script.open(Workspace()) for script in (compiled(text, inputs), real)]


def result(invoke, *values):
    try:
        return invoke(*values)[0]
    except ActivityError as error:
        return f"{REFUSED if '--force-jvm' in str(error) else FAILED}: {error}"


def agree(text, *, every_pair=False, may_refuse=0.0, **columns):
    """Each keyword gives the values of one input. The script itself must not fail."""
    rows = list((itertools.product if every_pair else zip)(*columns.values()))
    ours, real = both(text, dict(zip(columns, rows[0], strict=True)))
    refusals, wrong = [], []
    for row in rows:
        got = result(ours, *row)
        if isinstance(got, str) and got.startswith(REFUSED):
            refusals.append(got)
        else:
            expected = result(real, *row)
            assert isinstance(got, list) and isinstance(expected, list), (row, got, expected)
            wrong += [
                (row, *pair) for pair in zip(got, expected, strict=True) if len(set(pair)) > 1
            ]
    assert not wrong, "\n".join(map(str, wrong[:8]))
    assert len(refusals) <= may_refuse * len(rows), refusals[:5]
