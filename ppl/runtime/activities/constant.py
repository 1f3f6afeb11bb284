"""The string constant."""

from dataclasses import dataclass

from ppl.runtime.activities.base import Activity, Invoke, Port, Workspace


@dataclass(frozen=True, kw_only=True)
class Constant(Activity):
    value: str
    outputs: tuple[Port, ...] = (Port("value"),)

    def open(self, workspace: Workspace) -> Invoke:
        return lambda: (self.value,)
