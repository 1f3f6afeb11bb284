"""Taverna's loop layer. Each pass runs the body on all jobs of the batch that are still looping."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TypeAlias

import numpy as np

from ppl.runtime.activities.base import Activity, ActivityError
from ppl.runtime.execution.context import Context
from ppl.runtime.execution.invoker import Invoker
from ppl.runtime.execution.jobs import Jobs, Outcome, columns_from, row_of
from ppl.runtime.execution.layers import convert
from ppl.runtime.steps import Loop, Step
from ppl.runtime.values import Error, Value, first_error

Ports: TypeAlias = Mapping[str, Value]


def _fail_on_error(values: list[Value], reason: str) -> None:
    if error := first_error(values):
        raise ActivityError(f"{reason}: {error.message}")


class Condition:
    def __init__(self, script: Activity, processor: str, context: Context) -> None:
        workspace = context.workspace(processor)
        self._script = script
        self._convert = partial(convert, counts=workspace.counts)
        self._invoke = script.open(workspace)
        if context.journal and script.effects():
            self._invoke = context.journal.wrap(f"{processor} (loop)", self._invoke, ())

    def next_inputs(self, original: Ports, body: Ports) -> Ports | None:
        """The inputs of the body's next run, or None if the loop is over."""
        known = {**original, **body}
        arguments = [self._convert(known[port.name], port.leaf) for port in self._script.inputs]
        _fail_on_error(arguments, "the loop condition reads an error")
        try:
            results = self._invoke(*arguments)
        except ActivityError as error:
            raise ActivityError(f"the loop condition failed: {error}") from None
        outputs = dict(zip((port.name for port in self._script.outputs), results, strict=True))
        again = self._convert(outputs.get("loop", Error("it has no such output")), "text")
        _fail_on_error([again], "the loop condition gave no value for 'loop'")
        if str(again).lower() != "true":
            return None
        inputs = {name: outputs.get(name, value) for name, value in original.items()}
        _fail_on_error(list(inputs.values()), "the loop condition feeds back an error")
        return inputs


class Looper:
    def __init__(self, step: Step, loop: Loop, invoker: Invoker, context: Context) -> None:
        self._step, self._invoker = step, invoker
        self._condition = Condition(loop.condition, step.processor, context)
        self._first_test = loop.first_test and Condition(loop.first_test, step.processor, context)

    def _first_inputs(self, original: Ports) -> Ports:
        inputs = self._first_test.next_inputs(original, {}) if self._first_test else original
        if inputs is None:
            raise ActivityError("the loop condition was false before the first run")
        return inputs

    def _run_body(self, jobs: Jobs, looping: Mapping[int, Ports]) -> Outcome:
        ports = self._step.inputs
        rows = [[inputs[port.name] for port in ports] for inputs in looping.values()]
        places = Jobs({}, jobs.size, jobs.where).take(np.array(list(looping)))
        return self._invoker.run(Jobs(columns_from(rows, ports), len(rows), places.where))

    def run(self, jobs: Jobs) -> Outcome:
        originals = [row_of(jobs.columns, row) for row in range(jobs.size)]
        latest: dict[int, Ports] = {}
        failures: dict[int, ActivityError] = {}
        looping: dict[int, Ports] = {}
        for row, original in enumerate(originals):
            try:
                looping[row] = self._first_inputs(original)
            except ActivityError as error:
                failures[row] = error
        while looping:
            outcome, rows, looping = self._run_body(jobs, looping), list(looping), {}
            for position, row in enumerate(rows):
                try:
                    if position in outcome.failures:
                        raise outcome.failures[position]
                    latest[row] = row_of(outcome.columns, position)
                    inputs = self._condition.next_inputs(originals[row], latest[row])
                    if inputs is not None:
                        looping[row] = inputs
                except ActivityError as error:
                    failures[row] = error

        def result(row: int) -> list[Value]:
            if row in failures:
                raise failures[row]
            return [latest[row][port.name] for port in self._step.outputs]

        return Outcome.collect(map(result, range(jobs.size)), self._step.outputs)
