"""What BeanShell's operators do with each combination of classes."""

from collections.abc import Callable
from typing import Any

from ppl.beanshell.python.code import VOID_CODE, Outcome, call, failure, fill
from ppl.beanshell.python.conversions import WRAP, box, number, text, unbox
from ppl.beanshell.python.types import (
    STRING,
    WRAPPERS,
    Declined,
    Type,
    is_object,
    is_subtype,
    is_throwable,
    only,
    primitive_of,
    short_name,
)
from ppl.beanshell.syntax import PRIMITIVES
from ppl.runtime.java import floats, integers, objects

BOOLEAN = only("boolean")
_COMPARISONS = {"==", "!=", "<", ">", "<=", ">="}
_REAL: dict[str, Callable[..., Any]] = {"/": floats.divide, "%": floats.modulo}
_SINGLETONS = {"null": "None", "void": VOID_CODE}


def is_immutable(name: str) -> bool:
    return name == STRING or not is_object(name) or primitive_of(name) is not None


def _refused(operator: str, *types: Type) -> Outcome:
    names = " and ".join(short_name(type.name) for type in types)
    return failure(f"the operator {operator} cannot take {names}")


def _result(name: str, code: str, *operands: Type) -> Outcome:
    """Arithmetic on a wrapper gives a wrapper."""
    if all(operand.name in PRIMITIVES for operand in operands):
        return Outcome(code, only(name))
    return Outcome(box(name, code), only(WRAPPERS[name]))


def _promoted(*names: str | None) -> str:
    return next((wide for wide in ("double", "float", "long") if wide in names), "int")


def arithmetic(operator: str, left: Type, right: Type) -> Outcome:
    """Any operator on primitives and wrappers."""
    first, second = primitive_of(left.name), primitive_of(right.name)
    if not first or not second:
        return _refused(operator, left, right)
    if "boolean" in (first, second) and (first != second or operator not in ("==", "!=")):
        return _refused(operator, left, right)
    if first == second and operator in _COMPARISONS:
        a, b = unbox(left.name), unbox(right.name, "{1}")
        return Outcome(fill(f"{{0}} {operator} {{1}}", a, b), BOOLEAN)
    kind = _promoted(first, second)
    a, b = number(left.name, kind), number(right.name, kind, "{1}")
    plain = fill(f"{{0}} {operator} {{1}}", a, b)
    if operator in _COMPARISONS:
        return Outcome(plain, BOOLEAN)
    if kind in ("int", "long"):
        return _result(kind, _whole(operator, kind, a, b, plain), left, right)
    if operator not in "+-*/%":
        return _refused(operator, left, right)
    code = call(_REAL[operator], a, b) if operator in _REAL else plain
    return _result(kind, call(floats.single, code) if kind == "float" else code, left, right)


def _whole(operator: str, kind: str, a: str, b: str, plain: str) -> str:
    bits = 32 if kind == "int" else 64
    distance = fill(f"{{0}} & {bits - 1}", b)
    match operator:
        case "&" | "|" | "^":
            return plain
        case "%":
            return call(integers.remainder, a, b)
        case "/":
            plain = call(integers.quotient, a, b)
        case "<<":
            plain = fill("{0} << {1}", a, distance)
        case ">>":
            return fill("{0} >> {1}", a, distance)
        case ">>>":
            plain = fill(f"{{0}} % 2 ** {bits} >> {{1}}", a, distance)
    return call(WRAP[kind], plain)


def concatenation(left: Type, right: Type) -> Outcome:
    if not is_immutable(left.name):
        # The right operand may change the left one before that is printed.
        return Outcome(call(objects.concatenate, "{0}", "{1}"), only(STRING))
    return Outcome(fill("{0} + {1}", text(left.name), text(right.name, "{1}")), only(STRING))


def binary(operator: str, left: Type, right: Type) -> Outcome:
    names = left.name, right.name
    numbers = all(map(primitive_of, names))
    if operator == "+" and STRING in names:
        return concatenation(left, right)
    if numbers and (operator != "==" or not all(map(is_object, names))):
        return arithmetic(operator, left, right)
    if operator not in ("==", "!="):
        return _refused(operator, left, right)
    if all(map(is_object, names)) and (is_subtype(*names) or is_subtype(right.name, left.name)):
        raise Declined(f"{operator} on two {short_name(left.name)} objects, which tests identity")
    return Outcome(str((left.name == right.name) == (operator == "==")), BOOLEAN)


def compound(operator: str, left: Type, right: Type) -> Outcome:
    """The operation of `+=` and its like."""
    if left.name == STRING and operator == "+":
        return concatenation(left, right)
    return arithmetic(operator, left, right)


def unary(operator: str, operand: Type) -> Outcome:
    source = primitive_of(operand.name)
    if not source or (source == "boolean") != (operator == "!"):
        return _refused(operator, operand)
    if operator == "!":
        return _result("boolean", fill("not {0}", unbox(operand.name)), operand)
    kind = _promoted(source)
    code = number(operand.name, kind)
    if operator in ("~", "++", "--") and kind not in WRAP:
        return _refused(operator, operand)
    if operator in ("++", "--"):
        code = call(WRAP[kind], fill(f"{{0}} {operator[0]} 1", code))
        if operand.name in ("byte", "short", "char"):
            kind, code = operand.name, number("int", operand.name, code)
    elif operator != "+":
        code = fill(f"{operator}{{0}}", code)
        code = call(WRAP[kind], code) if operator == "-" and kind in WRAP else code
    return _result(kind, code, operand)


def is_instance(type: Type, of: str) -> bool:
    if is_throwable(type.name) and of != type.name and is_subtype(of, type.name):
        raise Declined("instanceof on an exception")
    return is_object(type.name) and is_subtype(type.name, of)


def singleton_test(name: str) -> str:
    return f"{{0}} is {_SINGLETONS[name]}"
