"""The run-time classes of values, and how Java relates them."""

from collections.abc import Hashable
from functools import cache
from typing import NamedTuple

from ppl.beanshell.syntax import PRIMITIVES
from ppl.runtime.java import table


class Declined(Exception):
    """The script uses something that Python mode cannot do exactly."""

    line = 0


class Cell(NamedTuple):
    """Stands for the content of all containers that one place in the script makes."""

    origin: Hashable
    # The class that an array's items must have.
    bound: str = "java.lang.Object"


class Type(NamedTuple):
    # A primitive, "null", "void" or a qualified class, with "[]" for each dimension.
    name: str
    cells: tuple[Cell, ...] = ()


type Types = frozenset[Type]

OBJECT = "java.lang.Object"
STRING = "java.lang.String"
THROWABLE = "java.lang.Throwable"
WRAPPERS = {name: f"java.lang.{name.title()}" for name in PRIMITIVES} | {
    "int": "java.lang.Integer",
    "char": "java.lang.Character",
}
UNWRAPPED = {wrapper: name for name, wrapper in WRAPPERS.items()}
_WIDENING = ("byte", "short", "int", "long", "float", "double")
_PYTHON = dict.fromkeys(_WIDENING[:4], int) | {"float": float, "double": float}


@cache
def only(*names: str) -> Types:
    return frozenset(map(Type, names))


NOTHING = only()
NULL, VOID = Type("null"), Type("void")
UNSET = only("void")


def is_array(name: str) -> bool:
    return name.endswith("[]")


def is_object(name: str) -> bool:
    return name not in PRIMITIVES and name not in ("null", "void")


def primitive_of(name: str) -> str | None:
    return name if name in PRIMITIVES else UNWRAPPED.get(name)


def boxed(type: Type) -> Type:
    return Type(WRAPPERS[type.name]) if type.name in PRIMITIVES else type


def short_name(name: str) -> str:
    return name.rpartition(".")[2].partition("$")[0]


def library_class(name: str) -> table.JavaClass:
    if found := table.find(name):
        return found
    raise Declined(f"the class {name}")


def qualified(name: str, owner: str) -> str:
    """The class that a table means by `name` in the entry for `owner`."""
    if "." in name or not is_object(name):
        return name
    for package in (owner.rpartition(".")[0], "java.lang", "java.util", "java.io"):
        if table.find(f"{package}.{name}"):
            return f"{package}.{name}"
    raise LookupError(f"the table of {owner} names the unknown class {name}")


@cache
def ancestry(name: str) -> tuple[str, ...]:
    """A class and all of its supertypes, each before its own."""
    if is_array(name):
        item = name[:-2]
        above = ancestry(item) if is_object(item) else (item,)
        return (*(f"{parent}[]" for parent in above), OBJECT)
    parents = [qualified(parent, name) for parent in library_class(name).extends]
    line = [name, *(above for parent in parents for above in ancestry(parent)), OBJECT]
    return tuple(reversed(dict.fromkeys(reversed(line))))


@cache
def is_subtype(name: str, of: str) -> bool:
    """Whether Java assigns without boxing: by widening a primitive or a reference."""
    if name == of:
        return True
    if name in PRIMITIVES:
        rank = _WIDENING.index("short" if name == "char" else name) if name != "boolean" else 9
        return of in _WIDENING[rank + 1 :]
    return is_object(of) and (name == "null" or (name != "void" and of in ancestry(name)))


def is_throwable(name: str) -> bool:
    return is_object(name) and is_subtype(name, THROWABLE)


def python_class(name: str) -> type:
    """The class of the Python values that stand for a primitive or an object."""
    if is_array(name):
        return bytearray if name == "byte[]" else list
    if name in PRIMITIVES:
        return _PYTHON.get(name) or (bool if name == "boolean" else str)
    if found := library_class(name).python:
        return found
    raise Declined(f"an object of the class {name}")
