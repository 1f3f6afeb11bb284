"""Compiles statements other than loops."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from ppl.beanshell import syntax as s
from ppl.beanshell.python import operators
from ppl.beanshell.python.assignments import default
from ppl.beanshell.python.calls import Calls
from ppl.beanshell.python.code import VOID_CODE, Line, Outcome, Suite, Value, call, failure, helper
from ppl.beanshell.python.context import Context, Method, assigned_names, calls_methods
from ppl.beanshell.python.facts import State, join
from ppl.beanshell.python.frame import Frame
from ppl.beanshell.python.types import (
    NOTHING,
    STRING,
    THROWABLE,
    UNSET,
    Declined,
    Type,
    is_object,
    is_subtype,
    is_throwable,
    only,
    python_class,
    short_name,
)
from ppl.runtime.java.failures import fail
from ppl.runtime.java.throwables import Throwable

NO_VALUE = Value(VOID_CODE, UNSET, atom=True)
_EXCEPTION = "java.lang.Exception"


@dataclass
class Exits:
    """Where `break` and `continue` lead, and what holds when they do."""

    # What `continue` runs, or None where it cannot be compiled.
    resume: Suite | None
    tries: int
    finallies: int
    is_switch: bool = False
    broken: list[State] = field(default_factory=list)
    continued: list[State] = field(default_factory=list)


class Statements(Calls):
    def __init__(self, context: Context, frame: Frame) -> None:
        super().__init__(context, frame)
        self.suite: Suite = []
        self.line = 0
        self.exits: list[Exits] = []
        self.finallies = 0

    @abstractmethod
    def leave(self, value: Value, jump: s.Statement | None) -> None:
        """Ends the script or the method: by this jump, or by coming to its end."""

    @abstractmethod
    def loop(self, node: s.While | s.DoWhile | s.For | s.ForEach) -> None: ...

    def emit(self, code: str) -> None:
        self.suite.append(Line(code, self.line))

    @contextmanager
    def indented(self, header: str) -> Iterator[None]:
        outer, self.suite = self.suite, []
        outer.append(Line(header, self.line, self.suite))
        yield
        self.suite = outer

    def run(self, value: Value) -> None:
        """Evaluates something for its effect."""
        if not value.atom:
            self.emit(f"({value.code})")
        if not value.types:
            self.frame.state = None

    def statements(self, nodes: Sequence[s.Statement], last: bool = False) -> None:
        """With `last`, the value of the final statement is the method's result."""
        for position, node in enumerate(nodes, 1):
            if self.frame.state is None:
                return
            outer, self.line = self.line, node.line
            try:
                self._statement(node, last and position == len(nodes))
            except Declined as declined:
                declined.line = declined.line or node.line
                raise
            self.line = outer

    def _statement(self, node: s.Statement, last: bool) -> None:
        match node:
            case s.Evaluate(expression) if last:
                self.leave(self.value(expression), None)
            case s.Evaluate(s.Assign() | s.Step() as assignment):
                self.run(self.assignment(assignment, wanted=False))
            case s.Evaluate(s.Call(s.Call(name="append") as before, "append") as outer) if (
                buffer := self._chained_buffer(outer)
            ):
                rest = outer.replace(target=buffer)
                self.statements([s.Evaluate(part, line=node.line) for part in (before, rest)])
            case s.Evaluate(expression):
                self.run(self.value(expression))
            case s.Declare(type, name, value, final):
                declared = self.context.imports.resolve(type)
                initial = self.defined(value) if value else default(declared)
                self.run(self.declare(name, declared, initial, final))
            case s.Block(statements):
                with self.frame.block(id(node)):
                    self.statements(statements, last)
            case s.If():
                self._if(node)
            case s.While() | s.DoWhile() | s.For() | s.ForEach():
                self.loop(node)
            case s.Break() | s.Continue() | s.Return():
                self._jump(node)
            case s.Switch():
                self._switch(node)
            case s.Throw(value):
                self._throw(value)
            case s.Try():
                self._try(node)
            case s.Import() | s.Method():
                self._define(node)
            case s.Failure(reason):
                self.emit(call(fail, repr(reason)))
                self.frame.state = None
            case s.Unsupported(what):
                raise Declined(what)

    def _chained_buffer(self, node: s.Call) -> s.Name | None:
        """The variable in `buffer.append(a).append(b)`, if it stays the same throughout."""
        root: s.Expression | None = node
        while isinstance(root, s.Call) and root.name == "append":
            root = root.target
        if not isinstance(root, s.Name) or assigned_names(node) or calls_methods(node):
            return None
        names = {type.name for type in self.frame.types(self.frame.find(root.name))}
        return root if names <= {"java.lang.StringBuffer", "java.lang.StringBuilder"} else None

    def declared(self, type: s.Type | None) -> str | None:
        return self.context.imports.resolve(type) if type else None

    def declare(self, name: str, declared: str | None, value: Value, final: bool = False) -> Value:
        variable = self.frame.declare(name)
        if variable.declared is None:
            variable.declared, variable.final = declared, final
        elif variable.declared != declared or variable.final:
            return self.apply(failure(f"{name} is already declared").template, NOTHING, value)
        return self.put(variable, self.converted(value, declared, cast=True))

    def _define(self, node: s.Import | s.Method) -> None:
        context = self.context
        if self.frame.blocks or self.exits or self.frame.own is not context.variables:
            raise Declined(
                f"{'an import' if isinstance(node, s.Import) else 'a method'} in a block"
            )
        context.epoch += 1
        if isinstance(node, s.Import):
            context.imports.add(node)
            return
        for type in node.throws:
            context.imports.resolve(type)
        parameters = tuple(self.declared(parameter.type) for parameter in node.parameters)
        context.methods.append(Method(node, parameters, self.declared(node.returns)))

    def _if(self, node: s.If) -> None:
        test, if_true, if_false = self.branch(node.condition)
        otherwise = [node.otherwise] if node.otherwise else []
        if if_true is None or if_false is None:
            self.run(test)
            self.frame.state = if_false if if_true is None else if_true
            self.statements(otherwise if if_true is None else [node.then])
            return
        self.frame.state = if_true
        with self.indented(f"if ({test.code}):"):
            self.statements([node.then])
        after_then, self.frame.state = self.frame.state, if_false
        if otherwise:
            with self.indented("else:"):
                self.statements(otherwise)
        self.frame.state = join(after_then, self.frame.state)

    def _jump(self, node: s.Break | s.Continue | s.Return) -> None:
        exits = self.exits[-1] if self.exits and not isinstance(node, s.Return) else None
        if self.finallies > (exits.finallies if exits else 0):
            raise Declined("a jump out of a try that has a finally")
        if exits is None:
            value = node.value if isinstance(node, s.Return) else None
            self.leave(self.value(value) if value else NO_VALUE, node)
        elif isinstance(node, s.Break) or exits.is_switch:
            exits.broken.append(self.frame.live)
            self.emit("break")
        elif exits.resume is None or len(self.frame.watchers) > exits.tries:
            raise Declined("this continue")
        else:
            exits.continued.append(self.frame.live)
            self.suite.append(exits.resume)
            self.emit("continue")
        self.frame.state = None

    def _switch(self, node: s.Switch) -> None:
        subject = self.value(node.subject)
        if not subject.types or not node.cases:
            self.run(self.apply(failure("the switch is empty").template, NOTHING, subject))
            return
        name, matched = self.temporary(), self.temporary()
        self.emit(f"{name}, {matched} = ({subject.code}), False")
        subject = Value(name, subject.types, atom=True)
        entry, self.frame.state = self.frame.live, None
        exits = Exits(None, 0, self.finallies, is_switch=True)
        self.exits.append(exits)
        with self.indented("while True:"):
            for case in node.cases:
                if any(isinstance(part, s.Declare) for part in case.statements):
                    raise Declined("a declaration directly in a switch")
                self.frame.state = join(self.frame.state, entry)
                test = self._matches(subject, case.label) if case.label else "True"
                if case.statements or case is not node.cases[-1]:
                    with self.indented(f"if {matched} := {matched} or ({test}):"):
                        self.statements(case.statements)
            self.emit("break")
        self.exits.pop()
        self.frame.state = join(entry, self.frame.state, *exits.broken)

    def _matches(self, subject: Value, label: s.Expression) -> str:
        value = self.value(label)
        if value.literal is None:
            raise Declined("a case that is no literal")

        def rule(left: Type, right: Type) -> Outcome:
            if right.name == STRING and is_object(left.name):
                return Outcome("{0} == {1}" if left.name == STRING else "False", operators.BOOLEAN)
            return operators.arithmetic("==", left, right)

        return self.dispatch(rule, subject, value).code

    def _throw(self, node: s.Expression) -> None:
        if isinstance(node, s.New) and not self.careful:
            try:
                self.context.imports.resolve(node.type)
            except Declined:
                # Whether or not the class exists, the invocation ends here.
                arguments = [self.defined(argument) for argument in node.arguments]
                reason = failure(f"{node.type.name} was thrown").template
                texts = [at for at, value in enumerate(arguments) if value.names == {STRING}]
                if texts:
                    reason = call(fail, f"{f'{node.type.name}: '!r} + {{{texts[0]}}}")
                self.run(self.apply(reason, NOTHING, *arguments))
                return

        def rule(type: Type) -> Outcome:
            if is_object(type.name) and is_subtype(type.name, _EXCEPTION):
                return Outcome("{0}", frozenset({type}))
            return failure(f"{short_name(type.name)} cannot be thrown")

        self.emit(f"raise ({self.dispatch(rule, self.value(node)).code})")
        self.frame.state = None

    def _try(self, node: s.Try) -> None:
        pending = self.temporary()
        if node.finally_:
            self.emit(f"{pending} = None")
            self.finallies += 1
        watched = dict(self.frame.live)
        self.frame.watchers.append(watched)
        careful, self.careful = self.careful, True
        with self.indented("try:"):
            self.statements([node.body])
        self.careful = careful
        self.frame.watchers.pop()
        ends = [self.frame.state]
        for catch in node.catches:
            self.frame.state = dict(watched)
            self._catch(catch)
            ends.append(self.frame.state)
        self.frame.state = join(*ends)
        if node.finally_:
            # Unlike Java's, BeanShell's finally is skipped when a catch block throws.
            caught = self.temporary()
            with self.indented(f"except {helper(Throwable)} as {caught}:"):
                self.emit(f"{pending} = {caught}")
            self.frame.state = join(self.frame.state, watched)
            self.statements([node.finally_])
            self.finallies -= 1
            with self.indented(f"if {pending}:"):
                self.emit(f"raise {pending}")

    def _catch(self, node: s.Catch) -> None:
        self.line = node.line
        declared = self.declared(node.parameter.type)
        if declared and not is_throwable(declared):
            raise Declined(f"a catch of {short_name(declared)}")
        caught = declared if declared and declared != THROWABLE else _EXCEPTION
        with self.frame.block(id(node)):
            variable = self.frame.declare(node.parameter.name)
            variable.declared = declared
            self.frame.set(variable.key, only(caught))
            with self.indented(f"except {helper(python_class(caught))} as {variable.python}:"):
                self.statements([node.body])
