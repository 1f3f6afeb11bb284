"""Constructors and methods. A lookup gives None for what has no kernel."""

import re
from collections.abc import Sequence

from ppl.beanshell.column import strings, terms
from ppl.beanshell.column.classes import as_item, as_number, as_text, type_of
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.operators import promote
from ppl.beanshell.column.strings import signature
from ppl.beanshell.column.terms import BLANK, EMPTY, ONE, ZERO, Declined, call
from ppl.beanshell.column.values import (
    BOOLEAN,
    BOXES,
    BUFFERS,
    DOUBLE,
    FIXED_LIST,
    INT,
    LISTS,
    LONG,
    NUMBERS,
    ORDERED_SET,
    PATTERN,
    STRING,
    Absent,
    Cursor,
    Matcher,
    Reference,
    Term,
    Type,
    Unknown,
    Value,
)
from ppl.runtime.java.system import PROPERTIES
from ppl.runtime.kernels.tree import Expr, Int, Name, Text

_PARSERS = {
    "Integer": "parseInt",
    "Long": "parseLong",
    "Double": "parseDouble",
    "Boolean": "parseBoolean",
}
_VECTOR_NAMES = {"addElement": "add", "elementAt": "get"}
_TOKENISER_NAMES = {
    "hasMoreTokens": "hasNext",
    "hasMoreElements": "hasNext",
    "nextToken": "next",
    "nextElement": "next",
}


def construct(kind: str, machine: Machine, *values: Value) -> Value:
    arguments = [machine.content(value) for value in values]
    match kind, *arguments:
        case ("String",):
            return Term(BLANK, STRING)
        case "String", Term(text, Type("String" | "StringBuffer" | "StringBuilder")):
            return Term(text, STRING)
        case "StringBuffer" | "StringBuilder", Term(text, Type("String")):
            return Reference(machine.allocate(Term(text, Type(kind))))
        case _ if kind in (*BUFFERS, *LISTS, ORDERED_SET) and _is_capacity(kind, arguments):
            nothing = BLANK if kind in BUFFERS else EMPTY
            return Reference(machine.allocate(Term(nothing, Type(kind))))
        case _, Term(items, source) if kind in (*LISTS, ORDERED_SET) and source.is_collection:
            return Reference(machine.allocate(Term(items, Type(kind, source.item))))
        case "StringTokenizer", Term(text, Type("String")):
            return _tokeniser(machine, text, " \t\n\r\f")
        case "StringTokenizer", Term(text, Type("String")), Term(Text(marks), Type("String")):
            return _tokeniser(machine, text, marks)
        case _, Term() as argument if kind in BOXES.values() and (
            box := _box(machine, kind, argument)
        ):
            return box
    raise _no_kernel(f"new {kind}", arguments)


def _is_capacity(kind: str, arguments: Sequence[Term]) -> bool:
    match arguments:
        case [Term(Int(capacity), Type("int"))]:
            return kind != "LinkedList" and 0 <= capacity < 1 << 20
    return not arguments


def _tokeniser(machine: Machine, text: Expr, marks: str) -> Cursor:
    if not marks:
        raise Declined("a tokeniser has no delimiters")
    pattern = "[" + "".join(f"\\x{{{ord(mark):x}}}" for mark in marks) + "]"
    item = machine.item_name()
    filled = terms.when(terms.negation(terms.equal(Name(item), BLANK)), call("list", Name(item)))
    pieces = strings.split(text, Text(pattern))
    tokens = Term(terms.each(item, pieces.expr, filled), pieces.type)
    return iterate(machine, tokens, "StringTokenizer")


def iterate(machine: Machine, source: Value, kind: str = "Iterator") -> Cursor:
    items = machine.content(source)
    if not items.type.has_items:
        raise Declined(f"a loop goes through {items.type.name}")
    return Cursor(machine.allocate(Term(ZERO, INT)), kind, source, items)


