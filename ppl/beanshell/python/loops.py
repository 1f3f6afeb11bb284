"""Compiles loops."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ppl.beanshell import syntax as s
from ppl.beanshell.python.assignments import default
from ppl.beanshell.python.code import Line, Outcome, Suite, Value, call, failure, helper
from ppl.beanshell.python.context import assigned_names, calls_methods
from ppl.beanshell.python.facts import join
from ppl.beanshell.python.statements import Exits, Statements
from ppl.beanshell.python.types import (
    NULL,
    STRING,
    Declined,
    Type,
    Types,
    boxed,
    is_array,
    is_object,
    is_subtype,
    only,
    python_class,
    short_name,
)
from ppl.runtime.java import arrays, iterators

_TRUE = s.Literal("boolean", True)
_WALKED = ("java.util.Collection", "java.util.Iterator", "java.util.Enumeration")
# Where `continue` runs nothing that could throw, it may stand in any number of tries.
_ANY = sys.maxsize


class Loops(Statements):
    def loop(self, node: s.While | s.DoWhile | s.For | s.ForEach) -> None:
        match node:
            case s.While(condition, body):
                self._while(node, condition, body, ())
            case s.DoWhile():
                self._do_while(node)
            case s.For(start, condition, update, body):
                with self.frame.block(id(node)):
                    self.statements(start)
                    if self.frame.state is not None:
                        self._while(node, condition or _TRUE, body, update)
            case s.ForEach():
                with self.frame.block(id(node)):
                    self._for_each(node)

    @contextmanager
    def _repeated(self, node: s.Node, resume: Suite | None, tries: int = _ANY) -> Iterator[Exits]:
        """Starts with all that can hold at the loop's head, and feeds its end back there."""
        head = (self.frame.owner, id(node))
        self.facts.reach(head, self.frame.state)
        self.frame.state = self.facts.state(head)
        self.exits.append(exits := Exits(resume, tries, self.finallies))
        yield exits
        self.exits.pop()
        self.facts.reach(head, self.frame.state)
        self.frame.state = join(*exits.broken)

    def _body(self, body: s.Statement, exits: Exits) -> None:
        self.statements([body])
        self.frame.state = join(self.frame.state, *exits.continued)

    def _while(
        self,
        node: s.Node,
        condition: s.Expression,
        body: s.Statement,
        update: Sequence[s.Statement],
    ) -> None:
        resume: Suite = []
        harmless = all(isinstance(part, s.Evaluate | s.Step | s.Name) for part in s.walk(*update))
        with self._repeated(node, resume, _ANY if harmless else len(self.frame.watchers)) as exits:
            counter = self._counter(node)
            test, self.frame.state, if_false = self.branch(condition)
            exits.broken += [] if if_false is None else [if_false]
            counted = counter and self._range(node)
            if counted:
                # The header now gives the counter its first value.
                self.suite.pop()
            self.counters |= {counter} if counter else set()
            with self.indented(counted or f"while ({test.code}):"):
                self._body(body, exits)
                self.suite.append(resume)
                self.suite = resume
                if not counter:
                    self.statements(update)
                elif not counted:
                    self.emit(f"{counter} += 1")
            self.counters.discard(counter)

    def _counter(self, node: s.Node) -> str | None:
        """The int that a `for` counts up from a literal, and that nothing else changes."""
        match node:
            case s.For(
                (
                    s.Declare(_, name, s.Literal("int"))
                    | s.Evaluate(s.Assign("=", s.Name(name), s.Literal("int"))),
                ),
                s.Binary("<", s.Name(tested), bound),
                (s.Evaluate(s.Step("++", s.Name(stepped))),),
                body,
            ) if name == tested == stepped and not assigned_names(bound):
                variable = self.frame.find(name)
                shared = name not in self.frame.blocks[-1][1] and calls_methods(node)
                if shared or variable.final or name in assigned_names(body) or calls_methods(bound):
                    return None
                # Below an int, it cannot overflow.
                if self.frame.types(variable) == self.value(bound).types == only("int"):
                    return variable.python
        return None

    def _range(self, node: s.Node) -> str | None:
        """The header of a counting loop that owns its counter and has a fixed bound."""
        match node:
            case s.For((s.Declare(_, name, s.Literal(_, first)),), s.Binary(_, _, bound)):
                match bound:
                    case s.Literal():
                        fixed = True
                    case s.Name(used) | s.Field(s.Name(used), "length"):
                        fixed = used != name and used not in assigned_names(node.body)
                    case s.Call(s.Name(used), "length" | "size"):
                        fixed = used not in assigned_names(node.body) and all(
                            type.name == STRING or self.facts.is_constant(type)
                            for type in self.read(used).types
                        )
                    case _:
                        fixed = False
                if fixed and not calls_methods(node.body):
                    limits = f"{first}, " * bool(first) + self.value(bound).code
                    return f"for {self.frame.find(name).python} in range({limits}):"
        return None

    def _do_while(self, node: s.DoWhile) -> None:
        # In its first round, BeanShell's `continue` skips the condition.
        with self._repeated(node, None) as exits, self.indented("while True:"):
            self._body(node.body, exits)
            if self.frame.state is not None:
                test, self.frame.state, if_false = self.branch(node.condition)
                exits.broken += [] if if_false is None else [if_false]
                self.suite.append(Line(f"if not ({test.code}):", self.line, [Line("break")]))

    def _for_each(self, node: s.ForEach) -> None:
        declared = self.declared(node.type)
        # Primitives come boxed, which only a primitive variable undoes.
        unboxed = declared in s.PRIMITIVES
        found: set[Type] = set()

        def rule(type: Type) -> Outcome:
            if not is_object(type.name):
                return failure(f"cannot loop over {type.name}")
            template, items = self._items(type)
            if not unboxed:
                for item in items - only("int"):
                    if item.name in s.PRIMITIVES:
                        template = call(map, helper(python_class(boxed(item).name)), template)
            found.update(items if unboxed else map(boxed, items))
            return Outcome(template, frozenset({type}))

        walked = self.value(node.items)
        self.facts.treat_alike(walked.types)
        source = self.dispatch(rule, walked)
        if not source.types:
            self.run(source)
            return
        with self._repeated(node, []) as exits:
            exits.broken.append(dict(self.frame.live))
            item = Value(self.temporary(), frozenset(found), atom=True)
            binding = self._bind(node.name, declared, item)
            target, _, rest = binding.code[1:].partition(" := ")
            direct = rest == f"{item.code})"
            with self.indented(f"for {target if direct else item.code} in ({source.code}):"):
                if not direct:
                    self.run(binding)
                self._body(node.body, exits)

    def _bind(self, name: str, declared: str | None, item: Value) -> Value:
        def rule(type: Type) -> Outcome:
            if type != NULL or (declared and is_object(declared)):
                return Outcome("{0}", frozenset({type}))
            if declared:
                return Outcome(default(declared).code, only(declared))
            return failure("a loop without a type cannot take null")

        item = self.dispatch(rule, item)
        if declared:
            return self.declare(name, declared, item)
        return self.assign_variable(name, item, wanted=False)

    def _items(self, type: Type) -> tuple[str, Types]:
        """Code that iterates over a value, and the classes of what it yields."""
        name = type.name
        if is_array(name):
            return call(arrays.signed, "{0}") if name == "byte[]" else "{0}", self.items(type)
        if name in (STRING, "java.lang.StringBuffer"):
            return "{0}" if name == STRING else "str({0})", only("char")
        if self.facts.is_constant(type):
            return "{0}", self.facts.types(type.cells[0])
        if name == "java.util.Iterator$Rest":
            # Only a real iterator can be used up by a loop.
            self.facts.change(*type.cells)
        if type.cells and any(is_subtype(name, of) for of in _WALKED):
            return call(iterators.each, "{0}"), self.facts.types(type.cells[0])
        raise Declined(f"a loop over a {short_name(name)}")
