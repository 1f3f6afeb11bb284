"""Compares every mode with real BeanShell on random scripts."""

from collections import Counter

from ppl.runtime.activities.base import Workspace
from ppl.runtime.jvm.script import JvmScript
from tests.beanshell import grammar
from tests.beanshell.modes import FAILS, REFUSED, build, compiled_outcomes, outcome


def differences(text, inputs, outputs, rows, counts=None):
    """Describes each row on which a mode disagrees with BeanShell."""
    counts = Counter() if counts is None else counts
    activity = build(text, inputs, outputs)
    if activity.mode() == "jvm":
        counts["declined"] += len(rows)
        return
    oracle = JvmScript(text=text, inputs=tuple(inputs), outputs=tuple(outputs)).open(Workspace())
    for row, outcomes in zip(rows, compiled_outcomes(activity, rows), strict=True):
        expected = outcome(oracle, row)
        counts.update(outcomes.keys())
        counts["failing"] += expected == FAILS
        for mode, found in outcomes.items():
            if found == REFUSED:
                counts["refused"] += 1
            elif found != expected:
                yield f"{text}\nwith {row!a}\n{mode}: {found!a}\nBeanShell: {expected!a}"


def differences_for_seed(seed, counts, rows=5):
    text, values = (grammar.case if seed % 4 else grammar.flow_case)(seed, rows)
    return differences(text, grammar.INPUTS, grammar.OUTPUTS, values, counts)
