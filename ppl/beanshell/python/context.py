"""What one pass over a script shares between its top level and its methods."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from ppl.beanshell import syntax as s
from ppl.beanshell.python.code import Suite
from ppl.beanshell.python.facts import Facts
from ppl.beanshell.python.frame import Variable, python_name
from ppl.beanshell.python.imports import Imports
from ppl.beanshell.python.library import Library


def assigned_names(*nodes: s.Node) -> set[str]:
    """The variables that this code assigns or declares."""
    names = set()
    for node in s.walk(*nodes):
        match node:
            case s.Assign(target=s.Name(name)) | s.Step(target=s.Name(name)):
                names.add(name)
            case s.Declare(name=name) | s.ForEach(name=name) | s.Parameter(name=name):
                names.add(name)
    return names


def calls_methods(node: s.Node) -> bool:
    return any(isinstance(part, s.Call) and part.target is None for part in s.walk(node))


class Survey:
    """What the text alone tells."""

    def __init__(self, program: s.Program, inputs: Iterable[str]) -> None:
        nodes = list(s.walk(program))
        methods = [node for node in nodes if isinstance(node, s.Method)]
        self.catches = any(isinstance(node, s.Try) for node in nodes)
        self.untouched_inputs = set(inputs) - assigned_names(program)
        self.named_in_methods = assigned_names(*methods) | {
            node.name for node in s.walk(*methods) if isinstance(node, s.Name)
        }
        self.function_names: dict[str, str] = {}
        for name in dict.fromkeys(method.name for method in methods):
            self.function_names[name] = python_name(name, self.function_names.values())


@dataclass(frozen=True)
class Method:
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
