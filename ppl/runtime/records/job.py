"""A pipeline as a job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ppl.runtime.activities.base import Effect, Needs
from ppl.runtime.job import Job, Stage
from ppl.runtime.steps import Step, steps_in

REQUIRED: Any = ...


@dataclass(frozen=True)
class Setting:
    """An input that is not loaded as records: a side file or a parameter."""

    kind: Literal["file", "text"]
    default: Any = REQUIRED
    convert: Callable[[str], Any] = str


@dataclass(frozen=True)
class PipelineJob(Job):
    """Its `workflow` has only ports."""

    settings: Mapping[str, Setting] = field(default_factory=dict)
    own_needs: Needs = field(default_factory=Needs)
    # Operations for which even a small input is worth all cores.
    costly: frozenset[str] = frozenset()
    # The module that defines it, as a path among `modules`, and the workflows that it embeds.
    entry: str | None = None
    embedded: tuple[Step, ...] = ()
    # What its fingerprint depends on besides its modules.
    also: str = ""

    def _stages(self) -> list[Stage]:
        return [stage for stage in self.stages if isinstance(stage, Stage)]

    def steps(self) -> list[Step]:
        operations = (operation for stage in self._stages() for operation in stage.operations)
        return [*steps_in(operations), self.workflow]

    def effects(self) -> Effect:
        found = Effect.NONE
        for stage in self._stages():
            found |= stage.effects
        return found

    def needs(self) -> Needs:
        return super().needs() | self.own_needs
