"""Evaluates a script's expressions on the machine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from ppl.beanshell import syntax as s
from ppl.beanshell.column import arrays, classes, library, operators, terms
from ppl.beanshell.column.machine import Machine
from ppl.beanshell.column.terms import Declined
from ppl.beanshell.column.values import BOOLEAN, INT, Absent, Term, Type, Value
from ppl.beanshell.column.variables import Variables
from ppl.runtime.java.utf16 import has_surrogates
from ppl.runtime.kernels.tree import Bool, Double, Expr, Int, Literal, Long, Text

_LITERALS: dict[str, Callable[..., Literal]] = {
    "String": Text,
    "char": Text,
    "boolean": Bool,
    "int": Int,
    "long": Long,
    "double": Double,
}
_INT_LIMITS = {"MAX_VALUE": Int(2**31 - 1), "MIN_VALUE": Int(-(2**31))}


class Evaluator(ABC):
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.imports = classes.Imports()
        self.variables = Variables(machine, self.imports)

    @abstractmethod
    def invoke(self, name: str, arguments: list[Value]) -> Value:
        """Runs a method of the script."""

    def test(self, condition: s.Expression) -> Expr:
        return operators.truth(self.machine, self.evaluate(condition))

    def evaluate(self, expression: s.Expression) -> Value:
        machine, variables = self.machine, self.variables
        machine.step()
        match expression:
            case s.Literal("null" | "void" as absent):
                return Absent(absent)
            case s.Literal(kind, value) if kind in _LITERALS:
                if isinstance(value, str) and has_surrogates(value):
                    raise Declined("a literal holds half of a surrogate pair")
                return Term(_LITERALS[kind](value), Type(kind))
            case s.Name(name):
                return variables.read(name)
            case s.Parenthesised(inner):
                return self.evaluate(inner)
            case s.Field(s.Name("Integer"), name) if name in _INT_LIMITS:
                if not variables.exists("Integer"):
                    return Term(_INT_LIMITS[name], INT)
            case s.Field(target, "length"):
                return self._apply(arrays.length, target)
            case s.Index(target, index):
                return self._apply(arrays.read, target, index)
            case s.Call(None, name, arguments):
                return self.invoke(name, [self.evaluate(argument) for argument in arguments])
            case s.Call(target, name, arguments) if target:
                return self._call(target, name, arguments)
            case s.New(s.Type(name), arguments):
                return self._apply(
                    partial(library.construct, self.imports.resolve(name)), *arguments
                )
            case s.NewArray(s.Type("String", 1), (size,)):
                return self._apply(arrays.allocate, size)
            case s.ArrayOf(s.Type("String", 1), items) if items:
                return self._apply(arrays.literal, *items)
            case s.Unary(operator, operand):
                return self._apply(partial(operators.unary, operator), operand)
            case s.Binary("&&" | "||" as operator, left, right):
                test = self.test(left)
                return machine.branch(
                    test if operator == "&&" else terms.negation(test),
                    lambda: Term(self.test(right), BOOLEAN),
                    lambda: Term(Bool(operator == "||"), BOOLEAN),
                )
            case s.Binary(operator, left, right):
                return self._apply(partial(operators.binary, operator), left, right)
            case s.Conditional(condition, then, otherwise):
                ways = partial(self.evaluate, then), partial(self.evaluate, otherwise)
                return machine.branch(self.test(condition), *ways)
            case s.InstanceOf(operand, written):
                wanted = self.imports.type_of(written)
                return self._apply(partial(operators.instance_of, wanted), operand)
            case s.Cast(written, operand):
                wanted = self.imports.type_of(written)
                return classes.convert(machine, self.evaluate(operand), wanted, narrowing=True)
            case s.Assign("=", s.Name(name), value):
                return variables.assign(name, self.evaluate(value))
            case s.Assign("=", s.Index(target, index), value):
                return self._apply(arrays.write, target, index, value)
            case s.Assign(operator, s.Name(name) as target, value):
                updated = self._apply(partial(operators.compound, operator), target, value)
                return variables.assign(name, updated)
            case s.Step(operator, s.Name(name) as target, postfix):
                before = variables.read(name)
                after = variables.assign(
                    name, self._apply(partial(operators.step, operator), target)
                )
                return before if postfix else after
        raise Declined("this kind of expression has no kernel")

    def _apply(self, operation: Callable[..., Value], *operands: s.Expression) -> Value:
        values = [self.evaluate(operand) for operand in operands]
        return self.machine.for_each_case(values, partial(operation, self.machine))

    def _call(self, target: s.Expression, name: str, arguments: tuple[s.Expression, ...]) -> Value:
        machine, dotted = self.machine, s.dotted(target)
        if dotted and not self.variables.exists(dotted.partition(".")[0]):
            if dotted[0].islower() and "." not in dotted:
                machine.fail()  # a void variable, not a class
            kind = self.imports.resolve(dotted)
            return self._apply(partial(library.static_method, kind, name), *arguments)
        # BeanShell looks up a named receiver only once it has the arguments.
        receiver = None if dotted else self.evaluate(target)
        values = [self.evaluate(argument) for argument in arguments]
        operands = [receiver or self.evaluate(target), *values]
        return machine.for_each_case(operands, partial(library.method, name, machine))
