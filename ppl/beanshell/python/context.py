"""What one pass over a script shares between its top level and its methods."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ppl.beanshell import syntax as s
from ppl.beanshell.python.code import Suite
from ppl.beanshell.python.facts import Facts
from ppl.beanshell.python.frame import Variable, python_name
from ppl.beanshell.python.imports import Imports
from ppl.beanshell.python.library import Library
from ppl.runtime.frozen import Frozen


def assigned_names(*nodes: s.Node) -> set[str]:
    """The variables that this code assigns or declares."""
    names = set()
    for node in s.walk(*nodes):
        if isinstance(node, (s.Assign, s.Step)) and isinstance(node.target, s.Name):
            names.add(node.target.name)
        elif isinstance(node, (s.Declare, s.ForEach, s.Parameter)):
            names.add(node.name)
    return names


def calls_methods(node: s.Node) -> bool:
    return any(isinstance(part, s.Call) and part.target is None for part in s.walk(node))


class Survey:
    """What the text alone tells."""

    def __init__(self, program: s.Program, inputs: Iterable[str]) -> None:
        nodes = list(s.walk(program))
        methods = [node for node in nodes if isinstance(node, s.Method)]
        self.catches = any(isinstance(node, s.Try) for node in nodes)
        self._program, self._inputs = program, set(inputs)
        self.named_in_methods = assigned_names(*methods) | {
            node.name for node in s.walk(*methods) if isinstance(node, s.Name)
        }
        self.function_names: dict[str, str] = {}
        for name in dict.fromkeys(method.name for method in methods):
            self.function_names[name] = python_name(name, self.function_names.values())

    @cached_property
    def untouched_inputs(self) -> set[str]:
        return self._inputs - assigned_names(self._program)


class Method(Frozen):
    node: s.Method
    # The classes in its declaration. None is loose.
    parameters: tuple[str | None, ...]
    result: str | None


@dataclass
class Context:
    survey: Survey
    facts: Facts
    library: Library
    imports: Imports
    variables: dict[str, Variable] = field(default_factory=dict)
    methods: list[Method] = field(default_factory=list)
    # How many imports and methods there have been. Each can change what a method means.
    epoch: int = 0
    # A method is compiled once for each setting that it is called in.
    functions: dict[Hashable, str] = field(default_factory=dict)
    definitions: Suite = field(default_factory=list)
