"""The entry to Python mode."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from ppl.beanshell import syntax as s
from ppl.beanshell.python.code import Line
from ppl.beanshell.python.context import Context, Survey
from ppl.beanshell.python.facts import Facts
from ppl.beanshell.python.functions import ScriptFunction
from ppl.beanshell.python.imports import Imports
from ppl.beanshell.python.library import Library
from ppl.beanshell.python.render import is_deep, render
from ppl.beanshell.python.types import Declined
from ppl.runtime.activities.base import Effect, Port
from ppl.runtime.java.ports import variable_name

_MAX_PASSES = 60
_TOO_DEEP = "code that is nested too deeply"


class Compiled(NamedTuple):
    # Gives the module's text. Laying that out takes long, and checking a workflow does not need it.
    source: Callable[[], str]
    effects: Effect


def compile_script(
    program: s.Program, inputs: Sequence[Port], outputs: Sequence[Port], has_jars: bool = False
) -> Compiled:
    """Raises Declined."""
    survey = Survey(program, (variable_name(port.name) for port in inputs))
    facts = Facts()
    try:
        for _ in range(_MAX_PASSES):
            facts.start_pass()
            context = Context(survey, facts, Library(facts), Imports(has_jars))
            function = ScriptFunction(context, outputs).compile(program, inputs)
            if not facts.outdated:
                return Compiled(_module(function), context.library.effects)
    except RecursionError:
        raise Declined(_TOO_DEEP) from None
    raise Declined("values whose classes keep changing")


def _module(function: Line) -> Callable[[], str]:
    source = cache(partial(render, function))
    if is_deep(function):
        try:
            compile(source(), "script", "exec")
        except (SyntaxError, MemoryError) as error:
            raise Declined(_TOO_DEEP) from error
    return source
