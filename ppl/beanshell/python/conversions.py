"""BeanShell's casts and assignments, and turning a value into text."""

from collections.abc import Callable
from typing import Any

from ppl.beanshell.python.code import Outcome, call, failure, fill, thrown
from ppl.beanshell.python.types import (
    OBJECT,
    UNWRAPPED,
    WRAPPERS,
    Declined,
    Type,
    is_subtype,
    is_throwable,
    only,
    primitive_of,
    python_class,
    short_name,
)
from ppl.beanshell.syntax import PRIMITIVES
from ppl.runtime.java import floats, integers, objects
from ppl.runtime.java.throwables import ClassCastException

WRAP: dict[str, Callable[..., Any]] = {
    "byte": integers.int8,
    "short": integers.int16,
    "int": integers.int32,
    "long": integers.int64,
}
_TEXT: dict[str, Callable[..., str]] = {
    "boolean": objects.to_string,
    "float": floats.float_text,
    "double": floats.double_text,
}


def box(name: str, code: str = "{0}") -> str:
    if name not in PRIMITIVES or name == "int":
        return code
    return call(python_class(WRAPPERS[name]), code)


def unbox(name: str, code: str = "{0}") -> str:
    if UNWRAPPED.get(name, "int") == "int":
        return code
    return call(python_class(UNWRAPPED[name]), code)


def number(name: str, to: str, code: str = "{0}") -> str:
    """Converts a primitive or a wrapper to a primitive, as a cast does."""
    code, source = unbox(name, code), primitive_of(name)
    if source == to:
        return code
    if source == "char":
        code, source = call(ord, code), "int"
    assert source
    if to == "double":
        return code if source == "float" else call(float, code)
    if to == "float":
        return call(floats.single if source == "double" else floats.nearest_float, code)
    if source in ("float", "double"):
        source = "long" if to == "long" else "int"
        code = call(integers.to_long if to == "long" else integers.to_int, code)
    if to == "char":
        return call(chr, fill("{0} & 65535", code))
    return code if is_subtype(source, to) else call(WRAP[to], code)


def convert(type: Type, to: str, *, cast: bool) -> Outcome:
    """A declaration casts. Assignments, arguments and results only widen and box."""
    name, source = type.name, primitive_of(type.name)
    wanted = primitive_of(to)
    if to not in PRIMITIVES and is_subtype(name, to):
        return Outcome("{0}", frozenset({type}))
    if is_throwable(name) and is_subtype(to, name):
        raise Declined("a cast of an exception")
    if name in PRIMITIVES and to == OBJECT:
        return Outcome(box(name), only(WRAPPERS[name]))
    reason = f"{short_name(name)} to {short_name(to)}"
    if source and wanted:
        comparable = (source == "boolean") == (wanted == "boolean")
        if to != wanted:
            if comparable and name == source:
                return Outcome(box(wanted, number(name, wanted)), only(to))
            return failure(f"cannot convert {reason}")
        if comparable and (cast or is_subtype(source, to)):
            return Outcome(number(name, to), only(to))
        if cast and wanted == "boolean":
            return failure(f"cannot convert {reason}")
    if cast:
        return thrown(ClassCastException, f"Cannot cast {reason}")
    return failure(f"cannot assign {reason}")


def text(name: str, code: str = "{0}") -> str:
    if name in ("java.lang.String", "char"):
        return code
    if name in ("null", "void"):
        return repr(name)
    return call(_TEXT.get(name, str), code)


def truth(type: Type) -> Outcome:
    if primitive_of(type.name) != "boolean":
        return failure(f"a condition must be a boolean, not {short_name(type.name)}")
    return Outcome(unbox(type.name), only("boolean"))
