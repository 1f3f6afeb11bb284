"""Column mode: compiles a script to a formula that Arrow evaluates over whole batches.

The script is run once, on expressions in place of data. Both ways of a branch are taken and
merged, and a loop becomes an operation on a list. What the outputs hold at the end is the formula.
"""

from collections.abc import Mapping
from functools import partial

from ppl.beanshell import syntax
from ppl.beanshell.column import arrays, classes
from ppl.beanshell.column.guards import guard
from ppl.beanshell.column.interpreter import Interpreter
from ppl.beanshell.column.laws import list_rule
from ppl.beanshell.column.layout import lay_out
from ppl.beanshell.column.machine import Machine, Stopped
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import BOXES, STRING, Reference, Term, Type, Unknown, Value
from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.java.ports import variable_name
from ppl.runtime.java.utf16 import has_surrogates
from ppl.runtime.kernels.activity import ColumnScript
from ppl.runtime.kernels.tree import Expr, Name, Text

# No kernel takes it, so a script can only move such items about, as the stock flatten does.
_BYTES = Type("byte[]")


def vectorise(
    tree: syntax.Program, fallback: Activity, constants: Mapping[str, str]
) -> Activity | str:
    """The script in column mode, or the reason why it has to stay as `fallback`."""
    ports = frozenset(port.name for port in fallback.inputs)
    machine = Machine(ports)
    try:
        return _compile(machine, tree, fallback, constants)
    except Declined as declined:
        reason, line = str(declined), declined.line or machine.line
    except Stopped:
        reason, line = "the script always fails", machine.line
    except RecursionError:
        reason, line = "the formula would be too large", machine.line
    return f"line {line}: {reason}" if line else reason


def _compile(
    machine: Machine, tree: syntax.Program, fallback: Activity, constants: Mapping[str, str]
) -> Activity:
    if not fallback.outputs:
        raise Declined("the script has no outputs")
    interpreter = Interpreter(machine)
    variables = interpreter.variables
    for port in fallback.inputs:
        variables.supply(variable_name(port.name), _input(machine, port, constants.get(port.name)))
    interpreter.run(tree)

    machine.line = 0
    outputs = {
        port.name: _output(machine, port, variables.value_of(port.name))
        for port in fallback.outputs
    }
    condition = guard(machine.checks, list(outputs.values()))
    arrays.require_filled(condition, *outputs.values())
    rule = None
    if len(outputs) == 1 and machine.covers_all_ways:
        rule = list_rule(outputs[fallback.outputs[0].name], condition, fallback.inputs)
    moves_bytes = any(port.depth and port.leaf == "bytes" for port in fallback.inputs)
    if moves_bytes and not (rule and rule.law == "flatten"):
        raise Declined("an input holds bytes")
    if machine.futile and not rule:
        raise machine.futile
    return ColumnScript(
        inputs=fallback.inputs,
        outputs=fallback.outputs,
        formula=lay_out(outputs, condition, variables.labels, machine.reserved),
        fallback=fallback,
        rule=rule,
    )


def _input(machine: Machine, port: Port, constant: str | None) -> Value:
    if port.leaf == "bytes" and port.depth == 0:
        return Unknown(f"the input {port.name} holds bytes")
    if port.depth == 0:
        is_literal = constant is not None and not has_surrogates(constant)
        return Term(Text(constant or "") if is_literal else Name(port.name), STRING)
    kind = _BYTES if port.leaf == "bytes" else STRING
    for _ in range(port.depth):
        kind = Type("ArrayList", kind)
    return Reference(machine.allocate(Term(Name(port.name), kind)))


def _output(machine: Machine, port: Port, value: Value) -> Expr:
    def convert(depth: int, machine: Machine, value: Value) -> Expr:
        term = machine.content(value)
        if depth and term.type.has_items and (term.type.item or depth == 1):
            return classes.map_items(machine, term, partial(convert, depth - 1))
        if not depth and term.type.primitive in ("String", *BOXES):
            return classes.as_text(machine, term)
        if not depth and term.type == _BYTES:
            return term.expr
        raise Declined(f"the output {port.name} is not text of depth {port.depth}")

    kind = Type("List" if port.depth else "String")
    try:
        converted = machine.for_each_case(
            [value], lambda v: Term(convert(port.depth, machine, v), kind)
        )
    except Stopped:
        raise Declined(f"the output {port.name} is never set") from None
    return machine.content(converted).expr
