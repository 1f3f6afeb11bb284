"""Python code as text, and templates with numbered holes.

Substitution puts parentheses round everything, and names helpers by their module. `render` tidies
both away.
"""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ppl.beanshell.python.types import NOTHING, Types
from ppl.runtime.frozen import Frozen
from ppl.runtime.java import failures

HOLE = re.compile(r"\{(\d+)\}")
HELPER = "_from__"
VOID_CODE = f"{HELPER}{failures.__name__.replace('.', '__')}__VOID"


class Value(Frozen):
    """A compiled expression. With no types, it never completes."""

    code: str
    types: Types
    # A name or a constant, which costs nothing to repeat or leave out.
    atom: bool = False
    # An atom whose value an assignment can change.
    variable: bool = False
    # Whether evaluating it can change a variable.
    assigns: bool = False
    # The value of a literal.
    literal: Any = None
    # An int that is known not to be negative.
    natural: bool = False

    @property
    def names(self) -> set[str]:
        return {type.name for type in self.types}


class Outcome(NamedTuple):
    """What an operation does for one combination of classes."""

    template: str
    types: Types = NOTHING


class Line(NamedTuple):
    code: str
    # The line of the script that it comes from, or 0.
    source: int = 0
    body: Suite | None = None


# A nested list is spliced in, so it can be filled later or stand in several places.
type Suite = list[Line | Suite]


def fill(template: str, *parts: str) -> str:
    pieces = HOLE.split(template)
    for at in range(1, len(pieces), 2):
        code = parts[int(pieces[at])]
        pieces[at] = code if code.isidentifier() or HOLE.fullmatch(code) else f"({code})"
    return "".join(pieces)


@cache
def helper(function: Callable[..., Any]) -> str:
    if function.__module__ == "builtins":
        return function.__qualname__
    return f"{HELPER}{function.__module__.replace('.', '__')}__{function.__qualname__}"


def call(function: Callable[..., Any], *arguments: str) -> str:
    return f"{helper(function)}({', '.join(arguments)})"


def sequence(*steps: str) -> str:
    """Evaluates all, and has the value of the last."""
    return steps[0] if len(steps) == 1 else f"({', '.join(f'({step})' for step in steps)})[-1]"


def constant(value: object) -> str:
    return "float('inf')" if value == math.inf else repr(value)


def failure(reason: str) -> Outcome:
    return Outcome(call(failures.fail, repr(reason)))


def thrown(exception: type[Exception], message: str) -> Outcome:
    return Outcome(call(failures.throw, call(exception, repr(message))))
