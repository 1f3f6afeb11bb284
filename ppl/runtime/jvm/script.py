"""The activity for a script that runs in real BeanShell."""

from dataclasses import dataclass
from typing import Literal

from ppl.runtime.activities.base import Activity, Effect, Invoke, Needs, Workspace
from ppl.runtime.jvm import jars, machine
lazy from ppl.runtime.jvm import versions
lazy from ppl.runtime.jvm.interpreter import Interpreter


@dataclass(frozen=True, kw_only=True)
class JvmScript(Activity):
    text: str
    # The script's declared dependencies, as in `Needs.jars`.
    jars: tuple[str, ...] = ()
    touches: Effect = Effect.NONE
    # Why the compiler left the script to the JVM.
    declined: str = ""

    def open(self, workspace: Workspace) -> Invoke:
        loader = machine.class_loader(workspace.jars or jars.resolve(self.needs().jars))
        invoke = Interpreter(self.text, self.inputs, self.outputs, loader)
        if machine.version() == versions.REFERENCE:
            return invoke
        return versions.counting(invoke, self.text, bool(self.jars), workspace.counts)

    def effects(self) -> Effect:
        return self.touches

    def needs(self) -> Needs:
        return Needs(
            wheels=("jpype1",), programs=("java",), jars=jars.needed_by(self.text, self.jars)
        )

    def mode(self) -> Literal["jvm"]:
        return "jvm"
