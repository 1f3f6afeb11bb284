"""A script in column mode."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from ppl.runtime.activities.base import Activity, Effect, Invoke, Kernel, ListRule, Needs, Workspace
from ppl.runtime.kernels.tree import Formula
lazy from ppl.runtime.kernels.evaluate import kernel_of


@dataclass(frozen=True, kw_only=True)
class ColumnScript(Activity):
    formula: Formula
    # The same script in Python mode, for small batches and the rows that stay unknown.
    fallback: Activity
    rule: ListRule | None = None

    # Why no faster mode took the script: there is none.
    declined: ClassVar[str] = ""

    def open(self, workspace: Workspace) -> Invoke:
        return self.fallback.open(workspace)

    def kernel(self) -> Kernel:
        return kernel_of(self.formula, self.inputs, self.outputs)

    def effects(self) -> Effect:
        return self.fallback.effects()

    def needs(self) -> Needs:
        return self.fallback.needs()

    def list_rule(self) -> ListRule | None:
        return self.rule

    def mode(self) -> Literal["column"]:
        return "column"
