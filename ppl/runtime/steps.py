"""A step is what a processor does with one job: its activities and its dispatch layers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from ppl.runtime.activities.base import Activity, Effect, ListRule, Needs, Port
from ppl.runtime.operations import Apply, Operation, Program, Transform
from ppl.runtime.records.operators import Embedded

SIDE_EFFECTS = Effect.WRITES | Effect.NETWORK | Effect.PROCESS


@dataclass(frozen=True)
class Call:
    """An activity or a nested workflow. Only ports with another name in the step are listed."""

    target: Activity | Program
    # The target's input to the step's, and the step's output to the target's.
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)

    def source_of(self, port: Port) -> str:
        return self.inputs.get(port.name, port.name)

    def result_for(self, port: Port) -> str:
        return self.outputs.get(port.name, port.name)


@dataclass(frozen=True)
class Retry:
    max_retries: int = 0
    initial_delay_ms: int = 1000
    max_delay_ms: int = 5000
    backoff_factor: float = 1.0

    def delays(self) -> Iterator[float]:
        """Seconds to wait before each retry."""
        delay = float(self.initial_delay_ms)
        for _ in range(self.max_retries):
            yield max(0, int(min(self.max_delay_ms, delay))) / 1000
            delay *= self.backoff_factor


@dataclass(frozen=True)
class Loop:
    condition: Activity
    # The same script without the body's outputs, if it runs before the body does.
    first_test: Activity | None = None


@dataclass(frozen=True)
class Step:
    processor: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # In failover order.
    calls: tuple[Call, ...]
    retry: Retry = Retry()
    loop: Loop | None = None
    # How many tasks may run it at once.
    max_jobs: int | None = None
    # The user has replaced the workflow's own activity.
    stand_in: bool = False
    # The law that the whole step obeys, under the step's own port name.
    list_rule: ListRule | None = None

    @property
    def recorded(self) -> bool:
        """Whether --record saves its invocations, since they cannot simply be run again."""
        return self.stand_in or bool(effects_of(self.activities()))

    def activities(self) -> list[Activity]:
        """Its own activities, without those of a nested workflow."""
        found = [call.target for call in self.calls if isinstance(call.target, Activity)]
        return [*found, self.loop.condition] if self.loop else found


def steps_in(operations: Iterable[Operation]) -> Iterator[Step]:
    """Every step, those of nested workflows included, each after the steps inside it."""
    for operation in operations:
        if isinstance(operation, Apply) and isinstance(operation.operator, Embedded):
            yield from steps_in([Transform(operation.operator.step)])
        if not isinstance(operation, Transform):
            continue
        if isinstance(operation.step, Program):
            yield from steps_in(operation.step.operations)
            continue
        for call in operation.step.calls:
            if isinstance(call.target, Program):
                yield from steps_in(call.target.operations)
        yield operation.step


def activities_in(operations: Iterable[Operation]) -> list[Activity]:
    return [activity for step in steps_in(operations) for activity in step.activities()]


def needs_of(activities: Iterable[Activity]) -> Needs:
    return reduce(or_, (activity.needs() for activity in activities), Needs())


def effects_of(activities: Iterable[Activity]) -> Effect:
    return reduce(or_, (activity.effects() for activity in activities), Effect.NONE)
