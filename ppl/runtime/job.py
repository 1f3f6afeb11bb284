"""A translated workflow: all that is needed to run it, on any engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ppl.runtime.activities.base import Activity, Effect, Needs
from ppl.runtime.operations import (
    ONCE,
    Apply,
    Dot,
    GroupByKey,
    Lookup,
    RowOperation,
    Save,
    Source,
    Transform,
    View,
    arguments,
    reads,
    writes,
)
from ppl.runtime.records.operators import Execute
from ppl.runtime.steps import Step, activities_in, effects_of, needs_of, steps_in


@dataclass(frozen=True)
class Scan:
    """The rows of a stored column."""

    column: str
    into: str


@dataclass(frozen=True)
class Store:
    """A column that later stages read."""

    column: str
    rows: str = ONCE
    # The length of its index, and the depth of its cells.
    rank: int = 0
    depth: int = 0


@dataclass(frozen=True)
class Stage:
    """Operations that one task applies to its share of the source's rows, batch by batch."""

    # Without a source the stage has the one row of ONCE.
    source: Scan | Source | None = None
    operations: tuple[RowOperation, ...] = ()
    stores: tuple[Store, ...] = ()

    @property
    def rows(self) -> str:
        return self.source.into if self.source else ONCE

    @property
    def saves(self) -> list[Save]:
        return [operation for operation in self.operations if isinstance(operation, Save)]

    @property
    def reads(self) -> set[str]:
        """The stored columns that it needs."""
        own = {column for operation in self.operations for column in writes(operation)}
        columns = {column for operation in self.operations for column in reads(operation)}
        columns |= {store.column for store in self.stores}
        match self.source:
            case None:
                return columns - own
            case Scan(column):
                return columns - own | {column}
        return columns - own - {self.rows} | set(reads(self.source))

    @property
    def lookups(self) -> set[str]:
        """The stored columns that it reads by another index than the row's own."""
        found = (argument for operation in self.operations for argument in arguments(operation))
        return {argument.column for argument in found if isinstance(argument, Lookup)}

    @property
    def native(self) -> bool:
        """Whether it spends nearly all of its time in Arrow."""
        return all(activity.mode() == "column" for activity in self.activities)

    @cached_property
    def activities(self) -> list[Activity]:
        return activities_in(self.operations)

    @cached_property
    def effects(self) -> Effect:
        executes = isinstance(self.source, GroupByKey) and isinstance(self.source.reducer, Execute)
        return effects_of(self.activities) | (Effect.PROCESS if executes else Effect.NONE)

    @property
    def max_tasks(self) -> int | None:
        """How many of its tasks may run at once."""
        limits = (step.max_jobs for step in steps_in(self.operations))
        return min(filter(None, limits), default=None)

    @property
    def processors(self) -> list[str]:
        """Or the operations of a pipeline."""
        names = [step.processor for step in steps_in(self.operations)]
        names += (op.operator.name for op in self.operations if isinstance(op, Apply))
        return list(
            dict.fromkeys([self.rows, *names] if isinstance(self.source, GroupByKey) else names)
        )


@dataclass(frozen=True)
class Job:
    name: str
    # For inputs of the declared depths.
    stages: tuple[Stage | View, ...]
    # For deeper inputs: the whole workflow as one step, which is applied to each item.
    workflow: Step
    dots: tuple[Dot, ...] = ()
    # Of the files that it was translated from. A run is resumed only by the same job.
    fingerprint: str = ""
    # The sources of the user's modules that its tasks import, by path.
    modules: Mapping[str, str] = field(default_factory=dict)

    def steps(self) -> list[Step]:
        return list(steps_in([Transform(self.workflow)]))

    def effects(self) -> Effect:
        return effects_of(activity for step in self.steps() for activity in step.activities())

    def needs(self) -> Needs:
        return needs_of(activity for step in self.steps() for activity in step.activities())
