"""Compiles literals, names, operators and conditions."""

from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

from ppl.beanshell import syntax as s
from ppl.beanshell.python import operators
from ppl.beanshell.python.code import (
    VOID_CODE,
    Outcome,
    Value,
    call,
    constant,
    failure,
    fill,
)
from ppl.beanshell.python.context import Context
from ppl.beanshell.python.conversions import convert, text, truth
from ppl.beanshell.python.dispatch import Dispatcher
from ppl.beanshell.python.facts import State, join
from ppl.beanshell.python.frame import Frame, Variable
from ppl.beanshell.python.operators import BOOLEAN
from ppl.beanshell.python.types import NOTHING, STRING, UNSET, VOID, Declined, Type, Types, only
from ppl.runtime.java import failures, objects
from ppl.runtime.java.throwables import ClassCastException
from ppl.runtime.java.utf16 import to_units


class Branch(NamedTuple):
    """A condition, and what holds after each answer. None for one that it never gives."""

    value: Value
    if_true: State | None
    if_false: State | None


def failed(reason: str) -> Value:
    return Value(failure(reason).template, NOTHING)


def literal(node: s.Literal) -> Value:
    if node.type in ("null", "void"):
        return Value("None" if node.type == "null" else VOID_CODE, only(node.type), atom=True)
    name, value = (
        (STRING, to_units(node.value)) if node.type == "String" else (node.type, node.value)
    )
    return Value(constant(value), only(name), atom=True, literal=value, natural=name == "int")


