"""Gives a script the fastest mode that is exact. Equal scripts are compiled once."""

from functools import cached_property, lru_cache

from ppl.beanshell.column import vectorise
from ppl.beanshell.parser import parse
from ppl.beanshell.python.compiler import compile_script
from ppl.beanshell.python.types import Declined
from ppl.runtime.activities.base import Activity, Effect, Port
from ppl.runtime.activities.script import FAULT, PythonScript
lazy from ppl.beanshell.effects import possible_effects

_parse = lru_cache(4096)(parse)


class Compilation:
    """One text with its ports. Should a compiler crash, the script goes to the next slower mode."""

    def __init__(
        self, text: str, inputs: tuple[Port, ...], outputs: tuple[Port, ...], has_jars: bool
    ) -> None:
        self.tree = _parse(text)
        self._inputs, self._outputs, self._has_jars = inputs, outputs, has_jars
        self._by_constants: dict[tuple[tuple[str, str], ...], Activity] = {}
        # Why the script needs the JVM, if it does.
        self.declined = ""
        try:
            self._python = compile_script(self.tree, inputs, outputs, has_jars)
        except Declined as declined:
            self.declined = f"{declined} (line {declined.line})" if declined.line else str(declined)
        except Exception as error:
            self.declined = f"{FAULT} ({error!r})"

    @cached_property
    def effects(self) -> Effect:
        if not self.declined:
            return self._python.effects
        return possible_effects(self.tree, self._has_jars)

    def activity(self, constants: tuple[tuple[str, str], ...]) -> Activity:
        """In column mode or Python mode, for a script that was not declined."""
        if constants not in self._by_constants:
            try:
                column = vectorise(self.tree, self._in_python(), dict(constants))
            except Exception as error:
                column = f"{FAULT} ({error!r})"
            self._by_constants[constants] = (
                self._in_python(column) if isinstance(column, str) else column
            )
        return self._by_constants[constants]

    def _in_python(self, declined: str = "") -> PythonScript:
        return PythonScript(
            inputs=self._inputs,
            outputs=self._outputs,
            source=self._python.source,
            touches=self.effects,
            declined=declined,
        )


compilation = lru_cache(4096)(Compilation)
