"""Runs scripts through the kernels, and through real BeanShell to compare."""

from dataclasses import dataclass

import pyarrow as pa

from ppl.beanshell.column import vectorise
from ppl.beanshell.parser import parse
from ppl.runtime.activities.base import ActivityError, Port, Workspace
from ppl.runtime.jvm.script import JvmScript
from ppl.runtime.values import leaves


def compiled(text, inputs, outputs, constants=None):
    """`inputs` and `outputs` give each port's depth. The fallback is real BeanShell."""
    ins, outs = (tuple(Port(*port) for port in ports.items()) for ports in (inputs, outputs))
    return vectorise(parse(text), JvmScript(text=text, inputs=ins, outputs=outs), constants or {})


def arrow_type(depth):
    return pa.large_list(arrow_type(depth - 1)) if depth else pa.large_string()


def through_kernel(activity, rows, scalars=(), skip=0):
    """The outputs for each row but the first `skip`, or None where the kernel gives none."""
    columns = [
        pa.scalar(rows[0][port.name], arrow_type(port.depth))
        if port.name in scalars
        else pa.array([row[port.name] for row in rows], arrow_type(port.depth))[skip:]
        for port in activity.inputs
    ]
    count = len(rows) - skip
    arrays = activity.kernel()(columns, count)
    if arrays is None:
        return [None] * count
    for array, port in zip(arrays, activity.outputs, strict=True):
        array.validate(full=True)
        assert (len(array), array.type) == (count, arrow_type(port.depth))
    results = zip(*(array.to_pylist() for array in arrays), strict=True)
    return [None if None in result else list(result) for result in results]


def beanshell(activity):
    """A function from a row to its outputs, or to None if the invocation fails."""
    invoke = activity.open(Workspace())

    def run(row):
        try:
            return list(invoke(*(row[port.name] for port in activity.inputs)))
        except ActivityError:
            return None

    return run


@dataclass
class Tally:
    # Rows for which BeanShell has a result, and those of them that the kernel answered.
    possible: int = 0
    answered: int = 0


def compare(activity, rows, scalars=(), skip=0, tally=None):
    """Asserts that every answer of the kernel is BeanShell's."""
    tally, real = tally or Tally(), beanshell(activity)
    for row, answer in zip(rows[skip:], through_kernel(activity, rows, scalars, skip), strict=True):
        if None in row.values():
            continue
        expected = real(row)
        assert answer in (None, expected), (
            f"{activity.fallback.text}\n\n{activity.formula}\n\n{row}\n{answer} != {expected}"
        )
        tally.possible += expected is not None
        tally.answered += answer is not None
    return tally


def check_rule(activity, row):
    """Asserts that real BeanShell obeys the activity's law on this row, failures included."""
    rule, real = activity.list_rule(), beanshell(activity)
    (depth,) = (port.depth for port in activity.inputs if port.name == rule.port)
    items = list(leaves(row[rule.port]))

    def on(piece):
        for _ in range(1, depth):
            piece = [piece]
        result = real({**row, rule.port: piece})
        return result and result[0]

    whole = real(row)
    halves = [half for half in (items[: len(items) // 2], items[len(items) // 2 :]) if half]
    match rule.law:
        case "flatten":
            expected = items
        case "itemwise":
            outputs = [on([item]) for item in items]
            expected = None if None in outputs else [part for output in outputs for part in output]
        case "distinct":
            expected = on([item for half in halves for item in on(half)])
        case "merge":
            expected = on([on(half) for half in halves])
    assert (whole and whole[0]) == expected, f"{activity.fallback.text}\n\n{rule}\n{row}"
