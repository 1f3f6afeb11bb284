"""Beanshell activities and local workers. Each gets the fastest mode that is exact."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

from ppl.beanshell import syntax
from ppl.beanshell.column import vectorise
from ppl.beanshell.effects import possible_effects
from ppl.beanshell.literals import rewrite_strings
from ppl.beanshell.parser import parse
from ppl.beanshell.python.compiler import Compiled, compile_script
from ppl.beanshell.python.types import Declined
from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.activities.script import PythonScript
from ppl.runtime.jvm.script import JvmScript
from ppl.taverna.services.base import Service, Site


@dataclass(frozen=True)
class Script(Service):
    text: str
    # All declared ports, connected or not.
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # The names of local jar files, and Maven coordinates.
    jars: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return "beanshell"

    def build(self, site: Site) -> Activity:
        text = self.text if site.relocate is str else rewrite_strings(self.text, site.relocate)
        leaves = {port.name: port.leaf for port in self.inputs}
        inputs = tuple(replace(port, leaf=leaves.get(port.name, "text")) for port in site.inputs)
        tree, compiled = _compile(text, inputs, self.outputs, bool(self.jars))
        if error := syntax.syntax_error(tree):
            site.warn(
                "script-syntax",
                f"The script has a syntax error on line {error.line}, column {error.column}: "
                f"{error.reason}.",
                "Correct it: as in Taverna, every invocation that gets this far fails.",
            )
        if isinstance(compiled, str):
            site.warn(
                "script-needs-jvm",
                f"The script needs real BeanShell because of {compiled}.",
                "Install Java and the jvm extra wherever it runs, or rewrite that line.",
            )
            touches, reason = possible_effects(tree, bool(self.jars)), compiled
        elif site.force_jvm:
            touches, reason = compiled.effects, "--force-jvm"
        else:
            return _fastest(
                text, inputs, self.outputs, bool(self.jars), tuple(site.constants.items())
            )
        return JvmScript(
            inputs=inputs,
            outputs=self.outputs,
            text=text,
            jars=self.jars,
            touches=touches,
            declined=reason,
        )


@lru_cache(4096)
def _compile(
    text: str, inputs: tuple[Port, ...], outputs: tuple[Port, ...], has_jars: bool
) -> tuple[syntax.Program, Compiled | str]:
    """The tree, and the Python code or the reason why there is none."""
    tree = parse(text)
    try:
        return tree, compile_script(tree, inputs, outputs, has_jars)
    except Declined as declined:
        return tree, f"{declined} (line {declined.line})" if declined.line else str(declined)


@lru_cache(4096)
def _fastest(
    text: str,
    inputs: tuple[Port, ...],
    outputs: tuple[Port, ...],
    has_jars: bool,
    constants: tuple[tuple[str, str], ...],
) -> Activity:
    tree, compiled = _compile(text, inputs, outputs, has_jars)
    assert isinstance(compiled, Compiled)
    python = PythonScript(
        inputs=inputs, outputs=outputs, source=compiled.source, touches=compiled.effects
    )
    column = vectorise(tree, python, dict(constants))
    return replace(python, declined=column) if isinstance(column, str) else column
