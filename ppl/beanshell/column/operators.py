"""BeanShell's operators, on operands of one definite type each."""

from collections.abc import Callable

from ppl.beanshell.column import terms
from ppl.beanshell.column.classes import as_number, as_text, is_instance, type_of
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import (
    BOOLEAN,
    BOXES,
    INT,
    NUMBERS,
    STRING,
    Absent,
    Term,
    Type,
    Value,
)
from ppl.runtime.kernels.tree import FALSE, Bool, Expr

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
_ON_INTS: dict[str, Callable[..., Expr]] = {
    "+": terms.add,
    "-": terms.subtract,
    "*": terms.multiply,
}


def _is_string(value: Value) -> bool:
    return isinstance(value, Term) and value.type == STRING


def truth(machine: Machine, value: Value) -> Expr:
    test = machine.content(machine.for_each_case([value], machine.content))
    if test.type.primitive != "boolean":
        raise Declined("a condition is not a boolean")
    return test.expr


def unary(operator: str, machine: Machine, operand: Value) -> Value:
    term = machine.content(operand)
    match operator, term.type.primitive:
        case "!", "boolean":
            return Term(terms.negation(term.expr), term.type)
        case "-", "int" | "long" | "double":
            return Term(terms.negative(term.expr), term.type)
        case "+", "int" | "long" | "double":
            return term
    raise Declined(f"{operator} on {term.type.name} has no kernel")


def binary(operator: str, machine: Machine, left: Value, right: Value) -> Value:
    if operator == "+" and (_is_string(left) or _is_string(right)):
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


def compound(operator: str, machine: Machine, left: Value, right: Value) -> Value:
    """`+=` and its like, which refuse some operands that `+` takes."""
    if right is Absent.VOID or (_is_string(right) and not _is_string(left)):
        machine.fail()
    return binary(operator[:-1], machine, left, right)


def step(operator: str, machine: Machine, operand: Value) -> Value:
    if machine.content(operand).type.primitive not in ("int", "long"):
        raise Declined(f"{operator} is applied to something that is no whole number")
    return binary(operator[0], machine, operand, Term(terms.ONE, INT))


def instance_of(wanted: Type, machine: Machine, operand: Value) -> Value:
    if operand is Absent.NULL:
        return Term(FALSE, BOOLEAN)
    if operand is Absent.VOID or (actual := type_of(machine, operand)).name in BOXES:
        raise Declined("instanceof is applied to something that is no object")
    machine.assume_no_null()
    return Term(Bool(is_instance(actual, wanted)), BOOLEAN)


def promote(first: Term, second: Term) -> tuple[str, Expr, Expr]:
    """Two numbers in the wider of their types."""
    kinds = first.type.primitive, second.type.primitive
    if not set(kinds) <= set(NUMBERS):
        raise Declined(f"arithmetic on {first.type.name} and {second.type.name} has no kernel")
    wider = max(kinds, key=NUMBERS.index)
    return wider, as_number(first, wider), as_number(second, wider)


def _same(machine: Machine, left: Value, right: Value) -> Expr:
    if isinstance(left, Absent) or isinstance(right, Absent):
        if Absent.NULL in (left, right):
            machine.assume_no_null()
        return Bool(left is right)
    first, second = machine.content(left), machine.content(right)
    if first.type.name not in BOXES and second.type.name not in BOXES:
        raise Declined("== compares the identity of objects")
    if first.type.primitive == second.type.primitive:
        return terms.equal(first.expr, second.expr)
    return terms.equal(*promote(first, second)[1:])
