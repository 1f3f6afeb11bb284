"""Compiles calls, fields and `new`, and so completes the expressions."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import product

from ppl.beanshell import syntax as s
from ppl.beanshell.python.assignments import Assignments
from ppl.beanshell.python.code import (
    VOID_CODE,
    Outcome,
    Value,
    call,
    failure,
    fill,
    sequence,
    thrown,
)
from ppl.beanshell.python.context import Method
from ppl.beanshell.python.conversions import number, text
from ppl.beanshell.python.expressions import literal
from ppl.beanshell.python.signatures import most_specific
from ppl.beanshell.python.types import (
    NOTHING,
    NULL,
    STRING,
    UNSET,
    VOID,
    Declined,
    Type,
    is_array,
    only,
    short_name,
)
from ppl.runtime.java.system import Console
from ppl.runtime.java.throwables import NullPointerException


class Calls(Assignments):
    @abstractmethod
    def call_method(self, method: Method, arguments: Sequence[Value]) -> Value: ...

    def value(self, node: s.Expression) -> Value:
        match node:
            case s.Literal():
                return literal(node)
            case s.Name(name):
                return self.read(name)
            case s.Call():
                return self.call(node)
            case s.Binary("&&" | "||"):
                return self.logical(node)
            case s.Binary():
                return self.binary(node)
            case s.Assign() | s.Step():
                return self.assignment(node)
            case s.Unary():
                return self.unary(node)
            case s.Field():
                return self.field(node)
            case s.Index():
                return self.index(node)
            case s.Cast(type, operand):
                to = self.context.imports.resolve(type)
                return self.converted(self.value(operand), to, cast=True)
            case s.New(type, arguments):
                values = [self.defined(argument) for argument in arguments]
                return self._static(node, self.context.imports.resolve(type), "new", values)
            case s.NewArray():
                return self.new_array(node)
            case s.ArrayOf():
                return self.array_of(node)
            case s.Conditional():
                return self.conditional(node)
            case s.InstanceOf():
                return self.instance_of(node)
            case s.Parenthesised(inner):
                return self.value(inner)
            case s.Unsupported(what):
                raise Declined(what)

    def _class(self, node: s.Expression) -> str | None:
        """The class that a name stands for, unless it starts with a variable."""
        if not (dotted := s.dotted(node)):
            return None
        first = dotted.partition(".")[0]
        if self.frame.types(self.frame.find(first)) != UNSET:
            return None
        if dotted == first and not self.context.imports.lookup(first):
            return None
        name, fields = self.context.imports.split(dotted)
        return None if fields else name

    def field(self, node: s.Field) -> Value:
        if node.name != "length" and self._class(node):
            raise Declined(f"the class {s.dotted(node)} as a value")
        if owner := self._class(node.target):
            return self.apply(*self.library.field(id(node), owner, node.name))

        def rule(type: Type) -> Outcome:
            if type == NULL and (dotted := s.dotted(node)):
                return thrown(NullPointerException, f"Null Pointer while evaluating: {dotted}")
            if node.name != "length":
                raise Declined(f"the field or property {node.name}")
            if is_array(type.name):
                return Outcome("len({0})", only("int"))
            if type.name in (STRING, "null", "void", "java.util.ArrayList", "java.util.Vector"):
                return failure(f"{short_name(type.name)} has no field length")
            raise Declined(f"the length of {short_name(type.name)}")

        return self.dispatch(rule, self.value(node.target))

    def _static(self, node: s.Node, owner: str, name: str, arguments: Sequence[Value]) -> Value:
        def rule(*types: Type) -> Outcome:
            return self.library.invoke(id(node), owner, name, types, arguments, self.careful)

        return self.dispatch(rule, *arguments)

    def call(self, node: s.Call) -> Value:
        if node.target is None:
            return self._call_by_name(node)
        # BeanShell looks up a dotted name after the arguments, but any other receiver before.
        named = s.dotted(node.target) is not None
        early = None if named else self.value(node.target)
        arguments = [self.defined(argument) for argument in node.arguments]
        if owner := self._class(node.target):
            return self._static(node, owner, node.name, arguments)
        receiver = early or self.value(node.target)
        if node.name == "iterator":
            self.facts.treat_alike(receiver.types)

        def rule(type: Type, *types: Type) -> Outcome:
            if type == NULL:
                reason = f"Attempt to invoke method {node.name} on null value"
                message = "Null Pointer in Method Invocation" if named else reason
                return thrown(NullPointerException, message)
            if type == VOID and (named or node.name not in ("toString", "equals")):
                return failure(f"{s.dotted(node.target) or 'a value'} is undefined")
            if type.name in s.PRIMITIVES or type == VOID:
                return _on_primitive(type.name, node)
            return self.library.invoke(id(node), type, node.name, types, arguments, self.careful)

        if not (named and any(argument.assigns for argument in arguments)):
            return self.dispatch(rule, receiver, *arguments)
        last = len(arguments)

        def late_rule(*types: Type) -> Outcome:
            template, result = rule(types[-1], *types[:-1])
            return Outcome(fill(template, *(f"{{{at}}}" for at in (last, *range(last)))), result)

        return self.dispatch(late_rule, *arguments, receiver)

    def _call_by_name(self, node: s.Call) -> Value:
        methods = [method for method in self.context.methods if method.node.name == node.name]
        if not methods and node.name == "print" and len(node.arguments) == 1:
            printed = self.defined(*node.arguments)
            self.library.require_text(*printed.types)
            line = sequence(f"{call(Console)}.write_line({{0}})", VOID_CODE)
            return self.dispatch(lambda _: Outcome(line, UNSET), printed)
        arguments = [self.defined(argument) for argument in node.arguments]
        if not all(argument.types for argument in arguments):
            return self.dispatch(lambda *_: Outcome("", NOTHING), *arguments)
        overloads = [method.parameters for method in methods]
        chosen = {
            tuple(most_specific(names, overloads))
            for names in product(*(argument.names for argument in arguments))
        }
        if len(chosen) > 1 or len(best := chosen.pop()) != 1:
            raise Declined(f"{'this call of' if methods else 'the command'} {node.name}()")
        method = methods[best[0]]
        pairs = zip(arguments, method.parameters, strict=True)
        return self.call_method(method, [self.converted(*pair, cast=False) for pair in pairs])


def _on_primitive(name: str, node: s.Call) -> Outcome:
    """The methods of BeanShell's own holder of a primitive."""
    match node.name, len(node.arguments):
        case "toString", 0:
            return Outcome(text(name), only(STRING))
        case "equals", 1:
            return Outcome("False", only("boolean"))
        case "intValue", 0 if name not in ("void", "boolean", "char"):
            return Outcome(number(name, "int"), only("int"))
        case "booleanValue", 0 if name == "boolean":
            return Outcome("{0}", only(name))
    raise Declined(f"{node.name}() on the primitive {name}")
