"""Resolves references between a file's workflows, however they loop or multiply."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from ppl.taverna import limits
from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError
from ppl.taverna.model import Nested, Workflow


class _Extent(NamedTuple):
    levels: int
    processors: int


class Nesting[Key: Hashable]:
    """Reads each workflow once, through `read`, which calls `workflow` for those nested in it."""

    def __init__(self, read: Callable[[Key], Workflow]) -> None:
        self._read = read
        self._unfinished: list[Key] = []
        self._workflows: dict[Key, Workflow] = {}
        self._extents: dict[Workflow, _Extent] = {}

    def workflow(self, key: Key, used_at: Position) -> Workflow:
        if key in self._unfinished:
            raise WorkflowError(
                Diagnostic(
                    "self-nesting",
                    "invalid",
                    "A workflow is nested inside itself, so it has no end.",
                    "Remove the processor that nests it, and repeat steps with a loop instead.",
                    position=used_at,
                )
            )
        if key not in self._workflows:
            _limit_levels(len(self._unfinished), used_at)
            self._unfinished.append(key)
            workflow = self._workflows[key] = self._read(key)
            self._unfinished.pop()
            self._extents[workflow] = self._measure(workflow)
        return self._workflows[key]

    def _measure(self, workflow: Workflow) -> _Extent:
        inner = [
            self._extents[binding.service.workflow]
            for processor in workflow.processors
            for binding in processor.activities
            if isinstance(binding.service, Nested)
        ]
        levels = max((extent.levels + 1 for extent in inner), default=0)
        processors = len(workflow.processors) + sum(extent.processors for extent in inner)
        _limit_levels(levels, workflow.position)
        limits.enforce(
            processors,
            limits.PROCESSORS,
            "The number of processors, with every use of a nested workflow counted,",
            workflow.position,
        )
        return _Extent(levels, processors)


def _limit_levels(levels: int, position: Position) -> None:
    limits.enforce(levels, limits.NESTING_DEPTH, "The nesting of workflows", position)
