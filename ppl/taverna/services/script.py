"""Beanshell activities and local workers. Each gets the fastest mode that is exact."""

from dataclasses import dataclass

from ppl.runtime.activities.base import Activity, Effect, Port
from ppl.taverna.services.base import Service, Site
lazy from ppl.beanshell.literals import rewrite_strings
lazy from ppl.beanshell.modes import compilation
lazy from ppl.beanshell.syntax import syntax_error
lazy from ppl.runtime.jvm.jars import unobtainable
lazy from ppl.runtime.jvm.script import JvmScript


@dataclass(frozen=True)
class Script(Service):
    text: str
    # All declared ports, connected or not.
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # The names of local jar files, and Maven coordinates.
    jars: tuple[str, ...] = ()

    kind = "beanshell"

    def build(self, site: Site) -> Activity:
        text = self.text if site.relocate is str else rewrite_strings(self.text, site.relocate)
        leaves = {port.name: port.leaf for port in self.inputs}
        inputs = tuple(Port(p.name, p.depth, leaves.get(p.name, "text")) for p in site.inputs)
        compiled = compilation(text, inputs, self.outputs, bool(self.jars))
        if error := syntax_error(compiled.tree):
            site.warn(
                "script-syntax",
                f"The script has a syntax error on line {error.line}, column {error.column}: "
                f"{error.reason}.",
                "Correct it: as in Taverna, every invocation that gets this far fails.",
            )
        if not (compiled.declined or site.force_jvm):
            return compiled.activity(tuple(site.constants.items()))
        if compiled.declined:
            site.warn(
                "script-needs-jvm",
                f"The script needs real BeanShell because of {compiled.declined}.",
                "Install Java and the jvm extra wherever it runs, or rewrite that line.",
            )
        return self._in_jvm(site, text, inputs, compiled.effects, compiled.declined)

    def _in_jvm(
        self, site: Site, text: str, inputs: tuple[Port, ...], effects: Effect, declined: str
    ) -> Activity:
        if missing := unobtainable(self.jars, site.jars):
            blocked = site.blocked(
                "script-jar",
                f"The script needs {', '.join(missing)}, from the lib folder of its author's "
                "Taverna.",
                "Give a folder that holds each jar with --jars DIR, or give the processor a "
                "stand-in with --overrides FILE.",
            )
            # Not raised, so that the report still shows the mode and what the script needs.
            site.warnings.append(blocked.diagnostic)
        return JvmScript(
            inputs=inputs,
            outputs=self.outputs,
            text=text,
            jars=self.jars,
            touches=effects,
            declined=declined or "--force-jvm",
        )