class Expressions(Dispatcher, ABC):
    def __init__(self, context: Context, frame: Frame) -> None:
        super().__init__()
        self.context, self.frame = context, frame
        self.facts, self.library = context.facts, context.library
        # Loop counters that cannot be negative here.
        self.counters: set[str] = set()

    @abstractmethod
    def value(self, node: s.Expression) -> Value: ...

    def read(self, name: str) -> Value:
        variable = self.frame.find(name)
        types = self.frame.types(variable)
        if VOID in types and self.context.imports.lookup(name):
            raise Declined(f"{name}, which is also the name of a class")
        return self.current(variable)

    def current(self, variable: Variable) -> Value:
        types = self.frame.types(variable)
        if types == UNSET:
            return Value(VOID_CODE, types, atom=True)
        variable.read_while_unset |= VOID in types
        natural = variable.python in self.counters
        return Value(variable.python, types, atom=True, variable=True, natural=natural)

    def defined(self, node: s.Expression) -> Value:
        """A value to assign or pass on, which must not be void."""
        value = self.value(node)
        if value.types == UNSET:
            what = node.name if isinstance(node, s.Name) else "a value"
            return self.apply(failure(f"{what} is undefined").template, NOTHING, value)
        if VOID in value.types:
            return self.apply(call(failures.defined, "{0}"), value.types - UNSET, value)
        return value

    def converted(self, value: Value, to: str | None, *, cast: bool) -> Value:
        if to is None:
            return value
        if value.names == {"int"} and value.literal is not None and to == "double":
            return Value(constant(float(value.literal)), only(to), atom=True)

        def rule(type: Type) -> Outcome:
            outcome = convert(type, to, cast=cast)
            if self.careful and cast and not outcome.types:
                self.library.reword(ClassCastException)
            return outcome

        return self.dispatch(rule, value)

    def unary(self, node: s.Unary) -> Value:
        operand = self.value(node.operand)
        match node:
            case s.Unary("-", s.Literal("int" | "long" | "float" | "double", number)):
                return Value(f"-{operand.code}", operand.types, atom=True, literal=-number)
        return self.dispatch(partial(operators.unary, node.operator), operand)

    def binary(self, node: s.Binary) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if node.operator in ("==", "!=") and (same := self._same_string(node)) is not None:
            return Value(str(same == (node.operator == "==")), BOOLEAN, atom=True)
        return self.operate(node.operator, left, right, compound=False)

    def _same_string(self, node: s.Binary) -> bool | None:
        """Whether the operands are one String object, if that is certain."""
        match node.left, node.right:
            case s.Literal("String", first), s.Literal("String", second):
                return bool(first == second)
            case (s.Name(name), s.Literal("String")) | (s.Literal("String"), s.Name(name)):
                return False if name in self.context.survey.untouched_inputs else None
        return None

    def operate(self, operator: str, left: Value, right: Value, *, compound: bool) -> Value:
        if operator == "+" and left.types and right.types:
            if STRING in left.names | right.names:
                self.library.require_text(*left.types, *right.types)
            settled = all(map(operators.is_immutable, left.names)) and not compound
            if left.names == {STRING} or (right.names == {STRING} and settled):
                if left.literal == "":
                    return self._text(right).replace(types=only(STRING), natural=False)
                return self.apply("{0} + {1}", only(STRING), self._text(left), self._text(right))
        if (
            operator in ("==", "!=")
            and left.types == right.types == BOOLEAN
            and right.literal is not None
        ):
            same = right.literal == (operator == "==")
            return left if same else self.apply("not {0}", BOOLEAN, left)
        rule = operators.compound if compound else operators.binary
        return self.dispatch(partial(rule, operator), left, right)

    def _text(self, value: Value) -> Value:
        if len({text(name) for name in value.names}) > 1 and "float" not in value.names:
            return self.apply(call(objects.to_string, "{0}"), only(STRING), value)
        return self.dispatch(lambda type: Outcome(text(type.name), only(STRING)), value)

    def instance_of(self, node: s.InstanceOf) -> Value:
        operand, of = self.value(node.operand), self.context.imports.resolve(node.type)
        return self.dispatch(
            lambda type: Outcome(str(operators.is_instance(type, of)), BOOLEAN), operand
        )

    def conditional(self, node: s.Conditional) -> Value:
        test, *states = self.branch(node.condition)
        values, ends = [], []
        for state, part in zip(states, (node.then, node.otherwise), strict=True):
            if state is not None:
                self.frame.state = state
                values.append(self.value(part))
                ends.append(self.frame.state)
        if not values:
            return test
        self.frame.state = join(*ends)
        if len(values) == 1:
            return self.apply("{1}", values[0].types, test, values[0])
        then, otherwise = values
        code = fill("{1} if {0} else {2}", test.code, then.code, otherwise.code)
        assigns = test.assigns or then.assigns or otherwise.assigns
        return Value(code, then.types | otherwise.types, assigns=assigns)

    def logical(self, node: s.Binary) -> Value:
        value, if_true, if_false = self.branch(node)
        if value.types:
            self.frame.state = join(if_true, if_false)
        return value

    def branch(self, node: s.Expression, leading: bool = False) -> Branch:
        """A `leading` condition is the left operand of `&&` or `||`."""
        match node:
            case s.Unary("!", operand):
                value, if_true, if_false = self.branch(operand)
                negated = {"True": "False", "False": "True"}.get(value.code, "not {0}")
                return Branch(self.apply(negated, value.types, value), if_false, if_true)
            case s.Binary("&&" | "||"):
                return self._short_circuit(node)
        value = self.value(node)
        if leading and self.careful and not all(truth(type).types for type in value.types):
            # BeanShell evaluates the right operand before it objects to the left one.
            raise Declined("an operand of && or || that may be no boolean")
        value = self.dispatch(truth, value)
        if not value.types:
            return Branch(value, None, None)
        if_true = None if value.code == "False" else dict(self.frame.live)
        if_false = None if value.code == "True" else dict(self.frame.live)
        if narrowed := self._narrowing(node):
            variable, passing = narrowed
            failing = self.frame.types(variable) - passing
            if_true = (
                {**if_true, variable.key: passing} if if_true is not None and passing else None
            )
            if_false = (
                {**if_false, variable.key: failing} if if_false is not None and failing else None
            )
        return Branch(value, if_true, if_false)

    def _short_circuit(self, node: s.Binary) -> Branch:
        both = node.operator == "&&"
        left = self.branch(node.left, leading=True)
        going_on, decided = (left[1], left[2]) if both else (left[2], left[1])
        if going_on is None:
            return left
        self.frame.state = going_on
        right = self.branch(node.right)
        if decided is None:
            return right._replace(value=self.apply("{1}", right.value.types, left[0], right[0]))
        code = fill("{0} and {1}" if both else "{0} or {1}", left.value.code, right.value.code)
        value = Value(code, BOOLEAN, assigns=left.value.assigns or right.value.assigns)
        if both:
            return Branch(value, right.if_true, join(decided, right.if_false))
        return Branch(value, join(decided, right.if_true), right.if_false)

    def _narrowing(self, node: s.Expression) -> tuple[Variable, Types] | None:
        """The variable that a condition tests, and its classes for which the answer is yes."""
        match node:
            case s.InstanceOf(s.Name(name), type):
                variable, of = self.frame.find(name), self.context.imports.resolve(type)
                types = self.frame.types(variable)
                return variable, frozenset(t for t in types if operators.is_instance(t, of))
            case s.Binary("==" | "!=" as operator, s.Literal() as left, right):
                if not isinstance(right, s.Literal):
                    return self._narrowing(s.Binary(operator, right, left))
            case s.Binary(
                "==" | "!=" as operator,
                s.Name(name) | s.Assign("=", s.Name(name)),
                s.Literal("null" | "void" as special),
            ):
                variable = self.frame.find(name)
                types = self.frame.types(variable)
                equal = types & only(special)
                return variable, equal if operator == "==" else types - equal
        return None
