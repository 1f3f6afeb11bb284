"""Runs a script's statements and methods on the machine."""

from collections.abc import Callable, Sequence
from functools import partial

from ppl.beanshell import syntax as s
from ppl.beanshell.column import classes, library, operators
from ppl.beanshell.column.evaluator import Evaluator
from ppl.beanshell.column.loops import Loop
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import Unknown, Value
from ppl.runtime.kernels.tree import Expr

_NO_VALUE = Unknown("a method gives the value of its last statement")
_DEEPEST_CALLS = 12


class Interpreter(Evaluator):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._methods: dict[tuple[str, int], s.Method] = {}
        self._calls = 0

    def run(self, program: s.Program) -> None:
        def top_level() -> Value:
            for statement in program.statements:
                self.machine.line = statement.line
                if isinstance(statement, s.Import):
                    self.imports.add(statement)
                elif isinstance(statement, s.Method):
                    self._define(statement)
                else:
                    self._execute(statement)
            return _NO_VALUE

        self.machine.until("return", top_level)

    def _execute(self, *statements: s.Statement | None) -> Value:
        for statement in filter(None, statements):
            self.machine.step()
            self.machine.line = statement.line or self.machine.line
            self._execute_one(statement)
        return _NO_VALUE

    def _execute_one(self, statement: s.Statement) -> None:
        machine = self.machine
        match statement:
            case s.Evaluate(expression):
                self.evaluate(expression)
            case s.Declare(value=value):
                self.variables.declare(statement, self.evaluate(value) if value else None)
            case s.Block(statements):
                with self.variables.scope():
                    self._execute(*statements)
            case s.If(condition, then, otherwise):
                ways = partial(self._execute, then), partial(self._execute, otherwise)
                machine.branch(self.test(condition), *ways)
            case s.While(condition, body):
                self._loop(partial(self.test, condition), partial(self._execute, body))
            case s.For(start, condition, update, body) if condition:
                with self.variables.scope():
                    self._execute(*start)
                    self._loop(partial(self.test, condition), partial(self._execute, body), update)
            case s.ForEach(items=items):
                machine.for_each_case([self.evaluate(items)], partial(self._for_each, statement))
            case s.Continue():
                machine.jump("continue", _NO_VALUE)
            case s.Return(value):
                machine.jump("return", self.evaluate(value) if value else _NO_VALUE)
            case s.Throw() | s.Failure():
                machine.fail()
            case s.Try(body, _, None):
                # A row that throws goes to Python mode, which runs the handler.
                machine.covers_all_ways = False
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

        def turn() -> None:
            machine.until("continue", body)
            self._execute(*update)
            machine.line = line

        Loop(machine, condition, turn).run()

    def _for_each(self, loop: s.ForEach, items: Value) -> Value:
        machine = self.machine
        cursor = library.iterate(machine, items)

        def has_next() -> Expr:
            return operators.truth(machine, library.method("hasNext", machine, cursor))

        def body() -> Value:
            item = library.method("next", machine, cursor)
            if loop.type:
                self.variables.declare(s.Declare(loop.type, loop.name), item, narrowing=False)
            else:
                self.variables.assign(loop.name, item)
            return self._execute(loop.body)

        with self.variables.scope():
            self._loop(has_next, body)
        return _NO_VALUE

    def _define(self, method: s.Method) -> None:
        if self._methods.setdefault((method.name, len(method.parameters)), method) is not method:
            raise Declined(f"the method {method.name} is overloaded")
        # BeanShell looks these classes up at once, even if the method is never called.
        for written in method.returns, *(p.type for p in method.parameters), *method.throws:
            if written and written.name not in ("void", "Exception"):
                self.imports.type_of(written)

    def invoke(self, name: str, arguments: list[Value]) -> Value:
        method = self._methods.get((name, len(arguments)))
        if method is None:
            raise Declined(f"{name}() has no kernel")
        if self._calls == _DEEPEST_CALLS:
            raise Declined(f"it depends on the data how often {name}() calls itself")
        self._calls += 1
        try:
            result = self._run_method(method, arguments)
        finally:
            self._calls -= 1
        if method.returns is None:
            return result
        if method.returns.name != "void":
            returns = self.imports.type_of(method.returns)
            return classes.convert(self.machine, result, returns, narrowing=False)
        if any(isinstance(node, s.Return) and node.value for node in s.walk(method.body)):
            raise Declined("a void method returns a value")
        return _NO_VALUE

    def _run_method(self, method: s.Method, arguments: list[Value]) -> Value:
        with self.variables.scope(is_block=False):
            for parameter, value in zip(method.parameters, arguments, strict=True):
                if parameter.type:
                    declaration = s.Declare(parameter.type, parameter.name)
                    self.variables.declare(declaration, value, narrowing=False)
                else:
                    self.variables.bind(parameter.name, value)
            return self.machine.until("return", partial(self._execute, *method.body.statements))