def _box(machine: Machine, kind: str, argument: Term) -> Term | None:
    box = Type(kind)
    if argument.type.primitive == box.primitive:
        return Term(argument.expr, box)
    if argument.type != STRING or kind == "Character":
        return None
    match kind, argument.expr:
        case "Boolean", text:
            return Term(terms.equal(strings.fold_case(text), Text("true")), box)
        case "Integer", Text(digits) if re.fullmatch("-?[0-9]{1,9}", digits):
            return Term(Int(int(digits)), box)
    return Term(machine.checked(call(f"parse_{box.primitive}", argument.expr)), box)


def static_method(kind: str, name: str, machine: Machine, *values: Value) -> Value:
    arguments = [machine.content(value) for value in values]
    match kind, name, *arguments:
        case "String", "valueOf", Term() as argument:
            return Term(as_text(machine, argument), STRING)
        case _, "toString", Term() as argument if BOXES.get(argument.type.primitive) == kind:
            return Term(as_text(machine, argument), STRING)
        case _, "valueOf", Term() as argument if kind in BOXES.values():
            if box := _box(machine, kind, argument):
                return box
        case _, _, Term(_, Type("String")) as text if name == _PARSERS.get(kind):
            if box := _box(machine, kind, text):
                return Term(box.expr, Type(box.type.primitive))
        case "String", "join", Term(mark, Type("String")), Term(items, kinds) if (
            kinds.is_collection and kinds.item == STRING
        ):
            return Term(call("join", items, mark), STRING)
        case "Arrays", "asList", Term(items, Type("array", Type("String"))):
            return Term(items, Type(FIXED_LIST, STRING))
        case "Pattern", "compile", Term(pattern, Type("String")):
            return Term(strings.compiled(machine, pattern), PATTERN)
        case "Pattern", "matches", Term(pattern, Type("String")), Term(text, Type("String")):
            return Term(call("matches", text, strings.compiled(machine, pattern)), BOOLEAN)
        case "System", "getProperty", Term(Text(key), Type("String")) if key in PROPERTIES:
            return Term(Text(PROPERTIES[key]), STRING)
        case "System", "lineSeparator":
            return Term(Text(PROPERTIES["line.separator"]), STRING)
        case "Math", *_ if result := _math(name, arguments):
            return result
    raise _no_kernel(f"{kind}.{name}", arguments)


def _math(name: str, arguments: Sequence[Term]) -> Term | None:
    match name, *signature(arguments):
        case "abs", "int" | "long" | "double":
            return Term(call("abs", arguments[0].expr), Type(arguments[0].type.primitive))
        case "min" | "max", "int" | "long", "int" | "long":
            primitive, *numbers = promote(*arguments)
            return Term(call(name, *numbers), Type(primitive))
        case "floor" | "ceil" | "sqrt", "int" | "long" | "double":
            return Term(call(name, as_number(arguments[0], "double")), DOUBLE)
        case "round", "double":
            return Term(call("round", arguments[0].expr), LONG)
    return None


def method(name: str, machine: Machine, receiver: Value, *values: Value) -> Value:
    kind = type_of(machine, receiver)
    arguments = [machine.content(value) for value in values]
    if isinstance(receiver, Cursor):
        result = None if values else _cursor_method(machine, receiver, name)
    elif isinstance(receiver, Matcher):
        result = strings.matcher_method(machine, receiver, name, arguments)
    elif kind.is_collection:
        name = _VECTOR_NAMES.get(name, name) if kind.name == "Vector" else name
        result = _collection_method(machine, receiver, name, values)
    elif isinstance(receiver, Reference) and name == "append" and len(values) == 1:
        _extend(machine, receiver, as_text(machine, arguments[0]))
        result = receiver
    else:
        result = _value_method(machine, machine.content(receiver), name, arguments)
    if result is None:
        raise _no_kernel(f"{kind.name}.{name}", arguments)
    return result


