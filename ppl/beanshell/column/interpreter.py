"""Runs a script's statements and expressions on the machine, with BeanShell's scoping."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ppl.beanshell import syntax as s
from ppl.beanshell.column import classes, library, operators, terms
from ppl.beanshell.column.loops import Loop
from ppl.beanshell.column.machine import Machine, Scope
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import (
    ARRAY,
    BOOLEAN,
    BOXES,
    INT,
    STRING,
    Absent,
    Choice,
    Term,
    Type,
    Unknown,
    Value,
)
from ppl.runtime.java.utf16 import has_surrogates
from ppl.runtime.kernels.tree import Bool, Double, Expr, Int, Literal, Long, Text

_NO_VALUE = Unknown("a method gives the value of its last statement")
_BUILT_IN_NAMES = ("bsh", "this", "super", "global")
_DEEPEST_CALLS = 12
_LITERALS: dict[str, Callable[..., Literal]] = {
    "String": Text,
    "char": Text,
    "boolean": Bool,
    "int": Int,
    "long": Long,
    "double": Double,
}
_DEFAULTS = {"boolean": Bool(False), "int": Int(0), "long": Long(0), "double": Double(0.0)}
_CONSTANTS = {"Integer.MAX_VALUE": Int(2**31 - 1), "Integer.MIN_VALUE": Int(-(2**31))}


class Interpreter:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.top = self._scope = Scope(machine.serial())
        # The script's own name for a value, to be used in the formula.
        self.labels: dict[Expr, str] = {}
        self._imports = classes.Imports()
        self._methods: dict[tuple[str, int], s.Method] = {}
        self._calls = 0

    def run(self, program: s.Program) -> None:
        def statements() -> Value:
            for statement in program.statements:
                self.machine.line = statement.line
                if isinstance(statement, s.Import):
                    self._imports.add(statement)
                elif isinstance(statement, s.Method):
                    key = statement.name, len(statement.parameters)
                    if self._methods.setdefault(key, statement) is not statement:
                        raise Declined(f"the method {statement.name} is overloaded")
                    for written in self._types_of(statement):
                        self._imports.type_of(written)
                else:
                    self._execute(statement)
            return _NO_VALUE

        self.machine.until("return", statements)

    @staticmethod
    def _types_of(method: s.Method) -> list[s.Type]:
        written = [method.returns, *(p.type for p in method.parameters), *method.throws]
        return [kind for kind in written if kind and kind.name not in ("void", "Exception")]

    # Statements

    def _execute(self, *statements: s.Statement | None) -> Value:
        for statement in statements:
            if statement is not None:
                self.machine.step()
                self.machine.line = statement.line or self.machine.line
                self._execute_one(statement)
        return _NO_VALUE

    def _execute_one(self, statement: s.Statement) -> None:
        machine = self.machine
        match statement:
            case s.Evaluate(expression):
                self._evaluate(expression)
            case s.Declare(value=value):
                self._declare(statement, self._evaluate(value) if value else None)
            case s.Block(statements):
                with self._within(self._scope, is_block=True):
                    self._execute(*statements)
            case s.If(condition, then, otherwise):
                ways = partial(self._execute, then), partial(self._execute, otherwise)
                machine.branch(self._test(condition), *ways)
            case s.While(condition, body):
                self._loop(partial(self._test, condition), partial(self._execute, body))
            case s.For(start, condition, update, body) if condition:
                with self._within(self._scope, is_block=True):
                    self._execute(*start)
                    self._loop(partial(self._test, condition), partial(self._execute, body), update)
            case s.ForEach(items=items):
                machine.for_each_case([self._evaluate(items)], partial(self._for_each, statement))
            case s.Continue():
                machine.jump("continue", _NO_VALUE)
            case s.Return(value):
                machine.jump("return", self._evaluate(value) if value else _NO_VALUE)
            case s.Throw() | s.Failure():
                machine.fail()
            case s.Try(body, _, None):
                # A row that throws goes to Python mode, which runs the handler.
                self._execute(body)
            case s.Break():
                raise Declined("a loop ends early")
            case _:
                raise Declined("this kind of statement has no kernel")

    def _loop(
        self,
        condition: Callable[[], Expr],
        body: Callable[[], Value],
        update: Sequence[s.Statement] = (),
    ) -> None:
        machine, line = self.machine, self.machine.line

        def turn() -> Value:
            machine.until("continue", body)
            self._execute(*update)
            machine.line = line
            return _NO_VALUE

        Loop(machine, condition, turn).run()

    def _for_each(self, loop: s.ForEach, items: Value) -> Value:
        machine = self.machine
        cursor = library.iterate(machine, items)

        def body() -> Value:
            item = library.method(machine, "next", cursor)
            if loop.type:
                self._declare(s.Declare(loop.type, loop.name), item)
            else:
                self._assign(loop.name, item)
            return self._execute(loop.body)

        with self._within(self._scope, is_block=True):
            self._loop(
                lambda: machine.content(library.method(machine, "hasNext", cursor)).expr, body
            )
        return _NO_VALUE

    # Variables

    @contextmanager
    def _within(self, parent: Scope, *, is_block: bool) -> Iterator[None]:
        outer, self._scope = self._scope, Scope(self.machine.serial(), parent, is_block)
        try:
            yield
        finally:
            self._scope = outer

    def _scopes(self) -> Iterable[Scope]:
        scope: Scope | None = self._scope
        while scope:
            yield scope
            scope = scope.parent

    def _holder(self, name: str) -> Scope | None:
        if name in _BUILT_IN_NAMES:
            raise Declined(f"{name} belongs to BeanShell")
        return next((at for at in self._scopes() if (at.serial, name) in self.machine.cells), None)

    def _read(self, name: str) -> Value:
        scope = self._holder(name)
        value = self.machine.cells[scope.serial, name] if scope else Absent.VOID
        if not name[0].islower() and _may_be_void(value):
            raise Declined(f"{name} may be a class")
        return value

    def _declare(self, declaration: s.Declare, value: Value | None) -> None:
        kind = self._imports.type_of(declaration.type)
        earlier = self._scope.declarations.setdefault(declaration.name, declaration)
        if earlier.type != declaration.type or earlier.final != declaration.final:
            raise Declined(f"{declaration.name} is declared twice")
        if earlier is not declaration and earlier.final:
            raise Declined(f"{declaration.name} is final")
        if value is None and kind.name == "char":
            raise Declined("a char has no value")
        if value is None:
            value = Term(_DEFAULTS[kind.name], kind) if kind.name in BOXES else Absent.NULL
        value = classes.convert(self.machine, value, kind, narrowing=True)
        self._store(self._scope, declaration.name, value)

    def _assign(self, name: str, value: Value) -> Value:
        """Changes the nearest such variable, or else makes one in the method or at the top."""
        own = next(scope for scope in self._scopes() if not scope.is_block)
        scope = self._holder(name) or own
        if scope is self.top is not own and _may_be_void(self.machine.cells[scope.serial, name]):
            raise Declined(f"it differs from row to row whether a method shares {name}")
        if declaration := scope.declarations.get(name):
            if declaration.final:
                raise Declined(f"{name} is final")
            kind = self._imports.type_of(declaration.type)
            self._store(scope, name, classes.convert(self.machine, value, kind, narrowing=False))
        else:
            self._store(scope, name, self._defined(value))
        return value

    def _store(self, scope: Scope, name: str, value: Value) -> None:
        self._holder(name)
        self.machine.cells[scope.serial, name] = value
        if isinstance(value, Term):
            self.labels.setdefault(value.expr, name)

    def _defined(self, value: Value) -> Value:
        """Assigning or passing void fails."""
        machine = self.machine
        return machine.for_each_case([value], lambda v: machine.fail() if v is Absent.VOID else v)

    # Expressions

    def _test(self, condition: s.Expression) -> Expr:
        return operators.truth(self.machine, self._evaluate(condition))

    def _apply(self, operation: Callable[..., Value], *operands: s.Expression) -> Value:
        return self.machine.for_each_case([self._evaluate(part) for part in operands], operation)

    def _evaluate(self, expression: s.Expression) -> Value:
        machine = self.machine
        machine.step()
        match expression:
            case s.Literal("null" | "void" as absent):
                return Absent(absent)
            case s.Literal(kind, value) if kind in _LITERALS:
                if isinstance(value, str) and has_surrogates(value):
                    raise Declined("a literal holds half of a surrogate pair")
                return Term(_LITERALS[kind](value), Type(kind))
            case s.Name(name):
                return self._read(name)
            case s.Parenthesised(inner):
                return self._evaluate(inner)
            case s.Field(s.Name("Integer"), name) if (
                f"Integer.{name}" in _CONSTANTS and not self._holder("Integer")
            ):
                return Term(_CONSTANTS[f"Integer.{name}"], INT)
            case s.Field(target, "length"):
                return self._apply(lambda a: Term(terms.size(self._array(a).expr), INT), target)
            case s.Index(target, index):
                return self._apply(self._index, target, index)
            case s.Call():
                return self._call(expression)
            case s.New(s.Type(name), arguments):
                construct = partial(library.construct, machine, self._imports.resolve(name))
                return self._apply(construct, *arguments)
            case s.ArrayOf(s.Type("String", 1), items) if items:
                return self._apply(self._array_of, *items)
            case s.Unary(operator, operand):
                return self._apply(partial(operators.unary, machine, operator), operand)
            case s.Binary("&&" | "||" as operator, left, right):
                test = self._test(left)
                return machine.branch(
                    test if operator == "&&" else terms.negation(test),
                    lambda: Term(self._test(right), BOOLEAN),
                    lambda: Term(Bool(operator == "||"), BOOLEAN),
                )
            case s.Binary(operator, left, right):
                return self._apply(partial(operators.binary, machine, operator), left, right)
            case s.Conditional(condition, then, otherwise):
                ways = partial(self._evaluate, then), partial(self._evaluate, otherwise)
                return machine.branch(self._test(condition), *ways)
            case s.InstanceOf(operand, written):
                return self._apply(partial(self._is, self._imports.type_of(written)), operand)
            case s.Cast(written, operand):
                wanted = self._imports.type_of(written)
                return classes.convert(machine, self._evaluate(operand), wanted, narrowing=True)
            case s.Assign("=", s.Name(name), value):
                return self._assign(name, self._evaluate(value))
            case s.Assign(operator, s.Name(name) as target, value):
                return self._assign(
                    name, self._apply(partial(self._update, operator), target, value)
                )
            case s.Step(operator, s.Name(name), postfix):
                before = self._read(name)
                after = machine.for_each_case([before], partial(self._step, operator))
                self._assign(name, after)
                return before if postfix else after
        raise Declined("this kind of expression has no kernel")

    def _array(self, value: Value) -> Term:
        array = self.machine.content(value)
        if array.type.name != ARRAY:
            raise Declined(f"{array.type.name} is used as an array")
        return array

    def _index(self, array: Value, index: Value) -> Value:
        place = self.machine.content(index)
        if place.type.primitive != "int":
            raise Declined("an index is not an int")
        return library.item_of(self.machine, self._array(array), place.expr)

    def _array_of(self, *values: Value) -> Value:
        items = [self.machine.content(value) for value in values]
        if any(item.type != STRING for item in items):
            raise Declined("an array of texts holds something else")
        return Term(terms.call("list", *(item.expr for item in items)), Type(ARRAY, STRING))

    def _is(self, wanted: Type, value: Value) -> Value:
        if value is Absent.NULL:
            return Term(Bool(False), BOOLEAN)
        if value is Absent.VOID or (actual := classes.type_of(self.machine, value)).name in BOXES:
            raise Declined("instanceof is applied to something that is no object")
        return Term(Bool(classes.is_instance(actual, wanted)), BOOLEAN)

    def _update(self, operator: str, left: Value, right: Value) -> Value:
        if right is Absent.VOID or (operators.is_string(right) and not operators.is_string(left)):
            self.machine.content(left)
            raise Declined(f"{operator} is applied to operands that it refuses")
        return operators.binary(self.machine, operator[:-1], left, right)

    def _step(self, operator: str, value: Value) -> Value:
        if self.machine.content(value).type.primitive not in ("int", "long"):
            raise Declined(f"{operator} is applied to something that is no whole number")
        return operators.binary(self.machine, operator[0], value, Term(terms.ONE, INT))

    def _call(self, call: s.Call) -> Value:
        machine = self.machine
        if call.target is None:
            return self._invoke(call)
        dotted = s.dotted(call.target)
        if dotted and not self._holder(dotted.partition(".")[0]):
            if dotted.islower() and "." not in dotted:
                machine.fail()
            static = partial(
                library.static_method, machine, self._imports.resolve(dotted), call.name
            )
            return self._apply(static, *call.arguments)
        # BeanShell looks up a named receiver only once it has the arguments.
        receiver = None if dotted else self._evaluate(call.target)
        arguments = [self._evaluate(argument) for argument in call.arguments]
        operands = [receiver or self._evaluate(call.target), *arguments]
        return machine.for_each_case(operands, partial(library.method, machine, call.name))

    def _invoke(self, call: s.Call) -> Value:
        machine = self.machine
        method = self._methods.get((call.name, len(call.arguments)))
        if method is None:
            raise Declined(f"{call.name}() has no kernel")
        if self._calls == _DEEPEST_CALLS:
            raise Declined(f"it depends on the data how often {call.name}() calls itself")
        arguments = [self._defined(self._evaluate(argument)) for argument in call.arguments]
        self._calls += 1
        try:
            with self._within(self.top, is_block=False):
                for parameter, value in zip(method.parameters, arguments, strict=True):
                    self._store(self._scope, parameter.name, value)
                    if parameter.type:
                        declaration = s.Declare(parameter.type, parameter.name)
                        self._scope.declarations[parameter.name] = declaration
                        self._assign(parameter.name, value)
                result = machine.until("return", partial(self._execute, *method.body.statements))
        finally:
            self._calls -= 1
        if method.returns is None:
            return result
        if method.returns.name != "void":
            returns = self._imports.type_of(method.returns)
            return classes.convert(machine, result, returns, narrowing=False)
        if any(isinstance(node, s.Return) and node.value for node in s.walk(method.body)):
            raise Declined("a void method returns a value")
        return _NO_VALUE


def _may_be_void(value: Value) -> bool:
    if isinstance(value, Choice):
        return _may_be_void(value.then) or _may_be_void(value.otherwise)
    return value is Absent.VOID or isinstance(value, Unknown)
