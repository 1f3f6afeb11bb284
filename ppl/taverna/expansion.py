"""Bounds what a small file can multiply into, by reusing nested workflows and constants."""

from collections import Counter
from dataclasses import replace
from functools import cache

from ppl.taverna import limits
from ppl.taverna.diagnostics import Position
from ppl.taverna.model import Nested, Processor, Workflow
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script

_CHARACTERS_PER_WAIT = 20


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

    def use(self, workflow: Workflow, path: str) -> int:
        """Counts all that is nested in it too, so that a refusal comes before any work.

        Returns the number of processors, the nested ones included.
        """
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
        controlled = Counter(control.controller for control in workflow.controls)
        total = len(workflow.processors)
        for processor in workflow.processors:
            inside = self._inside(processor, f"{path}/{processor.name}")
            # Each of these waits for every step inside the processor.
            waiting = controlled[processor.name] + len(processor.outputs)
            self._add(inside * waiting * _CHARACTERS_PER_WAIT, processor.position)
            total += inside
        return total

    def _inside(self, processor: Processor, path: str) -> int:
        services = [binding.service for binding in processor.activities]
        for service in [*services, processor.loop and processor.loop.condition]:
            if isinstance(service, Script):
                what = "The length of a script"
                limits.enforce(len(service.text), limits.CODE, what, processor.position)
        return sum(self.use(s.workflow, path) for s in services if isinstance(s, Nested))

    def paste(self, site: Site) -> None:
        self._add(sum(map(len, site.constants.values())), site.position)

    def _add(self, characters: int, position: Position) -> None:
        self._characters += characters
        what = "The number of characters that nested workflows and constants repeat"
        limits.enforce(self._characters, limits.REPEATED, what, position)
