"""Bounds what a small file can multiply into, by reusing nested workflows and constants."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from ppl.taverna.diagnostics import Position
from ppl.taverna.model import Nested, Workflow
from ppl.taverna.readers import limits
from ppl.taverna.services.base import Service, Site


def _size(workflow: Workflow) -> int:
    """Without the workflows nested in it, which count when they are used."""
    bindings = (
        (binding.input_map, binding.output_map) if isinstance(binding.service, Nested) else binding
        for processor in workflow.processors
        for binding in processor.activities
    )
    processors = tuple(replace(processor, activities=()) for processor in workflow.processors)
    return len(repr((replace(workflow, processors=processors), *bindings)))


class Expansion:
    def __init__(self) -> None:
        self._characters = 0
        self._used: set[Workflow] = set()
        self._size = cache(_size)

    def use(self, workflow: Workflow, path: str) -> None:
        """Counts all that is nested in it too, so that a refusal comes before any work."""
        # The path goes into the name of every column and every diagnostic.
        names = len(workflow.links) + len(workflow.outputs)
        repeated = names * len(path) + sum(
            (len(path) + len(processor.name)) * (1 + len(processor.inputs) + len(processor.outputs))
            for processor in workflow.processors
        )
        self._add(
            repeated + (self._size(workflow) if workflow in self._used else 0), workflow.position
        )
        self._used.add(workflow)
        for processor in workflow.processors:
            for binding in processor.activities:
                if isinstance(binding.service, Nested):
                    self.use(binding.service.workflow, f"{path}/{processor.name}")

    def paste(self, service: Service, site: Site) -> None:
        if length := sum(map(len, site.constants.values())):
            # A command may hold the same tag many times.
            tags = repr(service).count("%%") // 2 if service.kind == "tool" else 0
            self._add(length * max(tags, 1), site.position)

    def _add(self, characters: int, position: Position) -> None:
        self._characters += characters
        what = "The number of characters that nested workflows and constants repeat"
        limits.enforce(self._characters, limits.REPEATED, what, position)