def _value_method(
    machine: Machine, receiver: Term, name: str, arguments: Sequence[Term]
) -> Value | None:
    kind = receiver.type
    match name, *arguments:
        case _ if kind == STRING or (kind.name in BUFFERS and name in ("toString", "length")):
            return strings.string_method(machine, receiver.expr, name, arguments)
        case "matcher", Term(text, Type("String")) if kind == PATTERN:
            return Matcher(machine.allocate(Absent.NULL), receiver.expr, text)
        case "split", Term(text, Type("String")) if kind == PATTERN:
            return strings.split(text, receiver.expr)
        case ("toString",) if kind.primitive in BOXES:
            return Term(as_text(machine, receiver), STRING)
        case ("booleanValue",) if kind.name == "Boolean":
            return Term(receiver.expr, BOOLEAN)
        case ("intValue" | "longValue" | "doubleValue",) if (
            kind.primitive in NUMBERS and kind == kind.boxed
        ):
            primitive = name.removesuffix("Value")
            return Term(as_number(receiver, primitive), Type(primitive))
    return None


def _collection_method(
    machine: Machine, receiver: Value, name: str, values: Sequence[Value]
) -> Value | None:
    items = machine.content(receiver)
    # A set's cell holds all that was added, and `content` leaves out the repeats.
    is_set = items.type.name == ORDERED_SET
    changed = Unknown("it matters whether a collection changed")
    match name, *map(machine.content, values):
        case ("size",):
            return Term(terms.size(items.expr), INT)
        case ("isEmpty",):
            return Term(terms.equal(terms.size(items.expr), ZERO), BOOLEAN)
        case ("toString",):
            return Term(as_text(machine, items), STRING)
        case ("iterator",):
            return iterate(machine, receiver)
        case "get", Term(index, kind) if kind.primitive == "int" and not is_set:
            return item_of(machine, items, index)
        case "contains", Term(item, Type("String")) if items.type.item in (STRING, None):
            return Term(call("has", items.expr, item), BOOLEAN)
        case "add", _:
            added = as_item(machine, values[0])
            _extend(machine, receiver, call("list", added.expr), added.type)
            return changed
        # Adding nothing would leave no trace, and yet it upsets an iterator.
        case "addAll", Term(more, kind) if kind.is_collection and more != EMPTY:
            _extend(machine, receiver, more, kind.item)
            return changed
    return None


def item_of(machine: Machine, items: Term, index: Expr) -> Term:
    if items.type.item is None:
        raise Declined("an item is read from a list that starts empty")
    return Term(machine.item_at(items.expr, index), items.type.item)


def _extend(machine: Machine, target: Value, more: Expr, item: Type | None = None) -> None:
    if not isinstance(target, Reference) or target.cell in machine.sealed:
        raise Declined("a list changes while it is part of something else")
    state = machine.state(target.cell)
    kind = state.type.unify(Type(state.type.name, item))
    if kind is None or (kind.name == ORDERED_SET and kind.item not in (STRING, None)):
        raise Declined("a collection holds items of different types, or a set no text")
    machine.cells[target.cell] = Term(terms.EXTEND[kind.extension](state.expr, more), kind)


def _cursor_method(machine: Machine, cursor: Cursor, name: str) -> Value | None:
    if machine.content(cursor.source) != cursor.items:
        raise Declined("a list changes while a loop goes through it")
    taken = machine.state(cursor.cell).expr
    match _TOKENISER_NAMES.get(name) if cursor.kind == "StringTokenizer" else name:
        case "hasNext":
            return Term(terms.less(taken, terms.size(cursor.items.expr)), BOOLEAN)
        case "next":
            machine.cells[cursor.cell] = Term(terms.add(taken, ONE), INT)
            return item_of(machine, cursor.items, taken)
    return None


def _no_kernel(name: str, arguments: Sequence[Term]) -> Declined:
    return Declined(f"{name}({', '.join(term.type.name for term in arguments)}) has no kernel")
