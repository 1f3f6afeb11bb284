"""Compiles a script's top level and its methods, each to one Python function."""

from collections.abc import Hashable, Sequence

from ppl.beanshell import syntax as s
from ppl.beanshell.python.code import VOID_CODE, Line, Outcome, Suite, Value, call, failure
from ppl.beanshell.python.context import Context, Method
from ppl.beanshell.python.conversions import box
from ppl.beanshell.python.frame import Frame, Variable
from ppl.beanshell.python.loops import Loops
from ppl.beanshell.python.statements import NO_VALUE
from ppl.beanshell.python.types import (
    NOTHING,
    STRING,
    UNSET,
    VOID,
    Cell,
    Declined,
    Type,
    Types,
    is_array,
    is_subtype,
    only,
    python_class,
)
from ppl.runtime.activities.base import Effect, Port
from ppl.runtime.java import ports
from ppl.runtime.java.utf16 import from_units, to_units

_MAX_FUNCTIONS = 200


class _Function(Loops):
    def definition(self, name: str, parameters: Sequence[str], inner: Suite) -> Line:
        unset = [item.python for item in self.frame.own.values() if item.read_while_unset]
        body: Suite = [Line(f"nonlocal {', '.join(sorted(self.nonlocals))}")] * bool(self.nonlocals)
        body += [Line(" = ".join([*unset, VOID_CODE]))] * bool(unset)
        return Line(f"def {name}({', '.join(parameters)}):", 0, [inner, body, self.suite])

    def call_method(self, method: Method, arguments: Sequence[Value]) -> Value:
        context, state = self.context, self.frame.live
        if self.frame.own is context.variables:
            # A later line of a loop may have set one that this pass has not met yet.
            for name in sorted(context.survey.named_in_methods):
                if (self.frame.owner, name) in state:
                    self.frame.function_variable(name)
        # An assignment in a method goes to the script's variable if that exists at the time.
        outer = {
            name: variable
            for name, variable in context.variables.items()
            if name in context.survey.named_in_methods and state.get(variable.key, UNSET) != UNSET
        }
        setting = frozenset(
            (name, variable.declared, variable.final, VOID in state[variable.key])
            for name, variable in outer.items()
        )
        key = (id(method.node), context.epoch, setting)
        entry = {variable.key: state[variable.key] for variable in outer.values()}
        for parameter, argument in zip(method.node.parameters, arguments, strict=True):
            entry[key, parameter.name] = argument.types
        self.facts.reach(key, entry)
        if key not in context.functions:
            _MethodFunction.compile(context, key, method, outer)
        for variable in outer.values():
            if written := self.facts.types((key, "writes", variable.key)):
                self.frame.set(variable.key, state[variable.key] | written)
                self.facts.add((self.frame.owner, "writes", variable.key), written)
        holes = ", ".join(f"{{{position}}}" for position in range(len(arguments)))
        result = self.facts.types((key, "result"))
        code = self.apply(f"{context.functions[key]}({holes})", result, *arguments).code
        return Value(code, result, assigns=bool(outer) or any(item.assigns for item in arguments))


class _MethodFunction(_Function):
    def __init__(self, context: Context, frame: Frame, result: str | None) -> None:
        super().__init__(context, frame)
        self.result = result
        self.careful = context.survey.catches

    @classmethod
    def compile(
        cls, context: Context, key: Hashable, method: Method, outer: dict[str, Variable]
    ) -> None:
        if len(context.functions) > _MAX_FUNCTIONS:
            raise Declined("methods that are called in too many settings")
        node, names = method.node, context.survey.function_names
        name = names[node.name]
        if name in context.functions.values():
            name = f"_{name}_{len(context.functions)}"
        context.functions[key] = name
        hidden = [parameter.name for parameter in node.parameters]
        if len(set(hidden)) < len(hidden):
            raise Declined("two parameters with one name")
        visible = {name: variable for name, variable in outer.items() if name not in hidden}
        frame = Frame(key, context.facts.state(key), visible, names.values())
        parameters = [frame.declare(name) for name in hidden]
        for variable, declared in zip(parameters, method.parameters, strict=True):
            variable.declared = declared
        function = cls(context, frame, method.result)
        function.line = node.line
        function.statements(node.body.statements, last=method.result != "void")
        if frame.state is not None:
            function.leave(NO_VALUE, None)
        context.definitions.append(function.definition(name, [v.python for v in parameters], []))

    def leave(self, value: Value, jump: s.Statement | None) -> None:
        if isinstance(jump, s.Break | s.Continue):
            value = self.apply(failure("there is no loop to leave").template, NOTHING)
        elif self.result == "void":
            refused = failure("a void method cannot return a value")
            value = self.dispatch(lambda t: Outcome("{0}", UNSET) if t == VOID else refused, value)
        elif self.result:
            value = self.converted(value, self.result, cast=False)
        self.facts.add((self.frame.owner, "result"), value.types)
        self.emit(f"return ({value.code})")
        self.frame.state = None


