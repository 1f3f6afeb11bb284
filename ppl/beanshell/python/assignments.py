"""Compiles assignments, and arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ppl.beanshell import syntax as s
from ppl.beanshell.python import operators
from ppl.beanshell.python.code import Outcome, Value, call, failure, fill, sequence
from ppl.beanshell.python.context import Context
from ppl.beanshell.python.conversions import box, convert, number
from ppl.beanshell.python.expressions import Expressions, failed
from ppl.beanshell.python.frame import Frame, Variable
from ppl.beanshell.python.types import (
    NOTHING,
    NULL,
    VOID,
    Cell,
    Declined,
    Type,
    Types,
    boxed,
    is_array,
    is_object,
    is_subtype,
    only,
    primitive_of,
    short_name,
)
from ppl.runtime.java import arrays, integers

_DEFAULTS = {"boolean": "False", "char": r"'\0'", "float": "0.0", "double": "0.0"}


def default(name: str) -> Value:
    if is_object(name):
        return Value("None", only("null"), atom=True)
    return Value(_DEFAULTS.get(name, "0"), only(name), atom=True)


def _array(type: Type) -> Outcome:
    if not is_array(type.name):
        return failure(f"{short_name(type.name)} is not an array")
    return Outcome("{0}", frozenset({type}))


def _index(type: Type) -> Outcome:
    if type.name in ("byte", "short", "int", "long", "float", "double"):
        return Outcome(number(type.name, "int"), only("int"))
    if is_object(type.name):
        return convert(type, "int", cast=False)
    return failure(f"{type.name} is not an index")


def _size(type: Type) -> Outcome:
    return (
        failure("the size of an array must be a primitive")
        if is_object(type.name)
        else _index(type)
    )


class Assignments(Expressions):
    def __init__(self, context: Context, frame: Frame) -> None:
        super().__init__(context, frame)
        # The script's variables that this method assigns.
        self.nonlocals: set[str] = set()

    def put(self, variable: Variable, value: Value) -> Value:
        """Assigns a value that needs no further conversion."""
        if not value.types:
            return value
        self.frame.set(variable.key, value.types)
        if any(variable is outer for outer in self.frame.outer.values()):
            self.nonlocals.add(variable.python)
            self.facts.add((self.frame.owner, "writes", variable.key), value.types)
        return Value(fill(f"({variable.python} := {{0}})", value.code), value.types, assigns=True)

    def assign_variable(self, name: str, value: Value, wanted: bool) -> Value:
        variable = self.frame.find(name)
        if variable is self.frame.outer.get(name) and VOID in self.frame.types(variable):
            raise Declined(f"a method's assignment to {name}, which may or may not be its own")
        if variable.final:
            return self.apply(failure(f"{name} is final").template, NOTHING, value)
        stored = self.converted(value, variable.declared, cast=False)
        if not wanted or not stored.types or stored == value:
            return self.put(variable, stored)
        # The value of an assignment is its right side before the conversion.
        setup, value = self._kept(value)
        result = self.put(variable, self.converted(value, variable.declared, cast=False))
        return Value(sequence(*setup, result.code, value.code), value.types, assigns=True)

    def _kept(self, value: Value) -> tuple[list[str], Value]:
        """Steps that evaluate a value now, and the value from then on."""
        if value.literal is not None:
            return [], value
        name = self.temporary()
        return [f"{name} := ({value.code})"], Value(
            name, value.types, atom=True, natural=value.natural
        )

    def assignment(self, node: s.Assign | s.Step, wanted: bool = True) -> Value:
        """`wanted` tells whether anything uses the result."""
        setup: list[str] = []
        match node.target:
            case s.Name(name):
                if isinstance(node, s.Assign) and node.operator == "=":
                    return self.assign_variable(name, self.defined(node.value), wanted)
                old = self.current(self.frame.find(name))
                store = partial(self.assign_variable, name)
            case s.Index():
                array, index = self._place(node.target)
                if not (array.types and index.types):
                    return self.apply("{1}", NOTHING, array, index)
                if isinstance(node, s.Assign) and node.operator == "=":
                    return self._store(array, index, self.defined(node.value), wanted)
                (first, array), (second, index) = self._kept(array), self._kept(index)
                setup = first + second
                old = self._item(array, index, arrays.peek)
                store = partial(self._store, array, index)
            case s.Field() | s.Unsupported():
                raise Declined("an assignment to a field")
            case _:
                return failed("this cannot be assigned to")
        postfix = isinstance(node, s.Step) and node.postfix and wanted
        if postfix:
            steps, old = self._kept(old)
            setup += steps
        if isinstance(node, s.Step):
            new = self.dispatch(partial(operators.unary, node.operator), old)
        else:
            new = self.operate(node.operator[:-1], old, self.defined(node.value), compound=True)
        result = store(new, wanted and not postfix)
        if postfix and result.types:
            result = result.replace(code=sequence(result.code, old.code), types=old.types)
        return result.replace(code=sequence(*setup, result.code), assigns=True)

    def _place(self, node: s.Index) -> tuple[Value, Value]:
        array = self.dispatch(_array, self.value(node.target))
        return array, self.dispatch(_index, self.value(node.index))

    def items(self, array: Type) -> Types:
        return self.facts.types(array.cells[0]) if array.cells else only(array.name[:-2])

    def index(self, node: s.Index) -> Value:
        array, index = self._place(node)
        return self._item(array, index, arrays.item if self.careful else arrays.peek)

    def _item(self, array: Value, index: Value, getter: Callable[..., Any]) -> Value:
        plain = index.natural and getter is arrays.peek
        code = "{0}[{1}]" if plain else call(getter, "{0}", "{1}")

        def rule(type: Type, _: Type) -> Outcome:
            signed = call(integers.int8, code) if type.name == "byte[]" else code
            return Outcome(signed, self.items(type))

        return self.dispatch(rule, array, index)

    def _store(self, array: Value, index: Value, value: Value, wanted: bool) -> Value:
        def rule(array: Type, _: Type, type: Type) -> Outcome:
            item = array.name[:-2]
            if is_object(item) and is_subtype(boxed(type).name, item):
                self.facts.store(array.cells[0], frozenset({boxed(type)}))
                code = box(type.name, "{2}")
            elif not is_object(item) and is_subtype(primitive_of(type.name) or "void", item):
                code = number(type.name, item, "{2}")
                code = fill("{0} & 255", code) if item == "byte" else code
            elif self.careful:
                raise Declined("an array that may be given items of another class")
            else:
                return failure(f"cannot store {short_name(type.name)} in {short_name(array.name)}")
            if index.natural and index.atom and not value.assigns:
                code = f"{{0}}.__setitem__({{1}}, {code})"
            else:
                code = call(arrays.store, "{0}", "{1}", code)
            return Outcome(sequence(code, "{2}") if wanted else code, frozenset({type}))

        return self.dispatch(rule, array, index, value)

    def _array_type(self, node: s.Node, name: str, items: Types) -> Types:
        if not is_object(name[:-2]):
            return only(name)
        cell = Cell((id(node), name), name[:-2])
        self.facts.store(cell, items)
        return frozenset({Type(name, (cell,))})

    def new_array(self, node: s.NewArray) -> Value:
        name = self.context.imports.resolve(node.type)
        item = name[: -2 * len(node.sizes)]
        sizes = [self.value(size) for size in node.sizes]
        if self.careful and not all(size.atom for size in sizes):
            sizes = [self._uncaught(size) for size in sizes]
        sizes = [self.dispatch(_size, size) for size in sizes]
        types = default(item).types
        for count in range(len(sizes)):
            types = self._array_type(node, item + "[]" * (count + 1), types)
        holes = [f"{{{position}}}" for position in range(len(sizes))]
        filler = "b'\\0'" if item == "byte" else default(item).code
        made = Outcome(call(arrays.allocate, filler, *holes), types)
        return self.dispatch(lambda *_: made, *sizes)

    def _uncaught(self, size: Value) -> Value:
        """BeanShell turns an exception in an array's size into an error that nothing catches."""
        if size.assigns or ":=" in size.code:
            raise Declined("an assignment in the size of an array")
        return size.replace(code=call(arrays.size, f"lambda: {size.code}"), atom=False)

    def array_of(self, node: s.ArrayOf) -> Value:
        name = self.context.imports.resolve(node.type)
        if not is_array(name):
            return failed(f"{short_name(name)} cannot be initialised with braces")
        item = name[:-2]
        values = [
            self.converted(self.defined(part), item, cast=not is_array(item)) for part in node.items
        ]
        if is_array(item) and any(NULL in value.types for value in values):
            raise Declined("null as a row of an array")
        holes = ", ".join(f"{{{position}}}" for position in range(len(values)))
        code = call(arrays.byte_array, f"[{holes}]") if item == "byte" else f"[{holes}]"
        types = self._array_type(node, name, NOTHING.union(*(value.types for value in values)))
        return self.apply(code, types if all(value.types for value in values) else NOTHING, *values)
