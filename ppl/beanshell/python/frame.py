"""The variables of one Python function: the script's top level, or one of its methods."""

import builtins
import keyword
import re
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from ppl.beanshell.python.facts import State
from ppl.beanshell.python.types import UNSET, Declined, Types

# Generated code never calls these builtins, and they are likely names of ports.
_HIDEABLE = {"input", "id", "dir", "filter"}
_RESERVED = {*keyword.kwlist, *vars(builtins), "run"} - _HIDEABLE


@dataclass
class Variable:
    key: Hashable
    python: str
    # The class in its declaration, or None if it is loose.
    declared: str | None = None
    final: bool = False
    read_while_unset: bool = False


def python_name(name: str, taken: Container[str] = ()) -> str:
    """A name like the script's. None starts with an underscore, which the compiler's own do."""
    base = re.sub(r"\W", "_", name, flags=re.ASCII)
    base = base if base[:1].isalpha() else f"v{base}"
    while base in _RESERVED or base in taken:
        base += "_"
    return base


class Frame:
    def __init__(
        self, owner: Hashable, state: State, outer: Mapping[str, Variable], taken: Iterable[str]
    ) -> None:
        self.owner = owner
        # None where control never arrives.
        self.state: State | None = state
        # The script's variables that a method can see.
        self.outer = outer
        self.own: dict[str, Variable] = {}
        self.blocks: list[tuple[Hashable, dict[str, Variable]]] = []
        self.taken = {*taken, *(variable.python for variable in outer.values())}
        self._free: set[str] = set()
        # For each `try` that is open, all that the variables have held since it began.
        self.watchers: list[State] = []

    @property
    def live(self) -> State:
        assert self.state is not None
        return self.state

    def types(self, variable: Variable) -> Types:
        return self.live.get(variable.key, UNSET)

    def set(self, key: Hashable, types: Types) -> None:
        self.live[key] = types
        for watcher in self.watchers:
            watcher[key] = watcher.get(key, UNSET) | types

    def find(self, name: str) -> Variable:
        """A name that is not in sight belongs to the function, whichever block assigns it."""
        if name in ("this", "super", "global", "bsh"):
            raise Declined(f"the special variable {name}")
        for _, block in reversed(self.blocks):
            if name in block:
                return block[name]
        return self.own.get(name) or self.outer.get(name) or self.function_variable(name)

    def declare(self, name: str) -> Variable:
        """The variable of that name in the innermost scope."""
        if not self.blocks:
            return self.function_variable(name)
        owner, block = self.blocks[-1]
        if name not in block:
            python = python_name(name, self.taken - self._free)
            self._free.discard(python)
            self.taken.add(python)
            block[name] = Variable((owner, name), python)
        return block[name]

    def function_variable(self, name: str) -> Variable:
        if name not in self.own:
            self.own[name] = Variable((self.owner, name), python_name(name, self.taken))
            self.taken.add(self.own[name].python)
        return self.own[name]

    @contextmanager
    def block(self, owner: Hashable) -> Iterator[None]:
        self.blocks.append((owner, {}))
        yield
        for variable in self.blocks.pop()[1].values():
            self._free.add(variable.python)
            if self.state:
                self.state.pop(variable.key, None)