class ScriptFunction(_Function):
    """`run` takes the values of the input ports and returns those of the output ports."""

    def __init__(self, context: Context, outputs: Sequence[Port]) -> None:
        super().__init__(context, Frame("script", {}, {}, context.survey.function_names.values()))
        context.variables = self.frame.own
        self.outputs = outputs

    def compile(self, program: s.Program, inputs: Sequence[Port]) -> Line:
        names = [ports.variable_name(port.name) for port in inputs]
        if len(set(names)) < len(names):
            raise Declined("two input ports that name one variable")
        parameters = [self.frame.find(name) for name in names]
        for port, variable in zip(inputs, parameters, strict=True):
            if port.depth:
                function = ports.to_byte_arrays if port.leaf == "bytes" else ports.to_list
                code = call(function, variable.python, str(port.depth))
            else:
                code = call(bytearray if port.leaf == "bytes" else to_units, variable.python)
            self.run(self.put(variable, Value(code, self._input(port, port.depth))))
        self.statements(program.statements)
        if self.frame.state is not None:
            self.leave(NO_VALUE, None)
        return self.definition("run", [v.python for v in parameters], self.context.definitions)

    def _input(self, port: Port, depth: int) -> Types:
        if not depth:
            return only("byte[]" if port.leaf == "bytes" else STRING)
        cell = Cell((port.name, depth))
        self.facts.store(cell, self._input(port, depth - 1))
        return frozenset({Type("java.util.ArrayList", (cell,))})

    def leave(self, value: Value, jump: s.Statement | None) -> None:
        self.run(value)
        if self.frame.state is not None:
            results = "".join(f"({self._output(port)}), " for port in self.outputs)
            self.suite.append(Line(f"return ({results})"))
        self.frame.state = None

    def _output(self, port: Port) -> str:
        if "." in port.name or not port.name:
            raise Declined(f"the output name {port.name!r}")
        # Only the top level's variables count, wherever the script ends.
        blocks, self.frame.blocks = self.frame.blocks, []
        value = self.read(port.name)
        self.frame.blocks = blocks
        for name, _ in self.library.contents(*value.types):
            if name == "float[]":
                raise Declined("a float[] as an output")
            if hasattr(python_class(name), "content"):
                self.library.effects |= Effect.READS if "File" in name else Effect.NETWORK
        if self._is_text(value.types, port.depth):
            arguments = (value.code, str(port.depth))
            return (
                call(ports.from_strings, *arguments) if port.depth else call(from_units, value.code)
            )
        if value.names <= {"int", "long"} and not port.depth:
            return call(str, value.code)

        def rule(type: Type) -> Outcome:
            return Outcome(box(type.name) if type.name == "float" else "{0}", only("void"))

        code = self.dispatch(rule, value).code
        return call(ports.from_value, code, str(port.depth), repr(port.name))

    def _is_text(self, types: Types, depth: int) -> bool:
        """Whether these are surely strings, in so many levels of collections or arrays."""
        if not depth:
            return types <= only(STRING)
        return all(
            cells
            and (is_array(name) or is_subtype(name, "java.util.Collection"))
            and self._is_text(self.facts.types(cells[0]), depth - 1)
            for name, cells in types
        )
