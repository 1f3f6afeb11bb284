"""The classes that column mode knows, and BeanShell's conversions between them."""

from collections.abc import Callable

from ppl.beanshell import syntax
from ppl.beanshell.column import terms
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import (
    ARRAY,
    BOXES,
    BUFFERS,
    FIXED_LIST,
    LISTS,
    NUMBERS,
    ORDERED_SET,
    Absent,
    Cursor,
    Matcher,
    Reference,
    Term,
    Type,
    Value,
)
from ppl.runtime.kernels.tree import Double, Expr, Int, Long, Name, Text

_PACKAGE_OF = {
    name: package
    for package, names in {
        "java.lang": (
            *("Object", "String", "CharSequence", "Iterable", "Number", "Math", "System"),
            *BOXES.values(),
            *BUFFERS,
        ),
        "java.util": (
            *("Collection", "List", "Set", "Iterator", "Arrays", "StringTokenizer", ORDERED_SET),
            *LISTS,
        ),
        "java.util.regex": ("Pattern", "Matcher"),
    }.items()
    for name in names
}
# No class in these has the name of one above.
_HARMLESS_PACKAGES = {*_PACKAGE_OF.values(), "java.io", "java.net", "java.text", "java.math"}
_SUPERTYPES = {
    **dict.fromkeys(("String", *BUFFERS), ("CharSequence",)),
    **dict.fromkeys((*LISTS, FIXED_LIST), ("List", "Collection", "Iterable")),
    **dict.fromkeys(("Integer", "Long", "Double"), ("Number",)),
    ORDERED_SET: ("Set", "Collection", "Iterable"),
}


class Imports:
    def __init__(self) -> None:
        self._imported = {"java.lang", "java.util"}

    def add(self, statement: syntax.Import) -> None:
        package, _, name = statement.name.rpartition(".")
        if statement.wildcard:
            harmless = statement.name in _HARMLESS_PACKAGES
        else:
            harmless = _PACKAGE_OF.get(name, package) == package
        if not harmless:
            raise Declined(f"importing {statement.name} may hide a standard class")
        self._imported.add(statement.name)

    def resolve(self, written: str) -> str:
        """The simple name of a primitive type or a known class."""
        if written in BOXES:
            return written
        prefix, _, name = written.rpartition(".")
        if package := _PACKAGE_OF.get(name):
            if prefix == package:
                return name
            if not prefix and self._imported & {package, f"{package}.{name}"}:
                return name
        raise Declined(f"{written} has no kernels")

    def type_of(self, written: syntax.Type) -> Type:
        resolved = Type(self.resolve(written.name))
        for _ in range(written.dimensions):
            resolved = Type(ARRAY, resolved)
        return resolved


def type_of(machine: Machine, value: Value) -> Type:
    match value:
        case Cursor(kind=kind):
            return Type(kind)
        case Matcher():
            return Type("Matcher")
    return machine.content(value).type


def is_instance(actual: Type, wanted: Type) -> bool:
    if actual.name == wanted.name == ARRAY and actual != wanted:
        raise Declined("an array is used as one of another type")
    return wanted.name in ("Object", actual.name, *_SUPERTYPES.get(actual.name, ()))


def convert(machine: Machine, value: Value, wanted: Type, *, narrowing: bool) -> Value:
    """For a cast or a declaration, which may narrow a number, or for an assignment."""

    def convert_one(value: Value) -> Value:
        if value is Absent.NULL and wanted.name not in BOXES:
            return value
        actual = type_of(machine, value)
        if isinstance(value, Term) and actual.primitive in BOXES:
            if actual.primitive == wanted.primitive:
                return Term(value.expr, wanted)
            if actual.name in NUMBERS and wanted.name in NUMBERS:
                if narrowing or NUMBERS.index(actual.name) < NUMBERS.index(wanted.name):
                    return Term(as_number(value, wanted.name), wanted)
            elif wanted.name == "Object":
                return Term(value.expr, actual.boxed)
        elif is_instance(actual, wanted):
            return value
        raise Declined(f"{actual.name} is converted to {wanted.name}")

    return machine.for_each_case([value], convert_one)


def as_number(number: Term, primitive: str) -> Expr:
    match number.expr:
        case _ if number.type.primitive == primitive:
            return number.expr
        case Int(value):
            return Long(value) if primitive == "long" else Double(float(value))
    return terms.call(primitive, number.expr)


def as_text(machine: Machine, value: Value) -> Expr:
    """What `"" + value` gives."""
    if isinstance(value, Absent):
        return Text(value.value)
    term = machine.content(value)
    if term.type.primitive in ("String", "char", *BUFFERS):
        return term.expr
    if term.type.primitive in BOXES:
        return terms.to_text(term.expr)
    if term.type.is_collection:
        texts = map_items(machine, term, as_text)
        return terms.concat(Text("["), terms.call("join", texts, Text(", ")), Text("]"))
    raise Declined(f"{term.type.name} is turned into text")


def map_items(machine: Machine, items: Term, change: Callable[[Machine, Value], Expr]) -> Expr:
    if items.type.item is None:
        return items.expr
    item = machine.item_name()
    changed = change(machine, Term(Name(item), items.type.item))
    return terms.each(item, items.expr, terms.call("list", changed))


def as_item(machine: Machine, value: Value) -> Term:
    """A value that is being put into a collection."""
    term = machine.content(value)
    if term.type.name in BUFFERS:
        raise Declined("a list holds a buffer")
    if isinstance(value, Reference):
        machine.sealed.add(value.cell)
    if term.type.has_items and term.type.item is None:
        return Term(term.expr, Type(term.type.name, Type("String")))
    return Term(term.expr, term.type.boxed)
