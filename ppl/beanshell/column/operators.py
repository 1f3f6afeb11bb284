"""BeanShell's operators, on operands of one definite type each."""

from __future__ import annotations

from collections.abc import Callable

from ppl.beanshell.column import terms
from ppl.beanshell.column.classes import as_number, as_text
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import (
    BOOLEAN,
    BOXES,
    NUMBERS,
    STRING,
    Absent,
    Term,
    Type,
    Value,
)
from ppl.runtime.kernels.tree import Bool, Expr

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
_ON_INTS: dict[str, Callable[..., Expr]] = {
    "+": terms.add,
    "-": terms.subtract,
    "*": terms.multiply,
}


def is_string(value: Value) -> bool:
    return isinstance(value, Term) and value.type == STRING


def truth(machine: Machine, value: Value) -> Expr:
    test = machine.content(machine.for_each_case([value], machine.content))
    if test.type.primitive != "boolean":
        raise Declined("a condition is not a boolean")
    return test.expr


def unary(machine: Machine, operator: str, operand: Value) -> Value:
    term = machine.content(operand)
    match operator, term.type.primitive:
        case "!", "boolean":
            return Term(terms.negation(term.expr), term.type)
        case "-", "int" | "long" | "double":
            return Term(terms.negative(term.expr), term.type)
        case "+", "int" | "long" | "double":
            return term
    raise Declined(f"{operator} on {term.type.name} has no kernel")


def binary(machine: Machine, operator: str, left: Value, right: Value) -> Value:
    if operator == "+" and (is_string(left) or is_string(right)):
        return Term(terms.concat(as_text(machine, left), as_text(machine, right)), STRING)
    if operator in ("==", "!="):
        same = _same(machine, left, right)
        return Term(same if operator == "==" else terms.negation(same), BOOLEAN)
    first, second = machine.content(left), machine.content(right)
    if operator in ("<", "<=", ">", ">="):
        _, lower, upper = promote(*((first, second) if "<" in operator else (second, first)))
        return Term(terms.less(lower, upper, or_equal="=" in operator), BOOLEAN)
    if operator not in _ARITHMETIC:
        raise Declined(f"{operator} has no kernel")
    primitive, *numbers = promote(first, second)
    if primitive == "int" and operator in _ON_INTS:
        result = _ON_INTS[operator](*numbers)
    else:
        result = terms.call(_ARITHMETIC[operator], *numbers)
    if operator in "/%" and primitive != "double":
        machine.checked(result)
    # With a box on either side the result is a box, and `==` on it may then be identity.
    unboxed = first.type.name in BOXES and second.type.name in BOXES
    return Term(result, Type(primitive) if unboxed else Type(primitive).boxed)


def promote(first: Term, second: Term) -> tuple[str, Expr, Expr]:
    """Two numbers in the wider of their types."""
    kinds = first.type.primitive, second.type.primitive
    if not set(kinds) <= set(NUMBERS):
        raise Declined(f"arithmetic on {first.type.name} and {second.type.name} has no kernel")
    wider = max(kinds, key=NUMBERS.index)
    return wider, as_number(first, wider), as_number(second, wider)


def _same(machine: Machine, left: Value, right: Value) -> Expr:
    if isinstance(left, Absent) or isinstance(right, Absent):
        return Bool(left is right)
    first, second = machine.content(left), machine.content(right)
    if first.type.name not in BOXES and second.type.name not in BOXES:
        raise Declined("== compares the identity of objects")
    if first.type.primitive == second.type.primitive:
        return terms.equal(first.expr, second.expr)
    return terms.equal(*promote(first, second)[1:])
