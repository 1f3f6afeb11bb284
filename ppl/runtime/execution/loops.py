"""Taverna's loop layer. Each pass runs the body on all jobs of the batch that are still looping."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ppl.runtime.activities.base import Activity, ActivityError, Port
from ppl.runtime.data.columns import Column, Positions
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.invoker import Invoker, OpenProgram
from ppl.runtime.execution.jobs import Jobs, Outcome
from ppl.runtime.steps import Call, Loop, Step
from ppl.runtime.values import Error, Value

_TRUE = "true", b"true"


def _errors_in(columns: Iterable[Column], reason: str) -> dict[int, ActivityError]:
    errors: dict[int, Error] = {}
    for column in columns:
        errors = column.errors | errors
    return {row: ActivityError(f"{reason}: {error.message}") for row, error in errors.items()}


def _for_ports(columns: Mapping[str, Column], ports: Sequence[Port]) -> dict[str, Column]:
    """A condition may declare other depths than its processor does."""
    given = ((port, columns[port.name]) for port in ports)
    return {p.name: c if c.depth == p.depth else Column.of(c.values, p.depth) for p, c in given}


@dataclass
class _Looping:
    """The jobs that have not ended. Whatever is known of them is in step with `positions`."""

    batch: Jobs
    positions: Positions
    original: Mapping[str, Column]
    outputs: Sequence[Port]
    # What the body and the condition gave last.
    body: Mapping[str, Column] = field(default_factory=dict)
    condition: Mapping[str, Column] = field(default_factory=dict)
    has_run: bool = False
    ended: list[tuple[Positions, Outcome]] = field(default_factory=list)

    def run(self, invoker: Invoker, inputs: Mapping[str, Column]) -> Outcome:
        if not len(self.positions):
            return Outcome({port.name: Column.of([], port.depth) for port in invoker.outputs})
        where = Jobs({}, self.batch.size, self.batch.where).take(self.positions).where
        return invoker.run(Jobs(inputs, len(self.positions), where))

    def _keep(self, rows: Positions) -> None:
        self.positions = self.positions[rows]
        self.original, self.body, self.condition = (
            {name: column.take(rows) for name, column in columns.items()}
            for columns in (self.original, self.body, self.condition)
        )

    def fail(self, failures: Mapping[int, ActivityError]) -> None:
        if failures:
            kept, failed = Jobs({}, len(self.positions), self.batch.where).apart(failures)
            outcome = Outcome.failing([failures[row] for row in failed.tolist()], self.outputs)
            self.ended.append((self.positions[failed], outcome))
            self._keep(kept)

    def go_on_if(self, again: Sequence[Value]) -> None:
        chosen = np.array([isinstance(v, str | bytes) and v.lower() in _TRUE for v in again], bool)
        done = np.flatnonzero(~chosen)
        if not self.has_run:
            reason = "the loop condition was false before the first run"
            self.fail(dict.fromkeys(done.tolist(), ActivityError(reason)))
        elif len(done):
            results = {name: column.take(done) for name, column in self.body.items()}
            self.ended.append((self.positions[done], Outcome(results)))
            self._keep(np.flatnonzero(chosen))


class Looper:
    def __init__(
        self, step: Step, loop: Loop, body: Invoker, context: Context, open_program: OpenProgram
    ) -> None:
        def opened(script: Activity) -> Invoker:
            alone = Step(f"{step.processor} (loop)", script.inputs, script.outputs, (Call(script),))
            return Invoker(alone, (), context, open_program)

        self._step, self._body = step, body
        self._condition = opened(loop.condition)
        self._first_test = loop.first_test and opened(loop.first_test)

    def _next_inputs(self, condition: Invoker, jobs: _Looping) -> dict[str, Column]:
        """Ends the jobs whose loop is over, and gives the inputs of the others."""

        def arguments() -> dict[str, Column]:
            return _for_ports({**jobs.original, **jobs.body}, condition.inputs)

        def fed_back() -> dict[str, Column]:
            return _for_ports({**jobs.original, **jobs.condition}, self._step.inputs)

        jobs.fail(_errors_in(arguments().values(), "the loop condition reads an error"))
        outcome = jobs.run(condition, arguments())
        absent = Column.of([Error("it has no such output")]).repeat(len(jobs.positions))
        jobs.condition = {"loop": absent, **outcome.columns}
        failures = outcome.failures.items()
        jobs.fail({row: ActivityError(f"the loop condition failed: {e}") for row, e in failures})
        reason = "the loop condition gave no value for 'loop'"
        jobs.fail(_errors_in([jobs.condition["loop"]], reason))
        jobs.go_on_if(jobs.condition["loop"].values)
        jobs.fail(_errors_in(fed_back().values(), "the loop condition feeds back an error"))
        return fed_back()

    def run(self, batch: Jobs) -> Outcome:
        jobs = _Looping(batch, np.arange(batch.size), batch.columns, self._step.outputs)
        inputs = self._next_inputs(self._first_test, jobs) if self._first_test else batch.columns
        while len(jobs.positions):
            outcome = jobs.run(self._body, inputs)
            jobs.body, jobs.has_run = outcome.columns, True
            jobs.fail(outcome.failures)
            inputs = self._next_inputs(self._condition, jobs)
        return Outcome.weave(*jobs.ended)
